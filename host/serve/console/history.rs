//! Past calls, their diffs, and undoing them.

use axum::Json;
use axum::extract::{Path, State};
use serde::Deserialize;
use serde_json::json;

use super::App;
use super::reply::Reply;
use crate::base::text::clip;
use crate::base::threads::off_thread;
use crate::{Filter, Page, Selection};

const PAGE_LENGTH: usize = 50;
const MAX_DIFF_BYTES: usize = 2 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    tool: Option<String>,
    path: Option<String>,
    failed: bool,
    changed: bool,
    refused: bool,
    older: Option<i64>,
}

pub async fn find(State(app): App, Json(search): Json<Search>) -> Reply<Json<Page>> {
    let Search { tool, path, failed, changed, refused, older } = search;
    let filter = Filter { tool, path, failed, changed, refused, limit: PAGE_LENGTH, ..Filter::default() };
    Ok(Json(off_thread(move || app.operator.history_page(&filter, older)).await?))
}

pub async fn diff(State(app): App, Path(id): Path<String>) -> Reply {
    let diff = off_thread(move || app.project.scrubbed_diff(&id)).await?;
    Ok(Json(json!({ "diff": clip(&diff, MAX_DIFF_BYTES), "isCut": diff.len() > MAX_DIFF_BYTES })))
}

pub async fn undo(State(app): App, Path(id): Path<String>) -> Reply {
    let reversal = off_thread(move || app.operator.undo(&Selection::ids([id]), false)).await?;
    Ok(Json(json!({ "changed": reversal.calls[0].changed })))
}
