//! The fronts that agents connect to. Each is a thin layer over [`Project`](crate::Project).

mod mcp;
mod stdio;

pub use stdio::stdio;
