//! Decides whether a call may run: its input, then grants, call rules, hooks and confirmation.

use std::sync::Arc;

use serde_json::Value;

use super::conversation::has_call_rules;
use super::question::Subject;
use super::run::Run;
use super::terms::Terms;
use super::{Asking, CallInfo, Decision};
use crate::base::error::{CallError, ErrorKind};
use crate::base::limits::Limit;
use crate::base::text::{clip, join, one_line, printable};
use crate::base::threads::off_thread;
use crate::catalog::Ready;
use crate::policy::Review;
use crate::schema::{Rejection, Schema, decode_stringified};

/// Checking a larger value could take long enough to hold up other calls.
const MAX_BYTES_CHECKED_INLINE: usize = 64 << 10;
const MAX_VALUE_BYTES_SHOWN: usize = 2000;

pub(super) enum Admission {
    /// With the input as JSON text.
    Admitted(Arc<Terms>, String),
    Ask(Subject, String),
}

/// Checks `value` against the schema that `pick` chooses, if there is one, and hands it back.
pub(super) async fn checked(
    ready: &Arc<Ready>,
    pick: fn(&Ready) -> Option<&Schema>,
    value: Value,
    size: usize,
) -> (Value, Result<(), Rejection>) {
    let ready = ready.clone();
    let is_quick = size <= MAX_BYTES_CHECKED_INLINE || pick(&ready).is_none();
    let check = move || {
        let verdict = pick(&ready).map_or(Ok(()), |schema| schema.check(&value, size));
        (value, verdict)
    };
    if is_quick { check() } else { off_thread(check).await }
}

pub(super) fn too_costly(what: &str) -> CallError {
    ErrorKind::Limit.because(format!(
        "checking the {what} against the tool's schema would take too long; use shorter strings or less nesting"
    ))
}

impl Run {
    pub(super) async fn admit(&mut self) -> Result<Admission, CallError> {
        let finding = self.project.0.catalog.ready(&self.call.tool);
        let (tool, ready) = self.unless_cancelled(finding).await??;
        if self.tool.replace(tool.clone()).is_some_and(|earlier| earlier.digest != tool.digest) {
            return Err(
                ErrorKind::Denied.because("the tool's file changed while the person was being asked; call again")
            );
        }
        let terms = self.project.terms(&tool, &ready)?;
        self.terms = Some(terms.clone());
        let limits = &terms.permit.limits;
        if tool.size > limits.amount(Limit::ComponentMib) as u64 {
            return Err(limits.exceeded(Limit::ComponentMib, "the tool's file is too large"));
        }
        let input = self.validate_input(&terms).await?;

        if self.call.asking == Asking::Grants
            && terms.permit.unanswered
            && !std::mem::replace(&mut self.has_asked_for_grants, true)
        {
            let review = Review::new(&terms.snapshot, &tool.component(), None)
                .map_err(|error| ErrorKind::Denied.because(error))?;
            let text = format!("{review}\nAllow this from now on?");
            return Ok(Admission::Ask(Subject::Grants(Box::new(review)), text));
        }
        self.seat = None;
        self.seat = match &self.call.conversation {
            Some(id) => {
                Some(self.project.0.conversations.get(id).enter(&tool, terms.family.clone(), &self.call.input)?)
            }
            None if has_call_rules(&tool) => {
                let message = "this tool has rules about what runs before it or how often, so it can only be called within a conversation; pass a conversation id";
                return Err(ErrorKind::Denied.because(message));
            }
            None => None,
        };
        match self.reason_to_confirm(&terms)? {
            None => Ok(Admission::Admitted(terms, input)),
            Some(reason) if self.call.asking == Asking::Nothing => {
                Err(self.nobody_to_confirm(&format!("each call, because {reason}")))
            }
            Some(reason) => Ok(Admission::Ask(Subject::Call, self.confirmation_text(&terms, &reason))),
        }
    }

    async fn validate_input(&mut self, terms: &Terms) -> Result<String, CallError> {
        if self.call.input.as_object().is_some_and(|arguments| arguments.values().any(Value::is_string)) {
            decode_stringified(&terms.tool.portable_input().schema, &mut self.call.input);
        }
        let text = self.call.input.to_string();
        if text.len() > terms.permit.limits.amount(Limit::InputKib) {
            return Err(terms.permit.limits.exceeded(Limit::InputKib, "the input is too large"));
        }
        let verdict;
        (self.call.input, verdict) =
            checked(&terms.ready, |ready| Some(&ready.input), self.call.input.take(), text.len()).await;
        match verdict {
            Ok(()) => Ok(text),
            Err(Rejection::Invalid(faults)) => Err(ErrorKind::InvalidInput.because(faults)),
            Err(Rejection::TooCostly) => Err(too_costly("input")),
        }
    }

    pub(super) fn info<'a>(&'a self, terms: &'a Terms) -> CallInfo<'a> {
        let call = &self.call;
        CallInfo {
            tool: &terms.tool,
            permit: &terms.permit,
            input: &call.input,
            conversation: call.conversation.as_deref(),
            dry_run: call.dry_run,
        }
    }

    fn reason_to_confirm(&self, terms: &Terms) -> Result<Option<String>, CallError> {
        // A dry run can do nothing that would need confirming.
        let mut reason =
            terms.permit.reason_to_confirm(&terms.tool.definition).filter(|_| !self.call.dry_run).map(String::from);
        for hook in &self.project.0.options.hooks {
            match hook.before(&self.info(terms)) {
                Decision::Allow => {}
                Decision::Deny(why) => return Err(ErrorKind::Denied.because(why)),
                Decision::Ask(why) => reason = Some(why),
            }
        }
        Ok(reason.filter(|_| !self.is_confirmed))
    }

    pub(super) fn nobody_to_confirm(&self, what: &str) -> CallError {
        ErrorKind::Denied.because(format!(
            "a person must confirm {what}, and nobody can be asked here. Ask the person to make the call with `toolcell call {0}`, \
             or to waive confirmation with `toolcell allow {0} --confirm never`",
            self.call.tool
        ))
    }

    /// Each argument is cut short by itself, so that a long one cannot push another out of sight.
    fn confirmation_text(&self, terms: &Terms, reason: &str) -> String {
        let arguments = self.call.input.as_object().into_iter().flatten();
        let arguments = arguments.map(|(name, value)| {
            format!("\n  {} = {}", one_line(name, 100), printable(&clip(&value.to_string(), MAX_VALUE_BYTES_SHOWN)))
        });
        let commands = terms.permit.grants.run.iter().map(|rule| format!("\nIt may run: {rule}"));
        format!(
            "{} needs your confirmation, because {reason}.{}{}\nRun it?",
            terms.tool.name,
            join(arguments, ""),
            join(commands, "")
        )
    }
}
