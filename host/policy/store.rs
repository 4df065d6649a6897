//! Reads and changes the three files that decide what tools may do.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::approvals::{Approval, Approvals};
use super::settings::{Settings, SettingsFile};
use super::{CommandRule, Component, Grant, Grants, Permit, Review, Secret, Secrets, VarName};
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::files::{Stamp, create_private_dir, load_json, lock_briefly_held, save_json};
use crate::base::home::{Places, path_key};
use crate::base::limits::{Limit, Limits};

pub struct Policy {
    pub(super) places: Places,
    settings_path: PathBuf,
    pub(super) approvals_path: PathBuf,
    secrets_path: PathBuf,
    latest: Mutex<Option<Arc<Snapshot>>>,
}

/// The three files at one moment.
pub struct Snapshot {
    stamps: [Option<Stamp>; 3],
    pub(super) settings: Settings,
    approvals: Approvals,
    secrets: Secrets,
    /// Why a file could not be read. No tool runs then, since it may hold a narrowing.
    problem: Option<String>,
}

impl Snapshot {
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    pub fn permit(&self, component: &Component<'_>) -> Result<Permit> {
        match &self.problem {
            Some(problem) => Err(Error::Settings(problem.clone())),
            None => Ok(self.permit_for(component.name, component.digest, component.needs)),
        }
    }

    /// What `toolcell.toml` sets a limit to, approved or not.
    pub fn asked_limit(&self, name: &str, limit: Limit) -> Option<u64> {
        self.settings.tools.get(name)?.limits.get(&limit).copied()
    }

    /// The limits on a file that has not been described yet.
    pub fn limits(&self, name: &str, digest: Digest) -> Limits {
        self.permit_for(name, digest, &Grants::default()).limits
    }

    fn permit_for(&self, name: &str, digest: Digest, needs: &Grants) -> Permit {
        Permit::new(self.settings.tools.get(name).unwrap_or(&Grants::default()), needs, self.approval(name), digest)
    }

    pub(super) fn approval(&self, name: &str) -> Option<&Approval> {
        self.approvals.tools.get(name)
    }

    pub fn has_approval(&self, name: &str) -> bool {
        self.approval(name).is_some()
    }

    /// Whether a person has said yes to a tool's bytes, which even a tool without needs may wait for.
    pub fn is_approved(&self, component: &Component<'_>) -> bool {
        // Refusals are stored too, so that the person is not asked again. One has no grants, and declines some.
        self.approval(component.name).filter(|approval| approval.digest == component.digest).is_some_and(|approval| {
            approval.grants != Grants::default()
                || approval.own_source.is_some()
                || !approval.declined.items().iter().any(Grant::widens)
        })
    }

    /// The names that `toolcell.toml` has a table for.
    pub fn tool_names(&self) -> impl Iterator<Item = &String> {
        self.settings.tools.keys()
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// Every command that is approved for any tool, lapsed or not.
    pub fn approved_commands(&self) -> impl Iterator<Item = &CommandRule> {
        self.approvals.tools.values().flat_map(|approval| &approval.grants.run)
    }
}

impl Policy {
    pub fn new(places: &Places) -> Self {
        let dir = places.project_data();
        Self {
            places: places.clone(),
            settings_path: places.settings(),
            approvals_path: dir.join(format!("approvals-{}.json", path_key(&places.workspace))),
            secrets_path: dir.join("secrets.json"),
            latest: Mutex::default(),
        }
    }

    /// Looks at the files on every use, so that no watcher stands between a revocation and its effect.
    pub fn current(&self) -> Arc<Snapshot> {
        let stamps = [&self.settings_path, &self.approvals_path, &self.secrets_path].map(|path| Stamp::at(path));
        let mut latest = self.latest.lock();
        match &*latest {
            Some(snapshot) if snapshot.stamps == stamps && snapshot.problem.is_none() => snapshot.clone(),
            _ => latest.insert(Arc::new(self.load(stamps))).clone(),
        }
    }

    fn load(&self, stamps: [Option<Stamp>; 3]) -> Snapshot {
        let files = || -> Result<_> {
            Ok((SettingsFile::read(&self.places)?.parse()?, load_json(&self.approvals_path)?, self.secrets()?))
        };
        let files = files();
        let problem = files.as_ref().err().map(Error::to_string);
        let (settings, approvals, secrets) = files.unwrap_or_default();
        Snapshot { stamps, settings, approvals, secrets, problem }
    }

    /// Records a person's answer. A yes also writes the grants to `toolcell.toml`.
    pub fn answer(&self, review: &Review, yes: bool) -> Result<()> {
        let _lock = self.lock()?;
        let mut approvals: Approvals = load_json(&self.approvals_path)?;
        let earlier = approvals.tools.remove(&review.tool);
        let inherited = earlier.iter().flat_map(Approval::restrictions).collect();
        let mut approval = earlier
            .filter(|approval| approval.digest == review.digest)
            .unwrap_or_else(|| Approval { inherited, ..review.blank.clone() });
        if yes {
            let offered: Grants = review.offered.iter().cloned().collect();
            SettingsFile::read(&self.places)?.add(&review.tool, &offered)?;
            if review.typed {
                approval.typed.extend(
                    review.offered.iter().filter(|grant| matches!(grant, Grant::Read(_) | Grant::Write(_))).cloned(),
                );
            } else if offered.can_act() {
                // Such an offer lists every setting that is not yet approved, or none if all are.
                let asked = self.asked(&review.tool)?;
                approval.grants.config.retain(|key, _| asked.config.contains_key(key));
                approval.grants.env.retain(|name, _| asked.env.contains_key(name));
            }
            approval.grants.extend(review.offered.iter().cloned());
            approval.seen = review.blank.seen.clone();
            approval.own_source = review.own_source.clone().or(approval.own_source);
            // Whoever spells out grants has also decided against the rest of what the tool needs.
            approval.declined = approval.seen.needs.clone();
        } else {
            approval.declined.extend(review.offered.iter().cloned());
        }
        approvals.tools.insert(review.tool.clone(), approval);
        save_json(&self.approvals_path, &approvals)
    }

    fn asked(&self, tool: &str) -> Result<Grants> {
        Ok(SettingsFile::read(&self.places)?.parse()?.tools.remove(tool).unwrap_or_default())
    }

    /// Takes back all that a tool was granted. Returns whether it had an approval.
    pub fn revoke(&self, tool: &str) -> Result<bool> {
        let _lock = self.lock()?;
        let mut approvals: Approvals = load_json(&self.approvals_path)?;
        let had_approval = approvals.tools.remove(tool).is_some();
        // The approval goes first, so that a broken `toolcell.toml` cannot keep a grant alive.
        save_json(&self.approvals_path, &approvals)?;
        SettingsFile::read(&self.places)
            .and_then(|file| file.remove_grants(tool))
            .map_err(|error| error.within("the approval is revoked, but toolcell.toml still asks for it"))?;
        Ok(had_approval)
    }

    pub fn secrets(&self) -> Result<Secrets> {
        load_json(&self.secrets_path)
    }

    /// Stores a secret, or with `None` removes it. Returns whether there was one before.
    pub fn set_secret(&self, name: &VarName, secret: Option<Secret>) -> Result<bool> {
        let _lock = self.lock()?;
        let mut all = self.secrets()?;
        let earlier = match secret {
            Some(secret) => all.secrets.insert(name.clone(), secret),
            None => all.secrets.remove(name),
        };
        save_json(&self.secrets_path, &all)?;
        Ok(earlier.is_some())
    }

    /// The directory that holds the approvals and secrets, which exists once this returns.
    pub fn private_dir(&self) -> Result<&Path> {
        create_private_dir(self.dir()).map(|()| self.dir())
    }

    pub(super) fn dir(&self) -> &Path {
        self.secrets_path.parent().expect("the path was joined onto a directory")
    }

    /// There is a file of approvals for each workspace that the project was used on.
    pub(super) fn approval_files(&self) -> Result<Vec<PathBuf>> {
        let files = fs::read_dir(self.dir()).during("read", self.dir())?.flatten();
        Ok(files
            .filter(|file| file.file_name().to_string_lossy().starts_with("approvals-"))
            .map(|file| file.path())
            .collect())
    }

    pub(super) fn lock(&self) -> Result<File> {
        lock_briefly_held(&self.private_dir()?.join("lock"))
    }
}
