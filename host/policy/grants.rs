//! Everything that can be set for a tool, as a table and item by item.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Map, Value};

use super::{CommandRule, NetRule, PathPattern, SecretPlace};
use crate::base::limits::Limit;
use crate::base::manifest::Manifest;
use crate::base::text::{clip, printable, serialize_as_text};

/// More than a person can review, and it keeps comparing them cheap.
pub(super) const MAX_GRANTS: usize = 256;

/// A tool's table in `toolcell.toml`. Approvals are stored in the same form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Grants {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<PathPattern>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub write: Vec<PathPattern>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub net: Vec<NetRule>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<VarName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub raw_secrets: Vec<VarName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secret_places: Vec<SecretPlace>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub run: Vec<CommandRule>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub store: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_alive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirm: Option<Confirm>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "limits_in_range")]
    pub limits: BTreeMap<Limit, u64>,
    #[serde(skip_serializing_if = "Map::is_empty", deserialize_with = "dates_as_text")]
    pub config: Map<String, Value>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<VarName, String>,
}

fn limits_in_range<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<Limit, u64>, D::Error> {
    let limits = BTreeMap::<Limit, u64>::deserialize(deserializer)?;
    limits.iter().try_for_each(|(limit, value)| limit.check(*value).map(drop)).map_err(de::Error::custom)?;
    Ok(limits)
}

/// JSON has no dates, and serde hands TOML's over as objects with one private key.
fn dates_as_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Map<String, Value>, D::Error> {
    fn convert(value: &mut Value) {
        match value {
            _ if let Some(date) = value.get("$__toml_private_datetime") => *value = date.clone(),
            Value::Array(items) => items.iter_mut().for_each(convert),
            Value::Object(fields) => fields.values_mut().for_each(convert),
            _ => {}
        }
    }
    let mut config = Map::deserialize(deserializer)?;
    config.values_mut().for_each(convert);
    Ok(config)
}

/// One item of [`Grants`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Grant {
    Read(PathPattern),
    Write(PathPattern),
    Net(NetRule),
    /// The tool gets a placeholder, which the host swaps in requests.
    Secret(VarName),
    /// The tool gets the value itself.
    RawSecret(VarName),
    /// A secret is filled in here too, in requests to its hosts.
    SecretPlace(SecretPlace),
    Run(CommandRule),
    /// A private folder that lasts from call to call.
    Store,
    /// One instance for all the calls of a conversation.
    KeepAlive,
    /// Of a file's tools, only these are offered.
    Only(Vec<String>),
    Confirm(Confirm),
    Limit(Limit, u64),
    Config(String, Value),
    Env(VarName, String),
}

/// When a person is asked, beyond the default of each call that is dangerous or may run a command.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Confirm {
    /// Not even then.
    Never,
    /// Before every call.
    Call,
    /// Also before a call's changes are committed.
    Diff,
}

impl Grants {
    /// What a tool's manifest asks for.
    pub(crate) fn needed_by(manifest: &Manifest) -> Result<Self, String> {
        fn parsed<T: FromStr<Err = String>>(texts: &[String]) -> Result<Vec<T>, String> {
            if texts.len() > MAX_GRANTS {
                return Err(format!("it lists more than {MAX_GRANTS} needs of one kind"));
            }
            texts.iter().map(|text| text.parse()).collect()
        }
        let needs = &manifest.needs;
        let suggested = [
            (Limit::TimeoutSeconds, manifest.timeout_seconds.map(|seconds| seconds.ceil() as u64)),
            (Limit::Retries, manifest.retries),
        ];
        Ok(Self {
            read: parsed(&needs.read)?,
            write: parsed(&needs.write)?,
            net: parsed(&needs.net)?,
            secrets: parsed(&needs.secrets)?,
            run: parsed(&needs.run)?,
            store: needs.store,
            keep_alive: needs.keep_alive,
            limits: suggested
                .into_iter()
                .filter_map(|(limit, value)| Some((limit, Limit::clamp(limit, value?))))
                .collect(),
            ..Self::default()
        })
    }

    pub fn items(&self) -> Vec<Grant> {
        let all = self.clone();
        (all.read.into_iter().map(Grant::Read))
            .chain(all.write.into_iter().map(Grant::Write))
            .chain(all.net.into_iter().map(Grant::Net))
            .chain(all.secrets.into_iter().map(Grant::Secret))
            .chain(all.raw_secrets.into_iter().map(Grant::RawSecret))
            .chain(all.secret_places.into_iter().map(Grant::SecretPlace))
            .chain(all.run.into_iter().map(Grant::Run))
            .chain(all.store.then_some(Grant::Store))
            .chain(all.keep_alive.then_some(Grant::KeepAlive))
            .chain(all.only.map(Grant::Only))
            .chain(all.confirm.map(Grant::Confirm))
            .chain(all.limits.into_iter().map(|(limit, value)| Grant::Limit(limit, value)))
            .chain(all.config.into_iter().map(|(key, value)| Grant::Config(key, value)))
            .chain(all.env.into_iter().map(|(name, value)| Grant::Env(name, value)))
            .collect()
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&Grant) -> bool) {
        *self = self.items().into_iter().filter(keep).collect();
    }

    pub fn has_files(&self) -> bool {
        !self.read.is_empty() || !self.write.is_empty()
    }

    /// Whether the tool can write, reach the network or run a command.
    pub fn can_act(&self) -> bool {
        !self.write.is_empty() || !self.net.is_empty() || !self.run.is_empty()
    }
}

impl Extend<Grant> for Grants {
    fn extend<I: IntoIterator<Item = Grant>>(&mut self, grants: I) {
        fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
            if !list.contains(&item) {
                list.push(item);
            }
        }
        for grant in grants {
            match grant {
                Grant::Read(path) => add(&mut self.read, path),
                Grant::Write(path) => add(&mut self.write, path),
                Grant::Net(rule) => add(&mut self.net, rule),
                Grant::Secret(name) => add(&mut self.secrets, name),
                Grant::RawSecret(name) => add(&mut self.raw_secrets, name),
                Grant::SecretPlace(place) => add(&mut self.secret_places, place),
                Grant::Run(rule) => add(&mut self.run, rule),
                Grant::Store => self.store = true,
                Grant::KeepAlive => self.keep_alive = true,
                Grant::Only(names) => self.only = Some(names),
                Grant::Confirm(when) => self.confirm = Some(when),
                Grant::Limit(limit, value) => {
                    self.limits.insert(limit, value);
                }
                Grant::Config(key, value) => {
                    self.config.insert(key, value);
                }
                Grant::Env(name, value) => {
                    self.env.insert(name, value);
                }
            }
        }
    }
}

impl FromIterator<Grant> for Grants {
    fn from_iter<I: IntoIterator<Item = Grant>>(grants: I) -> Self {
        let mut all = Self::default();
        all.extend(grants);
        all
    }
}

impl Grant {
    /// Whether it lets a tool do more than the defaults, and so needs a person's approval.
    pub(super) fn widens(&self) -> bool {
        match self {
            Self::Confirm(when) => *when == Confirm::Never,
            Self::Limit(limit, value) => *value > limit.default_value(),
            Self::Only(_) => false,
            _ => !self.is_setting(),
        }
    }

    /// Whether it opens something to the tool, rather than sets how it runs.
    pub(crate) fn is_access(&self) -> bool {
        self.is_local() || matches!(self, Self::Net(_) | Self::Secret(_) | Self::RawSecret(_))
    }

    /// Whether it means something else in each workspace.
    pub(super) fn is_local(&self) -> bool {
        matches!(self, Self::Read(_) | Self::Write(_) | Self::Run(_))
    }

    /// Whether it holds a tool to less than the defaults.
    pub(super) fn restricts(&self) -> bool {
        match self {
            Self::Confirm(when) => *when != Confirm::Never,
            Self::Limit(limit, value) => *value < limit.default_value(),
            _ => false,
        }
    }

    /// Whether both are about confirmation, or about one limit, so that only one can be in effect.
    pub(super) fn sets_the_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Limit(ours, _), Self::Limit(theirs, _)) => ours == theirs,
            _ => matches!((self, other), (Self::Confirm(_), Self::Confirm(_))),
        }
    }

    /// Config and environment: harmless alone, but they steer what a tool does with its grants.
    pub(super) fn is_setting(&self) -> bool {
        matches!(self, Self::Config(..) | Self::Env(..))
    }

    pub(super) fn acts(&self) -> bool {
        matches!(self, Self::Write(_) | Self::Net(_) | Self::Run(_))
    }

    /// Whether agreeing to this is also agreeing to `other`.
    pub(super) fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Read(ours) | Self::Write(ours), Self::Read(theirs)) | (Self::Write(ours), Self::Write(theirs)) => {
                ours.covers(theirs)
            }
            (Self::Net(ours), Self::Net(theirs)) => ours.covers(theirs),
            (Self::RawSecret(ours), Self::Secret(theirs)) => ours == theirs,
            (Self::Limit(ours, most), Self::Limit(theirs, value)) => ours == theirs && value <= most,
            _ => self == other,
        }
    }

    pub(crate) fn is_within(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.covers(self))
    }
}

/// A phrase on one line that completes "may …".
impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = |path: &PathPattern| if path.literal() == Some("") { " (the whole workspace)" } else { "" };
        match self {
            Self::Read(path) => write!(f, "read {path}{}", whole(path)),
            Self::Write(path) => write!(f, "read and write {path}{}", whole(path)),
            Self::Net(rule) => write!(f, "send requests to {rule}"),
            Self::Secret(name) => write!(f, "use the secret {name}, without seeing it"),
            Self::RawSecret(name) => write!(f, "see the real value of the secret {name}"),
            Self::SecretPlace(place) => write!(f, "have the secret {} filled in in {}", place.secret, place.placement),
            Self::Run(rule) => write!(f, "run the command {rule}"),
            Self::Store => f.write_str("keep files in a private store, from call to call"),
            Self::KeepAlive => f.write_str("stay alive, and remember, from call to call of a conversation"),
            Self::Only(names) => write!(f, "offer only the tools {names:?}"),
            Self::Confirm(Confirm::Never) => f.write_str("be called without confirmation"),
            Self::Confirm(Confirm::Call) => f.write_str("be called only after confirmation"),
            Self::Confirm(Confirm::Diff) => f.write_str("change files only after their diff is confirmed"),
            Self::Limit(limit, value) => write!(f, "have the limit {limit} = {value}"),
            Self::Config(key, value) => write!(f, "have the config {key:?} = {}", printable(&value.to_string())),
            Self::Env(name, value) => write!(f, "have the variable {name} = {value:?}"),
        }
    }
}

/// The name of an environment variable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct VarName(String);

impl VarName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for VarName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromStr for VarName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if matches!(name, "TMPDIR" | "TOOLCELL_WORKSPACE") {
            return Err(format!("toolcell sets {name} itself; choose another name"));
        }
        let is_valid = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.len() <= 128
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        // What follows `=` may be a secret that was typed in the wrong place.
        let shown = clip(name.split('=').next().unwrap_or_default(), 64);
        is_valid
            .then(|| Self(name.into()))
            .ok_or_else(|| format!("{shown:?} is not a variable's name alone; write it like API_KEY"))
    }
}

serialize_as_text!(VarName);
