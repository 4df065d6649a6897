//! From JSON to a WIT value.

use serde_json::Value;
use wasmtime::component::Val;

use super::shape::{Integer, Member, Shape};

/// Beyond this, a number written with a fraction or an exponent may have been rounded.
const MAX_EXACT_FLOAT: f64 = (1u64 << 53) as f64 - 1.0;

#[derive(Debug)]
pub enum Fault {
    /// The schema has been checked, so this is mostly a number that its type cannot hold.
    Misfit {
        path: String,
        expected: String,
    },
    TooLarge,
}

impl Fault {
    fn below(mut self, step: impl std::fmt::Display) -> Self {
        if let Self::Misfit { path, .. } = &mut self {
            *path = format!("{step}{path}");
        }
        self
    }
}

fn misfit(expected: impl Into<String>) -> Fault {
    Fault::Misfit { path: String::new(), expected: expected.into() }
}

/// `{}` can stand for a record of a thousand options, so the input's size does not bound the value's.
pub fn from_json(shape: &Shape, json: &Value, max_bytes: usize) -> Result<Val, Fault> {
    Reader { bytes_left: max_bytes }.read(shape, json)
}

struct Reader {
    bytes_left: usize,
}

impl Reader {
    fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(Fault::TooLarge)?;
        Ok(())
    }

    fn copy(&mut self, text: &str) -> Result<String, Fault> {
        self.spend(size_of::<String>() + text.len()).map(|()| text.into())
    }

    fn read(&mut self, shape: &Shape, json: &Value) -> Result<Val, Fault> {
        self.spend(size_of::<Val>())?;
        Ok(match (shape, json) {
            (Shape::Bool, Value::Bool(value)) => Val::Bool(*value),
            (Shape::Integer(kind), _) => integer(*kind, json).ok_or_else(|| {
                let (least, most) = kind.range();
                misfit(format!("an integer from {least} to {most}, written out in digits"))
            })?,
            (Shape::F32, Value::Number(number)) => {
                // By way of its digits, since rounding twice can miss the nearest value.
                let value = number.to_string().parse::<f32>().ok().filter(|value| value.is_finite());
                Val::Float32(value.ok_or_else(|| misfit("a number that fits a 32-bit float"))?)
            }
            (Shape::F64, _) => Val::Float64(json.as_f64().ok_or_else(|| misfit("a number"))?),
            (Shape::Char, Value::String(text)) => Val::Char(text.parse().map_err(|_| misfit("one character"))?),
            (Shape::String, Value::String(text)) => Val::String(self.copy(text)?),
            (Shape::List(item), Value::Array(items)) => Val::List(self.items(std::iter::repeat(&**item), items)?),
            (Shape::Tuple(shapes), Value::Array(items)) if shapes.len() == items.len() => {
                Val::Tuple(self.items(shapes.iter(), items)?)
            }
            (Shape::Record(fields), Value::Object(_)) => {
                let field =
                    |field: &Member<Shape>| Ok((self.copy(&field.name)?, self.at(&field.shape, json, &field.name)?));
                Val::Record(fields.iter().map(field).collect::<Result<_, _>>()?)
            }
            (Shape::Variant(cases), Value::Object(_)) => {
                let case = named(cases, &json["tag"])?;
                Val::Variant(self.copy(&case.name)?, self.payload(case.shape.as_ref(), json, "val")?)
            }
            (Shape::Enum(cases), _) => Val::Enum(self.copy(&named(cases, json)?.name)?),
            (Shape::Flags(flags), Value::Array(names)) => {
                Val::Flags(names.iter().map(|name| self.copy(&named(flags, name)?.name)).collect::<Result<_, _>>()?)
            }
            (Shape::Option(_), Value::Null) => Val::Option(None),
            (Shape::Option(inner), _) if matches!(**inner, Shape::Option(_)) => {
                Val::Option(self.payload(Some(inner), json, "some")?)
            }
            (Shape::Option(inner), _) => Val::Option(Some(self.read(inner, json)?.into())),
            (Shape::Result(ok, _), Value::Object(keys)) if keys.contains_key("ok") => {
                Val::Result(Ok(self.payload(ok.as_deref(), json, "ok")?))
            }
            (Shape::Result(_, err), Value::Object(keys)) if keys.contains_key("err") => {
                Val::Result(Err(self.payload(err.as_deref(), json, "err")?))
            }
            _ => return Err(misfit("as the schema says")),
        })
    }

    /// A missing key reads as null, which is how an option is left out.
    fn at(&mut self, shape: &Shape, object: &Value, key: &str) -> Result<Val, Fault> {
        self.read(shape, &object[key]).map_err(|fault| fault.below(format_args!(".{key}")))
    }

    fn payload(&mut self, shape: Option<&Shape>, object: &Value, key: &str) -> Result<Option<Box<Val>>, Fault> {
        shape.map(|shape| self.at(shape, object, key).map(Box::new)).transpose()
    }

    fn items<'a>(&mut self, shapes: impl Iterator<Item = &'a Shape>, items: &[Value]) -> Result<Vec<Val>, Fault> {
        let read =
            |(index, (shape, item))| self.read(shape, item).map_err(|fault| fault.below(format_args!("[{index}]")));
        shapes.zip(items).enumerate().map(read).collect()
    }
}

fn named<'a, T>(members: &'a [Member<T>], name: &Value) -> Result<&'a Member<T>, Fault> {
    members.iter().find(|member| *name == member.name).ok_or_else(|| misfit("one of the names in the schema"))
}

fn integer(kind: Integer, json: &Value) -> Option<Val> {
    let whole_float = || json.as_f64().filter(|value| value.fract() == 0.0 && value.abs() <= MAX_EXACT_FLOAT);
    let value = json.as_number()?.as_i128().or_else(|| Some(whole_float()? as i128))?;
    match kind {
        Integer::U8 => value.try_into().map(Val::U8),
        Integer::U16 => value.try_into().map(Val::U16),
        Integer::U32 => value.try_into().map(Val::U32),
        Integer::U64 => value.try_into().map(Val::U64),
        Integer::S8 => value.try_into().map(Val::S8),
        Integer::S16 => value.try_into().map(Val::S16),
        Integer::S32 => value.try_into().map(Val::S32),
        Integer::S64 => value.try_into().map(Val::S64),
    }
    .ok()
}
