//! The manifest, as the options of `#[tool]` fill it in.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

type List<T = &'static str> = &'static [T];

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_schema: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config_schema: Option<Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub needs: Needs,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subcategory: Option<&'static str>,
    #[serde(skip_serializing_if = "is_default", serialize_with = "commands")]
    pub associated_commands: List<(&'static str, &'static str)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dangerous: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub prerequisites: List,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun_with_different_parameters: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<&'static str>,
}

#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Needs {
    #[serde(skip_serializing_if = "is_default")]
    pub read: List,
    #[serde(skip_serializing_if = "is_default")]
    pub write: List,
    #[serde(skip_serializing_if = "is_default")]
    pub net: List,
    #[serde(skip_serializing_if = "is_default")]
    pub secrets: List,
    #[serde(skip_serializing_if = "is_default")]
    pub run: List,
    #[serde(skip_serializing_if = "is_default")]
    pub store: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub keep_alive: bool,
}

impl Manifest {
    pub fn new(output_schema: Value) -> Self {
        // A schema that allows every value says nothing.
        let output_schema = (output_schema != json!({})).then_some(output_schema);
        Self { output_schema, ..Self::default() }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn commands<S: Serializer>(pairs: &[(&str, &str)], serializer: S) -> Result<S::Ok, S::Error> {
    let object = |&(command, description)| json!({"command": command, "description": description});
    serializer.collect_seq(pairs.iter().map(object))
}
