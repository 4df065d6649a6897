use fastrand::Rng;
use serde_json::{Value, json};
use wasmtime::component::Val;

use super::read::{Fault, from_json};
use super::schema::{Side, schema};
use super::shape::{Integer, Member, Shape};
use super::write::to_json;
use crate::schema::{Portable, Schema, Use};

const INTEGERS: [Integer; 8] =
    [Integer::U8, Integer::U16, Integer::U32, Integer::U64, Integer::S8, Integer::S16, Integer::S32, Integer::S64];

fn member<T>(name: &str, shape: T) -> Member<T> {
    Member { name: name.into(), docs: None, shape }
}

/// The names include those that the mapping itself uses as keys.
fn members<T>(rng: &mut Rng, mut shape: impl FnMut(&mut Rng) -> T) -> Vec<Member<T>> {
    let mut names = ["tag", "val", "some", "ok", "err", "two-words"];
    rng.shuffle(&mut names);
    names[..rng.usize(1..4)].iter().map(|name| member(name, shape(rng))).collect()
}

fn any_shape(rng: &mut Rng, depth: u32) -> Shape {
    let inner = |rng: &mut Rng| any_shape(rng, depth - 1);
    let perhaps = |rng: &mut Rng| rng.bool().then(|| inner(rng));
    match rng.u8(..if depth == 0 { 9 } else { 20 }) {
        0 => Shape::Bool,
        1 | 2 => Shape::Integer(INTEGERS[rng.usize(..8)]),
        3 => Shape::F32,
        4 => Shape::F64,
        5 => Shape::Char,
        6 => Shape::String,
        7 => Shape::Enum(members(rng, |_| ())),
        8 => Shape::Flags(members(rng, |_| ())),
        9 | 10 => Shape::List(inner(rng).into()),
        11 => Shape::Tuple((0..rng.usize(1..4)).map(|_| inner(rng)).collect()),
        12 | 13 => Shape::Record(members(rng, inner)),
        14 | 15 => Shape::Variant(members(rng, perhaps)),
        16 => Shape::Result(perhaps(rng).map(Box::new), perhaps(rng).map(Box::new)),
        _ => Shape::Option(inner(rng).into()),
    }
}

fn any_value(rng: &mut Rng, shape: &Shape) -> Val {
    let payload = |rng: &mut Rng, shape: Option<&Shape>| shape.map(|shape| Box::new(any_value(rng, shape)));
    match shape {
        Shape::Bool => Val::Bool(rng.bool()),
        Shape::Integer(kind) => {
            let (least, most) = kind.range();
            let bits = [least as u64, most, rng.u64(..)][rng.usize(..3)];
            match kind {
                Integer::U8 => Val::U8(bits as _),
                Integer::U16 => Val::U16(bits as _),
                Integer::U32 => Val::U32(bits as _),
                Integer::U64 => Val::U64(bits),
                Integer::S8 => Val::S8(bits as _),
                Integer::S16 => Val::S16(bits as _),
                Integer::S32 => Val::S32(bits as _),
                Integer::S64 => Val::S64(bits as _),
            }
        }
        Shape::F32 => Val::Float32(Some(f32::from_bits(rng.u32(..))).filter(|value| value.is_finite()).unwrap_or(-0.0)),
        Shape::F64 => Val::Float64(Some(f64::from_bits(rng.u64(..))).filter(|value| value.is_finite()).unwrap_or(-0.0)),
        Shape::Char => Val::Char(rng.char(..)),
        Shape::String => Val::String((0..rng.usize(..4)).flat_map(|_| [rng.char(..), rng.char(..'0')]).collect()),
        Shape::List(item) => Val::List((0..rng.usize(..3)).map(|_| any_value(rng, item)).collect()),
        Shape::Tuple(items) => Val::Tuple(items.iter().map(|item| any_value(rng, item)).collect()),
        Shape::Record(fields) => {
            Val::Record(fields.iter().map(|field| (field.name.clone(), any_value(rng, &field.shape))).collect())
        }
        Shape::Variant(cases) => {
            let case = &cases[rng.usize(..cases.len())];
            Val::Variant(case.name.clone(), payload(rng, case.shape.as_ref()))
        }
        Shape::Enum(cases) => Val::Enum(cases[rng.usize(..cases.len())].name.clone()),
        Shape::Flags(flags) => Val::Flags(flags.iter().filter(|_| rng.bool()).map(|flag| flag.name.clone()).collect()),
        Shape::Option(inner) if rng.bool() => Val::Option(payload(rng, Some(inner))),
        Shape::Option(_) => Val::Option(None),
        Shape::Result(ok, _) if rng.bool() => Val::Result(Ok(payload(rng, ok.as_deref()))),
        Shape::Result(_, err) => Val::Result(Err(payload(rng, err.as_deref()))),
    }
}

fn as_json(value: &Val) -> Value {
    serde_json::from_str(&to_json(Some(value), usize::MAX).unwrap()).unwrap()
}

#[test]
fn every_value_survives_json_and_fits_its_schemas() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let shape = Shape::Record(members(rng, |rng| any_shape(rng, 3)));
        let [input, output] = [Side::Input, Side::Output].map(|side| schema(&shape, side));
        let shown =
            [(&input, Use::Input), (&output, Use::Output)].map(|(own, to)| Portable::new(own, to).schema.into());
        let schemas = [&input, &output, &shown[0], &shown[1]].map(|source| Schema::compile(source).unwrap());
        for _ in 0..8 {
            let value = any_value(rng, &shape);
            let mut json = as_json(&value);
            assert_eq!(from_json(&shape, &json, usize::MAX).unwrap(), value, "seed {seed}: {json}");
            schemas.iter().for_each(|schema| assert_eq!(schema.check(&json, 1000), Ok(()), "seed {seed}: {json}"));
            json["stray"] = 1.into();
            assert!(schemas[0].check(&json, 1000).is_err(), "seed {seed}: {json}");
        }
    }
}

#[test]
fn a_number_is_read_exactly_or_refused() {
    let read = |shape, text: &str| from_json(&shape, &serde_json::from_str(text).unwrap(), usize::MAX).ok();
    let integer = |kind, text| read(Shape::Integer(kind), text);
    assert_eq!(integer(Integer::U64, "18446744073709551615"), Some(Val::U64(u64::MAX)));
    assert_eq!(integer(Integer::U64, "18446744073709551616"), None);
    assert_eq!(integer(Integer::S64, "-9223372036854775808"), Some(Val::S64(i64::MIN)));
    assert_eq!(integer(Integer::S64, "-9223372036854775809"), None);
    assert_eq!(integer(Integer::S64, "3.0"), Some(Val::S64(3)));
    assert_eq!(integer(Integer::S64, "9007199254740993.0"), None);
    assert_eq!(read(Shape::F32, "7.038531e-26"), Some(Val::Float32(7.038531e-26)));
    assert_eq!(read(Shape::F32, "1e39"), None);
}

#[test]
fn floats_without_a_json_number_are_results_but_not_inputs() {
    let json = as_json(&Val::List([f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(Val::Float64).into()));
    assert_eq!(json, json!(["NaN", "Infinity", "-Infinity"]));
    let fits = |side| Schema::compile(&schema(&Shape::List(Shape::F64.into()), side)).unwrap().check(&json, 30).is_ok();
    assert!(fits(Side::Output) && !fits(Side::Input));
}

#[test]
fn both_directions_stop_at_their_bound() {
    let wide = Shape::Record((0..100).map(|n| member(&format!("f{n}"), Shape::Option(Shape::Bool.into()))).collect());
    let (shape, json) = (Shape::List(wide.into()), Value::from(vec![json!({}); 100]));
    let value = from_json(&shape, &json, 2 << 20).unwrap();
    assert!(matches!(from_json(&shape, &json, 64 << 10), Err(Fault::TooLarge)));
    assert!(to_json(Some(&value), 2 << 20).is_some() && to_json(Some(&value), 64 << 10).is_none());
}
