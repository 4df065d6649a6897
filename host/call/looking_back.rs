//! The history as a page that stays open needs it. All of these wait for the disk.

use super::Project;
use crate::base::error::Result;
use crate::history::{Filter, Page};

impl Project {
    pub(crate) fn history_page(&self, filter: &Filter, older: Option<i64>) -> Result<Page> {
        self.0.history.page(filter, older)
    }

    pub(crate) fn history_revision(&self) -> Result<impl PartialEq + Send + use<>> {
        self.0.history.revision()
    }

    /// What a call changed, without the secrets that its files may hold.
    pub(crate) fn scrubbed_diff(&self, id: &str) -> Result<String> {
        let mut diff = self.changes(Some(id))?.1.diff();
        self.0.network.scrubber(&self.0.policy.current()).text(&mut diff);
        Ok(diff)
    }
}
