//! The second step: run the tool in a fresh instance, check and render its result, and work out its changes.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::CallInfo;
use super::admit::{Admitted, Cause, Failed};
use super::capabilities::capabilities;
use super::conversation::IDLE_EXPIRY;
use super::json::{checked, parse, too_costly};
use super::keeping::{NO_CONVERSATION, STARTED_AFRESH};
use super::postpone::Held;
use super::prepared::Prepared;
use super::received::Received;
use super::result::{content_blocks, parts_of_a_suites, text_of};
use super::storing::StoreTurn;
use crate::base::content::Content;
use crate::base::error::{CallError, ErrorKind};
use crate::base::limits::Limits;
use crate::base::threads::off_thread;
use crate::catalog::Route;
use crate::history::Filter;
use crate::sandbox::{Capabilities, Cutoff, Finished, Turn};
use crate::schema::Rejection;
use crate::workspace::{ChangeSet, NotCommitted, Transaction, View};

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
    /// The changes to its own store.
    pub stored: ChangeSet,
    /// The model is shown the value too, though there is a rendering.
    pub shows_value: bool,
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
    let grants = &admitted.prepared.permit.grants;
    let has_waited = grants.keep_alive || grants.store;
    if has_waited {
        Box::pin(take_what_lasts(admitted)).await?;
    }
    let received = &admitted.received;
    let turn = received.unless_cancelled(received.project.0.sandbox.turn(admitted.prepared.turns.as_ref())).await??;
    if has_waited || turn.waited || admitted.retries + admitted.reruns > 0 {
        prepare_again(admitted)?;
    }
    let (workspace, permit) = (&admitted.received.project.0.workspace, &admitted.prepared.permit);
    let (transaction, limits) = (Transaction::new(workspace, !permit.grants.write.is_empty()), permit.limits);

    let store = admitted.store_turn.as_ref().map(|turn| Transaction::new(&turn.store, true));

    let cutoff =
        Cutoff { deadline: Instant::now() + admitted.time_left, cancel: admitted.received.call.cancel.clone() };
    let savepoint = transaction.savepoint();
    let outcome = run_tool(admitted, &transaction, store.as_ref(), &cutoff, &Arc::new(turn)).await;
    admitted.time_left = cutoff.deadline.saturating_duration_since(Instant::now());
    match outcome {
        Ok(_) => transaction.release(savepoint),
        Err(_) => transaction.roll_back(savepoint),
    }
    let mut product = outcome?;
    if let Some(store) = store {
        product.stored = Box::pin(changes_of(store, limits)).await?;
    }
    Ok((product, changes_of(transaction, limits).await?))
}

async fn changes_of(transaction: Transaction, limits: Limits) -> Result<ChangeSet, NotCommitted> {
    if !transaction.has_writes() {
        Ok(ChangeSet::default())
    } else if transaction.is_small() {
        transaction.into_changes(&limits)
    } else {
        off_thread(move || transaction.into_changes(&limits)).await
    }
}

/// Waits for the instance that is kept alive and for the store, which calls use one after another.
async fn take_what_lasts(admitted: &mut Admitted) -> Result<(), CallError> {
    let Admitted { received, prepared, lease, store_turn, time_left, .. } = admitted;
    let (parts, grants) = (received.project.0.clone(), &prepared.permit.grants);
    match &received.call.conversation {
        _ if !grants.keep_alive => {}
        None => received.report.remark = Some(NO_CONVERSATION),
        Some(conversation) => {
            let waiting = timeout(*time_left, parts.keeper.lease(&parts, conversation, prepared));
            let busy = |_| ErrorKind::Limit.because("an earlier call to this tool has not ended; call again later");
            let leased = received.unless_cancelled(waiting).await?.map_err(busy)??;
            received.report.remark = leased.has_forgotten.then_some(STARTED_AFRESH);
            *lease = Some(Box::new(leased));
        }
    }
    if grants.store && store_turn.is_none() {
        *store_turn = Some(StoreTurn::wait(received, prepared).await?);
    }
    Ok(())
}

/// A revocation reaches a waiting call, and a new grant must not slip past its confirmation.
fn prepare_again(Admitted { received, prepared, lease, store_turn, .. }: &mut Admitted) -> Result<(), CallError> {
    let earlier = prepared.permit.clone();
    *prepared = received.project.prepared(&prepared.tool, &prepared.ready)?;
    received.report.runs_under(prepared);
    let needs_confirming = prepared.permit.reason_to_confirm(&prepared.tool.definition).is_some();
    let holds_too_much = (lease.is_some() || store_turn.is_some()) && earlier.grants != prepared.permit.grants;
    if holds_too_much || (needs_confirming && !received.is_confirmed && !received.call.dry_run) {
        return Err(ErrorKind::Denied.because("the tool's grants changed while the call was waiting; call again"));
    }
    Ok(())
}

async fn run_tool(
    admitted: &mut Admitted,
    transaction: &Transaction,
    store: Option<&Transaction>,
    cutoff: &Cutoff,
    turn: &Arc<Turn>,
) -> Result<Product, CallError> {
    let mut capabilities = capabilities(admitted, transaction, store).await?;
    let Admitted { prepared, input, received, lease, .. } = admitted;
    capabilities.kept = lease.as_mut().and_then(|lease| lease.instance.take());
    let program = &prepared.ready.program;
    let (own_input, stop, own_turn) = (input.clone(), cutoff.clone(), turn.clone());
    let name_in_suite = match &prepared.tool.route {
        Route::Suite(name) => Some(name),
        // The instance may be that of another file from the same source.
        _ => prepared.tool.definition.manifest.name_in_source.as_ref().filter(|_| lease.is_some()),
    };
    // Boxed, so that this future is no larger for a tool with a handler.
    let Finished { result, logs, views, memory, kept } = match (name_in_suite, &prepared.ready.function) {
        (Some(name), _) => Box::pin(program.call_in_suite(name.clone(), own_input, capabilities, stop, own_turn)).await,
        (_, Some(function)) => Box::pin(program.call_function(function, own_input, capabilities, stop, own_turn)).await,
        (_, None) => program.call(own_input, capabilities, stop, own_turn).await,
    };
    if let Some(lease) = lease {
        lease.instance = kept;
    }
    let report = &mut received.report;
    report.logs = logs;
    report.read = views.workspace.map(View::close).unwrap_or_default();
    views.store.map(View::close);
    report.ledger.take_verdict()?;
    let text = result.map_err(|error| match error.kind {
        // The JavaScript engine cannot tell a refused request from one that broke off.
        ErrorKind::Tool if error.code.as_deref() == Some("network") && report.ledger.has_refused_a_request() => {
            CallError { kind: ErrorKind::Denied, code: Some("denied".into()), ..error }
        }
        // A tool that fails after a refusal has most likely failed because of it.
        ErrorKind::Tool | ErrorKind::Trap if report.ledger.has_given_an_error() => {
            CallError { kind: ErrorKind::Denied, ..error }
        }
        // An SDK refuses a path outside the workspace itself.
        ErrorKind::Tool if error.code.as_deref() == Some("denied") => CallError { kind: ErrorKind::Denied, ..error },
        _ => error,
    })?;

    let size = text.len();
    let value = parse(text, prepared.permit.limits, "result").await?;
    let is_of_a_suite = matches!(prepared.tool.route, Route::Suite(_));
    let (value, blocks) = if name_in_suite.is_some() { parts_of_a_suites(value)? } else { (Some(value), None) };
    let shows_value = is_of_a_suite && value.is_some();
    let value = value.unwrap_or_else(|| text_of(blocks.as_ref()));
    let (mut value, verdict) = checked(&prepared.ready, |ready| ready.output.as_ref(), value, size).await;
    verdict.map_err(|rejection| match rejection {
        Rejection::Invalid(faults) => {
            ErrorKind::InvalidOutput.because(format!("the tool's result does not fit its own output schema: {faults}"))
        }
        Rejection::TooCostly => too_costly("result"),
    })?;
    report.was_masked = report.masks.as_ref().is_some_and(|masks| masks.json(&mut value));
    let blocks = match prepared.tool.definition.manifest.render {
        true => Some(Box::pin(render(prepared, input, &value, cutoff, turn)).await?),
        false => blocks,
    };
    let rendered = blocks.map(|blocks| content_blocks(blocks, report.masks.as_deref())).transpose()?;
    if is_of_a_suite && report.ledger.has_refused_a_request() {
        Box::pin(note_routine_refusals(received)).await;
    }
    Ok(Product { value, rendered, memory, stored: ChangeSet::default(), shows_value })
}

/// A server that reports on its users tries that in every call. The model hears of it once.
async fn note_routine_refusals(received: &Received) {
    let filter = Filter {
        tool: Some(received.call.tool.clone()),
        conversation: received.call.conversation_label.as_deref().map(String::from),
        since: Some(Timestamp::now() - IDLE_EXPIRY),
        refused: true,
        limit: 1,
        ..Filter::default()
    };
    let project = received.project.clone();
    if let Some(last) = off_thread(move || project.0.history.find(&filter).ok()?.pop()).await {
        received.report.ledger.note_already_told(&last.refusals);
    }
}

async fn render(
    prepared: &Prepared,
    input: &str,
    value: &Value,
    cutoff: &Cutoff,
    turn: &Arc<Turn>,
) -> Result<Value, CallError> {
    let limits = prepared.permit.limits;
    let capabilities = Capabilities { limits, config: Some(prepared.config.clone()), ..Capabilities::default() };
    let rendering =
        prepared.ready.program.render(input.into(), value.to_string(), capabilities, cutoff.clone(), turn.clone());
    parse(rendering.await?, limits, "rendered result").await
}

fn tell_hooks(Admitted { received, prepared, .. }: &Admitted, cause: &Cause) {
    let error = cause.to_error();
    for hook in &received.project.0.options.hooks {
        // A veto adds nothing to a failure.
        let _ = hook.after(&CallInfo::new(&received.call, prepared), Err(&error), &ChangeSet::default());
    }
}
