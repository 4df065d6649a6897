//! What a tool says about itself. None of it is trusted.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The answers of a tool's describing exports.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Definition {
    pub description: String,
    pub input_schema: Value,
    pub manifest: Manifest,
}

/// A tool's optional manifest. `wit/README.md` specifies each field.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Manifest {
    pub title: Option<String>,
    pub output_schema: Option<Value>,
    pub config_schema: Option<Value>,
    pub needs: Needs,
    pub category: Option<String>,
    pub subcategory: Option<String>,
    pub associated_commands: Vec<AssociatedCommand>,
    pub dangerous: bool,
    pub prerequisites: Vec<String>,
    pub rerun: bool,
    pub rerun_with_different_parameters: bool,
    pub timeout_seconds: Option<f64>,
    pub retries: Option<u64>,
    /// Once described, true only if the tool also exports `render`.
    pub render: bool,
    pub card: Option<String>,
    /// Advice for the model, which clients get as the server's instructions.
    pub instructions: Option<String>,
    /// Set where one source gave several files, each of which also exports them all as a suite.
    pub name_in_source: Option<String>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            title: None,
            output_schema: None,
            config_schema: None,
            needs: Needs::default(),
            category: None,
            subcategory: None,
            associated_commands: Vec::new(),
            dangerous: false,
            prerequisites: Vec::new(),
            rerun: true,
            rerun_with_different_parameters: true,
            timeout_seconds: None,
            retries: None,
            render: true,
            card: None,
            instructions: None,
            name_in_source: None,
        }
    }
}

/// What a tool asks to be granted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Needs {
    pub read: Vec<String>,
    pub write: Vec<String>,
    pub net: Vec<String>,
    pub secrets: Vec<String>,
    pub run: Vec<String>,
    pub store: bool,
    pub keep_alive: bool,
}

/// A follow-up that a tool suggests.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AssociatedCommand {
    pub command: String,
    pub description: String,
}
