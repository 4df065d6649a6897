//! Where each tool's private store is.

use std::fs;
use std::path::PathBuf;

use super::{Component, Policy};
use crate::base::error::{During, Result};
use crate::base::files::{create_private_dir, if_present};

pub(super) const STORES_DIR: &str = "stores";

impl Policy {
    /// Worktrees share the main checkout's store, and a person's own tool has one for all projects. The tools
    /// that one folder in `tools/` was built into share that folder's.
    pub fn store_dir(&self, component: &Component<'_>, is_user_tool: bool) -> PathBuf {
        let owner = if is_user_tool { self.user.as_deref() } else { self.main.as_deref() }.unwrap_or(self);
        let folder = [self, owner].into_iter().find_map(|policy| {
            let entry = policy.built_from(component)?;
            Some(PathBuf::from(entry.strip_prefix(policy.places.tools()).ok()?.iter().next()?))
        });
        owner.dir().join(STORES_DIR).join(folder.unwrap_or_else(|| component.name.into()))
    }

    /// Keeps a removed tool's store from the next tool of that name, and returns where it now is.
    pub fn set_store_aside(&self, tool: &str) -> Result<Option<PathBuf>> {
        let store = self.dir().join(STORES_DIR).join(tool);
        if !store.exists() {
            return Ok(None);
        }
        let removed = self.dir().join("removed-stores");
        create_private_dir(&removed)?;
        let place = removed.join(format!("{tool}-{}", jiff::Timestamp::now().as_millisecond()));
        Ok(if_present(fs::rename(&store, &place)).during("move", &store)?.map(|()| place))
    }
}
