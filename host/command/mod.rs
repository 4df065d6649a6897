//! Runs the commands that a person granted. They are outside the sandbox and the transaction.

mod process;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::ledger::{Action, Ledger, RefusalKind, Sent};
use crate::base::limits::Limit;
use crate::network::Network;
use crate::policy::{CommandRule, LivePermit, Permit};
use crate::workspace::Workspace;
use process::{Ended, Running};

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

    /// Names the command without its arguments, which the history does not keep.
    fn target(&self) -> &str {
        match self {
            Self::Named { name, .. } => name,
            Self::Line { argv } => argv.first().map_or("", String::as_str),
        }
    }
}

/// Whether the rule's program is where a call would look for it.
pub fn can_find(rule: &CommandRule, workspace: &Path) -> bool {
    let program = rule.known_words().next().unwrap_or_default();
    let dirs = if program.contains('/') { vec![workspace.into()] } else { process::search_path(workspace) };
    dirs.iter().any(|dir| dir.join(&program).is_file())
}

/// One call's way to its commands.
pub struct Commands {
    pub workspace: Arc<Workspace>,
    pub network: Arc<Network>,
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
        let paths = self.workspace.rules_without_blocking(&permit, &snapshot).await;
        let rules = self.permit.grants.run.iter().filter(|rule| permit.grants.run.contains(rule));
        let attempts = rules.filter_map(|rule| {
            let slots = request.slots_for(rule)?;
            Some(rule.fill(&slots).and_then(|argv| {
                rule.paths_in(&slots)
                    .iter()
                    .try_for_each(|path| paths.check_argument(path))
                    .map_err(|cause| format!("of a path in a slot, {cause}"))?;
                Ok((rule.name(), argv))
            }))
        });
        let (name, argv) = attempts
            .reduce(Result::or)
            .unwrap_or_else(|| Err("not granted".into()))
            .map_err(|reason| refuse(&reason))?;
        if self.dry_run {
            return Err(refuse("a dry run runs no commands"));
        }
        if self.started == MAX_COMMANDS_PER_CALL {
            return Err(refuse(&format!("one call may run {MAX_COMMANDS_PER_CALL} commands")));
        }

        let running = Running::start(&argv, self.workspace.root())
            .map_err(|error| format!("cannot start {:?}: {error}", argv[0]))?;
        self.started += 1;
        let position = self.ledger.note_sent(Sent::Command { name: name.into(), status: None });
        let limits = &self.permit.limits;
        let Some(Ended { status, stdout, stderr }) =
            running.wait(limits.amount(Limit::ResultKib)).await.map_err(|error| error.to_string())?
        else {
            let error =
                limits.exceeded(Limit::ResultKib, format!("the command {name} printed too much, and was stopped"));
            self.ledger.fail(error.clone());
            return Err(error.message);
        };
        status.into_iter().for_each(|status| self.ledger.set_status(position, status));
        let mut result = json!({ "status": status, "stdout": String::from_utf8_lossy(&stdout), "stderr": String::from_utf8_lossy(&stderr) });
        self.network.scrubber(&snapshot).json(&mut result);
        Ok(result.to_string())
    }
}
