//! The changes that a schema may make to a value. They read the portable form, which has no references.

use serde_json::{Map, Value};

/// Gemini CLI offers this to the model beside every tool's own arguments, and passes it on.
const SCHEDULING_FLAG: &str = "wait_for_previous";
/// Beyond this, a number with a fraction may have lost digits.
const LARGEST_EXACT_INTEGER: f64 = (1u64 << 53) as f64;

type Schema = Map<String, Value>;

/// Mends what clients are known to send for a valid input, wherever the schema leaves no doubt of what is meant.
pub fn mend_clients_habits(schema: &Schema, input: &mut Value) {
    if input.is_null() {
        *input = Map::new().into();
    }
    let Some(arguments) = input.as_object_mut() else { return };
    if arguments.get(SCHEDULING_FLAG).is_some_and(|flag| flag.is_boolean() || flag.is_null())
        && field(schema, SCHEDULING_FLAG).is_none()
    {
        arguments.shift_remove(SCHEDULING_FLAG);
    }
    for (name, argument) in arguments {
        if let Value::String(text) = argument
            && field(schema, name).is_some_and(|field| !admits(field, "string"))
            && let Ok(decoded) = serde_json::from_str(text)
        {
            *argument = decoded;
        }
    }
    mend(schema, input);
}

/// Drops `null` for an option that is not set, and writes `1.0` as `1` where only an integer will do.
fn mend(schema: &Schema, value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < LARGEST_EXACT_INTEGER);
            if let Some(whole) = whole.filter(|_| !admits(schema, "number")) {
                *value = (whole as i64).into();
            }
        }
        Value::Array(items) => {
            if let Some(item) = only_branch(schema, "array").get("items").and_then(Value::as_object) {
                for value in items {
                    mend(item, value);
                }
            }
        }
        Value::Object(fields) => {
            let schema = only_branch(schema, "object");
            let is_required = |name: &str| {
                list(schema, "required").is_some_and(|names| names.iter().any(|required| required == name))
            };
            fields.retain(|name, value| {
                !value.is_null() || is_required(name) || field(schema, name).is_none_or(|field| admits(field, "null"))
            });
            for (name, value) in fields {
                if let Some(field) = field(schema, name).or_else(|| schema.get("additionalProperties")?.as_object()) {
                    mend(field, value);
                }
            }
        }
        _ => {}
    }
}

fn field<'a>(schema: &'a Schema, name: &str) -> Option<&'a Schema> {
    schema.get("properties")?.get(name)?.as_object()
}

fn list<'a>(schema: &'a Schema, keyword: &str) -> Option<&'a Vec<Value>> {
    schema.get(keyword)?.as_array()
}

/// The one alternative that admits this type, as in an option, or else the schema itself.
fn only_branch<'a>(schema: &'a Schema, kind: &str) -> &'a Schema {
    let branches = ["anyOf", "oneOf"].into_iter().filter_map(|keyword| list(schema, keyword)).flatten();
    let mut fitting = branches.filter_map(Value::as_object).filter(|branch| admits(branch, kind));
    match (fitting.next(), fitting.next()) {
        (Some(only), None) if !schema.contains_key("properties") => only,
        _ => schema,
    }
}

fn admits(schema: &Schema, kind: &str) -> bool {
    let part_admits = |part: &Value| part.as_object().is_none_or(|part| admits(part, kind));
    let is_named =
        |named: &Value| named == kind || named.as_array().is_some_and(|kinds| kinds.iter().any(|named| named == kind));
    schema.get("type").is_none_or(is_named)
        && schema.get("const").is_none_or(|value| type_of(value) == kind)
        && list(schema, "enum").is_none_or(|options| options.iter().any(|value| type_of(value) == kind))
        && list(schema, "allOf").is_none_or(|parts| parts.iter().all(part_admits))
        && ["anyOf", "oneOf"]
            .into_iter()
            .filter_map(|keyword| list(schema, keyword))
            .all(|branches| branches.iter().any(part_admits))
}

/// As a schema's `type` names it.
pub(super) fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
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
