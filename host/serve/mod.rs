//! The fronts that agents connect to. Each is a thin layer over [`Project`](crate::Project).

mod connect;
mod definitions;
mod http;
mod mcp;
mod stdio;

pub use connect::{Client, Connection};
pub use definitions::{ModelApi, definition};
pub use http::{HttpOptions, Token, http};
pub use stdio::stdio;
