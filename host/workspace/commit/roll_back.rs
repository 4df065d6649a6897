//! The steps of a commit, going back. Each can be repeated, and none touches what a person has
//! changed since.

use std::collections::HashMap;
use std::io;

use super::apply::{Cursors, Swap, Swaps};
use super::checkpoint;
use super::sync::Syncer;
use crate::base::error::{During, Result};
use crate::base::os::Errno;
use crate::workspace::changes::PathState;
use crate::workspace::disk::{Disk, if_reachable};

impl Swaps<'_> {
    /// Returns whether every path is as it was before.
    pub fn roll_back(mut self) -> Result<bool> {
        let root = self.root;
        let backups: HashMap<&String, &String> =
            self.list.iter().map(|swap| (&swap.change.path, &swap.backup)).collect();
        for swap in self.list.iter().rev() {
            let respelled = swap.change.respells.as_ref().map(|old| (old.as_str(), backups[old].as_str()));
            self.cursors.take_back_new(swap, respelled).during("restore", root.join(&swap.change.path))?;
        }
        let mut is_all_old = true;
        for swap in &self.list {
            is_all_old &= self.cursors.bring_back_old(swap).during("restore", root.join(&swap.change.path))?;
        }
        self.sync_dirs(&mut Syncer::default()).during("sync", root)?;
        Ok(is_all_old)
    }

    pub fn remove_drafts(mut self) -> Result<()> {
        for Swap { change, draft, backup } in &self.list {
            for (name, state) in [(draft, &change.after), (backup, &change.before)] {
                if state.is_leaf() {
                    remove_file(&mut self.cursors.waiting, name).during("remove", self.root.join(name))?;
                }
            }
        }
        Ok(())
    }
}

impl Cursors {
    /// `respelled` is the old path and its backup, where the change gives a file another spelling.
    fn take_back_new(
        &mut self,
        swap @ Swap { change, draft, backup }: &Swap<'_>,
        respelled: Option<(&str, &str)>,
    ) -> io::Result<()> {
        let path = &change.path;
        if change.after == PathState::Absent
            || self.never_happened(swap)?
            || !holds(&mut self.real, path, &change.after)?
        {
            return Ok(());
        }
        if change.after.is_dir() {
            return match self.remove_dir(path) {
                Err(error) if Errno::from_io_error(&error) == Some(Errno::NOTEMPTY) => Ok(()),
                outcome => outcome,
            };
        }
        if let Some((old, old_backup)) = respelled
            && self.waiting.info(old_backup)?.is_none()
            && self.real.is_one_entry(path, old)
        {
            // The disk ignores case, and what it shows here is the old file, which is back already.
            return Ok(());
        }
        if !change.before.is_leaf() {
            return remove_file(&mut self.real, path);
        }
        if holds(&mut self.waiting, draft, &change.before)? {
            return self.bring_in(draft, path, true);
        }
        if !holds(&mut self.waiting, backup, &change.before)? {
            // The backup was swept away, or was a copy that never reached the disk. The record has it too.
            remove_file(&mut self.waiting, backup)?;
            self.create(backup, &change.before)?.map_or(Ok(()), |file| file.sync_all())?;
        }
        self.bring_in(backup, path, true)
    }

    fn bring_back_old(&mut self, swap @ Swap { change, backup, .. }: &Swap<'_>) -> io::Result<bool> {
        let path = &change.path;
        if self.real.info(path)?.is_none() {
            if_reachable(match change.before {
                PathState::Dir { mode } => self.create_dir(path, mode),
                _ if change.before.is_leaf() && !change.after.is_leaf() => self.bring_in(backup, path, false),
                // A replaced file is never missing, so a person removed it.
                _ => Ok(()),
            })?;
        }
        Ok(change.respells.is_some() || self.never_happened(swap)? || holds(&mut self.real, path, &change.before)?)
    }

    /// Whether the new file still waits under its draft's name, whatever stands in its place.
    fn never_happened(&mut self, Swap { change, draft, .. }: &Swap<'_>) -> io::Result<bool> {
        Ok(change.after.is_leaf() && holds(&mut self.waiting, draft, &change.after)?)
    }
}

fn holds(disk: &mut Disk, path: &str, state: &PathState) -> io::Result<bool> {
    let info = disk.info(path)?;
    state.is_on_disk(disk, path, info)
}

fn remove_file(disk: &mut Disk, path: &str) -> io::Result<()> {
    checkpoint()?;
    match if_reachable(disk.at(path).and_then(|(dir, name)| dir.remove_file(name))) {
        // A read-only file system refuses even where there is nothing to remove.
        Err(error) if disk.info(path)?.is_some() => Err(error),
        _ => Ok(()),
    }
}
