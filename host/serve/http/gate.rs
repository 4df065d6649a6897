//! What every request must pass: its Host, its Origin, its token, and room to serve it.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::sync::Semaphore;

use super::HttpOptions;
use crate::base::digest::random_hex;
use crate::{Digest, Error, Result};

/// Probes send no token, and learn only whether the server is ready.
pub const HEALTH: &str = "/health";
/// More than the calls that may run and wait, so that the rest are turned away before their bodies are read.
const MAX_REQUESTS_AT_ONCE: usize = 640;

/// A bearer token. Only its digest is kept, so comparing tells nothing by how long it takes.
#[derive(Clone)]
pub struct Token(Digest);

impl Token {
    pub fn new(token: &str) -> Result<Self> {
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid("a token is ASCII without spaces; `openssl rand -hex 32` makes a good one"));
        }
        Ok(Self(Digest::of(token)))
    }

    /// A new token, and its text to show.
    pub fn random() -> (Self, String) {
        let text = random_hex::<32>();
        (Self(Digest::of(&text)), text)
    }
}

pub struct Gate {
    options: HttpOptions,
    room: Semaphore,
    /// The paths that need no token.
    open: &'static [&'static str],
    wrong_host: &'static str,
    wrong_token: &'static str,
}

impl Gate {
    pub fn new(options: HttpOptions) -> Self {
        Self {
            options,
            room: Semaphore::new(MAX_REQUESTS_AT_ONCE),
            open: &[HEALTH],
            wrong_host: "this server does not go by that Host; start it with --allow-host NAME if it should",
            wrong_token: "send `Authorization: Bearer` with the server's TOOLCELL_TOKEN",
        }
    }

    pub fn for_console(token: Token, open: &'static [&'static str]) -> Self {
        Self {
            open,
            wrong_host: "the console does not go by that Host; open the address that `toolcell ui` printed",
            wrong_token: "the console has a token of its own; open the address that `toolcell ui` printed",
            ..Self::new(HttpOptions::new(token))
        }
    }

    /// A web page can point a name of its own at this server, but cannot make an address its own.
    fn is_own_host(&self, authority: &str) -> bool {
        authority.parse::<Authority>().is_ok_and(|parsed| {
            let host = parsed.host();
            let mut names = self.options.hosts.iter().map(String::as_str).chain(["localhost"]);
            host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() || names.any(|name| name.eq_ignore_ascii_case(host))
        })
    }

    fn bears_token(&self, headers: &HeaderMap) -> bool {
        let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        credentials.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && Digest::of(token.trim()) == self.options.token.0
        })
    }
}

pub async fn check(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    if !gate.is_own_host(host) {
        return refusal(StatusCode::FORBIDDEN, gate.wrong_host);
    }
    let is_same_site =
        |origin: &str| origin.split_once("://").is_some_and(|(_, authority)| authority.eq_ignore_ascii_case(host));
    if headers.get_all(ORIGIN).iter().any(|origin| !origin.to_str().is_ok_and(is_same_site)) {
        return refusal(StatusCode::FORBIDDEN, "web pages of other origins may not use this server");
    }
    if gate.open.contains(&request.uri().path()) {
        return next.run(request).await;
    }
    if !gate.bears_token(headers) {
        return ([(WWW_AUTHENTICATE, "Bearer")], refusal(StatusCode::UNAUTHORIZED, gate.wrong_token)).into_response();
    }
    match gate.room.try_acquire() {
        Ok(_place) => next.run(request).await,
        Err(_) => overloaded(),
    }
}

pub fn overloaded() -> Response {
    ([(RETRY_AFTER, "1")], refusal(StatusCode::SERVICE_UNAVAILABLE, "toolcell is overloaded; try again shortly"))
        .into_response()
}

pub fn refusal(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({ "error": { "message": message } }))).into_response()
}
