//! An MCP server as a source: its package, its lock, and building it from those.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::launch::Launch;
use crate::Project;
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::files::read_text;
use crate::base::home::{LOCK_ENDING, Places, SETTINGS_FILE, TOOLS_DIR};
use crate::base::text::without_bom;
use crate::build::server::{BuiltServer, Package, build, resolve};
use crate::policy::Pin;

const MAX_LOCK_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub(super) struct Server {
    pub package: Package,
    pub launch: Launch,
}

/// Every package of a server, with its version and its integrity hash.
#[derive(Clone)]
pub(super) struct Lock(Value);

impl Server {
    /// With the arguments and secrets of `pin`, and the variables of the tool's table.
    pub fn as_pinned(&self, project: &Project, name: &str, pin: &Pin) -> Self {
        let variables = project.policy().current().variables(name).clone();
        let launch = Launch { args: pin.args.clone(), secrets: pin.secrets.clone(), variables };
        Self { package: self.package.clone(), launch }
    }

    pub fn pin(&self, lock: &Lock) -> Pin {
        let Launch { args, secrets, .. } = self.launch.clone();
        Pin { origin: Some(self.package.to_string()), sha256: lock.digest(), args, secrets }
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
        let Launch { secrets, variables, .. } = &self.launch;
        let launch = json!({ "args": self.launch.filled_in_args(), "secrets": secrets, "variables": variables });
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
            // npm lists a package by its place, and may have it in several.
            let name = place.rsplit_once("node_modules/").map_or(&**place, |(_, name)| name);
            if let Some(version) = package["version"].as_str().filter(|_| !name.is_empty()) {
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
