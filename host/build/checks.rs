//! Checks what a source says of its tools. A slip that a compiled tool gets away with is an error here.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::Source;
use super::declaration::shown;
use crate::base::error::{Error, Result};
use crate::base::manifest::{Manifest, Needs};
use crate::base::text::one_line;
use crate::catalog::check_name;

/// One tool, as a builder found it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Described {
    name: Value,
    description: Value,
    input_schema: Value,
    manifest: Value,
}

pub fn check(source: &Source, tools: &[Described]) -> Result<()> {
    let mut taken = HashSet::new();
    for tool in tools {
        let name = tool.name.as_str().unwrap_or_default();
        let checked = match check_name(name) {
            Err(rule) => Err(format!("{rule}; rename it")),
            Ok(()) if !taken.insert(name.to_ascii_lowercase()) => Err("two tools have this name; rename one".into()),
            Ok(()) => check_one(tool),
        };
        checked.map_err(|fault| {
            Error::Invalid(format!("{}:1:1: {}: {fault}", shown(&source.entry).display(), one_line(name, 80)))
        })?;
    }
    Ok(())
}

fn check_one(Described { description, input_schema, manifest, .. }: &Described) -> Result<(), String> {
    if description.as_str().is_none_or(|text| text.trim().is_empty()) {
        return Err("it has no `description`; add a string that tells the model what the tool does".into());
    }
    if input_schema["type"] != "object" {
        return Err("its input schema must describe an object, with \"type\": \"object\" at the root".into());
    }
    let parsed: Manifest =
        serde_path_to_error::deserialize(manifest).map_err(|error| format!("`{}`: {}", error.path(), error.inner()))?;
    if parsed.timeout_seconds.is_some_and(|seconds| seconds <= 0.0) {
        return Err("its timeout must be above 0".into());
    }
    let known = serde_json::to_value(Needs::default()).unwrap_or_default();
    let mut kinds = manifest["needs"].as_object().into_iter().flatten().map(|(kind, _)| kind);
    match kinds.find(|kind| known.get(kind).is_none()) {
        Some(kind) => {
            let known: Vec<&str> = known.as_object().into_iter().flatten().map(|(kind, _)| &**kind).collect();
            Err(format!("`needs.{}` is unknown; use {}", one_line(kind, 40), known.join(", ")))
        }
        None => Ok(()),
    }
}
