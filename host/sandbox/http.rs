//! `wasi:http`: every request goes to the call's [`Outbound`].

use std::sync::Arc;

use http_body_util::BodyExt;
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

use crate::network::{NetError, Outbound};

type Task<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

#[derive(Default)]
pub struct Hooks {
    pub outbound: Option<Arc<Outbound>>,
    /// The call is bound to fail, so it sends nothing more.
    pub has_failed: bool,
}

impl WasiHttpHooks for Hooks {
    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Task<()>,
    ) -> Task<(http::Response<WasiBody>, Task<()>)> {
        let outbound = self.outbound.clone().filter(|_| !self.has_failed);
        Box::new(async move {
            let sending = outbound.ok_or(Error::HttpRequestDenied)?.send(request);
            // The call's own deadline applies in any case.
            let response = match options.and_then(|options| options.first_byte_timeout) {
                Some(timeout) => {
                    tokio::time::timeout(timeout, sending).await.map_err(|_| Error::HttpResponseTimeout)?
                }
                None => sending.await,
            };
            let response = response.map_err(for_guest)?.map(|body| body.map_err(for_guest).boxed_unsync());
            Ok((response, Box::new(async { Ok(()) }) as Task<()>))
        })
    }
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
