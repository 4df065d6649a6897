//! The steps of a commit, going back. Each can be repeated, and none touches what a person has
//! changed since.

use std::io;

use rustix::io::Errno;

use super::apply::{Files, Step, Steps};
use super::checkpoint;
use super::record::Phase;
use super::sync::Syncer;
use crate::base::error::{During, Result};
use crate::workspace::changes::State;
use crate::workspace::disk::{Disk, if_reachable};

impl Steps<'_> {
    /// Returns whether every path is as it was before.
    pub fn roll_back(mut self) -> Result<bool> {
        let root = self.root;
        for step in self.list.iter().rev() {
            self.files.take_back_new(step).during("restore", root.join(&step.change.path))?;
        }
        let mut is_all_old = true;
        for step in &self.list {
            is_all_old &= self.files.bring_back_old(step).during("restore", root.join(&step.change.path))?;
        }
        self.sync_dirs(&mut Syncer::default()).during("sync", root)?;
        Ok(is_all_old)
    }

    pub fn remove_drafts(mut self, phase: Phase) -> Result<()> {
        for Step { change, draft, backup } in &self.list {
            // Renaming a name onto another name of the same file leaves both.
            let may_have_draft =
                change.after.is_leaf() && (phase != Phase::Committed || change.before.bytes() == change.after.bytes());
            for name in
                [may_have_draft.then_some(draft), change.before.is_leaf().then_some(backup)].into_iter().flatten()
            {
                remove_file(&mut self.files.waiting, name).during("remove", self.root.join(name))?;
            }
        }
        Ok(())
    }
}

impl Files {
    fn take_back_new(&mut self, Step { change, draft, backup }: &Step<'_>) -> io::Result<()> {
        let path = &change.path;
        // A draft that is still waiting was never put in place, whatever stands there now.
        if change.after == State::Absent || self.waiting.info(draft)?.is_some() || !self.holds(path, &change.after)? {
            return Ok(());
        }
        if change.after.is_dir() {
            return match self.remove_dir(path) {
                Err(error) if Errno::from_io_error(&error) == Some(Errno::NOTEMPTY) => Ok(()),
                outcome => outcome,
            };
        }
        if !change.before.is_leaf() {
            return remove_file(&mut self.real, path);
        }
        let kept = self.waiting.info(backup)?;
        if !change.before.is_on_disk(&mut self.waiting, backup, kept)? {
            // The backup was swept away, or was a copy that never reached the disk. The record has it too.
            remove_file(&mut self.waiting, backup)?;
            self.create(backup, &change.before)?.map_or(Ok(()), |file| file.sync_all())?;
        }
        self.bring_in(backup, path, true)
    }

    fn bring_back_old(&mut self, Step { change, draft, backup }: &Step<'_>) -> io::Result<bool> {
        let path = &change.path;
        if self.real.info(path)?.is_none() {
            if_reachable(match change.before {
                State::Dir { mode } => self.create_dir(path, mode),
                _ if change.before.is_leaf() && !change.after.is_leaf() => self.bring_in(backup, path, false),
                // A replaced file is never missing, so a person removed it.
                _ => Ok(()),
            })?;
        }
        // Where its draft still waits, the commit never got to the path.
        Ok(self.waiting.info(draft)?.is_some() || self.holds(path, &change.before)?)
    }

    fn holds(&mut self, path: &str, state: &State) -> io::Result<bool> {
        let info = self.real.info(path)?;
        state.is_on_disk(&mut self.real, path, info)
    }
}

fn remove_file(disk: &mut Disk, path: &str) -> io::Result<()> {
    checkpoint()?;
    match if_reachable(disk.at(path).and_then(|(dir, name)| dir.remove_file(name))) {
        // A read-only file system refuses even where there is nothing to remove.
        Err(error) if disk.info(path)?.is_some() => Err(error),
        _ => Ok(()),
    }
}
