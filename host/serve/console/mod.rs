//! The console: a page for the person who owns the project, and the API behind it.

mod calls;
mod grants;
mod history;
mod page;
mod pending;
mod reply;
mod tools;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{get, post, put};
use axum::{Json, Router, middleware};
use parking_lot::Mutex;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::http::connections;
use super::http::gate::{self, Gate};
use super::{MAX_MESSAGE_BYTES, Token};
use crate::base::digest::random_hex;
use crate::base::error::During;
use crate::base::threads::off_thread;
use crate::{Digest, Limit, Operator, Project, Result};
use reply::{Refused, Reply};

/// The page holds nothing of the project, and a browser asks for it without a token.
const OPEN_PATHS: &[&str] = &["/", "/page.js", "/page.css", "/frame", "/enter"];
/// Other processes write the history, and tell nobody.
const LOOK_AT_HISTORY_EVERY: Duration = Duration::from_millis(300);
const GATHER_CHANGES_FOR: Duration = Duration::from_millis(50);
/// For cancelled calls to end.
const DRAIN_TIME: Duration = Duration::from_secs(2);

/// The console of one project, listening on 127.0.0.1.
pub struct Console {
    listener: TcpListener,
    address: SocketAddr,
    token: String,
    ticket: String,
}

struct Shared {
    project: Project,
    operator: Operator,
    calls: calls::Running,
    /// The digest of the unused ticket, and the token that it buys.
    ticket: Mutex<Option<(Digest, String)>>,
    stop: CancellationToken,
}

type App = State<Arc<Shared>>;

impl Console {
    /// Port 0 takes any that is free.
    pub async fn bind(port: u16) -> Result<Self> {
        let wanted = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        let listener = TcpListener::bind(wanted).await.during("listen on", wanted.to_string())?;
        let address = listener.local_addr().during("listen on", wanted.to_string())?;
        Ok(Self { listener, address, token: random_hex::<32>(), ticket: random_hex::<32>() })
    }

    /// Whoever has this address can grant anything. Browsers keep its token out of requests and referrers.
    pub fn url(&self) -> String {
        format!("http://{}/#token={}", self.address, self.token)
    }

    /// An address that works once, for a browser's command line, which other users can read.
    pub fn single_use_url(&self) -> String {
        format!("http://{}/#ticket={}", self.address, self.ticket)
    }

    /// Serves until `stop` is cancelled, which also cancels the calls that the page made.
    pub async fn serve(self, operator: Operator, stop: CancellationToken) -> Result<()> {
        let project = operator.project().clone();
        let _watcher = project.watch()?;
        let gate = Gate::for_console(Token::new(&self.token)?, OPEN_PATHS);
        let ticket = Mutex::new(Some((Digest::of(self.ticket), self.token)));
        let largest_tool = DefaultBodyLimit::max((Limit::ComponentMib.default_value() << 20) as usize);
        let router = page::routes()
            .route("/enter", post(enter))
            .route("/api/events", get(events))
            .route("/api/tools", get(tools::list))
            .route("/api/tools/{name}", get(tools::one))
            .route("/api/tools/{name}/file", put(tools::add).layer(largest_tool))
            .route("/api/tools/{name}/review", post(grants::review))
            .route("/api/tools/{name}/approve", post(grants::approve))
            .route("/api/tools/{name}/revoke", post(grants::revoke))
            .route("/api/tools/{name}/call", post(calls::start))
            .route("/api/questions/{id}", post(calls::answer))
            .route("/api/pending", get(pending::list))
            .route("/api/pending/{id}", get(pending::one).post(pending::answer))
            .route("/api/calls/{id}/cancel", post(calls::cancel))
            .route("/api/history", post(history::find))
            .route("/api/history/{id}/diff", get(history::diff))
            .route("/api/history/{id}/undo", post(history::undo));
        let router: Router = router
            .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
            .layer(middleware::from_fn_with_state(Arc::new(gate), gate::check))
            .layer(middleware::map_response(page::protect))
            .with_state(Arc::new(Shared {
                project,
                operator,
                calls: calls::Running::default(),
                ticket,
                stop: stop.clone(),
            }));
        tokio::select! {
            () = connections::serve(self.listener, router, stop.clone()) => Ok(()),
            () = async { stop.cancelled().await; sleep(DRAIN_TIME).await } => Ok(()),
        }
    }
}

async fn enter(State(app): App, Json(ticket): Json<String>) -> Reply {
    let bought = app.ticket.lock().take_if(|(digest, _)| *digest == Digest::of(ticket));
    let used = || Refused::new(StatusCode::UNAUTHORIZED, "that address works once; open the one that was printed");
    bought.map(|(_, token)| Json(json!({ "token": token }))).ok_or_else(used)
}

/// Names what the page should fetch again: at once, and then whenever it may have changed.
async fn events(State(app): App) -> Response {
    let ended = app.stop.child_token();
    let (lines, response) = reply::lines(ended.clone());
    tokio::spawn(async move {
        let tools = async {
            let mut changes = app.project.list_changes();
            while lines.send(json!("tools")).await.is_ok() && changes.changed().await.is_ok() {
                sleep(GATHER_CHANGES_FOR).await;
                changes.mark_unchanged();
            }
        };
        let history = async {
            let mut told = None;
            loop {
                let operator = app.operator.clone();
                let now = Some(off_thread(move || operator.history_revision().ok()).await);
                if now != told && lines.send(json!("history")).await.is_err() {
                    break;
                }
                told = now;
                sleep(LOOK_AT_HISTORY_EVERY).await;
            }
        };
        tokio::select! {
            () = tools => {}
            () = history => {}
            () = ended.cancelled() => {}
        }
    });
    response
}
