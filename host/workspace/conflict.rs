//! Why changes were not committed.

use std::io;

use super::disk::Info;
use crate::base::error::{CallError, ErrorKind};
use crate::base::os::Errno;

/// How a path was when a call saw it.
#[derive(Clone, Debug)]
pub struct Look {
    pub(super) path: String,
    /// `None` if nothing was there.
    pub(super) info: Option<Info>,
}

impl Look {
    pub fn to_error(&self) -> CallError {
        changed_meanwhile(&self.path)
    }
}

#[derive(Debug)]
pub enum NotCommitted {
    /// These paths are no longer as the call saw them. There is at least one.
    Outdated(Vec<Look>),
    Failed(CallError),
}

impl From<CallError> for NotCommitted {
    fn from(error: CallError) -> Self {
        Self::Failed(error)
    }
}

impl From<NotCommitted> for CallError {
    fn from(cause: NotCommitted) -> Self {
        match cause {
            NotCommitted::Outdated(looks) => looks[0].to_error(),
            NotCommitted::Failed(error) => error,
        }
    }
}

pub(super) fn changed_meanwhile(path: &str) -> CallError {
    ErrorKind::Conflict
        .because(format!("someone else changed {path:?} during the call, so no file was changed; call again"))
}

/// Sorts a failed system call into the kind of failure that it is to the caller.
pub(super) fn io_failure(path: &str) -> impl Fn(io::Error) -> CallError {
    move |error| {
        let (kind, remedy) = match Errno::from_io_error(&error) {
            Some(Errno::NOENT | Errno::NOTDIR | Errno::ISDIR | Errno::LOOP | Errno::EXIST | Errno::NOTEMPTY) => {
                return changed_meanwhile(path);
            }
            Some(Errno::ACCESS | Errno::PERM | Errno::ROFS) => {
                (ErrorKind::Denied, "check its permissions, and its folder's")
            }
            _ => (ErrorKind::Limit, "check the disk and its free space"),
        };
        kind.because(format!("cannot write {path:?}: {error}. No file was changed; {remedy}"))
    }
}
