//! Checks, sends and accounts for one call's requests.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, CONTENT_LENGTH, HOST, RANGE};
use http_body_util::BodyExt;
use url::{Position, Url};

use super::address::LookupError;
use super::inject::Withheld;
use super::response::{ACCEPTED_ENCODINGS, ResponseBody, for_tool};
use super::{Network, inject};
use crate::base::ledger::Refusal;
use crate::base::ledger::{Action, Ledger, RefusalKind, Sent};
use crate::base::limits::Limit;
use crate::base::text::clip;
use crate::policy::{LivePermit, Permit};

/// What the tool is told. It never holds a URL, which may hold a secret.
#[derive(Debug, thiserror::Error)]
#[error("{self:?}")]
pub enum NetError {
    Denied,
    AddressProhibited,
    NameNotFound,
    InvalidUrl,
    TooLarge,
    Timeout,
    Refused,
    Tls,
    Other(String),
}

/// One call's way to the network.
pub struct Outbound {
    network: Arc<Network>,
    /// As at admission. A request needs both this and the live one.
    permit: Arc<Permit>,
    live: LivePermit,
    ledger: Arc<Ledger>,
    dry_run: bool,
    requests: AtomicUsize,
    bytes: AtomicUsize,
    closed: AtomicBool,
}

impl Outbound {
    pub fn new(
        network: Arc<Network>,
        permit: Arc<Permit>,
        live: LivePermit,
        ledger: Arc<Ledger>,
        dry_run: bool,
    ) -> Self {
        Self { network, permit, live, ledger, dry_run, requests: 0.into(), bytes: 0.into(), closed: false.into() }
    }

    /// The call is over, so a request that has not left yet stays.
    pub fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
    }

    pub async fn send<B>(self: Arc<Self>, request: http::Request<B>) -> Result<http::Response<ResponseBody>, NetError>
    where
        B: http_body::Body<Data = Bytes> + Unpin,
    {
        let (http::request::Parts { method, uri, mut headers, .. }, body) = request.into_parts();
        let mut url = Url::parse(&uri.to_string()).map_err(|_| NetError::InvalidUrl)?;
        let shown = format!("{}://{}", url.scheme(), clip(&url[Position::BeforeHost..Position::AfterPath], 300));
        let refuse = |reason: &str| {
            self.ledger.refuse(Action::Request, &format!("{method} {shown}"), reason, RefusalKind::Grantable);
            NetError::Denied
        };
        let is_granted =
            |permit: &Permit, url: &Url| permit.grants.net.iter().any(|rule| rule.allows(method.as_str(), url));
        if !is_granted(&self.permit, &url) {
            return Err(refuse(Refusal::NOT_GRANTED));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(refuse("credentials go in the Authorization header, not in the URL"));
        }
        if self.dry_run {
            return Err(refuse("a dry run sends no requests"));
        }
        self.charge(&self.requests, 1, Limit::Requests, "the tool sent too many requests")?;
        self.charge_bytes(
            url.as_str().len() + headers.iter().map(|(name, value)| name.as_str().len() + value.len()).sum::<usize>(),
        )?;
        let body = self.collect(body).await?;
        let client = self.network.clients.for_request(&url, &self.permit.grants.net).await.map_err(NetError::Other)?;

        let (permit, snapshot) =
            (self.live)().filter(|(permit, _)| is_granted(permit, &url)).ok_or_else(|| refuse("no longer granted"))?;
        for name in &permit.grants.secrets {
            let Some(secret) = snapshot.secrets().get(name) else { continue };
            match inject::inject(name, secret, &permit.grants.secret_places, method.as_str(), &mut url, &mut headers) {
                Ok(()) => {}
                Err(Withheld { reason, place: None }) => drop(refuse(&reason)),
                Err(Withheld { reason, place: Some(place) }) => {
                    self.ledger.refuse_secret_place(&format!("{method} {shown}"), &reason, place.to_string())
                }
            }
        }
        // These are ours to set. We ask only for encodings that we can undo before we scrub.
        for name in [HOST, CONTENT_LENGTH, ACCEPT_ENCODING] {
            headers.remove(name);
        }
        // In ranges, a resource that holds a secret would arrive in pieces too small to recognise.
        if snapshot.secrets().iter().flat_map(|(_, secret)| &secret.hosts).any(|host| host.is_for_host_of(&url)) {
            headers.remove(RANGE);
        }
        // A part of a compressed body cannot be decompressed.
        if !headers.contains_key(RANGE) {
            headers.insert(ACCEPT_ENCODING, http::HeaderValue::from_static(ACCEPTED_ENCODINGS));
        }
        let mut request = client.request(method.clone(), url).headers(headers);
        if !body.is_empty() {
            request = request.body(body);
        } else if !method.is_safe() {
            request = request.header(CONTENT_LENGTH, 0);
        }

        let position =
            self.ledger.note_sent(Sent::Request { method: method.to_string(), url: shown.clone(), status: None }).await;
        if self.closed.load(Ordering::SeqCst) {
            return Err(NetError::Denied);
        }
        let response = request.send().await.map_err(|error| {
            if error.is_connect() {
                self.ledger.retract(position);
            }
            let error = classify(&error);
            if matches!(error, NetError::AddressProhibited) {
                refuse(&LookupError::Prohibited.to_string());
            }
            error
        })?;
        self.ledger.set_status(position, response.status().as_u16().into());
        for_tool(response, self.network.scrubber(&snapshot), self.clone()).await.map_err(refuse)
    }

    /// Bodies go out whole, with their length, since many servers refuse chunked uploads.
    async fn collect(&self, mut body: impl http_body::Body<Data = Bytes> + Unpin) -> Result<Vec<u8>, NetError> {
        let mut bytes = Vec::new();
        while let Some(frame) = body.frame().await {
            if let Some(data) =
                frame.map_err(|_| NetError::Other("the request's body was not finished".into()))?.data_ref()
            {
                self.charge_bytes(data.len())?;
                bytes.extend_from_slice(data);
            }
        }
        Ok(bytes)
    }

    pub(super) fn charge_bytes(&self, count: usize) -> Result<(), NetError> {
        self.charge(&self.bytes, count, Limit::NetworkMib, "the tool sent and received too much")
    }

    fn charge(&self, meter: &AtomicUsize, count: usize, limit: Limit, what: &str) -> Result<(), NetError> {
        if meter.fetch_add(count, Ordering::Relaxed) + count > self.permit.limits.amount(limit) {
            self.ledger.fail(self.permit.limits.exceeded(limit, what));
            return Err(NetError::TooLarge);
        }
        Ok(())
    }
}

pub(super) fn classify(error: &reqwest::Error) -> NetError {
    // An `io::Error` leaves what it wraps out of the chain of sources.
    fn deeper<'a>(cause: &&'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
        let wrapped = (*cause).downcast_ref::<std::io::Error>().and_then(|error| error.get_ref());
        wrapped.map(|inner| inner as &(dyn Error + 'static)).or_else(|| (*cause).source())
    }
    let mut causes = std::iter::successors(error.source(), deeper);
    let known = causes.find_map(|cause| match cause.downcast_ref::<LookupError>() {
        Some(LookupError::Prohibited) => Some(NetError::AddressProhibited),
        Some(LookupError::NotFound) => Some(NetError::NameNotFound),
        None => cause.is::<rustls::Error>().then_some(NetError::Tls),
    });
    match known {
        Some(known) => known,
        None if error.is_timeout() => NetError::Timeout,
        None if error.is_connect() => NetError::Refused,
        None => NetError::Other("the server broke off, or did not speak HTTP".into()),
    }
}
