//! What only a person does: granting, revoking and keeping secrets.
//!
//! Never offer these to a model. All but `review` wait for the disk.

use std::path::PathBuf;

use super::Project;
use super::terms::require_pin;
use crate::base::error::{Error, Result};
use crate::base::limits::Limit;
use crate::policy::{Grant, Review, Secret, Secrets, VarName};

impl Project {
    /// Prepares an offer for a person to look at: of the grants that they `typed`, or else of all
    /// that the tool and `toolcell.toml` ask for.
    pub async fn review(&self, name: &str, typed: Option<Vec<Grant>>) -> Result<Review> {
        let snapshot = self.0.policy.current();
        let typed_size = typed
            .iter()
            .flatten()
            .find_map(|grant| if let Grant::Limit(Limit::ComponentMib, size) = grant { Some(*size) } else { None });
        let size = typed_size.or_else(|| snapshot.asked_limit(&self.stem_of(name), Limit::ComponentMib));
        let tools = self.0.catalog.named(name, size).await.map_err(|error| Error::Invalid(error.message))?;
        require_pin(&snapshot, &tools[0]).map_err(|error| Error::Invalid(error.message))?;
        let mut review = Review::new(&snapshot, &tools[0].subject(), typed)?;
        let remarks = review.offered.iter().filter_map(|grant| self.0.workspace.remark_on(grant, review.is_typed()));
        review.warnings = review.warnings.iter().cloned().chain(remarks).collect();
        Ok(review)
    }

    /// The name that a tool's grants are kept under: its file's stem. It compiles nothing.
    pub fn stem_of(&self, name: &str) -> String {
        self.0.catalog.stem_of(name).unwrap_or_else(|| name.into())
    }

    /// The folder that a tool is built from, for [`Review::own_source`].
    pub fn source_of(&self, name: &str) -> Result<PathBuf> {
        let name = &self.stem_of(name);
        let beside = self.0.places.tools().join(name);
        let folder = if beside.is_dir() { beside } else { self.0.policy.source_folder(name)?.unwrap_or(beside) };
        folder.join(".").canonicalize().map_err(|_| {
            Error::invalid(format!(
                "{name} has no source folder at {}, so it cannot be marked as your own",
                folder.display()
            ))
        })
    }

    /// Records that a person agreed to a review, and adds its grants to `toolcell.toml`.
    pub fn approve(&self, review: &Review) -> Result<()> {
        self.0.policy.answer(review, true)
    }

    /// Takes back all of a tool's grants, in running servers too. Returns whether it had an approval.
    pub fn revoke(&self, name: &str) -> Result<bool> {
        let stem = self.stem_of(name);
        // An approval outlives its file, so a function's name may have one of its own too.
        let stale = if stem == name { Ok(false) } else { self.0.policy.revoke(name) };
        Ok(self.0.policy.revoke(&stem)? | stale?)
    }

    pub fn secrets(&self) -> Result<Secrets> {
        self.0.policy.secrets()
    }

    pub fn set_secret(&self, name: &VarName, secret: Secret) -> Result<()> {
        self.0.policy.set_secret(name, Some(secret)).map(drop)
    }

    /// Returns whether there was such a secret.
    pub fn remove_secret(&self, name: &VarName) -> Result<bool> {
        self.0.policy.set_secret(name, None)
    }
}
