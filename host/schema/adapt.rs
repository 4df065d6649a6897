//! The two changes that a schema may make to a value. Both read the portable form, which has no references.

use serde_json::{Map, Value};

/// Decodes arguments that a client sent as JSON text, where no string could be meant.
pub fn decode_stringified(schema: &Map<String, Value>, input: &mut Value) {
    for (name, argument) in input.as_object_mut().into_iter().flatten() {
        if let Value::String(text) = argument
            && schema.get("properties").and_then(|fields| fields.get(name)).is_some_and(|field| !admits_string(field))
            && let Ok(decoded) = serde_json::from_str(text)
        {
            *argument = decoded;
        }
    }
}

fn admits_string(schema: &Value) -> bool {
    let list = |keyword: &str| schema.get(keyword).and_then(Value::as_array);
    schema.get("type").is_none_or(|kind| {
        kind == "string" || list("type").is_some_and(|kinds| kinds.iter().any(|kind| kind == "string"))
    }) && schema.get("const").is_none_or(Value::is_string)
        && list("enum").is_none_or(|options| options.iter().any(Value::is_string))
        && list("allOf").is_none_or(|parts| parts.iter().all(admits_string))
        && ["anyOf", "oneOf"].into_iter().filter_map(list).all(|branches| branches.iter().any(admits_string))
}

/// Gives each missing property its `default`, at every level.
pub fn fill_defaults(schema: &Map<String, Value>, value: &mut Map<String, Value>) {
    for (name, field) in schema.get("properties").and_then(Value::as_object).into_iter().flatten() {
        if let Some(default) = field.get("default") {
            value.entry(name).or_insert_with(|| default.clone());
        }
        if let (Some(field), Some(Value::Object(inner))) = (field.as_object(), value.get_mut(name)) {
            fill_defaults(field, inner);
        }
    }
}
