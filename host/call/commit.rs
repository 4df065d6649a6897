//! The last step: make the call's files and memory real, and record it.

use super::Outcome;
use super::admit::{Admitted, Cause, Failed};
use super::produce::{Produced, Product};
use super::received::Received;
use crate::base::error::CallError;
use crate::base::threads::off_thread;
use crate::workspace::{Author, ChangeSet, CommitTurn};

/// A call that has succeeded, and is in the history.
pub(super) struct Committed(pub Box<Outcome>);

pub(super) async fn commit(Produced { mut admitted, product, changes }: Produced) -> Result<Committed, Failed> {
    if changes.is_empty() {
        return match claim_memory(&mut admitted, &product).and_then(|()| require_wanted(&admitted.received)) {
            Ok(()) => Ok(conclude(*admitted, product)),
            Err(cause) => Err(Failed { admitted, cause }),
        };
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
        match claim_memory(&mut admitted, &product).and_then(|()| commit_files(&mut admitted, &mut turn, changes)) {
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

fn commit_files(admitted: &mut Admitted, turn: &mut CommitTurn, changes: ChangeSet) -> Result<(), Cause> {
    let Admitted { received, prepared, .. } = admitted;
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
    let changed = changes.summary();
    received.report.synced_for = workspace.journal.commit(lock, changes, author)?;
    received.report.changed = changed;
    Ok(())
}

fn require_wanted(received: &Received) -> Result<(), Cause> {
    if received.call.cancel.is_cancelled() { Err(CallError::cancelled().into()) } else { Ok(()) }
}

fn conclude(Admitted { seat, mut received, .. }: Admitted, Product { value, rendered, memory }: Product) -> Committed {
    if let Some(seat) = seat {
        seat.succeed(memory.clone());
    }
    received.report.memory = memory;
    Committed(received.succeed(value, rendered))
}
