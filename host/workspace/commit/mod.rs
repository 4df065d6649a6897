//! Makes changes real, all of them or none, and keeps what is needed to reverse them.
//!
//! A commit first writes a record of every old and new content, under the name `pending`. It then
//! writes the new files under draft names, and only then renames them into place. Whoever finds a
//! `pending` record while holding the lock finishes or reverses it, as its phase says.

mod apply;
mod expiry;
mod filed;
mod lock;
mod neighbours;
mod record;
mod reverse;
mod roll_back;
mod sync;
mod trail;
mod undo;
mod verify;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;

pub use filed::Selection;
pub use lock::Lock;
pub use record::{Author, Commit};
pub use undo::Reversal;

use super::changes::ChangeSet;
use super::conflict::{NotCommitted, io_failure};
use crate::base::error::{During, Error, Result};
use crate::base::files::if_present;
use crate::base::home::{Places, path_key};
use apply::Swaps;
use record::{Phase, Purpose, Record};
use sync::Syncer;

/// The commits of one project in one workspace.
pub struct Journal {
    root: PathBuf,
    /// Holds the records. Its registration and its lock are beside it.
    dir: PathBuf,
    pending: PathBuf,
    neighbours: neighbours::Known,
}

impl Journal {
    pub fn new(places: &Places) -> Self {
        Self::at(&places.workspace, places.data.join("changes").join(places.key()))
    }

    pub(super) fn at(root: &Path, dir: PathBuf) -> Self {
        Self { root: root.into(), pending: dir.join("pending"), dir, neighbours: Default::default() }
    }

    /// Holds every journal of this user.
    fn all_dir(&self) -> &Path {
        self.dir.parent().expect("the path was joined onto a directory")
    }

    /// Where version 1 kept the records of all projects in this workspace together.
    fn shared_dir(&self) -> PathBuf {
        self.dir.with_file_name(path_key(&self.root))
    }

    /// Returns the time spent syncing.
    pub fn commit(&self, lock: &Lock, changes: ChangeSet, author: Author) -> Result<Duration, NotCommitted> {
        self.commit_for(Purpose::Call, lock, changes, author)
    }

    /// Like [`Self::commit`], but nothing is kept for undo.
    pub fn commit_for_good(&self, lock: &Lock, changes: ChangeSet, author: Author) -> Result<Duration, NotCommitted> {
        self.commit_for(Purpose::ForGood, lock, changes, author)
    }

    /// Fails where a commit would find that the files have changed.
    pub fn verify(&self, _: &Lock, changes: &mut ChangeSet) -> Result<(), NotCommitted> {
        verify::verify(&self.root, changes)
    }

    fn commit_for(
        &self,
        purpose: Purpose,
        lock: &Lock,
        mut changes: ChangeSet,
        author: Author,
    ) -> Result<Duration, NotCommitted> {
        verify::verify(&self.root, &mut changes)?;
        let mut syncer = Syncer::default();
        let in_journal = |error| io_failure(&self.dir.to_string_lossy())(error);
        let commit = Commit { author, time: Timestamp::now(), purpose, changed: changes.summary(), stands: true };
        let mut record = Record::create(&self.pending, commit, changes).map_err(|error| {
            let _ = fs::remove_file(&self.pending);
            in_journal(error)
        })?;

        let mut carry_out = || {
            Swaps::new(&self.root, &record).write_drafts(&mut syncer)?;
            record.enter(Phase::Applying, &mut syncer).map_err(in_journal)?;
            syncer.paths([self.dir.as_path()]).map_err(in_journal)?;
            Swaps::new(&self.root, &record).apply(&mut syncer)?;
            record.enter(Phase::Committed, &mut syncer).map_err(in_journal)
        };
        match (carry_out(), self.settle(&self.root, &mut record)) {
            (Err(mut error), Err(stuck)) => {
                error.message += &format!(
                    ". The old files are not all back yet ({stuck}); toolcell will finish that on its next run"
                );
                Err(error.into())
            }
            (Err(error), Ok(())) => Err(error.into()),
            // After a commit only tidying can fail, and the next holder of the lock repeats that.
            (Ok(()), _) => {
                lock.leave_trail(&self.root, &record.changes);
                Ok(syncer.spent)
            }
        }
    }

    /// Settles a commit that was cut short. The caller holds the lock.
    fn settle_pending(&self) -> Result<()> {
        let opened = File::options().read(true).write(true).open(&self.pending);
        let Some(file) = if_present(opened).during("open", &self.pending)? else { return Ok(()) };
        match Record::read(file, &self.pending)? {
            Some(mut record) => self.settle(&self.root_of_pending(), &mut record).map_err(|error| {
                Error::System(format!(
                    "an interrupted commit cannot be cleared up: {error}. Mend that, and run toolcell again"
                ))
            }),
            // It was cut short while being written, before anything else happened.
            None => fs::remove_file(&self.pending).during("remove", &self.pending),
        }
    }

    /// Leaves the workspace all old or all new, with no drafts, and files the record.
    fn settle(&self, root: &Path, record: &mut Record) -> Result<()> {
        let is_committed = record.phase == Phase::Committed;
        let mut is_worth_keeping =
            is_committed && !matches!(record.commit.purpose, Purpose::Redo { .. } | Purpose::ForGood);
        if record.phase == Phase::Applying {
            let is_all_old = Swaps::new(root, record).roll_back()?;
            // Where a person has edited a new file, the record is all that is left of the old one.
            is_worth_keeping = !is_all_old;
            record.enter(Phase::Drafting, &mut Syncer::default()).during("write", &self.pending)?;
        }
        Swaps::new(root, record).remove_drafts()?;
        if is_committed {
            self.mark_reversed(&record.commit.purpose)?;
        }
        checkpoint().during("write", &self.pending)?;
        if is_worth_keeping {
            let name = filed::file_name(&record.commit, is_committed);
            fs::rename(&self.pending, self.dir.join(name)).during("write", &self.pending)
        } else {
            fs::remove_file(&self.pending).during("remove", &self.pending)
        }
    }
}

/// Stands before each step that touches the disk, for tests to fail or die at.
fn checkpoint() -> std::io::Result<()> {
    #[cfg(test)]
    super::tests::faults::strike()?;
    Ok(())
}
