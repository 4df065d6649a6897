//! Past calls, their changes, and undoing them.

use super::Operator;
use crate::base::error::Result;
use crate::base::ledger::Refusal;
use crate::history::{Entry, Filter, Page};
use crate::workspace::{ChangeSet, Commit};

impl Operator {
    /// The calls of every process on this project and workspace, newest first.
    pub fn history(&self, filter: &Filter) -> Result<Vec<Entry>> {
        self.parts().history.find(filter)
    }

    /// What the tools of one file were refused in their last calls, without repeats.
    pub fn recent_refusals(&self, name: &str) -> Result<Vec<Refusal>> {
        let mut entries = Vec::new();
        for tool in self.parts().catalog.siblings(name) {
            entries.extend(self.history(&Filter { tool: Some(tool), refused: true, ..Filter::default() })?);
        }
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.time));
        let mut distinct = Vec::new();
        for refusal in entries.into_iter().flat_map(|entry| entry.refusals) {
            if distinct.len() < 10 && !distinct.contains(&refusal) {
                distinct.push(refusal);
            }
        }
        Ok(distinct)
    }

    /// Forgets every call, and with them the means to undo them.
    pub fn purge_history(&self) -> Result<()> {
        self.parts().history.purge()
    }

    /// What the call whose id starts with `id` changed, or else the last call whose changes stand.
    pub fn changes(&self, id: Option<&str>) -> Result<(Commit, ChangeSet)> {
        self.parts().workspace.journal.changes(id)
    }

    /// Reverses those changes, unless that would destroy a later edit. Returns the call it reversed.
    pub fn undo(&self, id: Option<&str>) -> Result<Commit> {
        self.parts().workspace.journal.undo(id)
    }

    pub(crate) fn history_page(&self, filter: &Filter, older: Option<i64>) -> Result<Page> {
        self.parts().history.page(filter, older)
    }

    pub(crate) fn history_revision(&self) -> Result<impl PartialEq + Send + use<>> {
        self.parts().history.revision()
    }
}
