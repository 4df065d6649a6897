//! Stores a person's yes or no to a review.

use super::approvals::{Approval, Approvals, user_tool_key};
use super::review::Source;
use super::settings::SettingsFile;
use super::{Grant, Grants, Policy, Review};
use crate::base::error::{Error, Result};
use crate::base::files::{load_json, save_json};

/// The share of an answer that one file of approvals gets.
struct Share<'a> {
    review: &'a Review,
    yes: bool,
    /// The tool's name in that file.
    key: String,
    includes: fn(&Grant) -> bool,
    writes_settings: bool,
    /// The tool's table, which may be the main checkout's.
    table: &'a Grants,
    /// What held until now, wherever it was approved.
    before: Option<&'a Approval>,
}

impl Policy {
    pub fn answer(&self, review: &Review, yes: bool) -> Result<()> {
        // An approval that declines nothing would pass for a yes to the tool's bytes.
        if !yes && !review.offered.iter().any(Grant::widens) {
            return Ok(());
        }
        let snapshot = self.current();
        if let Some(problem) = snapshot.problem() {
            return Err(Error::Settings(problem.into()));
        }
        let (table, before) = (snapshot.table(&review.tool), snapshot.approval(&review.tool, review.digest));
        let whole = Share {
            review,
            yes,
            key: review.tool.clone(),
            includes: |_| true,
            writes_settings: review.writes_settings,
            table: &table,
            before: before.as_ref(),
        };
        let Some(user) = self.user.as_ref().filter(|_| review.is_user_tool) else { return self.store(&whole) };
        let local = Share { key: user_tool_key(&review.tool), includes: Grant::is_local, ..whole };
        self.store(&local)?;
        user.store(&Share { includes: |grant| !grant.is_local(), writes_settings: review.is_typed(), ..whole })
    }

    fn store(&self, share: &Share<'_>) -> Result<()> {
        let _lock = self.lock()?;
        let mut approvals: Approvals = load_json(&self.approvals_path)?;
        let earlier = approvals.tools.remove(&share.key).filter(|approval| approval.digest == share.review.digest);
        let mut approval = earlier.unwrap_or_else(|| share.first_approval());
        let offered = share.of(share.review.offered.iter().cloned());
        if !share.yes {
            approval.declined.extend(offered);
        } else {
            if share.writes_settings {
                // A worktree's first table takes the place of the main checkout's, and so starts as a copy.
                let grants: Grants = share.table.items().into_iter().chain(offered.iter().cloned()).collect();
                SettingsFile::read(&self.places)?.add(&share.review.tool, &grants)?;
            } else {
                let listed = share.table.items();
                approval.personal.extend(offered.iter().filter(|grant| !grant.is_within(&listed)).cloned());
            }
            share.agree(&mut approval, offered);
        }
        approvals.tools.insert(share.key.clone(), approval);
        save_json(&self.approvals_path, &approvals)
    }
}

impl Share<'_> {
    fn of(&self, grants: impl IntoIterator<Item = Grant>) -> Vec<Grant> {
        grants.into_iter().filter(self.includes).collect()
    }

    /// For bytes that this file has no approval of. It grants nothing yet.
    fn first_approval(&self) -> Approval {
        let mut approval = self.review.blank.clone();
        let Some(before) = self.before else { return approval };
        if before.digest == approval.digest {
            approval.grants.extend(self.of(before.grants.items().into_iter().filter(Grant::is_setting)));
        } else {
            approval.inherited.extend(self.of(before.restrictions().into_iter().chain(before.last_agreed())));
            approval.personal.extend(self.of(before.personal.items()));
            approval.declined.extend(self.of(before.declined_for(approval.digest)));
        }
        approval
    }

    fn agree(&self, approval: &mut Approval, offered: Vec<Grant>) {
        let review = self.review;
        if review.source == Source::Typed {
            approval
                .typed
                .extend(offered.iter().filter(|grant| matches!(grant, Grant::Read(_) | Grant::Write(_))).cloned());
        } else if review.offered.iter().any(Grant::acts) {
            // Such an offer lists every setting that is not yet approved, or none if all are.
            approval.grants.config.retain(|key, _| self.table.config.contains_key(key));
            approval.grants.env.retain(|name, _| self.table.env.contains_key(name));
        }
        approval.grants.extend(offered);
        approval.inherited.retain(Grant::restricts);
        approval.seen = review.blank.seen.clone();
        approval.own_source = review.own_source.clone().or(approval.own_source.take());
        // Whoever chose these grants has also decided against the rest that is asked for.
        let rest = approval.seen.needs.items().into_iter().chain(self.table.items()).filter(Grant::widens);
        approval.declined.extend(self.of(rest));
        let approved = approval.grants.items();
        approval.declined.retain(|grant| !grant.is_within(&approved));
    }
}
