//! What this user agreed to, for one project and workspace.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Component, Grant, Grants};
use crate::base::digest::Digest;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Approvals {
    pub tools: BTreeMap<String, Approval>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Approval {
    /// The approval holds for these bytes alone.
    pub digest: Digest,
    pub grants: Grants,
    /// The paths that were typed in a flag, which alone can lift a protection.
    pub typed: Grants,
    /// What was asked for and not given, so that nobody is asked twice.
    pub declined: Grants,
    /// What this person chose beyond `toolcell.toml`. It counts as if that file asked for it.
    #[serde(default)]
    pub personal: Grants,
    /// What was approved for earlier bytes. Its restrictions stay, and its grants bound the next offer.
    #[serde(default)]
    pub inherited: Grants,
    /// The source folder of a tool that the person marked as their own.
    pub own_source: Option<PathBuf>,
    pub seen: Seen,
}

/// The name under which a project's approvals hold the paths and commands of one of the person's own tools.
pub(super) fn user_tool_key(name: &str) -> String {
    format!("user:{name}")
}

/// The tool as it was when approved, to show what differs after its bytes change.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Seen {
    pub description: String,
    pub input_schema: Digest,
    pub needs: Grants,
}

impl Seen {
    pub fn of(component: &Component<'_>) -> Self {
        Self {
            description: component.definition.description.clone(),
            input_schema: Digest::of(component.definition.input_schema.to_string()),
            needs: component.needs.clone(),
        }
    }
}

impl Approval {
    pub fn empty(component: &Component<'_>) -> Self {
        Self { digest: component.digest, seen: Seen::of(component), ..Self::default() }
    }

    /// The lowered limits and the confirmation that stay until the person approves others.
    pub fn restrictions(&self) -> Vec<Grant> {
        let mut all = self.inherited.clone();
        all.extend(self.grants.items());
        all.items().into_iter().filter(Grant::restricts).collect()
    }

    /// The grants that the person last agreed to, for these bytes or else for earlier ones.
    pub fn last_agreed(&self) -> Vec<Grant> {
        let widening = |grants: &Grants| grants.items().into_iter().filter(Grant::widens).collect::<Vec<_>>();
        Some(widening(&self.grants)).filter(|own| !own.is_empty()).unwrap_or_else(|| widening(&self.inherited))
    }

    /// What the person has refused a tool with these bytes. A no outlasts the bytes that it was said to.
    pub fn declined_for(&self, digest: Digest) -> Vec<Grant> {
        let mut declined = self.declined.items();
        if digest != self.digest {
            let agreed = self.last_agreed();
            declined.retain(|grant| !grant.is_within(&agreed));
        }
        declined
    }

    /// Adds an approval of the same bytes that was given elsewhere. Where only one value can hold, ours does.
    pub fn absorb(&mut self, other: &Self) {
        let ours = self.grants.items();
        let is_open = |grant: &Grant| !grant.is_setting() && !ours.iter().any(|own| own.sets_the_same_as(grant));
        self.grants.extend(other.grants.items().into_iter().filter(is_open));
        self.personal.extend(other.personal.items().into_iter().filter(is_open));
        self.inherited.extend(other.inherited.items());
        self.typed.extend(other.typed.items());
        self.declined.extend(other.declined.items());
    }

    /// Of no bytes yet. Building from `folder` supplies them.
    pub fn own(folder: &Path) -> Self {
        Self { own_source: Some(folder.into()), ..Self::default() }
    }
}
