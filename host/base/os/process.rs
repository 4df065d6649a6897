//! This process's limits and signals, and how a child ended.

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::{env, io};

use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

pub fn own_executable() -> Option<PathBuf> {
    // This name still works after an upgrade has replaced the file.
    let running = PathBuf::from("/proc/self/exe");
    if cfg!(target_os = "linux") && running.exists() { Some(running) } else { env::current_exe().ok() }
}

/// The usual 1,024 descriptors are fewer than the calls of one process may hold together.
pub fn raise_open_file_limit() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(65_536);
    if limit.current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
    }
}

/// Bounds this process, and lets others come first.
pub fn run_in_background(memory_bytes: u64, cpu_seconds: u64) {
    for (resource, most) in [(Resource::Data, memory_bytes), (Resource::Cpu, cpu_seconds), (Resource::Core, 0)] {
        let limit = getrlimit(resource);
        let current = limit.current.map_or(most, |current| current.min(most));
        let _ = setrlimit(resource, Rlimit { current: Some(current), ..limit });
    }
    let _ = rustix::process::nice(10);
}

/// Cancelled by Ctrl-C, a hang-up or SIGTERM, which then no longer kill the process, so that a commit
/// under way finishes. It needs a tokio runtime.
pub fn stop_signal() -> io::Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()] {
        let (mut signal, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move {
            signal.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}

/// Whether one of the signals of [`stop_signal`] ended a child. Ctrl-C reaches the whole process group.
pub fn was_interrupted(status: ExitStatus) -> bool {
    [Signal::INT, Signal::TERM, Signal::HUP].iter().any(|signal| status.signal() == Some(signal.as_raw()))
}

pub fn ran_out_of_processor_time(status: ExitStatus) -> bool {
    status.signal() == Some(Signal::XCPU.as_raw())
}
