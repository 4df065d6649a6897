//! The second step: run the tool in a fresh instance, check and render its result, and work out its changes.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::CallInfo;
use super::admit::{Admitted, Cause, Failed};
use super::capabilities::capabilities;
use super::json::{checked, parse, too_costly};
use super::postpone::Held;
use super::prepared::Prepared;
use crate::base::content::Content;
use crate::base::error::{CallError, ErrorKind};
use crate::base::text::clip;
use crate::base::threads::off_thread;
use crate::network::Masks;
use crate::sandbox::{Capabilities, Cutoff, Finished, Turn};
use crate::schema::Rejection;
use crate::workspace::{ChangeSet, Transaction, View};

/// How long a call that runs again keeps others from committing. It doubles with each further loss.
const FIRST_HOLD: Duration = Duration::from_secs(1);

/// A successful run, not yet committed.
pub(super) struct Produced {
    pub admitted: Box<Admitted>,
    pub product: Product,
    pub changes: ChangeSet,
}

/// What a tool gave, apart from files.
pub(super) struct Product {
    pub value: Value,
    pub rendered: Option<Vec<Content>>,
    /// The conversation's memory, if the tool replaced it.
    pub memory: Option<Arc<str>>,
}

impl Produced {
    /// The commit then finds out whether the files and the memory are still as that run saw them.
    pub fn resumed(mut admitted: Admitted, Held { product, changes, memory_before }: Held) -> Self {
        if let Some(seat) = &mut admitted.seat {
            seat.memory = memory_before;
        }
        Self { admitted: Box::new(admitted), product, changes }
    }
}

pub(super) async fn produce(mut admitted: Admitted) -> Result<Produced, Failed> {
    let (mut commit_turn, hold) = (admitted.commit_turn.take(), FIRST_HOLD * (1 << admitted.reruns.saturating_sub(1)));
    let outcome = {
        let mut running = pin!(run_in_transaction(&mut admitted));
        match commit_turn {
            None => running.await,
            Some(_) => match timeout(hold, &mut running).await {
                Ok(outcome) => outcome,
                Err(_) => {
                    commit_turn = None;
                    running.await
                }
            },
        }
    };
    admitted.commit_turn = commit_turn;
    match outcome {
        Ok((product, changes)) => Ok(Produced { admitted: Box::new(admitted), product, changes }),
        Err(cause) => {
            tell_hooks(&admitted, &cause);
            Err(admitted.failed(cause))
        }
    }
}

async fn run_in_transaction(admitted: &mut Admitted) -> Result<(Product, ChangeSet), Cause> {
    let received = &admitted.received;
    let turn = received.unless_cancelled(received.project.0.sandbox.turn(admitted.prepared.turns.as_ref())).await??;
    if turn.waited || admitted.retries + admitted.reruns > 0 {
        prepare_again(admitted)?;
    }
    let (workspace, permit) = (&admitted.received.project.0.workspace, &admitted.prepared.permit);
    let (transaction, limits) = (Transaction::new(workspace, !permit.grants.write.is_empty()), permit.limits);

    let cutoff =
        Cutoff { deadline: Instant::now() + admitted.time_left, cancel: admitted.received.call.cancel.clone() };
    let savepoint = transaction.savepoint();
    let outcome = run_tool(admitted, &transaction, &cutoff, &Arc::new(turn)).await;
    admitted.time_left = cutoff.deadline.saturating_duration_since(Instant::now());
    match outcome {
        Ok(_) => transaction.release(savepoint),
        Err(_) => transaction.roll_back(savepoint),
    }
    let product = outcome?;

    let changes = if !transaction.has_writes() {
        ChangeSet::default()
    } else if transaction.is_small() {
        transaction.into_changes(&limits)?
    } else {
        off_thread(move || transaction.into_changes(&limits)).await?
    };
    Ok((product, changes))
}

/// A revocation reaches a waiting call, and a new grant must not slip past its confirmation.
fn prepare_again(Admitted { received, prepared, .. }: &mut Admitted) -> Result<(), CallError> {
    *prepared = received.project.prepared(&prepared.tool, &prepared.ready)?;
    received.report.runs_under(prepared);
    let needs_confirming = prepared.permit.reason_to_confirm(&prepared.tool.definition).is_some();
    if needs_confirming && !received.is_confirmed && !received.call.dry_run {
        return Err(ErrorKind::Denied.because("the tool's grants changed while the call was waiting; call again"));
    }
    Ok(())
}

async fn run_tool(
    admitted: &mut Admitted,
    transaction: &Transaction,
    cutoff: &Cutoff,
    turn: &Arc<Turn>,
) -> Result<Product, CallError> {
    let capabilities = capabilities(admitted, transaction).await?;
    let (prepared, input, report) = (&admitted.prepared, admitted.input.clone(), &mut admitted.received.report);
    let program = &prepared.ready.program;
    let Finished { result, logs, view, memory } = match &prepared.ready.function {
        None => program.call(input, capabilities, cutoff.clone(), turn.clone()).await,
        // Boxed, so that this future is no larger for other tools.
        Some(function) => {
            Box::pin(program.call_function(function, input, capabilities, cutoff.clone(), turn.clone())).await
        }
    };
    report.logs = logs;
    report.read = view.map(View::close).unwrap_or_default();
    report.ledger.take_verdict()?;
    let text = result.map_err(|error| match error.kind {
        // A tool that fails after a refusal has most likely failed because of it.
        ErrorKind::Tool | ErrorKind::Trap if report.ledger.has_given_an_error() => {
            CallError { kind: ErrorKind::Denied, ..error }
        }
        _ => error,
    })?;

    let size = text.len();
    let value = parse(text, prepared.permit.limits, "result").await?;
    let (mut value, verdict) = checked(&prepared.ready, |ready| ready.output.as_ref(), value, size).await;
    verdict.map_err(|rejection| match rejection {
        Rejection::Invalid(faults) => {
            ErrorKind::InvalidOutput.because(format!("the tool's result does not fit its own output schema: {faults}"))
        }
        Rejection::TooCostly => too_costly("result"),
    })?;
    report.was_masked = report.masks.as_ref().is_some_and(|masks| masks.json(&mut value));
    let rendered = match prepared.tool.definition.manifest.render {
        true => Some(Box::pin(render(prepared, &admitted.input, &value, report.masks.as_deref(), cutoff, turn)).await?),
        false => None,
    };
    Ok(Product { value, rendered, memory })
}

async fn render(
    prepared: &Prepared,
    input: &str,
    value: &Value,
    masks: Option<&Masks>,
    cutoff: &Cutoff,
    turn: &Arc<Turn>,
) -> Result<Vec<Content>, CallError> {
    let limits = prepared.permit.limits;
    let capabilities = Capabilities { limits, config: Some(prepared.config.clone()), ..Capabilities::default() };
    let rendering =
        prepared.ready.program.render(input.into(), value.to_string(), capabilities, cutoff.clone(), turn.clone());
    let mut blocks = parse(rendering.await?, limits, "rendered result").await?;
    if let Some(masks) = masks {
        masks.json(&mut blocks);
    }
    let malformed = |cause: &str| {
        ErrorKind::InvalidOutput.because(format!("the tool rendered a malformed content block: {}", clip(cause, 300)))
    };
    let blocks: Vec<Content> = serde_json::from_value(blocks).map_err(|error| malformed(&error.to_string()))?;
    blocks.iter().try_for_each(Content::check).map_err(malformed)?;
    Ok(blocks)
}

fn tell_hooks(Admitted { received, prepared, .. }: &Admitted, cause: &Cause) {
    let error = cause.to_error();
    for hook in &received.project.0.options.hooks {
        // A veto adds nothing to a failure.
        let _ = hook.after(&CallInfo::new(&received.call, prepared), Err(&error), &ChangeSet::default());
    }
}
