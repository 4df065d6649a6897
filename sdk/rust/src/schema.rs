//! Derives schemas in the plain form that agents' clients accept: inlined, without boolean
//! schemas or Rust's number formats, and with no union that something simpler can replace.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas};
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

/// The schema of what `T` is read from.
pub fn input_schema<T: JsonSchema>() -> Value {
    let settings = settings().with_transform(RecursiveTransform(drop_optional_nulls));
    let mut schema = generate::<T>(settings.for_deserialize());
    if schema["type"] == "object" && schema["properties"].is_null() {
        schema["properties"] = json!({});
    }
    schema
}

/// The schema of what `T` is written as.
pub fn output_schema<T: JsonSchema>() -> Value {
    generate::<T>(settings().for_serialize())
}

fn settings() -> SchemaSettings {
    let mut booleans = ReplaceBoolSchemas::default();
    booleans.skip_additional_properties = true;
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    settings
        .with_transform(booleans)
        .with_transform(RecursiveTransform(drop_number_format))
        .with_transform(RecursiveTransform(merge_string_variants))
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    if let Some(root) = schema.as_object_mut() {
        root.shift_remove("title");
    }
    schema.to_value()
}

fn drop_number_format(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    let is_number = |name: &Value| name == "integer" || name == "number";
    let numeric = match schema.get("type") {
        Some(Value::Array(names)) => names.iter().any(is_number),
        name => name.is_some_and(is_number),
    };
    if numeric {
        schema.shift_remove("format");
    }
}

/// An enum with documented variants is derived as a `oneOf`. This makes it an `enum`, and moves
/// the variants' docs to its description.
fn merge_string_variants(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    let Some(Value::Array(variants)) = schema.get("oneOf") else {
        return;
    };
    let mut names = Vec::new();
    let mut lines = Vec::from_iter(schema.get("description").and_then(Value::as_str).map(String::from));
    for variant in variants {
        match (&variant["const"], &variant["enum"]) {
            (Value::String(name), _) => {
                names.push(json!(name));
                lines.extend(variant["description"].as_str().map(|text| format!("{name}: {text}")));
            }
            (_, Value::Array(more)) if more.iter().all(Value::is_string) => names.extend_from_slice(more),
            _ => return,
        }
    }
    schema.shift_remove("oneOf");
    schema.insert("type".into(), json!("string"));
    schema.insert("enum".into(), names.into());
    if !lines.is_empty() {
        schema.insert("description".into(), lines.join("\n").into());
    }
}

/// A property that may be left out has no need to be `null` as well.
fn drop_optional_nulls(schema: &mut Schema) {
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let Some(Value::Object(properties)) = schema.get_mut("properties") else {
        return;
    };
    for (name, property) in properties {
        if let Value::Object(property) = property
            && !required.iter().any(|required| required == name)
        {
            drop_null(property);
        }
    }
}

fn drop_null(schema: &mut Map<String, Value>) {
    if schema.get("default").is_some_and(Value::is_null) {
        schema.shift_remove("default");
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(names)) = schema.get_mut("type") {
        names.retain(|name| name != "null");
        if let [name] = &mut names[..] {
            schema["type"] = name.take();
        }
    }
    if let Some(Value::Array(options)) = schema.get_mut("anyOf") {
        options.retain(|option| option["type"] != "null");
        if let [Value::Object(only)] = &mut options[..] {
            let only = std::mem::take(only);
            schema.shift_remove("anyOf");
            for (key, value) in only {
                match (schema.get_mut(&key), value) {
                    (None, value) => drop(schema.insert(key, value)),
                    (Some(Value::String(outer)), Value::String(inner)) if key == "description" => {
                        *outer = format!("{outer}\n{inner}");
                    }
                    _ => {}
                }
            }
        }
    }
}
