//! Which addresses a granted name may lead to.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::policy::NetRule;

#[derive(Debug, thiserror::Error)]
pub enum LookupError {
    #[error("the name leads only to loopback, private or link-local addresses, which a grant must name")]
    Prohibited,
    #[error("the name was not found")]
    NotFound,
}

/// The addresses that may be connected to for `name`. `lookup` is the system's resolver.
pub async fn vetted<F>(
    name: &str,
    port: u16,
    rules: &[NetRule],
    lookup: impl FnOnce() -> F,
) -> Result<Vec<IpAddr>, LookupError>
where
    F: Future<Output = io::Result<Vec<IpAddr>>>,
{
    // No resolver gets a say in this name, since it is trusted with secrets over plain HTTP.
    if name == "localhost" {
        return Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]);
    }
    let mut addresses = lookup().await.ok().filter(|found| !found.is_empty()).ok_or(LookupError::NotFound)?;
    addresses.retain(|address| {
        is_public(*address) || rules.iter().any(|rule| rule.names_address(address.to_canonical(), port))
    });
    if addresses.is_empty() { Err(LookupError::Prohibited) } else { Ok(addresses) }
}

/// Whether the address is public, or the name is not one that is kept for private use. Nothing is looked up.
pub fn may_be_public(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name
            .trim_end_matches('.')
            .rsplit_once('.')
            .is_some_and(|(_, top)| !matches!(top, "localhost" | "local" | "internal" | "arpa")),
        Some(Host::Ipv4(address)) => is_public(address.into()),
        Some(Host::Ipv6(address)) => is_public(address.into()),
        None => false,
    }
}

/// Follows IANA's two registries of special-purpose addresses.
fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            let is_special = matches!(
                v4.octets(),
                // "This network", carrier-grade NAT, protocol assignments, benchmarking, multicast and reserved.
                [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
                // The relays of 6to4 and 6a44.
                | [192, 88, 99, _]
                // A cloud's instance services, at an address that looks public.
                | [168, 63, 129, 16]
            );
            !(is_special || v4.is_loopback() || v4.is_private() || v4.is_link_local() || v4.is_documentation())
        }
        IpAddr::V6(v6) => match v6.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
            }
            // Protocol assignments, with Teredo and benchmarking, and the two blocks for documentation.
            [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, 0..0x1000, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nothing is looked up or connected to: the resolver is a stand-in.
    async fn vet(name: &str, answers: &[&str], grants: &[&str]) -> Result<Vec<String>, LookupError> {
        let rules: Vec<NetRule> = grants.iter().map(|rule| rule.parse().unwrap()).collect();
        let answers = answers.iter().map(|address| address.parse().unwrap()).collect();
        let addresses = vetted(name, 443, &rules, || async { Ok(answers) }).await?;
        Ok(addresses.iter().map(IpAddr::to_string).collect())
    }

    #[tokio::test]
    async fn a_name_may_lead_to_public_addresses_only() {
        for address in
            ["93.184.215.14", "2606:4700::1", "64:ff9b::5db8:d70e", "2001:200::1", "3fff:1000::1", "192.88.98.1"]
        {
            assert_eq!(vet("a.example", &[address], &["a.example"]).await.unwrap(), [address]);
        }
        for address in [
            "127.0.0.1",
            "0.0.0.0",
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.1.1",
            "100.64.0.1",
            "224.0.0.1",
            "255.255.255.255",
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "ff02::1",
            "::ffff:10.0.0.1",
            "::10.0.0.1",
            "64:ff9b::a00:1",
            "2002:7f00:1::",
            "192.0.0.170",
            "192.0.2.1",
            "192.88.99.2",
            "198.19.0.1",
            "198.51.100.1",
            "203.0.113.1",
            "240.0.0.1",
            "64:ff9b:1::1",
            "100::1",
            "100:0:0:1::1",
            "2001::1",
            "2001:2::1",
            "2001:10::1",
            "2001:1ff::1",
            "2001:db8::1",
            "3fff:fff::1",
            "5f00::1",
        ] {
            assert!(
                matches!(vet("a.example", &[address], &["a.example"]).await, Err(LookupError::Prohibited)),
                "{address}"
            );
        }
    }

    #[tokio::test]
    async fn a_private_address_is_kept_only_where_a_grant_names_it_and_its_port() {
        let answers = ["10.0.0.5", "10.0.0.6", "93.184.215.14"];
        assert_eq!(vet("a.example", &answers, &["10.0.0.5"]).await.unwrap(), ["10.0.0.5", "93.184.215.14"]);
        assert_eq!(vet("a.example", &answers, &["10.0.0.5:8443"]).await.unwrap(), ["93.184.215.14"]);
        assert_eq!(vet("a.example", &["127.0.0.1"], &["localhost"]).await.unwrap(), ["127.0.0.1"]);
    }

    #[tokio::test]
    async fn localhost_is_loopback_whatever_the_resolver_says() {
        assert_eq!(vet("localhost", &["93.184.215.14"], &["localhost"]).await.unwrap(), ["127.0.0.1", "::1"]);
    }
}
