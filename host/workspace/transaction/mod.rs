//! Changes that are staged in memory, and become real together or not at all.

mod finish;
pub(super) mod overlay;
mod spelling;
mod witness;

use std::sync::Arc;

use parking_lot::Mutex;

use super::disk::Disk;
use super::{Workspace, path};
use overlay::Overlay;
use witness::Witness;

/// The staged changes of one call. Tools reach them through a [`View`](super::View), and clones share them.
#[derive(Clone)]
pub struct Transaction(pub(super) Arc<Mutex<Staged>>);

pub(super) struct Staged {
    pub disk: Disk,
    pub overlay: Overlay,
    pub witness: Witness,
}

/// A state to go back to. Savepoints nest: ending one also ends those that were made after it.
#[must_use]
pub struct Savepoint {
    depth: usize,
}

impl Transaction {
    /// Where no tool `may_write`, nothing can conflict, and so nothing is remembered of the files.
    pub fn new(workspace: &Workspace, may_write: bool) -> Self {
        let disk = Disk::new(workspace.root());
        Self(Arc::new(Mutex::new(Staged { disk, overlay: Overlay::default(), witness: Witness::new(may_write) })))
    }

    pub fn savepoint(&self) -> Savepoint {
        Savepoint { depth: self.0.lock().overlay.save() }
    }

    /// Keeps what was staged since the savepoint.
    pub fn release(&self, savepoint: Savepoint) {
        self.0.lock().overlay.release(savepoint.depth);
    }

    /// Drops what was staged since the savepoint.
    pub fn roll_back(&self, savepoint: Savepoint) {
        self.0.lock().overlay.roll_back(savepoint.depth);
    }

    pub fn has_writes(&self) -> bool {
        self.0.lock().overlay.all().any(|(path, _)| !path::is_scratch(&path))
    }

    /// Whether [`Self::into_changes`] has so little to read that a hop to another thread would cost more.
    pub fn is_small(&self) -> bool {
        let Staged { overlay, witness, .. } = &*self.0.lock();
        let old_size =
            |path: &str| witness.first_look(path).and_then(|look| look.info).map_or(0, |info| info.stamp.size);
        overlay.entry_count <= 16 && overlay.all().map(|(path, _)| old_size(&path)).sum::<u64>() <= 256 << 10
    }
}
