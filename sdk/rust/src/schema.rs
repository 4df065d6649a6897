//! Derives a type's schema. The host simplifies it for clients.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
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
    let mut settings = SchemaSettings::draft2020_12();
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    settings
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    if let Some(root) = schema.as_object_mut() {
        root.shift_remove("title");
    }
    schema.to_value()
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
