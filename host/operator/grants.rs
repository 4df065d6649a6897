//! Granting and revoking.

use std::path::PathBuf;

use super::Operator;
use crate::base::error::{Error, Result};
use crate::base::limits::Limit;
use crate::base::text::one_line;
use crate::call::{Parts, Relisted, require_pin};
use crate::catalog::Tool;
use crate::policy::{Grant, Grants, Review, Wanted};

impl Operator {
    /// Prepares an offer for a person to look at: of the grants that they `typed`, or else of what is asked for
    /// within the choices already made.
    pub async fn review(&self, name: &str, typed: Option<Vec<Grant>>) -> Result<Review> {
        self.review_of(name, typed.map_or(Wanted::Offer, Wanted::Typed)).await
    }

    /// Offers what a tool asks for beyond the choices already made.
    pub async fn review_beyond(&self, name: &str) -> Result<Review> {
        self.review_of(name, Wanted::Beyond).await
    }

    pub(super) async fn review_of(&self, name: &str, wanted: Wanted) -> Result<Review> {
        let snapshot = self.parts().policy.current();
        let mut size = snapshot.asked_limit(&self.stem_of(name), Limit::ComponentMib);
        if let Wanted::Typed(typed) = &wanted {
            size = typed.iter().cloned().collect::<Grants>().limits.remove(&Limit::ComponentMib).or(size);
        }
        let tools = self.parts().catalog.named(name, size).await?;
        require_pin(&snapshot, &tools[0])?;
        self.project().review(&snapshot, &tools[0], wanted)
    }

    /// The name that a tool's grants are kept under: its file's stem. It compiles nothing.
    pub fn stem_of(&self, name: &str) -> String {
        self.parts().catalog.stem_of(name).unwrap_or_else(|| name.into())
    }

    /// The folder that a tool is built from, for [`Review::own_source`].
    pub fn source_of(&self, name: &str) -> Result<PathBuf> {
        let name = &self.stem_of(name);
        let beside = self.parts().places.tools().join(name);
        let folder = if beside.is_dir() { beside } else { self.parts().policy.source_folder(name)?.unwrap_or(beside) };
        folder.join(".").canonicalize().map_err(|_| {
            Error::NotFound(format!(
                "{name} has no source folder at {}, so it cannot be marked as your own",
                folder.display()
            ))
        })
    }

    /// The names of all the tools in the same file as this one, which share its grants.
    pub fn siblings(&self, name: &str) -> Vec<String> {
        self.parts().catalog.siblings(name)
    }

    /// Where a tool came from, in words. A pin may have come with a clone, so it is quoted rather than vouched for.
    pub fn origin(&self, tool: &Tool) -> String {
        let Parts { policy, places, .. } = self.parts();
        if let Some(entry) = policy.built_from(&tool.component()) {
            return format!("Built here from {}", entry.strip_prefix(&places.project).unwrap_or(&entry).display());
        }
        match policy.current().pins().find(|(stem, _)| **stem == tool.stem).map(|(_, pin)| &pin.origin) {
            Some(Some(origin)) => format!("Pinned in toolcell.toml as coming from {}", one_line(origin, 400)),
            Some(None) => "Pinned in toolcell.toml".into(),
            None => "A file put into tools/".into(),
        }
    }

    /// Records that a person agreed to a review.
    pub fn approve(&self, review: &Review) -> Result<()> {
        self.parts().policy.answer(review, true)
    }

    /// Has a server list its tools with the hosts and secrets that it now has, and keeps that list.
    /// `None` for a file whose tools are fixed.
    pub async fn list_again(&self, name: &str) -> Result<Option<Relisted>> {
        self.project().list_again(name).await
    }

    /// Records that a person said no to a review, so that no call asks for its grants again.
    pub fn decline(&self, review: &Review) -> Result<()> {
        self.parts().policy.answer(review, false)
    }

    /// Takes back this person's approval of a tool, in running servers too. Returns whether it had one.
    pub fn revoke(&self, name: &str) -> Result<bool> {
        let stem = self.stem_of(name);
        // An approval outlives its file, so a function's name may have one of its own too.
        let stale = if stem == name { Ok(false) } else { self.parts().policy.revoke(name) };
        Ok(self.parts().policy.revoke(&stem)? | stale?)
    }

    /// Takes back these grants, and leaves the tool its others. Returns those of them that still cover one.
    pub fn revoke_grants(&self, name: &str, grants: &[Grant]) -> Result<Vec<Grant>> {
        self.parts().policy.revoke_grants(&self.stem_of(name), grants)
    }

    /// Removes these grants from `toolcell.toml`, or with `None` all of the tool's, and so for the whole team.
    pub fn remove_from_settings(&self, name: &str, grants: Option<&[Grant]>) -> Result<()> {
        self.parts().policy.remove_from_settings(&self.stem_of(name), grants)
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.parts().catalog.stem_of(name).is_some()
    }
}
