//! What a tool returns when it cannot do what was asked.

use std::error::Error;
use std::{fmt, io};

/// A `Result` whose error is a [`Failure`] unless another is named.
pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// An outcome that the tool expected and the model should read.
///
/// `?` makes one from any standard error or string. An I/O error gets a code for its kind, such as
/// `not_found` or `denied`, and anything else gets `failed`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// A short, stable word that a program can branch on.
    pub code: String,
    /// What went wrong, and what would be right.
    pub message: String,
}

impl Failure {
    /// A failure with this code and message.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }

    fn from_error(error: &(dyn Error + 'static)) -> Self {
        if let Some((code, message)) = error.downcast_ref().and_then(describe_io) {
            return Self::new(code, message);
        }
        let causes = std::iter::successors(Some(error), |&error| error.source());
        Self::new("failed", causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}

/// WASI's own wording ("Bad file descriptor (os error 8)") means little to a model.
fn describe_io(error: &io::Error) -> Option<(&'static str, String)> {
    use io::ErrorKind::*;
    let (code, plain) = match error.kind() {
        NotFound => ("not_found", "no such file or folder"),
        PermissionDenied => ("denied", "access was refused"),
        AlreadyExists => ("already_exists", "it already exists"),
        IsADirectory => ("is_a_folder", "it is a folder, not a file"),
        NotADirectory => ("not_a_folder", "a part of the path is a file, not a folder"),
        QuotaExceeded | StorageFull => ("quota", "there is no room to write more"),
        _ => return None,
    };
    Some((code, error.get_ref().map_or_else(|| plain.to_owned(), ToString::to_string)))
}

// `Failure` cannot implement `Error`, or this would overlap with `From<T> for T`.
impl<E: Into<Box<dyn Error>>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::from_error(&*error.into())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// Says what an error is about: `fs::read(&path).context(&path)?`.
pub trait Context<T> {
    /// Puts `subject` before the error's message, and keeps its code.
    fn context(self, subject: impl fmt::Display) -> Result<T>;
}

impl<T, E: Into<Failure>> Context<T> for Result<T, E> {
    fn context(self, subject: impl fmt::Display) -> Result<T> {
        self.map_err(|error| {
            let Failure { code, message } = error.into();
            Failure::new(code, format!("{subject}: {message}"))
        })
    }
}
