//! The record of calls. It is written by a thread of its own, in batches, after each reply.

mod database;
mod entry;
mod expiry;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

pub use database::Row;
pub use entry::{Entry, Filter, Page};

use crate::base::error::{Error, Result};
use crate::base::files::{Stamp, paths_in};
use crate::base::home::{Places, path_key};
use crate::base::notices::Notices;
use crate::workspace::{Journal, Workspace};
use database::Database;

/// Calls gather this long, so that a busy server writes a few large batches.
const GATHER_FOR: Duration = Duration::from_millis(50);
/// If the database cannot keep up, entries are dropped rather than memory grow.
const MAX_UNWRITTEN: usize = 50_000;

pub struct History {
    shared: Arc<Shared>,
}

struct Shared {
    path: PathBuf,
    notices: Notices,
    workspace: Arc<Workspace>,
    queue: Mutex<Queue>,
    wake: Condvar,
    /// Held while writing, so that a flush also waits for the batch under way.
    writing: Mutex<()>,
}

#[derive(Default)]
struct Queue {
    entries: Vec<(Entry, Row)>,
    has_writer: bool,
    is_closed: bool,
    has_warned: bool,
}

fn database_path(places: &Places) -> PathBuf {
    places.data.join("history").join(format!("{}.db", places.key()))
}

impl History {
    pub fn new(places: &Places, workspace: Arc<Workspace>, notices: Notices) -> Self {
        Self {
            shared: Arc::new(Shared {
                path: database_path(places),
                notices,
                workspace,
                queue: Mutex::default(),
                wake: Condvar::new(),
                writing: Mutex::default(),
            }),
        }
    }

    pub fn record(&self, entry: Entry, row: Row) {
        let mut queue = self.shared.queue.lock();
        row.make_final();
        if queue.entries.is_empty() {
            self.shared.wake.notify_one();
        }
        if queue.entries.len() < MAX_UNWRITTEN {
            queue.entries.push((entry, row));
        }
        if !queue.has_writer {
            let shared = self.shared.clone();
            queue.has_writer = std::thread::Builder::new()
                .name("toolcell-history".into())
                .spawn(move || shared.keep_writing())
                .is_ok();
        }
    }

    /// Returns once the entry is written, so that a kill cannot lose it. A later one for `row` replaces it.
    pub fn record_now(&self, entry: Entry, row: Row) {
        let mut queue = self.shared.queue.lock();
        // A call that was cancelled meanwhile may have its last entry there already.
        if !row.is_final() {
            queue.entries.push((entry, row));
        }
        drop(queue);
        self.flush();
    }

    /// This project's journal, with the records that version 1 kept together with other projects'.
    pub fn journal(&self) -> Result<&Journal> {
        let journal = &self.shared.workspace.journal;
        journal.adopt_shared_records(|mut ids| {
            if self.has_other_projects() {
                let unrecorded = self.shared.with_database(|database| database.unrecorded(ids.iter()));
                ids.retain(|id| unrecorded.as_ref().is_ok_and(|unrecorded| !unrecorded.contains(id)));
            }
            ids
        })?;
        Ok(journal)
    }

    /// Whether another project has a history in this workspace.
    fn has_other_projects(&self) -> bool {
        let ending = format!("-{}.db", path_key(self.shared.workspace.root()));
        paths_in(self.shared.dir()).any(|path| path != self.shared.path && path.to_string_lossy().ends_with(&ending))
    }

    /// Writes all that has been recorded.
    pub fn flush(&self) {
        self.shared.flush();
    }

    /// The calls that match, newest first.
    pub fn find(&self, filter: &Filter) -> Result<Vec<Entry>> {
        let mut entries = self.page(filter, None)?.calls;
        entries.truncate(filter.limit);
        Ok(entries)
    }

    /// The newest calls that match, or with an earlier page's [`Page::older`], those that follow it.
    pub fn page(&self, filter: &Filter, older: Option<i64>) -> Result<Page> {
        self.flush();
        let journal = self.journal()?;
        let kept = journal.ids()?;
        let one_more = Filter { limit: filter.limit.saturating_add(1), ..filter.clone() };
        let (mut rows, unrecorded, (first, last)) = self.shared.with_database(|database| {
            // A process that was killed just after a commit left its changes and no entry. The first page has those.
            let unrecorded = database.unrecorded(kept.iter().map(|(id, _)| id).filter(|_| older.is_none()))?;
            Ok((database.find(&one_more, older)?, unrecorded, database.span()?))
        })?;
        let older = rows.get(filter.limit).map(|(row, _)| row + 1);
        rows.truncate(filter.limit);
        let mut calls: Vec<Entry> = rows.into_iter().map(|(_, entry)| entry).collect();
        let unrecorded = journal.peek(&unrecorded)?.into_iter().map(Entry::from);
        let recorded: HashSet<String> = calls.iter().map(|entry| entry.id.clone()).collect();
        calls.extend(unrecorded.filter(|entry| filter.matches(entry) && !recorded.contains(&entry.id)));
        let undone: HashSet<&String> = kept.iter().filter(|(_, stands)| !stands).map(|(id, _)| id).collect();
        for entry in &mut calls {
            entry.undone = undone.contains(&entry.id);
        }
        calls.sort_by_key(|entry| std::cmp::Reverse(entry.time));
        Ok(Page { calls, older, total: last - first + 1 })
    }

    /// Differs once any process has recorded, undone or purged a call.
    pub fn revision(&self) -> Result<impl PartialEq + Send + use<>> {
        let stamps = ["db", "db-wal"].map(|extension| Stamp::at(&self.shared.path.with_extension(extension)));
        Ok((stamps.map(|stamp| stamp.map(|stamp| (stamp.size, stamp.modified))), self.shared.workspace.journal.ids()?))
    }

    /// Takes over the calls that were recorded when the project was at `former`, with the means to undo them.
    pub fn take_over(&self, former: &Places) -> Result<()> {
        self.flush();
        let old = Self::new(former, Arc::new(Workspace::new(former)), Notices::default());
        let everything = Filter { limit: usize::MAX, ..Filter::default() };
        let mut calls = old.shared.with_database(|database| database.find(&everything, None))?;
        let ids = calls.iter().map(|(_, entry)| entry.id.as_str()).collect();
        self.shared.workspace.journal.take_over(&old.shared.workspace.journal, &ids)?;
        self.shared.with_database(|database| {
            calls.extend(database.find(&everything, None)?);
            calls.sort_by(|(_, a), (_, b)| (a.time, &a.id).cmp(&(b.time, &b.id)));
            calls.dedup_by(|(_, a), (_, b)| a.id == b.id);
            database.replace(&calls.into_iter().map(|(_, entry)| (entry, Row::default())).collect::<Vec<_>>())
        })?;
        Database::remove(&old.shared.path)
    }

    /// Forgets every call, and what undoing them would need.
    pub fn purge(&self) -> Result<()> {
        self.journal()?.purge()?;
        self.shared.queue.lock().entries.clear();
        match self.shared.with_database(|database| database.clear()) {
            Err(Error::Damaged(_) | Error::System(_)) => Database::remove(&self.shared.path),
            outcome => outcome,
        }
    }
}

impl Drop for History {
    fn drop(&mut self) {
        self.flush();
        self.shared.queue.lock().is_closed = true;
        self.shared.wake.notify_one();
    }
}

impl Shared {
    fn keep_writing(&self) {
        loop {
            let mut queue = self.queue.lock();
            self.wake.wait_while(&mut queue, |queue| queue.entries.is_empty() && !queue.is_closed);
            if queue.is_closed {
                return;
            }
            drop(queue);
            std::thread::sleep(GATHER_FOR);
            self.flush();
            self.expire_if_due();
        }
    }

    fn flush(&self) {
        let _writing = self.writing.lock();
        let entries = std::mem::take(&mut self.queue.lock().entries);
        if entries.is_empty() {
            return;
        }
        let written = self.with_database(|database| database.write(&entries));
        let has_changes = entries.iter().any(|(entry, _)| !entry.changed.is_empty());
        let pruned = if has_changes { self.workspace.journal.prune() } else { Ok(()) };
        // No call fails over its record, and nobody waits for this thread to tell.
        if let Err(error) = written.and(pruned)
            && !std::mem::replace(&mut self.queue.lock().has_warned, true)
        {
            self.notices.tell(format!("toolcell: calls are not being recorded: {error}"));
        }
    }

    fn with_database<T>(&self, act: impl FnOnce(&mut Database) -> rusqlite::Result<T>) -> Result<T> {
        act(&mut Database::open(&self.path)?).map_err(|error| database::failure(&self.path, error))
    }

    /// Holds every history of this user.
    fn dir(&self) -> &Path {
        self.path.parent().expect("the path was joined onto a directory")
    }
}
