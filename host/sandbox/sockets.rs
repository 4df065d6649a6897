//! `wasi:sockets`: linked so that guests load, and always refused.

use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::p2::bindings::sockets::ip_name_lookup::ResolveAddressStream;
use wasmtime_wasi::p2::bindings::sockets::network::{ErrorCode, IpAddressFamily};
use wasmtime_wasi::p2::bindings::sockets::{self};
use wasmtime_wasi::p2::{Network, TcpSocket, UdpSocket};
use wasmtime_wasi::sockets::{WasiSockets, WasiSocketsView};

use super::linker::wasi;
use super::state::InstanceState;
use crate::base::ledger::{Action, RefusalKind};

pub fn link(linker: &mut Linker<InstanceState>) -> wasmtime::Result<()> {
    sockets::network::add_to_linker::<_, WasiSockets>(linker, &Default::default(), InstanceState::sockets)?;
    sockets::instance_network::add_to_linker::<_, WasiSockets>(linker, InstanceState::sockets)?;
    sockets::tcp::add_to_linker::<_, WasiSockets>(linker, InstanceState::sockets)?;
    sockets::udp::add_to_linker::<_, WasiSockets>(linker, InstanceState::sockets)?;
    sockets::ip_name_lookup::add_to_linker::<_, WasiSockets>(linker, InstanceState::sockets)?;

    // The three ways to get hold of anything are ours, so that each refusal is reported.
    linker
        .instance(&wasi("sockets/tcp-create-socket"))?
        .func_wrap("create-tcp-socket", |store, _: (IpAddressFamily,)| refuse::<TcpSocket>(store, "a TCP socket"))?;
    linker
        .instance(&wasi("sockets/udp-create-socket"))?
        .func_wrap("create-udp-socket", |store, _: (IpAddressFamily,)| refuse::<UdpSocket>(store, "a UDP socket"))?;
    linker
        .allow_shadowing(true)
        .instance(&wasi("sockets/ip-name-lookup"))?
        .func_wrap("resolve-addresses", |store, _: (Resource<Network>, String)| {
            refuse::<ResolveAddressStream>(store, "a name lookup")
        })?;
    linker.allow_shadowing(false);
    Ok(())
}

fn refuse<T: 'static>(
    mut store: StoreContextMut<'_, InstanceState>,
    what: &str,
) -> wasmtime::Result<(Result<Resource<T>, ErrorCode>,)> {
    if let Some(granted) = store.data_mut().granted() {
        granted.ledger.refuse(Action::Request, what, "tools get no raw sockets, only wasi:http", RefusalKind::Final);
    }
    Ok((Err(ErrorCode::AccessDenied),))
}
