//! Which bytes a file must have, and where they came from. A pin only ever narrows.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::approvals::Approvals;
use super::settings::SettingsFile;
use super::store::approval_files;
use super::{Component, Grant, Grants, Policy, Snapshot, VarName};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::files::{load_json, save_json};
use crate::base::home::SETTINGS_FILE;

/// A `[pins.NAME]` table of `toolcell.toml`, and no more to be trusted than the rest of it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub origin: Option<String>,
    /// Of the file, or of a server's lock.
    pub sha256: Digest,
    #[serde(default)]
    pub args: Vec<String>,
    #[serde(default)]
    pub secrets: Vec<VarName>,
}

/// Where a server's package is published.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Registry {
    Npm,
    PyPi,
}

impl Registry {
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Npm => "npm:",
            Self::PyPi => "pypi:",
        }
    }

    /// The registry that an origin names, if any, and the rest of it.
    pub fn split(origin: &str) -> Option<(Self, &str)> {
        [Self::Npm, Self::PyPi]
            .into_iter()
            .find_map(|registry| Some((registry, origin.strip_prefix(registry.prefix())?)))
    }
}

impl Pin {
    pub fn is_of_a_server(&self) -> bool {
        self.origin.as_deref().and_then(Registry::split).is_some()
    }

    /// The digest that the tool must have. No two builds of a server are the same, so its digest is that of
    /// what it is built from, and only a file that was built from that on this machine has it.
    pub fn digest(&self) -> Digest {
        if !self.is_of_a_server() {
            return self.sha256;
        }
        Digest::of(serde_json::json!(["server", self.origin, self.sha256, self.args, self.secrets]).to_string())
    }
}

/// What toolcell itself last put in `tools/` on this machine. Unlike a pin, this shows that a file
/// is nobody's own work.
#[derive(Default, Serialize, Deserialize)]
struct Installed {
    tools: BTreeMap<String, Digest>,
}

impl Snapshot {
    pub fn pins(&self) -> impl Iterator<Item = (&String, &Pin)> {
        self.settings.pins.iter()
    }

    /// The error says how the file differs from its pin, and what to do.
    pub fn check_pin(&self, component: &Component<'_>) -> Result<(), String> {
        match self.settings.pins.get(component.name) {
            Some(pin) if pin.digest() == component.digest => Ok(()),
            Some(pin) if pin.is_of_a_server() => Err(format!(
                "it was not built on this machine from the lock and arguments that {SETTINGS_FILE} pins. A person can \
                 build it with `toolcell sync`"
            )),
            Some(pin) => Err(format!(
                "its sha256 is {}, but {SETTINGS_FILE} pins {}. A person can restore it with `toolcell sync`, or keep it by deleting [pins.{}]",
                component.digest.short(),
                pin.sha256.short(),
                component.name
            )),
            None => Ok(()),
        }
    }
}

impl Policy {
    pub fn read_pins(&self) -> Result<BTreeMap<String, Pin>> {
        Ok(SettingsFile::read(&self.places)?.parse()?.pins)
    }

    pub fn lock_pins(&self) -> Result<Pins<'_>> {
        Ok(Pins { policy: self, _lock: self.lock()? })
    }

    /// The digest of what was last installed under this name.
    pub fn installed(&self, tool: &str) -> Result<Option<Digest>> {
        Ok(load_json::<Installed>(&self.installed_path())?.tools.remove(tool))
    }

    fn installed_path(&self) -> PathBuf {
        self.dir().join("installed.json")
    }
}

/// The right to change pins, which no other process has meanwhile.
pub struct Pins<'a> {
    policy: &'a Policy,
    _lock: File,
}

impl Pins<'_> {
    /// `None` removes the pin alone.
    pub fn set(&self, tool: &str, pin: Option<&Pin>) -> Result<()> {
        let file = SettingsFile::read(&self.policy.places)?;
        match pin {
            Some(pin) => file.set_pin(tool, pin),
            None => file.remove_tables(&["pins"], tool),
        }
    }

    pub fn note_installed(&self, tool: &str, digest: Option<Digest>) -> Result<()> {
        let path = self.policy.installed_path();
        let mut installed: Installed = load_json(&path)?;
        installed.tools.remove(tool);
        installed.tools.extend(digest.map(|digest| (tool.into(), digest)));
        save_json(&path, &installed)
    }

    /// Takes a tool's approvals back in every workspace.
    pub fn revoke_everywhere(&self, tool: &str) -> Result<()> {
        if self.policy.user.is_none() {
            self.policy.revoke_in_all_projects(tool)?;
        }
        for path in approval_files(self.policy.dir()) {
            let mut approvals: Approvals = load_json(&path)?;
            if approvals.tools.remove(tool).is_some() {
                save_json(&path, &approvals)?;
            }
        }
        Ok(())
    }

    /// Writes a new server's variables into its table.
    pub fn set_variables(&self, tool: &str, variables: &BTreeMap<VarName, String>) -> Result<()> {
        let grants: Grants = variables.iter().map(|(name, value)| Grant::Env(name.clone(), value.clone())).collect();
        SettingsFile::read(&self.policy.places)?.add(tool, &grants)
    }

    /// Removes a tool's pin, grants and config from `toolcell.toml`.
    pub fn forget(&self, tool: &str) -> Result<()> {
        SettingsFile::read(&self.policy.places)?.remove_tables(&["pins", "tools"], tool)?;
        self.note_installed(tool, None)
    }
}
