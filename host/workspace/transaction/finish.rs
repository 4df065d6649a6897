//! Turns what a transaction has staged into the changes that it amounts to.

use std::collections::BTreeMap;

use super::overlay::{Entry, Node, Written};
use super::witness::FirstLook;
use super::{Staged, Transaction};
use crate::base::digest::Digest;
use crate::base::limits::{Limit, Limits};
use crate::workspace::changes::{Change, ChangeSet, PathState};
use crate::workspace::conflict::{Look, NotCommitted, changed_meanwhile, io_failure};
use crate::workspace::disk::{Info, Kind, if_reachable};
use crate::workspace::path;
use crate::workspace::view::no_wider_than;

/// What a call replaces, removes or moves is kept for undo, up to this many times what it may write.
const KEPT_PER_WRITTEN: u64 = 4;

/// For each path, what is on the disk, and how that looked when it was read.
type OldStates<'a> = BTreeMap<&'a str, (PathState, Option<Info>)>;

impl Transaction {
    /// Fails if anyone else has changed one of the files since the transaction first looked at it.
    pub fn into_changes(self, limits: &Limits) -> Result<ChangeSet, NotCommitted> {
        let staged = &mut *self.0.lock();
        let entries = staged.touched_entries();
        let old_states = staged.old_states(&entries, limits)?;
        let mut changes = Vec::new();
        for (path, Written { entry, tool }) in &entries {
            let (before, info) = old_states[path.as_str()].clone();
            let mut change = Change::new(path, before, info, PathState::Absent);
            change.tool = Some(tool.clone());
            match *entry {
                Entry::Removed => {}
                Entry::Dir { mode, .. } => change.after = PathState::Dir { mode },
                Entry::File(id) => take_content(staged.overlay.node(id), &old_states, &mut change)?,
            }
            if change.does_anything() {
                changes.push(change);
            }
        }
        Ok(ChangeSet::new(changes))
    }
}

impl Staged {
    /// Leaves out scratch space, and files that were only opened for writing.
    fn touched_entries(&mut self) -> BTreeMap<String, Written> {
        let real = self.overlay.all().filter(|(path, _)| !path::is_scratch(path));
        let mut entries: BTreeMap<String, Written> = real.map(|(path, written)| (path, written.clone())).collect();
        entries.retain(|path, written| {
            let Entry::File(id) = written.entry else { return true };
            let node = self.overlay.node(id);
            node.bytes.is_some() || node.origin.as_ref().is_none_or(|(origin, _)| origin != path)
        });
        entries
    }

    fn old_states<'a>(
        &mut self,
        entries: &'a BTreeMap<String, Written>,
        limits: &Limits,
    ) -> Result<OldStates<'a>, NotCommitted> {
        let (mut states, mut outdated, mut kept_bytes) = (OldStates::new(), Vec::new(), 0);
        for (path, written) in entries {
            let info = self.on_disk(path).map_err(io_failure(path))?;
            kept_bytes += info.filter(|info| info.kind == Kind::File).map_or(0, |info| info.stamp.size);
            if kept_bytes > KEPT_PER_WRITTEN * limits.amount(Limit::WrittenMib) as u64 {
                let what = format!(
                    "the files that the tool replaces, removes or moves are over {KEPT_PER_WRITTEN} times what it may \
                     write, too much to keep for undo"
                );
                return Err(limits.exceeded(Limit::WrittenMib, what).into());
            }
            let first = self.witness.first_look(path).copied().unwrap_or_default();
            let state = if_reachable(PathState::read(&mut self.disk, path, info)).map_err(io_failure(path))?;
            // Two calls may well both create the same directory.
            let is_shared_dir = matches!((written.entry, &state), (Entry::Dir { .. }, Some(PathState::Dir { .. })));
            match state {
                Some(state) if is_shared_dir || is_unchanged(first, info, &state) => {
                    states.insert(path, (state, info));
                }
                _ => outdated.push(Look { path: path.clone(), info: first.info }),
            }
        }
        if outdated.is_empty() { Ok(states) } else { Err(NotCommitted::Outdated(outdated)) }
    }
}

fn take_content(node: &mut Node, old_states: &OldStates<'_>, change: &mut Change) -> Result<(), NotCommitted> {
    change.modified = node.chosen_time;
    change.after = match (node.bytes.take(), &node.origin) {
        (None, Some((origin, _))) => {
            change.moved_from = Some(origin.clone());
            old_states.get(origin.as_str()).ok_or_else(|| changed_meanwhile(origin))?.0.clone()
        }
        (bytes, origin) => {
            // A file written beside another and renamed over it takes that one's mode.
            let replaced = change.info.filter(|info| info.kind == Kind::File);
            let model = origin.as_ref().map(|(_, info)| *info).or(replaced);
            let mode = match node.chosen_mode {
                Some(chosen) => Some(replaced.map_or(chosen, |old| no_wider_than(old.ownership.mode, chosen))),
                None => model.map(|info| info.ownership.mode & 0o777),
            };
            PathState::File { bytes: bytes.unwrap_or_default().into(), mode }
        }
    };
    Ok(())
}

fn is_unchanged(first: FirstLook, now: Option<Info>, content: &PathState) -> bool {
    match (first.info, content) {
        (Some(then), PathState::Dir { .. }) => then.kind == Kind::Dir,
        (then, PathState::File { bytes, .. }) => {
            then == now && first.digest.is_none_or(|digest| digest == Digest::of(bytes))
        }
        (then, _) => then == now,
    }
}
