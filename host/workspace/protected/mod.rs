//! The names that a broad grant does not open, or opens only for reading.
//!
//! Every argument is already folded to lower case. `parents` is the `/`-separated path of the folder
//! that holds `name`, and is empty at the top of the workspace. Callers ask about each name of a path
//! in turn, so what holds for a folder holds for all that is below it. Nothing here allocates.

mod copies;
mod executed;
mod hidden;
mod ordinary;
mod secrets;
mod table;
#[cfg(test)]
mod tests;

pub use hidden::is_hidden;

/// Whether other programs execute `name`, in the folder `parents`, without anyone asking.
pub fn is_read_only(parents: &str, name: &str) -> bool {
    executed::NAMES.contains(name)
        || after_last(b'.', name).is_some_and(|extension| executed::EXTENSIONS.contains(extension))
        || executed_in(innermost(parents)).any(|executed| executed == name)
}

/// Whether `name` is a folder, such as `.github`, that protects some of the names in it.
pub fn holds_protected_names(name: &str) -> bool {
    hidden::hides_names(name) || executed_in(name).next().is_some()
}

fn executed_in(folder: &str) -> impl Iterator<Item = &'static str> {
    let entries = executed::IN_FOLDERS.candidates(folder).iter().map(|entry| split_entry(entry));
    entries.filter(move |(holder, _)| *holder == folder).map(|(_, name)| name)
}

/// The folder and the name of an entry such as `.docker/config.json`.
fn split_entry(entry: &str) -> (&str, &str) {
    entry.split_once('/').unwrap_or(("", entry))
}

fn innermost(parents: &str) -> &str {
    after_last(b'/', parents).unwrap_or(parents)
}

/// On text this short, a plain loop is quicker than `rsplit_once`.
fn after_last(separator: u8, text: &str) -> Option<&str> {
    text.bytes().rposition(|byte| byte == separator).map(|at| &text[at + 1..])
}
