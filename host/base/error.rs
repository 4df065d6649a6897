//! The two ways to fail: an [`Error`] of toolcell's own work, and a [`CallError`] of one call.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// Something toolcell could not do. The text names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("{0}")]
    Invalid(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::Invalid(message.to_string())
    }
}

/// Adds the action and the path that a bare `io::Error` lacks.
pub(crate) trait During<T> {
    fn during(self, action: &'static str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> During<T> for Result<T, E> {
    fn during(self, action: &'static str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::Io { action, path: path.as_ref().into(), cause: cause.into() })
    }
}

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// No usable tool has that name.
    UnknownTool,
    /// The input does not fit the tool's schema.
    InvalidInput,
    /// The call, or something that it depended on, was not allowed.
    Denied,
    /// The tool returned a failure.
    Tool,
    /// The tool crashed.
    Trap,
    /// The call ran out of time, memory or another quota.
    Limit,
    /// The tool's result is not what its contract promises.
    InvalidOutput,
    /// Someone else changed a file that the call changes.
    Conflict,
    /// The caller gave up.
    Cancelled,
}

impl ErrorKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::UnknownTool => "unknown_tool",
            Self::InvalidInput => "invalid_input",
            Self::Denied => "denied",
            Self::Tool => "tool",
            Self::Trap => "trap",
            Self::Limit => "limit",
            Self::InvalidOutput => "invalid_output",
            Self::Conflict => "conflict",
            Self::Cancelled => "cancelled",
        }
    }

    pub(crate) fn because(self, message: impl fmt::Display) -> CallError {
        CallError { kind: self, message: message.to_string(), code: None }
    }
}

/// A failed call. It has changed no file.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[error("{}: {message}", kind.as_str())]
#[non_exhaustive]
pub struct CallError {
    pub kind: ErrorKind,
    pub message: String,
    /// The tool's own code, where it returned a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}
