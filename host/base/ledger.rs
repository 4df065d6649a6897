//! What a call was refused and what it sent, noted by the host whatever the tool reports.

use std::fmt;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::error::{CallError, ErrorKind};
use super::text::{clip, one_line};

/// More would only bury the result.
const MAX_REFUSALS: usize = 20;
/// A walk under a glob cuts down every listing, and that must not crowd out the real refusals.
const MAX_CUT_DOWN_NOTES: usize = 3;
const MAX_TARGET_BYTES: usize = 300;

/// What a tool tried to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    Read,
    List,
    Write,
    Request,
    Run,
}

/// Something that the host would not do for a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Refusal {
    pub action: Action,
    /// The path, address or command, as the tool chose it.
    pub target: String,
    pub reason: String,
    /// The history does not keep this.
    #[serde(skip)]
    pub(crate) kind: RefusalKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum RefusalKind {
    /// A grant would allow it.
    #[default]
    Grantable,
    /// No grant would.
    Final,
    /// A listing succeeded, with only the granted entries. The tool was given no error.
    CutDown,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.action {
            Action::Read => "read",
            Action::List => "list",
            Action::Write => "write",
            Action::Request => "request",
            Action::Run => "run",
        };
        write!(f, "{verb} {:?}: {}", self.target, self.reason)
    }
}

/// Something that left the sandbox, and that no failure or undo takes back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Sent {
    /// `url` has no query string.
    Request { method: String, url: String, status: Option<u16> },
    /// `name` is the grant's; what the tool put in its slots is not kept.
    Command { name: String, status: Option<i32> },
}

impl Sent {
    pub(crate) fn is_safe_to_repeat(&self) -> bool {
        matches!(self, Self::Request { method, .. } if method == "GET" || method == "HEAD")
    }
}

impl fmt::Display for Sent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Request { method, url, status } => {
                write!(f, "{} {}", one_line(method, 20), one_line(url, MAX_TARGET_BYTES))?;
                status.map_or(Ok(()), |status| write!(f, " ({status})"))
            }
            Self::Command { name, status } => {
                write!(f, "command {name}")?;
                status.map_or(Ok(()), |status| write!(f, " (exit status {status})"))
            }
        }
    }
}

/// Shared by every capability of one attempt at a call.
#[derive(Default)]
pub(crate) struct Ledger(Mutex<Entries>);

#[derive(Default)]
pub(crate) struct Entries {
    pub refusals: Vec<Refusal>,
    /// Refusals beyond those kept.
    pub more_refusals: u64,
    /// `None` where an attempt turned out to have sent nothing.
    pub sent: Vec<Option<Sent>>,
    /// Fails the call whatever the tool returns.
    pub verdict: Option<CallError>,
}

impl Ledger {
    pub fn refuse(&self, action: Action, target: &str, reason: &str, kind: RefusalKind) {
        let refusal = Refusal { action, target: clip(target, MAX_TARGET_BYTES).into(), reason: reason.into(), kind };
        let mut entries = self.0.lock();
        if action == Action::Write && entries.verdict.is_none() {
            entries.verdict = Some(ErrorKind::Denied.because("the tool was refused a write, so no file was changed"));
        } else if entries.refusals.contains(&refusal)
            || (kind == RefusalKind::CutDown && entries.refusals.len() >= MAX_CUT_DOWN_NOTES)
        {
            return;
        } else if entries.refusals.len() >= MAX_REFUSALS {
            entries.more_refusals += 1;
            return;
        }
        entries.refusals.push(refusal);
    }

    pub fn fail(&self, error: CallError) {
        self.0.lock().verdict.get_or_insert(error);
    }

    pub fn has_failed(&self) -> bool {
        self.0.lock().verdict.is_some()
    }

    /// Comes before the sending, so that nothing goes out unlisted. Returns the entry's position.
    pub fn note_sent(&self, sent: Sent) -> usize {
        let mut entries = self.0.lock();
        entries.sent.push(Some(sent));
        entries.sent.len() - 1
    }

    pub fn set_status(&self, position: usize, code: i32) {
        match self.0.lock().sent.get_mut(position).and_then(Option::as_mut) {
            Some(Sent::Request { status, .. }) => *status = code.try_into().ok(),
            Some(Sent::Command { status, .. }) => *status = Some(code),
            None => {}
        }
    }

    pub fn retract(&self, position: usize) {
        if let Some(sent) = self.0.lock().sent.get_mut(position) {
            *sent = None;
        }
    }

    pub fn take(&self) -> Entries {
        std::mem::take(&mut self.0.lock())
    }
}
