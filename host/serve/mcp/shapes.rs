//! Tools and outcomes, as MCP carries them.

use std::sync::Arc;

use rmcp::model::{CallToolResult, ContentBlock, MetaObject, Tool, ToolAnnotations};
use serde_json::{Map, Value, json};

use crate::{Content, ListedTool, Outcome};

/// Some clients show a model only the structured result, so refusals are reported inside it too.
const NOTE_FIELD: &str = "_toolcell";

/// `card` is the address of its card, for a client that shows cards.
pub fn tool(ListedTool { tool, permit, .. }: &ListedTool, card: Option<String>) -> Tool {
    let manifest = &tool.definition.manifest;
    let mut shown = Tool::new(
        tool.name.clone(),
        tool.definition.description.clone(),
        Arc::new(tool.portable_input().schema.clone()),
    );
    shown.title = manifest.title.clone();
    // Declaring a schema obliges us to send the value, which would hide a rendering from the model.
    shown.output_schema = tool.portable_output().filter(|_| !manifest.render).map(|portable| {
        let mut schema = portable.schema;
        schema
            .retain(|keyword, _| !matches!(keyword.as_str(), "maxProperties" | "propertyNames" | "patternProperties"));
        if tool.definition.manifest.output_schema.as_ref().is_some_and(|own| own.get("patternProperties").is_some()) {
            schema.shift_remove("additionalProperties");
        }
        schema["properties"][NOTE_FIELD] =
            json!({ "type": "string", "description": "What the host refused the tool, if anything." });
        Arc::new(schema)
    });

    // A client may keep these after a grant, so they cover all that is asked for. No claim of the tool's narrows them.
    let mut grants = permit.grants.clone();
    grants.extend(permit.pending.iter().cloned());
    let only_reads = !grants.net.iter().any(|rule| rule.allows_changes())
        && grants.write.is_empty()
        && grants.run.is_empty()
        && !grants.store;
    let mut hints = ToolAnnotations::default();
    hints.read_only_hint = Some(only_reads);
    hints.destructive_hint = Some(!only_reads);
    hints.open_world_hint = Some(!grants.net.is_empty() || !grants.run.is_empty());
    shown.annotations = Some(hints);

    let commands = Some(&manifest.associated_commands).filter(|commands| !commands.is_empty());
    shown.meta = meta([
        ("toolcell/category", json!(manifest.category)),
        ("toolcell/subcategory", json!(manifest.subcategory)),
        ("toolcell/associatedCommands", json!(commands)),
        ("ui", card.map(|uri| json!({ "resourceUri": uri, "visibility": ["model"] })).into()),
    ]);
    shown
}

fn meta<const N: usize>(fields: [(&str, Value); N]) -> Option<MetaObject> {
    let fields: Map<String, Value> =
        fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value)).collect();
    (!fields.is_empty()).then(|| fields.into())
}

pub fn result(outcome: Outcome, is_modern: bool) -> CallToolResult {
    let content = outcome.content().into_iter().filter_map(block).collect();
    let refusal_note = outcome.refusal_note();
    let mut result =
        if outcome.result.is_ok() { CallToolResult::success(content) } else { CallToolResult::error(content) };
    let (mut behind_rendering, mut error) = (Value::Null, Value::Null);
    match outcome.result {
        Ok(value) if !outcome.shows_value => behind_rendering = value,
        Ok(Value::Object(mut fields)) => {
            fields.shift_remove(NOTE_FIELD);
            fields.extend(refusal_note.map(|note| (NOTE_FIELD.into(), note.into())));
            result.structured_content = Some(fields.into());
        }
        Ok(_) => {}
        Err(failure) => error = json!({ "kind": failure.kind, "code": failure.code }),
    }
    result.meta = meta([
        ("toolcell/value", behind_rendering),
        ("toolcell/error", error),
        ("toolcell/question", outcome.question.into()),
        ("toolcell/id", (!outcome.changed.is_empty()).then_some(outcome.id).into()),
        ("io.modelcontextprotocol/serverInfo", is_modern.then(|| json!(super::implementation())).into()),
    ]);
    result
}

fn block(content: Content) -> Option<ContentBlock> {
    match content {
        Content::Text { text } => Some(ContentBlock::text(text)),
        // The contract's blocks are MCP's own.
        other => serde_json::from_value(json!(other)).ok(),
    }
}
