//! Config, progress and conversation memory.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bindings::standard::toolcell::tool::host;
use crate::{Failure, Result};

/// The operator's config. Name the same type in `#[tool(config = ...)]`, so that the host checks
/// the config before the tool runs.
pub fn config<T: DeserializeOwned>() -> Result<T> {
    serde_json::from_str(&host::config())
        .map_err(|error| Failure::new("invalid_config", format!("the tool's config is unusable: {error}")))
}

/// Reports how far the call has come. The host drops a report unless `done` has grown.
pub fn progress(done: f64, total: Option<f64>, message: Option<&str>) {
    host::progress(done, total, message);
}

/// The object that earlier calls in this conversation left. It starts as `{}`, so give `T`'s
/// fields defaults.
pub fn memory<T: DeserializeOwned>() -> Result<T> {
    serde_json::from_str(&host::get_memory())
        .map_err(|error| Failure::new("invalid_memory", format!("the memory is unusable: {error}")))
}

/// Replaces the whole of that object if the call succeeds. It holds up to 64 KiB of JSON.
pub fn set_memory(memory: &impl Serialize) -> Result<()> {
    host::set_memory(&serde_json::to_string(memory)?).map_err(|reason| Failure::new("invalid_memory", reason))
}
