//! Changes `tools/` and the pins together, and never over somebody's own work.

use std::path::PathBuf;
use std::{fs, io};

use super::Dropped;
use crate::Project;
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::files::{Draft, open_regular};
use crate::base::home::{Places, SETTINGS_FILE, TOOLS_DIR};
use crate::catalog::{entry_like, file_of, require_no_twin};
use crate::policy::{Pin, Policy};

/// Which file may make way for a pinned one.
#[derive(Clone, Copy, PartialEq)]
pub enum Replace {
    /// One that matches its pin, or that toolcell put there.
    Installed,
    Anything,
}

pub struct Folder<'a> {
    dir: PathBuf,
    places: &'a Places,
    policy: &'a Policy,
}

impl<'a> Folder<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        let dir = project.places().tools_to_change()?;
        Ok(Self { dir, places: project.places(), policy: project.policy() })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.join(format!("{name}.wasm"))
    }

    pub fn require_free(&self, name: &str) -> Result<()> {
        if let Some(pinned) = self.policy.read_pins()?.keys().find(|pinned| pinned.eq_ignore_ascii_case(name)) {
            return Err(Error::Conflict(format!(
                "the name is taken: {SETTINGS_FILE} pins {pinned} already. Run `toolcell update {pinned}` or `toolcell sync`, or choose another with --name"
            )));
        }
        if self.policy.current().is_user_tool(name) {
            return Err(Error::Conflict(format!(
                "the name is taken: you have a tool {name} in every project. Choose another with --name"
            )));
        }
        let sources = entry_like(self.places, name)?.filter(|entry| self.dir.join(entry).is_dir());
        match entry_like(self.places, &format!("{name}.wasm"))?.or(sources) {
            Some(entry) => Err(Error::Conflict(format!(
                "the name is taken: {TOOLS_DIR}/{entry} exists already. Choose another with --name"
            ))),
            None => Ok(()),
        }
    }

    /// The digest of the file that is there. With none, no other may have its name in another case.
    fn present(&self, name: &str) -> Result<Option<io::Result<Digest>>> {
        let path = self.path(name);
        if path.symlink_metadata().is_ok() {
            let read = open_regular(&path).and_then(|(file, _)| Digest::copy(file, io::sink()));
            return Ok(Some(read.map(|(digest, _)| digest)));
        }
        require_no_twin(self.places, name).map(|()| None)
    }

    /// Returns the digest of the file that is there.
    pub fn require_replaceable(&self, name: &str, pin: &Pin, replace: Replace) -> Result<Option<Digest>> {
        let Some(digest) = self.present(name)?.map(Result::ok) else { return Ok(None) };
        let installed = self.policy.installed(name)?;
        if replace == Replace::Anything
            || digest.is_some_and(|digest| digest == pin.sha256 || Some(digest) == installed)
        {
            return Ok(digest);
        }
        Err(Error::Conflict(format!(
            "{} is neither what is pinned nor what toolcell installed, so it is left as it is; `toolcell sync {name} --force` replaces it",
            file_of(name)
        )))
    }

    /// Installs `wasm` under `pin`, provided that the name still has the pin `earlier`, or is still free.
    pub fn put(&self, name: &str, wasm: &[u8], pin: &Pin, earlier: Option<&Pin>, replace: Replace) -> Result<()> {
        let pins = self.policy.lock_pins()?;
        match earlier {
            None => self.require_free(name)?,
            Some(earlier) if self.policy.read_pins()?.get(name) == Some(earlier) => {
                self.require_replaceable(name, earlier, replace)?;
            }
            Some(_) => return Err(Error::Conflict(format!("the pin of {name} changed meanwhile; try again"))),
        }
        let (path, is_first) = (self.path(name), !self.dir.exists());
        fs::create_dir_all(&self.dir).during("create", &self.dir)?;
        let repin = |to| if earlier == Some(pin) { Ok(()) } else { pins.set(name, to) };
        // The pin goes ahead of the file, so a crash between them leaves something for `sync` to finish.
        let placed = Draft::new(&path, wasm, 0o666).and_then(|draft| {
            repin(Some(pin))?;
            draft.persist().inspect_err(|_| drop(repin(earlier)))
        });
        if placed.is_err() && is_first {
            let _ = fs::remove_dir(&self.dir);
        }
        placed.and_then(|()| pins.note_installed(name, Some(pin.sha256)))
    }

    /// Overwrites only a file whose digest is `replacing`.
    pub fn put_unpinned(&self, name: &str, wasm: &[u8], digest: Digest, replacing: Option<Digest>) -> Result<Dropped> {
        let _one_writer = self.policy.lock_pins()?;
        fs::create_dir_all(&self.dir).during("create", &self.dir)?;
        let path = self.path(name);
        let draft = Draft::new(&path, wasm, 0o666)?;
        match self.present(name)?.transpose().during("read", file_of(name))? {
            Some(present) if present == digest => Ok(Dropped::Unchanged),
            Some(present) if Some(present) != replacing => Ok(Dropped::Taken(present)),
            _ => draft.persist().map(|()| Dropped::Added),
        }
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let (pins, path) = (self.policy.lock_pins()?, self.path(name));
        // A disk that ignores case would delete another name's file, and leave its grants.
        let has_file = entry_like(self.places, &format!("{name}.wasm"))?.is_some_and(|entry| entry.starts_with(name));
        if !self.policy.read_pins()?.contains_key(name) && !has_file && !self.policy.current().has_approval(name) {
            return Err(Error::NotFound(format!(
                "there is no {} and no pin for it, so nothing was removed; `toolcell list` shows the tools",
                file_of(name)
            )));
        }
        // In this order, a crash leaves neither a grant without its file nor a file without its pin.
        pins.revoke_everywhere(name)?;
        if has_file {
            fs::remove_file(&path).during("remove", &path)?;
        }
        pins.forget(name)
    }
}
