//! The last step: make the call's files and memory real, and record it.

use super::Outcome;
use super::admit::{Admitted, Cause, Failed};
use super::produce::{Produced, Product};
use super::received::Received;
use super::storing::StoreTurn;
use crate::base::error::{CallError, ErrorKind};
use crate::base::threads::off_thread;
use crate::workspace::{Author, ChangeSet, CommitTurn};

/// A call that has succeeded, and is in the history.
pub(super) struct Committed(pub Box<Outcome>);

pub(super) async fn commit(Produced { mut admitted, mut product, changes }: Produced) -> Result<Committed, Failed> {
    let stored = std::mem::take(&mut product.stored);
    if changes.is_empty() && stored.is_empty() {
        return match claim_memory(&mut admitted, &product).and_then(|()| require_wanted(&admitted.received)) {
            Ok(()) => Ok(conclude(*admitted, product)),
            Err(cause) => Err(Failed { admitted, cause }),
        };
    }
    // The turn at the store was given up if a person was asked.
    if !stored.is_empty() && admitted.store_turn.is_none() {
        match Box::pin(StoreTurn::wait(&admitted.received, &admitted.prepared)).await {
            Ok(turn) => admitted.store_turn = Some(turn),
            Err(error) => return Err(Failed { admitted, cause: error.into() }),
        }
    }
    let project = admitted.received.project.clone();
    let mut turn = match admitted.commit_turn.take() {
        Some(turn) => turn,
        None => match admitted.received.unless_cancelled(project.0.workspace.commit_turn()).await {
            Ok(turn) => turn,
            Err(error) => return Err(Failed { admitted, cause: error.into() }),
        },
    };
    // On its own thread the commit finishes, and is recorded, even if this future is dropped.
    off_thread(move || {
        let _committing = project.0.committing.read();
        match claim_memory(&mut admitted, &product)
            .and_then(|()| commit_files(&mut admitted, &mut turn, changes, stored))
        {
            Ok(()) => Ok(conclude(*admitted, product)),
            Err(cause) => {
                admitted.commit_turn = Some(turn);
                Err(Failed { admitted, cause })
            }
        }
    })
    .await
}

/// It comes first, so that the memory cannot conflict once the files are committed.
fn claim_memory(admitted: &mut Admitted, product: &Product) -> Result<(), Cause> {
    let seat = admitted.seat.as_mut().filter(|_| product.memory.is_some());
    if seat.is_none_or(|seat| seat.claim_memory()) { Ok(()) } else { Err(Cause::Memory) }
}

fn commit_files(
    admitted: &mut Admitted,
    turn: &mut CommitTurn,
    changes: ChangeSet,
    mut stored: ChangeSet,
) -> Result<(), Cause> {
    let Admitted { received, prepared, store_turn, .. } = admitted;
    let (workspace, tool) = (received.project.0.workspace.clone(), &prepared.tool);
    let lock = turn.lock(&workspace.journal, &received.call.cancel)?;

    let now = received.project.prepared(tool, &prepared.ready)?;
    changes.check(&[(&tool.name, workspace.rules(&now.permit, &now.snapshot))], &received.report.ledger);
    received.report.ledger.take_verdict()?;
    require_wanted(received)?;

    let author = Author {
        id: received.report.id.clone(),
        tool: tool.name.clone(),
        digest: tool.digest,
        conversation: received.call.conversation_label.as_deref().map(String::from),
    };
    let mut store = None;
    if let Some(StoreTurn { store: own, turn }) = store_turn.as_mut().filter(|_| !stored.is_empty()) {
        if !now.permit.grants.store {
            return Err(ErrorKind::Denied
                .because("the tool's store is no longer granted, so nothing was changed")
                .into());
        }
        let lock = turn.lock(&own.journal, &received.call.cancel)?;
        own.journal.verify(lock, &mut stored)?;
        store = Some((&own.journal, lock));
    }
    if !changes.is_empty() {
        let changed = changes.summary();
        received.report.synced_for = workspace.journal.commit(lock, changes, author.clone())?;
        received.report.changed = changed;
    }
    let Some((journal, lock)) = store else { return Ok(()) };
    match journal.commit_for_good(lock, stored, author) {
        Ok(_) => {}
        Err(cause) if received.report.changed.is_empty() => return Err(cause.into()),
        // The workspace has changed, so the call has not failed.
        Err(_) => {
            received.report.remark = Some("The files were changed, but the tool's own store could not be written.")
        }
    }
    Ok(())
}

fn require_wanted(received: &Received) -> Result<(), Cause> {
    if received.call.cancel.is_cancelled() { Err(CallError::cancelled().into()) } else { Ok(()) }
}

fn conclude(Admitted { seat, mut received, lease, .. }: Admitted, product: Product) -> Committed {
    if let Some(seat) = seat {
        seat.succeed(product.memory.clone());
    }
    if let Some(lease) = lease {
        lease.keep();
    }
    received.report.memory = product.memory.clone();
    Committed(received.succeed(product))
}
