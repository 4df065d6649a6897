//! The HTTP server: MCP at `/mcp`, CMND's two routes, and `/health`.

mod cmnd;
pub(super) mod connections;
pub(super) mod gate;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use axum::response::IntoResponse;
use axum::routing::{any, get, post};
use axum::{Json, Router, middleware};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

pub use gate::Token;

use super::MAX_MESSAGE_BYTES;
use super::mcp::Server;
use crate::serve::mcp::null_arguments;
use crate::{Asking, Project, Result};
use gate::Gate;

/// An idle session lasts five minutes.
const MAX_SESSIONS: usize = 4096;
/// The default deadline of a call, and a little for its commit.
const DRAIN_TIME: Duration = Duration::from_secs(35);
/// For the last responses to leave, before the event streams that carry them are cut.
const FLUSH_TIME: Duration = Duration::from_millis(100);

/// How to serve HTTP.
#[derive(Clone)]
#[non_exhaustive]
pub struct HttpOptions {
    /// Every request but those for `/health` must bear it.
    pub token: Token,
    /// Names that requests may be addressed to, besides `localhost` and IP addresses.
    pub hosts: Vec<String>,
}

impl HttpOptions {
    pub fn new(token: Token) -> Self {
        Self { token, hosts: Vec::new() }
    }
}

/// Serves until `stop` is cancelled, and then until the calls under way have been answered.
pub async fn http(
    project: Project,
    listener: TcpListener,
    options: HttpOptions,
    stop: CancellationToken,
) -> Result<()> {
    // Whoever holds the token may confirm a call, but is not thereby the person who may grant.
    let server = Server::new(project.clone(), Asking::Confirmations, stop.clone())?;
    let (calls, cut_off) = (server.calls().clone(), CancellationToken::new());
    let sessions = Arc::new(LocalSessionManager::default());
    let config = StreamableHttpServerConfig::default()
        .with_json_response(true)
        .with_max_request_body_bytes(MAX_MESSAGE_BYTES)
        .with_cancellation_token(cut_off.clone())
        // The gate checks Host and Origin, for every route.
        .disable_allowed_hosts();
    let mcp = Arc::new(StreamableHttpService::new(move || Ok(server.for_another_client()), sessions.clone(), config));
    let to_mcp = async move |request: Request| {
        let may_open_session = !request.headers().contains_key("mcp-session-id")
            && request.headers().get("mcp-method").is_none_or(|method| method == "initialize");
        if may_open_session && sessions.sessions.read().await.len() >= MAX_SESSIONS {
            return gate::overloaded();
        }
        match without_null_arguments(request).await {
            Ok(request) => mcp.handle(request).await.into_response(),
            Err(_) => gate::refusal(StatusCode::BAD_REQUEST, "the request's body ended early"),
        }
    };

    let is_ready = Arc::new(AtomicBool::new(false));
    let (own_project, own_flag) = (project.clone(), is_ready.clone());
    let _compiling = AbortOnDropHandle::new(tokio::spawn(async move {
        own_project.list().await;
        own_flag.store(true, Ordering::Relaxed);
    }));
    let health = async move || match is_ready.load(Ordering::Relaxed) {
        true => (StatusCode::OK, Json(json!({ "status": "ready" }))),
        false => (StatusCode::SERVICE_UNAVAILABLE, Json(json!({ "status": "compiling" }))),
    };

    let router = Router::new()
        .route("/mcp", any(to_mcp))
        .route("/cmnd-tools", get(cmnd::list))
        .route("/run-cmnd-tool", post(cmnd::run))
        .route(gate::HEALTH, get(health))
        .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(Gate::new(options)), gate::check))
        .with_state(project);
    let draining = async {
        stop.cancelled().await;
        let deadline = tokio::time::Instant::now() + DRAIN_TIME;
        calls.close();
        let _ = tokio::time::timeout_at(deadline, calls.wait()).await;
        tokio::time::sleep(FLUSH_TIME).await;
        cut_off.cancel();
        tokio::time::sleep_until(deadline).await;
    };
    tokio::select! {
        () = connections::serve(listener, router, stop.clone()) => Ok(()),
        () = draining => Ok(()),
    }
}

async fn without_null_arguments(request: Request) -> Result<Request, axum::Error> {
    let length = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    if length.is_none_or(|length| length > null_arguments::MAX_BYTES) {
        return Ok(request);
    }
    let (head, body) = request.into_parts();
    let bytes = axum::body::to_bytes(body, null_arguments::MAX_BYTES).await?;
    Ok(Request::from_parts(head, null_arguments::dropped_from(&bytes).map_or_else(|| bytes.into(), Body::from)))
}
