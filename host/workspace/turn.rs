//! The calls of one process commit one at a time, in the order in which they finished.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{Mutex, OwnedMutexGuard};
use tokio_util::sync::CancellationToken;

use super::Workspace;
use super::commit::{Journal, Lock};
use crate::base::error::{CallError, ErrorKind};

/// It holds when the journal was last locked, so that a long line that moves is not taken for one that is stuck.
#[derive(Default)]
pub(super) struct Line(Arc<Mutex<Option<Instant>>>);

/// While it lasts, no other call of this process commits. Once it is locked, no other process does either.
pub struct CommitTurn {
    lock: Option<Lock>,
    last_locked: OwnedMutexGuard<Option<Instant>>,
    joined: Instant,
}

impl Workspace {
    pub async fn commit_turn(&self) -> CommitTurn {
        let joined = Instant::now();
        CommitTurn { lock: None, last_locked: self.line.0.clone().lock_owned().await, joined }
    }
}

impl CommitTurn {
    /// Waits for other processes, so it belongs on a thread of its own.
    pub fn lock(&mut self, journal: &Journal, cancel: &CancellationToken) -> Result<&Lock, CallError> {
        let lock = match self.lock.take() {
            Some(lock) => lock,
            None => {
                let waiting_since = self.last_locked.map_or(self.joined, |last| last.max(self.joined));
                let locked = journal.lock_unless(waiting_since, &|| cancel.is_cancelled());
                locked.map_err(|error| match cancel.is_cancelled() {
                    true => CallError::cancelled(),
                    false => ErrorKind::Conflict.because(error),
                })?
            }
        };
        *self.last_locked = Some(Instant::now());
        Ok(self.lock.insert(lock))
    }
}
