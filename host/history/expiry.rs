//! Forgets old calls and contents in all of this user's projects, since an idle or deleted one cannot do it itself.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::database::Database;
use super::{History, Shared};
use crate::base::files::{is_older_than, open_lock_file, paths_in};
use crate::base::limits::KEEP_HISTORY_FOR;

const EXPIRE_EVERY: Duration = Duration::from_secs(3600);

impl History {
    pub fn expire(&self) {
        self.shared.expire();
    }

    pub fn expire_if_due(&self) {
        self.shared.expire_if_due();
    }
}

impl Shared {
    pub(super) fn expire_if_due(&self) {
        let marker = self.dir().with_file_name("expired");
        if !marker.exists() || is_older_than(&marker, EXPIRE_EVERY) {
            let _ = open_lock_file(&marker).map(|marker| marker.set_modified(SystemTime::now()));
            self.expire();
        }
    }

    /// Nothing depends on it, and the next time makes up for a failure.
    fn expire(&self) {
        self.workspace.journal.prune_all();
        for path in paths_in(self.dir()).filter(|path| is_idle_database(path)) {
            // A damaged one goes too, since it is as old.
            if let Ok(_lock) = Database::lock(&path)
                && is_idle_database(&path)
            {
                let _ = Database::remove(&path);
            }
        }
    }
}

fn is_idle_database(path: &Path) -> bool {
    let log = path.with_extension("db-wal");
    path.extension().is_some_and(|extension| extension == "db")
        && is_older_than(path, KEEP_HISTORY_FOR)
        && (!log.exists() || is_older_than(&log, KEEP_HISTORY_FOR))
}
