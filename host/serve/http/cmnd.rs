//! The two routes of a CMND extension server.

use axum::Json;
use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::gate::refusal;
use crate::base::text::join;
use crate::{Call, Content, ErrorKind, Limit, ListedTool, Outcome, Project};

/// CMND sends these among a call's arguments.
const CONVERSATION_KEYS: [&str; 3] = ["conversationId", "chatbotConversationId", "chatbotConversationRef"];
const OTHER_CONTEXT_KEYS: [&str; 3] = ["chatbotId", "organizationId", "senderPhoneNumber"];

pub async fn list(State(project): State<Project>) -> Json<Value> {
    Json(json!({ "tools": project.list().await.tools.iter().map(describe).collect::<Vec<_>>() }))
}

fn describe(ListedTool { tool, permit, .. }: &ListedTool) -> Value {
    let manifest = &tool.definition.manifest;
    json!({
        "name": tool.name,
        "description": tool.definition.description,
        "jsonSchema": tool.portable_input().schema,
        // Also where confirmation is waived here, since CMND's own prompt is then the only one.
        "isDangerous": manifest.dangerous || !permit.grants.run.is_empty() || permit.reason_to_confirm(&tool.definition).is_some(),
        "functionType": "backend",
        "isLongRunningTool": permit.limits.get(Limit::TimeoutSeconds) > Limit::TimeoutSeconds.default_value(),
        "rerun": match (manifest.rerun, manifest.rerun_with_different_parameters) {
            (true, _) => "allowed",
            (false, true) => "allowedWithDifferentParameters",
            (false, false) => "disabled",
        },
        "rerunWithDifferentParameters": manifest.rerun_with_different_parameters,
        "prerequisites": manifest.prerequisites,
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    tool_name: String,
    props: Option<Map<String, Value>>,
    memory: Option<Map<String, Value>>,
    conversation_id: Option<Value>,
    #[serde(default)]
    confirmed: bool,
}

pub async fn run(State(project): State<Project>, body: Result<Json<Run>, JsonRejection>) -> Response {
    let Json(Run { tool_name, props, memory, conversation_id, confirmed }) = match body {
        Ok(body) => body,
        Err(rejection) => return refusal(rejection.status(), &rejection.body_text()),
    };
    let mut props = props.unwrap_or_default();
    let context = take_context(&project, &tool_name, &mut props).await;
    let conversation_id =
        conversation_id.or_else(|| CONVERSATION_KEYS.iter().find_map(|key| context.get(*key).cloned()));
    let mut call = Call::new(tool_name, props.into()).by_client("CMND").confirmed(confirmed).leaving_questions(true);
    if !context.is_empty() {
        call = call.with_context(context);
    }
    if let Some(id) = conversation_id {
        call = call.in_named_conversation(&id.as_str().map_or_else(|| id.to_string(), String::from));
    }
    if let Some(memory) = memory {
        call = call.with_memory(memory);
    }
    let outcome = project.call(call).await;
    match &outcome.result {
        Ok(value) if outcome.memory.is_none() && outcome.rendered.is_none() && outcome.refusals.is_empty() => {
            Json(value).into_response()
        }
        Ok(_) => {
            let mut reply = json!({ "responseString": text(&outcome) });
            if let Some(memory) = outcome.memory {
                reply["memory"] = memory.into();
            }
            Json(reply).into_response()
        }
        Err(error) => {
            (status(error.kind), Json(json!({ "responseString": text(&outcome), "error": error }))).into_response()
        }
    }
}

/// A key that the tool has as an argument of its own stays in `props` too.
async fn take_context(project: &Project, tool: &str, props: &mut Map<String, Value>) -> Map<String, Value> {
    let keys = || CONVERSATION_KEYS.into_iter().chain(OTHER_CONTEXT_KEYS);
    let mut context: Map<String, Value> =
        keys().filter_map(|key| Some((key.into(), props.get(key)?.clone()))).collect();
    if !context.is_empty()
        && let Ok(listed) = project.inspect(tool).await
    {
        let declared = &listed.tool.portable_input().schema["properties"];
        props.retain(|key, _| !context.contains_key(key) || declared.get(key).is_some());
    }
    context.retain(|_, value| !value.is_null());
    context
}

fn text(outcome: &Outcome) -> String {
    let texts = outcome
        .content()
        .into_iter()
        .filter_map(|block| if let Content::Text { text } = block { Some(text) } else { None });
    join(texts, "\n\n")
}

fn status(kind: ErrorKind) -> StatusCode {
    match kind {
        ErrorKind::UnknownTool => StatusCode::NOT_FOUND,
        ErrorKind::InvalidInput => StatusCode::BAD_REQUEST,
        ErrorKind::Denied => StatusCode::FORBIDDEN,
        ErrorKind::Conflict => StatusCode::CONFLICT,
        ErrorKind::Tool | ErrorKind::Limit => StatusCode::UNPROCESSABLE_ENTITY,
        ErrorKind::Trap | ErrorKind::InvalidOutput | ErrorKind::Cancelled => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
