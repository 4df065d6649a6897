//! The record of calls. It is written by a thread of its own, in batches, after each reply.

mod database;
mod entry;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

pub use entry::{Entry, Filter};

use crate::base::error::Result;
use crate::base::home::{Places, path_key};
use crate::workspace::Workspace;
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
    workspace: Arc<Workspace>,
    queue: Mutex<Queue>,
    wake: Condvar,
    /// Held while writing, so that a flush also waits for the batch under way.
    database: Mutex<Option<Database>>,
}

#[derive(Default)]
struct Queue {
    entries: Vec<Entry>,
    has_writer: bool,
    is_closed: bool,
    has_warned: bool,
}

impl History {
    pub fn new(places: &Places, workspace: Arc<Workspace>) -> Self {
        let path = places.data.join("history").join(format!(
            "{}-{}.db",
            path_key(&places.project),
            path_key(&places.workspace)
        ));
        Self {
            shared: Arc::new(Shared {
                path,
                workspace,
                queue: Mutex::default(),
                wake: Condvar::new(),
                database: Mutex::default(),
            }),
        }
    }

    pub fn record(&self, entry: Entry) {
        let mut queue = self.shared.queue.lock();
        if queue.entries.is_empty() {
            self.shared.wake.notify_one();
        }
        if queue.entries.len() < MAX_UNWRITTEN {
            queue.entries.push(entry);
        }
        if !queue.has_writer {
            let shared = self.shared.clone();
            queue.has_writer = std::thread::Builder::new()
                .name("toolcell-history".into())
                .spawn(move || shared.keep_writing())
                .is_ok();
        }
    }

    /// Writes all that has been recorded.
    pub fn flush(&self) {
        self.shared.flush();
    }

    /// The calls that match, newest first.
    pub fn find(&self, filter: &Filter) -> Result<Vec<Entry>> {
        self.flush();
        let journal = &self.shared.workspace.journal;
        let (mut entries, recorded) =
            self.shared.with_database(|database| Ok((database.find(filter)?, database.ids_with_changes()?)))?;
        let kept = journal.ids()?;
        // A process that was killed just after a commit left its changes and no entry.
        let unrecorded: HashSet<String> =
            kept.iter().map(|(id, _)| id).filter(|id| !recorded.contains(*id)).cloned().collect();
        entries.extend(journal.peek(&unrecorded)?.into_iter().map(Entry::from).filter(|entry| filter.matches(entry)));
        let undone: HashSet<&String> = kept.iter().filter(|(_, stands)| !stands).map(|(id, _)| id).collect();
        entries.iter_mut().for_each(|entry| entry.undone = undone.contains(&entry.id));
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.time));
        entries.truncate(filter.limit);
        Ok(entries)
    }

    /// Forgets every call, and what undoing them would need.
    pub fn purge(&self) -> Result<()> {
        self.shared.queue.lock().entries.clear();
        if self.shared.with_database(|database| database.clear()).is_err() {
            Database::remove(&self.shared.path)?;
        }
        self.shared.workspace.journal.purge()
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
        }
    }

    fn flush(&self) {
        let mut database = self.database.lock();
        let entries = std::mem::take(&mut self.queue.lock().entries);
        if entries.is_empty() {
            return;
        }
        let written = self.on(&mut database, |database| database.insert(&entries));
        let pruned =
            if entries.iter().any(|entry| !entry.changed.is_empty()) { self.workspace.journal.prune() } else { Ok(()) };
        // No call fails over its record, and nobody waits for this thread to tell.
        if let Err(error) = written.and(pruned)
            && !std::mem::replace(&mut self.queue.lock().has_warned, true)
        {
            eprintln!("toolcell: calls are not being recorded: {error}");
        }
    }

    fn with_database<T>(&self, act: impl FnOnce(&mut Database) -> rusqlite::Result<T>) -> Result<T> {
        self.on(&mut self.database.lock(), act)
    }

    /// After an error the database is opened anew, since a purge may have replaced it.
    fn on<T>(&self, slot: &mut Option<Database>, act: impl FnOnce(&mut Database) -> rusqlite::Result<T>) -> Result<T> {
        let mut database = slot.take().map_or_else(|| Database::open(&self.path), Ok)?;
        let value = act(&mut database).map_err(|error| database::failure(&self.path, error))?;
        *slot = Some(database);
        Ok(value)
    }
}
