//! Standard input and output, as streams that the runtime can wait on by itself.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::pin::Pin;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::unix::pipe;

/// tokio's own streams hop to another thread for each read and write, so they serve only where a stream
/// is a file or a terminal. Python hands its child pipes, and Node hands it sockets.
pub struct StandardStreams {
    stdin: Option<NonBlocking>,
    stdout: Option<NonBlocking>,
}

impl StandardStreams {
    pub fn take_over() -> Self {
        Self { stdin: NonBlocking::new(io::stdin()), stdout: NonBlocking::new(io::stdout()) }
    }

    pub fn input(&self) -> io::Result<Pin<Box<dyn AsyncRead + Send>>> {
        Ok(match &self.stdin {
            Some(stdin) => Box::pin(pipe::Receiver::from_owned_fd_unchecked(stdin.fd.try_clone()?)?),
            None => Box::pin(tokio::io::stdin()),
        })
    }

    pub fn output(&self) -> io::Result<Pin<Box<dyn AsyncWrite + Send>>> {
        Ok(match &self.stdout {
            Some(stdout) => Box::pin(pipe::Sender::from_owned_fd_unchecked(stdout.fd.try_clone()?)?),
            None => Box::pin(tokio::io::stdout()),
        })
    }
}

pub fn stdout_has_reader() -> bool {
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::OUT)];
    let _ = poll(&mut watched, Some(&Timespec::default()));
    !watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
}

struct NonBlocking {
    fd: OwnedFd,
    earlier_flags: OFlags,
}

impl NonBlocking {
    fn new(stream: impl AsFd) -> Option<Self> {
        let fd = stream.as_fd().try_clone_to_owned().ok()?;
        if !matches!(FileType::from_raw_mode(fstat(&fd).ok()?.st_mode), FileType::Fifo | FileType::Socket) {
            return None;
        }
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
