//! Walks a folder in name order, leaving out what `.gitignore` files exclude.
//!
//! The host reports every refused path to the model, so the walk opens only what a listing showed.

use std::{fs, io, vec};

use globset::{GlobBuilder, GlobMatcher};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::text::{BOM, count};
use crate::{Context, Failure, Result, WorkspacePath};

/// What to leave out of a walk. By default, only `.git` and what `.gitignore` files exclude.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Keeps only what matches, or with a leading `!` what does not. Without a `/` it is matched
    /// against names; with one, against paths from the walk's start or from the workspace's root.
    pub glob: Option<&'a str>,
    /// Pays no heed to `.gitignore` files.
    pub include_ignored: bool,
    /// How many levels to list, where 1 is only what lies directly in the start.
    pub depth: Option<usize>,
}

/// Something that a walk found.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Where it is.
    pub path: WorkspacePath,
    /// What it is.
    pub kind: Kind,
}

/// The kinds of [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A regular file.
    File,
    /// A symbolic link, which the walk does not follow.
    Link,
    /// A folder that the walk did not enter, because of [`Options::depth`].
    Folder,
}

/// An iterator over what lies below a path. It goes on after a folder that it cannot read.
pub struct Walk {
    /// The folders from the workspace's root down to the current one.
    levels: Vec<Level>,
    /// How many of `levels` lie above the start, and are there only for their rules.
    above: usize,
    start: WorkspacePath,
    single_file: bool,
    filter: Option<Filter>,
    include_ignored: bool,
    depth: usize,
}

impl Walk {
    /// Starts at a folder, or yields just the one file. The start itself is never left out.
    pub fn new(start: &WorkspacePath, options: Options) -> Result<Self> {
        let mut walk = Self {
            levels: Vec::new(),
            above: 0,
            start: start.clone(),
            filter: options.glob.filter(|glob| !glob.is_empty()).map(Filter::new).transpose()?,
            single_file: !fs::metadata(start).context(start)?.is_dir(),
            include_ignored: options.include_ignored,
            depth: options.depth.unwrap_or(usize::MAX),
        };
        if !walk.single_file {
            let first = Level::read(start.clone(), options.include_ignored)?;
            if !options.include_ignored {
                walk.levels = levels_above(start);
                walk.above = walk.levels.len();
            }
            walk.levels.push(first);
        }
        Ok(walk)
    }

    /// The nearest `.gitignore` with a rule for the path decides.
    fn is_ignored(&self, path: &WorkspacePath, kind: Kind) -> bool {
        let verdict = self.levels.iter().rev().find_map(|level| {
            let rule = level.rules.as_ref()?.matched(below(&level.folder, path), kind == Kind::Folder);
            (!rule.is_none()).then(|| rule.is_ignore())
        });
        verdict == Some(true)
    }
}

impl Iterator for Walk {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        if std::mem::take(&mut self.single_file) {
            return Some(Ok(Entry { path: self.start.clone(), kind: Kind::File }));
        }
        loop {
            let level = self.levels[self.above..].last_mut()?;
            let Some((name, kind)) = level.entries.next() else {
                self.levels.pop();
                continue;
            };
            let path = level.folder.join(&name);
            let enter = kind == Kind::Folder && self.levels.len() - self.above < self.depth;
            let filtered = self.filter.as_ref().is_some_and(|filter| {
                let matches = || filter.matches(&name, below(&self.start, &path), path.relative());
                if filter.negated { matches() } else { !enter && !matches() }
            });
            if name == ".git" || filtered || self.is_ignored(&path, kind) {
                continue;
            }
            if !enter {
                return Some(Ok(Entry { path, kind }));
            }
            match Level::read(path, self.include_ignored) {
                Ok(level) => self.levels.push(level),
                Err(failure) => return Some(Err(failure)),
            }
        }
    }
}

/// A line to append to a result for which some paths could not be read. Empty if all could.
pub fn skipped_note(failures: &[Failure]) -> String {
    failures.first().map_or_else(String::new, |first| {
        format!("\n[Could not read {}, starting with {first}]", count(failures.len(), "path"))
    })
}

struct Level {
    folder: WorkspacePath,
    entries: vec::IntoIter<(String, Kind)>,
    rules: Option<Gitignore>,
}

impl Level {
    fn read(folder: WorkspacePath, include_ignored: bool) -> Result<Self> {
        let entries = list(&folder).context(&folder)?;
        let has_rules =
            !include_ignored && entries.iter().any(|(name, kind)| name == ".gitignore" && *kind == Kind::File);
        let rules = has_rules.then(|| read_rules(&folder.join(".gitignore"))).transpose()?;
        Ok(Self { folder, entries: entries.into_iter(), rules })
    }
}

fn levels_above(start: &WorkspacePath) -> Vec<Level> {
    // Such a path does not show which of its parents are in the workspace.
    if start.relative().starts_with('/') || start.relative().split('/').any(|part| part == "..") {
        return Vec::new();
    }
    let parents = std::iter::successors(start.parent(), WorkspacePath::parent);
    let mut levels: Vec<_> = parents.map_while(|folder| Level::read(folder, false).ok()).collect();
    levels.reverse();
    levels
}

fn list(folder: &WorkspacePath) -> io::Result<Vec<(String, Kind)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let kind = match entry.file_type()? {
            kind if kind.is_file() => Kind::File,
            kind if kind.is_dir() => Kind::Folder,
            kind if kind.is_symlink() => Kind::Link,
            _ => continue,
        };
        if let Ok(name) = entry.file_name().into_string() {
            entries.push((name, kind));
        }
    }
    entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

fn read_rules(file: &WorkspacePath) -> Result<Gitignore> {
    let bytes = fs::read(file).context(file)?;
    let mut rules = GitignoreBuilder::new(".");
    for line in String::from_utf8_lossy(&bytes).trim_start_matches(BOM).lines() {
        // Git, too, passes over a line that is no valid pattern.
        let _ = rules.add_line(None, line);
    }
    rules.build().context(file)
}

/// The part of `path` below `folder`, which it was joined from.
fn below<'a>(folder: &WorkspacePath, path: &'a WorkspacePath) -> &'a str {
    path.relative()[folder.relative().len()..].trim_start_matches('/')
}

struct Filter {
    glob: GlobMatcher,
    negated: bool,
    names_only: bool,
}

impl Filter {
    fn new(text: &str) -> Result<Self> {
        let pattern = text.strip_prefix('!').unwrap_or(text);
        let glob = GlobBuilder::new(pattern.trim_start_matches("./"))
            .literal_separator(true)
            .build()
            .map_err(|error| Failure::new("invalid_glob", error.to_string()))?;
        Ok(Self { glob: glob.compile_matcher(), negated: text.starts_with('!'), names_only: !pattern.contains('/') })
    }

    fn matches(&self, name: &str, from_start: &str, from_root: &str) -> bool {
        if self.names_only {
            self.glob.is_match(name)
        } else {
            self.glob.is_match(from_start) || self.glob.is_match(from_root)
        }
    }
}
