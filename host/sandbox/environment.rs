//! `wasi:cli/environment`, answered from the call rather than from when the instance was made.

use wasmtime::component::Linker;

use super::linker::wasi;
use super::state::InstanceState;

pub fn link(linker: &mut Linker<InstanceState>) -> wasmtime::Result<()> {
    let mut interface = linker.instance(&wasi("cli/environment"))?;
    interface.func_wrap("get-environment", |mut store, (): ()| {
        Ok((store.data_mut().granted().map(|granted| granted.environment.to_vec()).unwrap_or_default(),))
    })?;
    interface.func_wrap("get-arguments", |_, (): ()| Ok((Vec::<String>::new(),)))?;
    interface.func_wrap("initial-cwd", |_, (): ()| Ok((Some(String::from("/")),)))
}
