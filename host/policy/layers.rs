//! Puts a snapshot together: the project's own files, over those of the main checkout, under the person's own tools.

use std::io;
use std::path::Path;

use super::approvals::{Approvals, user_tool_key};
use super::settings::{Settings, SettingsFile};
use super::snapshot::Sources;
use super::{CommandRule, Grant, Policy, Secrets, Snapshot};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::files::{load_json, open_regular, paths_in};

/// One policy's own three files.
struct Layer {
    settings: Settings,
    approvals: Approvals,
    secrets: Secrets,
}

impl Policy {
    pub(super) fn load(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        match self.fill(&mut snapshot) {
            Ok(()) => snapshot,
            Err(error) => Snapshot { problem: Some(error.to_string()), ..Snapshot::default() },
        }
    }

    fn fill(&self, snapshot: &mut Snapshot) -> Result<()> {
        let own = self.read_layer(&mut snapshot.sources)?;
        snapshot.settings = own.settings;
        snapshot.secrets = own.secrets;
        snapshot.approvals = own.approvals.tools.into_iter().map(|(name, approval)| (name, vec![approval])).collect();
        if let Some(main) = &self.main {
            self.inherit_from(main, snapshot)?;
        }
        if let Some(user) = &self.user
            && snapshot.sources.add_changeable(&user.places.project)
        {
            user.add_user_tools(snapshot)?;
        }
        Ok(())
    }

    fn read_layer(&self, sources: &mut Sources) -> Result<Layer> {
        for path in [&self.places.settings(), &self.approvals_path, &self.secrets_path] {
            sources.add(path);
        }
        Ok(Layer {
            settings: SettingsFile::read(&self.places)?.parse()?,
            approvals: load_json(&self.approvals_path)?,
            secrets: load_json(&self.secrets_path)?,
        })
    }

    fn read_other_layer(&self, sources: &mut Sources) -> Result<Layer> {
        self.read_layer(sources).map_err(|error| error.within(format!("in {}", self.places.project.display())))
    }

    /// A worktree may hold a stranger's branch, so only what is the same there as in the main checkout follows.
    fn inherit_from(&self, main: &Self, snapshot: &mut Snapshot) -> Result<()> {
        let Layer { settings, approvals, secrets } = main.read_other_layer(&mut snapshot.sources)?;
        for (name, table) in settings.tools {
            if !snapshot.settings.tools.contains_key(&name) {
                snapshot.settings.bounded.extend(settings.bounded.get(&name).cloned());
                snapshot.settings.tools.insert(name, table);
            }
        }
        for (name, pin) in settings.pins {
            snapshot.settings.pins.entry(name).or_insert(pin);
        }
        snapshot.secrets.add_missing(secrets);
        for (name, mut approval) in approvals.tools {
            approval.own_source = None;
            let mut differing = Vec::new();
            for rule in &approval.grants.run {
                let files =
                    differing_files(rule, [&self.places.workspace, &main.places.workspace], &mut snapshot.sources);
                if !files.is_empty() {
                    differing.push(rule.clone());
                    snapshot.differing_commands.push((rule.clone(), files));
                }
            }
            let differs = |grant: &Grant| matches!(grant, Grant::Run(rule) if differing.contains(rule));
            approval.grants.retain(|grant| !differs(grant));
            approval.declined.retain(|grant| !differs(grant));
            snapshot.approvals.entry(name).or_default().push(approval);
        }
        Ok(())
    }

    /// Whatever the project says under the name of one of these is left out.
    fn add_user_tools(&self, snapshot: &mut Snapshot) -> Result<()> {
        snapshot.sources.add_changeable(&self.places.tools());
        let Layer { mut settings, mut approvals, secrets } = self.read_other_layer(&mut snapshot.sources)?;
        snapshot.secrets.add_missing(secrets);
        for file in paths_in(&self.places.tools()) {
            let Some(name) = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".wasm")) else { continue };
            snapshot.settings.bounded.remove(name);
            snapshot.settings.tools.remove(name);
            snapshot.settings.tools.extend(settings.tools.remove_entry(name));
            snapshot.settings.pins.remove(name);
            snapshot.settings.pins.extend(settings.pins.remove_entry(name));
            let in_this_project = snapshot.approvals.remove(&user_tool_key(name)).unwrap_or_default();
            let all: Vec<_> = approvals.tools.remove(name).into_iter().chain(in_this_project).collect();
            snapshot.approvals.remove(name);
            if !all.is_empty() {
                snapshot.approvals.insert(name.into(), all);
            }
            snapshot.user_tools.insert(name.into());
        }
        Ok(())
    }
}

/// The files that a command names, and that are not the same in both workspaces.
fn differing_files(rule: &CommandRule, [ours, theirs]: [&Path; 2], sources: &mut Sources) -> Vec<String> {
    let mut found = Vec::new();
    for word in rule.possible_files() {
        let [ours, theirs] = [ours.join(&word), theirs.join(&word)];
        if ours == theirs || (ours.is_dir() && theirs.is_dir()) {
            continue;
        }
        sources.add_changeable(&ours);
        sources.add_changeable(&theirs);
        // A file that only the main checkout has cannot be run here.
        if ours.exists() && digest_of(&ours).is_none_or(|digest| Some(digest) != digest_of(&theirs)) {
            found.push(word);
        }
    }
    found
}

fn digest_of(path: &Path) -> Option<Digest> {
    let (file, _) = open_regular(path).ok()?;
    Some(Digest::copy(file, io::sink()).ok()?.0)
}
