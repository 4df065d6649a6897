//! The fronts that agents and people connect to. Each is a thin layer over [`Project`](crate::Project).

mod cards;
mod connect;
mod console;
mod definitions;
mod http;
mod mcp;
mod stdio;

pub use connect::{Client, Connection, Found, Plan, find_servers, replace_servers};
pub use console::Console;
pub use definitions::{ModelApi, definition};
pub use http::{HttpOptions, Token, http};
pub use stdio::stdio;

/// On every front.
const MAX_MESSAGE_BYTES: usize = 16 << 20;
