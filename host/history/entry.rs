//! What is kept of a call. Its input, results, messages, query strings, headers and bodies are not.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::error::ErrorKind;
use crate::base::ledger::{Refusal, Sent};
use crate::workspace::{Author, Commit, FileChange};

/// One call in the history.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Entry {
    pub id: String,
    pub time: Timestamp,
    pub tool: String,
    /// `None` where there was no such tool.
    pub digest: Option<Digest>,
    /// The program that called, by its own account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// Where a person confirmed the call or its changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirmed_by: Option<String>,
    /// `None` for success.
    pub error: Option<ErrorKind>,
    pub duration_micros: u64,
    /// The part of the duration spent waiting for the disk to sync.
    pub sync_micros: u64,
    /// The first paths read. `more_reads` counts the reads after those.
    pub read: Vec<String>,
    pub more_reads: u64,
    pub changed: Vec<FileChange>,
    pub refusals: Vec<Refusal>,
    pub sent: Vec<Sent>,
    pub dry_run: bool,
    /// Its changes have been reversed.
    pub undone: bool,
    /// It was about to act, and has not ended since: it still runs, or its process was killed.
    pub unfinished: bool,
}

impl From<Commit> for Entry {
    fn from(Commit { author, time, changed, .. }: Commit) -> Self {
        let Author { id, tool, digest, conversation } = author;
        Self { id, tool, digest: Some(digest), conversation, time, changed, ..Self::default() }
    }
}

/// A stretch of the history, newest first.
#[derive(Serialize)]
pub struct Page {
    pub calls: Vec<Entry>,
    /// Where the next page starts, if there is one.
    pub older: Option<i64>,
    /// The calls that are kept, matching or not.
    pub total: i64,
}

/// Which calls to find. Each condition that is set must hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Filter {
    pub tool: Option<String>,
    pub since: Option<Timestamp>,
    pub conversation: Option<String>,
    /// It read or changed this path, or something below it.
    pub path: Option<String>,
    pub failed: bool,
    pub changed: bool,
    pub refused: bool,
    pub limit: usize,
}

impl Default for Filter {
    fn default() -> Self {
        Self {
            tool: None,
            since: None,
            conversation: None,
            path: None,
            failed: false,
            changed: false,
            refused: false,
            limit: 20,
        }
    }
}

impl Filter {
    pub(super) fn matches(&self, entry: &Entry) -> bool {
        let mut paths = entry.read.iter().chain(entry.changed.iter().map(|change| &change.path));
        self.tool.as_ref().is_none_or(|tool| *tool == entry.tool)
            && self.since.is_none_or(|since| entry.time >= since)
            && (self.conversation.is_none() || self.conversation == entry.conversation)
            && (!self.failed || entry.error.is_some() || entry.unfinished)
            && (!self.changed || !entry.changed.is_empty())
            && (!self.refused || !entry.refusals.is_empty())
            && self.path.as_ref().is_none_or(|wanted| {
                paths.any(|path| std::path::Path::new(path).starts_with(wanted.trim_start_matches("./")))
            })
    }
}
