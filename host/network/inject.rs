//! Swaps a secret's placeholder for its value, in the one place where that is allowed.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::Entry;
use http::{HeaderMap, HeaderValue};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use crate::policy::{NetRule, Placement, Secret, VarName};

pub(super) const NOT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What a tool holds in place of a secret. It needs no escaping in a header, a URL or JSON.
pub fn placeholder(name: &VarName) -> String {
    format!("toolcell-secret-{name}-placeholder")
}

/// The error says why a placeholder in the request was left as it is.
pub(super) fn inject(
    name: &VarName,
    secret: &Secret,
    method: &str,
    url: &mut Url,
    headers: &mut HeaderMap,
) -> Result<(), String> {
    let placeholder = placeholder(name);
    let is_used = |url: &Url, headers: &HeaderMap| {
        url.as_str().contains(&placeholder) || headers.values().any(|value| swapped(value, &placeholder, "").is_some())
    };
    if !is_used(url, headers) {
        return Ok(());
    }
    let withheld = |cause: &str| format!("the secret {name} was not filled in, because {cause}");
    if !secret.hosts.iter().any(|host| host.allows(method, url)) {
        return Err(withheld("it is not bound to this host"));
    }
    if url.scheme() != "https" && !NetRule::is_loopback_url(url) {
        return Err(withheld("plain HTTP would expose it"));
    }
    let value = secret.value().ok_or_else(|| withheld("toolcell's environment has no value for it"))?;
    match &secret.placement {
        Placement::Header(header) => {
            if let Ok(Entry::Occupied(mut entry)) = headers.try_entry(header.as_str()) {
                for present in entry.iter_mut() {
                    if let Some(text) = swapped(present, &placeholder, &value) {
                        *present =
                            HeaderValue::try_from(text).map_err(|_| withheld("its value cannot stand in a header"))?;
                        present.set_sensitive(true);
                    }
                }
            }
        }
        Placement::Query(parameter) => {
            // Only the whole value is replaced, so that `;` cannot open another parameter inside it.
            let (wanted, filled) = (
                format!("{parameter}={placeholder}"),
                format!("{parameter}={}", utf8_percent_encode(&value, NOT_UNRESERVED)),
            );
            let query = url.query().map(|query| {
                query.split('&').map(|pair| if pair == wanted { &filled } else { pair }).collect::<Vec<_>>().join("&")
            });
            url.set_query(query.as_deref());
        }
    }
    if is_used(url, headers) { Err(withheld(&format!("it may go only in {}", secret.placement))) } else { Ok(()) }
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
            let outcome = inject(&name, &secret, "GET", &mut url.parse().unwrap(), &mut headers);
            (outcome.is_ok(), headers["authorization"] == "the-value")
        };
        assert_eq!(sent_to("https://a.example/"), (true, true));
        assert_eq!(sent_to("http://a.example/"), (false, false));
    }
}
