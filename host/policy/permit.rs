//! Works out what a tool may do right now.

use std::sync::Arc;

use super::approvals::Approval;
use super::{Confirm, Grant, Grants, Snapshot};
use crate::base::digest::Digest;
use crate::base::limits::Limits;
use crate::base::manifest::Definition;

/// Looks a running call's permit up again, so that a revocation reaches it. `None` allows nothing.
pub type LivePermit = Arc<dyn Fn() -> Option<(Arc<Permit>, Arc<Snapshot>)> + Send + Sync>;

/// The tool file that a permit or an approval is about.
#[derive(Clone, Copy)]
pub struct Component<'a> {
    pub name: &'a str,
    pub digest: Digest,
    pub definition: &'a Definition,
    pub needs: &'a Grants,
}

/// What `toolcell.toml` asks for a tool and this user has approved.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Permit {
    pub grants: Grants,
    pub limits: Limits,
    /// Asked for by the tool or by `toolcell.toml`, and not in effect.
    pub pending: Vec<Grant>,
    /// An approval exists, but for other bytes.
    pub lapsed: bool,
    /// Grants to write, reach the network or run commands wait for config or environment to be approved.
    pub suspended: bool,
    /// The person marked the tool as their own.
    pub own: bool,
    /// Nobody has yet said yes or no to part of `pending`.
    pub(crate) unanswered: bool,
    /// Those of the granted paths that were typed in a flag.
    pub(crate) typed: Grants,
}

impl Permit {
    pub(super) fn new(asked: &Grants, needs: &Grants, approval: Option<&Approval>, digest: Digest) -> Self {
        let current = approval.filter(|approval| approval.digest == digest);
        let approved = current.map(|approval| approval.grants.items()).unwrap_or_default();
        let asked_items = asked.items();
        let settings_approved =
            current.is_some_and(|approval| approval.grants.config == asked.config && approval.grants.env == asked.env);

        // A restriction that the person approved stays until they approve another, whatever the file
        // says and whatever the tool's bytes are.
        let kept = approval.map(Approval::restrictions).unwrap_or_default();
        let loosens = |grant: &Grant| kept.iter().any(|kept| kept.sets_the_same_as(grant) && !kept.covers(grant));
        let (mut given, mut pending): (Vec<_>, Vec<_>) = asked_items
            .iter()
            .cloned()
            .partition(|grant| (!grant.widens() && !loosens(grant)) || grant.is_within(&approved));
        for restriction in &kept {
            if !given.iter().any(|grant| grant.sets_the_same_as(restriction)) {
                given.push(restriction.clone());
            }
        }
        // Asking for more than was approved does not cost what was.
        given.extend(approved.iter().filter(|grant| grant.widens() && grant.is_within(&pending)).cloned());
        let suspended = !settings_approved && given.iter().any(Grant::acts);
        if suspended {
            pending.extend(given.extract_if(.., |grant| grant.acts()));
        }
        for need in needs.items() {
            let is_overruled = asked_items.iter().chain(&kept).any(|grant| grant.sets_the_same_as(&need));
            if is_overruled || need.is_within(&given) || need.is_within(&pending) {
                continue;
            }
            if need.widens() { pending.push(need) } else { given.push(need) }
        }
        if !settings_approved && pending.iter().any(Grant::acts) {
            pending.extend(asked_items.into_iter().filter(Grant::is_setting));
        }

        let declined = current.map(|approval| approval.declined.items()).unwrap_or_default();
        let typed = current.map(|approval| approval.typed.items()).unwrap_or_default();
        let typed = typed.into_iter().filter(|grant| given.contains(grant)).collect();
        let grants: Grants = given.into_iter().collect();
        let mut limits = Limits::default();
        grants.limits.iter().for_each(|(limit, value)| limits.set(*limit, *value));
        Self {
            unanswered: pending.iter().any(|grant| !grant.is_within(&declined)),
            lapsed: current.is_none() && approval.is_some_and(|old| old.grants != Grants::default()),
            own: current.is_some_and(|approval| approval.own_source.is_some()),
            grants,
            limits,
            pending,
            suspended,
            typed,
        }
    }

    /// Why a person must confirm each call, if they must.
    pub fn reason_to_confirm(&self, definition: &Definition) -> Option<&'static str> {
        match self.grants.confirm {
            Some(Confirm::Never) => None,
            _ if !self.grants.run.is_empty() => Some("it may run a command outside the sandbox"),
            _ if definition.manifest.dangerous => Some("it is marked as dangerous"),
            Some(Confirm::Call) => Some("it is set to `confirm = \"call\"`"),
            _ => None,
        }
    }
}
