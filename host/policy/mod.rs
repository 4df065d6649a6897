//! Grants and approvals: what `toolcell.toml` asks for, what this user agreed to, and their overlap.

mod approvals;
mod builds;
mod command_rule;
#[cfg(test)]
mod fuzz;
mod grants;
mod net_rule;
mod path_pattern;
mod permit;
mod pins;
mod review;
mod secrets;
mod settings;
mod settings_schema;
mod store;

pub use command_rule::CommandRule;
pub use grants::{Confirm, Grant, Grants, VarName};
pub use net_rule::NetRule;
pub use path_pattern::{PathPattern, Reach};
pub use permit::{Component, LivePermit, Permit};
pub use pins::Pin;
pub use review::Review;
pub use secrets::{Placement, Secret, SecretSource, Secrets};
pub use settings_schema::settings_schema;
pub use store::{Policy, Snapshot};
