//! Listing tools, showing one, and adding a dropped file.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::header::IF_MATCH;
use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use serde_json::{Value, json};

use super::App;
use super::grants::phrases;
use super::reply::{Refused, Reply};
use crate::base::text::clip;
use crate::install::{Dropped, add_dropped};
use crate::serve::cards;
use crate::{Limit, ListedTool};

/// Enough to search by. The whole description comes with the tool's own page.
const MAX_SUMMARY_BYTES: usize = 600;

fn summary(ListedTool { tool, permit, .. }: &ListedTool) -> Value {
    let manifest = &tool.definition.manifest;
    json!({
        "name": tool.name,
        "title": manifest.title,
        "description": clip(&tool.definition.description, MAX_SUMMARY_BYTES),
        "category": manifest.category,
        "subcategory": manifest.subcategory,
        "digest": tool.digest,
        "granted": phrases(&permit.grants.items()),
        "pending": phrases(&permit.pending),
        "lapsed": permit.lapsed,
    })
}

pub async fn list(State(app): App) -> Json<Value> {
    let (listing, places) = (app.project.list_ready().await, app.project.places());
    Json(json!({
        "project": places.project.to_string_lossy(),
        "workspace": places.workspace.to_string_lossy(),
        "isComplete": listing.is_complete,
        "tools": listing.tools.iter().map(summary).collect::<Value>(),
        "problems": listing.problems,
    }))
}

pub async fn one(State(app): App, Path(name): Path<String>) -> Reply {
    let listed = app.project.inspect(&name).await?;
    let (ListedTool { tool, permit, .. }, mut fields) = (&listed, summary(&listed));
    let manifest = &tool.definition.manifest;
    let limits = Limit::all().map(|limit| (limit.to_string(), permit.limits.get(limit)));
    for (key, value) in [
        ("description", json!(tool.definition.description)),
        ("file", json!(listed.file())),
        ("siblings", json!(app.operator.siblings(&name))),
        ("size", json!(tool.size)),
        ("origin", json!(app.operator.origin(tool))),
        ("needs", phrases(&tool.needs.items())),
        ("inputSchema", tool.definition.input_schema.clone()),
        ("formSchema", json!(tool.portable_input().schema)),
        ("outputSchema", json!(manifest.output_schema)),
        ("commands", json!(manifest.associated_commands)),
        ("prerequisites", json!(manifest.prerequisites)),
        ("runsOnce", json!(!manifest.rerun || !manifest.rerun_with_different_parameters)),
        ("confirmation", json!(permit.reason_to_confirm(&tool.definition))),
        ("limits", limits.collect()),
        ("suspended", json!(permit.suspended)),
        ("own", json!(permit.own)),
        ("approved", json!(listed.is_approved)),
        ("ownCard", json!(manifest.card)),
        ("builtInCard", json!(cards::BUILT_IN)),
    ] {
        fields[key] = value;
    }
    Ok(Json(fields))
}

/// `If-Match` holds the digest of the file that the person agreed to replace.
pub async fn add(State(app): App, Path(name): Path<String>, headers: HeaderMap, wasm: Bytes) -> Reply {
    let replacing = headers.get(IF_MATCH).map(|digest| digest.to_str().unwrap_or_default().parse()).transpose();
    let replacing = replacing.map_err(|rule: &str| Refused::new(StatusCode::BAD_REQUEST, rule))?;
    let (dropped, tools) = add_dropped(&app.project, &name, wasm, replacing).await?;
    Ok(Json(match dropped {
        Dropped::Added => json!({ "status": "added", "tools": tools }),
        Dropped::Unchanged => json!({ "status": "unchanged", "tools": tools }),
        Dropped::Taken(digest) => json!({ "status": "taken", "digest": digest }),
    }))
}
