//! A host that a grant or a secret names.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::base::text::{has_invisible_or_line_break, serialize_as_text};

/// CONNECT and TRACE are left out: one opens a tunnel, and the other echoes credentials.
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// Named, so that serde does not take these fields for borrowed input.
type Word = &'static str;

/// `[METHODS ][SCHEME://][*.]HOST[:PORT][/PATH]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct NetRule {
    /// Empty allows all.
    methods: Vec<Word>,
    scheme: Option<Word>,
    subdomains: bool,
    host: Host,
    port: Option<u16>,
    /// Without a trailing slash, so empty allows all.
    path: String,
}

impl NetRule {
    pub(crate) fn allows(&self, method: &str, url: &Url) -> bool {
        let methods = if self.methods.is_empty() { &METHODS[..] } else { &self.methods };
        methods.contains(&method)
            && self.is_for_host_of(url)
            && self
                .endpoints()
                .any(|endpoint| Some(endpoint) == url.port_or_known_default().map(|port| (url.scheme(), port)))
            && self.allows_path(url.path())
    }

    pub(crate) fn is_for_host_of(&self, url: &Url) -> bool {
        url.host().is_some_and(|host| self.names(&host.to_owned()))
    }

    fn names(&self, host: &Host) -> bool {
        match (&self.host, host) {
            (Host::Domain(parent), Host::Domain(name)) if self.subdomains => {
                name.strip_suffix(parent.as_str()).is_some_and(|front| front.len() > 1 && front.ends_with('.'))
            }
            (ours, theirs) => ours == theirs,
        }
    }

    /// The pairs of scheme and port that the rule allows.
    fn endpoints<'a>(&self) -> impl Iterator<Item = (&'a str, u16)> {
        [("https", 443), ("http", 80)]
            .into_iter()
            .filter(|(scheme, _)| {
                self.scheme.map_or(*scheme == "https" || is_loopback(&self.host), |ours| ours == *scheme)
            })
            .map(|(scheme, usual_port)| (scheme, self.port.unwrap_or(usual_port)))
    }

    fn allows_path(&self, path: &str) -> bool {
        if self.path.is_empty() {
            return true;
        }
        // Servers differ on whether `..%2f` or `..;` climbs, so no such form gets through.
        let decoded = percent_decode_str(path).decode_utf8_lossy();
        let climbs = percent_decode_str(&decoded).decode_utf8_lossy().split(['/', '\\', ';']).any(|part| part == "..");
        !climbs && path.strip_prefix(&self.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Whether it allows a method other than GET, HEAD and OPTIONS.
    pub fn allows_changes(&self) -> bool {
        self.methods.is_empty() || self.methods.iter().any(|method| !matches!(*method, "GET" | "HEAD" | "OPTIONS"))
    }

    /// Whether the rule names an address or `localhost`, rather than a name to look up.
    pub(crate) fn is_for_an_address(&self) -> bool {
        !matches!(self.host, Host::Domain(_)) || is_loopback(&self.host)
    }

    /// Whether the rule spells out this very address and port.
    pub(crate) fn names_address(&self, address: IpAddr, port: u16) -> bool {
        let named = match &self.host {
            Host::Ipv4(ours) => address == *ours,
            Host::Ipv6(ours) => address == *ours,
            Host::Domain(_) => is_loopback(&self.host) && address.is_loopback(),
        };
        named && self.endpoints().any(|(_, ours)| ours == port)
    }

    pub(crate) fn covers(&self, other: &Self) -> bool {
        let hosts = match (self.subdomains, other.subdomains) {
            (false, true) => false,
            (true, true) => self.host == other.host || self.names(&other.host),
            (_, false) => self.names(&other.host),
        };
        let methods = self.methods.is_empty()
            || (!other.methods.is_empty() && other.methods.iter().all(|method| self.methods.contains(method)));
        hosts
            && methods
            && other.endpoints().all(|theirs| self.endpoints().any(|ours| ours == theirs))
            && self.allows_path(&other.path)
    }

    pub(crate) fn is_loopback_url(url: &Url) -> bool {
        url.host().is_some_and(|host| is_loopback(&host.to_owned()))
    }
}

fn is_loopback(host: &Host) -> bool {
    match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}

impl fmt::Display for NetRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.methods.is_empty() {
            write!(f, "{} ", self.methods.join(","))?;
        }
        if let Some(scheme) = self.scheme {
            write!(f, "{scheme}://")?;
        }
        write!(f, "{}{}", if self.subdomains { "*." } else { "" }, self.host)?;
        if let Some(port) = self.port {
            write!(f, ":{port}")?;
        }
        f.write_str(&self.path)
    }
}

impl FromStr for NetRule {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        parse(typed.trim()).map_err(|cause| {
            format!("{typed:?} is not a usable host: {cause}. Write api.example.com, 127.0.0.1:8080 or \"GET *.example.com/v1\"")
        })
    }
}

fn parse(typed: &str) -> Result<NetRule, &'static str> {
    if typed.len() > 1024 || has_invisible_or_line_break(typed) || typed.contains(['?', '#', '@', '\\']) {
        return Err("it may hold only methods, a scheme, a host, a port and a path");
    }
    let (methods, rest) = typed.rsplit_once(' ').unwrap_or(("", typed));
    let methods = methods
        .split([',', ' '])
        .filter(|word| !word.is_empty())
        .map(|word| METHODS.into_iter().find(|method| method.eq_ignore_ascii_case(word)))
        .collect::<Option<_>>()
        .ok_or("the methods are GET, HEAD, POST, PUT, PATCH, DELETE and OPTIONS")?;
    let (scheme, rest) = match rest.split_once("://") {
        Some(("https", rest)) => (Some("https"), rest),
        Some(("http", rest)) => (Some("http"), rest),
        Some(_) => return Err("the scheme is https or http"),
        None => (None, rest),
    };
    let (subdomains, rest) = rest.strip_prefix("*.").map_or((false, rest), |rest| (true, rest));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
        Some((host, port)) => (host, Some(port.parse().map_err(|_| "the port is not a number up to 65535")?)),
        None => (authority, None),
    };
    let host = Host::parse(host).map_err(|_| "that is no host name or address")?;
    if rest.contains('*')
        || (subdomains && !matches!(&host, Host::Domain(name) if name.trim_matches('.').contains('.')))
    {
        return Err("a wildcard may only stand in front of a domain");
    }
    let url = Url::parse(&format!("https://host{path}")).map_err(|_| "the path is malformed")?;
    Ok(NetRule { methods, scheme, subdomains, host, port, path: url.path().trim_end_matches('/').into() })
}

serialize_as_text!(NetRule);

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(text: &str) -> NetRule {
        text.parse().unwrap()
    }

    #[test]
    fn each_part_of_a_rule_allows_and_refuses() {
        for (text, allowed, refused) in [
            ("example.com", "GET https://EXAMPLE.com:443/x", "GET http://example.com/"),
            ("example.com", "DELETE https://example.com/", "GET https://example.com:8443/"),
            ("example.com", "POST https://example.com/", "GET https://a.example.com/"),
            ("example.com", "OPTIONS https://example.com/", "TRACE https://example.com/"),
            ("*.example.com", "GET https://a.b.example.com/", "GET https://badexample.com/"),
            ("*.example.com", "GET https://a.example.com/", "GET https://example.com/"),
            ("http://example.com", "GET http://example.com/", "GET https://example.com/"),
            ("127.0.0.1:81", "GET http://127.0.0.1:81/", "GET http://127.0.0.1:82/"),
            ("localhost:81", "GET https://localhost:81/", "GET http://127.0.0.1:81/"),
            ("[::1]", "GET http://[::1]/", "GET http://[::1]:81/"),
            ("10.0.0.5", "GET https://10.0.0.5/", "GET http://10.0.0.5/"),
            ("get,head example.com", "HEAD https://example.com/", "POST https://example.com/"),
            ("example.com/v1/", "GET https://example.com/v1", "GET https://example.com/v10"),
            ("example.com/v1", "GET https://example.com/v1/a%2Fb", "GET https://example.com/v1/../admin"),
            ("example.com/v1", "GET https://example.com/v1/a..b", "GET https://example.com/v1/..%2fadmin"),
            ("example.com/v1", "GET https://example.com/v1/a;b", "GET https://example.com/v1/..;/admin"),
        ] {
            let allows = |request: &str| {
                let (method, url) = request.split_once(' ').unwrap();
                rule(text).allows(method, &url.parse().unwrap())
            };
            assert!(allows(allowed), "{text} refused {allowed}");
            assert!(!allows(refused), "{text} allowed {refused}");
            assert_eq!(rule(&rule(text).to_string()), rule(text));
        }
    }

    #[test]
    fn only_a_narrower_rule_is_covered() {
        for (wide, narrow) in [
            ("*.example.com", "api.example.com"),
            ("*.example.com", "*.eu.example.com"),
            ("example.com", "GET example.com"),
            ("example.com/a", "example.com/a/b"),
            ("localhost:81", "https://localhost:81"),
        ] {
            assert!(rule(wide).covers(&rule(narrow)), "{wide} over {narrow}");
            assert!(!rule(narrow).covers(&rule(wide)), "{narrow} over {wide}");
        }
    }

    #[test]
    fn a_rule_must_name_a_host() {
        for text in
            ["", "*", "*.com", "a*.example.com", "u@example.com", "ftp://example.com", "CONNECT example.com", "a:b"]
        {
            assert!(text.parse::<NetRule>().is_err(), "{text:?}");
        }
    }
}
