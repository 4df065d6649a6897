//! Works out the changes that take back past commits, and keep whatever was edited since.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use similar::TextMerge;

use crate::base::error::{During, Error, Result};
use crate::workspace::changes::{Change, ChangeSet, PathState};
use crate::workspace::diff::comparable_text;
use crate::workspace::disk::{Disk, Kind};
use crate::workspace::path::{self, fold};

/// A file that has grown by more than this since is not read, let alone merged.
const MAX_GROWTH_BYTES: u64 = 64 << 20;

pub struct Plan {
    disk: Disk,
    /// From what is on the disk to what will be.
    changes: BTreeMap<String, Change>,
    /// The planned paths, by their folded form.
    spellings: HashMap<String, String>,
}

/// What taking back one commit comes to.
#[derive(Default)]
pub struct TakenBack {
    pub changes_anything: bool,
    /// The files that have their old content already. A stash or another branch may hold the new one.
    pub already_back: Vec<String>,
}

impl Plan {
    pub fn new(root: &Path) -> Self {
        Self { disk: Disk::new(root), changes: BTreeMap::new(), spellings: HashMap::new() }
    }

    /// Commits must come newest first.
    pub fn take_back(&mut self, made: &ChangeSet) -> Result<TakenBack> {
        let mut outcome = TakenBack::default();
        // Removals come last: on a disk that ignores case, what is at `a.txt` may be the new `A.txt`.
        let (removals, others): (Vec<_>, Vec<_>) =
            made.changes.iter().partition(|change| change.after == PathState::Absent);
        for made in others.into_iter().chain(removals) {
            let planned = self.planned(made)?;
            let restored = restored(made, &planned.after).ok_or_else(|| in_the_way(&made.path, "has been changed"))?;
            if !restored.is_like(&planned.after) || made.before.is_like(&made.after) {
                outcome.changes_anything = true;
                planned.after = restored;
            } else if made.before.is_leaf() {
                outcome.already_back.push(made.path.clone());
            }
        }
        Ok(outcome)
    }

    /// The planned change of the path that `made` is about. A new one changes nothing yet.
    fn planned(&mut self, made: &Change) -> Result<&mut Change> {
        let mut path = made.path.clone();
        if !self.changes.contains_key(&path) {
            let folded = fold(&path).into_owned();
            let same_entry = self.spellings.get(&folded).filter(|other| self.disk.is_one_entry(&path, other)).cloned();
            match same_entry {
                Some(other) if made.after != PathState::Absent => path = other,
                Some(_) => {
                    self.changes.insert(path.clone(), Change::new(&path, PathState::Absent, None, PathState::Absent));
                }
                None => {
                    let unchanged = self.read(made)?;
                    self.changes.insert(path.clone(), unchanged);
                    self.spellings.insert(folded, path.clone());
                }
            }
        }
        Ok(self.changes.get_mut(&path).expect("it was found or inserted above"))
    }

    fn read(&mut self, Change { path, before, after, .. }: &Change) -> Result<Change> {
        let info = self.disk.info(path).during("read", path)?;
        let known_size = before.bytes().into_iter().chain(after.bytes()).map(|bytes| bytes.len() as u64).max();
        if info.is_some_and(|info| {
            info.kind == Kind::Other || info.stamp.size > known_size.unwrap_or(0) + MAX_GROWTH_BYTES
        }) {
            return Err(in_the_way(path, "has been changed"));
        }
        let state = PathState::read(&mut self.disk, path, info).during("read", path)?;
        Ok(Change::new(path, state.clone(), info, state))
    }

    /// Fails where a directory that is to go holds something new, or one that is needed has gone.
    pub fn into_changes(mut self) -> Result<ChangeSet> {
        self.changes.retain(|_, change| change.does_anything());
        for Change { path, before, after, .. } in self.changes.values() {
            if before.is_dir() {
                for (name, _) in self.disk.list(path).during("read", path)? {
                    let child = path::join(path, &name);
                    let planned =
                        self.changes.get(&child).or_else(|| self.changes.get(self.spellings.get(&*fold(&child))?));
                    if planned.is_none_or(|planned| planned.after != PathState::Absent) {
                        return Err(in_the_way(&child, "has been added"));
                    }
                }
            }
            let parent = path::split(path).0;
            let has_parent = match self.changes.get(parent) {
                Some(planned) => planned.after.is_dir(),
                None => self.disk.dir(parent).is_ok(),
            };
            if *after != PathState::Absent && !has_parent {
                return Err(in_the_way(parent, "has been removed"));
            }
        }
        Ok(ChangeSet::new(self.changes.into_values().collect()))
    }
}

/// What `now` becomes without the change that was `made`. `None` if a later edit overlaps that change.
fn restored(Change { before, after, .. }: &Change, now: &PathState) -> Option<PathState> {
    let mut restored = if now.is_like(after) {
        before.clone()
    } else if now.is_like(before) {
        return Some(now.clone());
    } else {
        merged(after, now, before)?
    };
    if let (
        PathState::File { mode, .. },
        PathState::File { mode: made_mode, .. },
        PathState::File { mode: now_mode, .. },
    ) = (&mut restored, after, now)
        && (mode == made_mode || made_mode.is_none())
    {
        // The commit did not change the mode, so whatever it is now stays.
        *mode = *now_mode;
    }
    Some(restored)
}

/// Applies to `now` the line edits that lead from `after` back to `before`.
fn merged(after: &PathState, now: &PathState, before: &PathState) -> Option<PathState> {
    let PathState::File { mode, .. } = before else { return None };
    let [base, ours, theirs] = [after, now, before].map(|state| comparable_text(state.bytes()?));
    let merge = TextMerge::from_lines(base?, ours?, theirs?);
    (!merge.is_conflicted()).then(|| PathState::File { bytes: merge.to_string().into(), mode: *mode })
}

fn in_the_way(path: &str, what: &str) -> Error {
    Error::Conflict(format!(
        "{path:?} {what} since, and that would be lost. Nothing was changed; undo later calls first, or mend it by \
         hand from `toolcell diff`"
    ))
}
