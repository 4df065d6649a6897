//! The process that stands between toolcell and a command. It outlives both, to end all that the command started.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, process};

use serde::{Deserialize, Serialize};

use crate::base::os::{self, Family};

/// It does not name toolcell, so that `pkill -f toolcell` spares the process that has to clear up.
pub const ARGUMENT: &str = "--watch-granted-command";
/// The longest that the end of a command goes unnoticed. A quick one is looked at sooner.
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

#[derive(Serialize, Deserialize)]
pub enum Ending {
    /// `None` if a signal ended it.
    Exited(Option<i32>),
    NotStarted(String),
}

/// In a child that was started to watch a command, does that and exits. Otherwise it returns at once.
pub fn watch_if_asked() {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != ARGUMENT) {
        return;
    }
    let mut command = Command::new(arguments.next().unwrap_or_default());
    let ending = match Family::start(command.args(arguments).stdin(Stdio::null())) {
        Ok(family) => {
            let status = wait_while_wanted(&family);
            family.end();
            Ending::Exited(status)
        }
        Err(error) => Ending::NotStarted(error.to_string()),
    };
    let _ = os::send_on_lifeline(&serde_json::to_vec(&ending).expect("it is plain data"));
    process::exit(0);
}

fn wait_while_wanted(family: &Family) -> Option<i32> {
    let mut pause = Duration::from_micros(500);
    while !os::lifeline_ends_within(pause) {
        if let Some(status) = family.try_wait() {
            return status;
        }
        pause = (pause * 5 / 4).min(LONGEST_PAUSE);
    }
    None
}
