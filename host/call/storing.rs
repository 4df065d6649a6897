//! A call's use of its tool's private store. Calls take turns at one, so that no write there can conflict.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::prepared::Prepared;
use super::received::Received;
use crate::base::error::{CallError, ErrorKind};
use crate::base::threads::off_thread;
use crate::workspace::{CommitTurn, Workspace};

/// By folder, so that the calls of one process wait in one line.
#[derive(Default)]
pub(super) struct Stores(Mutex<HashMap<PathBuf, Arc<Workspace>>>);

/// While it lasts, no other call uses the store.
pub(super) struct StoreTurn {
    pub store: Arc<Workspace>,
    pub turn: CommitTurn,
}

impl StoreTurn {
    pub async fn wait(received: &Received, prepared: &Prepared) -> Result<Self, CallError> {
        let (parts, stem) = (&received.project.0, &prepared.tool.stem);
        let dir = parts.policy.store_dir(&prepared.tool.component(), prepared.snapshot.is_user_tool(stem));
        // Opening it makes its folder, which is gone if the tool was removed and added again.
        let opened = Workspace::of_a_store(&dir).map_err(|error| ErrorKind::Conflict.because(error))?;
        let store = parts.stores.0.lock().entry(dir).or_insert_with(|| Arc::new(opened)).clone();
        let mut turn = received.unless_cancelled(store.commit_turn()).await?;
        let cancel = received.call.cancel.clone();
        off_thread(move || {
            turn.lock(&store.journal, &cancel)?;
            Ok(Self { store, turn })
        })
        .await
    }
}
