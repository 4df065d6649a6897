//! The one place that decides whether a tool may touch a path.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::aliases::Aliases;
use super::disk::{Disk, Info};
use super::guards::Guard;
use super::path::fold;
use super::{Workspace, databases, path};
use crate::base::files::{Stamp, resolve_existing};
use crate::base::ledger::{Refusal, RefusalKind};
use crate::policy::{PathPattern, Permit, Reach};

/// What a tool wants with a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    /// To see that it exists, which is also allowed of the directories on the way to a grant.
    See,
    Read,
    /// To create it as a directory, which is also allowed on the way to a grant to write.
    MakeDir,
    Write,
}

impl Need {
    pub fn writes(self) -> bool {
        matches!(self, Self::MakeDir | Self::Write)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Denial {
    NotGranted,
    /// A file where a glob covers only what might be below a directory of that name.
    NotMatched,
    Guarded(Guard),
    Script,
    OtherWorktree,
    Outside,
    Ambiguous,
    Link,
    Special,
    NotAPath,
}

impl Denial {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NotGranted | Self::NotMatched => Refusal::NOT_GRANTED,
            Self::Guarded(Guard::Hidden) => "it may hold secrets, so it is hidden unless a person names it in a grant",
            Self::Guarded(Guard::ReadOnly) => {
                "other programs execute it, so it is read-only unless a person names it in a grant"
            }
            Self::Guarded(Guard::Sealed) => "no tool may change toolcell.toml, a tool or a tool's sources",
            Self::Guarded(Guard::Private) => "it belongs to toolcell, and no tool may use it",
            Self::Script => "a granted command runs it, so no tool may change it",
            Self::OtherWorktree => "it is in another Git worktree, which only a toolcell started there may change",
            Self::Outside => "it leads outside the workspace",
            Self::Ambiguous => "this could be the workspace's own host path, or the folder of that name inside it",
            Self::Link => "tools cannot create or move links",
            Self::Special => "it is not a regular file or directory",
            Self::NotAPath => {
                "it starts like a home directory, a URL or a drive; give a path relative to the workspace"
            }
        }
    }

    pub fn kind(self) -> RefusalKind {
        match self {
            Self::NotGranted | Self::NotMatched | Self::Guarded(Guard::Hidden | Guard::ReadOnly) => {
                RefusalKind::Grantable
            }
            _ => RefusalKind::Final,
        }
    }

    /// Whether the tool is told that there is no such file.
    pub fn hides(self) -> bool {
        matches!(self, Self::Guarded(Guard::Hidden | Guard::Private) | Self::Special | Self::NotMatched)
    }
}

/// One tool's grants, with the workspace's protections.
pub struct Rules {
    pub(super) workspace: Arc<Workspace>,
    pub(super) permit: Arc<Permit>,
    pub(super) aliases: Option<Arc<Aliases>>,
    pub(super) scripts: Vec<String>,
    pub(super) worktrees: Vec<String>,
    /// Whether the disk takes a path and a grant's spelling of it for the same.
    pub(super) spellings: Mutex<HashMap<[String; 2], bool>>,
}

impl Rules {
    pub(super) fn check(&self, path: &str, need: Need) -> Result<Reach, Denial> {
        if path::is_scratch(path) {
            return Ok(Reach::Covered);
        }
        let grants = &self.permit.grants;
        let patterns = grants.write.iter().chain(grants.read.iter().filter(|_| !need.writes()));
        // libc looks at the root before anything else, whatever is granted.
        let least = if path.is_empty() { Reach::OnTheWay } else { Reach::Outside };
        let mut reach = patterns.map(|pattern| self.reach(pattern, path)).fold(least, Reach::max);
        if reach != Reach::Covered && !need.writes() && self.is_part_of_a_readable_database(path) {
            reach = Reach::Covered;
        }
        let reach = reach.min(self.past_guards(path, need)?);
        match (reach, need) {
            (Reach::Covered, _) | (Reach::OnTheWay, Need::See | Need::MakeDir) => Ok(reach),
            _ => Err(Denial::NotGranted),
        }
    }

    fn is_part_of_a_readable_database(&self, path: &str) -> bool {
        databases::database_of(path).is_some_and(|database| {
            self.check(database, Need::Read).is_ok()
                && databases::is_part_of(&mut Disk::new(self.workspace.root()), path, database)
        })
    }

    /// A grant follows the disk: where that takes `SRC` for `src`, so does a grant of `src`.
    fn reach(&self, pattern: &PathPattern, path: &str) -> Reach {
        let reach = pattern.reach(path);
        if reach != Reach::Outside {
            return reach;
        }
        let (mut granted, mut rest) = (String::new(), path);
        for fixed in pattern.fixed_names().take(path::depth(path)) {
            let (name, below) = rest.split_once('/').unwrap_or((rest, ""));
            if fold(name) != fold(fixed) {
                return Reach::Outside;
            }
            granted = path::join(&granted, fixed);
            rest = below;
        }
        let typed = path[..path.len() - rest.len()].trim_end_matches('/');
        if typed == granted {
            return Reach::Outside;
        }
        let ask_the_disk = || Disk::new(self.workspace.root()).is_one_entry(typed, &granted);
        let is_same = *self.spellings.lock().entry([typed.into(), granted.clone()]).or_insert_with(ask_the_disk);
        if is_same { pattern.reach(&path::join(&granted, rest)) } else { Reach::Outside }
    }

    /// A hard link to a hidden file is hidden too.
    pub(super) fn check_identity(&self, path: &str, stamp: &Stamp) -> Result<(), Denial> {
        let hidden = self.aliases.as_ref().and_then(|aliases| aliases.hidden_file(stamp.inode));
        let Some(hidden) = hidden.filter(|hidden| *hidden != path) else { return Ok(()) };
        let is_same_file = |info: Info| (info.stamp.device, info.stamp.inode) == (stamp.device, stamp.inode);
        let is_linked = Disk::new(self.workspace.root()).info(hidden).ok().flatten().is_some_and(is_same_file);
        if is_linked && self.lift(path, path::depth(path), Need::Read) != Reach::Covered {
            self.past_guards(hidden, Need::Read)?;
        }
        Ok(())
    }

    fn past_guards(&self, path: &str, need: Need) -> Result<Reach, Denial> {
        if need.writes() && self.scripts.iter().any(|script| *script == fold(path)) {
            return Err(Denial::Script);
        }
        if need.writes() && self.worktrees.iter().any(|root| path::below(&fold(path), root).is_some()) {
            return Err(Denial::OtherWorktree);
        }
        let aliases = self.aliases.as_ref().map(|aliases| aliases.of(path)).unwrap_or_default();
        let mut reach = Reach::Covered;
        for name in std::iter::once(path).chain(aliases.iter().map(String::as_str)) {
            for (guard, depth) in self.workspace.guards.on(name, need.writes()) {
                // The same number of names lies below the guarded one, by whichever name we count.
                let own_depth = path::depth(path).saturating_sub(path::depth(name) - depth);
                let lifted = self.lift(name, depth, need).max(self.lift(path, own_depth.max(1), need));
                let is_enough = lifted == Reach::Covered
                    || (lifted == Reach::OnTheWay && matches!(need, Need::See | Need::MakeDir));
                if !is_enough || matches!(guard, Guard::Sealed | Guard::Private) {
                    return Err(Denial::Guarded(guard));
                }
                reach = reach.min(lifted);
            }
        }
        Ok(reach)
    }

    /// How far the literal paths that a person typed reach, of those that spell out `depth` names.
    fn lift(&self, path: &str, depth: usize, need: Need) -> Reach {
        let typed = &self.permit.typed;
        let names_it = |pattern: &&PathPattern| pattern.literal().is_some_and(|literal| path::depth(literal) >= depth);
        let patterns = typed.write.iter().chain(typed.read.iter().filter(|_| !need.writes()));
        patterns.filter(names_it).map(|pattern| self.reach(pattern, path)).fold(Reach::Outside, Reach::max)
    }

    /// Whether a tool may hand this path to a command, which no grant confines.
    pub fn check_argument(&self, relative: &str) -> Result<(), &'static str> {
        let root = self.workspace.root();
        let host = root.join(relative);
        let is_dangling = host.is_symlink() && !host.exists();
        for host in [resolve_existing(&host).ok().filter(|_| !is_dangling), Some(host)] {
            let path = host.and_then(|host| path::from_host(root, &host)).ok_or(Denial::Outside.reason())?;
            self.past_guards(&path, Need::Read).map_err(Denial::reason)?;
            if let Some(stamp) = Stamp::at(&root.join(&path)) {
                self.check_identity(&path, &stamp).map_err(Denial::reason)?;
            }
        }
        Ok(())
    }
}
