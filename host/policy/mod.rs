//! Grants and approvals: what `toolcell.toml` asks for, what this user agreed to, and their overlap.

mod answers;
mod approvals;
mod builds;
mod command_rule;
#[cfg(test)]
mod fuzz;
mod grants;
mod layers;
mod moving;
mod net_rule;
mod path_pattern;
mod permit;
mod pins;
mod review;
mod revoking;
mod secrets;
mod settings;
mod settings_schema;
mod snapshot;
mod store;
mod stores;

pub use command_rule::CommandRule;
pub use grants::{Confirm, Grant, Grants, VarName};
pub use net_rule::NetRule;
pub use path_pattern::{PathPattern, Reach};
pub use permit::{Component, LivePermit, Permit};
pub use pins::{Pin, Registry};
pub use review::{Review, Wanted};
pub use secrets::{Placement, Secret, SecretPlace, SecretSource, Secrets};
pub use settings_schema::settings_schema;
pub use snapshot::Snapshot;
pub use store::Policy;
