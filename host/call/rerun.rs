//! Decides whether a failed attempt gets another.

use std::time::Duration;

use super::Outcome;
use super::admit::{Admitted, Cause, Failed};
use crate::base::error::ErrorKind;
use crate::base::limits::Limit;
use crate::base::threads::off_thread;

/// Each rerun keeps other calls waiting twice as long as the last, so few are ever needed.
const MAX_RERUNS: u32 = 10;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);

pub(super) async fn rerun_or_give_up(mut failed: Failed) -> Result<Admitted, Box<Outcome>> {
    let admitted = &mut failed.admitted;
    // An instance that was kept alive has changed, and cannot be put back.
    if admitted.received.report.ledger.has_acted() || admitted.lease.is_some() {
        return Err(failed.give_up());
    }
    let may_rerun = !admitted.received.has_asked && admitted.reruns < MAX_RERUNS;
    if may_rerun && has_lost_to_another_call(admitted, &failed.cause).await {
        admitted.reruns += 1;
        admitted.time_left = admitted.prepared.permit.limits.timeout();
    } else {
        admitted.commit_turn = None;
        let backoff = FIRST_BACKOFF * 2u32.pow(admitted.retries);
        let may_retry = u64::from(admitted.retries) < admitted.prepared.permit.limits.get(Limit::Retries)
            && matches!(failed.cause.to_error().kind, ErrorKind::Tool | ErrorKind::Trap | ErrorKind::Conflict)
            && backoff < admitted.time_left;
        if !may_retry {
            return Err(failed.give_up());
        }
        if let Err(cancelled) = admitted.received.unless_cancelled(tokio::time::sleep(backoff)).await {
            return Err(failed.admitted.received.fail(cancelled));
        }
        admitted.retries += 1;
        admitted.time_left -= backoff;
    }
    if let Some(seat) = &mut admitted.seat {
        seat.start_over();
    }
    Ok(*failed.admitted)
}

/// If so, the call now holds the turn to commit. A person's edit is never such a loss.
async fn has_lost_to_another_call(admitted: &mut Admitted, cause: &Cause) -> bool {
    let looks = match cause {
        Cause::Files(looks) => looks.clone(),
        Cause::Memory => Vec::new(),
        Cause::Other(_) => return false,
    };
    let (workspace, cancel) = (admitted.received.project.0.workspace.clone(), admitted.received.call.cancel.clone());
    let mut turn = match admitted.commit_turn.take() {
        Some(turn) => turn,
        None => match admitted.received.unless_cancelled(workspace.commit_turn()).await {
            Ok(turn) => turn,
            Err(_) => return false,
        },
    };
    admitted.commit_turn = if looks.is_empty() {
        Some(turn)
    } else {
        off_thread(move || {
            let lock = turn.lock(&workspace.journal, &cancel).ok()?;
            lock.were_changed_by_commits(workspace.root(), &looks).then_some(turn)
        })
        .await
    };
    admitted.commit_turn.is_some()
}
