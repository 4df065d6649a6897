//! Runs the commands that a person granted. They are outside the sandbox and the transaction.

mod process;
mod watcher;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::helper::Helper;
use crate::base::ledger::{Action, Ledger, RefusalKind, Sent};
use crate::base::limits::Limit;
use crate::network::{Masks, Network};
use crate::policy::{CommandRule, LivePermit, Permit, Snapshot};
use crate::workspace::Workspace;
use process::{Ended, Failure};
pub use watcher::watch_if_asked;

/// A call's result lists each one.
const MAX_COMMANDS_PER_CALL: usize = 100;
/// Parsing takes many times as much memory, and comes before any grant is looked at.
const MAX_REQUEST_BYTES: usize = 128 << 10;

#[derive(Deserialize)]
#[serde(untagged)]
enum Request {
    Named {
        name: String,
        #[serde(default)]
        slots: BTreeMap<String, Value>,
    },
    Line {
        argv: Vec<String>,
    },
}

impl Request {
    /// The slot values for `rule`, if the request is for it.
    fn slots_for(&self, rule: &CommandRule) -> Option<BTreeMap<String, String>> {
        let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        match self {
            Self::Named { name, slots } if name == rule.name() => {
                Some(slots.iter().map(|(slot, value)| (slot.clone(), as_text(value))).collect())
            }
            Self::Named { .. } => None,
            Self::Line { argv } => rule.slots_of(argv),
        }
    }

    /// Names the command without its arguments.
    fn target(&self) -> &str {
        match self {
            Self::Named { name, .. } => name,
            Self::Line { argv } => argv.first().map_or("", String::as_str),
        }
    }
}

/// Whether the rule's program is where a call would look for it.
pub fn can_find(rule: &CommandRule, workspace: &Path) -> bool {
    process::exists(&rule.possible_files().next().unwrap_or_default(), workspace)
}

/// One call's way to its commands.
pub struct Commands {
    pub workspace: Arc<Workspace>,
    pub network: Arc<Network>,
    pub helper: Helper,
    /// As at admission, when the call was confirmed. A command needs both this and the live one.
    pub permit: Arc<Permit>,
    pub live: LivePermit,
    pub ledger: Arc<Ledger>,
    pub dry_run: bool,
    pub started: usize,
}

impl Commands {
    /// Takes and gives the JSON of the contract's `run-command`. Dropping the future ends the command.
    pub async fn run(&mut self, request: &str) -> Result<String, String> {
        if request.len() > MAX_REQUEST_BYTES {
            return Err(format!("the request is over {} KiB; pass large data in a file", MAX_REQUEST_BYTES >> 10));
        }
        let request: Request = serde_json::from_str(request)
            .map_err(|_| "the request must be JSON with `name` and `slots`, or with `argv`")?;
        let refuse = |reason: &str| {
            self.ledger.refuse(Action::Run, request.target(), reason, RefusalKind::Grantable);
            format!("the command was refused: {reason}")
        };
        let (permit, snapshot) = (self.live)().ok_or_else(|| refuse("not granted"))?;
        let Granted { name, slots, argv } =
            self.granted(&request, &permit, &snapshot).await.map_err(|reason| refuse(&reason))?;
        if self.dry_run {
            return Err(refuse("a dry run runs no commands"));
        }
        if self.started == MAX_COMMANDS_PER_CALL {
            return Err(refuse(&format!("one call may run {MAX_COMMANDS_PER_CALL} commands")));
        }

        self.started += 1;
        let position = self.ledger.note_sent(Sent::Command { name: name.clone(), slots, status: None }).await;
        let limits = &self.permit.limits;
        match process::run(&argv, self.workspace.root(), &self.helper, limits.amount(Limit::ResultKib)).await {
            Ok(Ended { status, stdout, stderr }) => {
                if let Some(status) = status {
                    self.ledger.set_status(position, status);
                }
                let (masks, mut result) = (Masks::new(self.network.scrubber(&snapshot)), json!({ "status": status }));
                for (stream, bytes) in [("stdout", stdout), ("stderr", stderr)] {
                    result[stream] = String::from_utf8_lossy(&bytes).into();
                    let holds_a_secret = masks.json(&mut result[stream]);
                    if !holds_a_secret && str::from_utf8(&bytes).is_err() {
                        result[format!("{stream}Base64")] = BASE64_STANDARD.encode(bytes).into();
                    }
                }
                Ok(result.to_string())
            }
            Err(Failure::NotStarted(cause)) => {
                self.ledger.retract(position);
                Err(format!("cannot start {:?}: {cause}", argv[0]))
            }
            Err(Failure::PrintedTooMuch) => {
                let error =
                    limits.exceeded(Limit::ResultKib, format!("the command {name} printed too much, and was stopped"));
                self.ledger.fail(error.clone());
                Err(error.message)
            }
            Err(Failure::Io(error)) => Err(format!("the command {name} did not end as it should: {error}")),
        }
    }

    /// The first rule that allows the request. The error is the reason to refuse it.
    async fn granted(
        &self,
        request: &Request,
        live: &Arc<Permit>,
        snapshot: &Arc<Snapshot>,
    ) -> Result<Granted, String> {
        let mut reason = String::from("not granted");
        for rule in self.permit.grants.run.iter().filter(|rule| live.grants.run.contains(rule)) {
            let Some(slots) = request.slots_for(rule) else { continue };
            let argv = match rule.fill(&slots) {
                Ok(argv) => argv,
                Err(cause) => {
                    reason = cause;
                    continue;
                }
            };
            let paths = rule.paths_in(&slots);
            if !paths.is_empty() {
                let rules = self.workspace.rules_without_blocking(live, snapshot).await;
                if let Err(cause) = paths.iter().try_for_each(|path| rules.check_argument(path)) {
                    reason = format!("of a path in a slot, {cause}");
                    continue;
                }
            }
            return Ok(Granted { name: rule.name().into(), slots, argv });
        }
        Err(reason)
    }
}

struct Granted {
    name: String,
    slots: BTreeMap<String, String>,
    argv: Vec<String>,
}
