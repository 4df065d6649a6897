//! What one tool runs under, worked out once for each state of the policy.

use std::sync::Arc;

use serde_json::Value;
use tokio::sync::Semaphore;

use super::Project;
use crate::base::error::{CallError, ErrorKind};
use crate::base::home::SETTINGS_FILE;
use crate::base::limits::{Limit, MAX_RUNNING_CALLS};
use crate::catalog::{Ready, Tool, file_of};
use crate::network::{Scrubber, placeholder};
use crate::policy::{LivePermit, Permit, Snapshot};
use crate::schema::{Portable, Rejection, Use, fill_defaults};
use crate::workspace::SCRATCH;

pub(super) struct Terms {
    pub tool: Arc<Tool>,
    pub ready: Arc<Ready>,
    pub snapshot: Arc<Snapshot>,
    pub permit: Arc<Permit>,
    pub scrubber: Arc<Scrubber>,
    /// JSON, with defaults filled in.
    pub config: Arc<str>,
    pub environment: Arc<[(String, String)]>,
    /// Whose conversation memory the tool shares.
    pub family: String,
    /// Set where the tool may run fewer calls at once than the process.
    pub turns: Option<Arc<Semaphore>>,
}

impl Project {
    /// The terms as of now. The error keeps this tool from running, and no other.
    pub(super) fn terms(&self, tool: &Arc<Tool>, ready: &Arc<Ready>) -> Result<Arc<Terms>, CallError> {
        let snapshot = self.0.policy.current();
        let known = self.0.terms.lock().get(&tool.name).cloned();
        if let Some(terms) =
            known.as_ref().filter(|terms| Arc::ptr_eq(&terms.snapshot, &snapshot) && Arc::ptr_eq(&terms.tool, tool))
        {
            return Ok(terms.clone());
        }
        let stopped = |cause| ErrorKind::Denied.because(format!("no tool runs until a person mends this: {cause}"));
        let permit = snapshot.permit(&tool.component()).map_err(stopped)?;
        require_pin(&snapshot, tool)?;
        let at_once = permit.limits.amount(Limit::Concurrency);
        // The limit belongs to the file, so the functions of a typed component take turns together.
        let is_alike =
            |old: &&Arc<Terms>| old.tool.stem == tool.stem && old.permit.limits.amount(Limit::Concurrency) == at_once;
        let same_turns = self.0.terms.lock().values().find(is_alike).and_then(|old| old.turns.clone());
        let terms = Arc::new(Terms {
            config: config(tool, ready, &permit)
                .map_err(|cause| ErrorKind::Denied.because(format!("{SETTINGS_FILE}: {cause}")))?,
            environment: self.environment(&permit, &snapshot),
            turns: same_turns.or_else(|| (at_once < MAX_RUNNING_CALLS).then(|| Arc::new(Semaphore::new(at_once)))),
            scrubber: self.0.network.scrubber(&snapshot),
            family: self.0.policy.family(&tool.component()),
            tool: tool.clone(),
            ready: ready.clone(),
            permit: Arc::new(permit),
            snapshot,
        });
        let mut all = self.0.terms.lock();
        // Or a server would keep the code of every tool that it ever had.
        all.retain(|_, old| self.0.catalog.has_file(&old.tool.stem));
        all.insert(tool.name.clone(), terms.clone());
        Ok(terms)
    }

    pub(super) fn live_permit(&self, terms: &Arc<Terms>) -> LivePermit {
        let (project, terms) = (self.clone(), terms.clone());
        Arc::new(move || {
            project.terms(&terms.tool, &terms.ready).ok().map(|now| (now.permit.clone(), now.snapshot.clone()))
        })
    }

    fn environment(&self, permit: &Permit, snapshot: &Snapshot) -> Arc<[(String, String)]> {
        let grants = &permit.grants;
        let value_of = |name| snapshot.secrets().get(name)?.value();
        let mut variables = grants.env.clone();
        // A secret with no value is left unset, so that the tool's own check for it works.
        variables
            .extend(grants.secrets.iter().filter_map(|name| value_of(name).map(|_| (name.clone(), placeholder(name)))));
        variables.extend(grants.raw_secrets.iter().filter_map(|name| Some((name.clone(), value_of(name)?))));
        let workspace = self.0.places.workspace.to_str().filter(|_| grants.has_files());
        let own = [
            Some(("TMPDIR".into(), format!("/{SCRATCH}"))),
            workspace.map(|path| ("TOOLCELL_WORKSPACE".into(), path.into())),
        ];
        variables.into_iter().map(|(name, value)| (name.into(), value)).chain(own.into_iter().flatten()).collect()
    }
}

pub(crate) fn require_pin(snapshot: &Snapshot, tool: &Tool) -> Result<(), CallError> {
    let refused = |cause| ErrorKind::Denied.because(format!("{} does not run: {cause}", file_of(&tool.stem)));
    snapshot.check_pin(&tool.component()).map_err(refused)
}

/// The tool's config as JSON, checked against its schema.
pub(super) fn config(tool: &Tool, ready: &Ready, permit: &Permit) -> Result<Arc<str>, String> {
    let mut config = permit.grants.config.clone();
    if let Some(schema) = &tool.definition.manifest.config_schema {
        fill_defaults(&Portable::new(schema, Use::Input).schema, &mut config);
    }
    let config = Value::from(config);
    let text = config.to_string();
    let cause = match ready.config.as_ref().map(|schema| schema.check(&config, text.len())) {
        None | Some(Ok(())) => return Ok(text.into()),
        Some(Err(Rejection::Invalid(cause))) => cause,
        Some(Err(Rejection::TooCostly)) => "it is too costly to check".into(),
    };
    Err(format!("in [tools.{0}.config], {cause}. {0} does not run until a person mends that", tool.stem))
}
