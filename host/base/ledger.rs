//! What a call was refused and what it sent, noted by the host whatever the tool reports.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::error::{CallError, ErrorKind};
use super::text::{clip, one_line};
use super::threads::off_thread;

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
    /// To keep a file in its own store.
    Store,
}

/// Something that the host would not do for a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Refusal {
    pub action: Action,
    /// The path, address or command, as the tool chose it.
    pub target: String,
    pub reason: String,
    /// Where in a request the tool wanted a secret, if that alone was refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) secret_place: Option<String>,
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
    /// The tool got over it, and the model need not hear of it when the call succeeds.
    Routine,
}

impl Refusal {
    pub(crate) const NOT_GRANTED: &str = "not granted";

    /// Whether a grant of just its target would have allowed it. A target that was cut short is not known.
    pub(crate) fn lacks_only_a_grant(&self) -> bool {
        self.reason == Self::NOT_GRANTED && self.target.len() < MAX_TARGET_BYTES - 8
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.action {
            Action::Read => "read",
            Action::List => "list",
            Action::Write => "write",
            Action::Request => "request",
            Action::Run => "run",
            Action::Store => "keep in a store of its own",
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
    /// `name` is the grant's, and `slots` is what the tool filled in.
    Command {
        name: String,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        slots: BTreeMap<String, String>,
        status: Option<i32>,
    },
}

impl Sent {
    /// Its texts that a tool chose.
    pub(crate) fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Request { url, .. } => vec![url],
            Self::Command { slots, .. } => slots.values_mut().collect(),
        }
    }

    fn is_safe_to_repeat(&self) -> bool {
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
            Self::Command { name, slots, status } => {
                write!(f, "command {name}")?;
                for (slot, value) in slots {
                    write!(f, " {slot}={:?}", clip(value, MAX_TARGET_BYTES))?;
                }
                status.map_or(Ok(()), |status| write!(f, " (exit status {status})"))
            }
        }
    }
}

/// Stores all that a call has sent or is about to send. It waits for the disk.
pub(crate) type Announce = Arc<dyn Fn(Vec<Sent>) + Send + Sync>;

/// Shared by every capability of one call, over all its attempts.
#[derive(Default)]
pub(crate) struct Ledger(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    refusals: Vec<Refusal>,
    more_refusals: u64,
    /// `None` where it turned out that nothing was sent.
    sent: Vec<Option<Sent>>,
    /// Fails the attempt whatever the tool returns.
    verdict: Option<CallError>,
    announce: Option<Announce>,
    has_started: bool,
}

pub(crate) struct Noted {
    pub refusals: Vec<Refusal>,
    /// Refusals beyond those kept.
    pub more_refusals: u64,
    pub sent: Vec<Sent>,
}

impl Ledger {
    pub fn refuse(&self, action: Action, target: &str, reason: &str, kind: RefusalKind) {
        let target = clip(target, MAX_TARGET_BYTES).into();
        self.note(Refusal { action, target, reason: reason.into(), secret_place: None, kind });
    }

    /// For a request that went out without a secret, which it had in a place that was not granted.
    pub fn refuse_secret_place(&self, request: &str, reason: &str, place: String) {
        self.note(Refusal {
            action: Action::Request,
            target: clip(request, MAX_TARGET_BYTES).into(),
            reason: reason.into(),
            secret_place: Some(place),
            kind: RefusalKind::Grantable,
        });
    }

    fn note(&self, refusal: Refusal) {
        let (action, kind) = (refusal.action, refusal.kind);
        let mut entries = self.0.lock();
        let fails_the_call = action == Action::Write && entries.verdict.is_none();
        if fails_the_call {
            entries.verdict = Some(ErrorKind::Denied.because("the tool was refused a write, so no file was changed"));
        }
        let count = entries.refusals.len();
        if entries.refusals.contains(&refusal) || (kind == RefusalKind::CutDown && count >= MAX_CUT_DOWN_NOTES) {
            return;
        }
        if fails_the_call || count < MAX_REFUSALS {
            entries.refusals.push(refusal);
        } else {
            entries.more_refusals += 1;
        }
    }

    /// Whether a refusal has reached the tool as an error.
    pub fn has_given_an_error(&self) -> bool {
        self.0
            .lock()
            .refusals
            .iter()
            .any(|refusal| !matches!(refusal.kind, RefusalKind::CutDown | RefusalKind::Routine))
    }

    /// The tool has started in spite of what it was refused so far. It counts only once.
    pub fn end_start_up(&self) {
        let mut entries = self.0.lock();
        if !std::mem::replace(&mut entries.has_started, true) {
            entries.refusals.iter_mut().for_each(|refusal| refusal.kind = RefusalKind::Routine);
        }
    }

    pub fn has_refused_a_request(&self) -> bool {
        self.0.lock().refusals.iter().any(|refusal| refusal.action == Action::Request)
    }

    /// A refused request that is among `told` is no news.
    pub fn note_already_told(&self, told: &[Refusal]) {
        for refusal in self.0.lock().refusals.iter_mut().filter(|refusal| refusal.action == Action::Request) {
            if told.iter().any(|old| old.target == refusal.target && old.reason == refusal.reason) {
                refusal.kind = RefusalKind::Routine;
            }
        }
    }

    pub fn fail(&self, error: CallError) {
        self.0.lock().verdict.get_or_insert(error);
    }

    pub fn has_failed(&self) -> bool {
        self.0.lock().verdict.is_some()
    }

    /// Ends an attempt.
    pub fn take_verdict(&self) -> Result<(), CallError> {
        self.0.lock().verdict.take().map_or(Ok(()), Err)
    }

    pub fn announce_to(&self, announce: Announce) {
        self.0.lock().announce = Some(announce);
    }

    /// Comes before the sending, so that nothing goes out unlisted. Returns the entry's position.
    pub async fn note_sent(&self, sent: Sent) -> usize {
        let (position, announce) = {
            let mut entries = self.0.lock();
            let announce = entries.announce.clone().filter(|_| !sent.is_safe_to_repeat());
            entries.sent.push(Some(sent));
            (entries.sent.len() - 1, announce)
        };
        if let Some(announce) = announce {
            let sent = self.0.lock().sent.iter().flatten().cloned().collect();
            off_thread(move || announce(sent)).await;
        }
        position
    }

    /// Whether the call has done something to the world that is not safe to do twice.
    pub fn has_acted(&self) -> bool {
        !self.0.lock().sent.iter().flatten().all(Sent::is_safe_to_repeat)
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

    /// For the end of the call.
    pub fn noted(&self) -> Noted {
        let mut entries = self.0.lock();
        // It holds the project, which must not live on with an instance that waits to be dropped.
        entries.announce = None;
        let sent = entries.sent.iter().flatten().cloned().collect();
        Noted { refusals: std::mem::take(&mut entries.refusals), more_refusals: entries.more_refusals, sent }
    }
}
