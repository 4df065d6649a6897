//! Swaps a secret's placeholder for its value, only where that is allowed.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::{Entry, InvalidHeaderValue};
use http::{HeaderMap, HeaderValue};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use crate::base::text::join;
use crate::policy::{NetRule, Placement, Secret, SecretPlace, VarName};

pub(super) const NOT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What a tool holds in place of a secret. It needs no escaping in a header, a URL or JSON.
pub fn placeholder(name: impl std::fmt::Display) -> String {
    format!("toolcell-secret-{name}-placeholder")
}

/// Why a placeholder in a request was left as it is.
pub(super) struct Withheld {
    pub reason: String,
    /// Where it stands, if the request is to one of the secret's hosts and a grant could allow that place.
    pub place: Option<SecretPlace>,
}

/// `places` are those that the tool was granted, beside the secret's own.
pub(super) fn inject(
    name: &VarName,
    secret: &Secret,
    places: &[SecretPlace],
    method: &str,
    url: &mut Url,
    headers: &mut HeaderMap,
) -> Result<(), Withheld> {
    let placeholder = placeholder(name);
    let is_used = |url: &Url, headers: &HeaderMap| {
        url.as_str().contains(&placeholder) || headers.values().any(|value| swapped(value, &placeholder, "").is_some())
    };
    if !is_used(url, headers) {
        return Ok(());
    }
    let withheld =
        |cause: &str| Withheld { reason: format!("the secret {name} was not filled in, because {cause}"), place: None };
    if !secret.hosts.iter().any(|host| host.allows(method, url)) {
        return Err(withheld("it is not bound to this host"));
    }
    if url.scheme() != "https" && !NetRule::is_loopback_url(url) {
        return Err(withheld("plain HTTP would expose it"));
    }
    let value = secret.value().ok_or_else(|| withheld("toolcell's environment has no value for it"))?;
    let granted = places.iter().filter(|place| place.secret == *name).map(|place| &place.placement);
    let placements: Vec<&Placement> = std::iter::once(&secret.placement).chain(granted).collect();
    for placement in &placements {
        match placement {
            Placement::Header(header) => fill_header(headers, header, &placeholder, &value)
                .map_err(|_| withheld("its value cannot stand in a header"))?,
            Placement::Query(parameter) => fill_query(url, parameter, &placeholder, &value),
        }
    }
    if !is_used(url, headers) {
        return Ok(());
    }
    let place = place_of(&placeholder, url, headers).and_then(|place| format!("{name}={place}").parse().ok());
    Err(Withheld { place, ..withheld(&format!("it may go only in {}", join(placements, " or "))) })
}

fn fill_header(headers: &mut HeaderMap, name: &str, placeholder: &str, value: &str) -> Result<(), InvalidHeaderValue> {
    let Ok(Entry::Occupied(mut entry)) = headers.try_entry(name) else { return Ok(()) };
    for present in entry.iter_mut() {
        if let Some(text) = swapped(present, placeholder, value) {
            *present = HeaderValue::try_from(text)?;
            present.set_sensitive(true);
        }
    }
    Ok(())
}

/// Only the whole value is replaced, so that `;` cannot open another parameter inside it.
fn fill_query(url: &mut Url, parameter: &str, placeholder: &str, value: &str) {
    let wanted = format!("{parameter}={placeholder}");
    let filled = format!("{parameter}={}", utf8_percent_encode(value, NOT_UNRESERVED));
    let query = url.query().map(|query| {
        query.split('&').map(|pair| if pair == wanted { &filled } else { pair }).collect::<Vec<_>>().join("&")
    });
    url.set_query(query.as_deref());
}

/// The first header or parameter that holds the placeholder, as `header:NAME` or `query:NAME`.
fn place_of(placeholder: &str, url: &Url, headers: &HeaderMap) -> Option<String> {
    if let Some((header, _)) = headers.iter().find(|(_, value)| swapped(value, placeholder, "").is_some()) {
        return Some(format!("header:{header}"));
    }
    let mut pairs = url.query()?.split('&').filter_map(|pair| pair.split_once('='));
    pairs.find(|(_, value)| *value == placeholder).map(|(parameter, _)| format!("query:{parameter}"))
}

/// The header's value with the placeholder replaced, if it has one. Basic credentials are looked into.
fn swapped(header: &HeaderValue, placeholder: &str, value: &str) -> Option<String> {
    let text = header.to_str().ok()?;
    let replace = |text: &str| text.contains(placeholder).then(|| text.replace(placeholder, value));
    replace(text).or_else(|| {
        let credentials = String::from_utf8(BASE64_STANDARD.decode(text.strip_prefix("Basic ")?).ok()?).ok()?;
        Some(format!("Basic {}", BASE64_STANDARD.encode(replace(&credentials)?)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::SecretSource;

    #[test]
    fn a_secret_goes_over_https_and_never_over_plain_http_to_another_machine() {
        let name: VarName = "KEY".parse().unwrap();
        let hosts = ["https://a.example", "http://a.example"].map(|host| host.parse().unwrap());
        let secret = Secret::new(SecretSource::Stored("the-value".into()), hosts.into(), Placement::default()).unwrap();
        let sent_to = |url: &str| {
            let mut headers =
                HeaderMap::from_iter([(http::header::AUTHORIZATION, placeholder(&name).parse().unwrap())]);
            let outcome = inject(&name, &secret, &[], "GET", &mut url.parse().unwrap(), &mut headers);
            (outcome.is_ok(), headers["authorization"] == "the-value")
        };
        assert_eq!(sent_to("https://a.example/"), (true, true));
        assert_eq!(sent_to("http://a.example/"), (false, false));
    }
}
