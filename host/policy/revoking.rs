//! Takes approvals back, from every file that they could reach this project from.

use std::path::{Path, PathBuf};

use super::approvals::{Approval, Approvals, user_tool_key};
use super::settings::SettingsFile;
use super::store::approval_files;
use super::{Grant, Grants, Policy};
use crate::base::error::{Error, Result};
use crate::base::files::{load_json, lock_briefly_held, paths_in, save_json};
use crate::base::text::join;

impl Policy {
    /// Takes back all that a tool was granted. Returns whether it had an approval.
    pub fn revoke(&self, tool: &str) -> Result<bool> {
        let mut had_approval = false;
        for (path, key) in self.approvals_of(tool) {
            had_approval |= edit(&path, |approvals| approvals.tools.remove(&key).is_some())?;
        }
        Ok(had_approval | self.revoke_in_all_projects(tool)?)
    }

    /// The paths and commands of one of the person's own tools are approved in each project.
    pub(super) fn revoke_in_all_projects(&self, tool: &str) -> Result<bool> {
        let user_tools = self.user.as_ref().map_or(&self.places, |user| &user.places).tools();
        if !user_tools.join(format!("{tool}.wasm")).exists() {
            return Ok(false);
        }
        let mut had_approval = false;
        for dir in paths_in(&self.places.all_projects_data()).filter(|dir| self.user.is_some() || dir != self.dir()) {
            for path in approval_files(&dir) {
                had_approval |= edit(&path, |approvals| approvals.tools.remove(&user_tool_key(tool)).is_some())?;
            }
        }
        Ok(had_approval)
    }

    /// Takes back these grants alone. Each must be one that the tool has, as it was granted.
    /// Returns the wider grants that still cover one of them.
    pub fn revoke_grants(&self, tool: &str, revoked: &[Grant]) -> Result<Vec<Grant>> {
        let listed = self.current().table(tool).items();
        let mut held = self.held_anywhere(tool)?;
        let narrowed = listed.iter().filter(|grant| grant.is_within(&held) && !held.contains(grant));
        held.extend(narrowed.cloned().collect::<Vec<_>>());
        if let Some(unknown) = revoked.iter().find(|grant| !held.contains(grant)) {
            let others =
                if held.is_empty() { "It has no grants".into() } else { format!("It may {}", join(&held, "; ")) };
            return Err(Error::NotFound(format!("{tool} has no grant to {unknown}, so nothing was revoked. {others}")));
        }
        for (path, key) in self.approvals_of(tool) {
            edit(&path, |approvals| {
                let Some(approval) = approvals.tools.get_mut(&key) else { return false };
                take_back(approval, revoked, &listed);
                true
            })?;
        }
        let mut left = self.held_anywhere(tool)?;
        left.retain(|grant| revoked.iter().any(|revoked| grant.covers(revoked)));
        Ok(left)
    }

    fn held_anywhere(&self, tool: &str) -> Result<Vec<Grant>> {
        let mut held = Grants::default();
        for (path, key) in self.approvals_of(tool) {
            let approval = load_json::<Approvals>(&path)?.tools.remove(&key).unwrap_or_default();
            held.extend(approval.grants.items().into_iter().filter(Grant::is_access));
        }
        Ok(held.items())
    }

    /// Removes these grants from a tool's table, or with `None` all of them. Its settings stay.
    pub fn remove_from_settings(&self, tool: &str, grants: Option<&[Grant]>) -> Result<()> {
        let policy = self.user.as_deref().filter(|_| self.current().is_user_tool(tool)).unwrap_or(self);
        let _lock = policy.lock()?;
        let file = SettingsFile::read(&policy.places)?;
        if !file.parse()?.tools.contains_key(tool) && self.current().tool_names().any(|name| name == tool) {
            return Err(Error::NotFound(format!("{tool} has its table in the main checkout; run this there")));
        }
        file.remove_grants(tool, grants)
    }

    /// Each file that may hold an approval of `tool`, with its name there. Checkouts of one repository are revoked together.
    fn approvals_of(&self, tool: &str) -> Vec<(PathBuf, String)> {
        let mut found = Vec::new();
        for places in self.places.in_all_checkouts() {
            let path = Self::alone(&places).approvals_path;
            found.extend([(path.clone(), tool.into()), (path, user_tool_key(tool))]);
        }
        found.extend(self.user.iter().map(|user| (user.approvals_path.clone(), tool.into())));
        found
    }
}

fn take_back(approval: &mut Approval, revoked: &[Grant], listed: &[Grant]) {
    // A wide approval that the table has narrowed since would go on covering what is revoked.
    let is_in_effect = |grant: &Grant| listed.contains(grant) || approval.personal.items().contains(grant);
    let mut dropped = approval.grants.items();
    dropped.retain(|grant| {
        revoked.contains(grant) || (!is_in_effect(grant) && revoked.iter().any(|revoked| grant.covers(revoked)))
    });
    approval.grants.retain(|grant| !dropped.contains(grant));
    let stays = |grant: &&Grant| grant.is_within(&dropped) && !revoked.contains(grant);
    approval.grants.extend(listed.iter().filter(stays).cloned());
    for list in [&mut approval.personal, &mut approval.typed, &mut approval.inherited] {
        list.retain(|grant| !revoked.contains(grant));
    }
    approval.declined.extend(revoked.iter().cloned());
}

/// `change` returns whether it changed anything, and so does this.
fn edit(path: &Path, change: impl FnOnce(&mut Approvals) -> bool) -> Result<bool> {
    if !path.exists() {
        return Ok(false);
    }
    let _lock = lock_briefly_held(&path.with_file_name("lock"))?;
    let mut approvals: Approvals = load_json(path)?;
    let has_changed = change(&mut approvals);
    if has_changed {
        save_json(path, &approvals)?;
    }
    Ok(has_changed)
}
