//! The shape of a schema: where its subschemas are, and what its references mean.

use percent_encoding::percent_decode_str;
use serde_json::Value;

/// Keywords whose value is a subschema, or an array of them.
pub(super) const HOLD_SCHEMAS: [&str; 15] = [
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "items",
    "prefixItems",
    "additionalItems",
    "contains",
    "unevaluatedItems",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
];
/// Keywords whose value maps names to subschemas.
const NAME_SCHEMAS: [&str; 6] =
    ["properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"];

/// Each direct subschema, with its keyword and, under a keyword like `properties`, its name.
pub(super) fn subschemas(schema: &Value) -> Vec<(&str, Option<&str>, &Value)> {
    let mut found = Vec::new();
    for (keyword, value) in schema.as_object().into_iter().flatten().map(|(keyword, value)| (keyword.as_str(), value)) {
        match value {
            Value::Array(list) if HOLD_SCHEMAS.contains(&keyword) => {
                found.extend(list.iter().map(|item| (keyword, None, item)))
            }
            _ if HOLD_SCHEMAS.contains(&keyword) => found.push((keyword, None, value)),
            Value::Object(named) if NAME_SCHEMAS.contains(&keyword) => {
                found.extend(named.iter().map(|(name, item)| (keyword, Some(name.as_str()), item)));
            }
            _ => {}
        }
    }
    found
}

/// Finds the target of a reference within the same schema.
pub(super) fn resolve<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    let fragment = percent_decode_str(reference.strip_prefix('#')?).decode_utf8().ok()?;
    if fragment.is_empty() || fragment.starts_with('/') {
        return root.pointer(&fragment);
    }
    let (mut unvisited, mut anchored) = (vec![root], Vec::new());
    while let Some(schema) = unvisited.pop() {
        if schema.get("$anchor").and_then(Value::as_str) == Some(&fragment) {
            anchored.push(schema);
        }
        unvisited.extend(subschemas(schema).into_iter().map(|(_, _, inner)| inner));
    }
    // With two candidates, the validator might not pick the one whose cost we counted.
    anchored.pop().filter(|_| anchored.is_empty())
}
