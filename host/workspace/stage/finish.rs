//! Turns a call's staged writes into the changes that they amount to.

use std::collections::BTreeMap;

use super::Stage;
use super::overlay::Entry;
use super::witness::FirstLook;
use crate::base::digest::Digest;
use crate::base::error::CallError;
use crate::base::limits::Limit;
use crate::workspace::changes::{Change, ChangeSet, PathState, conflict, io_failure};
use crate::workspace::disk::{Info, Kind};
use crate::workspace::path;

/// What a call replaces, removes or moves is kept for undo, up to this many times what it may write.
const KEPT_PER_WRITTEN: u64 = 4;

impl Stage {
    /// Fails if anyone else has changed one of the files since the call first looked at it.
    pub fn into_changes(mut self) -> Result<ChangeSet, CallError> {
        let mut entries: BTreeMap<String, Entry> =
            self.overlay.all().filter(|(path, _)| !path::is_scratch(path)).collect();
        entries.retain(|path, entry| {
            let Entry::File(id) = *entry else { return true };
            let node = self.overlay.node(id);
            node.bytes.is_some() || node.origin.as_ref().is_none_or(|(origin, _)| origin != path)
        });

        let mut kept = 0;
        let mut befores = BTreeMap::new();
        for (path, entry) in &entries {
            let info = self.disk.info(path).map_err(io_failure(path))?;
            kept += info.filter(|info| info.kind == Kind::File).map_or(0, |info| info.stamp.size);
            if kept > KEPT_PER_WRITTEN * self.limits().amount(Limit::WrittenMib) as u64 {
                let what = format!(
                    "the files that the tool replaces, removes or moves are over {KEPT_PER_WRITTEN} times what it may write, too much to keep for undo"
                );
                return Err(self.limits().exceeded(Limit::WrittenMib, what));
            }
            let before = PathState::read(&mut self.disk, path, info).map_err(io_failure(path))?;
            let first = self.witness.first_look(path).copied().unwrap_or_default();
            // Two calls may well both create the same directory.
            let is_shared_dir = matches!((entry, &before), (Entry::Dir { .. }, PathState::Dir { .. }));
            if !is_shared_dir && !is_unchanged(first, info, &before) {
                return Err(conflict(path));
            }
            befores.insert(path.as_str(), (before, info));
        }

        let mut changes = Vec::new();
        for (path, entry) in &entries {
            let (before, info) = befores[path.as_str()].clone();
            let mut change = Change::new(path, before, info, PathState::Absent);
            match *entry {
                Entry::Removed => {}
                Entry::Dir { mode, .. } => change.after = PathState::Dir { mode },
                Entry::File(id) => {
                    let node = self.overlay.node(id);
                    change.modified = node.chosen_time;
                    change.after = match (node.bytes.take(), &node.origin) {
                        (None, Some((origin, _))) => {
                            change.moved_from = Some(origin.clone());
                            befores.get(origin.as_str()).ok_or_else(|| conflict(origin))?.0.clone()
                        }
                        (bytes, origin) => {
                            // A file written beside another and renamed over it takes that one's mode.
                            let model =
                                origin.as_ref().map(|(_, info)| *info).or(info.filter(|info| info.kind == Kind::File));
                            PathState::File {
                                bytes: bytes.unwrap_or_default().into(),
                                mode: model.map(|info| info.ownership.mode & 0o777),
                            }
                        }
                    };
                }
            }
            if change.does_anything() {
                changes.push(change);
            }
        }
        Ok(ChangeSet { changes })
    }
}

fn is_unchanged(first: FirstLook, now: Option<Info>, content: &PathState) -> bool {
    match (first.info, now, content) {
        (Some(then), _, PathState::Dir { .. }) => then.kind == Kind::Dir,
        (then, _, PathState::File { bytes, .. }) => {
            then == now && first.digest.is_none_or(|digest| digest == Digest::of(bytes))
        }
        (then, ..) => then == now,
    }
}
