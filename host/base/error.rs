//! The two ways to fail: an [`Error`] of toolcell's own work, and a [`CallError`] of one call.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// Something toolcell could not do. Match on the variant, and show the text, which names the cause and
/// the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    /// An argument, or a file that a person wrote, cannot be used as it is.
    #[error("{0}")]
    Invalid(String),
    /// `toolcell.toml` cannot be used.
    #[error("{0}")]
    Settings(String),
    /// There is no such tool, call, pin or question.
    #[error("{0}")]
    NotFound(String),
    /// A file is no usable tool, or is not the one that was expected.
    #[error("{0}")]
    BadComponent(String),
    /// Going on would overwrite or lose something.
    #[error("{0}")]
    Conflict(String),
    /// Going on would trust a place or a file that a stranger may control.
    #[error("{0}")]
    Unsafe(String),
    /// Something is over a stated limit.
    #[error("{0}")]
    TooLarge(String),
    /// Another process holds a lock. Trying again later may work.
    #[error("{0}")]
    Busy(String),
    /// One of toolcell's own files cannot be read.
    #[error("{0}")]
    Damaged(String),
    #[error("{} was written by a newer toolcell; upgrade this one", path.display())]
    NewerFormat { path: PathBuf },
    /// A server or client cannot be reached, or answered wrongly.
    #[error("{0}")]
    Network(String),
    /// A server wants fewer requests.
    #[error("{message}")]
    RateLimited { message: String, retry_after: Option<Duration> },
    /// A registry wants a login, or refused the one that it got.
    #[error("{0}")]
    Login(String),
    /// A tool's sources did not build. The toolchain's own words went out as notices.
    #[error("{0}")]
    Build(String),
    /// The machine lacks something that toolcell needs.
    #[error("{0}")]
    System(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Says what was being done, ahead of the cause. The variant stays.
    pub(crate) fn within(mut self, context: impl fmt::Display) -> Self {
        match &mut self {
            Self::Io { .. } | Self::NewerFormat { .. } => {}
            Self::Invalid(message)
            | Self::Settings(message)
            | Self::NotFound(message)
            | Self::BadComponent(message)
            | Self::Conflict(message)
            | Self::Unsafe(message)
            | Self::TooLarge(message)
            | Self::Busy(message)
            | Self::Damaged(message)
            | Self::Network(message)
            | Self::RateLimited { message, .. }
            | Self::Login(message)
            | Self::Build(message)
            | Self::System(message) => *message = format!("{context}: {message}"),
        }
        self
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::Invalid(message.to_string())
    }
}

/// For work that goes through part of a call's path, such as looking a tool up.
impl From<CallError> for Error {
    fn from(CallError { kind, message, .. }: CallError) -> Self {
        match kind {
            ErrorKind::UnknownTool => Self::NotFound(message),
            ErrorKind::Conflict => Self::Conflict(message),
            ErrorKind::Denied => Self::Unsafe(message),
            ErrorKind::Limit => Self::TooLarge(message),
            _ => Self::Invalid(message),
        }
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
#[non_exhaustive]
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
        CallError { kind: self, message: message.to_string(), code: None, advice_at: None }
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
    /// Where in `message` the advice for the caller starts, if it has any.
    #[serde(skip)]
    pub(crate) advice_at: Option<usize>,
}

impl CallError {
    /// The message without its advice.
    pub(crate) fn cause(&self) -> &str {
        self.advice_at.and_then(|at| self.message.get(..at)).unwrap_or(&self.message)
    }

    pub(crate) fn cancelled() -> Self {
        ErrorKind::Cancelled.because("the call was cancelled")
    }
}
