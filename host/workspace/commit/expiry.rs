//! Forgets old contents, also those of workspaces that nobody uses any more.

use std::fs;
use std::path::Path;

use super::Journal;
use super::filed::Filed;
use crate::base::error::{During, Result};
use crate::base::files::{if_present, is_older_than, paths_in};
use crate::base::limits::KEEP_HISTORY_FOR;

const KEEP_COUNT: usize = 1000;
const KEEP_BYTES: u64 = 1 << 30;

impl Journal {
    pub fn prune(&self) -> Result<()> {
        prune(&self.dir)
    }

    /// Prunes every journal of this user, and removes those that are left empty.
    pub fn prune_all(&self) {
        for dir in paths_in(self.all_dir()).filter(|path| path.is_dir()) {
            let is_idle = is_older_than(&dir, KEEP_HISTORY_FOR);
            let _ = prune(&dir);
            let pending = dir.join("pending");
            if is_older_than(&pending, KEEP_HISTORY_FOR) && Self::has_lost_its_workspace(&dir) {
                let _ = fs::remove_file(pending);
            }
            // This fails unless the directory is empty.
            if is_idle && fs::remove_dir(&dir).is_ok() {
                let _ = fs::remove_file(dir.with_extension("json"));
                let _ = fs::remove_file(dir.with_extension("lock"));
            }
        }
    }
}

/// The newest record is kept whatever its size, but not whatever its age.
fn prune(dir: &Path) -> Result<()> {
    let mut bytes = 0;
    for (index, Filed { path, .. }) in Filed::all_in(dir)?.iter().enumerate() {
        let Ok(metadata) = path.metadata() else { continue };
        bytes += metadata.len();
        let is_old = metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEEP_HISTORY_FOR));
        if is_old || index >= KEEP_COUNT || (index > 0 && bytes > KEEP_BYTES) {
            if_present(fs::remove_file(path)).during("remove", path)?;
        }
    }
    Ok(())
}
