//! The one place that decides whether a tool may touch a path.

use std::sync::Arc;

use super::aliases::Aliases;
use super::guards::{Guard, fold};
use super::{Workspace, path};
use crate::base::files::resolve_existing;
use crate::base::ledger::RefusalKind;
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
    Outside,
    Ambiguous,
    Link,
    Special,
}

impl Denial {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NotGranted | Self::NotMatched => "not granted",
            Self::Guarded(Guard::Hidden) => "it may hold secrets, so it is hidden unless a person names it in a grant",
            Self::Guarded(Guard::ReadOnly) => {
                "other programs execute it, so it is read-only unless a person names it in a grant"
            }
            Self::Guarded(Guard::Sealed) => "no tool may change toolcell.toml, a tool or a tool's sources",
            Self::Guarded(Guard::Private) => "it belongs to toolcell, and no tool may use it",
            Self::Script => "a granted command runs it, so no tool may change it",
            Self::Outside => "it leads outside the workspace",
            Self::Ambiguous => "this could be the workspace's own host path, or the folder of that name inside it",
            Self::Link => "tools cannot create or move links",
            Self::Special => "it is not a regular file or directory",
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
        let reach =
            patterns.map(|pattern| pattern.reach(path)).fold(least, Reach::max).min(self.past_guards(path, need)?);
        match (reach, need) {
            (Reach::Covered, _) | (Reach::OnTheWay, Need::See | Need::MakeDir) => Ok(reach),
            _ => Err(Denial::NotGranted),
        }
    }

    fn past_guards(&self, path: &str, need: Need) -> Result<Reach, Denial> {
        if need.writes() && self.scripts.iter().any(|script| *script == fold(path)) {
            return Err(Denial::Script);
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
        patterns.filter(names_it).map(|pattern| pattern.reach(path)).fold(Reach::Outside, Reach::max)
    }

    /// Whether a tool may hand this path to a command, which no grant confines.
    pub fn check_argument(&self, relative: &str) -> Result<(), &'static str> {
        let root = self.workspace.root();
        let host = root.join(relative);
        let is_dangling = host.is_symlink() && !host.exists();
        for host in [resolve_existing(&host).ok().filter(|_| !is_dangling), Some(host)] {
            let path = host.and_then(|host| path::from_host(root, &host)).ok_or(Denial::Outside.reason())?;
            self.past_guards(&path, Need::Read).map_err(Denial::reason)?;
        }
        Ok(())
    }
}
