//! `wasi:http`: every request goes to the call's [`Outbound`].

use std::sync::Arc;

use http_body_util::{BodyExt, Limited};
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi_http::p2::bindings::http::types::{HostOutgoingRequest as Setters, Method, OutgoingRequest};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks, WasiHttpView};

use super::linker::wasi;
use super::state::InstanceState;
use crate::network::{NetError, Outbound};

type Task<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

/// Each unsent body buffers two chunks. Some libraries write a whole body before they send it, and
/// count on large ones.
const BODIES_WITH_LARGE_CHUNKS: usize = 32;
const LARGE_CHUNK_BYTES: usize = 1 << 20;
const SMALL_CHUNK_BYTES: usize = 16 << 10;
const MAX_DISCARDED_BYTES: usize = 64 << 20;

pub fn link(linker: &mut Linker<InstanceState>) -> wasmtime::Result<()> {
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)?;
    // The stock setters keep a text of any length, which no limit would count.
    let mut types = linker.allow_shadowing(true).instance(&wasi("http/types"))?;
    macro_rules! bounded {
        ($name:literal, $setter:ident, $type:ty, $text:pat => $fits:expr) => {
            types.func_wrap(
                concat!("[method]outgoing-request.", $name),
                |mut store, (request, value): (Resource<OutgoingRequest>, $type)| match &value {
                    $text if !$fits => Ok((Err(()),)),
                    _ => Ok((Setters::$setter(&mut store.data_mut().http(), request, value)?,)),
                },
            )?
        };
    }
    bounded!("set-method", set_method, Method, Method::Other(name) => name.len() <= 64);
    bounded!("set-authority", set_authority, Option<String>, Some(host) => host.len() <= 1 << 10);
    bounded!("set-path-with-query", set_path_with_query, Option<String>, Some(path) => path.len() <= 64 << 10);
    linker.allow_shadowing(false);
    Ok(())
}

#[derive(Default)]
pub struct Hooks {
    bodies_made: usize,
    pub outbound: Option<Arc<Outbound>>,
    /// The call is bound to fail, so it sends nothing more.
    pub has_failed: bool,
}

impl WasiHttpHooks for Hooks {
    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        self.bodies_made += 1;
        if self.bodies_made <= BODIES_WITH_LARGE_CHUNKS { LARGE_CHUNK_BYTES } else { SMALL_CHUNK_BYTES }
    }

    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Task<()>,
    ) -> Task<(http::Response<WasiBody>, Task<()>)> {
        let outbound = self.outbound.clone().filter(|_| !self.has_failed);
        Box::new(async move {
            let (head, mut body) = request.into_parts();
            let sending = async {
                let request = http::Request::from_parts(head, &mut body);
                outbound.ok_or(NetError::Denied)?.send(request).await
            };
            // The call's own deadline applies in any case.
            let response = match options.and_then(|options| options.first_byte_timeout) {
                Some(timeout) => {
                    tokio::time::timeout(timeout, sending).await.map_err(|_| Error::HttpResponseTimeout)?
                }
                None => sending.await,
            };
            if response.is_err() {
                tokio::spawn(discard(body));
            }
            let response = response.map_err(for_guest)?.map(|body| body.map_err(for_guest).boxed_unsync());
            Ok((response, Box::new(async { Ok(()) }) as Task<()>))
        })
    }
}

/// A guest may still be writing the body of a refused request, and some engines crash if that write fails.
async fn discard(body: WasiBody) {
    let mut body = Limited::new(body, MAX_DISCARDED_BYTES);
    while let Some(Ok(_)) = body.frame().await {}
}

fn for_guest(error: NetError) -> Error {
    match error {
        NetError::Denied => Error::HttpRequestDenied,
        NetError::AddressProhibited => Error::DestinationIpProhibited,
        NetError::NameNotFound => Error::DestinationNotFound,
        NetError::InvalidUrl => Error::HttpRequestUriInvalid,
        NetError::TooLarge => Error::ConnectionLimitReached,
        NetError::Timeout => Error::ConnectionTimeout,
        NetError::Refused => Error::ConnectionRefused,
        NetError::Tls => Error::TlsCertificateError,
        NetError::Other(message) => Error::InternalError(Some(message)),
    }
}
