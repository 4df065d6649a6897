//! Everything that a guest can import. All of WASI 0.2 is linked, and refuses at the point of use.

use wasmtime::Engine;
use wasmtime::component::{HasData, Linker, ResourceTable};
use wasmtime_wasi::cli::{WasiCli, WasiCliView};
use wasmtime_wasi::clocks::{WasiClocks, WasiClocksView};
use wasmtime_wasi::p2::bindings::{cli, clocks, random};
use wasmtime_wasi::random::{WasiRandom, WasiRandomView};
use wasmtime_wasi_io::bindings::wasi::io;

use super::state::InstanceState;

/// The name of an interface as wasmtime-wasi links it. Guests may ask for any other 0.2 version.
pub fn wasi(interface: &str) -> String {
    format!("wasi:{interface}@0.2.12")
}

struct Io;

impl HasData for Io {
    type Data<'a> = &'a mut ResourceTable;
}

/// Each stock interface is named, so that the stock file system is never linked beside ours.
pub fn build(engine: &Engine) -> wasmtime::Result<Linker<InstanceState>> {
    let mut linker = Linker::<InstanceState>::new(engine);
    let l = &mut linker;
    io::error::add_to_linker::<_, Io>(l, |state| &mut state.table)?;
    io::poll::add_to_linker::<_, Io>(l, |state| &mut state.table)?;
    io::streams::add_to_linker::<_, Io>(l, |state| &mut state.table)?;
    clocks::wall_clock::add_to_linker::<_, WasiClocks>(l, InstanceState::clocks)?;
    clocks::monotonic_clock::add_to_linker::<_, WasiClocks>(l, InstanceState::clocks)?;
    random::random::add_to_linker::<_, WasiRandom>(l, InstanceState::random)?;
    random::insecure::add_to_linker::<_, WasiRandom>(l, InstanceState::random)?;
    random::insecure_seed::add_to_linker::<_, WasiRandom>(l, InstanceState::random)?;
    cli::exit::add_to_linker::<_, WasiCli>(l, InstanceState::cli)?;
    cli::stdin::add_to_linker::<_, WasiCli>(l, InstanceState::cli)?;
    cli::stdout::add_to_linker::<_, WasiCli>(l, InstanceState::cli)?;
    cli::stderr::add_to_linker::<_, WasiCli>(l, InstanceState::cli)?;
    cli::terminal_input::add_to_linker::<_, WasiCli>(l, InstanceState::cli)?;
    cli::terminal_output::add_to_linker::<_, WasiCli>(l, InstanceState::cli)?;
    cli::terminal_stdin::add_to_linker::<_, WasiCli>(l, InstanceState::cli)?;
    cli::terminal_stdout::add_to_linker::<_, WasiCli>(l, InstanceState::cli)?;
    cli::terminal_stderr::add_to_linker::<_, WasiCli>(l, InstanceState::cli)?;
    super::config::link(l)?;
    super::environment::link(l)?;
    super::filesystem::link(l)?;
    super::http::link(l)?;
    super::sockets::link(l)?;
    super::host::link(l)?;
    Ok(linker)
}
