//! Small operations on workspace paths.

use std::fs;
use std::path::{Component, Path, PathBuf};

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
                Err(_) if name == Component::ParentDir => drop(walked.pop()),
                Err(_) => walked.push(name),
            }
        }
        (walked != *path).then_some(walked)
    };
    let all = std::iter::successors(Some(host.to_owned()), follow_first_link).take(MAX_LINKS_FOLLOWED);
    all.filter_map(|host| from_host(root, &host)).collect()
}
