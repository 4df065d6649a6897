//! A blocking HTTP client over `wasi:http`. It reaches only the hosts that a person granted.
//!
//! ```no_run
//! use toolcell_sdk::{Value, http::Request};
//!
//! let user: Value = Request::get("https://api.example.com/user")?
//!     .bearer(&std::env::var("EXAMPLE_TOKEN")?)
//!     .send()?
//!     .error_for_status()?
//!     .json()?;
//! # Ok::<(), toolcell_sdk::Failure>(())
//! ```

mod transport;

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;
pub use url::Url;

use crate::text::clip;
use crate::{Failure, Result};

const CREDENTIALS: [&str; 3] = ["authorization", "cookie", "proxy-authorization"];

/// A request that is yet to be sent.
#[derive(Clone)]
#[must_use]
pub struct Request {
    method: String,
    url: Url,
    /// Names are in lower case.
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    max_body: usize,
    max_redirects: usize,
}

/// A complete response, with any status.
#[derive(Clone, Debug)]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The address that answered, after any redirects.
    pub url: Url,
    /// The headers' names and values.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Vec<u8>,
}

impl Request {
    /// A request with any method. Fails, as `invalid_url`, unless `url` is `http` or `https`.
    pub fn new(method: &str, url: &str) -> Result<Self> {
        Ok(Self {
            method: method.to_ascii_uppercase(),
            url: parse_url(None, url)?,
            headers: Vec::new(),
            body: Vec::new(),
            max_body: 8 << 20,
            max_redirects: 20,
        })
    }

    /// A `GET` request.
    pub fn get(url: &str) -> Result<Self> {
        Self::new("GET", url)
    }

    /// A `POST` request.
    pub fn post(url: &str) -> Result<Self> {
        Self::new("POST", url)
    }

    /// Adds a query parameter, and encodes it.
    pub fn query(mut self, name: &str, value: impl ToString) -> Self {
        self.url.query_pairs_mut().append_pair(name, &value.to_string());
        self
    }

    /// Sets a header, in place of any earlier value.
    pub fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        let name = name.to_ascii_lowercase();
        self.headers.retain(|(other, _)| *other != name);
        self.headers.push((name, value.into()));
        self
    }

    /// Sets `Authorization: Bearer TOKEN`.
    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", format!("Bearer {token}"))
    }

    /// Sets the body.
    pub fn body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self
    }

    /// Sets the body to `value` as JSON, and `Content-Type` to match.
    pub fn json(self, value: &impl Serialize) -> Result<Self> {
        Ok(self.header("content-type", "application/json").body(serde_json::to_vec(value)?))
    }

    /// A longer response fails as `too_large`. The default is 8 MiB.
    pub fn max_body(mut self, bytes: usize) -> Self {
        self.max_body = bytes;
        self
    }

    /// More redirects fail as `too_many_redirects`. The default is 20. With 0, a redirect is
    /// returned like any other response.
    pub fn max_redirects(mut self, count: usize) -> Self {
        self.max_redirects = count;
        self
    }

    /// Sends the request and reads the response. `Authorization` and `Cookie` do not follow a
    /// redirect to another origin.
    ///
    /// Fails as `denied` if the host refuses any hop, and as `network` if the exchange breaks.
    pub fn send(self) -> Result<Response> {
        self.send_with(transport::exchange)
    }

    fn send_with(mut self, mut exchange: impl FnMut(&Self) -> Result<Response>) -> Result<Response> {
        for _ in 0..=self.max_redirects {
            let response = exchange(&self)?;
            match (response.status, response.header("location")) {
                (301..=303 | 307 | 308, Some(location)) if self.max_redirects > 0 => {
                    self.redirect(response.status, location)?;
                }
                _ => return Ok(response),
            }
        }
        let message = format!("gave up after {} redirects, at {}", self.max_redirects, origin(&self.url));
        Err(Failure::new("too_many_redirects", message))
    }

    fn redirect(&mut self, status: u16, location: &str) -> Result<()> {
        let next = parse_url(Some(&self.url), location)?;
        if next.origin() != self.url.origin() {
            self.headers.retain(|(name, _)| !CREDENTIALS.contains(&name.as_str()));
        }
        if (status == 303 && self.method != "HEAD") || (status < 303 && self.method == "POST") {
            self.method = "GET".into();
            self.body.clear();
            self.headers.retain(|(name, _)| !name.starts_with("content-"));
        }
        self.url = next;
        Ok(())
    }
}

impl Response {
    /// The first value of a header, whose name may be in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// Fails, as `http_status` and quoting the start of the body, unless the status is 2xx.
    pub fn error_for_status(self) -> Result<Self> {
        if (200..300).contains(&self.status) {
            return Ok(self);
        }
        let mut message = format!("{} answered with status {}", origin(&self.url), self.status);
        match self.text().trim() {
            "" => {}
            body => message = format!("{message}: {}", clip(body, 500)),
        }
        Err(Failure::new("http_status", message))
    }

    /// The body as text, with `�` for bytes that are not UTF-8.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }

    /// The body as JSON. Fails as `invalid_response`.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|error| {
            let message = format!("{} did not send the expected JSON: {error}", origin(&self.url));
            Failure::new("invalid_response", message)
        })
    }
}

fn parse_url(base: Option<&Url>, text: &str) -> Result<Url> {
    let problem = match Url::options().base_url(base).parse(text) {
        Ok(url) if !matches!(url.scheme(), "http" | "https") => "it must start with https:// or http://".into(),
        Ok(url) if !url.username().is_empty() || url.password().is_some() => {
            "it must not hold a user name or password".into()
        }
        Ok(url) => return Ok(url),
        Err(url::ParseError::RelativeUrlWithoutBase) => "it must start with https:// or http://".into(),
        Err(error) => error.to_string(),
    };
    let subject = if base.is_some() { "the redirect's URL" } else { "the URL" };
    Err(Failure::new("invalid_url", format!("{subject} is unusable: {problem}")))
}

/// Messages name only the origin, since a path or query may be private.
fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Answers with each redirect in turn and then 200, and returns the last request.
    fn follow(request: Request, redirects: &[(u16, &str)]) -> Result<Request> {
        let mut redirects = redirects.iter();
        let mut last = request.clone();
        request.send_with(|request| {
            last = request.clone();
            let &(status, location) = redirects.next().unwrap_or(&(200, ""));
            let headers = vec![("Location".into(), location.into())];
            Ok(Response { status, url: request.url.clone(), headers, body: Vec::new() })
        })?;
        Ok(last)
    }

    fn post() -> Request {
        Request::post("https://a.test/x/y").unwrap().bearer("key").body("data")
    }

    #[test]
    fn credentials_stay_within_the_origin() {
        let same = follow(post(), &[(307, "../z?q=1")]).unwrap();
        assert_eq!((same.url.as_str(), same.headers.len()), ("https://a.test/z?q=1", 1));
        for other in ["//b.test/", "http://a.test/", "https://a.test:8443/"] {
            let back = follow(post(), &[(307, other), (307, "https://a.test/")]).unwrap();
            assert!(back.headers.is_empty(), "{other}");
        }
    }

    #[test]
    fn only_307_and_308_repeat_a_post() {
        for (status, method, body) in [(301, "GET", 0), (303, "GET", 0), (308, "POST", 4)] {
            let last = follow(post(), &[(status, "/")]).unwrap();
            assert_eq!((last.method.as_str(), last.body.len()), (method, body));
        }
    }

    #[test]
    fn redirects_are_bounded() {
        assert!(follow(post(), &[(302, "/"); 20]).is_ok());
        assert_eq!(follow(post(), &[(302, "/"); 21]).err().unwrap().code, "too_many_redirects");
        assert_eq!(follow(post().max_redirects(0), &[(302, "/")]).unwrap().url.path(), "/x/y");
    }

    #[test]
    fn only_plain_web_addresses_are_taken() {
        for url in ["a.test", "ftp://a.test/", "https://user:pw@a.test/", "https://"] {
            assert_eq!(Request::get(url).err().unwrap().code, "invalid_url");
        }
        assert_eq!(follow(post(), &[(302, "ftp://a.test/")]).err().unwrap().code, "invalid_url");
    }
}
