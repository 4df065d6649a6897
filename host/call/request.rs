//! What a caller asks for.

use std::sync::Arc;

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::base::content::Progress;
use crate::base::digest::Digest;
use crate::base::text::{has_invisible_or_line_break, one_line};
use crate::sandbox::ProgressSink;

const MAX_LABEL_BYTES: usize = 100;
const OWN_LABEL_BYTES: usize = 8;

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
    pub(super) client: Option<Arc<str>>,
    pub(super) conversation: Option<Arc<str>>,
    /// The conversation's name in the history.
    pub(super) conversation_label: Option<Arc<str>>,
    /// The conversation is a front's own, and ends with its connection.
    pub(super) has_own_conversation: bool,
    /// JSON that the platform sent beside the input.
    pub(super) context: Option<String>,
    pub(super) leaves_questions: bool,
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
            client: None,
            conversation: None,
            conversation_label: None,
            has_own_conversation: false,
            context: None,
            leaves_questions: false,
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
        let id = id.into();
        Self { conversation_label: Some(id.clone()), conversation: Some(id), ..self }
    }

    /// For an id from a remote caller, which may be long, and must not equal one of a front's own.
    pub(crate) fn in_named_conversation(self, id: &str) -> Self {
        let digest = Digest::of(id);
        let is_plain = id.len() <= MAX_LABEL_BYTES && !has_invisible_or_line_break(id);
        let label = if is_plain { id.into() } else { digest.short().into() };
        Self { conversation_label: Some(label), ..self.in_conversation(format!("named {digest}")) }
    }

    /// For a front's own id, of which the history gets only the start, since the whole may let a caller in.
    pub(crate) fn in_own_conversation(self, id: Arc<str>) -> Self {
        let label = id[..id.floor_char_boundary(OWN_LABEL_BYTES)].into();
        Self { conversation_label: Some(label), has_own_conversation: true, ..self.in_conversation(id) }
    }

    /// Names the calling program in the history.
    pub fn by_client(self, name: &str) -> Self {
        Self { client: Some(one_line(name, MAX_LABEL_BYTES).into()), ..self }
    }

    /// The tool finds it in `TOOLCELL_CONTEXT`.
    pub(crate) fn with_context(self, context: Map<String, Value>) -> Self {
        Self { context: Some(Value::from(context).to_string()), ..self }
    }

    /// A question that is not asked or not answered then waits for [`Operator::answer`](crate::Operator::answer),
    /// in any process. After a yes, the same call goes through once.
    pub fn leaving_questions(self, leaves_questions: bool) -> Self {
        Self { leaves_questions, ..self }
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
