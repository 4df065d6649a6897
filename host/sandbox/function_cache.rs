//! Compiled functions, shared by content. Every TypeScript tool carries the same engine and every
//! Python tool the same interpreter, so the second of each has little left to compile.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};

/// Past this the cache starts afresh, which costs one slow compile for each language.
const MAX_BYTES: u64 = 1 << 30;

/// It only ever saves time, so every failure counts as a miss.
#[derive(Debug)]
pub struct FunctionCache {
    path: PathBuf,
    /// One for each of the compiler's threads.
    idle: Mutex<Vec<Connection>>,
    new: Mutex<Vec<(Vec<u8>, Vec<u8>)>>,
}

impl FunctionCache {
    pub fn at(path: &Path) -> Self {
        if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
            let _ = fs::remove_file(path);
        }
        Self { path: path.into(), idle: Mutex::default(), new: Mutex::default() }
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(Duration::from_secs(5))?;
        connection
            .execute_batch("CREATE TABLE IF NOT EXISTS functions (key BLOB PRIMARY KEY, code BLOB, digest TEXT)")?;
        Ok(connection)
    }

    /// Stores what was compiled, in one transaction.
    pub fn save(&self) {
        let write = || {
            let mut connection = self.connect()?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            for (key, code) in self.new.lock().drain(..) {
                let row = (&key, &code, crate::Digest::of(&code).to_string());
                transaction.prepare_cached("INSERT OR REPLACE INTO functions VALUES (?, ?, ?)")?.execute(row)?;
            }
            transaction.commit()
        };
        let is_damaged = |error: rusqlite::Error| {
            matches!(
                error.sqlite_error_code(),
                Some(rusqlite::ErrorCode::NotADatabase | rusqlite::ErrorCode::DatabaseCorrupt)
            )
        };
        if write().is_err_and(is_damaged) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

impl wasmtime::CacheStore for FunctionCache {
    fn get(&self, key: &[u8]) -> Option<Cow<'_, [u8]>> {
        let idle = self.idle.lock().pop();
        let connection = idle.or_else(|| self.connect().ok())?;
        let found: rusqlite::Result<(Vec<u8>, String)> = connection
            .prepare_cached("SELECT code, digest FROM functions WHERE key = ?")
            .and_then(|mut select| select.query_row([key], |row| row.try_into()));
        self.idle.lock().push(connection);
        // Damaged code would be run, not noticed.
        found.ok().filter(|(code, digest)| crate::Digest::of(code).to_string() == *digest).map(|(code, _)| code.into())
    }

    fn insert(&self, key: &[u8], code: Vec<u8>) -> bool {
        self.new.lock().push((key.into(), code));
        true
    }
}
