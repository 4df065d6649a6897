//! What Git's own files say of a folder: which checkout it is in, and which others belong with that one.
//!
//! Git itself is never run, since a repository's config can make it execute anything.

use std::path::{Path, PathBuf};

use super::files::{paths_in, read_text};
use super::os;

const GIT: &str = ".git";

/// One working tree of a repository.
#[derive(Clone, Debug)]
pub struct Checkout {
    pub root: PathBuf,
    /// The main checkout's root, which is `root` itself unless this is a linked worktree.
    pub main: PathBuf,
}

impl Checkout {
    /// `dir` is canonical. A folder that only claims to be a worktree is a checkout by itself.
    pub fn containing(dir: &Path) -> Option<Self> {
        let root = dir.ancestors().find(|dir| is_root(dir))?;
        Some(Self { root: root.into(), main: main_of(root).unwrap_or_else(|| root.into()) })
    }

    pub fn is_linked(&self) -> bool {
        self.root != self.main
    }

    /// The roots of the repository's linked worktrees, as of now.
    pub fn linked_roots(&self) -> Vec<PathBuf> {
        paths_in(&self.main.join(GIT).join("worktrees")).filter_map(|entry| root_named_by(&entry)).collect()
    }
}

pub fn is_root(dir: &Path) -> bool {
    dir.join(GIT).symlink_metadata().is_ok()
}

/// What `path` is in the checkout at `to`, if it lies in the one at `from`. Any other path stays.
pub fn carried_over(path: &Path, from: &Path, to: &Path) -> PathBuf {
    match path.strip_prefix(from) {
        Ok(rest) => to.join(rest).components().collect(),
        Err(_) => path.into(),
    }
}

/// A worktree names its entry in the main repository, and counts only if that entry names it back.
fn main_of(root: &Path) -> Option<PathBuf> {
    let entry = root.join(first_line(&root.join(GIT))?.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
    let entries = entry.parent()?;
    let is_own = |dir: &Path| dir.metadata().is_ok_and(|metadata| os::is_own(&metadata));
    if !entries.ends_with(".git/worktrees") || root_named_by(&entry)? != root || !is_own(&entry) || !is_own(root) {
        return None;
    }
    Some(entries.parent()?.parent()?.into())
}

fn root_named_by(entry: &Path) -> Option<PathBuf> {
    entry.join(first_line(&entry.join("gitdir"))?).parent()?.canonicalize().ok()
}

fn first_line(file: &Path) -> Option<String> {
    Some(read_text(file, 16 << 10).ok()??.lines().next()?.into())
}
