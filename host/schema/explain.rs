//! Words a validation failure so that a model can correct its input.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::references::resolve;
use crate::base::text::{clip, closest, join};

const MAX_FAULTS_SHOWN: usize = 8;
/// Collecting errors allocates for each step, so past this only the first is looked for.
const MAX_STEPS_FOR_ALL_FAULTS: u64 = 20_000;
const MAX_STEPS_FOR_ANY_FAULT: u64 = 2_000_000;

pub(super) fn explain(validator: &Validator, root: &Value, value: &Value, steps: u64) -> String {
    let errors: Vec<ValidationError<'_>> = match steps {
        ..=MAX_STEPS_FOR_ALL_FAULTS => validator.iter_errors(value).collect(),
        _ if steps <= MAX_STEPS_FOR_ANY_FAULT => validator.validate(value).err().into_iter().collect(),
        _ => return "it does not fit the schema, and is too large to say where; try a small part of it".into(),
    };
    let mut faults: Vec<String> = errors.iter().take(MAX_FAULTS_SHOWN).map(|error| fault(error, root)).collect();
    if errors.len() > MAX_FAULTS_SHOWN {
        faults.push(format!("and {} more", errors.len() - MAX_FAULTS_SHOWN));
    }
    faults.join("; ")
}

fn fault(error: &ValidationError<'_>, root: &Value) -> String {
    let at = field_name(&error.instance_path().to_string());
    let child = |name: &str| if at.is_empty() { name.to_owned() } else { format!("{at}.{name}") };
    let holder = error.schema_path().as_str().rsplit_once('/').and_then(|(parent, _)| root.pointer(parent));
    let properties = holder.and_then(|schema| schema.get("properties")?.as_object());
    let known = || properties.into_iter().flat_map(|fields| fields.keys().map(String::as_str));
    let subject = if at.is_empty() { "the value".into() } else { format!("`{at}`") };
    let found = brief(error.instance());
    let text = match error.kind() {
        Kind::Required { property } => {
            let name = property.as_str().unwrap_or_default();
            let wanted = properties
                .and_then(|fields| fields.get(name))
                .map(|schema| format!("; give {}", wanted(schema, root, 0)));
            format!("`{}` is missing{}", child(name), wanted.unwrap_or_default())
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            let names = join(unexpected.iter().take(5).map(|name| format!("`{}`", child(&clip(name, 60)))), ", ");
            match unexpected.first().and_then(|name| closest(name, known())) {
                Some(meant) => format!("{names} is not a known field; did you mean `{meant}`?"),
                None if known().next().is_none() => format!("{names} is not a known field; leave it out"),
                None => format!("{names} is not a known field; the fields are {}", join(known(), ", ")),
            }
        }
        Kind::Enum { options } => format!("{subject} must be one of {options}, not {found}"),
        Kind::Type { .. } | Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } if let Some(schema) = holder => {
            match nearest_branch(error) {
                Some(inner) => return fault(inner, root),
                None => format!("{subject} must be {}, not {found}", wanted(schema, root, 0)),
            }
        }
        _ => format!("{subject}: {}", error.masked_with(found)),
    };
    clip(&text, 500).into()
}

/// Where only one alternative has the value's type, its complaint is the useful one.
fn nearest_branch<'a>(error: &'a ValidationError<'_>) -> Option<&'a ValidationError<'static>> {
    let (Kind::AnyOf { context } | Kind::OneOfNotValid { context }) = error.kind() else {
        return None;
    };
    let is_mismatch = |inner: &ValidationError<'_>| {
        matches!(inner.kind(), Kind::Type { .. } | Kind::Constant { .. })
            && inner.instance_path() == error.instance_path()
    };
    let mut near = context.iter().filter(|branch| !branch.iter().any(is_mismatch));
    near.next().filter(|_| near.next().is_none())?.first()
}

/// `/items/0/name` as `items[0].name`.
fn field_name(pointer: &str) -> String {
    let mut name = String::new();
    for part in pointer.split('/').skip(1) {
        match part.parse::<usize>() {
            Ok(_) => name.extend(["[", part, "]"]),
            Err(_) => name.extend([
                if name.is_empty() { "" } else { "." },
                &clip(&part.replace("~1", "/").replace("~0", "~"), 60),
            ]),
        }
    }
    name
}

fn brief(value: &Value) -> String {
    match value {
        Value::Array(_) => "an array".into(),
        Value::Object(_) => "an object".into(),
        Value::String(text) => format!("{:?}", clip(text, 60)),
        other => other.to_string(),
    }
}

/// What a schema takes, in a few words.
fn wanted(schema: &Value, root: &Value, depth: usize) -> String {
    let target = schema.get("$ref").and_then(|reference| resolve(root, reference.as_str()?));
    let branches = schema.get("anyOf").or_else(|| schema.get("oneOf")).and_then(Value::as_array);
    let article = |kind: &Value| match kind.as_str().unwrap_or_default() {
        "null" => "null".into(),
        kind @ ("integer" | "array" | "object") => format!("an {kind}"),
        kind => format!("a {kind}"),
    };
    match (schema.get("const"), schema.get("enum"), schema.get("type")) {
        _ if depth > 2 => "a value".into(),
        (Some(only), ..) => only.to_string(),
        (_, Some(options), _) => format!("one of {options}"),
        _ if let Some(branches) = branches => {
            join(branches.iter().take(12).map(|branch| wanted(branch, root, depth + 1)), " or ")
        }
        _ if let Some(Value::Array(required)) = schema.get("required") => {
            format!("an object with {}", join(required, ", "))
        }
        (_, _, Some(Value::Array(kinds))) => join(kinds.iter().map(article), " or "),
        (_, _, Some(kind)) => article(kind),
        _ => target.map_or("a value".into(), |target| wanted(target, root, depth + 1)),
    }
}
