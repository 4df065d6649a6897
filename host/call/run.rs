//! A call from start to finish: the order of its steps, its retries and its commit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::admit::Admission;
use super::attempt::Produced;
use super::conversation::Seat;
use super::question::Subject;
use super::report::Report;
use super::terms::Terms;
use super::{Asking, Call, Project, Question, Step};
use crate::base::content::Content;
use crate::base::error::{CallError, ErrorKind};
use crate::base::limits::Limit;
use crate::base::text::{clip, join, printable};
use crate::base::threads::off_thread;
use crate::catalog::Tool;
use crate::policy::Confirm;
use crate::sandbox::Cutoff;
use crate::workspace::{Author, ChangeSet};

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
    pub report: Report,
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
            report: Report::start(),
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
            self.report.changed = changes.summary();
            self.report.diff = Some(off_thread(move || changes.diff()).await);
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
        let stop = Cutoff {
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
                && !self.report.has_acted()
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
        let Produced { terms, value, rendered, changes, memory } = produced;
        if let Some(Err(error)) = self.seat.as_mut().filter(|_| memory.is_some()).map(Seat::claim_memory) {
            return self.fail(error);
        }
        let (has_files, project) = (!changes.is_empty(), self.project.clone());
        let conclude = move || {
            let _committing = has_files.then(|| project.0.committing.read());
            if let Err(error) = if has_files { self.commit_files(&terms, changes) } else { self.require_wanted() } {
                return self.fail(error);
            }
            self.seat.take().into_iter().for_each(|seat| seat.succeed(memory.clone()));
            self.report.memory = memory;
            self.finish(Ok(value), rendered)
        };
        // On its own thread the commit finishes, and is recorded, even if this future is dropped.
        if has_files { off_thread(conclude).await } else { conclude() }
    }

    fn commit_files(&mut self, terms: &Terms, changes: ChangeSet) -> Result<(), CallError> {
        let (workspace, changed) = (self.project.0.workspace.clone(), changes.summary());
        let author = Author { id: self.report.id.clone(), tool: terms.tool.name.clone(), digest: terms.tool.digest };
        let may_begin = |changes: &ChangeSet| {
            let now = self.project.terms(&terms.tool, &terms.ready)?;
            changes.check(&workspace.rules(&now.permit, &now.snapshot), &self.report.ledger);
            self.report.absorb().and_then(|()| self.require_wanted())
        };
        self.report.synced_for = workspace.journal.commit(changes, author, may_begin)?;
        self.report.changed = changed;
        Ok(())
    }

    fn require_wanted(&self) -> Result<(), CallError> {
        if self.call.cancel.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }

    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, CallError> {
        self.call.cancel.run_until_cancelled(work).await.ok_or_else(cancelled)
    }

    fn ask(mut self, subject: Subject, text: String) -> Step {
        // Unless the tool has run, an unanswered question must not count as its one run.
        self.seat.take_if(|_| !matches!(subject, Subject::Changes(_)));
        Step::Ask(Box::new(Question { run: self, subject, text, asked_at: Instant::now() }))
    }

    pub fn fail(self, error: CallError) -> Step {
        self.finish(Err(error), None)
    }

    fn finish(mut self, result: Result<Value, CallError>, rendered: Option<Vec<Content>>) -> Step {
        Step::Done(Box::new(self.conclude(result, rendered)))
    }
}

pub(super) fn cancelled() -> CallError {
    ErrorKind::Cancelled.because("the call was cancelled")
}
