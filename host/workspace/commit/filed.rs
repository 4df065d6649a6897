//! The records of past commits. A record's name says when it was made, for what, and whether it still stands.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::record::{Purpose, Record};
use super::{Commit, Journal};
use crate::base::error::{During, Error, Result};
use crate::base::files::{create_private_dir, if_present};

pub const UNDONE_SUFFIX: &str = ".undone";
const UNDO_SUFFIX: &str = ".undo";

/// Which calls to show or undo. The default is the last one whose changes still stand.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// The start of each call's id. If there are any, the other fields do not count.
    pub ids: Vec<String>,
    /// Only so many of the latest calls.
    pub last: Option<usize>,
    pub since: Option<Timestamp>,
    pub conversation: Option<String>,
}

impl Selection {
    pub fn ids(ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { ids: ids.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Stands,
    Undone,
    /// It is no call's record but an undo's, kept for `redo`.
    IsAnUndo,
}

pub struct Filed {
    pub path: PathBuf,
    pub id: String,
    pub standing: Standing,
}

impl Filed {
    /// Newest first.
    pub fn all_in(dir: &Path) -> Result<Vec<Self>> {
        let entries = if_present(fs::read_dir(dir)).during("read", dir)?;
        let mut names: Vec<String> =
            entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_unstable_by(|a, b| b.cmp(a));
        Ok(names.iter().filter_map(|name| Self::named(dir, name)).collect())
    }

    fn named(dir: &Path, name: &str) -> Option<Self> {
        let rest = name.split_once('-')?.1;
        let (id, standing) = match (rest.strip_suffix(UNDONE_SUFFIX), rest.strip_suffix(UNDO_SUFFIX)) {
            (Some(id), _) => (id, Standing::Undone),
            (_, Some(id)) => (id, Standing::IsAnUndo),
            _ => (rest, Standing::Stands),
        };
        Some(Self { path: dir.join(name), id: id.into(), standing })
    }
}

/// Names sort by time.
pub fn file_name(commit: &Commit, is_committed: bool) -> String {
    let suffix = match commit.purpose {
        _ if !is_committed => UNDONE_SUFFIX,
        Purpose::Undo { .. } => UNDO_SUFFIX,
        _ => "",
    };
    format!("{:017}-{}{suffix}", commit.time.as_microsecond(), commit.author.id)
}

impl Journal {
    /// The records of calls, newest first.
    pub(super) fn calls(&self) -> Result<Vec<Filed>> {
        let mut all = Filed::all_in(&self.dir)?;
        all.retain(|filed| filed.standing != Standing::IsAnUndo);
        Ok(all)
    }

    /// The id of each call whose changes are kept, newest first, and whether they still stand.
    pub fn ids(&self) -> Result<Vec<(String, bool)>> {
        Ok(self.calls()?.into_iter().map(|filed| (filed.id, filed.standing == Standing::Stands)).collect())
    }

    /// The selected records, newest first. There is at least one.
    pub(super) fn find(&self, selection: &Selection) -> Result<Vec<Filed>> {
        let Selection { ids: starts, last, since, conversation } = selection;
        let mut calls = self.calls()?;
        if starts.is_empty() {
            let is_filtered = since.is_some() || conversation.is_some();
            let matches = |commit: Commit| {
                since.is_none_or(|since| commit.time >= since)
                    && (conversation.is_none() || commit.author.conversation == *conversation)
            };
            calls.retain(|filed| {
                filed.standing == Standing::Stands && (!is_filtered || Record::peek(&filed.path).is_ok_and(matches))
            });
            calls.truncate(last.unwrap_or(if is_filtered { usize::MAX } else { 1 }));
            if calls.is_empty() {
                return Err(Error::NotFound(
                    "there are no changes to show or undo; `toolcell log --changed` lists the calls that made some"
                        .into(),
                ));
            }
            return Ok(calls);
        }
        for start in starts {
            match calls.iter().filter(|filed| filed.id.starts_with(start)).count() {
                0 => {
                    return Err(Error::NotFound(format!(
                        "no changes are kept for {start:?} here; `toolcell log --changed` lists the calls that made some"
                    )));
                }
                1 => {}
                _ => return Err(Error::Invalid(format!("several calls start with {start:?}; give more of the ID"))),
            }
        }
        calls.retain(|filed| starts.iter().any(|start| filed.id.starts_with(start)));
        Ok(calls)
    }

    /// The calls among `ids`, newest first and without their contents.
    pub fn peek(&self, ids: &HashSet<String>) -> Result<Vec<Commit>> {
        let wanted = self.calls()?.into_iter().filter(|filed| ids.contains(&filed.id));
        Ok(wanted.filter_map(|filed| Record::peek(&filed.path).ok()).collect())
    }

    /// Renames the records that a committed undo or redo has reversed. It can be repeated.
    pub(super) fn mark_reversed(&self, purpose: &Purpose) -> Result<()> {
        let (calls, extension, used_undo) = match purpose {
            Purpose::Call | Purpose::ForGood => return Ok(()),
            Purpose::Undo { calls } => (calls, &UNDONE_SUFFIX[1..], None),
            Purpose::Redo { undo, calls } => (calls, "", Some(undo)),
        };
        for Filed { path, id, .. } in Filed::all_in(&self.dir)? {
            if calls.contains(&id) {
                super::checkpoint()
                    .and_then(|()| fs::rename(&path, path.with_extension(extension)))
                    .during("rename", &path)?;
            } else if used_undo == Some(&id) {
                super::checkpoint().and_then(|()| fs::remove_file(&path)).during("remove", &path)?;
            }
        }
        Ok(())
    }

    /// Migrates this project's records out of the directory that version 1 shared between projects.
    pub fn adopt_shared_records(&self, pick_own: impl FnOnce(Vec<String>) -> Vec<String>) -> Result<()> {
        let shared = Filed::all_in(&self.shared_dir())?;
        if shared.is_empty() {
            return Ok(());
        }
        let own = pick_own(shared.iter().map(|filed| filed.id.clone()).collect());
        create_private_dir(&self.dir)?;
        for Filed { path, .. } in shared.iter().filter(|filed| own.contains(&filed.id)) {
            if_present(fs::rename(path, self.dir.join(path.file_name().unwrap_or_default()))).during("move", path)?;
        }
        Ok(())
    }

    /// Takes over the records of the same project under its former path, and its `calls` among those of version 1.
    pub fn take_over(&self, former: &Self, calls: &HashSet<&str>) -> Result<()> {
        let _lock = self.lock()?;
        former.adopt_shared_records(|ids| ids.into_iter().filter(|id| calls.contains(id.as_str())).collect())?;
        for Filed { path, .. } in Filed::all_in(&former.dir)? {
            fs::rename(&path, self.dir.join(path.file_name().unwrap_or_default())).during("move", &path)?;
        }
        Ok(())
    }

    /// Forgets this project's records, and no other's.
    pub fn purge(&self) -> Result<()> {
        let _lock = self.lock()?;
        Filed::all_in(&self.dir)?
            .iter()
            .try_for_each(|filed| fs::remove_file(&filed.path).during("remove", &filed.path))
    }
}
