//! Ties a child to this process, and ends all that a child has started.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, wait};
use tokio::io::AsyncRead;

/// Keeps Ctrl-C, and a script's `kill 0`, from reaching both the child and this process.
pub fn start_in_own_group(command: &mut Command) {
    command.process_group(0);
}

/// Gives the child a standard input that ends when the result is dropped, or when this process dies in any
/// way. What the child passes to [`send_on_lifeline`] can be read from the result.
pub fn attach_lifeline(command: &mut Command) -> io::Result<impl AsyncRead + Send + Unpin + use<>> {
    let (ours, theirs) = UnixStream::pair()?;
    command.stdin(OwnedFd::from(theirs));
    ours.set_nonblocking(true)?;
    tokio::net::UnixStream::from_std(ours)
}

/// In the child: waits up to `patience` for the lifeline to end, and returns whether it has.
pub fn lifeline_ends_within(patience: Duration) -> bool {
    let stdin = io::stdin();
    let timeout = Timespec::try_from(patience).unwrap_or_default();
    poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&timeout)).is_ok_and(|ready| ready > 0)
}

pub fn send_on_lifeline(bytes: &[u8]) -> io::Result<()> {
    io::Write::write_all(&mut UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?), bytes)
}

/// A child, and whatever it starts. It must be the only child of this process.
pub struct Family {
    first: Pid,
}

impl Family {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        // Orphans then become our children, however they have detached themselves.
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        start_in_own_group(command);
        Ok(Self { first: Pid::from_child(&command.spawn()?) })
    }

    /// Once the first child has ended, its exit status, which is `None` if a signal ended it.
    pub fn try_wait(&self) -> Option<Option<i32>> {
        while let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG) {
            if pid == self.first {
                return Some(status.exit_status());
            }
        }
        None
    }

    /// Parents die before their children, so that no script goes on to its next step.
    pub fn end(self) {
        let _ = kill_process_group(self.first, Signal::KILL);
        loop {
            // Nobody else reaps these, so none of the numbers can have passed to another process.
            let killed: Vec<Pid> = own_children().filter(|child| kill_process(*child, Signal::KILL).is_ok()).collect();
            if killed.is_empty() {
                return;
            }
            for child in killed {
                let _ = rustix::process::waitpid(Some(child), WaitOptions::empty());
            }
        }
    }
}

/// None where there is no `/proc`.
fn own_children() -> impl Iterator<Item = Pid> {
    let own = std::process::id().to_string();
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(move |entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The program's name may hold any byte. After it come the state and the parent.
        let after_name = stat.rsplit(|byte| *byte == b')').next()?;
        (str::from_utf8(after_name).ok()?.split_whitespace().nth(1)? == own).then_some(pid)
    })
}
