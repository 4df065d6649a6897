//! Which bytes a file must have, and where they came from. A pin only ever narrows.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::approvals::Approvals;
use super::settings::SettingsFile;
use super::store::approval_files;
use super::{Component, Policy, Snapshot};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::files::{load_json, save_json};
use crate::base::home::SETTINGS_FILE;

/// A `[pins.NAME]` table of `toolcell.toml`, and no more to be trusted than the rest of it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub origin: Option<String>,
    pub sha256: Digest,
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
            Some(pin) if pin.sha256 != component.digest => Err(format!(
                "its sha256 is {}, but {SETTINGS_FILE} pins {}. A person can restore it with `toolcell sync`, or keep it by deleting [pins.{}]",
                component.digest.short(),
                pin.sha256.short(),
                component.name
            )),
            _ => Ok(()),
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

    /// Removes a tool's pin, grants and config from `toolcell.toml`.
    pub fn forget(&self, tool: &str) -> Result<()> {
        SettingsFile::read(&self.policy.places)?.remove_tables(&["pins", "tools"], tool)?;
        self.note_installed(tool, None)
    }
}
