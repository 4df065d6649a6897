//! Runs a command under its watcher, and collects what it prints.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, io};

use tokio::io::AsyncReadExt;

use super::watcher::{ARGUMENT, Ending};
use crate::base::helper::Helper;
use crate::base::os;

/// Enough to find programs and their settings, and nothing that usually holds a credential.
const INHERITED_VARIABLES: [&str; 5] = ["HOME", "USER", "LANG", "LC_ALL", "TZ"];
/// A process that could not be ended may hold the pipes open for good.
const LAST_OUTPUT_WAIT: Duration = Duration::from_millis(200);

pub struct Ended {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub enum Failure {
    NotStarted(String),
    PrintedTooMuch,
    Io(io::Error),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

/// A tool must not be able to supply a program by writing into a directory on the PATH.
fn search_path(workspace: &Path) -> Vec<PathBuf> {
    let is_outside =
        |dir: &PathBuf| dir.is_absolute() && dir.canonicalize().is_ok_and(|dir| !dir.starts_with(workspace));
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(is_outside).chain(["/usr/bin".into()]).collect()
}

/// The path of a program whose name has a slash. Any other is looked for on the PATH.
fn named_by_path(program: &str, workspace: &Path) -> Option<PathBuf> {
    program.contains('/').then(|| workspace.join(program))
}

pub fn exists(program: &str, workspace: &Path) -> bool {
    match named_by_path(program, workspace) {
        Some(path) => path.is_file(),
        None => search_path(workspace).iter().any(|dir| dir.join(program).is_file()),
    }
}

fn watcher_for(argv: &[String], workspace: &Path, helper: &Helper) -> io::Result<Command> {
    let (program, arguments) = argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut watcher = Command::new(helper.program().ok_or_else(|| io::Error::other(Helper::REMEDY))?);
    watcher
        .arg(ARGUMENT)
        .arg(named_by_path(program, workspace).unwrap_or_else(|| program.into()))
        .args(arguments)
        .current_dir(workspace)
        .env_clear()
        .envs(INHERITED_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))))
        .env("PATH", env::join_paths(search_path(workspace)).map_err(io::Error::other)?)
        .env("TERM", "dumb")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    os::start_in_own_group(&mut watcher);
    Ok(watcher)
}

/// Dropping the future ends the command and all that it started.
pub async fn run(argv: &[String], workspace: &Path, helper: &Helper, max_bytes: usize) -> Result<Ended, Failure> {
    let start = || {
        let mut watcher = watcher_for(argv, workspace, helper)?;
        let lifeline = os::attach_lifeline(&mut watcher)?;
        io::Result::Ok((lifeline, tokio::process::Command::from(watcher).spawn()?))
    };
    let (mut lifeline, mut watcher) = start().map_err(|error| Failure::NotStarted(error.to_string()))?;
    let (Some(mut out_pipe), Some(mut err_pipe)) = (watcher.stdout.take(), watcher.stderr.take()) else {
        return Err(Failure::Io(io::ErrorKind::BrokenPipe.into()));
    };
    let (mut stdout, mut stderr, mut ending) = (Vec::new(), Vec::new(), Vec::new());
    let (mut out_open, mut err_open, mut is_running) = (true, true, true);
    let mut give_up = std::pin::pin!(tokio::time::sleep(Duration::ZERO));
    while is_running || out_open || err_open {
        tokio::select! {
            count = out_pipe.read_buf(&mut stdout), if out_open => out_open = count? > 0,
            count = err_pipe.read_buf(&mut stderr), if err_open => err_open = count? > 0,
            count = lifeline.read_buf(&mut ending), if is_running => {
                is_running = count? > 0;
                give_up.set(tokio::time::sleep(LAST_OUTPUT_WAIT));
            }
            () = &mut give_up, if !is_running => break,
        }
        if stdout.len() + stderr.len() > max_bytes {
            return Err(Failure::PrintedTooMuch);
        }
    }
    watcher.wait().await?;
    match serde_json::from_slice(&ending) {
        Ok(Ending::Exited(status)) => Ok(Ended { status, stdout, stderr }),
        Ok(Ending::NotStarted(cause)) => Err(Failure::NotStarted(cause)),
        Err(_) => {
            Err(Failure::Io(io::Error::other("the process that watched over it was killed, so it may still run")))
        }
    }
}
