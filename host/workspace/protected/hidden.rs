//! Decides whether a name is a secret's, or that of a copy of one.

use super::copies::{self, is_letter, without_leading_marks};
use super::ordinary::{CODE, EXAMPLES, LOOKALIKES, PROSE, PUBLIC, SOURCE_FOLDERS};
use super::secrets::{
    AT_THE_TOP, DATA_FILES, EXTENSIONS, IN_FOLDERS, IN_GIT, NAMES, SSH_KEY_ENDINGS, SSH_KEYS, VARIABLES,
};
use super::table::Table;
use super::{innermost, split_entry};

/// Whether `name`, in the folder `parents`, is likely to hold a credential.
pub fn is_hidden(parents: &str, name: &str) -> bool {
    // Most names are those of source files, and are settled here.
    if name.starts_with(is_letter) && has_source_extension(name) && !is_dotenv(name) {
        return false;
    }
    let is_suspect = without_leading_marks(name).any(|bare| starts_as_a_secret(parents, bare))
        || ends_as_a_secret(parents, name)
        || is_secret_of_its_folder(innermost(parents), name);
    is_suspect && !is_source(name)
}

/// Whether `folder` hides some of the names in it.
pub fn hides_names(folder: &str) -> bool {
    is_git(folder) || secrets_in(folder).next().is_some()
}

fn starts_as_a_secret(parents: &str, name: &str) -> bool {
    let is_listed = || is_in(&NAMES, name) || is_dotfile_with_a_label(name);
    (is_listed() && !is_lookalike(name))
        || is_ssh_key(name)
        || (parents.is_empty() && is_in(&AT_THE_TOP, name))
        || (is_in(&IN_GIT, name) && parents.split('/').any(is_git))
}

/// Tries the rest of `name` from each of its separators.
fn ends_as_a_secret(parents: &str, name: &str) -> bool {
    let is_data = |rest: &str| {
        is_in(&DATA_FILES, rest)
            && !is_example(name)
            && !is_lookalike(name)
            && !parents.split('/').any(|folder| SOURCE_FOLDERS.contains(folder))
    };
    let mut separators = name.bytes().enumerate().filter(|(_, byte)| byte.is_ascii() && !byte.is_ascii_lowercase());
    is_data(name)
        || separators.any(|(at, separator)| {
            let rest = &name[at..];
            let is_secret = match separator {
                b'.' => is_in(&EXTENSIONS, rest) || (is_in(&VARIABLES, rest) && !is_example(name)),
                b'_' => is_ssh_key_ending(rest),
                _ => false,
            };
            is_secret || is_data(&rest[1..])
        })
}

fn is_secret_of_its_folder(folder: &str, name: &str) -> bool {
    secrets_in(folder).any(|secret| without_leading_marks(name).any(|bare| is_copy(bare, secret)))
}

/// The names that are hidden directly in `folder`, or in the folder that it is a copy of.
fn secrets_in(folder: &str) -> impl Iterator<Item = &'static str> {
    without_leading_marks(folder).flat_map(|bare| {
        let entries = IN_FOLDERS.candidates(bare).iter().map(|entry| split_entry(entry));
        entries.filter(move |(holder, _)| copies::tail(bare, holder).is_some()).map(|(_, secret)| secret)
    })
}

fn is_git(folder: &str) -> bool {
    without_leading_marks(folder).any(|bare| copies::tail(bare, ".git").is_some())
}

#[inline]
fn is_in(table: &Table, name: &str) -> bool {
    table.candidates(name).iter().any(|secret| is_copy(name, secret))
}

fn is_copy(name: &str, secret: &str) -> bool {
    copies::tail(name, secret).is_some_and(|tail| !is_example(tail))
}

/// A dotfile's name is distinctive enough for any word to follow it, as in `.npmrc-acme`.
fn is_dotfile_with_a_label(name: &str) -> bool {
    let is_label = |tail: &str| tail.starts_with(['-', '_']) && !is_example(tail);
    name.starts_with('.') && NAMES.candidates(name).iter().any(|secret| name.strip_prefix(secret).is_some_and(is_label))
}

fn is_ssh_key(name: &str) -> bool {
    SSH_KEYS.candidates(name).iter().any(|key| name.starts_with(key))
}

fn is_ssh_key_ending(rest: &str) -> bool {
    let is_ending = |ending: &&str| copies::tail(rest, ending).is_some_and(copies::is_only_marks);
    SSH_KEY_ENDINGS.candidates(rest).iter().any(is_ending)
}

fn is_example(text: &str) -> bool {
    text.split(['.', '-', '_']).any(|word| EXAMPLES.contains(word))
}

fn is_lookalike(name: &str) -> bool {
    LOOKALIKES.candidates(name).iter().any(|lookalike| name.starts_with(lookalike))
}

/// Whether `name` is code, prose or public, or a copy of such a file.
fn is_source(name: &str) -> bool {
    let original = copies::without_trailing_marks(name);
    if is_dotenv(name) {
        // `.env.sh` and `.env.local.php` are code, but what they do is set the secrets.
        return PROSE.contains(extension(original)) || original.ends_with(".d.ts");
    }
    let is_public = if is_ssh_key(name) { name.ends_with(".pub") } else { PUBLIC.contains(extension(name)) };
    is_public || has_source_extension(original)
}

fn is_dotenv(name: &str) -> bool {
    without_leading_marks(name).any(|bare| bare.starts_with(".env") || bare.starts_with(".secret"))
}

fn has_source_extension(name: &str) -> bool {
    let extension = extension(name);
    CODE.contains(extension) || PROSE.contains(extension)
}

fn extension(name: &str) -> &str {
    super::after_last(b'.', name).unwrap_or_default()
}
