//! Between running and committing: hooks may veto the changes, a dry run ends, and a person may have to confirm.

use super::admit::nobody_to_confirm;
use super::produce::Produced;
use super::{Asking, CallInfo, Outcome};
use crate::base::error::ErrorKind;
use crate::base::text::{clip, join, printable};
use crate::base::threads::off_thread;
use crate::network::Masks;
use crate::policy::Confirm;
use crate::workspace::ChangeSet;

const MAX_DIFF_BYTES_SHOWN: usize = 32 << 10;

pub(super) enum NotCleared {
    Ended(Box<Outcome>),
    /// With the question to ask.
    NeedsConfirmation(Produced, String),
}

pub(super) async fn clear(mut produced: Produced) -> Result<Produced, NotCleared> {
    if let Some(veto) = first_veto(&produced) {
        return Err(NotCleared::Ended(produced.admitted.received.fail(ErrorKind::Denied.because(veto))));
    }
    let call = &produced.admitted.received.call;
    let is_confirmed_by_diff = produced.admitted.prepared.permit.grants.confirm == Some(Confirm::Diff);
    let needs_confirming = is_confirmed_by_diff && !produced.changes.is_empty() && !call.confirmed;
    if !call.dry_run && !needs_confirming {
        return Ok(produced);
    }
    if !call.dry_run && call.asking == Asking::Nothing {
        let error = nobody_to_confirm(&produced.admitted.received, "this tool's changes");
        return Err(NotCleared::Ended(produced.admitted.received.fail(error)));
    }

    produced.admitted.commit_turn = None;
    let (changes, masks) = (produced.changes.clone(), produced.admitted.received.report.masks.clone());
    let diff = off_thread(move || scrubbed_diff(&changes, &masks.unwrap_or_default())).await;
    if produced.admitted.received.call.dry_run {
        let Produced { admitted, product, changes } = produced;
        let mut received = admitted.received;
        received.report.changed = changes.summary();
        received.report.diff = Some(diff);
        return Err(NotCleared::Ended(received.succeed(product.value, product.rendered)));
    }
    // Every file is named, even where the diff is cut short.
    let text = format!(
        "{} has these changes ready:\n  {}\n\n{}\nMake them?",
        produced.admitted.received.call.tool,
        join(produced.changes.summary(), "\n  "),
        printable(&clip(&diff, MAX_DIFF_BYTES_SHOWN))
    );
    Err(NotCleared::NeedsConfirmation(produced, text))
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
