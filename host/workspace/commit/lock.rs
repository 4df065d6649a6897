//! Commits take turns wherever their workspaces overlap, and nowhere else.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Journal;
use crate::base::error::{During, Error, Result};
use crate::base::files::{LONGEST_LOCK_WAIT, create_private_dir, open_lock_file};

/// While it is held, nobody else commits to any file of the workspace, and nothing is pending there.
pub struct Lock {
    /// The journal's lock file, held alone.
    pub(super) own: File,
    /// Those of its neighbours, held shared, so that two folders of one workspace do not wait for each other.
    pub(super) neighbours: Vec<File>,
    /// The workspace itself. It keeps out processes with another TOOLCELL_HOME, where the file system can.
    _root: File,
}

impl Journal {
    /// Whether a commit to any file of the workspace is under way, or was cut short.
    pub fn is_pending(&self) -> bool {
        self.pending.exists() || self.neighbours().iter().any(Self::has_pending_record)
    }

    fn has_pending_record(&self) -> bool {
        self.pending.exists() && self.root.is_dir()
    }

    /// Waits for a commit under way, and settles one that was cut short.
    pub fn recover(&self) -> Result<()> {
        self.recover_unless(&|| false)
    }

    pub fn recover_unless(&self, gives_up: &dyn Fn() -> bool) -> Result<()> {
        if self.is_pending() {
            self.lock_unless(Instant::now(), gives_up)?;
        }
        Ok(())
    }

    pub fn lock(&self) -> Result<Lock> {
        self.lock_unless(Instant::now(), &|| false)
    }

    pub fn lock_unless(&self, waiting_since: Instant, gives_up: &dyn Fn() -> bool) -> Result<Lock> {
        loop {
            if let Some(lock) = self.try_lock()? {
                return Ok(lock);
            }
            if waiting_since.elapsed() > LONGEST_LOCK_WAIT || gives_up() {
                let message = "another process keeps the workspace locked, perhaps a toolcell that was stopped; \
                               resume or end it, and try again";
                return Err(Error::Busy(message.into()));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn try_lock(&self) -> Result<Option<Lock>> {
        if !self.dir.exists() {
            create_private_dir(&self.dir)?;
            // Or a crash could lose the directory, with a record in it.
            for dir in self.dir.ancestors().skip(1).take(2) {
                File::open(dir).and_then(|dir| dir.sync_all()).during("write", dir)?;
            }
        }
        // Each registers before it looks for neighbours, so of any two, at least one sees the other.
        let registered = match self.registered_id() {
            Some(id) => id,
            None => self.register()?,
        };
        let Some(lock) = self.try_lock_and_settle()? else { return Ok(None) };
        if !registered.is_at(&self.root) {
            self.register()?;
        }
        // A neighbour's record is pending under this lock only if its process has died.
        let neighbours = self.neighbours();
        let Some(interrupted) = neighbours.iter().find(|other| other.has_pending_record()) else {
            return Ok(Some(lock));
        };
        drop(lock);
        match interrupted.try_lock_and_settle()?.map(drop) {
            Some(()) => self.try_lock(),
            None => Ok(None),
        }
    }

    fn try_lock_and_settle(&self) -> Result<Option<Lock>> {
        let is_taken = |outcome| matches!(outcome, Err(TryLockError::WouldBlock));
        let root = File::open(&self.root).during("open", &self.root)?;
        if is_taken(root.try_lock()) {
            return Ok(None);
        }
        let own = open_lock_file(&self.lock_path())?;
        match own.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error).during("lock", self.lock_path()),
        }
        let mut neighbours = Vec::new();
        for neighbour in self.neighbours().iter() {
            let file = open_lock_file(&neighbour.lock_path())?;
            if is_taken(file.try_lock_shared()) {
                return Ok(None);
            }
            neighbours.push(file);
        }
        self.settle_pending()?;
        Ok(Some(Lock { own, neighbours, _root: root }))
    }

    fn lock_path(&self) -> PathBuf {
        self.dir.with_extension("lock")
    }
}
