//! What a person is shown before they grant anything.

use std::fmt;
use std::path::PathBuf;

use serde_json::json;

use super::approvals::{Approval, Seen};
use super::{Component, Confirm, Grant, Grants, Permit, Snapshot};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::text::{join, one_line};

/// An offer of grants for one tool's exact bytes. Approving it approves only what it shows.
#[derive(Clone)]
#[non_exhaustive]
pub struct Review {
    pub tool: String,
    pub digest: Digest,
    pub offered: Vec<Grant>,
    /// What is in effect already.
    pub current: Vec<Grant>,
    /// How the tool differs from the one that was approved before.
    pub differences: Vec<String>,
    /// What the person should know about holding these grants together.
    pub warnings: Vec<String>,
    /// Marks the tool as the person's own, built from this folder.
    pub own_source: Option<PathBuf>,
    /// The tool has a card of its own, which clients get only once its bytes are approved.
    pub releases_card: bool,
    /// What else is asked for, which this review does not grant.
    pub beyond: Vec<Grant>,
    /// Approving it adds its grants to the project's `toolcell.toml`. Otherwise they are this person's alone.
    pub writes_settings: bool,
    pub(super) is_user_tool: bool,
    /// The package that it was built from, with its arguments.
    server: Option<String>,
    pub(super) source: Source,
    pub(super) blank: Approval,
}

/// Which grants to review.
pub enum Wanted {
    /// The permit's offer.
    Offer,
    /// What the permit has beyond its offer.
    Beyond,
    /// The person typed these.
    Typed(Vec<Grant>),
    /// This would have allowed something that the tool was refused.
    Refused(Grant),
}

/// Who chose a review's grants.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Typed,
    Asked,
}

impl Review {
    pub(crate) fn is_typed(&self) -> bool {
        self.source == Source::Typed
    }

    pub(crate) fn new(snapshot: &Snapshot, component: &Component<'_>, wanted: Wanted) -> Result<Self> {
        let Permit { grants, offer, beyond, .. } = snapshot.permit(component)?;
        let approval = snapshot.approval(component.name, component.digest);
        let earlier = approval.as_ref().filter(|approval| approval.digest != component.digest);
        let table = snapshot.table(component.name);
        let chosen = table.items().into_iter().chain(approval.iter().flat_map(Approval::last_agreed));
        let is_first =
            !snapshot.settings.bounded.contains(component.name) && !chosen.into_iter().any(|grant| grant.is_access());
        let (offered, beyond, source, writes_settings) = match wanted {
            Wanted::Offer => (offer, beyond, Source::Asked, is_first),
            Wanted::Beyond => (beyond, Vec::new(), Source::Asked, false),
            Wanted::Typed(typed) => (typed, Vec::new(), Source::Typed, true),
            Wanted::Refused(grant) => {
                // A grant to act counts only together with the settings that steer it.
                let settings = table.items().into_iter().filter(|setting| grant.acts() && setting.is_setting());
                (std::iter::once(grant.clone()).chain(settings).collect(), Vec::new(), Source::Asked, false)
            }
        };
        let is_user_tool = snapshot.is_user_tool(component.name);
        let (mut together, mut server) = (grants.clone(), None);
        together.extend(offered.clone());
        let mut warnings = warnings(&together, snapshot);
        for (rule, files) in &snapshot.differing_commands {
            if offered.contains(&Grant::Run(rule.clone())) {
                warnings.insert(0, format!(
                    "In this worktree, {} is not what you approved the command for in the main checkout. Read it first.",
                    one_line(&files.join(" and "), 400)
                ));
            }
        }
        if let Some(pin) = snapshot.settings.pins.get(component.name).filter(|pin| pin.is_of_a_server()) {
            let origin = one_line(pin.origin.as_deref().unwrap_or_default(), 200);
            server = Some(match pin.args.is_empty() {
                true => origin,
                false => format!("{origin}, with the arguments {:?}", pin.args),
            });
        }
        let has_gone = |old: &Grant| match old {
            Grant::Config(key, _) => !grants.config.contains_key(key),
            Grant::Env(name, _) => !grants.env.contains_key(name),
            _ => false,
        };
        if let Some(approval) = approval.as_ref().filter(|_| source == Source::Asked && earlier.is_none()) {
            let gone = approval.grants.items().into_iter().filter(has_gone);
            warnings.extend(gone.map(|old| format!("It will no longer {old}.")));
        }
        Ok(Self {
            tool: component.name.into(),
            digest: component.digest,
            current: grants.items().into_iter().filter(|grant| grant.widens() && !offered.contains(grant)).collect(),
            differences: earlier.map(|old| differences(old, component)).unwrap_or_default(),
            warnings,
            offered,
            own_source: None,
            releases_card: component.definition.manifest.card.is_some() && !snapshot.is_approved(component),
            beyond,
            writes_settings: writes_settings && !is_user_tool,
            is_user_tool,
            server,
            source,
            blank: Approval::empty(component),
        })
    }

    /// Whether approving it would change nothing.
    pub fn is_empty(&self) -> bool {
        self.offered.is_empty() && !self.releases_card && self.own_source.is_none()
    }

    /// Stands for all that approving it would store, and is the same on every machine.
    pub fn seal(&self) -> Digest {
        let offered: Grants = self.offered.iter().cloned().collect();
        Digest::of(json!([self.tool, self.digest, self.is_typed(), offered, self.releases_card]).to_string())
    }

    /// The whole offer in as few lines as it takes, with nothing that the tool says of itself.
    pub(crate) fn brief(&self) -> Vec<String> {
        let card = self.releases_card.then(|| "show a card of its own".to_owned());
        let mut lines = Vec::new();
        for phrase in self.offered.iter().map(Grant::to_string).chain(card) {
            let opening = if lines.is_empty() { format!("Allow {}", self.tool) } else { "and".into() };
            lines.push(format!("{opening} to {phrase}"));
        }
        if !self.differences.is_empty() {
            lines.push("Its file has changed since you last approved it.".into());
        }
        lines.extend(self.warnings.iter().cloned());
        lines
    }
}

fn differences(old: &Approval, component: &Component<'_>) -> Vec<String> {
    let (before, now) = (&old.seen, Seen::of(component));
    let mut found = vec![format!("its bytes were {}, and are now {}", old.digest.short(), component.digest.short())];
    if before.description != now.description {
        found.push(format!("its description was: {}", one_line(&before.description, 400)));
    }
    if before.input_schema != now.input_schema {
        found.push("its input schema is different".into());
    }
    let (old_needs, new_needs) = (before.needs.items(), now.needs.items());
    found
        .extend(new_needs.iter().filter(|need| !old_needs.contains(need)).map(|need| format!("it now asks to {need}")));
    found.extend(
        old_needs.iter().filter(|need| !new_needs.contains(need)).map(|need| format!("it no longer asks to {need}")),
    );
    found
}

fn warnings(grants: &Grants, snapshot: &Snapshot) -> Vec<String> {
    let mut found = Vec::new();
    if grants.has_files() && !grants.net.is_empty() {
        found.push(format!(
            "It can both read files and reach the network, so it can send those files to {}.",
            join(&grants.net, ", ")
        ));
    }
    if !grants.run.is_empty() {
        let asking = match grants.confirm {
            Some(Confirm::Never) => "Nobody will be asked to confirm a call.",
            _ => "Each call must be confirmed, unless you waive that with --confirm never.",
        };
        found.push(format!(
            "A command runs outside the sandbox with all your rights, as does any file that it executes. It is \
             outside the transaction too: no failure or undo reverses it. {asking}"
        ));
    }
    if !grants.secret_places.is_empty() {
        found.push(
            "Allow a place for a secret only if the service expects its key there. Elsewhere it may be published."
                .into(),
        );
    }
    for name in &grants.raw_secrets {
        found.push(format!(
            "It gets the real value of {name}, and can put it in any file or request that it is allowed."
        ));
    }
    for name in grants.secrets.iter().chain(&grants.raw_secrets) {
        match snapshot.secrets().get(name) {
            Some(secret) if !grants.raw_secrets.contains(name) => {
                found.push(format!("{name} is sent only to {}.", join(&secret.hosts, ", ")))
            }
            Some(_) => {}
            None => {
                found.push(format!("{name} has no value yet; store one with `toolcell secret set {name} --host HOST`."))
            }
        }
    }
    found
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn section(f: &mut fmt::Formatter<'_>, title: &str, items: &[impl fmt::Display]) -> fmt::Result {
            if items.is_empty() { Ok(()) } else { write!(f, "\n{title}\n  - {}\n", join(items, "\n  - ")) }
        }
        writeln!(f, "{} (sha256 {})", self.tool, self.digest.short())?;
        if let Some(server) = &self.server {
            writeln!(f, "  It is the server {server}")?;
        }
        writeln!(f, "  It says of itself: {}", one_line(&self.blank.seen.description, 400))?;
        section(f, "It has changed since you approved it, so that approval has lapsed:", &self.differences)?;
        section(f, "It may already:", &self.current)?;
        let own =
            self.own_source.iter().map(|dir| format!("keep its grants when it is rebuilt from {}", dir.display()));
        let card =
            self.releases_card.then(|| "show its results on a card of its own, in clients that have cards".into());
        let offered: Vec<String> = self.offered.iter().map(Grant::to_string).chain(own).chain(card).collect();
        section(f, if self.is_typed() { "It will be allowed to:" } else { "It asks to:" }, &offered)?;
        section(f, "It would also like to, which this does not grant:", &self.beyond)?;
        section(f, "Note:", &self.warnings)
    }
}
