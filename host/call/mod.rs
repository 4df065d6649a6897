//! The one path that every call takes, and the library's public face.
//!
//! ```text
//! validate input → admit → run → validate output → render → commit → reply → record
//! ```

mod admit;
mod attempt;
mod conversation;
mod hooks;
mod listing;
mod outcome;
mod project;
mod question;
mod report;
mod request;
mod returned;
mod run;
mod terms;

pub use hooks::{CallInfo, Decision, Hook};
pub use listing::{ListedTool, Listing};
pub use outcome::Outcome;
pub(crate) use project::Parts;
pub use project::{Options, Project};
pub use question::{Question, Step};
pub use request::{Asking, Call};
pub(crate) use terms::require_pin;
