//! An MCP server as a source: its package, its lock, and building it from those.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::{Value, json};

use super::launch::Launch;
use crate::Project;
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::files::read_text;
use crate::base::home::{LOCK_ENDING, Places, SETTINGS_FILE, TOOLS_DIR};
use crate::base::text::without_bom;
use crate::build::server::{BuiltServer, Package, build, resolve};
use crate::policy::{NPM_PREFIX, Pin};

const MAX_LOCK_BYTES: u64 = 16 << 20;
/// These say nothing in a tool's name.
const FILLER_WORDS: [&str; 3] = ["mcp", "server", "modelcontextprotocol"];

#[derive(Clone, Debug)]
pub(super) struct Server {
    pub package: Package,
    pub launch: Launch,
}

/// Every package of a server, with its version and its integrity hash.
#[derive(Clone)]
pub(super) struct Lock(Value);

/// `text` is `NAME[@VERSION][#PROGRAM]`. npm would take much else for a path, a URL or a repository.
pub(super) fn parse_package(text: &str) -> Result<Package, String> {
    let (text, program) = text.split_once('#').map_or((text, None), |(text, program)| (text, Some(program)));
    let (name, wanted) = match text.rsplit_once('@') {
        Some((name, wanted)) if !name.is_empty() => (name, Some(wanted)),
        _ => (text, None),
    };
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word.len() <= 214
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let is_name = match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
        Some((scope, own)) => is_word(scope) && is_word(own),
        None => is_word(name),
    };
    let is_version = |wanted: &str| {
        let is_a_file = wanted.starts_with('.') || [".tgz", ".tar", ".gz"].iter().any(|end| wanted.ends_with(end));
        (1..=100).contains(&wanted.len())
            && !is_a_file
            && wanted.chars().all(|c| c.is_ascii_alphanumeric() || "-+.^~<>=*| ".contains(c))
    };
    if !is_name || !wanted.is_none_or(is_version) || !program.is_none_or(is_word) {
        return Err("a package in the registry is written like npm:NAME or npm:@SCOPE/NAME@1.2.3".into());
    }
    Ok(Package { name: name.into(), wanted: wanted.map(String::from), program: program.map(String::from) })
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Package { name, wanted, program } = &self.package;
        write!(f, "{NPM_PREFIX}{name}")?;
        wanted.as_ref().map_or(Ok(()), |wanted| write!(f, "@{wanted}"))?;
        program.as_ref().map_or(Ok(()), |program| write!(f, "#{program}"))
    }
}

impl Server {
    /// `@modelcontextprotocol/server-filesystem` gives `filesystem`, and `@stripe/mcp` gives `stripe`.
    pub fn usual_name(&self) -> String {
        let telling = |part: &str| {
            let words =
                part.split(['@', '-', '_', '.']).filter(|word| !word.is_empty() && !FILLER_WORDS.contains(word));
            Some(words.collect::<Vec<_>>().join("-")).filter(|name| !name.is_empty())
        };
        self.package.name.rsplit('/').find_map(telling).unwrap_or_else(|| "server".into())
    }

    /// With the arguments and secrets of `pin`, and the variables of the tool's table.
    pub fn as_pinned(&self, project: &Project, name: &str, pin: &Pin) -> Self {
        let variables = project.policy().current().variables(name).clone();
        let launch = Launch { args: pin.args.clone(), secrets: pin.secrets.clone(), variables };
        Self { package: self.package.clone(), launch }
    }

    pub fn pin(&self, lock: &Lock) -> Pin {
        let Launch { args, secrets, .. } = self.launch.clone();
        Pin { origin: Some(self.to_string()), sha256: lock.digest(), args, secrets }
    }

    pub async fn resolve(&self, project: &Project, expected: Option<Digest>) -> Result<Lock> {
        let lock = Lock(resolve(project, &self.package).await?);
        match expected.filter(|expected| *expected != lock.digest()) {
            Some(expected) => {
                Err(Error::Conflict(format!("its lock has the sha256 {}, not {expected}", lock.digest())))
            }
            None => Ok(lock),
        }
    }

    pub async fn build(&self, project: &Project, lock: &Lock) -> Result<BuiltServer> {
        let variables: Vec<_> = self.launch.variables.keys().collect();
        let launch =
            json!({ "args": self.launch.filled_in_args(), "secrets": self.launch.secrets, "variables": variables });
        build(project, &self.package, &lock.0, launch).await
    }
}

pub(super) fn lock_file(name: &str) -> String {
    format!("{TOOLS_DIR}/{name}{LOCK_ENDING}")
}

impl Lock {
    /// The lock that `pin` was made from.
    pub fn read(places: &Places, name: &str, pin: &Pin) -> Result<Self> {
        let file = lock_file(name);
        let unfit = |cause: &str| {
            Error::Settings(format!("{file} {cause}. Restore it, or make a new one with `toolcell update {name}`"))
        };
        let text = read_text(&places.project.join(&file), MAX_LOCK_BYTES)?.ok_or_else(|| unfit("is missing"))?;
        let lock =
            Self(serde_json::from_str(without_bom(&text)).map_err(|error| unfit(&format!("is not JSON ({error})")))?);
        if lock.digest() != pin.sha256 {
            return Err(unfit(&format!("is not the lock that {SETTINGS_FILE} pins")));
        }
        Ok(lock)
    }

    /// The same however the file is laid out.
    pub fn digest(&self) -> Digest {
        let mut canonical = self.0.clone();
        canonical.sort_all_objects();
        Digest::of(canonical.to_string())
    }

    pub fn to_text(&self) -> String {
        format!("{:#}\n", self.0)
    }

    /// Each package's versions.
    fn versions(&self) -> BTreeMap<&str, BTreeSet<&str>> {
        let mut versions = BTreeMap::<_, BTreeSet<_>>::new();
        for (place, package) in self.0["packages"].as_object().into_iter().flatten() {
            if let (Some((_, name)), Some(version)) = (place.rsplit_once("node_modules/"), package["version"].as_str())
            {
                versions.entry(package["name"].as_str().unwrap_or(name)).or_default().insert(version);
            }
        }
        versions
    }

    /// A line for each package that differs in `new`.
    pub fn changes_to(&self, new: &Self) -> Vec<String> {
        let (old, new) = (self.versions(), new.versions());
        let listed = |versions: &BTreeSet<&str>| Vec::from_iter(versions.iter().copied()).join(", ");
        let line = |name: &&str| match (old.get(name), new.get(name)) {
            (Some(old), Some(new)) => (old != new).then(|| format!("{name} {} to {}", listed(old), listed(new))),
            (None, Some(new)) => Some(format!("{name} {} is new", listed(new))),
            _ => Some(format!("{name} is gone")),
        };
        old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().filter_map(line).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_a_name_in_the_registry_and_nothing_else() {
        for (text, name) in [
            ("@modelcontextprotocol/server-filesystem", "filesystem"),
            ("@stripe/mcp@^0.3", "stripe"),
            ("tavily-mcp@latest#tavily-mcp", "tavily"),
            ("mcp", "server"),
        ] {
            let server = Server { package: parse_package(text).unwrap(), launch: Launch::default() };
            assert_eq!((server.to_string(), server.usual_name()), (format!("npm:{text}"), name.into()));
        }
        for text in ["", "../x", "a/b", "a@file:../b", "a@github:b/c", "a@npm:b", "a@b.tgz", "a@..", "-g", "a#../b"] {
            assert!(parse_package(text).is_err(), "{text}");
        }
    }
}
