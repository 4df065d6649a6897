//! Opening, reading and writing files.

use std::io::{self, Seek};
use std::time::SystemTime;

use super::resolve::{Found, Resolved};
use super::{Access, FsError, FsResult, Handle, Open, OpenMode, Stat};
use crate::base::digest::Digest;
use crate::base::files::system_time;
use crate::base::limits::Limit;
use crate::base::os::{self, Errno};
use crate::workspace::disk::{Info, Kind};
use crate::workspace::rules::Need;
use crate::workspace::transaction::overlay::{Entry, Node, NodeId};

/// The most that one read hands over, whatever length the tool names.
const MAX_READ_BYTES: u64 = 1 << 20;

impl Access<'_> {
    pub fn open(&mut self, base: Handle, typed: &str, mode: OpenMode) -> FsResult<Handle> {
        self.within(Limit::OpenFiles, self.open.len() as u64 + 1, "the tool had too many files open")?;
        let need = if mode.write || mode.create || mode.truncate { Need::Write } else { Need::See };
        let follow = mode.follow && !(mode.create && mode.exclusive);
        let Resolved { path, found, must_be_dir } = match self.just_listed(base, typed).filter(|_| need == Need::See) {
            // Opening it checks again that it is a regular file, and gives the rest of its `Info`.
            Some((path, _)) => Resolved { path, found: Found::OnDisk(Info::SOME_FILE), must_be_dir: false },
            None => self.resolve(base, typed, follow, need)?,
        };
        let open = match found.kind() {
            Some(_) if mode.create && mode.exclusive => return Err(Errno::EXIST.into()),
            Some(Kind::Dir) if need == Need::Write => return Err(Errno::ISDIR.into()),
            Some(Kind::Dir) => Open::Dir(path),
            Some(_) if mode.directory => return Err(Errno::NOTDIR.into()),
            Some(Kind::Link | Kind::Other) => return Err(Errno::LOOP.into()),
            None if !mode.create || mode.directory => return Err(Errno::NOENT.into()),
            None if must_be_dir => return Err(Errno::ISDIR.into()),
            None | Some(Kind::File) => {
                let node = self.node_for(&path, found);
                self.staged.overlay.node(node).handles += 1;
                if let Err(error) = self.ready_file(&path, node, mode) {
                    self.release(node);
                    return Err(error);
                }
                Open::File { node, writable: mode.write }
            }
        };
        let handle = Handle(self.staged.overlay.new_id());
        self.open.insert(handle, open);
        Ok(handle)
    }

    /// The node of the file at `path`, which is a new one if nothing is there.
    pub(super) fn node_for(&mut self, path: &str, found: Found) -> NodeId {
        match found {
            Found::StagedFile(id) => id,
            Found::OnDisk(info) => self.staged.overlay.node_on_disk(path, info),
            _ => self.staged.overlay.add_node(Node {
                bytes: Some(Vec::new()),
                written_at: Some(SystemTime::now()),
                ..Node::default()
            }),
        }
    }

    fn ready_file(&mut self, path: &str, id: NodeId, mode: OpenMode) -> FsResult<()> {
        let node = self.staged.overlay.node(id);
        let changes = mode.write || mode.truncate;
        // A commit replaces files by renaming, which would not notice that one is read-only.
        if changes && node.origin.as_ref().is_some_and(|(_, info)| info.ownership.mode & 0o222 == 0) {
            return Err(Errno::ACCESS.into());
        }
        if changes || node.origin.is_none() {
            self.put(path, Entry::File(id))?;
        }
        if mode.truncate {
            return self.resize(id, 0);
        }
        self.open_origin(id)?;
        match &self.staged.overlay.node(id).origin {
            Some((origin, info)) => {
                let (need, verdict) =
                    (if changes { Need::Write } else { Need::Read }, self.rules.check_identity(origin, &info.stamp));
                verdict.map_err(|denial| self.refuse(path, need, denial))
            }
            None => Ok(()),
        }
    }

    fn open_origin(&mut self, id: NodeId) -> FsResult<()> {
        let node = self.staged.overlay.node(id);
        let (Some((origin, info)), None, None) = (&mut node.origin, &node.bytes, &node.file) else {
            return Ok(());
        };
        let (file, current) = self.staged.disk.open(origin)?;
        *info = current;
        if let Some(look) = self
            .staged
            .witness
            .first_look_mut(origin)
            .filter(|look| look.digest.is_none() && !current.stamp.is_settled())
            && current.stamp.size <= self.rules.permit.limits.amount(Limit::WrittenMib) as u64
        {
            look.digest = Some(Digest::copy(&file, io::sink())?.0);
            (&file).rewind()?;
        }
        node.file = Some(file);
        let origin = origin.clone();
        self.note_read(&origin);
        Ok(())
    }

    pub fn close(&mut self, handle: Handle) {
        if let Some(Open::File { node, .. }) = self.open.remove(&handle) {
            self.release(node);
        }
    }

    fn release(&mut self, id: NodeId) {
        self.staged.overlay.node(id).handles -= 1;
        self.staged.overlay.tidy(id);
    }

    pub(super) fn file(&self, handle: Handle, writing: bool) -> FsResult<NodeId> {
        match self.open.get(&handle) {
            Some(Open::File { node, writable }) if *writable || !writing => Ok(*node),
            Some(Open::File { .. }) => Err(Errno::BADF.into()),
            _ => Err(Errno::ISDIR.into()),
        }
    }

    /// Empty only at the end of the file, or if `length` is zero.
    pub fn read(&mut self, handle: Handle, offset: u64, length: u64) -> FsResult<Vec<u8>> {
        let node = self.staged.overlay.node(self.file(handle, false)?);
        // A file ends where it did when it was opened, which saves a system call for each.
        let length = length.min(MAX_READ_BYTES).min(node.size().saturating_sub(offset)) as usize;
        if length == 0 {
            return Ok(Vec::new());
        }
        let Some(lookout) = self.lookout else { return read_range(node, offset, length) };
        let before = offset.min(lookout.margin() as u64) as usize;
        let after = (node.size() - offset - length as u64).min(lookout.margin() as u64) as usize;
        let mut bytes = read_range(node, offset - before as u64, before + length + after)?;
        lookout.saw(&bytes);
        bytes.truncate(before + length);
        bytes.drain(..before.min(bytes.len()));
        Ok(bytes)
    }

    /// Writes at `offset`, or with `None` at the end.
    pub fn write(&mut self, handle: Handle, offset: Option<u64>, data: &[u8]) -> FsResult<()> {
        let id = self.file(handle, true)?;
        if data.is_empty() {
            return Ok(());
        }
        let size = self.staged.overlay.node(id).size();
        let offset = offset.unwrap_or(size);
        let bytes = self.own_bytes(id, size.max(offset.saturating_add(data.len() as u64)))?;
        let offset = offset as usize;
        bytes.resize(bytes.len().max(offset), 0);
        let (within, beyond) = data.split_at(data.len().min(bytes.len() - offset));
        bytes[offset..][..within.len()].copy_from_slice(within);
        bytes.extend_from_slice(beyond);
        Ok(())
    }

    pub fn set_size(&mut self, handle: Handle, size: u64) -> FsResult<()> {
        self.resize(self.file(handle, true)?, size)
    }

    fn resize(&mut self, id: NodeId, size: u64) -> FsResult<()> {
        self.own_bytes(id, size).map(|bytes| bytes.resize(size as usize, 0))
    }

    /// Gives the node content of its own, which the caller must fill up to `size`. Holes are charged like data.
    fn own_bytes(&mut self, id: NodeId, size: u64) -> FsResult<&mut Vec<u8>> {
        let held = self.staged.overlay.node(id).staged_size();
        let total = (self.staged.overlay.byte_count - held).saturating_add(size);
        self.within(Limit::WrittenMib, total, "the tool wrote too much; a changed file counts at its full size")?;
        self.staged.overlay.save_content(id);
        let node = self.staged.overlay.node(id);
        let mut bytes = match (node.bytes.take(), &node.file) {
            (Some(bytes), _) => bytes,
            (None, Some(file)) => os::read_exactly_at(file, 0, node.size().min(size) as usize)?,
            (None, None) => Vec::new(),
        };
        if size < held {
            bytes.truncate(size as usize);
            bytes.shrink_to_fit();
        }
        node.file = None;
        node.written_at = Some(SystemTime::now());
        node.chosen_time = None;
        self.staged.overlay.byte_count = total;
        Ok(self.staged.overlay.node(id).bytes.insert(bytes))
    }

    /// Directories take their times from the commit.
    pub fn set_modified(&mut self, handle: Handle, time: SystemTime) -> FsResult<()> {
        if self.kind(handle) == Kind::Dir {
            return Ok(());
        }
        let id = self.file(handle, true)?;
        let size = self.staged.overlay.node(id).size();
        self.resize(id, size)?;
        self.staged.overlay.node(id).chosen_time = Some(time);
        Ok(())
    }

    pub fn set_modified_at(&mut self, base: Handle, typed: &str, follow: bool, time: SystemTime) -> FsResult<()> {
        match self.open(base, typed, OpenMode { write: true, follow, ..OpenMode::default() }) {
            Err(FsError(Errno::ISDIR)) => Ok(()),
            opened => {
                let file = opened?;
                let outcome = self.set_modified(file, time);
                self.close(file);
                outcome
            }
        }
    }

    pub fn require_file(&self, handle: Handle, writing: bool) -> FsResult<()> {
        self.file(handle, writing).map(drop)
    }

    pub fn kind(&self, handle: Handle) -> Kind {
        if self.file(handle, false).is_ok() { Kind::File } else { Kind::Dir }
    }

    pub fn stat(&mut self, handle: Handle) -> FsResult<Stat> {
        let found = match self.file(handle, false) {
            Ok(id) => Found::StagedFile(id),
            Err(_) => {
                let dir = self.dir_path(handle)?.to_owned();
                self.find(&dir)?
            }
        };
        self.describe(found)
    }

    pub fn stat_at(&mut self, base: Handle, typed: &str, follow: bool) -> FsResult<Stat> {
        let found = self.resolve(base, typed, follow, Need::See)?.found;
        self.describe(found)
    }

    /// As in [`Stat`], and quicker to tell for a file that was just listed.
    pub fn identity_at(&mut self, base: Handle, typed: &str, follow: bool) -> FsResult<(u64, u64)> {
        match self.just_listed(base, typed) {
            Some((_, identity)) => Ok(identity),
            None => self.stat_at(base, typed, follow).map(|stat| stat.identity),
        }
    }

    fn describe(&mut self, found: Found) -> FsResult<Stat> {
        let on_disk = |Info { kind, stamp, .. }: Info| Stat {
            kind,
            size: stamp.size,
            modified: system_time(stamp.modified),
            identity: (stamp.device, stamp.inode),
        };
        let staged = |kind, id| Stat { kind, size: 0, modified: SystemTime::now(), identity: (u64::MAX, id) };
        match found {
            Found::Nothing => Err(Errno::NOENT.into()),
            Found::OnDisk(info) => Ok(on_disk(info)),
            Found::StagedDir { id, .. } => Ok(staged(Kind::Dir, id)),
            Found::StagedFile(id) => {
                let node = self.staged.overlay.node(id);
                let base = node.origin.as_ref().map_or_else(|| staged(Kind::File, id), |(_, info)| on_disk(*info));
                Ok(Stat {
                    size: node.size(),
                    modified: node.chosen_time.or(node.written_at).unwrap_or(base.modified),
                    ..base
                })
            }
        }
    }
}

/// The range lies within the node's size.
fn read_range(node: &Node, offset: u64, length: usize) -> FsResult<Vec<u8>> {
    match (&node.bytes, &node.file) {
        (Some(bytes), _) => Ok(bytes[offset as usize..][..length].to_vec()),
        (None, Some(file)) => Ok(os::read_at(file, offset, length)?),
        (None, None) => Err(Errno::BADF.into()),
    }
}
