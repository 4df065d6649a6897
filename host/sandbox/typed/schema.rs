//! The JSON Schema of a WIT type.

use serde_json::{Map, Value, json};

use super::shape::{Member, Shape};
use super::write::NOT_FINITE;
use crate::base::text::join;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Input,
    /// A result can hold floats that JSON has no number for.
    Output,
}

pub fn schema(shape: &Shape, side: Side) -> Value {
    match shape {
        Shape::Bool => json!({ "type": "boolean" }),
        // Clients that read numbers as doubles would round 64-bit bounds, so those are checked later.
        Shape::Integer(integer) => match integer.range() {
            (0, u64::MAX) => json!({ "type": "integer", "minimum": 0 }),
            (i64::MIN, _) => json!({ "type": "integer" }),
            (least, most) => json!({ "type": "integer", "minimum": least, "maximum": most }),
        },
        Shape::F32 | Shape::F64 if side == Side::Input => json!({ "type": "number" }),
        Shape::F32 | Shape::F64 => json!({ "anyOf": [{ "type": "number" }, { "type": "string", "enum": NOT_FINITE }] }),
        Shape::Char => json!({ "type": "string", "minLength": 1, "maxLength": 1 }),
        Shape::String => json!({ "type": "string" }),
        Shape::List(item) => json!({ "type": "array", "items": schema(item, side) }),
        Shape::Tuple(items) => {
            let each: Vec<Value> = items.iter().map(|item| schema(item, side)).collect();
            json!({ "type": "array", "prefixItems": each, "minItems": items.len(), "maxItems": items.len() })
        }
        Shape::Record(fields) => object(fields.iter().map(|field| {
            let is_required = !matches!(field.shape, Shape::Option(_));
            (field.name.as_str(), described(schema(&field.shape, side), field.docs.clone()), is_required)
        })),
        Shape::Variant(cases) => {
            let case = |case: &Member<Option<Shape>>| {
                let tag = ("tag", json!({ "type": "string", "enum": [case.name] }), true);
                let payload = case.shape.as_ref().map(|shape| ("val", schema(shape, side), true));
                described(object([tag].into_iter().chain(payload)), case.docs.clone())
            };
            json!({ "anyOf": cases.iter().map(case).collect::<Vec<_>>() })
        }
        Shape::Enum(cases) => one_of_names(cases),
        Shape::Flags(flags) => json!({ "type": "array", "items": one_of_names(flags), "uniqueItems": true }),
        Shape::Option(inner) => {
            let some = match **inner {
                Shape::Option(_) => object([("some", schema(inner, side), true)]),
                _ => schema(inner, side),
            };
            json!({ "anyOf": [some, { "type": "null" }] })
        }
        Shape::Result(ok, err) => {
            let case = |key, shape: Option<&Shape>| {
                object([(key, shape.map_or_else(|| json!({ "type": "null" }), |shape| schema(shape, side)), true)])
            };
            json!({ "anyOf": [case("ok", ok.as_deref()), case("err", err.as_deref())] })
        }
    }
}

/// Each field has a name, a schema, and whether it is required.
fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value, bool)>) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (name, schema, is_required) in fields {
        properties.insert(name.into(), schema);
        required.extend(is_required.then_some(name));
    }
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn one_of_names(members: &[Member<()>]) -> Value {
    let names: Vec<&str> = members.iter().map(|member| member.name.as_str()).collect();
    let docs =
        join(members.iter().filter_map(|member| Some(format!("{}: {}", member.name, member.docs.as_ref()?))), "\n");
    described(json!({ "type": "string", "enum": names }), Some(docs))
}

/// Puts `docs` ahead of any description that the schema has.
fn described(mut schema: Value, docs: Option<String>) -> Value {
    if let Some(docs) = docs.filter(|docs| !docs.is_empty()) {
        schema["description"] = join([docs.as_str()].into_iter().chain(schema["description"].as_str()), "\n").into();
    }
    schema
}
