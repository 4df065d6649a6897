//! The files that tools work on: path rules, transactions, each tool's view of one, and the commit that makes them real.
//!
//! Paths here are relative to the workspace, separated by `/`, with no `.` or `..`. The workspace
//! itself is the empty string.

mod aliases;
mod changes;
mod commit;
mod conflict;
mod databases;
mod diff;
mod disk;
mod entries;
mod guards;
mod path;
mod protected;
mod rules;
mod store;
#[cfg(test)]
mod tests;
mod transaction;
mod turn;
mod view;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use changes::{ChangeKind, ChangeSet, FileChange};
pub use commit::{Author, Commit, Journal, Reversal, Selection};
pub use conflict::{Look, NotCommitted};
pub use disk::Kind;
pub use entries::{holds_extensions, is_of_a_server, tool_entry};
pub use path::SCRATCH;
pub use rules::Rules;
pub use store::STORE;
pub use transaction::Transaction;
pub use turn::CommitTurn;
pub use view::{Access, FsError, FsResult, Handle, Lookout, OpenMode, PathsRead, Stat, View};

use crate::base::home::Places;
use crate::base::repository::Checkout;
use crate::base::threads::off_thread;
use crate::policy::{Grant, Permit, Snapshot};
use aliases::LinkIndex;
use guards::{Guard, Guards};

/// What all calls in one workspace share.
pub struct Workspace {
    root: PathBuf,
    /// The root and its aliases, the longest first.
    host_paths: Vec<String>,
    checkout: Option<Checkout>,
    guards: Guards,
    links: LinkIndex,
    line: turn::Line,
    pub journal: Journal,
}

impl Workspace {
    pub fn new(places: &Places) -> Self {
        let all = places.workspace_aliases.iter().chain([&places.workspace]);
        let mut host_paths: Vec<String> = all.filter_map(|path| path.to_str().map(String::from)).collect();
        host_paths.sort_by_key(|path| std::cmp::Reverse(path.len()));
        Self {
            host_paths,
            line: turn::Line::default(),
            root: places.workspace.clone(),
            checkout: Checkout::containing(&places.workspace),
            guards: Guards::new(places),
            links: LinkIndex::default(),
            journal: Journal::new(places),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether a relative path is one of those that may hold secrets.
    pub fn hides(&self, path: &str) -> bool {
        self.guards.on(path, false).iter().any(|(guard, _)| *guard == Guard::Hidden)
    }

    /// What a person should know of a grant that names a protected path.
    pub fn remark_on(&self, grant: &Grant, is_typed: bool) -> Option<String> {
        let (Grant::Read(pattern) | Grant::Write(pattern)) = grant else { return None };
        let guards = self.guards.on(&pattern.to_string().replace('*', ""), matches!(grant, Grant::Write(_)));
        let effect = match guards.last()?.0 {
            Guard::Sealed | Guard::Private => "is out of every tool's reach, so this grants nothing there",
            _ if !is_typed || pattern.literal().is_none() => {
                "stays protected: only a literal path, typed in a flag, lifts that"
            }
            Guard::Hidden => "is normally hidden, because it may hold secrets",
            Guard::ReadOnly => "is normally read-only, because other programs execute it unasked",
        };
        Some(format!("{pattern} {effect}."))
    }

    /// [`Self::rules`], on another thread where they might take long.
    pub async fn rules_without_blocking(self: &Arc<Self>, permit: &Arc<Permit>, snapshot: &Arc<Snapshot>) -> Rules {
        if !(needs_links(permit) && self.links.is_slow()) {
            return self.rules(permit, snapshot);
        }
        let (workspace, permit, snapshot) = (self.clone(), permit.clone(), snapshot.clone());
        off_thread(move || workspace.rules(&permit, &snapshot)).await
    }

    /// The path rules for one call, as of now.
    pub fn rules(self: &Arc<Self>, permit: &Arc<Permit>, snapshot: &Snapshot) -> Rules {
        let aliases = needs_links(permit).then(|| self.links.current(&self.root, &self.guards));
        let commands = snapshot.approved_commands().filter(|_| !permit.grants.write.is_empty());
        Rules {
            scripts: guards::scripts(&self.root, commands),
            worktrees: if permit.grants.write.is_empty() { Vec::new() } else { self.worktrees_below() },
            workspace: self.clone(),
            permit: permit.clone(),
            aliases,
            spellings: Default::default(),
        }
    }

    /// The folded paths of the repository's other worktrees that lie within this workspace.
    fn worktrees_below(&self) -> Vec<String> {
        let roots = self.checkout.iter().flat_map(Checkout::linked_roots).filter(|root| *root != self.root);
        roots.filter_map(|root| Some(path::fold(&path::from_host(&self.root, &root)?).into_owned())).collect()
    }
}

fn needs_links(permit: &Permit) -> bool {
    permit.grants.has_files() || !permit.grants.run.is_empty()
}
