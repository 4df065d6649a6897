//! Turns the path that a tool wrote into the file that it means, and applies the rules on the way.

use std::borrow::Cow;
use std::path::Path;

use super::{Access, FsError, FsResult, Handle, Open};
use crate::base::limits::Limit;
use crate::base::os::Errno;
use crate::policy::Reach;
use crate::workspace::disk::{Info, Kind};
use crate::workspace::path::{self, MAX_LINKS_FOLLOWED, RESERVED, ROOT_ALIAS, SCRATCH};
use crate::workspace::rules::{Denial, Need};
use crate::workspace::transaction::overlay::{Entry, NodeId};

const MAX_PATH_BYTES: usize = 4096;
const MAX_NAME_BYTES: usize = 255;
/// Each level of the directory in use holds a descriptor.
const MAX_DEPTH: usize = 128;

/// What is at a path, as the call sees it.
#[derive(Clone, Copy)]
pub(super) enum Found {
    Nothing,
    OnDisk(Info),
    StagedDir { id: NodeId, mode: Option<u32> },
    StagedFile(NodeId),
}

impl Found {
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Nothing => None,
            Self::OnDisk(info) => Some(info.kind),
            Self::StagedDir { .. } => Some(Kind::Dir),
            Self::StagedFile(_) => Some(Kind::File),
        }
    }
}

/// A path free of links whose directory exists, and that the rules allow.
pub(super) struct Resolved {
    pub path: String,
    pub found: Found,
    /// It was written with a trailing slash.
    pub must_be_dir: bool,
}

/// Why resolving stopped. A refusal is not yet reported, so that a caller can probe quietly.
pub(super) enum Unresolved {
    Refused(String, Denial),
    Failed(FsError),
}

impl<E: Into<FsError>> From<E> for Unresolved {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Access<'_> {
    pub(super) fn resolve(&mut self, base: Handle, typed: &str, follow: bool, need: Need) -> FsResult<Resolved> {
        self.try_resolve(base, typed, follow, need).map_err(|stop| match stop {
            Unresolved::Refused(path, denial) => self.refuse(&path, need, denial),
            Unresolved::Failed(error) => error,
        })
    }

    pub(super) fn try_resolve(
        &mut self,
        base: Handle,
        typed: &str,
        follow: bool,
        need: Need,
    ) -> Result<Resolved, Unresolved> {
        if typed.len() > MAX_PATH_BYTES {
            return Err(Errno::NAMETOOLONG.into());
        }
        if typed.is_empty() || typed.contains('\0') {
            return Err(if typed.is_empty() { Errno::NOENT } else { Errno::INVAL }.into());
        }
        let mut current = self.dir_path(base)?.to_owned();
        let relative = if base == Handle::ROOT { self.without_root_prefix(typed)? } else { typed };
        if relative.starts_with('/') {
            return Err(Unresolved::Refused(typed.into(), Denial::Outside));
        }
        let mut must_be_dir = names_a_dir(relative);
        // The names still to walk, the next one last.
        let mut ahead: Vec<Cow<'_, str>> = names(relative).rev().map(Cow::from).collect();
        let mut links_followed = 0;

        while let Some(name) = ahead.pop() {
            if name == ".." {
                // Or `secret/../granted` would tell whether `secret` exists.
                self.allowed(&current, Need::See)?;
                current = path::lexical(&current, [".."])
                    .ok_or_else(|| Unresolved::Refused(typed.into(), Denial::Outside))?;
                continue;
            }
            let next = path::join(&current, &name);
            check_length(&next)?;
            let next = self.staged.spell(next);
            if !ahead.is_empty() && self.is_plain_dir(&next) {
                current = next;
                continue;
            }
            // The rules come before the disk, so that no error tells anything about a refused path.
            let as_named =
                path::lexical(&next, ahead.iter().rev().map(|name| &**name).take_while(|name| *name != ".."))
                    .unwrap_or_default();
            let climbs = ahead.iter().any(|name| name == "..");
            let reach = self.allowed(&as_named, if climbs { Need::See } else { need })?;
            let found = self.find(&next)?;
            match found.kind() {
                Some(Kind::Link) if follow || must_be_dir || !ahead.is_empty() => {
                    links_followed += 1;
                    if links_followed > MAX_LINKS_FOLLOWED {
                        return Err(Errno::LOOP.into());
                    }
                    let (start, target) = self.link_target(&next)?;
                    must_be_dir |= ahead.is_empty() && names_a_dir(&target);
                    ahead.extend(names(&target).rev().map(|name| Cow::from(name.to_owned())));
                    current = start;
                }
                Some(Kind::Other) => return Err(Unresolved::Refused(next, Denial::Special)),
                Some(Kind::File | Kind::Link) if reach != Reach::Covered => {
                    return Err(Unresolved::Refused(as_named, Denial::NotMatched));
                }
                Some(Kind::File) if must_be_dir || !ahead.is_empty() => return Err(Errno::NOTDIR.into()),
                _ if ahead.is_empty() => return Ok(Resolved { path: next, found, must_be_dir }),
                Some(_) => current = next,
                None => return Err(Errno::NOENT.into()),
            }
        }
        self.allowed(&current, need)?;
        Ok(Resolved { found: self.find(&current)?, path: current, must_be_dir })
    }

    /// A shortcut for a tool that only reads: the path and identity of a readable regular file that
    /// `typed` names plainly, in a directory that was just listed.
    pub(super) fn just_listed(&mut self, base: Handle, typed: &str) -> Option<(String, (u64, u64))> {
        if self.staged.witness.is_active {
            return None;
        }
        let relative = if base == Handle::ROOT { self.without_root_prefix(typed).ok()? } else { typed };
        // A listed directory's path has no link, `.` or `..` in it, so no other path can equal it.
        let path = path::join(self.dir_path(base).ok()?, relative);
        let identity =
            self.staged.disk.listed_file(&path).filter(|_| !path.starts_with('/') && !path::is_scratch(&path))?;
        self.allowed(&path, Need::Read).ok().map(|_| (path, identity))
    }

    fn allowed(&self, path: &str, need: Need) -> Result<Reach, Unresolved> {
        self.rules.check(path, need).map_err(|denial| Unresolved::Refused(path.into(), denial))
    }

    /// Strips the other ways to say "the workspace": its alias, and its paths on the host.
    fn without_root_prefix<'a>(&mut self, typed: &'a str) -> Result<&'a str, Unresolved> {
        let relative = typed.trim_start_matches('/');
        if let Some(rest) = path::below(relative, ROOT_ALIAS) {
            return Ok(rest.trim_start_matches('/'));
        }
        let host_paths = self.rules.workspace.host_paths.iter().map(|host| host.trim_start_matches('/'));
        let mut matches =
            host_paths.filter(|host| !host.is_empty()).filter_map(|host| Some((host, path::below(relative, host)?)));
        let Some((host, rest)) = matches.next() else { return Ok(relative) };
        // The overlay aside, this is looked up once, or each path would lead the disk's cursor away.
        if !self.holds_host_path.contains_key(host) {
            self.holds_host_path.insert(host.into(), self.staged.disk.info(host)?.is_some());
        }
        if self.staged.overlay.get(host).map_or(self.holds_host_path[host], |entry| entry != Entry::Removed) {
            return Err(Unresolved::Refused(typed.into(), Denial::Ambiguous));
        }
        Ok(rest.trim_start_matches('/'))
    }

    /// The directory to go on from, and the names to walk from there.
    pub(super) fn link_target(&mut self, link: &str) -> Result<(String, String), Unresolved> {
        let target = self.staged.disk.read_link(link)?;
        if !target.starts_with('/') {
            return Ok((path::split(link).0.into(), target));
        }
        let mut host_paths = self.rules.workspace.host_paths.iter();
        let inside = host_paths.find_map(|host| Path::new(&target).strip_prefix(host).ok()?.to_str());
        inside
            .map(|inside| (String::new(), inside.into()))
            .ok_or_else(|| Unresolved::Refused(link.into(), Denial::Outside))
    }

    fn is_plain_dir(&mut self, path: &str) -> bool {
        match self.staged.overlay.get(path) {
            Some(entry) => matches!(entry, Entry::Dir { .. }),
            None if path == SCRATCH => true,
            None => !path.contains(RESERVED) && !self.staged.is_misspelt(path) && self.staged.disk.dir(path).is_ok(),
        }
    }

    /// Looks at one path, whose directory is known to exist.
    pub(super) fn find(&mut self, path: &str) -> FsResult<Found> {
        Ok(match self.staged.overlay.get(path) {
            Some(Entry::Removed) => Found::Nothing,
            Some(Entry::Dir { id, mode }) => Found::StagedDir { id, mode },
            Some(Entry::File(id)) => Found::StagedFile(id),
            None if path == SCRATCH => Found::StagedDir { id: 0, mode: None },
            None if path::is_scratch(path) => Found::Nothing,
            None => {
                let info = self.staged.on_disk(path)?;
                self.staged.witness.saw(path, info);
                self.within(Limit::MemoryMib, self.staged.witness.bytes, "the tool looked at too many paths")?;
                info.map_or(Found::Nothing, Found::OnDisk)
            }
        })
    }

    pub(super) fn dir_path(&self, handle: Handle) -> FsResult<&str> {
        match self.open.get(&handle) {
            Some(Open::Dir(path)) => Ok(path),
            Some(Open::RemovedDir) => Err(Errno::NOENT.into()),
            Some(Open::File { .. }) => Err(Errno::NOTDIR.into()),
            None if handle == Handle::ROOT => Ok(""),
            None => Err(Errno::BADF.into()),
        }
    }
}

/// The directory is known to be within these bounds.
pub(super) fn check_length(path: &str) -> FsResult<()> {
    let is_too_deep = path.len() > 2 * MAX_DEPTH && path::depth(path) > MAX_DEPTH;
    if is_too_deep || path.len() > MAX_PATH_BYTES || path::split(path).1.len() > MAX_NAME_BYTES {
        return Err(Errno::NAMETOOLONG.into());
    }
    Ok(())
}

fn names(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

fn names_a_dir(path: &str) -> bool {
    path.ends_with('/') || path.ends_with("/.")
}
