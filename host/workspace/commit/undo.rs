//! Showing, undoing and redoing past commits.

use std::collections::BTreeMap;

use super::filed::{Filed, Selection, Standing};
use super::record::{Purpose, Record};
use super::reverse::Plan;
use super::{Author, Commit, Journal, Lock};
use crate::base::digest::random_hex;
use crate::base::error::{CallError, Error, Result};
use crate::workspace::changes::{Change, ChangeSet};

/// What an undo or a redo did, or in a dry run would do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reversal {
    /// The calls that it is about, newest first.
    pub calls: Vec<Commit>,
    pub changes: ChangeSet,
    /// Files that had their old content already, as after `git stash`. Their calls can be undone again.
    pub already_back: Vec<String>,
}

impl Journal {
    /// The selected calls, newest first, and what they changed together.
    pub fn changes(&self, selection: &Selection) -> Result<(Vec<Commit>, ChangeSet)> {
        self.recover()?;
        let (mut commits, mut by_path) = (Vec::new(), BTreeMap::<String, Vec<Change>>::new());
        for filed in self.find(selection)?.iter().rev() {
            let record = Record::open(&filed.path)?;
            commits.insert(0, record.commit);
            for change in record.changes.changes {
                let steps = by_path.entry(change.path.clone()).or_default();
                match steps.last_mut() {
                    Some(earlier) if earlier.after.is_like(&change.before) => earlier.after = change.after,
                    // Something else changed the file in between, and must not show as these calls' doing.
                    _ => steps.push(change),
                }
            }
        }
        let is_one_call = commits.len() == 1;
        let changes =
            by_path.into_values().flatten().filter(|change| is_one_call || !change.before.is_like(&change.after));
        Ok((commits, ChangeSet::new(changes.collect())))
    }

    /// Reverses those changes, as one commit.
    pub fn undo(&self, selection: &Selection, dry_run: bool) -> Result<Reversal> {
        let lock = self.lock()?;
        let mut plan = Plan::new(&self.root);
        let (mut calls, mut undone, mut already_back, mut changes_anything) =
            (Vec::new(), Vec::new(), Vec::new(), false);
        for filed in self.find(selection)? {
            let Record { commit, changes, .. } = Record::open(&filed.path)?;
            let cannot = format!("cannot undo call {} ({})", filed.id, commit.author.tool);
            if !commit.stands {
                return Err(Error::Conflict(format!("{cannot}: it has been undone already")));
            }
            let taken_back = plan.take_back(&changes).map_err(|error| error.within(cannot))?;
            if taken_back.changes_anything && taken_back.already_back.is_empty() {
                undone.push(filed.id);
            }
            changes_anything |= taken_back.changes_anything;
            already_back.extend(taken_back.already_back);
            calls.push(commit);
        }
        if !changes_anything {
            return Err(self.nothing_to_undo(&calls));
        }
        let changes = plan.into_changes().map_err(|error| error.within("cannot undo"))?;
        if !dry_run {
            self.commit_reversal(Purpose::Undo { calls: undone }, &lock, &changes, &calls[0].author)?;
        }
        Ok(Reversal { calls, changes, already_back })
    }

    fn nothing_to_undo(&self, calls: &[Commit]) -> Error {
        let oldest = &calls[calls.len() - 1].author;
        let ids = self.ids().unwrap_or_default();
        let mut earlier = ids.iter().skip_while(|(id, _)| *id != oldest.id).skip(1);
        let hint = earlier
            .find(|(_, stands)| *stands)
            .map(|(id, _)| format!(". `toolcell undo {id}` undoes the call before it"));
        Error::Conflict(format!(
            "nothing to undo: the files are already as they were before call {} ({}). If its changes come back, as \
             from a stash, it can be undone then{}",
            oldest.id,
            oldest.tool,
            hint.unwrap_or_default()
        ))
    }

    /// Reverses the last undo that has not been redone.
    pub fn redo(&self, dry_run: bool) -> Result<Reversal> {
        let lock = self.lock()?;
        let last = Filed::all_in(&self.dir)?.into_iter().find(|filed| filed.standing == Standing::IsAnUndo);
        let last = last.ok_or_else(|| Error::NotFound("nothing to redo: no undo is left to reverse".into()))?;
        let Record { commit, changes, .. } = Record::open(&last.path)?;
        let Purpose::Undo { calls } = commit.purpose else {
            return Err(Error::Damaged(format!("{} is not the record of an undo; remove it", last.path.display())));
        };
        let mut plan = Plan::new(&self.root);
        let taken_back = plan.take_back(&changes).map_err(|error| error.within("cannot redo"))?;
        let changes = plan.into_changes().map_err(|error| error.within("cannot redo"))?;
        let ids = calls.iter().cloned().collect();
        if !dry_run {
            self.commit_reversal(Purpose::Redo { undo: last.id, calls }, &lock, &changes, &commit.author)?;
        }
        Ok(Reversal { calls: self.peek(&ids)?, changes, already_back: taken_back.already_back })
    }

    fn commit_reversal(&self, purpose: Purpose, lock: &Lock, changes: &ChangeSet, author: &Author) -> Result<()> {
        let author = Author { id: random_hex::<6>(), ..author.clone() };
        self.commit_for(purpose, lock, changes.clone(), author).map_err(CallError::from)?;
        Ok(())
    }
}
