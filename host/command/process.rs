//! A child process that takes its whole group with it.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{env, io};

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};

/// Enough to find programs and their settings, and nothing that usually holds a credential.
const INHERITED_VARIABLES: [&str; 5] = ["HOME", "USER", "LANG", "LC_ALL", "TZ"];
/// A process that left the group may hold the pipes open for good.
const LAST_OUTPUT_WAIT: Duration = Duration::from_millis(200);

pub struct Running {
    child: Child,
    group: Option<Pid>,
}

pub struct Ended {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// A tool must not be able to supply a program by writing into a directory on the PATH.
pub fn search_path(workspace: &Path) -> Vec<PathBuf> {
    let is_outside =
        |dir: &PathBuf| dir.is_absolute() && dir.canonicalize().is_ok_and(|dir| !dir.starts_with(workspace));
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(is_outside).chain(["/usr/bin".into()]).collect()
}

impl Running {
    pub fn start(argv: &[String], workspace: &Path) -> io::Result<Self> {
        let (program, arguments) = argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let search = env::join_paths(search_path(workspace)).map_err(io::Error::other)?;
        let mut command =
            std::process::Command::new(if program.contains('/') { workspace.join(program) } else { program.into() });
        command
            .args(arguments)
            .current_dir(workspace)
            .env_clear()
            .envs(INHERITED_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .env("PATH", search)
            .env("TERM", "dumb")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0);
        let child = Command::from(command).kill_on_drop(true).spawn()?;
        Ok(Self { group: child.id().and_then(|id| Pid::from_raw(id as i32)), child })
    }

    /// `None` if it printed more than `max_bytes`.
    pub async fn wait(mut self, max_bytes: usize) -> io::Result<Option<Ended>> {
        let (mut out_pipe, mut err_pipe) =
            self.child.stdout.take().zip(self.child.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let (mut stdout, mut stderr, mut status) = (Vec::new(), Vec::new(), None);
        let (mut out_open, mut err_open) = (true, true);
        let mut give_up = std::pin::pin!(tokio::time::sleep(Duration::ZERO));
        while status.is_none() || out_open || err_open {
            tokio::select! {
                count = out_pipe.read_buf(&mut stdout), if out_open => out_open = count? > 0,
                count = err_pipe.read_buf(&mut stderr), if err_open => err_open = count? > 0,
                ended = self.child.wait(), if status.is_none() => {
                    status = Some(ended?);
                    self.end_group();
                    give_up.set(tokio::time::sleep(LAST_OUTPUT_WAIT));
                }
                () = &mut give_up, if status.is_some() => break,
            }
            if stdout.len() + stderr.len() > max_bytes {
                return Ok(None);
            }
        }
        Ok(Some(Ended { status: status.and_then(|status| status.code()), stdout, stderr }))
    }

    fn end_group(&mut self) {
        if let Some(group) = self.group.take() {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end_group();
    }
}
