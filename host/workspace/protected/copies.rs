//! Recognises the names that people and programs give to copies of a file.

use super::table::Table;

/// Words that are added to a name to make that of a copy. Numbers, dates and punctuation count too.
#[rustfmt::skip]
static MARKS: Table = Table::new(&[
    // By hand, or by a file manager
    "bak", "bk", "bkp", "backup", "old", "orig", "original", "save", "saved", "prev", "previous", "new", "tmp", "temp",
    "copy", "of", "disabled", "v",
    // By editors, `patch` and merge tools
    "swp", "swo", "swn", "un", "rej", "base", "remote",
    // Archives
    "gz", "bz", "xz", "zst", "zip", "tar", "tgz", "rar",
]);

/// Words that tell one of several files of a kind from the others, as in `secrets.prod.yaml`.
#[rustfmt::skip]
static STAGES: Table = Table::new(&[
    "local", "dev", "development", "test", "qa", "stage", "staging", "prod", "production", "live", "private",
    "personal", "work",
]);

pub fn is_letter(c: char) -> bool {
    c.is_ascii_lowercase()
}

/// `name`, and what is left as each mark is taken off its front: `#x#`, `.x.swp`, `copy of x`, `2024-x`.
pub fn without_leading_marks(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| {
        let first = name.bytes().next().filter(u8::is_ascii)?;
        if !first.is_ascii_lowercase() {
            return Some(&name[1..]);
        }
        let (word, rest) = split_word(name);
        MARKS.contains(word).then_some(rest)
    })
}

/// `name` without the marks at its end: `x.rs` for `x.rs.bak.1~`.
pub fn without_trailing_marks(mut name: &str) -> &str {
    loop {
        let rest = name.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
        let word = name[rest.len()..].trim_end_matches(|c: char| c.is_ascii_digit());
        let is_mark = word.is_empty() || MARKS.contains(word);
        let rest = rest.trim_end_matches(|c: char| c.is_ascii_punctuation() || c == ' ');
        if !is_mark || rest.len() == name.len() {
            return name;
        }
        name = rest;
    }
}

/// Whether `text` has no words but those of a copy or a stage.
pub fn is_only_marks(text: &str) -> bool {
    text.split(|c| !is_letter(c)).all(|word| word.is_empty() || is_mark_or_stage(word))
}

/// If `name` is `original` or a variant of it, what follows the original's name in it.
/// Marks may also come before the extension, as in `auth (1).json`.
pub fn tail<'a>(name: &'a str, original: &str) -> Option<&'a str> {
    if name.as_bytes().first() != original.as_bytes().first() {
        return None;
    }
    let tail = name.strip_prefix(original).or_else(|| after_inner_marks(name, original))?;
    is_variant(original, tail).then_some(tail)
}

fn after_inner_marks<'a>(name: &'a str, original: &str) -> Option<&'a str> {
    let (stem, extension) = original.split_at(original.rfind('.').filter(|dot| *dot > 0)?);
    let rest = name.strip_prefix(stem).filter(|rest| !rest.starts_with(is_letter))?;
    let (marks, tail) = rest.split_once(extension)?;
    is_only_marks(marks).then_some(tail)
}

/// Whether `tail` leaves `original` what it is, unlike in `x.keyboard` or `x.key-value`.
fn is_variant(original: &str, tail: &str) -> bool {
    match tail.chars().next() {
        Some('-' | '_') => {
            let word = split_word(tail.trim_start_matches(['-', '_'])).0;
            word.is_empty() || is_mark_or_stage(word)
        }
        Some('0'..='9') => original.ends_with(is_letter) && is_only_marks(tail),
        Some(next) => !is_letter(next),
        None => true,
    }
}

fn is_mark_or_stage(word: &str) -> bool {
    MARKS.contains(word) || STAGES.contains(word)
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_lowercase).count())
}
