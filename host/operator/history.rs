//! Past calls, their changes, and undoing them.

use super::Operator;
use crate::base::error::Result;
use crate::history::{Entry, Filter, Page};
use crate::workspace::{ChangeSet, Commit, Journal, Reversal, Selection};

impl Operator {
    /// The calls of every process on this project and workspace, newest first.
    pub fn history(&self, filter: &Filter) -> Result<Vec<Entry>> {
        self.parts().history.expire();
        self.parts().history.find(filter)
    }

    /// Forgets every call, and with them the means to undo them.
    pub fn purge_history(&self) -> Result<()> {
        self.parts().history.purge()
    }

    /// The selected calls, newest first, and what they changed together.
    pub fn changes(&self, selection: &Selection) -> Result<(Vec<Commit>, ChangeSet)> {
        self.journal()?.changes(selection)
    }

    /// Reverses those changes in one commit, unless that would destroy a later edit.
    pub fn undo(&self, selection: &Selection, dry_run: bool) -> Result<Reversal> {
        self.journal()?.undo(selection, dry_run)
    }

    /// Reverses the last undo.
    pub fn redo(&self, dry_run: bool) -> Result<Reversal> {
        self.journal()?.redo(dry_run)
    }

    fn journal(&self) -> Result<&Journal> {
        self.parts().history.expire();
        self.parts().history.journal()
    }

    pub(crate) fn history_page(&self, filter: &Filter, older: Option<i64>) -> Result<Page> {
        self.parts().history.page(filter, older)
    }

    pub(crate) fn history_revision(&self) -> Result<impl PartialEq + Send + use<>> {
        self.parts().history.revision()
    }
}
