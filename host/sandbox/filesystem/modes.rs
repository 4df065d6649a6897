//! `toolcell:tool/modes`: the permission bits that WASI lacks.

use wasmtime::component::Linker;

use super::Place;
use crate::sandbox::state::InstanceState;

pub fn link(linker: &mut Linker<InstanceState>) -> wasmtime::Result<()> {
    let mut modes = linker.instance("toolcell:tool/modes@0.1.0")?;
    modes.func_wrap("get-mode", |mut store, (path,): (String,)| {
        let mode = store.data_mut().at_path(Place::ROOT, &path, |access, base, path| access.mode_at(base, path))?;
        Ok((mode.map_err(|code| code.name().to_owned()),))
    })?;
    modes.func_wrap("may-write", |mut store, (path,): (String,)| {
        let answer = store.data_mut().at_path(Place::ROOT, &path, |access, base, path| access.may_write(base, path))?;
        Ok((answer.unwrap_or(false),))
    })?;
    modes.func_wrap("set-mode", |mut store, (path, mode): (String, u32)| {
        let outcome =
            store.data_mut().at_path(Place::ROOT, &path, |access, base, path| access.set_mode_at(base, path, mode))?;
        Ok((outcome.map_err(|code| code.name().to_owned()),))
    })
}
