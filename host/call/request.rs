//! What a caller asks for.

use std::sync::Arc;

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::base::content::Progress;
use crate::base::digest::Digest;
use crate::sandbox::ProgressSink;

/// What the person behind a call can be asked, through [`Project::start`](super::Project::start).
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Asking {
    /// A tool runs with the grants that it has, and one that needs confirmation is refused.
    #[default]
    Nothing,
    /// To confirm a call or its changes.
    Confirmations,
    /// Also to grant what a tool asks for. Only for the person who owns this account.
    Grants,
}

/// One call to one tool.
#[derive(Clone)]
#[must_use]
pub struct Call {
    pub(super) tool: String,
    pub(super) input: Value,
    pub(super) cancel: CancellationToken,
    pub(super) conversation: Option<Arc<str>>,
    pub(super) memory: Option<Arc<str>>,
    pub(super) progress: Option<ProgressSink>,
    pub(super) asking: Asking,
    pub(super) dry_run: bool,
    pub(super) confirmed: bool,
}

impl Call {
    pub fn new(tool: impl Into<String>, input: Value) -> Self {
        Self {
            tool: tool.into(),
            input,
            cancel: CancellationToken::new(),
            conversation: None,
            memory: None,
            progress: None,
            asking: Asking::Nothing,
            dry_run: false,
            confirmed: false,
        }
    }

    /// Cancelling the token stops the tool and drops its writes, unless their commit has begun.
    /// Dropping the call's future does the same.
    pub fn cancelled_by(self, cancel: CancellationToken) -> Self {
        Self { cancel, ..self }
    }

    /// The conversation whose memory and call rules apply. By default there is none.
    pub fn in_conversation(self, id: impl Into<Arc<str>>) -> Self {
        Self { conversation: Some(id.into()), ..self }
    }

    /// For an id from a remote caller, which may be long, and must not equal one of a front's own.
    pub(crate) fn in_named_conversation(self, id: &str) -> Self {
        self.in_conversation(format!("named {}", Digest::of(id)))
    }

    /// For a caller that keeps the memory itself, and takes it back from [`Outcome::memory`](super::Outcome::memory).
    pub fn with_memory(self, memory: Map<String, Value>) -> Self {
        Self { memory: Some(Value::from(memory).to_string().into()), ..self }
    }

    /// `report` runs on the tool's thread, so it must not block.
    pub fn on_progress(self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    pub fn asking(self, asking: Asking) -> Self {
        Self { asking, ..self }
    }

    /// Shows what would change, and changes no file, sends no request and runs no command.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// A person has confirmed this call and its changes in advance. It grants nothing.
    pub fn confirmed(self, confirmed: bool) -> Self {
        Self { confirmed, ..self }
    }
}
