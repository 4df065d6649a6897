//! MCP on standard input and output.

mod lines;

use std::time::Duration;

use rmcp::service::{ServerInitializeError, serve_server_with_ct};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::mcp::Server;
use crate::base::error::During;
use crate::base::os::{self, StandardStreams};
use crate::{Asking, Error, Project, Result};
use lines::Lines;

/// Serves until the client closes standard input, or `stop` is cancelled. Calls under way are answered
/// first, or cancelled if nobody would read the answer.
///
/// On a current-thread runtime, a quick call then never leaves the thread that read it.
pub async fn stdio(project: Project, stop: CancellationToken) -> Result<()> {
    let stop = stop.child_token();
    let closing = stop.child_token();
    let _watching = AbortOnDropHandle::new(tokio::spawn(stop_when_abandoned(closing.clone(), stop.clone())));
    let notices = project.notices().clone();
    let server = Server::new(project, Asking::Grants, closing.clone())?.with_own_conversation();
    let streams = StandardStreams::take_over();
    let input = streams.input().during("read", "standard input")?;
    let output = streams.output().during("write", "standard output")?;
    match serve_server_with_ct(server, Lines::new(input, output, closing, stop.clone(), notices), stop).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|error| Error::System(error.to_string())),
        Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => Ok(()),
        Err(error) => Err(Error::Network(format!("the client did not start an MCP session: {error}"))),
    }
}

async fn stop_when_abandoned(input_ended: CancellationToken, stop: CancellationToken) {
    input_ended.cancelled().await;
    while os::stdout_has_reader() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    stop.cancel();
}
