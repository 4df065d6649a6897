//! Permission bits. A tool may mark a file as a program or keep it private, but not lay one open.

use super::resolve::{Found, Resolved};
use super::{Access, FsResult, Handle, OpenMode};
use crate::base::os::Errno;
use crate::workspace::disk::Kind;
use crate::workspace::rules::Need;
use crate::workspace::transaction::overlay::Entry;

const PERMISSIONS: u32 = 0o777;
const READ_AND_WRITE: u32 = 0o666;
/// Recovery and undo must be able to read what a commit wrote.
const OWNER_READS: u32 = 0o400;
const USUAL_FILE: u32 = 0o644;
const USUAL_DIR: u32 = 0o755;

/// `wanted`, less any reading or writing that `old` did not allow.
pub fn no_wider_than(old: u32, wanted: u32) -> u32 {
    wanted & (old | !READ_AND_WRITE)
}

impl Access<'_> {
    pub fn mode_at(&mut self, base: Handle, typed: &str) -> FsResult<u32> {
        let found = self.resolve(base, typed, true, Need::See)?.found;
        self.mode_of(found)
    }

    pub fn may_write(&mut self, base: Handle, typed: &str) -> FsResult<bool> {
        let path = self.resolve(base, typed, true, Need::See)?.path;
        Ok(self.rules.check(&path, Need::Write).is_ok())
    }

    fn mode_of(&mut self, found: Found) -> FsResult<u32> {
        let mode = match found {
            Found::Nothing => return Err(Errno::NOENT.into()),
            Found::OnDisk(info) => info.ownership.mode,
            Found::StagedDir { mode, .. } => mode.unwrap_or(USUAL_DIR),
            Found::StagedFile(id) => {
                let node = self.staged.overlay.node(id);
                let inherited = node.origin.as_ref().map(|(_, info)| info.ownership.mode);
                node.chosen_mode.or(inherited).unwrap_or(USUAL_FILE)
            }
        };
        Ok(mode & PERMISSIONS)
    }

    pub fn set_mode_at(&mut self, base: Handle, typed: &str, mode: u32) -> FsResult<()> {
        if mode & !PERMISSIONS != 0 || mode & OWNER_READS == 0 {
            return Err(Errno::PERM.into());
        }
        let Resolved { path, found, .. } = self.resolve(base, typed, true, Need::See)?;
        match found {
            Found::Nothing => Err(Errno::NOENT.into()),
            Found::OnDisk(_) if self.mode_of(found)? == mode => Ok(()),
            Found::OnDisk(info) if info.kind == Kind::Dir => Err(Errno::PERM.into()),
            Found::StagedDir { id, mode: present } => {
                // One that has a mode was moved here, or was given it before.
                let replaces_one = self.staged.disk.info(&path).is_ok_and(|info| info.is_some());
                if replaces_one || present.is_some_and(|present| no_wider_than(present, mode) != mode) {
                    return Err(Errno::PERM.into());
                }
                self.resolve(base, typed, true, Need::MakeDir)?;
                self.put(&path, Entry::Dir { id, mode: Some(mode) })
            }
            Found::OnDisk(_) | Found::StagedFile(_) => {
                let file = self.open(base, typed, OpenMode { write: true, follow: true, ..OpenMode::default() })?;
                let outcome = self.set_mode(file, mode);
                self.close(file);
                outcome
            }
        }
    }

    fn set_mode(&mut self, file: Handle, mode: u32) -> FsResult<()> {
        let id = self.file(file, true)?;
        let node = self.staged.overlay.node(id);
        if node.origin.as_ref().is_some_and(|(_, info)| no_wider_than(info.ownership.mode, mode) != mode) {
            return Err(Errno::PERM.into());
        }
        // A commit replaces the file, so it needs the content.
        let modified = self.stat(file)?.modified;
        self.set_modified(file, modified)?;
        self.staged.overlay.node(id).chosen_mode = Some(mode);
        Ok(())
    }
}
