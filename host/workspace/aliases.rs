//! Finds the links that have a protected name, so that their targets are protected too.
//!
//! Such a link can be anywhere, so the whole workspace is walked once; after that, only directories
//! whose stamp has changed are read again. Tools cannot make links, so a short delay in noticing a
//! new one gives a tool nothing that it did not have a moment before.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::guards::Guards;
use super::path::{self, fold};
use super::protected::is_hidden;
use crate::base::files::{Stamp, read_text};
use crate::base::os;

const FRESH_FOR: Duration = Duration::from_secs(1);
const QUICK: Duration = Duration::from_millis(1);
/// Links can form cycles, which would otherwise yield names without end.
const MAX_NAMES_PER_LINK: usize = 4;

#[derive(Default)]
pub struct Aliases {
    /// For each link target, folded, the protected names that lead to it.
    targets: HashMap<String, Vec<String>>,
    /// The hidden files by inode, which their hard links share.
    hidden_files: HashMap<u64, String>,
}

impl Aliases {
    pub fn hidden_file(&self, inode: u64) -> Option<&str> {
        self.hidden_files.get(&inode).map(String::as_str)
    }

    /// The other names of `path`.
    pub fn of(&self, path: &str) -> Vec<String> {
        if self.targets.is_empty() {
            return Vec::new();
        }
        let path = &*fold(path);
        let targets = path::ancestors(path);
        let named = targets.filter_map(|target| Some((self.targets.get(target)?, path::below(path, target)?)));
        named.flat_map(|(names, rest)| names.iter().map(move |name| path::join(name, rest))).collect()
    }
}

#[derive(Default)]
pub struct LinkIndex(Mutex<Option<Scan>>);

struct Scan {
    dirs: HashMap<String, Listing>,
    aliases: Arc<Aliases>,
    root_stamp: Option<Stamp>,
    finished: Instant,
    took: Duration,
}

struct Listing {
    /// `None` if the directory changed too recently for its stamp to be trusted.
    stamp: Option<Stamp>,
    subdirs: Vec<String>,
    links: Vec<String>,
    hidden_files: Vec<(u64, String)>,
}

impl LinkIndex {
    pub fn is_slow(&self) -> bool {
        self.0.try_lock().is_none_or(|scan| {
            scan.as_ref().is_none_or(|scan| scan.took > QUICK && scan.finished.elapsed() > FRESH_FOR / 2)
        })
    }

    pub fn current(&self, root: &Path, guards: &Guards) -> Arc<Aliases> {
        let mut latest = self.0.lock();
        let root_stamp = Stamp::at(root);
        // Most protected links are at the top, so where a scan is quick, a change there counts at once.
        let is_fresh = |scan: &&Scan| {
            scan.finished.elapsed() < FRESH_FOR * 3 / 4 && (scan.root_stamp == root_stamp || scan.took > QUICK)
        };
        if let Some(scan) = latest.as_ref().filter(is_fresh) {
            return scan.aliases.clone();
        }
        let started = Instant::now();
        let mut known = latest.take().map(|scan| scan.dirs).unwrap_or_default();
        let (mut dirs, mut unvisited) = (HashMap::with_capacity(known.len()), vec![String::new()]);
        while let Some(dir) = unvisited.pop() {
            let host = root.join(&dir);
            let stamp = Stamp::at(&host).filter(Stamp::is_settled);
            let unchanged = known.remove(&dir).filter(|listing| stamp.is_some() && listing.stamp == stamp);
            let listing = unchanged.unwrap_or_else(|| list(&host, &dir, stamp));
            unvisited.extend(listing.subdirs.iter().cloned());
            dirs.insert(dir, listing);
        }
        let links: Vec<&str> = dirs.values().flat_map(|listing| &listing.links).map(String::as_str).collect();
        let hidden_files = dirs.values().flat_map(|listing| listing.hidden_files.iter().cloned()).collect();
        let aliases = Arc::new(Aliases { hidden_files, ..follow(root, &links, guards) });
        *latest = Some(Scan {
            dirs,
            aliases: aliases.clone(),
            root_stamp,
            finished: Instant::now(),
            took: started.elapsed(),
        });
        aliases
    }
}

fn list(host: &Path, dir: &str, stamp: Option<Stamp>) -> Listing {
    let mut listing = Listing { stamp, subdirs: Vec::new(), links: Vec::new(), hidden_files: Vec::new() };
    let folded_dir = fold(dir);
    let is_all_hidden = path::ancestors(&folded_dir).map(path::split).any(|(parents, name)| is_hidden(parents, name));
    let mut is_generated = false;
    for entry in fs::read_dir(host).into_iter().flatten().flatten() {
        let (Ok(kind), Ok(name)) = (entry.file_type(), entry.file_name().into_string()) else { continue };
        // Dependencies and build output can be most of a tree, and hold no links that a person made.
        is_generated |=
            !dir.is_empty() && matches!(name.as_str(), "CACHEDIR.TAG" | "pyvenv.cfg") && is_made_by_a_build(dir);
        if kind.is_file() && (is_all_hidden || is_hidden(&folded_dir, &fold(&name))) {
            listing.hidden_files.push((os::inode_of(&entry), path::join(dir, &name)));
        }
        if kind.is_symlink() || (kind.is_file() && name == ".git") {
            listing.links.push(path::join(dir, &name));
        } else if kind.is_dir() && name != "node_modules" && (path::split(dir).1, name.as_str()) != (".git", "objects")
        {
            listing.subdirs.push(path::join(dir, &name));
        }
    }
    if is_generated {
        listing.subdirs.clear();
    }
    listing
}

/// The marker file is not enough, since a tool could write one to have a directory skipped.
fn is_made_by_a_build(dir: &str) -> bool {
    matches!(path::split(dir).1, "target" | "venv" | ".venv")
}

/// Repeats, since a link below a protected link's target has a protected name too.
fn follow(root: &Path, links: &[&str], guards: &Guards) -> Aliases {
    let mut aliases = Aliases::default();
    let mut followed: HashMap<&str, Vec<String>> = HashMap::new();
    loop {
        let mut found = Vec::new();
        for link in links {
            for name in
                aliases.of(link).into_iter().chain([(*link).to_owned()]).filter(|name| guards.matters_as_link(name))
            {
                let names = followed.entry(link).or_default();
                if names.len() < MAX_NAMES_PER_LINK && !names.contains(&name) {
                    found.extend(targets(root, link).into_iter().map(|target| (target, name.clone())));
                    names.push(name);
                }
            }
        }
        if found.is_empty() {
            return aliases;
        }
        for (target, name) in found {
            aliases.targets.entry(fold(&target).into()).or_default().push(name);
        }
    }
}

/// Where a link, or a `.git` file that stands for a directory elsewhere, leads.
fn targets(root: &Path, link: &str) -> Vec<String> {
    let host = root.join(link);
    let git_dir = || Some(read_text(&host, 4096).ok()??.strip_prefix("gitdir:")?.trim().into());
    let written = fs::read_link(&host).ok().or_else(git_dir);
    written.map(|written| path::spellings(root, &root.join(path::split(link).0).join(written))).unwrap_or_default()
}
