//! Changes `tools/` and the pins together, and never over somebody's own work.

use std::path::PathBuf;
use std::{fs, io};

use super::Dropped;
use super::server::{Lock, lock_file};
use crate::Project;
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::files::{Draft, if_present, open_regular, read_text, write_atomically};
use crate::base::home::{LOCK_ENDING, Places, SETTINGS_FILE, TOOLS_DIR};
use crate::catalog::{Servers, Variables, entry_like, file_of, require_no_twin};
use crate::policy::{Pin, Policy};

/// Which file may make way for a pinned one.
#[derive(Clone, Copy, PartialEq)]
pub enum Replace {
    /// One that matches its pin, or that toolcell put there.
    Installed,
    Anything,
}

/// What is installed with a server's file.
pub struct Beside<'a> {
    pub lock: String,
    pub variables: &'a Variables,
}

pub struct Folder<'a> {
    servers: &'a Servers,
    dir: PathBuf,
    places: &'a Places,
    policy: &'a Policy,
}

impl<'a> Folder<'a> {
    pub fn of(project: &'a Project) -> Result<Self> {
        let dir = project.places().tools_to_change()?;
        Ok(Self { dir, servers: project.catalog().servers(), places: project.places(), policy: project.policy() })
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
        let lock = entry_like(self.places, &format!("{name}{LOCK_ENDING}"))?;
        let sources = entry_like(self.places, name)?.filter(|entry| self.dir.join(entry).is_dir());
        match entry_like(self.places, &format!("{name}.wasm"))?.or(sources).or(lock) {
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
            return Ok(Some(read.map(|(digest, _)| self.servers.known(digest).built_from.unwrap_or(digest))));
        }
        require_no_twin(self.places, name).map(|()| None)
    }

    /// Returns the digest of the file that is there.
    pub fn require_replaceable(&self, name: &str, pin: &Pin, replace: Replace) -> Result<Option<Digest>> {
        let Some(digest) = self.present(name)?.map(Result::ok) else { return Ok(None) };
        let installed = self.policy.installed(name)?;
        if replace == Replace::Anything
            || digest.is_some_and(|digest| digest == pin.digest() || Some(digest) == installed)
        {
            return Ok(digest);
        }
        Err(Error::Conflict(format!(
            "{} is neither what is pinned nor what toolcell installed, so it is left as it is; `toolcell sync {name} --force` replaces it",
            file_of(name)
        )))
    }

    /// Installs `wasm` under `pin`, provided that the name still has the pin `earlier`, or is still free.
    pub fn put(
        &self,
        name: &str,
        wasm: &[u8],
        pin: &Pin,
        earlier: Option<&Pin>,
        replace: Replace,
        beside: Option<Beside<'_>>,
    ) -> Result<()> {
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
        let lock_path = self.places.project.join(lock_file(name));
        let has_this_lock = || Lock::read(self.places, name, pin).is_ok();
        let lock = beside.as_ref().map(|beside| &beside.lock).filter(|_| !has_this_lock());
        // The pin goes ahead of the file, so a crash between them leaves something for `sync` to finish.
        let place = || {
            let lock = lock.map(|text| Draft::new(&lock_path, text.as_bytes(), 0o666)).transpose()?;
            let draft = Draft::new(&path, wasm, 0o666)?;
            repin(Some(pin))?;
            lock.map_or(Ok(()), Draft::persist).and_then(|()| draft.persist()).inspect_err(|_| drop(repin(earlier)))
        };
        place().inspect_err(|_| drop(is_first.then(|| fs::remove_dir(&self.dir))))?;
        if let Some(Beside { variables, .. }) = beside.filter(|_| earlier.is_none()) {
            pins.set_variables(name, variables)?;
            self.set_ignored(name, true)?;
        }
        pins.note_installed(name, Some(pin.digest()))
    }

    /// A server's file counts only on the machine that built it, so it does not belong in a repository.
    fn set_ignored(&self, name: &str, is_ignored: bool) -> Result<()> {
        let (path, own) = (self.dir.join(".gitignore"), format!("/{name}.wasm"));
        if self.places.checkout.is_none() || path.is_symlink() {
            return Ok(());
        }
        let old = read_text(&path, 1 << 20)?.unwrap_or_default();
        let mut text: String = old.split_inclusive('\n').filter(|line| line.trim_end() != own).collect();
        if is_ignored {
            let separator = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            text = format!("{text}{separator}{own}\n");
        }
        match text {
            _ if text == old => Ok(()),
            _ if text.is_empty() => fs::remove_file(&path).during("remove", &path),
            _ => write_atomically(&path, text.as_bytes(), 0o666),
        }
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
        if self.policy.read_pins()?.get(name).is_some_and(Pin::is_of_a_server) {
            let lock = self.places.project.join(lock_file(name));
            if_present(fs::remove_file(&lock)).during("remove", &lock)?;
            self.set_ignored(name, false)?;
        }
        pins.forget(name)
    }
}
