//! Puts into words what a builder saw in the code. These are hints for a person, and grant nothing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::base::keys::{is_set_by_host, may_name_a_key, names_a_key};
use crate::base::text::join;
use crate::policy::VarName;

const MAX_HOSTS: usize = 6;
const MAX_VARIABLES: usize = 20;
/// Code names these, and hosts below them, without talking to them.
const NAMED_ONLY: [&str; 11] = [
    "apache.org",
    "example",
    "example.com",
    "example.org",
    "json-schema.org",
    "modelcontextprotocol.io",
    "mozilla.org",
    "npmjs.com",
    "python.org",
    "schema.org",
    "w3.org",
];
/// Any server may read these, and none needs them.
const COMMON: [&str; 7] = ["APPDATA", "CI", "LOCALAPPDATA", "PATH", "PWD", "TERM", "USERPROFILE"];
const COMMON_STARTS: [&str; 4] = ["DEBUG", "NODE_", "XDG_", "npm_"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Hints {
    notes: Vec<String>,
    /// The environment variables that the code names.
    variables: BTreeSet<String>,
    /// The host of each URL in a server's own code.
    hosts: Vec<String>,
}

impl Hints {
    pub fn on_tools(&self, tools: &[String]) -> Vec<String> {
        let tool = if let [only] = tools { only } else { "NAME" };
        let how_to_supply = |name: &str| match names_a_key(name) || may_name_a_key(name) {
            true => format!("`toolcell secret set {name} --host HOST` and `toolcell allow {tool} --secret {name}`"),
            false => format!("`toolcell allow {tool} --env {name}=VALUE`"),
        };
        let on_variable = |name| format!("It reads the variable {name}. Supply it with {}.", how_to_supply(name));
        self.notes.iter().cloned().chain(self.variables().map(on_variable)).collect()
    }

    pub fn on_a_server(&self) -> Vec<String> {
        let mut notes = self.notes.clone();
        if let hosts @ [_, ..] = &self.hosts()[..] {
            notes.push(format!("Its code names the hosts {}. --net HOST allows one.", hosts.join(", ")));
        }
        let is_common =
            |name: &str| COMMON.contains(&name) || COMMON_STARTS.iter().any(|start| name.starts_with(start));
        let mut variables: Vec<_> = self.variables().filter(|name| !is_common(name)).collect();
        variables.sort_by_key(|name| !names_a_key(name));
        if !variables.is_empty() {
            let listed = join(variables.iter().take(MAX_VARIABLES), ", ");
            notes.push(format!("It reads {listed}. Give it a key with --secret, and others with --env."));
        }
        notes.push(
            "Each call starts it afresh. To let it keep files, allow --store; to let it remember, --keep-alive.".into(),
        );
        notes
    }

    /// Those of APIs first, and then the most often named.
    pub fn hosts(&self) -> Vec<String> {
        let mut counts = BTreeMap::<&str, usize>::new();
        for host in self.hosts.iter().filter(|host| !is_named_only(host)) {
            *counts.entry(host).or_default() += 1;
        }
        let mut hosts: Vec<_> = counts.into_iter().collect();
        hosts
            .sort_by_key(|(host, count)| Reverse((host.split(['.', '-']).any(|word| word.starts_with("api")), *count)));
        hosts.into_iter().take(MAX_HOSTS).map(|(host, _)| host.into()).collect()
    }

    /// Those that a person can set.
    fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables
            .iter()
            .map(String::as_str)
            .filter(|name| !is_set_by_host(name) && name.parse::<VarName>().is_ok())
    }
}

fn is_named_only(host: &str) -> bool {
    let is_at = |domain: &&str| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    NAMED_ONLY.iter().any(is_at) || matches!(host, "github.com" | "www.github.com")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn whatever_may_be_a_key_is_to_be_given_as_a_secret() {
        for name in ["SHOP_AUTH", "SECRET_VALUE", "STRIPE_KEY_LIVE", "GITHUB_PAT"] {
            let hints: Hints = serde_json::from_value(json!({ "variables": [name] })).unwrap();
            assert!(hints.on_tools(&["shop".into()])[0].contains(&format!("--secret {name}")), "{name}");
        }
    }

    #[test]
    fn only_what_a_person_can_act_on_is_told() {
        let hosts = ["www.w3.org", "github.com", "b.test", "a.test", "b.test", "api.github.com"];
        let variables = ["TOOLCELL_CONTEXT", "HOME", "COLOUR", "PATH", "SHOP_TOKEN", "a b"];
        let hints: Hints = serde_json::from_value(json!({ "hosts": hosts, "variables": variables })).unwrap();
        assert_eq!(hints.hosts(), ["api.github.com", "b.test", "a.test"]);
        assert!(hints.on_a_server()[1].starts_with("It reads SHOP_TOKEN, COLOUR. "));
        let notes = hints.on_tools(&["shop".into()]);
        assert_eq!(notes.len(), 3);
        assert!(
            notes[0].contains("allow shop --env COLOUR=VALUE") && notes[2].contains("allow shop --secret SHOP_TOKEN")
        );
    }
}
