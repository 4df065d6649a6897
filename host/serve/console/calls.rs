//! Calls from the page. Each streams its progress, its questions and its outcome, and ends if the page leaves.

use std::collections::HashMap;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::Sender;
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::reply::{self, Refused, Reply};
use super::{App, Shared};
use crate::base::digest::random_hex;
use crate::serve::{cards, mcp};
use crate::{Asking, Call, Outcome, Progress, Project, Question, Step};

#[derive(Default)]
pub struct Running {
    calls: Mutex<HashMap<String, CancellationToken>>,
    /// Each has an id of its own, so that a second click cannot answer the next one.
    questions: Mutex<HashMap<String, oneshot::Sender<bool>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    /// JSON as it was typed, since a browser would round its large numbers.
    input: String,
    #[serde(default)]
    dry_run: bool,
    conversation: Option<String>,
}

pub async fn start(State(app): App, Path(name): Path<String>, Json(request): Json<Request>) -> Reply<Response> {
    let input = serde_json::from_str(&request.input)
        .map_err(|error| Refused::new(StatusCode::BAD_REQUEST, format!("the input is not JSON: {error}")))?;
    let (id, cancel) = (random_hex::<16>(), app.stop.child_token());
    let (lines, response) = reply::lines(cancel.clone());
    let reporter = lines.clone();
    let mut call = Call::new(name, input)
        .dry_run(request.dry_run)
        .by_client("console")
        .asking(Asking::Confirmations)
        .cancelled_by(cancel.clone())
        // A page that reads slowly misses reports, rather than have them pile up.
        .on_progress(move |Progress { done, total, message }| {
            drop(reporter.try_send(json!({ "type": "progress", "done": done, "total": total, "message": message })));
        });
    if let Some(id) = &request.conversation {
        call = call.in_named_conversation(id);
    }
    app.calls.calls.lock().insert(id.clone(), cancel.clone());
    tokio::spawn(async move {
        let _ = lines.send(json!({ "type": "started", "id": id })).await;
        let mut step = app.project.start(call).await;
        let outcome = loop {
            step = match step {
                Step::Done(outcome) => break outcome,
                Step::Ask(question) => {
                    let answer = ask(&app, question.text(), &lines, &cancel).await;
                    question.answer(answer).await
                }
            }
        };
        app.calls.calls.lock().remove(&id);
        let _ = lines.send(done(&app.project, *outcome).await).await;
    });
    Ok(response)
}

async fn ask(app: &Shared, text: &str, lines: &Sender<Value>, cancel: &CancellationToken) -> Option<bool> {
    let (id, (sender, answer)) = (random_hex::<16>(), oneshot::channel());
    app.calls.questions.lock().insert(id.clone(), sender);
    let _ = lines.send(json!({ "type": "question", "id": id, "text": text })).await;
    let answer = cancel.run_until_cancelled(timeout(Question::LIFETIME, answer)).await;
    app.calls.questions.lock().remove(&id);
    answer?.ok()?.ok()
}

/// `result` is the very one that an MCP client with cards would get.
async fn done(project: &Project, mut outcome: Outcome) -> Value {
    let mut line = json!({
        "type": "done",
        "id": outcome.id,
        "error": outcome.result.as_ref().err(),
        "durationMicros": outcome.duration.as_micros() as u64,
        "logs": std::mem::take(&mut outcome.logs),
        "changed": outcome.changed,
        "refusals": outcome.refusals,
        "sent": outcome.sent,
    });
    let unmade = outcome.diff.clone();
    let mut result = mcp::result(outcome, false);
    match unmade {
        Some(diff) => cards::add_diff(&mut result, &diff),
        None => cards::add_committed_diff(project, &mut result).await,
    }
    line["result"] = json!(result);
    line
}

pub async fn answer(State(app): App, Path(id): Path<String>, Json(yes): Json<bool>) -> Reply {
    let waiting = app.calls.questions.lock().remove(&id);
    let sent = waiting.and_then(|waiting| waiting.send(yes).ok());
    sent.map(|()| Json(json!({}))).ok_or_else(|| Refused::new(StatusCode::NOT_FOUND, "that question is no longer open"))
}

pub async fn cancel(State(app): App, Path(id): Path<String>) -> Json<Value> {
    let was_running = app.calls.calls.lock().get(&id).map(CancellationToken::cancel).is_some();
    Json(json!({ "wasRunning": was_running }))
}
