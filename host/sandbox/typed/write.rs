//! From a WIT value to JSON text.

use std::io;

use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use wasmtime::component::Val;

/// The strings that stand for floats which JSON has no number for.
pub const NOT_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// No value gives `null`. Returns nothing as soon as the text is longer than `max_bytes`.
pub fn to_json(value: Option<&Val>, max_bytes: usize) -> Option<String> {
    let mut text = Bounded { bytes: Vec::new(), max_bytes };
    serde_json::to_writer(&mut text, &value.map(Json)).ok()?;
    String::from_utf8(text.bytes).ok()
}

struct Bounded {
    bytes: Vec<u8>,
    max_bytes: usize,
}

impl io::Write for Bounded {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + more.len() > self.max_bytes {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Json<'a>(&'a Val);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Val::Bool(value) => value.serialize(out),
            Val::U8(value) => value.serialize(out),
            Val::U16(value) => value.serialize(out),
            Val::U32(value) => value.serialize(out),
            Val::U64(value) => value.serialize(out),
            Val::S8(value) => value.serialize(out),
            Val::S16(value) => value.serialize(out),
            Val::S32(value) => value.serialize(out),
            Val::S64(value) => value.serialize(out),
            Val::Float32(value) if value.is_finite() => value.serialize(out),
            Val::Float64(value) if value.is_finite() => value.serialize(out),
            Val::Float32(value) => not_finite((*value).into()).serialize(out),
            Val::Float64(value) => not_finite(*value).serialize(out),
            Val::Char(value) => value.serialize(out),
            Val::String(text) | Val::Enum(text) => text.serialize(out),
            Val::Flags(names) => names.serialize(out),
            Val::List(items) | Val::Tuple(items) => out.collect_seq(items.iter().map(Json)),
            Val::Record(fields) => out.collect_map(fields.iter().map(|(name, value)| (name, Json(value)))),
            Val::Variant(case, payload) => {
                let mut object = out.serialize_map(None)?;
                object.serialize_entry("tag", case)?;
                payload.as_deref().map_or(Ok(()), |payload| object.serialize_entry("val", &Json(payload)))?;
                object.end()
            }
            // Otherwise `some(none)` could not be told from `none`.
            Val::Option(Some(inner)) if matches!(**inner, Val::Option(_)) => out.collect_map([("some", Json(inner))]),
            Val::Option(inner) => inner.as_deref().map(Json).serialize(out),
            Val::Result(Ok(payload)) => out.collect_map([("ok", payload.as_deref().map(Json))]),
            Val::Result(Err(payload)) => out.collect_map([("err", payload.as_deref().map(Json))]),
            _ => Err(S::Error::custom("a function with this type is never offered")),
        }
    }
}

fn not_finite(value: f64) -> &'static str {
    let [nan, positive, negative] = NOT_FINITE;
    match value {
        f64::INFINITY => positive,
        f64::NEG_INFINITY => negative,
        _ => nan,
    }
}
