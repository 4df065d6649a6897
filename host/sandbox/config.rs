//! `wasi:config`, through which components written for other hosts read the tool's config and variables.

use serde_json::{Map, Value};
use wasmtime::component::{ComponentType, Linker, Lower};

use super::state::InstanceState;
use crate::base::keys::is_set_by_host;

/// Pre-releases match only themselves, so each that is in use is linked. They have the same functions.
const INTERFACES: [&str; 3] =
    ["wasi:config/store@0.2.0-rc.1", "wasi:config/store@0.2.0-draft", "wasi:config/runtime@0.2.0-draft"];

#[derive(ComponentType, Lower)]
#[component(variant)]
#[expect(dead_code, reason = "the type must match the interface's, though reading from memory cannot fail")]
enum Error {
    #[component(name = "upstream")]
    Upstream(String),
    #[component(name = "io")]
    Io(String),
}

pub fn link(linker: &mut Linker<InstanceState>) -> wasmtime::Result<()> {
    for name in INTERFACES {
        let mut interface = linker.instance(name)?;
        interface.func_wrap("get", |mut store, (key,): (String,)| {
            Ok((Ok::<_, Error>(entries(store.data_mut()).find(|(name, _)| *name == key).map(|(_, value)| value)),))
        })?;
        interface.func_wrap("get-all", |mut store, (): ()| {
            Ok((Ok::<Vec<_>, Error>(entries(store.data_mut()).collect()),))
        })?;
    }
    Ok(())
}

/// The config comes first. The interface has only strings, so any other value is given as JSON.
fn entries(state: &mut InstanceState) -> impl Iterator<Item = (String, String)> + use<> {
    let (config, environment) =
        state.granted().map(|granted| (granted.config.as_deref(), &granted.environment[..])).unwrap_or_default();
    let mut entries: Map<String, Value> = config.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    for (name, value) in environment.iter().filter(|(name, _)| !is_set_by_host(name)) {
        entries.entry(name).or_insert_with(|| value.as_str().into());
    }
    entries.into_iter().map(|(key, value)| match value {
        Value::String(text) => (key, text),
        other => (key, other.to_string()),
    })
}
