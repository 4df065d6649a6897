//! A host for AI-agent tools. A tool is a WASI component in a project's `tools/` folder. Each call
//! runs in a fresh sandbox, sees only what a person allowed, and changes files completely or not at all.
//!
#![doc = include_str!("../docs/embedding.md")]

mod base;
pub mod build;
mod call;
mod catalog;
mod command;
pub mod doctor;
mod history;
pub mod install;
mod network;
mod operator;
mod policy;
mod sandbox;
mod schema;
pub mod serve;
mod workspace;

pub use tokio_util::sync::CancellationToken;

pub use base::content::{Content, Link, Progress, Resource};
pub use base::digest::Digest;
pub use base::discovery::{in_same_checkout, nearest_project};
pub use base::error::{CallError, Error, ErrorKind, Result};
pub use base::home::Places;
pub use base::ledger::{Action, Refusal, Sent};
pub use base::limits::{Limit, Limits};
pub use base::manifest::{AssociatedCommand, Definition, Manifest, Needs};
pub use call::{
    About, Asking, Call, CallInfo, Decision, Hook, KeptConversation, ListedTool, Listing, Options, Outcome,
    PendingQuestion, Project, Question, Relisted, Step,
};
pub use catalog::{Problem, Tool, Watcher};
pub(crate) use history::Page;
pub use history::{Entry, Filter};
pub use operator::{Operator, Reviews};
pub use policy::{
    CommandRule, Confirm, Grant, Grants, NetRule, PathPattern, Permit, Placement, Review, Secret, SecretPlace,
    SecretSource, Secrets, VarName, settings_schema,
};
pub use sandbox::Logs;
pub use schema::Portable;
pub use workspace::{Author, ChangeKind, ChangeSet, Commit, FileChange, Reversal, Selection};

/// Lets toolcell compile tools, and watch over commands, in child processes of this very program. Call it
/// first in `main`.
///
/// In such a child it does that work and exits. Otherwise it returns at once.
pub fn serve_as_compiler() {
    base::helper::Helper::offer_own_program();
    catalog::compile_if_asked();
    command::watch_if_asked();
}

/// For showing a tool's text to people.
pub mod text {
    pub use crate::base::text::{join, likely_slip, one_line, printable};
}

/// For a program of your own around the library.
pub mod os {
    pub use crate::base::os::{open_in_browser, raise_open_file_limit, stop_signal};
}
