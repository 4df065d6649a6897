//! A JSON Schema of `toolcell.toml`, for editors.

use serde_json::{Map, Value, json};

use super::settings::VERSION;
use crate::base::limits::Limit;

/// It checks the file's shape. Only toolcell checks the text of each grant.
pub fn settings_schema() -> Value {
    let table = |description: &str, properties: Value| json!({ "description": description, "type": "object", "properties": properties, "additionalProperties": false });
    let by_name = |description: &str, each: Value| json!({ "description": description, "type": "object", "additionalProperties": each });
    let list =
        |description: &str| json!({ "description": description, "type": "array", "items": { "type": "string" } });
    let limit = |limit: Limit| {
        let (least, most) = limit.range().into_inner();
        (
            limit.to_string(),
            json!({ "type": "integer", "minimum": least, "maximum": most, "default": limit.default_value() }),
        )
    };
    let limits: Map<String, Value> = Limit::all().map(limit).collect();
    let tool = json!({
        "read": list("Paths or globs to read, relative to the workspace. A directory covers what is below it."),
        "write": list("Paths or globs to read and write."),
        "net": list("Where requests may go: [METHODS ][SCHEME://][*.]HOST[:PORT][/PATH]."),
        "secrets": list("Secrets to use in requests, without seeing them."),
        "raw_secrets": list("Secrets whose real value the tool gets."),
        "secret_places": list("Further places for a secret in requests to its hosts: VAR=header:NAME or VAR=query:NAME."),
        "store": { "description": "A private folder that lasts from call to call.", "type": "boolean" },
        "keep_alive": { "description": "One instance for all the calls of a conversation.", "type": "boolean" },
        "only": list("Of a file's several tools, the ones to offer."),
        "run": list("Commands to run outside the sandbox: [NAME=]PROGRAM ARG…, with slots such as {target:staging|prod}."),
        "confirm": { "description": "When a person is asked.", "enum": ["never", "call", "diff"] },
        "limits": table("Lowering a limit applies at once. Raising one takes approval.", limits.into()),
        "config": { "description": "The tool's own config.", "type": "object" },
        "env": by_name("Environment variables that are no secrets.", json!({ "type": "string" })),
    });
    let mut pin = table(
        "The bytes that the file must have, or for a server, the lock that it must be built from.",
        json!({
            "origin": { "description": "Where `toolcell sync` fetches it.", "type": "string" },
            "args": list("A server's arguments."),
            "secrets": list("The secrets that a server asks for."),
            "sha256": { "type": "string", "pattern": "^[0-9a-fA-F]{64}$" },
        }),
    );
    pin["required"] = json!(["sha256"]);
    let mut schema = table(
        "What each tool asks for. A grant counts once it is approved with `toolcell allow NAME`.",
        json!({
            "version": { "const": VERSION },
            "tools": by_name("By the stem of each file in tools/.", table("One tool's grants and settings.", tool)),
            "pins": by_name("Written by `toolcell add`.", pin),
        }),
    );
    schema["title"] = "toolcell.toml".into();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema
}
