//! Reads a client's config, and sets fields in it without disturbing what a person wrote.

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use jsonc_parser::{JsonValue, parse_to_value};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, Table};

pub(super) fn parse_json(text: &str) -> Result<Value, String> {
    fn plain(value: JsonValue<'_>) -> Value {
        match value {
            JsonValue::String(text) => text.into(),
            JsonValue::Number(digits) => digits.parse().unwrap_or_default(),
            JsonValue::Boolean(flag) => flag.into(),
            JsonValue::Null => Value::Null,
            JsonValue::Array(items) => items.into_iter().map(plain).collect(),
            JsonValue::Object(fields) => fields.into_iter().map(|(name, value)| (name, plain(value))).collect(),
        }
    }
    let value = parse_to_value(text, &Default::default()).map_err(|error| format!("it is not JSON ({error})"))?;
    Ok(value.map(plain).unwrap_or_default())
}

pub(super) fn parse_toml(text: &str) -> Result<Value, String> {
    toml_edit::de::from_str(text).map_err(|error| format!("it is not TOML ({})", error.message()))
}

/// `fields` holds objects, strings and lists of strings. An object is merged into the one that is there.
pub(super) fn merged_into_json(text: &str, fields: &Map<String, Value>) -> Result<String, String> {
    fn merge(object: &CstObject, fields: &Map<String, Value>) -> Result<(), String> {
        for (key, value) in fields {
            let new: CstInputValue = match value {
                Value::Object(inner) => {
                    merge(&object.object_value_or_create(key).ok_or(format!("its `{key}` is no object"))?, inner)?;
                    continue;
                }
                Value::Array(_) => strings(value).into(),
                _ => value.as_str().unwrap_or_default().into(),
            };
            match object.get(key) {
                Some(present) => present.set_value(new),
                None => {
                    object.append(key, new);
                }
            }
        }
        Ok(())
    }
    let root = CstRootNode::parse(text, &Default::default()).map_err(|error| format!("it is not JSON ({error})"))?;
    merge(&root.object_value_or_create().ok_or("it holds no object")?, fields)?;
    Ok(root.to_string())
}

/// Like [`merged_into_json`].
pub(super) fn merged_into_toml(text: &str, fields: &Map<String, Value>) -> Result<String, String> {
    fn merge(table: &mut Item, fields: &Map<String, Value>) -> Result<(), String> {
        for (key, value) in fields {
            match value {
                Value::Object(inner) => {
                    let mut implicit = Table::new();
                    implicit.set_implicit(true);
                    let child = table[key].or_insert(Item::Table(implicit));
                    if !child.is_table_like() {
                        return Err(format!("its `{key}` is no table"));
                    }
                    merge(child, inner)?;
                }
                Value::Array(_) => table[key] = toml_edit::value(toml_edit::Array::from_iter(strings(value))),
                _ => table[key] = toml_edit::value(value.as_str().unwrap_or_default()),
            }
        }
        Ok(())
    }
    let mut document: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| format!("it is not TOML ({})", error.message()))?;
    merge(document.as_item_mut(), fields)?;
    Ok(document.to_string())
}

/// The strings of a list, or one string by itself.
pub(super) fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(String::from).collect()
}

/// `keys` lead from the root to the field that goes.
pub(super) fn removed_from_json(text: &str, keys: &[String]) -> Result<String, String> {
    let root = CstRootNode::parse(text, &Default::default()).map_err(|error| format!("it is not JSON ({error})"))?;
    let (last, parents) = keys.split_last().ok_or("nothing was named")?;
    let parent = parents.iter().fold(root.object_value(), |object, key| object?.object_value(key));
    if let Some(field) = parent.and_then(|parent| parent.get(last)) {
        field.remove();
    }
    Ok(root.to_string())
}

/// Like [`removed_from_json`].
pub(super) fn removed_from_toml(text: &str, keys: &[String]) -> Result<String, String> {
    let mut document: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| format!("it is not TOML ({})", error.message()))?;
    let (last, parents) = keys.split_last().ok_or("nothing was named")?;
    let parent = parents.iter().try_fold(document.as_item_mut(), |item, key| item.get_mut(key));
    if let Some(table) = parent.and_then(Item::as_table_like_mut) {
        table.remove(last);
    }
    Ok(document.to_string())
}
