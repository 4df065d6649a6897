//! Listing, creating, removing and renaming.

use super::resolve::{Found, Resolved, Unresolved, check_length};
use super::{Access, FsResult, Handle, Open};
use crate::base::ledger::{Action, RefusalKind};
use crate::base::limits::Limit;
use crate::base::os::Errno;
use crate::policy::Reach;
use crate::workspace::disk::Kind;
use crate::workspace::path::{self, SCRATCH};
use crate::workspace::rules::{Denial, Need};
use crate::workspace::transaction::overlay::{Entry, Written};

impl Access<'_> {
    /// What the tool may see of a directory, by name.
    pub fn list(&mut self, handle: Handle) -> FsResult<Vec<(String, Kind)>> {
        let dir = self.dir_path(handle)?.to_owned();
        if !self.rules.permit.grants.has_files() && !path::is_scratch(&dir) {
            self.ledger.refuse(Action::List, path::shown(&dir), Denial::NotGranted.reason(), RefusalKind::Grantable);
            return Err(Errno::ACCESS.into());
        }
        let mut entries = self.children(&dir)?;
        let mut is_partial = false;
        entries.retain(|(name, kind)| match self.rules.check(&path::join(&dir, name), Need::See) {
            _ if *kind == Kind::Other || (dir.is_empty() && name == SCRATCH) => false,
            Ok(reach) if reach == Reach::Covered || *kind == Kind::Dir => true,
            Ok(_) | Err(Denial::NotGranted) => {
                is_partial = true;
                false
            }
            Err(_) => false,
        });
        if is_partial {
            let reason = "only the entries that are granted were shown";
            self.ledger.refuse(Action::List, path::shown(&dir), reason, RefusalKind::CutDown);
        }
        self.note_read(&dir);
        entries.sort_unstable();
        Ok(entries)
    }

    /// Everything in a directory, seen or not.
    fn children(&mut self, dir: &str) -> FsResult<Vec<(String, Kind)>> {
        let is_all_staged = path::is_scratch(dir) || self.staged.is_misspelt(dir);
        let mut entries = if is_all_staged { Vec::new() } else { self.staged.disk.list(dir)? };
        self.staged.witness.saw_listing(dir, &entries);
        self.within(Limit::MemoryMib, self.staged.witness.bytes, "the tool looked at too many paths")?;
        if let Some(staged) = self.staged.overlay.children(dir) {
            entries.retain(|(name, _)| !staged.contains_key(name));
            entries.extend(staged.iter().filter_map(|(name, written)| match written.entry {
                Entry::Removed => None,
                Entry::Dir { .. } => Some((name.clone(), Kind::Dir)),
                Entry::File(_) => Some((name.clone(), Kind::File)),
            }));
        }
        Ok(entries)
    }

    pub fn read_link(&mut self, base: Handle, typed: &str) -> FsResult<String> {
        let Resolved { path, found, .. } = self.resolve(base, typed, false, Need::See)?;
        if found.kind().ok_or(Errno::NOENT)? != Kind::Link {
            return Err(Errno::INVAL.into());
        }
        // An absolute target is given as the tool would write it, and one that leads out not at all.
        match self.link_target(&path) {
            Ok((start, target)) if path::lexical(&start, target.split('/')).is_some() => {
                Ok(if start == path::split(&path).0 { target } else { format!("/{target}") })
            }
            Err(Unresolved::Failed(error)) => Err(error),
            _ => Err(self.refuse(&path, Need::Read, Denial::Outside)),
        }
    }

    pub fn create_dir(&mut self, base: Handle, typed: &str) -> FsResult<()> {
        // `create_dir_all` tries every level, and must not be refused over those that exist.
        let typed = if typed.len() > 1 { typed.trim_end_matches('/') } else { typed };
        if self.try_resolve(base, typed, false, Need::See).is_ok_and(|seen| seen.found.kind().is_some()) {
            return Err(Errno::EXIST.into());
        }
        let Resolved { path, found: Found::Nothing, .. } = self.resolve(base, typed, false, Need::MakeDir)? else {
            return Err(Errno::EXIST.into());
        };
        let id = self.staged.overlay.new_id();
        self.put(&path, Entry::Dir { id, mode: None })
    }

    pub fn remove_file(&mut self, base: Handle, typed: &str) -> FsResult<()> {
        let Resolved { path, found, .. } = self.resolve_entry(base, typed)?;
        match found.kind().ok_or(Errno::NOENT)? {
            Kind::Dir => Err(Errno::ISDIR.into()),
            _ => self.put(&path, Entry::Removed),
        }
    }

    pub fn remove_dir(&mut self, base: Handle, typed: &str) -> FsResult<()> {
        let Resolved { path, found, .. } = self.resolve_entry(base, typed)?;
        if found.kind().ok_or(Errno::NOENT)? != Kind::Dir {
            return Err(Errno::NOTDIR.into());
        }
        self.require_empty(&path)?;
        self.put(&path, Entry::Removed)?;
        self.orphan_handles_of(&path);
        Ok(())
    }

    fn orphan_handles_of(&mut self, dir: &str) {
        for open in self.open.values_mut() {
            if matches!(open, Open::Dir(path) if path == dir) {
                *open = Open::RemovedDir;
            }
        }
    }

    /// Resolves a name that is about to be taken away or replaced. A link stands for itself.
    fn resolve_entry(&mut self, base: Handle, typed: &str) -> FsResult<Resolved> {
        let bare = typed.trim_end_matches('/');
        let mut resolved = self.resolve(base, bare, false, Need::Write)?;
        resolved.must_be_dir |= bare != typed;
        match resolved.found.kind() {
            _ if resolved.path.is_empty() || resolved.path == SCRATCH => Err(Errno::BUSY.into()),
            _ if matches!(path::split(bare).1, "." | "..") => Err(Errno::INVAL.into()),
            Some(Kind::File | Kind::Link) if resolved.must_be_dir => Err(Errno::NOTDIR.into()),
            _ => Ok(resolved),
        }
    }

    fn require_empty(&mut self, dir: &str) -> FsResult<()> {
        let children = self.children(dir)?;
        // To the tool the directory may look empty, so the person must be told why it is not.
        for (name, kind) in &children {
            self.require_writable(&path::join(dir, name), *kind)?;
        }
        if children.is_empty() { Ok(()) } else { Err(Errno::NOTEMPTY.into()) }
    }

    fn require_writable(&self, path: &str, kind: Kind) -> FsResult<()> {
        let allowed = if kind == Kind::Other { Err(Denial::Special) } else { self.rules.check(path, Need::Write) };
        allowed.map(drop).map_err(|denial| self.refuse(path, Need::Write, denial))
    }

    pub fn rename(&mut self, from_base: Handle, from: &str, to_base: Handle, to: &str) -> FsResult<()> {
        let [old_name, new_name] = [from, to].map(|typed| path::split(typed.trim_end_matches('/')).1);
        let from = self.resolve_entry(from_base, from)?;
        let mut to = self.resolve_entry(to_base, to)?;
        if to.path == from.path && old_name != new_name {
            // The disk takes both names for the same, and the tool wants the other spelling.
            to.path = path::join(path::split(&to.path).0, new_name);
            to.found = self.find(&to.path)?;
        }
        let is_dir = from.found.kind().ok_or(Errno::NOENT)? == Kind::Dir;
        match to.found.kind() {
            _ if from.path == to.path => return Ok(()),
            _ if path::below(&to.path, &from.path).is_some() => return Err(Errno::INVAL.into()),
            _ if path::below(&from.path, &to.path).is_some() => return Err(Errno::NOTEMPTY.into()),
            Some(Kind::Dir) if is_dir => self.require_empty(&to.path)?,
            Some(Kind::Dir) => return Err(Errno::ISDIR.into()),
            Some(_) if is_dir => return Err(Errno::NOTDIR.into()),
            None if to.must_be_dir && !is_dir => return Err(Errno::NOTDIR.into()),
            _ => {}
        }
        // A directory moves entry by entry, so that the rules see each one at both ends.
        for (rest, found) in self.movable_tree(&from.path, from.found, &to.path)? {
            let source = path::join(&from.path, &rest);
            let entry = match found {
                Found::StagedDir { id, mode } => Entry::Dir { id, mode },
                Found::OnDisk(info) if info.kind == Kind::Dir => {
                    Entry::Dir { id: self.staged.overlay.new_id(), mode: Some(info.ownership.mode) }
                }
                _ => Entry::File(self.node_for(&source, found)),
            };
            let target = path::join(&to.path, &rest);
            self.find(&target)?;
            self.put(&target, entry)?;
            self.put(&source, Entry::Removed)?;
        }
        self.orphan_handles_of(&to.path);
        for open in self.open.values_mut() {
            if let Open::Dir(dir) = open
                && let Some(rest) = path::below(dir, &from.path)
            {
                *dir = path::join(&to.path, rest);
            }
        }
        Ok(())
    }

    /// `from` and all below it, relative to `from`, provided that all of it may move to `to`.
    fn movable_tree(&mut self, from: &str, found: Found, to: &str) -> FsResult<Vec<(String, Found)>> {
        let mut tree = vec![(String::new(), found)];
        let mut next = 0;
        while let Some((rest, found)) = tree.get(next).cloned() {
            let (source, target) = (path::join(from, &rest), path::join(to, &rest));
            let kind = found.kind().unwrap_or(Kind::Other);
            self.require_writable(&source, kind)?;
            self.require_writable(&target, kind)?;
            check_length(&target)?;
            if kind == Kind::Link {
                // A relative link means something else in its new place.
                return Err(self.refuse_link(&source));
            }
            for (name, _) in if kind == Kind::Dir { self.children(&source)? } else { Vec::new() } {
                tree.push((path::join(&rest, &name), self.find(&path::join(&source, &name))?));
                self.within(Limit::WrittenEntries, tree.len() as u64, "the tool moved too many files")?;
            }
            next += 1;
        }
        Ok(tree)
    }

    /// Sets what stands at `path`. A file that stood there loses its name.
    pub(super) fn put(&mut self, path: &str, entry: Entry) -> FsResult<()> {
        let was_there = self.staged.witness.first_look(path).is_some_and(|look| look.info.is_some());
        let is_new_at_the_top = entry != Entry::Removed && !was_there && !path.contains('/');
        if is_new_at_the_top && path::starts_something_else(path, matches!(entry, Entry::Dir { .. })) {
            return Err(self.refuse(path, Need::Write, Denial::NotAPath));
        }
        // What the call itself created leaves no trace when it goes. What has appeared since its first
        // look does, so that the commit finds the conflict.
        let leaves_trace =
            entry != Entry::Removed || was_there || (!path::is_scratch(path) && self.staged.on_disk(path)?.is_some());
        let added = u64::from(leaves_trace && self.staged.overlay.get(path).is_none());
        self.within(Limit::WrittenEntries, self.staged.overlay.entry_count + added, "the tool changed too many files")?;
        self.staged.overlay.set(path, leaves_trace.then(|| Written { entry, tool: self.tool.clone() }));
        Ok(())
    }
}
