//! SQLite databases. One is several files, and a program that has it open does not follow a replacement.

use std::io::Read;
use std::path::Path;

use super::changes::Change;
use super::disk::{Disk, Kind};
use crate::base::error::{CallError, ErrorKind};
use crate::base::os::is_open_elsewhere;

const MAGIC: &[u8; 16] = b"SQLite format 3\0";
const LOG_ENDING: &str = "-wal";
const JOURNAL_ENDING: &str = "-journal";

/// The database that `path` would be the log or the journal of, going by its name.
pub(super) fn database_of(path: &str) -> Option<&str> {
    path.strip_suffix(LOG_ENDING)
        .or_else(|| path.strip_suffix(JOURNAL_ENDING))
        .filter(|name| !name.is_empty() && !name.ends_with('/'))
}

/// Whether `path` holds nothing but part of that database. Whoever reads it without would miss rows.
pub(super) fn is_part_of(disk: &mut Disk, path: &str, database: &str) -> bool {
    match disk.info(path) {
        Ok(None) => true,
        Ok(Some(info)) if info.kind == Kind::File => {
            let mut start = [0; MAGIC.len()];
            disk.open(database).and_then(|(mut file, _)| file.read_exact(&mut start)).is_ok() && start == *MAGIC
        }
        _ => false,
    }
}

/// `is_changed` says whether the same commit changes a path too.
pub(super) fn require_closed(root: &Path, change: &Change, is_changed: impl Fn(&str) -> bool) -> Result<(), CallError> {
    if !change.before.bytes().is_some_and(|bytes| bytes.starts_with(MAGIC)) {
        return Ok(());
    }
    let (path, log) = (&change.path, format!("{}{LOG_ENDING}", change.path));
    let has_log = Disk::new(root).info(&log).ok().flatten().is_some_and(|info| info.stamp.size > 0);
    let (cause, remedy) = if is_open_elsewhere(&root.join(path)) {
        ("another program has it open", "Close that program")
    } else if has_log && !is_changed(&log) {
        ("its write-ahead log still has rows", "Close the program that uses it, or open and close it with sqlite3")
    } else {
        return Ok(());
    };
    Err(ErrorKind::Conflict.because(format!(
        "the database {path:?} cannot be changed, since {cause}. No file was changed. {remedy}, and try again"
    )))
}
