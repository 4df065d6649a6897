//! Asks the disk which spellings of a name it takes for the same. That can differ from one directory to the next.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::Disk;
use crate::base::digest::random_hex;
use crate::base::os;
use crate::workspace::path::{self, RESERVED, fold};

#[derive(Default)]
pub(super) struct Learned {
    dirs_that_heed_case: HashSet<String>,
    /// By directory, whether a name that is not found there is really missing.
    answers_truly: HashMap<String, bool>,
    /// By directory, then by folded name.
    names: HashMap<String, HashMap<String, Vec<String>>>,
    /// By directory and the two names.
    probes: HashMap<[String; 3], bool>,
}

impl Disk {
    /// How the disk spells what it finds at `name`, if that is not `name`.
    pub fn other_spelling(&mut self, dir: &str, name: &str) -> Option<String> {
        if name.is_ascii() && self.spellings.dirs_that_heed_case.contains(dir) {
            return None;
        }
        let variants = variants(name);
        if variants.is_empty() {
            return None;
        }
        let is_found = self.has(dir, name);
        if self.answers_truly(dir) {
            if !is_found {
                return None;
            }
            // A few lookups spare the listing of a directory that may be huge.
            if !variants.iter().any(|variant| self.has(dir, variant)) {
                if name.is_ascii() {
                    self.spellings.dirs_that_heed_case.insert(dir.into());
                }
                return None;
            }
        }
        let listed = self.listed_like(dir, name, is_found);
        if listed.iter().any(|listed| listed == name) {
            return None;
        }
        listed.into_iter().find(|listed| is_found || self.probe(dir, name, listed))
    }

    /// Whether two paths lead to one entry that exists. Two hard links are two entries.
    pub fn is_one_entry(&mut self, path: &str, other: &str) -> bool {
        let real = self.real_spelling(path);
        real == self.real_spelling(other) && self.has("", &real)
    }

    /// Whether two names in `dir` would be one entry. Neither they nor `dir` need to exist.
    pub fn takes_for_the_same(&mut self, dir: &str, name: &str, other: &str) -> bool {
        if self.has(dir, name) || self.has(dir, other) {
            return self.is_one_entry(&path::join(dir, name), &path::join(dir, other));
        }
        let dir = path::ancestors(dir).find(|dir| self.dir(dir).is_ok()).unwrap_or_default();
        self.probe(dir, name, other)
    }

    fn answers_truly(&mut self, dir: &str) -> bool {
        if let Some(known) = self.spellings.answers_truly.get(dir) {
            return *known;
        }
        let answers_truly = !self.dir(dir).is_ok_and(os::remembers_missing_names);
        self.spellings.answers_truly.insert(dir.into(), answers_truly);
        answers_truly
    }

    /// No system call tells how a disk compares names, so this makes an empty file for a moment.
    fn probe(&mut self, dir: &str, name: &str, other: &str) -> bool {
        let key = [dir, name, other].map(String::from);
        if let Some(known) = self.spellings.probes.get(&key) {
            return *known;
        }
        let prefix = format!("{RESERVED}{}-", random_hex::<3>());
        let [name, other] = [name, other].map(|name| format!("{prefix}{name}"));
        let Ok(dir) = self.dir(dir) else { return false };
        if os::create_file_in(dir, &name, 0o600).is_err() {
            return false;
        }
        let is_same = dir.symlink_metadata(other).is_ok();
        let _ = dir.remove_file(name);
        self.spellings.probes.insert(key, is_same);
        is_same
    }

    fn real_spelling(&mut self, path: &str) -> String {
        let mut spelled = String::new();
        for name in path.split_terminator('/') {
            let real = self.other_spelling(&spelled, name);
            spelled = path::join(&spelled, real.as_deref().unwrap_or(name));
        }
        spelled
    }

    fn has(&mut self, dir: &str, name: &str) -> bool {
        self.info(&path::join(dir, name)).is_ok_and(|info| info.is_some())
    }

    /// An earlier listing will do, unless it lacks a name that `is_found` now.
    fn listed_like(&mut self, dir: &str, name: &str, is_found: bool) -> Vec<String> {
        let folded = fold(name);
        match self.spellings.names.get(dir).map(|names| names.get(&*folded)) {
            Some(Some(known)) => return known.clone(),
            Some(None) if !is_found => return Vec::new(),
            _ => {}
        }
        let mut names = HashMap::<String, Vec<String>>::new();
        for (name, _) in self.list(dir).unwrap_or_default() {
            names.entry(fold(&name).into()).or_default().push(name);
        }
        let found = names.get(&*folded).cloned().unwrap_or_default();
        self.spellings.names.insert(dir.into(), names);
        found
    }
}

/// Other spellings of `name`. A disk that takes any other for it takes one of these.
fn variants(name: &str) -> Vec<String> {
    let mut variants = vec![name.to_ascii_uppercase(), name.to_ascii_lowercase()];
    if !name.is_ascii() {
        variants.extend([name.to_uppercase(), name.to_lowercase(), name.nfc().collect(), name.nfd().collect()]);
    }
    variants.retain(|variant| variant != name);
    variants
}
