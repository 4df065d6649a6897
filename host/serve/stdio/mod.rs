//! MCP on standard input and output.

mod lines;

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::pin::Pin;
use std::time::Duration;

use rmcp::service::{ServerInitializeError, serve_server_with_ct};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::unix::pipe;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::mcp::Server;
use crate::base::error::During;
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
    let server = Server::new(project, Asking::Grants, closing.clone())?.with_own_conversation();
    let (stdin, stdout) = (NonBlocking::new(io::stdin()), NonBlocking::new(io::stdout()));
    let input: Pin<Box<dyn AsyncRead + Send>> = match &stdin {
        Some(stdin) => Box::pin(
            stdin.fd.try_clone().and_then(pipe::Receiver::from_owned_fd_unchecked).during("read", "standard input")?,
        ),
        None => Box::pin(tokio::io::stdin()),
    };
    let output: Pin<Box<dyn AsyncWrite + Send>> = match &stdout {
        Some(stdout) => Box::pin(
            stdout.fd.try_clone().and_then(pipe::Sender::from_owned_fd_unchecked).during("write", "standard output")?,
        ),
        None => Box::pin(tokio::io::stdout()),
    };
    match serve_server_with_ct(server, Lines::new(input, output, closing, stop.clone()), stop).await {
        Ok(running) => running.waiting().await.map(drop).map_err(Error::invalid),
        Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => Ok(()),
        Err(error) => Err(Error::invalid(format!("the client did not start an MCP session: {error}"))),
    }
}

async fn stop_when_abandoned(input_ended: CancellationToken, stop: CancellationToken) {
    input_ended.cancelled().await;
    let has_reader = || {
        let stdout = io::stdout();
        let mut watched = [PollFd::new(&stdout, PollFlags::OUT)];
        let _ = poll(&mut watched, Some(&Timespec::default()));
        !watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
    };
    while has_reader() {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    stop.cancel();
}

/// A standard stream that the runtime can wait on by itself. tokio's own would hop to another
/// thread for each read and write. Python hands its child pipes, and Node hands it sockets.
struct NonBlocking {
    fd: OwnedFd,
    earlier_flags: OFlags,
}

impl NonBlocking {
    fn new(stream: impl AsFd) -> Option<Self> {
        let fd = stream.as_fd().try_clone_to_owned().ok()?;
        matches!(FileType::from_raw_mode(fstat(&fd).ok()?.st_mode), FileType::Fifo | FileType::Socket).then_some(())?;
        let earlier_flags = fcntl_getfl(&fd).ok()?;
        fcntl_setfl(&fd, earlier_flags | OFlags::NONBLOCK).ok()?;
        Some(Self { fd, earlier_flags })
    }
}

/// Other processes may share the stream.
impl Drop for NonBlocking {
    fn drop(&mut self) {
        let _ = fcntl_setfl(&self.fd, self.earlier_flags);
    }
}
