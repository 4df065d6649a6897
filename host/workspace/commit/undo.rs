//! The filed records: finding, reversing and forgetting them.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::record::{Record, UNDONE_SUFFIX};
use super::{Author, Commit, Journal};
use crate::base::digest::random_hex;
use crate::base::error::{During, Error, Result};
use crate::base::files::if_present;
use crate::workspace::changes::{Change, ChangeSet, PathState};
use crate::workspace::disk::{Disk, Kind};
use crate::workspace::path;

const KEEP_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const KEEP_COUNT: usize = 1000;
const KEEP_BYTES: u64 = 1 << 30;

struct Filed {
    path: PathBuf,
    id: String,
    stands: bool,
}

impl Journal {
    /// Newest first.
    fn filed(&self) -> Result<Vec<Filed>> {
        let entries = if_present(fs::read_dir(&self.dir)).during("read", &self.dir)?;
        let mut names: Vec<String> =
            entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_unstable_by(|a, b| b.cmp(a));
        let parse = |name: &String| {
            let id = name.split_once('-')?.1;
            let stands = !id.ends_with(UNDONE_SUFFIX);
            Some(Filed { path: self.dir.join(name), id: id.trim_end_matches(UNDONE_SUFFIX).into(), stands })
        };
        Ok(names.iter().filter_map(parse).collect())
    }

    /// The id of each call whose changes are kept, and whether they still stand.
    pub fn ids(&self) -> Result<Vec<(String, bool)>> {
        Ok(self.filed()?.into_iter().map(|filed| (filed.id, filed.stands)).collect())
    }

    /// The record whose id starts with `id`, or else the last one that still stands.
    fn find(&self, id: Option<&str>) -> Result<PathBuf> {
        let mut matches =
            self.filed()?.into_iter().filter(|filed| id.map_or(filed.stands, |id| filed.id.starts_with(id)));
        match (matches.next(), id) {
            (None, None) => {
                Err(Error::invalid("no call's changes stand in this workspace; `toolcell log` lists the calls"))
            }
            (None, Some(id)) => Err(Error::invalid(format!(
                "no changes are kept for {id:?} in this workspace; `toolcell log --changed` lists the calls that made some"
            ))),
            (Some(_), Some(id)) if matches.next().is_some() => {
                Err(Error::invalid(format!("several calls start with {id:?}; give more of the ID")))
            }
            (Some(filed), _) => Ok(filed.path),
        }
    }

    /// The calls among `ids`, without their contents.
    pub fn peek(&self, ids: &HashSet<String>) -> Result<Vec<Commit>> {
        let wanted = self.filed()?.into_iter().filter(|filed| ids.contains(&filed.id));
        Ok(wanted.filter_map(|filed| Record::peek(&filed.path).ok()).collect())
    }

    pub fn changes(&self, id: Option<&str>) -> Result<(Commit, ChangeSet)> {
        self.recover()?;
        Record::open(&self.find(id)?).map(|record| (record.commit, record.changes))
    }

    /// Reverses a call's changes, as a commit of its own. Returns that call's commit.
    pub fn undo(&self, id: Option<&str>) -> Result<Commit> {
        let _lock = self.lock()?;
        let Record { commit, changes, .. } = Record::open(&self.find(id)?)?;
        let Author { id, tool, digest } = commit.author.clone();
        let cannot = |cause: &dyn std::fmt::Display| Error::invalid(format!("cannot undo call {id} ({tool}): {cause}"));
        if !commit.stands {
            return Err(cannot(&"it has been undone already"));
        }
        let reversed = self.reversed(&changes).map_err(|error| cannot(&error))?;
        let author = Author { id: random_hex::<6>(), tool: tool.clone(), digest };
        self.commit_locked(reversed, author, Some(id.clone())).map_err(|error| cannot(&error.message))?;
        Ok(commit)
    }

    fn reversed(&self, made: &ChangeSet) -> Result<ChangeSet> {
        let mut disk = Disk::new(&self.root);
        let paths: HashSet<&str> = made.changes.iter().map(|change| change.path.as_str()).collect();
        let in_the_way = |path: &str, what: &str| {
            Error::invalid(format!(
                "{path:?} {what} since, and that would be lost. Nothing was changed; undo later calls first, or mend it by hand from `toolcell diff`"
            ))
        };
        let mut changes = Vec::new();
        for Change { path, before, after, .. } in &made.changes {
            let info = disk.info(path).during("read", path)?;
            if !after.is_on_disk(&mut disk, path, info).during("read", path)? {
                if before.is_on_disk(&mut disk, path, info).during("read", path)? {
                    continue;
                }
                return Err(in_the_way(path, "has been changed"));
            }
            let children = if after.is_dir() { disk.list(path).during("read", path)? } else { Vec::new() };
            if let Some(added) =
                children.iter().map(|(name, _)| path::join(path, name)).find(|child| !paths.contains(child.as_str()))
            {
                return Err(in_the_way(&added, "has been added"));
            }
            let parent = path::split(path).0;
            if !paths.contains(parent)
                && disk.info(parent).during("read", parent)?.is_none_or(|info| info.kind != Kind::Dir)
            {
                return Err(in_the_way(parent, "has been removed"));
            }
            let mut restored = before.clone();
            if let (PathState::File { mode, .. }, PathState::File { mode: after_mode, .. }) = (&mut restored, after)
                && mode == after_mode
            {
                // The call did not change the mode, so whatever it is now stays.
                *mode = info.map(|info| info.ownership.mode & 0o777);
            }
            changes.push(Change::new(path, after.clone(), info, restored));
        }
        Ok(ChangeSet { changes })
    }

    pub(super) fn mark_undone(&self, id: &str) -> Result<()> {
        let Some(Filed { path, .. }) = self.filed()?.into_iter().find(|filed| filed.stands && filed.id == id) else {
            return Ok(());
        };
        super::checkpoint()
            .and_then(|()| fs::rename(&path, format!("{}{UNDONE_SUFFIX}", path.display())))
            .during("rename", &path)
    }

    /// Forgets the oldest records beyond the bounds, though never the newest.
    pub fn prune(&self) -> Result<()> {
        let mut bytes = 0;
        for (index, filed) in self.filed()?.iter().enumerate() {
            let Ok(metadata) = filed.path.metadata() else { continue };
            bytes += metadata.len();
            let is_old = metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEEP_FOR));
            if index > 0 && (index >= KEEP_COUNT || bytes > KEEP_BYTES || is_old) {
                if_present(fs::remove_file(&filed.path)).during("remove", &filed.path)?;
            }
        }
        Ok(())
    }

    pub fn purge(&self) -> Result<()> {
        let _lock = self.lock()?;
        self.filed()?.iter().try_for_each(|filed| fs::remove_file(&filed.path).during("remove", &filed.path))
    }
}
