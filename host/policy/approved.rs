//! Whether a person has said yes to a tool's bytes, which even a tool without needs may wait for.

use super::{Grant, Grants, Snapshot, Subject};

impl Snapshot {
    pub fn is_approved(&self, subject: &Subject<'_>) -> bool {
        // A no is stored too. It grants nothing, and always declines something that widens.
        self.approval(subject.name).filter(|approval| approval.digest == subject.digest).is_some_and(|approval| {
            approval.grants != Grants::default()
                || approval.own_source.is_some()
                || !approval.declined.items().iter().any(Grant::widens)
        })
    }
}
