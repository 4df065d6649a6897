//! The steps of a commit, going forward.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use cap_std::fs::Dir;

use super::checkpoint;
use super::record::Record;
use super::sync::{Batch, Syncer};
use crate::base::error::CallError;
use crate::base::os::{self, Errno, Rename};
use crate::workspace::changes::{Change, PathState};
use crate::workspace::conflict::io_failure;
use crate::workspace::disk::{Disk, if_reachable};
use crate::workspace::path::{self, RESERVED};

/// One change, with the names under which its new and old file wait. After an exchange, the old file
/// has the draft's name.
pub struct Swap<'a> {
    pub change: &'a Change,
    pub draft: String,
    pub backup: String,
}

pub struct Swaps<'a> {
    pub root: &'a Path,
    pub list: Vec<Swap<'a>>,
    pub cursors: Cursors,
}

/// Two cursors over the workspace, since a rename needs a directory at each end.
pub struct Cursors {
    pub real: Disk,
    pub waiting: Disk,
}

impl<'a> Swaps<'a> {
    pub fn new(root: &'a Path, record: &'a Record) -> Self {
        let changes = &record.changes.changes;
        let changed: HashSet<&str> = changes.iter().map(|change| change.path.as_str()).collect();
        let steps = changes.iter().enumerate().map(|(index, change)| {
            // The nearest directory that is there throughout is on the right file system.
            let dir = path::ancestors(&change.path).find(|dir| !changed.contains(dir)).unwrap_or_default();
            let name =
                |suffix: &str| path::join(dir, &format!("{RESERVED}{}-{index}.{suffix}", record.commit.author.id));
            Swap { change, draft: name("new"), backup: name("old") }
        });
        Self { root, list: steps.collect(), cursors: Cursors { real: Disk::new(root), waiting: Disk::new(root) } }
    }

    /// Does all that takes space or is likely to fail, while no real file differs yet.
    pub fn write_drafts(mut self, syncer: &mut Syncer) -> Result<(), CallError> {
        let mut batch = Batch::of(self.list.len());
        for Swap { change, draft, .. } in self.list.iter().filter(|swap| swap.change.after.is_leaf()) {
            let mut write = || {
                if let Some(source) = &change.moved_from
                    && self.cursors.link(source, draft).is_ok()
                {
                    return Ok(());
                }
                let Some(file) = self.cursors.create(draft, &change.after)? else { return Ok(()) };
                if let Some(time) = change.modified {
                    file.set_modified(time)?;
                }
                if let Some(info) = change.info {
                    info.ownership.hand_over(&file);
                    if let Ok((old, _)) = self.cursors.real.open(&change.path) {
                        os::copy_attributes(&old, &file);
                    }
                }
                batch.add(file, syncer)
            };
            write().map_err(io_failure(&change.path))?;
        }
        batch.finish(syncer).map_err(io_failure("."))
    }

    pub fn apply(mut self, syncer: &mut Syncer) -> Result<(), CallError> {
        for swap in self.list.iter().rev() {
            self.cursors.clear_away(swap).map_err(io_failure(&swap.change.path))?;
        }
        for swap in &self.list {
            self.cursors.put_in_place(swap).map_err(io_failure(&swap.change.path))?;
        }
        self.sync_dirs(syncer).map_err(io_failure("."))
    }

    pub fn sync_dirs(&mut self, syncer: &mut Syncer) -> io::Result<()> {
        let dirs: BTreeSet<&str> = self.list.iter().map(|swap| path::split(&swap.change.path).0).collect();
        let mut batch = Batch::of(dirs.len());
        for dir in dirs {
            if let Some(file) = if_reachable(self.cursors.real.dir(dir).and_then(|dir| dir.open(".")))? {
                batch.add(file.into_std(), syncer)?;
            }
        }
        batch.finish(syncer)
    }
}

impl Cursors {
    /// Removes what is not simply replaced by another file.
    fn clear_away(&mut self, Swap { change, backup, .. }: &Swap<'_>) -> io::Result<()> {
        if change.before.is_dir() {
            self.remove_dir(&change.path)
        } else if change.before.is_leaf() && !change.after.is_leaf() {
            self.require_unchanged(change)?;
            self.set_aside(&change.path, backup)
        } else {
            Ok(())
        }
    }

    fn put_in_place(&mut self, Swap { change, draft, backup }: &Swap<'_>) -> io::Result<()> {
        match &change.after {
            PathState::Absent => Ok(()),
            PathState::Dir { mode } => self.create_dir(&change.path, *mode),
            _ if change.before.is_leaf() => {
                self.require_unchanged(change)?;
                // Either way there is no moment without a file, and the old one keeps a name.
                if self.rename_with(draft, &change.path, Rename::Exchange)? {
                    return Ok(());
                }
                self.link(&change.path, backup).or_else(|_| self.create(backup, &change.before).map(drop))?;
                self.bring_in(draft, &change.path, true)
            }
            _ => self.bring_in(draft, &change.path, false),
        }
    }

    /// Editors take no lock, and writing the drafts took a while.
    fn require_unchanged(&mut self, change: &Change) -> io::Result<()> {
        match (self.real.info(&change.path)?, change.info) {
            (Some(now), Some(then)) if now.stamp.same_content(&then.stamp) => Ok(()),
            _ => Err(Errno::EXIST.into()),
        }
    }

    fn between(
        &mut self,
        real: &str,
        waiting: &str,
        act: impl FnOnce((&Dir, &str), (&Dir, &str)) -> io::Result<()>,
    ) -> io::Result<()> {
        checkpoint()?;
        act(self.real.at(real)?, self.waiting.at(waiting)?)
    }

    fn link(&mut self, real: &str, waiting: &str) -> io::Result<()> {
        self.between(real, waiting, |(dir, name), (to_dir, to_name)| dir.hard_link(name, to_dir, to_name))
    }

    fn set_aside(&mut self, real: &str, waiting: &str) -> io::Result<()> {
        self.between(real, waiting, |(dir, name), (to_dir, to_name)| dir.rename(name, to_dir, to_name))
    }

    pub fn bring_in(&mut self, waiting: &str, real: &str, replace: bool) -> io::Result<()> {
        if !replace && self.rename_with(waiting, real, Rename::NoReplace)? {
            return Ok(());
        }
        if !replace && self.real.info(real)?.is_some() {
            return Err(Errno::EXIST.into());
        }
        self.between(real, waiting, |(to_dir, to_name), (dir, name)| dir.rename(name, to_dir, to_name))
    }

    /// Returns false, having done nothing, on a file system that does not know the flag.
    fn rename_with(&mut self, waiting: &str, real: &str, how: Rename) -> io::Result<bool> {
        checkpoint()?;
        #[cfg(test)]
        if !crate::workspace::tests::faults::HAS_RENAME_FLAGS.get() {
            return Ok(false);
        }
        os::rename(self.waiting.at(waiting)?, self.real.at(real)?, how)
    }

    /// Writes a file or link under a waiting name. Returns the file, if it is one.
    pub fn create(&mut self, waiting: &str, state: &PathState) -> io::Result<Option<File>> {
        checkpoint()?;
        let (dir, name) = self.waiting.at(waiting)?;
        match state {
            PathState::File { bytes, mode } => {
                let mut file = os::create_file_in(dir, name, mode.unwrap_or(0o666))?;
                checkpoint()?;
                file.write_all(bytes)?;
                // The umask has had its say on a mode that is to be kept.
                mode.map_or(Ok(()), |mode| file.set_permissions(os::permissions(mode)))?;
                Ok(Some(file))
            }
            PathState::Link { target } => dir.symlink_contents(target, name).map(|()| None),
            PathState::Absent | PathState::Dir { .. } => Ok(None),
        }
    }

    pub fn create_dir(&mut self, path: &str, mode: Option<u32>) -> io::Result<()> {
        checkpoint()?;
        let (dir, name) = self.real.at(path)?;
        dir.create_dir(name)?;
        let Some(mode) = mode else { return Ok(()) };
        // The owner keeps the access that filling it takes.
        self.real.dir(path)?.open(".")?.into_std().set_permissions(os::permissions(mode | 0o700))
    }

    pub fn remove_dir(&mut self, path: &str) -> io::Result<()> {
        checkpoint()?;
        let (dir, name) = self.real.at(path)?;
        dir.remove_dir(name)?;
        self.real.forget_below(path::split(path).0);
        Ok(())
    }
}
