//! A tool with all that its calls need, worked out once for each state of the policy.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;
use tokio::sync::Semaphore;

use super::Project;
use crate::base::error::{CallError, ErrorKind};
use crate::base::home::{Places, SETTINGS_FILE};
use crate::base::limits::{Limit, MAX_RUNNING_CALLS};
use crate::base::text::join;
use crate::catalog::{Ready, Tool, file_of};
use crate::network::{Scrubber, placeholder};
use crate::policy::{LivePermit, Permit, Snapshot};
use crate::schema::{Portable, Rejection, Use, fill_defaults};
use crate::workspace::{SCRATCH, STORE};

pub(super) struct Prepared {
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
    /// As of now. The error keeps this tool from running, and no other.
    pub(super) fn prepared(&self, tool: &Arc<Tool>, ready: &Arc<Ready>) -> Result<Arc<Prepared>, CallError> {
        let snapshot = self.0.policy.current();
        let known = self.0.prepared.lock().get(&tool.name).cloned();
        if let Some(prepared) = known
            .as_ref()
            .filter(|prepared| Arc::ptr_eq(&prepared.snapshot, &snapshot) && Arc::ptr_eq(&prepared.tool, tool))
        {
            return Ok(prepared.clone());
        }
        let stopped = |cause| ErrorKind::Denied.because(format!("no tool runs until a person mends this: {cause}"));
        let permit = snapshot.permit(&tool.component()).map_err(stopped)?;
        require_pin(&snapshot, tool)?;
        let at_once = permit.limits.amount(Limit::Concurrency);
        // The limit belongs to the file, so the functions of a typed component take turns together.
        let is_alike = |old: &&Arc<Prepared>| {
            old.tool.stem == tool.stem && old.permit.limits.amount(Limit::Concurrency) == at_once
        };
        let same_turns = self.0.prepared.lock().values().find(is_alike).and_then(|old| old.turns.clone());
        let prepared = Arc::new(Prepared {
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
        let mut all = self.0.prepared.lock();
        // Or a server would keep the code of every tool that it ever had.
        all.retain(|_, old| self.0.catalog.has_file(&old.tool.stem));
        all.insert(tool.name.clone(), prepared.clone());
        Ok(prepared)
    }

    pub(super) fn live_permit(&self, prepared: &Arc<Prepared>) -> LivePermit {
        let (project, prepared) = (self.clone(), prepared.clone());
        Arc::new(move || {
            project.prepared(&prepared.tool, &prepared.ready).ok().map(|now| (now.permit.clone(), now.snapshot.clone()))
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
        let mut variables: BTreeMap<String, String> =
            variables.into_iter().map(|(name, value)| (name.into(), value)).collect();
        variables.insert("TMPDIR".into(), format!("/{SCRATCH}"));
        if grants.store {
            variables.insert("HOME".into(), format!("/{STORE}"));
        }
        let Places { workspace, workspace_aliases, .. } = &self.0.places;
        if let Some(workspace) = workspace.to_str().filter(|_| grants.has_files()) {
            variables.insert("TOOLCELL_WORKSPACE".into(), workspace.into());
            if !workspace_aliases.is_empty() {
                let aliases = join(workspace_aliases.iter().map(|alias| alias.display()), "\n");
                variables.insert("TOOLCELL_WORKSPACE_ALIASES".into(), aliases);
            }
        }
        variables.into_iter().collect()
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
