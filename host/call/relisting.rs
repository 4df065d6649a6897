//! Lets a suite list its tools with the hosts and secrets that a person has granted it.

use std::sync::Arc;

use super::Project;
use crate::base::error::Result;
use crate::base::ledger::{Ledger, Noted, Refusal, Sent};
use crate::network::Outbound;
use crate::sandbox::Capabilities;

/// What listing a suite again came to.
#[non_exhaustive]
pub struct Relisted {
    /// The tools that it now has and had not before.
    pub new: Vec<Arc<crate::Tool>>,
    /// The names of those that it no longer has.
    pub gone: Vec<String>,
    /// Why it still has none.
    pub unlisted: Option<String>,
    pub refusals: Vec<Refusal>,
    pub sent: Vec<Sent>,
}

impl Project {
    /// `None` for a file whose list is fixed. It gets no files, since its list goes to the model.
    pub(crate) async fn list_again(&self, name: &str) -> Result<Option<Relisted>> {
        let catalog = &self.0.catalog;
        let old = catalog.named(&catalog.stem_of(name).unwrap_or_else(|| name.into()), None).await?;
        let tool = &old[0];
        if !tool.is_of_a_varying_suite() {
            return Ok(None);
        }
        let ready = catalog.prepare(tool).await.map_err(|unusable| crate::Error::BadComponent(unusable.message))?;
        let (prepared, ledger) = (self.prepared(tool, &ready)?, Arc::<Ledger>::default());
        let (permit, live) = (prepared.permit.clone(), self.live_permit(&prepared));
        // Without these, the suite knows that it has no files. A raw secret could end up in a description.
        let is_withheld = |name: &str| {
            name.starts_with("TOOLCELL_")
                || (name == "HOME" && permit.grants.store)
                || permit.grants.raw_secrets.iter().any(|secret| secret.as_str() == name)
        };
        let capabilities = Capabilities {
            limits: permit.limits,
            environment: prepared.environment.iter().filter(|(name, _)| !is_withheld(name)).cloned().collect(),
            config: Some(prepared.config.clone()),
            outbound: Some(Arc::new(Outbound::new(
                self.0.network.clone(),
                permit.clone(),
                live,
                ledger.clone(),
                false,
            ))),
            ledger: ledger.clone(),
            ..Capabilities::default()
        };
        catalog.list_again(tool, capabilities).await?;

        let now = catalog.named(&tool.stem, None).await?;
        let Noted { refusals, sent, .. } = ledger.noted();
        let is_listed = |tool: &&Arc<crate::Tool>| tool.unlisted().is_none();
        let gone = old.iter().filter(is_listed).filter(|old| !now.iter().any(|new| new.name == old.name));
        let is_new = |new: &&Arc<crate::Tool>| {
            !old.iter().any(|old| old.name == new.name && old.definition.description == new.definition.description)
        };
        Ok(Some(Relisted {
            new: now.iter().filter(is_listed).filter(is_new).cloned().collect(),
            gone: gone.map(|tool| tool.name.clone()).collect(),
            unlisted: now[0].unlisted(),
            refusals,
            sent,
        }))
    }
}
