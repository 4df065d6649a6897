//! One tool's window on a transaction: the real files under the staged writes, as far as its rules allow.
//!
//! System calls run inline. On a local disk they take a microsecond or two, and a hop to another
//! thread takes thirty.

mod files;
mod modes;
mod resolve;
mod tree;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::sync::Arc;
use std::time::SystemTime;

pub(super) use modes::no_wider_than;

use super::disk::Kind;
use super::rules::{Denial, Need};
use super::transaction::overlay::NodeId;
use super::transaction::{Staged, Transaction};
use super::{Rules, path};
use crate::base::ledger::{Action, Ledger};
use crate::base::limits::{Limit, Limits};
use crate::base::os::Errno;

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

/// Is shown the content that a tool reads.
pub trait Lookout: Send + Sync {
    /// How many bytes on either side of each read it needs too.
    fn margin(&self) -> usize;
    fn saw(&self, bytes: &[u8]);
}

pub struct View {
    transaction: Transaction,
    tool: Arc<str>,
    rules: Rules,
    ledger: Arc<Ledger>,
    lookout: Option<Arc<dyn Lookout>>,
    open: HashMap<Handle, Open>,
    /// For each host path of the workspace that the tool has used, whether the workspace holds that path too.
    holds_host_path: HashMap<String, bool>,
    read: PathsRead,
}

/// A view that has its transaction to itself, for one file operation.
pub struct Access<'a> {
    staged: &'a mut Staged,
    tool: &'a Arc<str>,
    rules: &'a Rules,
    ledger: &'a Ledger,
    lookout: Option<&'a dyn Lookout>,
    open: &'a mut HashMap<Handle, Open>,
    holds_host_path: &'a mut HashMap<String, bool>,
    read: &'a mut PathsRead,
}

impl View {
    pub fn new(
        transaction: &Transaction,
        tool: &str,
        rules: Rules,
        ledger: Arc<Ledger>,
        lookout: Option<Arc<dyn Lookout>>,
    ) -> Self {
        Self {
            transaction: transaction.clone(),
            tool: tool.into(),
            rules,
            ledger,
            lookout,
            open: HashMap::new(),
            holds_host_path: HashMap::new(),
            read: PathsRead::default(),
        }
    }

    pub fn with<T>(&mut self, operation: impl FnOnce(&mut Access<'_>) -> T) -> T {
        operation(&mut Access {
            staged: &mut self.transaction.0.lock(),
            tool: &self.tool,
            rules: &self.rules,
            ledger: &self.ledger,
            lookout: self.lookout.as_deref(),
            open: &mut self.open,
            holds_host_path: &mut self.holds_host_path,
            read: &mut self.read,
        })
    }

    /// Closes what the tool left open. What it wrote stays in the transaction.
    pub fn close(mut self) -> PathsRead {
        let handles: Vec<Handle> = self.open.keys().copied().collect();
        for handle in handles {
            self.with(|access| access.close(handle));
        }
        self.read
    }
}

impl Access<'_> {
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
