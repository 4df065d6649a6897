//! One call's view of the workspace: the real files, under the writes that it has made so far.
//!
//! System calls run inline. On a local disk they take a microsecond or two, and a hop to another
//! thread takes thirty.

mod files;
mod finish;
mod overlay;
mod resolve;
mod tree;
mod witness;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::sync::Arc;
use std::time::SystemTime;

use super::disk::{Disk, Kind};
use super::rules::{Denial, Need};
use super::{Rules, path};
use crate::base::ledger::{Action, Ledger};
use crate::base::limits::{Limit, Limits};
use crate::base::os::Errno;
use overlay::{NodeId, Overlay};
use witness::Witness;

/// Enough to tell what a call was about, at a cost that a search of every file does not notice.
const MAX_PATHS_NOTED: usize = 100;

/// What the tool is told: only ever an error number, never a host path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FsError(pub Errno);

pub type FsResult<T> = Result<T, FsError>;

impl From<Errno> for FsError {
    fn from(number: Errno) -> Self {
        Self(number)
    }
}

impl From<io::Error> for FsError {
    fn from(error: io::Error) -> Self {
        Self(Errno::from_io_error(&error).unwrap_or(Errno::IO))
    }
}

/// An open file or directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(u64);

impl Handle {
    /// The workspace, which is always open.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default)]
pub struct OpenMode {
    pub write: bool,
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
    pub directory: bool,
    pub follow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stat {
    pub kind: Kind,
    pub size: u64,
    pub modified: SystemTime,
    /// Equal only for the same file.
    pub identity: (u64, u64),
}

/// The files and directories that a call read.
#[derive(Debug, Default)]
pub struct PathsRead {
    pub first: BTreeSet<String>,
    /// Reads of paths beyond `first`.
    pub more: u64,
}

enum Open {
    Dir(String),
    RemovedDir,
    File { node: NodeId, writable: bool },
}

pub struct Stage {
    rules: Rules,
    ledger: Arc<Ledger>,
    disk: Disk,
    overlay: Overlay,
    witness: Witness,
    open: HashMap<Handle, Open>,
    handles_made: u64,
    holds_own_host_path: Option<bool>,
    read: PathsRead,
}

impl Stage {
    pub fn new(rules: Rules, ledger: Arc<Ledger>) -> Self {
        Self {
            disk: Disk::new(rules.workspace.root()),
            witness: Witness::new(!rules.permit.grants.write.is_empty()),
            overlay: Overlay::default(),
            open: HashMap::new(),
            handles_made: 0,
            holds_own_host_path: None,
            read: PathsRead::default(),
            rules,
            ledger,
        }
    }

    pub fn has_writes(&self) -> bool {
        self.overlay.all().any(|(path, _)| !path::is_scratch(&path))
    }

    /// Whether [`Self::into_changes`] has so little to read that a hop to another thread would cost more.
    pub fn is_small(&self) -> bool {
        let old_size = |(path, _): (String, _)| {
            self.witness.first_look(&path).and_then(|look| look.info).map_or(0, |info| info.stamp.size)
        };
        self.overlay.entry_count <= 16 && self.overlay.all().map(old_size).sum::<u64>() <= 256 << 10
    }

    pub fn take_paths_read(&mut self) -> PathsRead {
        std::mem::take(&mut self.read)
    }

    fn limits(&self) -> &Limits {
        &self.rules.permit.limits
    }

    fn note_read(&mut self, path: &str) {
        if path::is_scratch(path) {
            return;
        }
        if self.read.first.len() < MAX_PATHS_NOTED {
            self.read.first.insert(path::shown(path).into());
        } else {
            self.read.more += 1;
        }
    }

    /// Reports a refusal with the call's result, and gives the error for the tool.
    fn refuse(&self, path: &str, need: Need, denial: Denial) -> FsError {
        let action = if need.writes() { Action::Write } else { Action::Read };
        let typed = path::below(path, path::ROOT_ALIAS).unwrap_or(path);
        self.ledger.refuse(action, path::shown(typed), denial.reason(), denial.kind());
        FsError(if denial.hides() && !need.writes() { Errno::NOENT } else { Errno::ACCESS })
    }

    /// Fails the whole call if `amount` is over the limit.
    fn within(&self, limit: Limit, amount: u64, what: &str) -> FsResult<()> {
        if amount <= self.limits().amount(limit) as u64 {
            return Ok(());
        }
        self.ledger.fail(self.limits().exceeded(limit, what));
        Err(FsError(if limit == Limit::OpenFiles { Errno::MFILE } else { Errno::DQUOT }))
    }

    /// The answer to a tool that wants to create a link.
    pub fn refuse_link(&self, path: &str) -> FsError {
        self.refuse(path, Need::Write, Denial::Link)
    }
}
