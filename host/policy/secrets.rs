//! A project's secrets, and the hosts that each is bound to.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::{env, fmt};

use serde::{Deserialize, Serialize};

use super::{NetRule, VarName};
use crate::base::error::{Error, Result};
use crate::base::text::serialize_as_text;

/// A shorter value turns up in ordinary text, which scrubbing would then mangle.
const MIN_BYTES: usize = 6;
const MAX_BYTES: usize = 16 << 10;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Secrets {
    pub(super) secrets: BTreeMap<VarName, Secret>,
}

impl Secrets {
    pub fn get(&self, name: &VarName) -> Option<&Secret> {
        self.secrets.get(name)
    }

    pub(super) fn add_missing(&mut self, others: Self) {
        for (name, secret) in others.secrets {
            self.secrets.entry(name).or_insert(secret);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&VarName, &Secret)> {
        self.secrets.iter()
    }
}

/// A value that the host puts into a tool's requests.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Secret {
    pub source: SecretSource,
    /// The only places that the value is sent to.
    pub hosts: Vec<NetRule>,
    pub placement: Placement,
}

/// Where a secret's value comes from.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SecretSource {
    Stored(String),
    /// This variable of the toolcell process that makes the call, so nothing is stored.
    Environment(VarName),
}

impl fmt::Debug for SecretSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stored(_) => f.write_str("Stored(…)"),
            Self::Environment(name) => write!(f, "Environment({name})"),
        }
    }
}

/// A part of a request in which a secret's placeholder is replaced.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Placement {
    Header(String),
    Query(String),
}

impl Default for Placement {
    fn default() -> Self {
        Self::Header("Authorization".into())
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header(name) => write!(f, "the {name} header"),
            Self::Query(name) => write!(f, "the query parameter {name}"),
        }
    }
}

/// A further place for one secret in one tool's requests: `VAR=header:NAME` or `VAR=query:NAME`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub struct SecretPlace {
    pub secret: VarName,
    pub placement: Placement,
}

impl FromStr for SecretPlace {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || "a secret's place is written like API_KEY=header:X-Api-Key or API_KEY=query:key".to_owned();
        let (secret, place) = text.split_once('=').ok_or_else(malformed)?;
        let is_plain = |name: &str| {
            (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let placement = match place.split_once(':').filter(|(_, name)| is_plain(name)) {
            Some(("header", name)) => Placement::Header(name.to_ascii_lowercase()),
            Some(("query", name)) => Placement::Query(name.into()),
            _ => return Err(malformed()),
        };
        Ok(Self { secret: secret.parse()?, placement })
    }
}

impl fmt::Display for SecretPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.placement {
            Placement::Header(name) => write!(f, "{}=header:{name}", self.secret),
            Placement::Query(name) => write!(f, "{}=query:{name}", self.secret),
        }
    }
}

serialize_as_text!(SecretPlace);

impl Secret {
    pub fn new(source: SecretSource, hosts: Vec<NetRule>, placement: Placement) -> Result<Self> {
        match (&source, &placement) {
            (SecretSource::Stored(value), _) if !is_usable(value) => Err(Error::invalid(format!(
                "a secret must have from {MIN_BYTES} to {MAX_BYTES} bytes; nothing was stored"
            ))),
            (_, Placement::Header(name)) if name.parse::<http::HeaderName>().is_err() => {
                Err(Error::invalid(format!("{name:?} is not a header's name; write it like X-Api-Key")))
            }
            _ if hosts.is_empty() => Err(Error::invalid("a secret must be bound to at least one host")),
            _ => Ok(Self { source, hosts, placement }),
        }
    }

    /// `None` where the environment has no usable value.
    pub fn value(&self) -> Option<String> {
        match &self.source {
            SecretSource::Stored(value) => Some(value.clone()),
            SecretSource::Environment(name) => env::var(name.as_str()).ok().filter(|value| is_usable(value)),
        }
    }
}

fn is_usable(value: &str) -> bool {
    (MIN_BYTES..=MAX_BYTES).contains(&value.len())
}
