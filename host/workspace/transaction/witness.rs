//! Remembers how each file looked when the call first saw it, to notice anyone else's change.

use std::collections::{HashMap, HashSet};

use crate::base::digest::Digest;
use crate::workspace::disk::{Info, Kind};
use crate::workspace::path;

/// Roughly what a map entry takes beside its key.
const ENTRY_BYTES: u64 = 160;

#[derive(Clone, Copy, Default)]
pub struct FirstLook {
    /// `None` if nothing was there.
    pub info: Option<Info>,
    /// Taken of a file that changed so recently that its stamp might miss the next change.
    pub digest: Option<Digest>,
}

pub struct Witness {
    /// A tool that cannot write has nothing to conflict with.
    pub is_active: bool,
    /// Paths at which the disk answers with an entry that is spelled another way.
    pub misspelt: HashSet<String>,
    looks: HashMap<String, FirstLook>,
    listings: HashMap<String, HashSet<String>>,
    pub bytes: u64,
}

impl Witness {
    pub fn new(is_active: bool) -> Self {
        Self { is_active, misspelt: HashSet::new(), looks: HashMap::new(), listings: HashMap::new(), bytes: 0 }
    }

    pub fn saw(&mut self, path: &str, info: Option<Info>) {
        if self.is_active && !self.looks.contains_key(path) {
            // A listing without this name was a look at it too.
            let (dir, name) = path::split(path);
            let info = info.filter(|_| self.listings.get(dir).is_none_or(|names| names.contains(name)));
            self.looks.insert(path.into(), FirstLook { info, digest: None });
            self.bytes += ENTRY_BYTES + path.len() as u64;
        }
    }

    pub fn saw_listing(&mut self, dir: &str, entries: &[(String, Kind)]) {
        if self.is_active && !self.listings.contains_key(dir) {
            self.listings.insert(dir.into(), entries.iter().map(|(name, _)| name.clone()).collect());
            self.bytes +=
                ENTRY_BYTES + dir.len() as u64 + entries.iter().map(|(name, _)| 48 + name.len() as u64).sum::<u64>();
        }
    }

    pub fn first_look(&self, path: &str) -> Option<&FirstLook> {
        self.looks.get(path)
    }

    pub fn first_look_mut(&mut self, path: &str) -> Option<&mut FirstLook> {
        self.looks.get_mut(path)
    }
}
