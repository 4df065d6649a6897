//! Between running and committing: hooks may veto the changes, a dry run ends, and a person may have to confirm.

use super::admit::nobody_to_confirm;
use super::postpone;
use super::produce::Produced;
use super::wording::Wording;
use super::{Asking, CallInfo, Outcome};
use crate::base::error::{CallError, ErrorKind};
use crate::base::threads::off_thread;
use crate::network::Masks;
use crate::policy::Confirm;
use crate::workspace::ChangeSet;

pub(super) enum NotCleared {
    Ended(Box<Outcome>),
    NeedsConfirmation(Box<Produced>, Wording),
}

pub(super) async fn clear(mut produced: Produced) -> Result<Produced, NotCleared> {
    if let Some(veto) = first_veto(&produced) {
        return Err(NotCleared::Ended(produced.admitted.received.fail(ErrorKind::Denied.because(veto))));
    }
    if !produced.admitted.received.call.dry_run {
        match needs_asking(&mut produced).await {
            Ok(true) => {}
            Ok(false) => return Ok(produced),
            Err(error) => return Err(NotCleared::Ended(produced.admitted.received.fail(error))),
        }
    }

    produced.admitted.commit_turn = None;
    produced.admitted.store_turn = None;
    let (changes, masks) = (produced.changes.clone(), produced.admitted.received.report.masks.clone());
    let diff = off_thread(move || scrubbed_diff(&changes, &masks.unwrap_or_default())).await;
    if produced.admitted.received.call.dry_run {
        let Produced { admitted, product, changes } = produced;
        let mut received = admitted.received;
        received.report.changed = changes.summary();
        received.report.diff = Some(diff);
        return Err(NotCleared::Ended(received.succeed(product)));
    }
    let wording = Wording::of_changes(&produced.admitted.received.call.tool, &produced.changes.summary(), &diff);
    Err(NotCleared::NeedsConfirmation(Box::new(produced), wording))
}

/// The error is for changes that may not be made, and that nobody can be asked about.
async fn needs_asking(produced: &mut Produced) -> Result<bool, CallError> {
    if produced.admitted.prepared.permit.grants.confirm != Some(Confirm::Diff) || produced.changes.is_empty() {
        return Ok(false);
    }
    let received = &mut produced.admitted.received;
    if received.call.confirmed {
        received.use_confirmation();
        return Ok(false);
    }
    if received.call.asking == Asking::Nothing && received.binding.is_none() {
        return Err(nobody_to_confirm(received, "this tool's changes"));
    }
    match Box::pin(postpone::answer_about_same_changes(produced)).await? {
        Some(answer) if answer.yes => {
            produced.admitted.received.confirm(answer.by);
            Ok(false)
        }
        Some(_) => Err(postpone::declined()),
        None => Ok(true),
    }
}

/// Every hook is told, even after one has vetoed.
fn first_veto(Produced { admitted, product, changes }: &Produced) -> Option<String> {
    let info = CallInfo::new(&admitted.received.call, &admitted.prepared);
    let mut veto = None;
    for hook in &admitted.received.project.0.options.hooks {
        let verdict = hook.after(&info, Ok(&product.value), changes);
        veto = veto.or(verdict.err());
    }
    veto
}

/// A diff breaks a secret of several lines into pieces, so its files count as read.
pub(super) fn scrubbed_diff(changes: &ChangeSet, masks: &Masks) -> String {
    for content in changes.contents() {
        masks.saw(content);
    }
    let mut diff = changes.diff();
    masks.text(&mut diff);
    diff
}
