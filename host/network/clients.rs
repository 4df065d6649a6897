//! HTTP clients, shared between calls so that connections are reused.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, Proxy, redirect};
use url::Url;

use super::address::vetted;
use crate::base::threads::off_thread;
use crate::policy::NetRule;

/// The usual proxy variables are ignored, since a proxy resolves names past our address rules.
const PROXY_VARIABLE: &str = "TOOLCELL_PROXY";
const MAX_CLIENTS: usize = 64;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// Requests share connections only if the same address rules apply to them.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Route {
    Direct { port: u16, address_rules: Vec<String> },
    Proxied(String),
}

#[derive(Default)]
pub struct Clients(Mutex<HashMap<Route, Client>>);

impl Clients {
    pub(super) async fn for_request(&self, url: &Url, rules: &[NetRule]) -> Result<Client, String> {
        let rules: Vec<NetRule> = rules.iter().filter(|rule| rule.is_for_an_address()).cloned().collect();
        let route = match std::env::var(PROXY_VARIABLE) {
            Ok(proxy) if !proxy.is_empty() && !NetRule::is_loopback_url(url) => Route::Proxied(proxy),
            _ => Route::Direct {
                port: url.port_or_known_default().unwrap_or_default(),
                address_rules: rules.iter().map(NetRule::to_string).collect(),
            },
        };
        if let Some(client) = self.0.lock().get(&route) {
            return Ok(client.clone());
        }
        // Loading the system's trust roots takes milliseconds.
        let wanted = route.clone();
        let client = off_thread(move || build(wanted, rules)).await?;
        let mut clients = self.0.lock();
        if clients.len() >= MAX_CLIENTS {
            clients.clear();
        }
        Ok(clients.entry(route).or_insert(client).clone())
    }
}

fn build(route: Route, rules: Vec<NetRule>) -> Result<Client, String> {
    let builder = Client::builder()
        .no_proxy()
        .redirect(redirect::Policy::none())
        .retry(reqwest::retry::never())
        .connect_timeout(CONNECT_TIMEOUT)
        .user_agent(concat!("toolcell/", env!("CARGO_PKG_VERSION")));
    let builder = match route {
        Route::Direct { port, .. } => builder.dns_resolver(VettingResolver { port, rules: rules.into() }),
        Route::Proxied(proxy) => {
            builder.proxy(Proxy::all(proxy).map_err(|_| format!("{PROXY_VARIABLE} is not a proxy's URL"))?)
        }
    };
    builder
        .build()
        .map_err(|error| format!("no HTTP client could be set up ({error}); check that the system has CA certificates"))
}

/// The client connects to the very addresses that this returns, so a second lookup cannot differ.
struct VettingResolver {
    port: u16,
    rules: Arc<[NetRule]>,
}

impl Resolve for VettingResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (port, rules) = (self.port, self.rules.clone());
        Box::pin(async move {
            let lookup = || async {
                Ok(tokio::net::lookup_host((name.as_str(), port)).await?.map(|found| found.ip()).collect())
            };
            let addresses = vetted(name.as_str(), port, &rules, lookup).await?;
            Ok(Box::new(addresses.into_iter().map(move |address| SocketAddr::new(address, port))) as Addrs)
        })
    }
}
