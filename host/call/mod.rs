//! The one path that every call takes, and the library's public face.
//!
//! Each step takes one type and returns the next. `path.rs` has their order.

mod admit;
mod capabilities;
mod commit;
mod confirm;
mod conversation;
mod hooks;
mod json;
mod keeping;
mod kept;
mod listing;
mod outcome;
mod path;
mod postpone;
mod prepared;
mod produce;
mod project;
mod question;
mod received;
mod relisting;
mod request;
mod rerun;
mod result;
mod storing;
mod waiting;
mod wording;

pub use hooks::{CallInfo, Decision, Hook};
pub use kept::KeptConversation;
pub use listing::{ListedTool, Listing};
pub use outcome::Outcome;
pub(crate) use prepared::require_pin;
pub(crate) use project::Parts;
pub use project::{Options, Project};
pub use question::{Question, Step};
pub use relisting::Relisted;
pub use request::{Asking, Call};
pub use waiting::{About, PendingQuestion};
pub(crate) use waiting::{Answer, no_such_question};
