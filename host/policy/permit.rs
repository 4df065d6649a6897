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
    /// The part of `pending` that a plain yes approves. It never goes past an earlier choice of the team or the person.
    pub offer: Vec<Grant>,
    /// The rest of `pending`, which takes a yes of its own.
    pub beyond: Vec<Grant>,
    /// An approval exists, but for other bytes.
    pub lapsed: bool,
    /// Grants to write, reach the network or run commands wait for config or environment to be approved.
    pub suspended: bool,
    /// The person marked the tool as their own.
    pub own: bool,
    /// Nobody has yet said yes or no to part of `offer`.
    pub unanswered: bool,
    /// Those of the granted paths that were typed in a flag.
    pub(crate) typed: Grants,
}

/// All that a permit follows from.
pub(super) struct Basis<'a> {
    /// The tool's table in `toolcell.toml`.
    pub table: &'a Grants,
    pub needs: &'a Grants,
    /// For these bytes, or else for earlier ones.
    pub approval: Option<&'a Approval>,
    pub digest: Digest,
    /// The table has a list of grants, if only an empty one.
    pub is_bounded: bool,
    pub is_user_tool: bool,
}

impl Basis<'_> {
    fn current(&self) -> Option<&Approval> {
        self.approval.filter(|approval| approval.digest == self.digest)
    }

    /// What the table asks for, and what the person has added to it.
    fn asked(&self) -> Vec<Grant> {
        let mut asked = self.table.items();
        for grant in self.approval.iter().flat_map(|approval| approval.personal.items()) {
            if !asked.iter().any(|listed| *listed == grant || listed.sets_the_same_as(&grant)) {
                asked.push(grant);
            }
        }
        asked
    }

    /// The part of `pending` that stays within what was chosen before.
    fn offer(&self, asked: &[Grant], pending: &[Grant]) -> Vec<Grant> {
        let agreed = self.approval.map(Approval::last_agreed).unwrap_or_default();
        let has_lapsed = self.current().is_none_or(|approval| !approval.grants.items().iter().any(Grant::widens));
        if has_lapsed {
            let mut renewal: Vec<Grant> = pending.iter().filter(|grant| grant.is_within(&agreed)).cloned().collect();
            let is_narrower = |grant: &&Grant| grant.is_within(asked) && !grant.is_within(&renewal);
            renewal.extend(agreed.iter().filter(is_narrower).cloned().collect::<Vec<_>>());
            if !renewal.is_empty() {
                return renewal;
            }
        }
        // A user's tool has its paths chosen anew in each project.
        let bounds = |chosen: &Grant, grant: &Grant| {
            chosen.is_access() && (!self.is_user_tool || chosen.is_local() == grant.is_local())
        };
        let is_first_choice =
            |grant: &Grant| !self.is_bounded && !asked.iter().chain(&agreed).any(|chosen| bounds(chosen, grant));
        pending.iter().filter(|grant| asked.contains(grant) || is_first_choice(grant)).cloned().collect()
    }
}

impl Permit {
    pub(super) fn new(basis: &Basis<'_>) -> Self {
        let (current, asked) = (basis.current(), basis.asked());
        let approved = current.map(|approval| approval.grants.items()).unwrap_or_default();
        let settings_approved = current.is_some_and(|approval| {
            approval.grants.config == basis.table.config && approval.grants.env == basis.table.env
        });

        // A restriction that the person approved stays until they approve another, whatever the file
        // says and whatever the tool's bytes are.
        let kept = basis.approval.map(Approval::restrictions).unwrap_or_default();
        let loosens = |grant: &Grant| kept.iter().any(|kept| kept.sets_the_same_as(grant) && !kept.covers(grant));
        let (mut given, mut pending): (Vec<_>, Vec<_>) =
            asked.iter().cloned().partition(|grant| (!grant.widens() && !loosens(grant)) || grant.is_within(&approved));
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
        for need in basis.needs.items() {
            let is_overruled = asked.iter().chain(&kept).any(|grant| grant.sets_the_same_as(&need));
            if is_overruled || need.is_within(&given) || need.is_within(&pending) {
                continue;
            }
            if need.widens() { pending.push(need) } else { given.push(need) }
        }

        let declined = basis.approval.map(|approval| approval.declined_for(basis.digest)).unwrap_or_default();
        let mut offer = basis.offer(&asked, &pending);
        let unanswered = offer.iter().any(|grant| !declined.contains(grant));
        if unanswered {
            // A yes to what is new must not bring back what the person has refused.
            offer.retain(|grant| !declined.contains(grant));
        }
        let mut beyond: Vec<Grant> = pending.iter().filter(|grant| !grant.is_within(&offer)).cloned().collect();
        let unapproved_settings: Vec<Grant> =
            asked.into_iter().filter(|grant| grant.is_setting() && !settings_approved).collect();
        for list in [&mut pending, &mut offer, &mut beyond] {
            if list.iter().any(Grant::acts) {
                list.extend(unapproved_settings.iter().cloned());
            }
        }

        let typed = current.map(|approval| approval.typed.items()).unwrap_or_default();
        let typed = typed.into_iter().filter(|grant| given.contains(grant)).collect();
        let grants: Grants = given.into_iter().collect();
        let mut limits = Limits::default();
        for (limit, value) in &grants.limits {
            limits.set(*limit, *value);
        }
        Self {
            unanswered,
            lapsed: current.is_none() && basis.approval.is_some_and(|old| old.grants != Grants::default()),
            own: current.is_some_and(|approval| approval.own_source.is_some()),
            grants,
            limits,
            pending,
            offer,
            beyond,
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
