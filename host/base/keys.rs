//! What the name of a variable or a flag says about it.

/// These count only as the whole last word.
const SHORT_WORDS: [&str; 2] = ["KEY", "PAT"];
const ENDINGS: [&str; 7] = ["APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "CREDENTIALS"];
const PARTS: [&str; 7] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "AUTH"];

/// Whether it usually holds a key, as `API_KEY` and `--access-token` do.
pub fn names_a_key(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let last_word = name.rsplit(['_', '-']).next().unwrap_or_default();
    SHORT_WORDS.contains(&last_word) || ENDINGS.iter().any(|ending| last_word.ends_with(ending))
}

/// The same rule for a guest's runtime, as a regular expression that is to ignore case.
pub fn key_pattern() -> String {
    format!("(^|[_-])({})$|({})$", SHORT_WORDS.join("|"), ENDINGS.join("|"))
}

/// A wider net, for advice: a needless secret does no harm, while a key given with `--env` ends up in a shared file.
pub fn may_name_a_key(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    PARTS.iter().any(|part| name.contains(part))
}

/// That rule as a regular expression that is to ignore case.
pub fn possible_key_pattern() -> String {
    PARTS.join("|")
}

pub fn is_set_by_host(variable: &str) -> bool {
    matches!(variable, "HOME" | "TMPDIR") || variable.starts_with("TOOLCELL_")
}
