//! The first step. It decides whether a call may run: its input, then grants, call rules, hooks and confirmation.

use std::sync::Arc;
use std::time::Duration;

use super::conversation::{Seat, has_call_rules};
use super::json::{checked, too_costly};
use super::keeping::Lease;
use super::postpone::{self, Earlier, Held};
use super::prepared::Prepared;
use super::received::Received;
use super::storing::StoreTurn;
use super::wording::Wording;
use super::{Asking, CallInfo, Decision, Outcome};
use crate::base::error::{CallError, ErrorKind};
use crate::base::limits::Limit;
use crate::policy::{Confirm, Review, Wanted};
use crate::schema::{Rejection, mend_clients_habits};
use crate::workspace::{CommitTurn, Look, NotCommitted};

/// A call that may run.
pub(super) struct Admitted {
    /// Its place in its conversation, if it has one.
    pub seat: Option<Seat>,
    pub received: Received,
    pub prepared: Arc<Prepared>,
    /// As JSON text.
    pub input: String,
    /// What its attempts have left of its deadline.
    pub time_left: Duration,
    /// Further attempts made under the `retries` limit.
    pub retries: u32,
    /// Further attempts made because another call committed first.
    pub reruns: u32,
    /// Held from such a loss on, so that the next attempt does not lose again.
    pub commit_turn: Option<CommitTurn>,
    /// Held from before the tool runs until the commit, where it has a store.
    pub store_turn: Option<StoreTurn>,
    /// Likewise, where it is kept alive.
    pub lease: Option<Box<Lease>>,
    /// An earlier run of this very call, whose changes a person has confirmed since.
    pub confirmed_run: Option<Box<Held>>,
}

pub(super) enum NotAdmitted {
    Refused(Received, CallError),
    NeedsGrants(Received, Box<Review>),
    NeedsConfirmation(Received, Wording),
    /// With the id of the question about its changes.
    StillWaiting(Received, String),
}

/// An attempt that has changed nothing.
pub(super) struct Failed {
    pub admitted: Box<Admitted>,
    pub cause: Cause,
}

pub(super) enum Cause {
    /// Someone changed these paths during the call.
    Files(Vec<Look>),
    /// Another call replaced the conversation's memory.
    Memory,
    Other(CallError),
}

pub(super) async fn admit(mut received: Received) -> Result<Admitted, NotAdmitted> {
    let (prepared, input) = match find_and_validate(&mut received).await {
        Ok(found) => found,
        Err(error) => return Err(NotAdmitted::Refused(received, error)),
    };
    if received.call.asking == Asking::Grants && prepared.permit.unanswered && !received.has_offered_grants {
        received.has_offered_grants = true;
        return Err(match received.project.review(&prepared.snapshot, &prepared.tool, Wanted::Offer) {
            Ok(review) => NotAdmitted::NeedsGrants(received, Box::new(review)),
            Err(error) => NotAdmitted::Refused(received, ErrorKind::Denied.because(error)),
        });
    }
    let checks = take_seat(&received, &prepared).and_then(|seat| Ok((seat, reason_to_confirm(&received, &prepared)?)));
    let (seat, reason) = match checks {
        Ok(checked) => checked,
        Err(error) => return Err(NotAdmitted::Refused(received, error)),
    };
    let mut confirmed_run = None;
    let may_have_asked = reason.is_some() || prepared.permit.grants.confirm == Some(Confirm::Diff);
    if may_have_asked && received.call.leaves_questions && !received.is_confirmed && !received.call.dry_run {
        received.binding = Some(postpone::binding(&received, &prepared));
        match Box::pin(postpone::earlier(&received)).await {
            Ok(Earlier::Nothing) => {}
            Ok(Earlier::CallConfirmed(by)) => received.confirm(by),
            Ok(Earlier::ChangesConfirmed(by, held)) => {
                received.confirm(by);
                confirmed_run = Some(held);
            }
            Ok(Earlier::ChangesUnanswered(id)) => return Err(NotAdmitted::StillWaiting(received, id)),
            Ok(Earlier::Declined) => return Err(NotAdmitted::Refused(received, postpone::declined())),
            Err(error) => return Err(NotAdmitted::Refused(received, error)),
        }
    }
    match reason {
        None => {}
        Some(_) if received.is_confirmed => received.use_confirmation(),
        Some(reason) if received.call.asking == Asking::Nothing && received.binding.is_none() => {
            let error = nobody_to_confirm(&received, &format!("each call, because {reason}"));
            return Err(NotAdmitted::Refused(received, error));
        }
        // The seat is given up, since an unanswered question must not count as the tool's one run.
        Some(reason) => {
            let wording = Wording::of_call(&received, &prepared, &reason);
            return Err(NotAdmitted::NeedsConfirmation(received, wording));
        }
    }
    let time_left = prepared.permit.limits.timeout();
    Ok(Admitted {
        seat,
        received,
        prepared,
        input,
        time_left,
        retries: 0,
        reruns: 0,
        commit_turn: None,
        store_turn: None,
        lease: None,
        confirmed_run,
    })
}

/// Gives the input as JSON text.
async fn find_and_validate(received: &mut Received) -> Result<(Arc<Prepared>, String), CallError> {
    let finding = received.project.0.catalog.ready(&received.call.tool);
    let (tool, ready) = received.unless_cancelled(finding).await??;
    if received.report.digest.replace(tool.digest).is_some_and(|earlier| earlier != tool.digest) {
        return Err(ErrorKind::Denied.because("the tool's file changed while the person was being asked; call again"));
    }
    let prepared = received.project.prepared(&tool, &ready)?;
    received.report.runs_under(&prepared);
    if !tool.is_offered(&prepared.permit.grants) {
        let cause = format!("{} is not offered: `only` in [tools.{}] leaves it out", tool.name, tool.stem);
        return Err(ErrorKind::UnknownTool.because(cause));
    }
    let limits = &prepared.permit.limits;
    if tool.size > limits.amount(Limit::ComponentMib) as u64 && !tool.is_a_server_built_here() {
        return Err(limits.exceeded(Limit::ComponentMib, "the tool's file is too large"));
    }

    let input = &mut received.call.input;
    mend_clients_habits(&tool.portable_input().schema, input);
    let text = input.to_string();
    if text.len() > limits.amount(Limit::InputKib) {
        return Err(limits.exceeded(Limit::InputKib, "the input is too large"));
    }
    let (value, verdict) = checked(&ready, |ready| Some(&ready.input), input.take(), text.len()).await;
    *input = value;
    match verdict {
        Ok(()) => Ok((prepared, text)),
        Err(Rejection::Invalid(faults)) => Err(ErrorKind::InvalidInput.because(faults)),
        Err(Rejection::TooCostly) => Err(too_costly("input")),
    }
}

fn take_seat(
    Received { project, call, report, .. }: &Received,
    prepared: &Prepared,
) -> Result<Option<Seat>, CallError> {
    match &call.conversation {
        Some(id) => {
            let conversation = project.0.conversations.get(id);
            conversation.enter(&prepared.tool, prepared.family.clone(), &call.input, report.ledger.clone()).map(Some)
        }
        None if has_call_rules(&prepared.tool) => Err(ErrorKind::Denied.because(
            "this tool has rules about what runs before it or how often, so it can only be called within a \
             conversation; pass a conversation id, as with `toolcell call --conversation ID`",
        )),
        None => Ok(None),
    }
}

fn reason_to_confirm(received: &Received, prepared: &Prepared) -> Result<Option<String>, CallError> {
    // A dry run can do nothing that would need confirming.
    let own_reason = prepared.permit.reason_to_confirm(&prepared.tool.definition).filter(|_| !received.call.dry_run);
    let mut reason = own_reason.map(String::from);
    for hook in &received.project.0.options.hooks {
        match hook.before(&CallInfo::new(&received.call, prepared)) {
            Decision::Allow => {}
            Decision::Deny(why) => return Err(ErrorKind::Denied.because(why)),
            Decision::Ask(why) => reason = Some(why),
        }
    }
    Ok(reason)
}

pub(super) fn nobody_to_confirm(received: &Received, what: &str) -> CallError {
    ErrorKind::Denied.because(format!(
        "a person must confirm {what}, and nobody can be asked here. Ask the person to make the call with \
         `toolcell call {0}`, or to waive confirmation with `toolcell allow {0} --confirm never`",
        received.call.tool
    ))
}

impl Admitted {
    pub fn failed(self, cause: impl Into<Cause>) -> Failed {
        Failed { admitted: Box::new(self), cause: cause.into() }
    }
}

impl Failed {
    pub fn give_up(self) -> Box<Outcome> {
        self.admitted.received.fail(self.cause.to_error())
    }
}

impl From<CallError> for Cause {
    fn from(error: CallError) -> Self {
        Self::Other(error)
    }
}

impl From<NotCommitted> for Cause {
    fn from(cause: NotCommitted) -> Self {
        match cause {
            NotCommitted::Outdated(looks) => Self::Files(looks),
            NotCommitted::Failed(error) => Self::Other(error),
        }
    }
}

impl Cause {
    pub fn to_error(&self) -> CallError {
        match self {
            Self::Files(looks) => looks[0].to_error(),
            Self::Memory => ErrorKind::Conflict.because(
                "another call changed the conversation's memory meanwhile, so nothing was changed; call again",
            ),
            Self::Other(error) => error.clone(),
        }
    }
}
