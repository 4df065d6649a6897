//! One attempt at an admitted call: run, validate the output, render, and work out the changes.

use std::sync::Arc;

use serde_json::Value;

use super::admit::{checked, too_costly};
use super::returned::parse;
use super::run::Run;
use super::terms::Terms;
use crate::base::content::Content;
use crate::base::error::{CallError, ErrorKind};
use crate::base::ledger::{Ledger, RefusalKind};
use crate::base::threads::off_thread;
use crate::command::Commands;
use crate::network::Outbound;
use crate::sandbox::{Capabilities, Cutoff, Finished, Turn};
use crate::schema::Rejection;
use crate::workspace::{ChangeSet, Stage};

/// A successful run, not yet committed.
pub(super) struct Produced {
    pub terms: Arc<Terms>,
    pub value: Value,
    pub rendered: Option<Vec<Content>>,
    pub changes: ChangeSet,
    pub memory: Option<Arc<str>>,
}

impl Run {
    pub(super) async fn attempt(
        &mut self,
        terms: &Arc<Terms>,
        input: String,
        stop: &Cutoff,
        turn: &Arc<Turn>,
    ) -> Result<Produced, CallError> {
        self.report.ledger = Arc::default();
        let capabilities = self.capabilities(terms, &self.report.ledger).await?;
        let input_to_render = terms.tool.definition.manifest.render.then(|| input.clone());
        let program = &terms.ready.program;
        let Finished { result, logs, mut stage, memory } = match &terms.ready.function {
            None => program.call(input, capabilities, stop.clone(), turn.clone()).await,
            // Boxed, so that this future is no larger for other tools.
            Some(function) => {
                Box::pin(program.call_function(function, input, capabilities, stop.clone(), turn.clone())).await
            }
        };
        self.report.logs = logs;
        self.report.read = stage.as_mut().map(Stage::take_paths_read).unwrap_or_default();
        self.report.absorb()?;
        let text = result.map_err(|error| match error.kind {
            // A tool that fails after a refusal has most likely failed because of it.
            ErrorKind::Tool | ErrorKind::Trap
                if self.report.refusals.iter().any(|refusal| refusal.kind != RefusalKind::CutDown) =>
            {
                CallError { kind: ErrorKind::Denied, ..error }
            }
            _ => error,
        })?;

        let size = text.len();
        let value = parse(text, terms.permit.limits, "result").await?;
        let (mut value, verdict) = checked(&terms.ready, |ready| ready.output.as_ref(), value, size).await;
        verdict.map_err(|rejection| match rejection {
            Rejection::Invalid(faults) => ErrorKind::InvalidOutput
                .because(format!("the tool's result does not fit its own output schema: {faults}")),
            Rejection::TooCostly => too_costly("result"),
        })?;
        self.report.was_scrubbed = terms.scrubber.json(&mut value);
        let rendered = match input_to_render {
            Some(input) => Some(render(terms, input, &value, stop, turn).await?),
            None => None,
        };
        let changes = match stage.filter(Stage::has_writes) {
            Some(stage) if stage.is_small() => stage.into_changes()?,
            Some(stage) => off_thread(|| stage.into_changes()).await?,
            None => ChangeSet::default(),
        };
        Ok(Produced { terms: terms.clone(), value, rendered, changes, memory })
    }

    async fn capabilities(&self, terms: &Arc<Terms>, ledger: &Arc<Ledger>) -> Result<Capabilities, CallError> {
        let (parts, dry_run) = (&self.project.0, self.call.dry_run);
        if terms.permit.grants.has_files() && parts.workspace.journal.is_pending() {
            let workspace = parts.workspace.clone();
            off_thread(move || workspace.journal.recover())
                .await
                .map_err(|error| ErrorKind::Conflict.because(error))?;
        }
        let (network, permit, live) = (&parts.network, &terms.permit, self.project.live_permit(terms));
        let progress = self.call.progress.clone().map(|report| {
            let scrubber = terms.scrubber.clone();
            Arc::new(move |mut progress: crate::Progress| {
                progress.message.iter_mut().for_each(|message| scrubber.text(message));
                report(progress);
            }) as _
        });
        Ok(Capabilities {
            limits: permit.limits,
            environment: terms.environment.clone(),
            config: Some(terms.config.clone()),
            memory: self.call.memory.clone().or_else(|| self.seat.as_ref()?.memory.clone()),
            progress,
            stage: Some(Stage::new(
                parts.workspace.rules_without_blocking(permit, &terms.snapshot).await,
                ledger.clone(),
            )),
            outbound: Some(Arc::new(Outbound::new(
                network.clone(),
                permit.clone(),
                live.clone(),
                ledger.clone(),
                dry_run,
            ))),
            commands: Some(Commands {
                workspace: parts.workspace.clone(),
                network: network.clone(),
                permit: permit.clone(),
                live,
                ledger: ledger.clone(),
                dry_run,
                started: 0,
            }),
            ledger: ledger.clone(),
        })
    }
}

async fn render(
    terms: &Terms,
    input: String,
    value: &Value,
    stop: &Cutoff,
    turn: &Arc<Turn>,
) -> Result<Vec<Content>, CallError> {
    let capabilities =
        Capabilities { limits: terms.permit.limits, config: Some(terms.config.clone()), ..Capabilities::default() };
    let text = terms.ready.program.render(input, value.to_string(), capabilities, stop.clone(), turn.clone()).await?;
    let mut blocks = parse(text, terms.permit.limits, "rendered result").await?;
    terms.scrubber.json(&mut blocks);
    let malformed = |cause: &dyn std::fmt::Display| {
        ErrorKind::InvalidOutput.because(format!(
            "the tool rendered a malformed content block: {}",
            crate::base::text::clip(&cause.to_string(), 300)
        ))
    };
    let blocks: Vec<Content> = serde_json::from_value(blocks).map_err(|error| malformed(&error))?;
    blocks.iter().try_for_each(Content::check).map_err(|cause| malformed(&cause))?;
    Ok(blocks)
}
