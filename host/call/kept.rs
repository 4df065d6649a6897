//! A conversation that lasts from one process to the next, as those of `toolcell call` do.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;

use super::Project;
use super::conversation::{Conversation, IDLE_EXPIRY};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::files::{create_private_dir, is_older_than, load_json, lock, paths_in, save_json};

/// While it lives, other processes wait with their calls in the same conversation.
pub struct KeptConversation {
    conversation: Arc<Conversation>,
    path: PathBuf,
    _lock: File,
}

impl Project {
    /// Gives the conversation `id` the memory and the past calls that an earlier process saved for it.
    pub fn keep_conversation(&self, id: &str) -> Result<KeptConversation> {
        let dir = self.0.places.data.join("conversations");
        create_private_dir(&dir)?;
        for path in paths_in(&dir).filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
            let is_in_use = || File::open(path.with_extension("lock")).is_ok_and(|file| file.try_lock().is_err());
            if is_older_than(&path, IDLE_EXPIRY) && !is_in_use() {
                let _ = fs::remove_file(&path).and_then(|()| fs::remove_file(path.with_extension("lock")));
            }
        }
        let path = dir.join(Digest::of(format!("{} {id}", self.0.places.key())).file_name()).with_extension("json");
        let lock = lock(&path.with_extension("lock"))?;
        let conversation = self.0.conversations.get(&id.into());
        *conversation.0.lock() = load_json(&path)?;
        Ok(KeptConversation { conversation, path, _lock: lock })
    }
}

impl KeptConversation {
    pub fn save(self) -> Result<()> {
        save_json(&self.path, &*self.conversation.0.lock())
    }
}
