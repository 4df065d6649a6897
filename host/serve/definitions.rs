//! Tool definitions for agents that talk to a model's API themselves, without MCP.

use serde_json::{Value, json};

use crate::Tool;

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ModelApi {
    /// A function tool of the Chat Completions API.
    OpenAi,
    /// A client tool of the Messages API.
    Anthropic,
}

/// One entry of a request's `tools`, with the portable form of the input schema.
pub fn definition(tool: &Tool, api: ModelApi) -> Value {
    let (name, description, schema) = (&tool.name, &tool.definition.description, &tool.portable_input().schema);
    match api {
        ModelApi::OpenAi => {
            json!({ "type": "function", "function": { "name": name, "description": description, "parameters": schema } })
        }
        ModelApi::Anthropic => json!({ "name": name, "description": description, "input_schema": schema }),
    }
}
