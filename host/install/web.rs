//! HTTP for fetching and publishing: encrypted unless on loopback, bounded in size, and given up on when silent.

use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{LOCATION, RETRY_AFTER};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, redirect};
use tokio::time::timeout;
use url::{Host, Url};

use super::OnProgress;
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::text::{join, one_line};
use crate::policy::NetRule;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
/// An upload is answered only once it is complete.
const LONGEST_UPLOAD: Duration = Duration::from_secs(30 * 60);
const MAX_REDIRECTS: usize = 10;
/// In all, for one request. A server that asks for a longer pause is left for the person to try again.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// For manifests, tokens and errors. Registries need not take a larger manifest either.
pub const MAX_DOCUMENT_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub struct Web {
    /// Honours the usual proxy variables.
    remote: OnceLock<Client>,
    loopback: OnceLock<Client>,
}

/// Whether a server at `from` may send us on to `to`.
pub fn check_step(from: &Url, to: &Url) -> Result<(), String> {
    let is_local = NetRule::is_loopback_url(to);
    match to.scheme() {
        _ if names_this_machine(to) && !names_this_machine(from) => {
            Err("a remote server may not point to this machine".into())
        }
        "https" => Ok(()),
        "http" if is_local => Ok(()),
        _ => Err("plain HTTP is only for loopback; use https://".into()),
    }
}

/// Other names can lead here too, but then no certificate fits.
fn names_this_machine(url: &Url) -> bool {
    let is_own = |address: IpAddr| address.is_loopback() || address.is_unspecified();
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => is_own(address.into()),
        Some(Host::Ipv6(address)) => is_own(address.to_canonical()),
        None => false,
    }
}

/// Resolves an address that the server at `from` named.
pub fn step(from: &Url, target: &str) -> Result<Url> {
    let to = from.join(target).map_err(|_| Error::Network("the server named an address that is no URL".into()))?;
    check_step(from, &to).map_err(|cause| Error::Unsafe(format!("the server points to {}, but {cause}", site(&to))))?;
    Ok(to)
}

/// The rest of a URL may hold a signature.
pub fn site(url: &Url) -> String {
    one_line(&url.origin().ascii_serialization(), 200)
}

impl Web {
    fn client(&self, url: &Url) -> Result<&Client> {
        let is_local = NetRule::is_loopback_url(url);
        let cell = if is_local { &self.loopback } else { &self.remote };
        if let Some(client) = cell.get() {
            return Ok(client);
        }
        let builder = Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .user_agent(concat!("toolcell/", env!("CARGO_PKG_VERSION")));
        let client = if is_local { builder.no_proxy() } else { builder }.build().map_err(|error| {
            Error::System(format!(
                "no HTTP client could be set up ({error}); check that the system has CA certificates"
            ))
        })?;
        Ok(cell.get_or_init(|| client))
    }

    /// Follows the redirects of a GET. `prepare` makes each request afresh, so it decides for each
    /// address whether a login goes there.
    pub async fn send(
        &self,
        method: Method,
        url: Url,
        prepare: impl Fn(RequestBuilder, &Url) -> RequestBuilder,
    ) -> Result<Response> {
        let mut paused = Duration::ZERO;
        loop {
            let response = self.send_once(method.clone(), url.clone(), &prepare).await?;
            if response.status() != StatusCode::TOO_MANY_REQUESTS {
                return Ok(response);
            }
            let retry_after = retry_after(&response);
            let pause = retry_after.map(|pause| pause.max(Duration::from_secs(1)));
            match pause.filter(|pause| paused.saturating_add(*pause) <= LONGEST_PAUSE) {
                Some(pause) => {
                    tokio::time::sleep(pause).await;
                    paused += pause;
                }
                None => return Err(rate_limited(response.url(), retry_after)),
            }
        }
    }

    async fn send_once(
        &self,
        method: Method,
        mut url: Url,
        prepare: impl Fn(RequestBuilder, &Url) -> RequestBuilder,
    ) -> Result<Response> {
        let patience = if method == Method::PUT { LONGEST_UPLOAD } else { LONGEST_SILENCE };
        for _ in 0..=MAX_REDIRECTS {
            let request = prepare(self.client(&url)?.request(method.clone(), url.clone()), &url);
            let response = timeout(patience, request.send()).await.map_err(|_| silent())?.map_err(|error| {
                Error::Network(format!(
                    "{} cannot be reached ({}); check the address and the network",
                    site(&url),
                    causes(error)
                ))
            })?;
            match location(&response).filter(|_| response.status().is_redirection() && method == Method::GET) {
                Some(target) => url = step(&url, target)?,
                None => return Ok(response),
            }
        }
        Err(Error::Network(format!("it redirects more than {MAX_REDIRECTS} times; check the address")))
    }

    pub async fn download(&self, url: &Url, max_bytes: u64, progress: &OnProgress) -> Result<Vec<u8>> {
        let response = self.send(Method::GET, url.clone(), |request, _| request).await?;
        if !response.status().is_success() {
            return Err(Error::Network(format!("the server answered {}; check the address", response.status())));
        }
        body(response, max_bytes, Some(progress)).await
    }
}

/// The header holds seconds, or a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let text = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    if let Ok(seconds) = text.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let time = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
    Some(time.duration_since(Timestamp::now()).try_into().unwrap_or_default())
}

fn rate_limited(url: &Url, retry_after: Option<Duration>) -> Error {
    let when = retry_after.map_or("later".into(), |pause| format!("in {} s, as its Retry-After says", pause.as_secs()));
    let message = format!(
        "{} answered 429, so it has had too many requests; try again {when}. A login often raises a registry's limit",
        site(url)
    );
    Error::RateLimited { message, retry_after }
}

pub fn location(response: &Response) -> Option<&str> {
    response.headers().get(LOCATION)?.to_str().ok()
}

pub async fn body(mut response: Response, max_bytes: u64, progress: Option<&OnProgress>) -> Result<Vec<u8>> {
    let (total, mut bytes) = (response.content_length(), Vec::new());
    let cut = |error| Error::Network(format!("the download was cut off ({}); try again", causes(error)));
    loop {
        if total.unwrap_or(0).max(bytes.len() as u64) > max_bytes {
            return Err(too_large(max_bytes));
        }
        progress.inspect(|report| report(bytes.len() as u64, total));
        match timeout(LONGEST_SILENCE, response.chunk()).await.map_err(|_| silent())?.map_err(cut)? {
            Some(chunk) => bytes.extend_from_slice(&chunk),
            None => return Ok(bytes),
        }
    }
}

pub fn verify(bytes: &[u8], expected: Digest) -> Result<()> {
    match Digest::of(bytes) {
        found if found == expected => Ok(()),
        found => Err(Error::BadComponent(format!(
            "its sha256 is {found}, not the expected {expected}; it was replaced or damaged, so ask its publisher"
        ))),
    }
}

pub fn too_large(max_bytes: u64) -> Error {
    Error::TooLarge(format!(
        "it is over the limit of {} MiB; check the address, or ask for a smaller build",
        max_bytes >> 20
    ))
}

fn silent() -> Error {
    Error::Network("the server has stopped answering; try again".into())
}

/// reqwest's own text says only that a request failed.
fn causes(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    one_line(&join(chain, ": "), 300)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_can_lead_neither_to_plain_http_nor_from_outside_to_loopback() {
        let allows = |from: &str, to| step(&from.parse().unwrap(), to).is_ok();
        assert!(allows("https://a.example", "https://b.example/x") && allows("https://a.example", "/x"));
        assert!(allows("http://127.0.0.1:1", "http://localhost:2") && allows("http://[::1]", "https://b.example"));
        for to in [
            "http://a.example",
            "http://127.0.0.1",
            "https://localhost",
            "https://x.localhost.",
            "https://0.0.0.0",
            "https://[::ffff:127.0.0.1]",
            "file:///x",
        ] {
            assert!(!allows("https://a.example", to), "{to}");
        }
        assert!(!allows("http://127.0.0.1", "http://b.example"));
    }
}
