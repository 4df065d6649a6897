//! Makes changes real, all of them or none, and keeps what is needed to reverse them.
//!
//! A commit first writes a record of every old and new content, under the name `pending`. It then
//! writes the new files under draft names, and only then renames them into place. Whoever finds a
//! `pending` record while holding the lock finishes or reverses it, as its phase says.

mod apply;
mod record;
mod roll_back;
mod sync;
mod undo;

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use jiff::Timestamp;

pub use record::{Author, Commit};

use super::changes::{ChangeSet, conflict, io_failure};
use super::disk::Disk;
use crate::base::error::{CallError, During, Error, ErrorKind, Result};
use crate::base::files::{create_private_dir, if_present, lock};
use crate::base::home::{Places, path_key};
use apply::Swaps;
use record::{Phase, Record};
use sync::Syncer;

const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// One workspace's commits.
pub struct Journal {
    root: PathBuf,
    dir: PathBuf,
    pending: PathBuf,
    /// One for all workspaces, since one may lie inside another.
    lock: PathBuf,
}

impl Journal {
    pub fn new(places: &Places) -> Self {
        let dir = places.data.join("changes").join(path_key(&places.workspace));
        Self {
            root: places.workspace.clone(),
            pending: dir.join("pending"),
            dir,
            lock: places.data.join("commit.lock"),
        }
    }

    /// Whether a commit is under way, or was cut short.
    pub fn is_pending(&self) -> bool {
        self.pending.exists()
    }

    /// Waits for a commit under way, and settles one that was cut short.
    pub fn recover(&self) -> Result<()> {
        if self.is_pending() { self.lock().map(drop) } else { Ok(()) }
    }

    /// Once this returns, nothing is pending.
    fn lock(&self) -> Result<[File; 2]> {
        // This one also keeps out processes with another TOOLCELL_HOME, where the file system can.
        // Any program may hold it, so the wait has an end.
        let (shared, since) = (File::open(&self.root).during("open", &self.root)?, Instant::now());
        while let Err(TryLockError::WouldBlock) = shared.try_lock() {
            if since.elapsed() > LONGEST_WAIT {
                return Err(Error::invalid(
                    "another program keeps the workspace's directory locked; call again once it has finished",
                ));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        let own = lock(&self.lock)?;
        if let Some(file) =
            if_present(File::options().read(true).write(true).open(&self.pending)).during("open", &self.pending)?
        {
            match Record::read(file, &self.pending)? {
                Some(mut record) => self.settle(&mut record).map_err(|error| {
                    Error::invalid(format!(
                        "an interrupted commit cannot be cleared up: {error}. Mend that, and run toolcell again"
                    ))
                })?,
                // It was cut short while being written, before anything else happened.
                None => fs::remove_file(&self.pending).during("remove", &self.pending)?,
            }
        }
        Ok([own, shared])
    }

    /// `may_begin` has the last word, after any wait for the lock. Returns the time spent syncing.
    pub fn commit(
        &self,
        changes: ChangeSet,
        author: Author,
        may_begin: impl FnOnce(&ChangeSet) -> Result<(), CallError>,
    ) -> Result<Duration, CallError> {
        let _lock = self.lock().map_err(|error| ErrorKind::Conflict.because(error))?;
        may_begin(&changes)?;
        self.commit_locked(changes, author, None)
    }

    fn commit_locked(
        &self,
        mut changes: ChangeSet,
        author: Author,
        undoes: Option<String>,
    ) -> Result<Duration, CallError> {
        self.verify(&mut changes)?;
        let mut syncer = Syncer::default();
        let in_journal = |error| io_failure(&self.dir.to_string_lossy())(error);
        if !self.dir.exists() {
            create_private_dir(&self.dir).map_err(|error| ErrorKind::Limit.because(error))?;
            syncer.paths(self.dir.ancestors().skip(1).take(2)).map_err(in_journal)?;
        }
        let commit = Commit { author, time: Timestamp::now(), undoes, changed: changes.summary(), stands: true };
        let mut record = Record::create(&self.pending, commit, changes).map_err(|error| {
            let _ = fs::remove_file(&self.pending);
            in_journal(error)
        })?;

        let mut carry_out = || {
            Swaps::new(&self.root, &record).write_drafts(&mut syncer)?;
            record
                .enter(Phase::Applying, &mut syncer)
                .and_then(|()| syncer.paths([self.dir.as_path()]))
                .map_err(in_journal)?;
            Swaps::new(&self.root, &record).apply(&mut syncer)?;
            record.enter(Phase::Committed, &mut syncer).map_err(in_journal)
        };
        match (carry_out(), self.settle(&mut record)) {
            (Err(mut error), Err(stuck)) => {
                error.message += &format!(
                    ". The old files are not all back yet ({stuck}); toolcell will finish that on its next run"
                );
                Err(error)
            }
            // After a commit only tidying can fail, and the next holder of the lock repeats that.
            (outcome, _) => outcome.map(|()| syncer.spent),
        }
    }

    /// Checks under the lock that each path is still as it was read.
    fn verify(&self, changes: &mut ChangeSet) -> Result<(), CallError> {
        let mut disk = Disk::new(&self.root);
        for change in &mut changes.changes {
            let path = &change.path;
            let info = disk.info(path).map_err(io_failure(path))?;
            if change.after.is_dir() && change.after.is_on_disk(&mut disk, path, info).map_err(io_failure(path))? {
                change.before = change.after.clone();
                continue;
            }
            let by_stamp = change.before.is_dir() || info == change.info;
            let needs_a_look = change.before.is_dir() || change.was_unsettled;
            if !by_stamp
                || (needs_a_look && !change.before.is_on_disk(&mut disk, path, info).map_err(io_failure(path))?)
            {
                return Err(conflict(path));
            }
        }
        changes.changes.retain(|change| change.does_anything());
        Ok(())
    }

    /// Leaves the workspace all old or all new, with no drafts, and files the record.
    fn settle(&self, record: &mut Record) -> Result<()> {
        let mut is_worth_keeping = record.phase == Phase::Committed && record.commit.undoes.is_none();
        if record.phase == Phase::Applying {
            // Where a person has edited a new file, the record is all that is left of the old one.
            is_worth_keeping = !Swaps::new(&self.root, record).roll_back()?;
            record.enter(Phase::Drafting, &mut Syncer::default()).during("write", &self.pending)?;
        }
        Swaps::new(&self.root, record).remove_drafts()?;
        let committed = record.phase == Phase::Committed;
        if let Some(undone) = record.commit.undoes.as_deref().filter(|_| committed) {
            self.mark_undone(undone)?;
        }
        checkpoint().during("write", &self.pending)?;
        if is_worth_keeping {
            let name = record::file_name(&record.commit, committed);
            fs::rename(&self.pending, self.dir.join(name))
        } else {
            fs::remove_file(&self.pending)
        }
        .during("write", &self.pending)
    }
}

/// Stands before each step that touches the disk, for tests to fail or die at.
fn checkpoint() -> std::io::Result<()> {
    #[cfg(test)]
    super::tests::faults::strike()?;
    Ok(())
}
