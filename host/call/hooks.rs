//! An embedder's own policy, around every call.

use serde_json::Value;

use super::Call;
use super::prepared::Prepared;
use crate::base::error::CallError;
use crate::catalog::Tool;
use crate::policy::Permit;
use crate::workspace::ChangeSet;

/// The call that a hook is asked about. Its input has been validated.
#[non_exhaustive]
pub struct CallInfo<'a> {
    pub tool: &'a Tool,
    pub permit: &'a Permit,
    pub input: &'a Value,
    pub conversation: Option<&'a str>,
    pub dry_run: bool,
}

impl<'a> CallInfo<'a> {
    pub(super) fn new(call: &'a Call, prepared: &'a Prepared) -> Self {
        Self {
            tool: &prepared.tool,
            permit: &prepared.permit,
            input: &call.input,
            conversation: call.conversation.as_deref(),
            dry_run: call.dry_run,
        }
    }
}

/// A hook's answer before a call. No answer widens a grant or waives a confirmation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Decision {
    Allow,
    /// Refuses the call, with this reason.
    Deny(String),
    /// Has a person confirm the call, for this reason.
    Ask(String),
}

/// Hooks run on the call's own task, in the order in which they were added, so they must not block.
pub trait Hook: Send + Sync + 'static {
    /// Runs before the tool does, and again after each answer to a question about the call.
    fn before(&self, _call: &CallInfo<'_>) -> Decision {
        Decision::Allow
    }

    /// Runs after each attempt of the tool, and before anything is committed. An `Err` vetoes a successful call.
    fn after(
        &self,
        _call: &CallInfo<'_>,
        _result: Result<&Value, &CallError>,
        _changes: &ChangeSet,
    ) -> Result<(), String> {
        Ok(())
    }
}
