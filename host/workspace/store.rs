//! A tool's private store: a second workspace, all its own, with no history.

use std::path::Path;
use std::sync::Arc;

use super::aliases::LinkIndex;
use super::guards::Guards;
use super::{Journal, Rules, Workspace, turn};
use crate::base::error::Result;
use crate::base::files::create_private_dir;
use crate::base::limits::Limits;
use crate::policy::{Grant, Permit};

/// A tool finds its store under this name in the preopened folder.
pub const STORE: &str = ".toolcell-store";

impl Workspace {
    pub fn of_a_store(dir: &Path) -> Result<Self> {
        let root = dir.join("files");
        create_private_dir(&root)?;
        Ok(Self {
            journal: Journal::at(&root, dir.join("journal/records")),
            root,
            host_paths: Vec::new(),
            checkout: None,
            guards: Guards::of_a_store(),
            links: LinkIndex::default(),
            line: turn::Line::default(),
        })
    }

    /// The rules of a store, in which its tool may write anything.
    pub fn open_rules(self: &Arc<Self>, limits: Limits) -> Rules {
        let everything = Grant::Write(".".parse().expect("the pattern is fixed"));
        Rules {
            workspace: self.clone(),
            permit: Arc::new(Permit { grants: [everything].into_iter().collect(), limits, ..Permit::default() }),
            aliases: None,
            scripts: Vec::new(),
            worktrees: Vec::new(),
            spellings: Default::default(),
        }
    }
}
