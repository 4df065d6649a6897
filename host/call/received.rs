//! A call as it arrived, with the report that becomes its outcome and its entry in the history.

use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;

use super::prepared::Prepared;
use super::produce::Product;
use super::{Call, Outcome, Project};
use crate::base::content::Content;
use crate::base::digest::{Digest, random_hex};
use crate::base::error::CallError;
use crate::base::ledger::{Ledger, Noted};
use crate::base::text::one_line;
use crate::history::{Entry, Row};
use crate::network::Masks;
use crate::sandbox::Logs;
use crate::workspace::{FileChange, PathsRead};

const MASKED: &str =
    "A secret in this result was replaced by `toolcell-secret-…-placeholder`. Do not write that into a file.";

pub(super) struct Received {
    pub project: Project,
    pub call: Call,
    /// A person has confirmed it, in advance or when asked.
    pub is_confirmed: bool,
    /// It has been put to a person, so what runs must be what they were asked about.
    pub has_asked: bool,
    pub has_offered_grants: bool,
    /// What a waiting question about it is bound to. It is set only where there may be one.
    pub binding: Option<Digest>,
    pub report: Box<Report>,
}

/// What is known of a call so far, whichever step it ends at.
pub(super) struct Report {
    pub id: String,
    time: Timestamp,
    started: Instant,
    is_concluded: bool,
    /// Where the history has it already, because it is about to act.
    pub row: Row,
    /// Of the tool's file, once that is found.
    pub digest: Option<Digest>,
    pub confirmed_by: Option<String>,
    /// The id of the question that it has left waiting.
    pub question: Option<String>,
    pub ledger: Arc<Ledger>,
    /// Set where the project has secrets.
    pub masks: Option<Arc<Masks>>,
    /// Why the tool has less than it was granted. It is told with any refusal.
    shortfall: Option<&'static str>,
    /// What the model should know of how the tool ran.
    pub remark: Option<&'static str>,
    /// A secret was replaced in the value.
    pub was_masked: bool,
    pub logs: Logs,
    pub read: PathsRead,
    pub changed: Vec<FileChange>,
    pub diff: Option<String>,
    pub memory: Option<Arc<str>>,
    pub synced_for: Duration,
}

impl Report {
    /// Takes note of what the call runs under. That can change while it waits.
    pub fn runs_under(&mut self, prepared: &Prepared) {
        if !prepared.scrubber.is_empty() && !self.masks.as_ref().is_some_and(|masks| masks.is_for(&prepared.scrubber)) {
            let masks = Masks::new(prepared.scrubber.clone());
            for (_, value) in prepared.environment.iter() {
                masks.saw(value.as_bytes());
            }
            self.masks = Some(Arc::new(masks));
        }
        self.shortfall = if prepared.permit.lapsed {
            Some("The tool's file has changed since it was approved, so its grants have lapsed.")
        } else if prepared.permit.suspended {
            Some("The tool's config or environment is not as it was approved, so it may not write, send or run.")
        } else {
            None
        };
    }
}

impl Received {
    pub fn new(project: Project, call: Call) -> Self {
        let report = Report {
            id: random_hex::<6>(),
            time: Timestamp::now(),
            started: Instant::now(),
            is_concluded: false,
            row: Row::default(),
            digest: None,
            confirmed_by: None,
            question: None,
            ledger: Arc::default(),
            masks: None,
            shortfall: None,
            remark: None,
            was_masked: false,
            logs: Logs::default(),
            read: PathsRead::default(),
            changed: Vec::new(),
            diff: None,
            memory: None,
            synced_for: Duration::ZERO,
        };
        Self {
            is_confirmed: call.confirmed,
            has_asked: false,
            has_offered_grants: false,
            binding: None,
            project,
            call,
            report: Box::new(report),
        }
    }

    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, CallError> {
        self.call.cancel.run_until_cancelled(work).await.ok_or_else(CallError::cancelled)
    }

    /// `by` says where the person answered.
    pub fn confirm(&mut self, by: impl Into<String>) {
        self.is_confirmed = true;
        self.has_asked = true;
        self.report.confirmed_by = Some(by.into());
    }

    /// Notes in the history that a confirmation given in advance was needed.
    pub fn use_confirmation(&mut self) {
        self.report.confirmed_by.get_or_insert_with(|| "the caller, in advance".into());
    }

    pub fn fail(mut self, error: CallError) -> Box<Outcome> {
        self.conclude(Err(error), None)
    }

    pub fn succeed(mut self, Product { value, rendered, shows_value, .. }: Product) -> Box<Outcome> {
        let mut outcome = self.conclude(Ok(value), rendered);
        outcome.shows_value |= shows_value;
        outcome
    }

    /// The history's entry for a call that has not ended.
    pub fn first_entry(&self) -> Entry {
        let Self { call, report, .. } = self;
        Entry {
            id: report.id.clone(),
            time: report.time,
            // The name of an unknown tool can be any text.
            tool: if report.digest.is_some() { call.tool.clone() } else { one_line(&call.tool, 80) },
            digest: report.digest,
            client: call.client.as_deref().map(String::from),
            conversation: call.conversation_label.as_deref().map(String::from),
            confirmed_by: report.confirmed_by.clone(),
            dry_run: call.dry_run,
            unfinished: true,
            ..Entry::default()
        }
    }

    fn conclude(&mut self, result: Result<Value, CallError>, rendered: Option<Vec<Content>>) -> Box<Outcome> {
        let first = self.first_entry();
        let report = &mut *self.report;
        report.is_concluded = true;
        let Noted { refusals, more_refusals, sent } = report.ledger.noted();
        let mut memory: Option<Value> = report.memory.take().and_then(|memory| serde_json::from_str(&memory).ok());
        if let (Some(masks), Some(memory)) = (&report.masks, &mut memory) {
            masks.json(memory);
        }
        let shortfall = report.shortfall.filter(|_| !refusals.is_empty());
        let mut outcome = Box::new(Outcome {
            id: take(&mut report.id),
            tool: first.tool.clone(),
            result,
            shows_value: rendered.is_none(),
            rendered,
            changed: take(&mut report.changed),
            diff: report.diff.take(),
            refusals,
            more_refusals,
            sent,
            memory: memory.and_then(|memory| serde_json::from_value(memory).ok()),
            remarks: shortfall.into_iter().chain(report.remark).chain(report.was_masked.then_some(MASKED)).collect(),
            question: report.question.take(),
            logs: take(&mut report.logs),
            duration: report.started.elapsed(),
        });
        let mut read: Vec<String> = take(&mut report.read.first).into_iter().collect();
        if let Some(masks) = &report.masks {
            for text in outcome.texts_from_the_tool().chain(&mut read) {
                masks.text(text);
            }
        }
        let entry = Entry {
            error: outcome.result.as_ref().err().map(|error| error.kind),
            duration_micros: outcome.duration.as_micros() as u64,
            sync_micros: report.synced_for.as_micros() as u64,
            read,
            more_reads: report.read.more,
            changed: if first.dry_run { Vec::new() } else { outcome.changed.clone() },
            refusals: outcome.refusals.clone(),
            sent: outcome.sent.clone(),
            unfinished: false,
            ..first
        };
        self.project.0.history.record(entry, take(&mut report.row));
        outcome
    }
}

/// A call whose future or question was dropped is recorded too, with all that it had sent.
impl Drop for Received {
    fn drop(&mut self) {
        if !self.report.is_concluded {
            // Its instance may run on for a moment on another thread, and must do nothing more.
            self.report.ledger.fail(CallError::cancelled());
            self.conclude(Err(CallError::cancelled()), None);
        }
    }
}
