//! The settings, approvals and secrets that apply to a project, at one moment.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::approvals::Approval;
use super::permit::Basis;
use super::settings::Settings;
use super::{CommandRule, Component, Grant, Grants, Permit, Review, Secrets, VarName};
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::files::Stamp;
use crate::base::limits::{Limit, Limits};

#[derive(Default)]
pub struct Snapshot {
    pub(super) sources: Sources,
    pub(super) settings: Settings,
    /// A tool may have one from this project, one from the main checkout and one for all projects.
    pub(super) approvals: BTreeMap<String, Vec<Approval>>,
    pub(super) secrets: Secrets,
    /// The stems of the tools that the person has in every project.
    pub(super) user_tools: BTreeSet<String>,
    /// The commands that were approved in the main checkout, each with its files that differ in this worktree.
    pub(super) differing_commands: Vec<(CommandRule, Vec<String>)>,
    /// Why a file could not be read. No tool runs then, since it may hold a narrowing.
    pub(super) problem: Option<String>,
}

/// The files that a snapshot was made from, as they were just before it read them.
#[derive(Default)]
pub(super) struct Sources {
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// One of them is changed in place, and was changed too recently for its stamp to show the next change.
    is_unsettled: bool,
}

impl Sources {
    /// For a file that toolcell replaces as a whole. Returns whether it exists.
    pub fn add(&mut self, path: &Path) -> bool {
        let stamp = Stamp::at(path);
        self.stamps.push((path.into(), stamp));
        stamp.is_some()
    }

    /// For a directory, or a file that is changed in place.
    pub fn add_changeable(&mut self, path: &Path) -> bool {
        let stamp = Stamp::at(path);
        self.is_unsettled |= stamp.is_some_and(|stamp| !stamp.is_settled());
        self.stamps.push((path.into(), stamp));
        stamp.is_some()
    }

    pub fn are_unchanged(&self) -> bool {
        !self.is_unsettled && self.stamps.iter().all(|(path, stamp)| Stamp::at(path) == *stamp)
    }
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

    /// The variables that `toolcell.toml` sets for a tool.
    pub fn variables(&self, name: &str) -> &BTreeMap<VarName, String> {
        static NONE: BTreeMap<VarName, String> = BTreeMap::new();
        self.settings.tools.get(name).map_or(&NONE, |table| &table.env)
    }

    /// The limits on a file that has not been described yet.
    pub fn limits(&self, name: &str, digest: Digest) -> Limits {
        self.permit_for(name, digest, &Grants::default()).limits
    }

    fn permit_for(&self, name: &str, digest: Digest, needs: &Grants) -> Permit {
        let (table, approval) = (self.table(name), self.approval(name, digest));
        Permit::new(&Basis {
            table: &table,
            needs,
            approval: approval.as_ref(),
            digest,
            is_bounded: self.settings.bounded.contains(name),
            is_user_tool: self.is_user_tool(name),
        })
    }

    pub(super) fn table(&self, name: &str) -> Grants {
        self.settings.tools.get(name).cloned().unwrap_or_default()
    }

    /// All that is approved for these bytes, or if nothing is, for earlier ones.
    pub(super) fn approval(&self, name: &str, digest: Digest) -> Option<Approval> {
        let all = self.approvals.get(name)?;
        let mut merged = all.iter().find(|approval| approval.digest == digest).or(all.first())?.clone();
        for other in all {
            if other.digest == merged.digest {
                merged.absorb(other);
            }
        }
        Some(merged)
    }

    pub fn has_approval(&self, name: &str) -> bool {
        self.approvals.contains_key(name)
    }

    /// Whether a person has said yes to a tool's bytes, which even a tool without needs may wait for.
    pub fn is_approved(&self, component: &Component<'_>) -> bool {
        // Refusals are stored too, so that the person is not asked again. One has no grants, and declines some.
        let approval = self.approval(component.name, component.digest);
        approval.filter(|approval| approval.digest == component.digest).is_some_and(|approval| {
            approval.grants != Grants::default()
                || approval.own_source.is_some()
                || !approval.declined.items().iter().any(Grant::widens)
        })
    }

    /// Whether the person said no to this very grant, for the bytes that `review` is about.
    pub fn has_declined(&self, review: &Review, grant: &Grant) -> bool {
        let approval = self.approval(&review.tool, review.digest);
        approval.is_some_and(|approval| approval.digest == review.digest && approval.declined.items().contains(grant))
    }

    pub fn is_user_tool(&self, name: &str) -> bool {
        self.user_tools.contains(name)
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
        self.approvals.values().flatten().flat_map(|approval| &approval.grants.run)
    }

    /// As someone would find it who has approved nothing.
    pub fn without_approvals(&self) -> Self {
        Self {
            settings: self.settings.clone(),
            secrets: self.secrets.clone(),
            problem: self.problem.clone(),
            ..Self::default()
        }
    }
}
