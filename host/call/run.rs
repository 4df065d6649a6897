//! A call from start to finish: the order of its steps, its retries, its commit and its record.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;

use super::admit::Admission;
use super::attempt::Produced;
use super::conversation::Seat;
use super::question::Subject;
use super::terms::Terms;
use super::{Asking, Call, Outcome, Project, Question, Step};
use crate::base::content::Content;
use crate::base::digest::random_hex;
use crate::base::error::{CallError, ErrorKind};
use crate::base::ledger::{Ledger, Refusal, Sent};
use crate::base::limits::Limit;
use crate::base::text::{clip, join, one_line, printable};
use crate::base::threads::off_thread;
use crate::catalog::Tool;
use crate::history::Entry;
use crate::policy::Confirm;
use crate::sandbox::{Logs, Stop};
use crate::workspace::{Author, ChangeSet, FileChange, PathsRead};

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const MAX_DIFF_BYTES_SHOWN: usize = 32 << 10;

pub(super) struct Run {
    pub project: Project,
    pub call: Call,
    pub tool: Option<Arc<Tool>>,
    pub terms: Option<Arc<Terms>>,
    pub seat: Option<Seat>,
    pub is_confirmed: bool,
    pub has_asked_for_grants: bool,
    pub refusals: Vec<Refusal>,
    pub logs: Logs,
    pub read: PathsRead,
    id: String,
    time: Timestamp,
    started: Instant,
    more_refusals: u64,
    sent: Vec<Sent>,
    changed: Vec<FileChange>,
    diff: Option<String>,
    memory: Option<Arc<str>>,
    synced_for: Duration,
}

impl Run {
    pub fn new(project: Project, call: Call) -> Self {
        Self {
            is_confirmed: call.confirmed,
            project,
            call,
            tool: None,
            terms: None,
            seat: None,
            has_asked_for_grants: false,
            refusals: Vec::new(),
            logs: Logs::default(),
            read: PathsRead::default(),
            id: random_hex::<6>(),
            time: Timestamp::now(),
            started: Instant::now(),
            more_refusals: 0,
            sent: Vec::new(),
            changed: Vec::new(),
            diff: None,
            memory: None,
            synced_for: Duration::ZERO,
        }
    }

    /// Starts the call, or starts it over after an answer.
    pub async fn proceed(mut self) -> Step {
        let (terms, input) = match self.admit().await {
            Ok(Admission::Admitted(terms, input)) => (terms, input),
            Ok(Admission::Ask(subject, text)) => return self.ask(subject, text),
            Err(error) => return self.fail(error),
        };
        let outcome = self.attempts(terms.clone(), input).await;
        let no_changes = ChangeSet::default();
        let changes = outcome.as_ref().map_or(&no_changes, |produced| &produced.changes);
        let vetoes = self.project.0.options.hooks.iter().filter_map(|hook| {
            hook.after(&self.info(&terms), outcome.as_ref().map(|produced| &produced.value), changes).err()
        });
        let produced = match (vetoes.reduce(|first, _| first), outcome) {
            (_, Err(error)) => return self.fail(error),
            (Some(veto), Ok(_)) => return self.fail(ErrorKind::Denied.because(veto)),
            (None, Ok(produced)) => produced,
        };

        if self.call.dry_run {
            let Produced { value, rendered, changes, .. } = produced;
            self.changed = changes.summary();
            self.diff = Some(off_thread(move || changes.diff()).await);
            return self.finish(Ok(value), rendered);
        }
        if produced.changes.is_empty()
            || self.call.confirmed
            || produced.terms.permit.grants.confirm != Some(Confirm::Diff)
        {
            return self.commit(produced).await;
        }
        if self.call.asking == Asking::Nothing {
            let error = self.nobody_to_confirm("this tool's changes");
            return self.fail(error);
        }
        let changes = produced.changes.clone();
        let mut diff = off_thread(move || changes.diff()).await;
        terms.scrubber.text(&mut diff);
        // Every file is named, even where the diff is cut short.
        let files = join(produced.changes.summary(), "\n  ");
        let text = format!(
            "{} has these changes ready:\n  {files}\n\n{}\nMake them?",
            self.call.tool,
            printable(&clip(&diff, MAX_DIFF_BYTES_SHOWN))
        );
        self.ask(Subject::Changes(Box::new(produced)), text)
    }

    /// All attempts share one turn and one deadline.
    async fn attempts(&mut self, mut terms: Arc<Terms>, mut input: String) -> Result<Produced, CallError> {
        let turn = Arc::new(self.unless_cancelled(self.project.0.sandbox.turn(terms.turns.as_ref())).await??);
        let stop = Stop {
            deadline: tokio::time::Instant::now() + terms.permit.limits.timeout(),
            cancel: self.call.cancel.clone(),
        };
        let mut retries_made = 0;
        loop {
            if turn.waited || retries_made > 0 {
                terms = self.terms_after_waiting(&terms)?;
            }
            let error = match Box::pin(self.attempt(&terms, input, &stop, &turn)).await {
                Err(error) => error,
                produced => return produced,
            };
            let backoff = FIRST_BACKOFF * 2u32.pow(retries_made);
            let may_retry = u64::from(retries_made) < terms.permit.limits.get(Limit::Retries)
                && matches!(error.kind, ErrorKind::Tool | ErrorKind::Trap | ErrorKind::Conflict)
                && self.sent.iter().all(Sent::is_safe_to_repeat)
                && tokio::time::Instant::now() + backoff < stop.deadline;
            if !may_retry {
                return Err(error);
            }
            self.unless_cancelled(tokio::time::sleep(backoff)).await?;
            (retries_made, input) = (retries_made + 1, self.call.input.to_string());
        }
    }

    /// A revocation reaches a waiting call, and a new grant must not slip past its confirmation.
    fn terms_after_waiting(&self, old: &Terms) -> Result<Arc<Terms>, CallError> {
        let new = self.project.terms(&old.tool, &old.ready)?;
        if !self.is_confirmed && !self.call.dry_run && new.permit.reason_to_confirm(&new.tool.definition).is_some() {
            return Err(ErrorKind::Denied.because("the tool's grants changed while the call was waiting; call again"));
        }
        Ok(new)
    }

    pub async fn commit(mut self, produced: Produced) -> Step {
        if let Err(error) = self.prepare_commit(&produced).await {
            return self.fail(error);
        }
        let Produced { terms, value, rendered, changes, memory } = produced;
        let has_files = !changes.is_empty();
        let project = self.project.clone();
        let conclude = move || {
            let _committing = has_files.then(|| project.0.committing.read());
            if has_files {
                let (changed, author) = (
                    changes.summary(),
                    Author { id: self.id.clone(), tool: terms.tool.name.clone(), digest: terms.tool.digest },
                );
                match self.project.0.workspace.journal.commit(changes, author) {
                    Ok(synced_for) => (self.changed, self.synced_for) = (changed, synced_for),
                    Err(error) => return self.fail(error),
                }
            }
            self.seat.take().into_iter().for_each(|seat| seat.succeed(memory.clone()));
            self.memory = memory;
            self.finish(Ok(value), rendered)
        };
        // On its own thread the commit finishes, and is recorded, even if this future is dropped.
        if has_files { off_thread(conclude).await } else { conclude() }
    }

    async fn prepare_commit(&mut self, Produced { terms, changes, memory, .. }: &Produced) -> Result<(), CallError> {
        if !changes.is_empty() {
            let ledger = Ledger::default();
            changes.check(&self.rules(&self.project.terms(&terms.tool, &terms.ready)?).await, &ledger);
            self.absorb(&ledger)?;
        }
        if self.call.cancel.is_cancelled() {
            return Err(cancelled());
        }
        self.seat.as_mut().filter(|_| memory.is_some()).map_or(Ok(()), Seat::claim_memory)
    }

    /// Takes over what a ledger noted. The error is its verdict.
    pub fn absorb(&mut self, ledger: &Ledger) -> Result<(), CallError> {
        let entries = ledger.take();
        for refusal in entries.refusals {
            if !self.refusals.contains(&refusal) {
                self.refusals.push(refusal);
            }
        }
        self.more_refusals += entries.more_refusals;
        self.sent.extend(entries.sent.into_iter().flatten());
        entries.verdict.map_or(Ok(()), Err)
    }

    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, CallError> {
        self.call.cancel.run_until_cancelled(work).await.ok_or_else(cancelled)
    }

    fn ask(mut self, subject: Subject, text: String) -> Step {
        // Unless the tool has run, an unanswered question must not count as its one run.
        self.seat.take_if(|_| !matches!(subject, Subject::Changes(_)));
        Step::Ask(Box::new(Question { run: self, subject, text, asked_at: Instant::now() }))
    }

    pub fn fail(mut self, error: CallError) -> Step {
        if let Some(seat) = self.seat.take().filter(|_| !self.sent.iter().all(Sent::is_safe_to_repeat)) {
            seat.count_as_run();
        }
        self.finish(Err(error), None)
    }

    fn finish(self, result: Result<Value, CallError>, rendered: Option<Vec<Content>>) -> Step {
        let Self { id, refusals, more_refusals, sent, changed, diff, logs, .. } = self;
        let tool = if self.tool.is_some() { self.call.tool } else { one_line(&self.call.tool, 80) };
        let mut memory: Option<Value> = self.memory.and_then(|memory| serde_json::from_str(&memory).ok());
        self.terms.iter().zip(&mut memory).for_each(|(terms, memory)| terms.scrubber.json(memory));
        let memory = memory.and_then(|memory| serde_json::from_value(memory).ok());
        let mut outcome = Outcome {
            memory,
            id,
            tool,
            result,
            rendered,
            changed,
            diff,
            refusals,
            more_refusals,
            sent,
            logs,
            duration: self.started.elapsed(),
        };
        let mut read: Vec<String> = self.read.first.into_iter().collect();
        if let Some(terms) = self.terms.filter(|terms| !terms.scrubber.is_empty()) {
            outcome.texts_from_the_tool().chain(&mut read).for_each(|text| terms.scrubber.text(text));
        }
        self.project.0.history.record(Entry {
            id: outcome.id.clone(),
            time: self.time,
            tool: outcome.tool.clone(),
            digest: self.tool.map(|tool| tool.digest),
            error: outcome.result.as_ref().err().map(|error| error.kind),
            duration_micros: outcome.duration.as_micros() as u64,
            sync_micros: self.synced_for.as_micros() as u64,
            read,
            more_reads: self.read.more,
            changed: if self.call.dry_run { Vec::new() } else { outcome.changed.clone() },
            refusals: outcome.refusals.clone(),
            sent: outcome.sent.clone(),
            dry_run: self.call.dry_run,
            undone: false,
        });
        Step::Done(Box::new(outcome))
    }
}

fn cancelled() -> CallError {
    ErrorKind::Cancelled.because("the call was cancelled")
}
