//! Where the files are that decide what tools may do.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Secret, Secrets, Snapshot, VarName};
use crate::base::error::Result;
use crate::base::files::{create_private_dir, load_json, lock_briefly_held, paths_in, save_json};
use crate::base::home::{Places, path_key};

pub struct Policy {
    pub(super) places: Places,
    pub(super) approvals_path: PathBuf,
    pub(super) secrets_path: PathBuf,
    /// The same project's in the main checkout, if this one is in a linked worktree.
    pub(super) main: Option<Box<Policy>>,
    /// That of the tools which the person has in every project.
    pub(super) user: Option<Box<Policy>>,
    latest: Mutex<Option<Arc<Snapshot>>>,
}

impl Policy {
    pub fn new(places: &Places) -> Self {
        let alone = |places: Places| Box::new(Self::alone(&places));
        Self { main: places.in_main_checkout().map(alone), user: places.user().map(alone), ..Self::alone(places) }
    }

    /// One project's own files, with nothing inherited.
    pub(super) fn alone(places: &Places) -> Self {
        let dir = places.project_data();
        Self {
            places: places.clone(),
            approvals_path: dir.join(format!("approvals-{}.json", path_key(&places.workspace))),
            secrets_path: dir.join("secrets.json"),
            main: None,
            user: None,
            latest: Mutex::default(),
        }
    }

    /// Looks at the files on every use, so that no watcher stands between a revocation and its effect.
    pub fn current(&self) -> Arc<Snapshot> {
        let known = self.latest.lock().clone();
        match known {
            Some(snapshot) if snapshot.problem.is_none() && snapshot.sources.are_unchanged() => snapshot,
            _ => self.latest.lock().insert(Arc::new(self.load())).clone(),
        }
    }

    /// Those of this project, of its main checkout and of the person, in that order of precedence.
    pub fn secrets(&self) -> Result<Secrets> {
        let mut all = Secrets::default();
        for policy in self.layers() {
            all.add_missing(load_json(&policy.secrets_path)?);
        }
        Ok(all)
    }

    /// Stores a secret, or with `None` removes it. Returns whether there was one before.
    pub fn set_secret(&self, name: &VarName, secret: Option<Secret>) -> Result<bool> {
        match &self.main {
            // It outlasts the worktree there.
            Some(main) => Ok(main.set_secret(name, secret)? | self.set_own_secret(name, None)?),
            None => self.set_own_secret(name, secret),
        }
    }

    fn set_own_secret(&self, name: &VarName, secret: Option<Secret>) -> Result<bool> {
        let _lock = self.lock()?;
        let mut all: Secrets = load_json(&self.secrets_path)?;
        let earlier = match secret {
            Some(secret) => all.secrets.insert(name.clone(), secret),
            None => all.secrets.remove(name),
        };
        save_json(&self.secrets_path, &all)?;
        Ok(earlier.is_some())
    }

    fn layers(&self) -> impl Iterator<Item = &Self> {
        [Some(self), self.main.as_deref(), self.user.as_deref()].into_iter().flatten()
    }

    /// The directories that hold the approvals and secrets which apply here. They exist once this returns.
    pub fn private_dirs(&self) -> Result<Vec<PathBuf>> {
        self.layers().map(|policy| create_private_dir(policy.dir()).map(|()| policy.dir().into())).collect()
    }

    pub(super) fn dir(&self) -> &Path {
        self.secrets_path.parent().expect("the path was joined onto a directory")
    }

    pub(super) fn lock(&self) -> Result<File> {
        create_private_dir(self.dir())?;
        let lock = lock_briefly_held(&self.dir().join("lock"))?;
        self.note_whereabouts()?;
        Ok(lock)
    }
}

/// A project's directory has a file of approvals for each workspace that it was used on.
pub(super) fn approval_files(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    paths_in(dir).filter(|path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("approvals-")))
}
