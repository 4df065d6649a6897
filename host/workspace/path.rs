//! Small operations on workspace paths.

use std::borrow::Cow;
use std::fs;
use std::path::{Component, Path, PathBuf};

use unicase::UniCase;
use unicode_normalization::UnicodeNormalization;

/// As on Linux.
pub const MAX_LINKS_FOLLOWED: usize = 40;
/// Names that start like this belong to toolcell, and no file on disk is reachable by them.
pub const RESERVED: &str = ".toolcell-";
/// The call's scratch directory.
pub const SCRATCH: &str = ".toolcell-tmp";
/// Another name for the workspace, below which nothing is taken for a host path.
pub const ROOT_ALIAS: &str = ".toolcell-root";

/// The directory and the last name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

pub fn join(dir: &str, name: &str) -> String {
    [dir, if dir.is_empty() || name.is_empty() { "" } else { "/" }, name].concat()
}

/// The rest of `path`, if it is `dir` or lies below it.
pub fn below<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(dir)?;
    if dir.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn depth(path: &str) -> usize {
    path.split_terminator('/').count()
}

/// `path`, then each directory above it, ending with the workspace.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| split(path).0))
}

pub fn is_scratch(path: &str) -> bool {
    below(path, SCRATCH).is_some()
}

/// Applies `relative` to `dir` as text, without looking at links. `None` if that climbs out.
pub fn lexical<'a>(dir: &str, relative: impl IntoIterator<Item = &'a str>) -> Option<String> {
    relative.into_iter().try_fold(dir.to_owned(), |path, name| match name {
        "" | "." => Some(path),
        ".." => (!path.is_empty()).then(|| split(&path).0.to_owned()),
        _ => Some(join(&path, name)),
    })
}

/// The workspace path for a host path, if it is inside `root`.
pub fn from_host(root: &Path, host: &Path) -> Option<String> {
    lexical("", host.strip_prefix(root).ok()?.to_str()?.split('/'))
}

/// Makes equal the names that some file system takes for the same.
pub fn fold(path: &str) -> Cow<'_, str> {
    if path.is_ascii() {
        let has_capitals = path.bytes().any(|byte| byte.is_ascii_uppercase());
        return if has_capitals { path.to_ascii_lowercase().into() } else { path.into() };
    }
    // HFS+ skips these.
    let is_ignored = |c: &char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    // NTFS compares capitals, which joins letters that folding keeps apart, such as `ı` and `i`.
    let capitals: String = path.nfd().filter(|c| !is_ignored(c)).flat_map(char::to_uppercase).collect();
    UniCase::unicode(capitals).to_folded_case().nfd().collect::<String>().into()
}

/// Whether a name is what remains of `~/notes`, `$HOME/notes`, a URL or a Windows path, taken as a relative path.
pub fn starts_something_else(name: &str, is_dir: bool) -> bool {
    let first = name.split('\\').next().unwrap_or(name);
    let is_word = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "+-._".contains(c))
    };
    let is_home = matches!(first, "~" | "$HOME" | "${HOME}" | "%USERPROFILE%");
    let is_another_home = is_dir && first.strip_prefix('~').is_some_and(is_word);
    let is_scheme_or_drive = (is_dir || first != name) && first.strip_suffix(':').is_some_and(is_word);
    is_home || is_another_home || is_scheme_or_drive
}

/// How a path is written for people.
pub fn shown(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

/// Every workspace path by which `host` goes while its links are followed, one at a time. Whoever
/// could write one of them could change what `host` means. None needs to exist.
pub fn spellings(root: &Path, host: &Path) -> Vec<String> {
    let follow_first_link = |path: &PathBuf| {
        let (mut walked, mut rest) = (PathBuf::new(), path.components());
        while let Some(name) = rest.next() {
            match fs::read_link(walked.join(name)) {
                Ok(target) => return Some(walked.join(target).join(rest.as_path()).components().collect()),
                Err(_) if name == Component::ParentDir => {
                    walked.pop();
                }
                Err(_) => walked.push(name),
            }
        }
        (walked != *path).then_some(walked)
    };
    let all = std::iter::successors(Some(host.to_owned()), follow_first_link).take(MAX_LINKS_FOLLOWED);
    all.filter_map(|host| from_host(root, &host)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_that_a_disk_may_accept_folds_to_the_same() {
        for (spelling, plain) in [
            (".ẞh", ".ssh"),
            (".ßh", ".ssh"),
            (".ſsh", ".ssh"),
            (".gıt", ".git"),
            (".\u{212a}ube", ".kube"),
            (".g\u{200c}it", ".git"),
            ("ﬁle", "file"),
            ("CAFÉ", "cafe\u{301}"),
        ] {
            assert_eq!(fold(spelling), plain);
        }
        assert_ne!(fold("café"), fold("cafe"));
        for letter in ('\0'..=char::MAX).filter(|c| c.is_lowercase() || c.is_uppercase()).map(String::from) {
            assert_eq!(fold(&letter), fold(&letter.to_uppercase()), "{letter}");
            assert_eq!(fold(&letter), fold(&letter.to_lowercase()), "{letter}");
        }
    }
}
