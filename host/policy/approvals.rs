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
    /// The restrictions that were approved for earlier bytes, which do not lapse as grants do.
    #[serde(default)]
    pub inherited: Grants,
    /// The source folder of a tool that the person marked as their own.
    pub own_source: Option<PathBuf>,
    pub seen: Seen,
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

    /// Of no bytes yet. Building from `folder` supplies them.
    pub fn own(folder: &Path) -> Self {
        Self { own_source: Some(folder.into()), ..Self::default() }
    }
}
