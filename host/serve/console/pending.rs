//! The questions that calls from elsewhere have left waiting.

use axum::Json;
use axum::extract::{Path, State};
use serde_json::json;

use super::App;
use super::reply::Reply;

pub async fn list(State(app): App) -> Reply {
    Ok(Json(json!({ "questions": app.operator.pending().await? })))
}

pub async fn one(State(app): App, Path(id): Path<String>) -> Reply {
    let (question, text) = app.operator.pending_question(&id).await?;
    Ok(Json(json!({ "question": question, "text": text })))
}

pub async fn answer(State(app): App, Path(id): Path<String>, Json(yes): Json<bool>) -> Reply {
    app.operator.answer(&id, yes, "console").await?;
    Ok(Json(json!({})))
}
