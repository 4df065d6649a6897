//! The history's SQLite file, which several processes share.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior, params};

use super::{Entry, Filter};
use crate::base::error::{During, Error, Result};
use crate::base::files::{create_private_dir, if_present, lock_briefly_held};
use crate::base::limits::KEEP_HISTORY_FOR;

const VERSION: i64 = 1;
const KEEP_COUNT: i64 = 200_000;
const KEEP_BYTES: i64 = 256 << 20;
const PRUNE_EVERY: i64 = 64;

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    BEGIN;
    CREATE TABLE calls (
        id TEXT NOT NULL, time INTEGER NOT NULL, tool TEXT NOT NULL,
        failed INTEGER NOT NULL, changed INTEGER NOT NULL, refused INTEGER NOT NULL,
        entry TEXT NOT NULL
    );
    CREATE INDEX calls_with_changes ON calls (id) WHERE changed;
    PRAGMA user_version = 1;
    COMMIT;";

const SETTINGS: &str = "
    PRAGMA synchronous = NORMAL;
    PRAGMA wal_autocheckpoint = 200;
    PRAGMA journal_size_limit = 0;
    PRAGMA cache_size = -512;";

/// Held for one use, during which no other process has the file open.
pub struct Database {
    connection: Connection,
    _lock: File,
}

/// Where a call's entry is, once it has been written.
#[derive(Clone, Default)]
pub struct Row(Arc<RowState>);

#[derive(Default)]
struct RowState {
    number: OnceLock<i64>,
    is_final: AtomicBool,
}

impl Row {
    pub(super) fn is_final(&self) -> bool {
        self.0.is_final.load(Ordering::Relaxed)
    }

    pub(super) fn make_final(&self) {
        self.0.is_final.store(true, Ordering::Relaxed);
    }
}

pub fn failure(path: &Path, error: rusqlite::Error) -> Error {
    let problem = format!("the history in {} cannot be used ({error})", path.display());
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy) => Error::Busy(format!("{problem}; restart any older toolcell that still runs")),
        Some(ErrorCode::DiskFull) => Error::System(format!("{problem}; make room on that disk")),
        _ => Error::Damaged(format!("{problem}; if it is damaged, `toolcell log --purge` starts a new one")),
    }
}

impl Database {
    pub fn lock(path: &Path) -> Result<File> {
        lock_briefly_held(&path.with_extension("lock"))
    }

    pub fn open(path: &Path) -> Result<Self> {
        create_private_dir(path.parent().unwrap_or(path))?;
        let lock = Self::lock(path)?;
        let failed = |error| failure(path, error);
        let connection = Connection::open(path).map_err(failed)?;
        connection.busy_timeout(Duration::from_secs(2)).map_err(failed)?;
        // Sharing the file would map a sparse one into memory, and on a full disk that ends the process with SIGBUS.
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE").map_err(failed)?;
        match connection.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0)).map_err(failed)? {
            0 => connection.execute_batch(SCHEMA).map_err(failed)?,
            VERSION => {}
            _ => return Err(Error::NewerFormat { path: path.into() }),
        }
        // Closing must not sync, and the next opening must not find a long log to read.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).map_err(failed)?;
        connection.execute_batch(SETTINGS).map_err(failed)?;
        Ok(Self { connection, _lock: lock })
    }

    pub fn remove(path: &Path) -> Result<()> {
        ["db", "db-wal", "db-shm"]
            .map(|extension| path.with_extension(extension))
            .iter()
            .try_for_each(|file| if_present(fs::remove_file(file)).map(drop).during("remove", file))
    }

    /// An entry whose row is known replaces what is there.
    pub fn write(&mut self, entries: &[(Entry, Row)]) -> rusqlite::Result<()> {
        Self::write_in(self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?, entries)
    }

    /// Leaves these entries and no others.
    pub fn replace(&mut self, entries: &[(Entry, Row)]) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        transaction.execute("DELETE FROM calls", [])?;
        Self::write_in(transaction, entries)
    }

    fn write_in(transaction: Transaction<'_>, entries: &[(Entry, Row)]) -> rusqlite::Result<()> {
        let mut insert = transaction.prepare("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        for (entry, Row(row)) in entries {
            let json = serde_json::to_string(entry).expect("an entry is plain data");
            let failed = entry.error.is_some() || entry.unfinished;
            let (changed, refused) = (!entry.changed.is_empty(), !entry.refusals.is_empty());
            let update = "UPDATE calls SET failed = ?, changed = ?, refused = ?, entry = ? WHERE rowid = ? AND id = ?";
            if let Some(row) = row.number.get()
                && transaction.execute(update, params![failed, changed, refused, json, row, entry.id])? > 0
            {
                continue;
            }
            let time = entry.time.as_microsecond();
            let _ = row.number.set(insert.insert(params![entry.id, time, entry.tool, failed, changed, refused, json])?);
        }
        drop(insert);
        let last = transaction.last_insert_rowid();
        if last > 0 && last % PRUNE_EVERY < entries.len() as i64 {
            prune(&transaction, last, KEEP_COUNT, KEEP_BYTES)?;
        }
        transaction.commit()
    }

    /// The last calls that match, of those in rows before `before`, each with its row.
    pub fn find(&self, filter: &Filter, before: Option<i64>) -> rusqlite::Result<Vec<(i64, Entry)>> {
        // The columns and `instr` spare us parsing most of the rows that `matches` would refuse.
        let mut select = self.connection.prepare(
            "SELECT rowid, entry FROM calls
             WHERE rowid < ?1 AND tool = coalesce(?2, tool) AND time >= coalesce(?3, time)
                AND failed >= ?4 AND changed >= ?5 AND refused >= ?6 AND (?7 IS NULL OR instr(entry, ?7))
             ORDER BY rowid DESC",
        )?;
        let since = filter.since.map(|since| since.as_microsecond());
        let name = filter.path.as_ref().and_then(|path| Path::new(path).file_name()?.to_str());
        let name = name.map(|name| serde_json::Value::from(name).to_string());
        let name = name.as_ref().map(|quoted| &quoted[1..quoted.len() - 1]);
        let before = before.unwrap_or(i64::MAX);
        let conditions = params![before, filter.tool, since, filter.failed, filter.changed, filter.refused, name];
        let rows = select.query_map(conditions, |row| {
            let entry = serde_json::from_str::<Entry>(row.get_ref(1)?.as_str()?);
            Ok((row.get(0)?, entry.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?))
        })?;
        rows.filter(|row| row.as_ref().ok().is_none_or(|(_, entry)| filter.matches(entry))).take(filter.limit).collect()
    }

    /// Those of `ids` that no call with changes has.
    pub fn unrecorded<'a>(&self, ids: impl Iterator<Item = &'a String>) -> rusqlite::Result<HashSet<String>> {
        let mut select = self.connection.prepare("SELECT 1 FROM calls WHERE changed AND id = ?")?;
        ids.filter_map(|id| select.exists([id]).map(|exists| (!exists).then(|| id.clone())).transpose()).collect()
    }

    /// The first and the last row. Only the oldest are ever removed, so there are no gaps.
    pub fn span(&self) -> rusqlite::Result<(i64, i64)> {
        let query = "SELECT coalesce((SELECT min(rowid) FROM calls), 1), coalesce((SELECT max(rowid) FROM calls), 0)";
        self.connection.query_row(query, [], |row| row.try_into())
    }

    pub fn clear(&self) -> rusqlite::Result<()> {
        self.connection.execute_batch("DELETE FROM calls; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    }
}

/// Rows are in the order of time, so each bound is a first row to keep.
fn prune(connection: &Connection, last: i64, max_count: i64, max_bytes: i64) -> rusqlite::Result<()> {
    let oldest_kept = (Timestamp::now() - KEEP_HISTORY_FOR).as_microsecond();
    let (first, first_recent, bytes): (i64, Option<i64>, i64) = connection.query_row(
        "SELECT (SELECT min(rowid) FROM calls), (SELECT rowid FROM calls WHERE time >= ? ORDER BY rowid LIMIT 1),
                (page_count - freelist_count) * page_size
         FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
        [oldest_kept],
        |row| row.try_into(),
    )?;
    let by_size = if bytes > max_bytes { first + (last - first) / 4 } else { first };
    let keep_from = by_size.max(last - max_count + 1).max(first_recent.unwrap_or(last));
    connection.execute("DELETE FROM calls WHERE rowid < ?", [keep_from]).map(drop)
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    #[test]
    fn the_oldest_calls_go_by_age_by_count_and_by_size() {
        let dir = tempfile::tempdir().unwrap();
        let mut database = Database::open(&dir.path().join("history.db")).unwrap();
        let entry =
            |days: i64| Entry { time: Timestamp::now() - SignedDuration::from_hours(24 * days), ..Entry::default() };
        database.write(&(0..40).rev().map(|days| (entry(days), Row::default())).collect::<Vec<_>>()).unwrap();
        let left_after = |max_count, max_bytes| {
            prune(&database.connection, 40, max_count, max_bytes).unwrap();
            database.find(&Filter { limit: 100, ..Filter::default() }, None).unwrap().len()
        };
        assert_eq!([left_after(100, KEEP_BYTES), left_after(21, KEEP_BYTES), left_after(100, 1)], [30, 21, 16]);
    }
}
