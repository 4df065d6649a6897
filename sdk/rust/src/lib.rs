//! Write a toolcell tool as one typed function with a doc comment.
//!
//! ```
//! use toolcell_sdk::{Result, WorkspacePath, tool};
//!
//! /// Counts the lines of a file.
//! #[tool(needs(read = "."))]
//! fn count_lines(
//!     /// The file to count.
//!     path: WorkspacePath,
//! ) -> Result<usize> {
//!     Ok(std::fs::read_to_string(&path)?.lines().count())
//! }
//! # fn main() {}
//! ```
//!
//! Build the crate as a `cdylib` for `wasm32-wasip2`. It also builds natively, for unit tests, but
//! there the functions that call the host or the network panic.
//!
//! The feature `http` adds a blocking HTTP client, and `walk` a folder walk that honours
//! `.gitignore`.

mod bindings;
mod command;
mod content;
mod failure;
#[doc(hidden)]
mod glue;
mod host;
#[cfg(feature = "http")]
pub mod http;
#[doc(hidden)]
mod manifest;
#[doc(hidden)]
mod members;
mod path;
mod schema;
pub mod text;
#[cfg(feature = "walk")]
pub mod walk;

pub use command::{Command, Output};
pub use content::Content;
pub use failure::{Context, Failure, Result};
pub use host::{config, memory, progress, set_memory};
pub use path::WorkspacePath;
pub use serde_json::{Value, json};
pub use {schemars, serde, serde_json};

/// The doc comment is the description, the parameters give the input schema, and the return type
/// gives the output schema. An `Err` becomes a [`Failure`].
///
/// A parameter is optional if it is an `Option`, or has `#[default]` or `#[default(VALUE)]`. It
/// also takes a doc comment and the field attributes of `serde` and `schemars`.
///
/// | Option | Value |
/// | --- | --- |
/// | `title`, `category`, `subcategory`, `card`, `instructions` | a string |
/// | `needs(read = …, write = …, net = …, secrets = …, run = …)` | a string or an array of them |
/// | `needs(store, keep_alive)` | none |
/// | `prerequisites` | a string or an array of them |
/// | `associated_commands` | an array of `(command, description)` |
/// | `dangerous`, `rerun`, `rerun_with_different_parameters` | a boolean; `true` if left out |
/// | `timeout_seconds`, `retries` | a whole number |
/// | `config` | the type that [`config`] reads |
/// | `render` | a `fn(&Value, T) -> Vec<Content>`, from the input and the tool's value |
pub use toolcell_sdk_macros::tool;

/// Puts several tools into one file, where they share grants, a store and an instance that is kept alive.
///
/// It takes the options `needs`, `config`, `timeout_seconds`, `retries` and `instructions`. Each
/// `#[tool]` inside takes the others, except `card`.
///
/// ```
/// /// Does sums.
/// #[toolcell_sdk::suite]
/// mod sums {
///     /// Adds two numbers.
///     #[tool]
///     fn add(a: i64, b: i64) -> i64 {
///         a + b
///     }
/// }
/// # fn main() {}
/// ```
pub use toolcell_sdk_macros::suite;

/// It derives `Serialize`, `Deserialize` and `JsonSchema`, whose attributes all apply.
pub use toolcell_sdk_macros::data;

/// What the code that `#[tool]` writes refers to. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::bindings::{renderer, several, standard};
    pub use crate::glue::*;
    pub use crate::manifest::Manifest;
    pub use crate::members::{Member, Suite};
    pub use crate::schema::input_schema;
}
