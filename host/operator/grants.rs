//! Granting and revoking.

use std::path::PathBuf;

use super::Operator;
use crate::base::error::{Error, Result};
use crate::base::limits::Limit;
use crate::base::text::one_line;
use crate::call::{Parts, require_pin};
use crate::catalog::Tool;
use crate::policy::{Grant, Review};

impl Operator {
    /// Prepares an offer for a person to look at: of the grants that they `typed`, or else of all
    /// that the tool and `toolcell.toml` ask for.
    pub async fn review(&self, name: &str, typed: Option<Vec<Grant>>) -> Result<Review> {
        let snapshot = self.parts().policy.current();
        let typed_size = typed
            .iter()
            .flatten()
            .find_map(|grant| if let Grant::Limit(Limit::ComponentMib, size) = grant { Some(*size) } else { None });
        let size = typed_size.or_else(|| snapshot.asked_limit(&self.stem_of(name), Limit::ComponentMib));
        let tools = self.parts().catalog.named(name, size).await?;
        require_pin(&snapshot, &tools[0])?;
        let mut review = Review::new(&snapshot, &tools[0].component(), typed)?;
        let remarks =
            review.offered.iter().filter_map(|grant| self.parts().workspace.remark_on(grant, review.is_typed()));
        review.warnings = review.warnings.iter().cloned().chain(remarks).collect();
        Ok(review)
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

    /// Records that a person agreed to a review, and adds its grants to `toolcell.toml`.
    pub fn approve(&self, review: &Review) -> Result<()> {
        self.parts().policy.answer(review, true)
    }

    /// Takes back all of a tool's grants, in running servers too. Returns whether it had an approval.
    pub fn revoke(&self, name: &str) -> Result<bool> {
        let stem = self.stem_of(name);
        // An approval outlives its file, so a function's name may have one of its own too.
        let stale = if stem == name { Ok(false) } else { self.parts().policy.revoke(name) };
        Ok(self.parts().policy.revoke(&stem)? | stale?)
    }
}
