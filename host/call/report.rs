//! What a call has done so far, and how that becomes its outcome and its entry in the history.

use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;

use super::Outcome;
use super::run::{Run, cancelled};
use crate::base::content::Content;
use crate::base::digest::random_hex;
use crate::base::error::CallError;
use crate::base::ledger::{Ledger, Refusal, Sent};
use crate::base::text::one_line;
use crate::history::Entry;
use crate::sandbox::Logs;
use crate::workspace::{FileChange, PathsRead};

#[derive(Default)]
pub(super) struct Report {
    pub id: String,
    time: Timestamp,
    /// `None` once the call has been concluded.
    started: Option<Instant>,
    /// That of the latest attempt.
    pub ledger: Arc<Ledger>,
    pub refusals: Vec<Refusal>,
    more_refusals: u64,
    sent: Vec<Sent>,
    pub logs: Logs,
    pub read: PathsRead,
    pub changed: Vec<FileChange>,
    pub diff: Option<String>,
    pub memory: Option<Arc<str>>,
    pub synced_for: Duration,
    /// A secret was replaced in the value.
    pub was_scrubbed: bool,
}

impl Report {
    pub fn start() -> Self {
        Self { id: random_hex::<6>(), time: Timestamp::now(), started: Some(Instant::now()), ..Self::default() }
    }

    /// Takes over what the ledger has noted. The error is its verdict.
    pub fn absorb(&mut self) -> Result<(), CallError> {
        let entries = self.ledger.take();
        for refusal in entries.refusals {
            if !self.refusals.contains(&refusal) {
                self.refusals.push(refusal);
            }
        }
        self.more_refusals += entries.more_refusals;
        self.sent.extend(entries.sent.into_iter().flatten());
        entries.verdict.map_or(Ok(()), Err)
    }

    /// Whether the call has done something to the world that is not safe to do twice.
    pub fn has_acted(&self) -> bool {
        !self.sent.iter().all(Sent::is_safe_to_repeat)
    }
}

impl Run {
    pub(super) fn conclude(&mut self, result: Result<Value, CallError>, rendered: Option<Vec<Content>>) -> Outcome {
        let remarks = self.remarks();
        let Self { report, call, terms, tool, .. } = self;
        self.seat.take().filter(|_| report.has_acted()).into_iter().for_each(|seat| seat.count_as_run());
        let scrubber = terms.as_ref().map(|terms| &terms.scrubber).filter(|scrubber| !scrubber.is_empty());
        let mut memory: Option<Value> = report.memory.take().and_then(|memory| serde_json::from_str(&memory).ok());
        scrubber.zip(memory.as_mut()).map(|(scrubber, memory)| scrubber.json(memory));
        let mut outcome = Outcome {
            id: take(&mut report.id),
            tool: if tool.is_some() { take(&mut call.tool) } else { one_line(&call.tool, 80) },
            result,
            rendered,
            changed: take(&mut report.changed),
            diff: report.diff.take(),
            refusals: take(&mut report.refusals),
            more_refusals: report.more_refusals,
            sent: take(&mut report.sent),
            memory: memory.and_then(|memory| serde_json::from_value(memory).ok()),
            remarks,
            logs: take(&mut report.logs),
            duration: report.started.take().map(|started| started.elapsed()).unwrap_or_default(),
        };
        let mut read: Vec<String> = take(&mut report.read.first).into_iter().collect();
        if let Some(scrubber) = scrubber {
            outcome.texts_from_the_tool().chain(&mut read).for_each(|text| scrubber.text(text));
        }
        self.project.0.history.record(Entry {
            id: outcome.id.clone(),
            time: report.time,
            tool: outcome.tool.clone(),
            digest: tool.as_ref().map(|tool| tool.digest),
            error: outcome.result.as_ref().err().map(|error| error.kind),
            duration_micros: outcome.duration.as_micros() as u64,
            sync_micros: report.synced_for.as_micros() as u64,
            read,
            more_reads: report.read.more,
            changed: if call.dry_run { Vec::new() } else { outcome.changed.clone() },
            refusals: outcome.refusals.clone(),
            sent: outcome.sent.clone(),
            dry_run: call.dry_run,
            undone: false,
        });
        outcome
    }

    fn remarks(&self) -> Vec<&'static str> {
        let permit = self.terms.as_ref().map(|terms| &terms.permit).filter(|_| !self.report.refusals.is_empty());
        let remarks = [
            (
                permit.is_some_and(|permit| permit.lapsed),
                "The tool's file has changed since it was approved, so its grants have lapsed.",
            ),
            (
                permit.is_some_and(|permit| permit.suspended),
                "The tool's config or environment is not as it was approved, so it may not write, send or run.",
            ),
            (
                self.report.was_scrubbed,
                "A secret in this result was replaced by `toolcell-secret-…-placeholder`. Do not write that into a file.",
            ),
        ];
        remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark).collect()
    }
}

/// A call whose future or question was dropped is recorded too, with all that it had sent.
impl Drop for Run {
    fn drop(&mut self) {
        if self.report.started.is_some() {
            let _ = self.report.absorb();
            // Its instance may run on for a moment on another thread, and must do nothing more.
            self.report.ledger.fail(cancelled());
            self.conclude(Err(cancelled()), None);
        }
    }
}
