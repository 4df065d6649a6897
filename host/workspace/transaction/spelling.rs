//! On a disk that ignores case, or how accents are encoded, one file has many spellings. A transaction
//! knows each file by just one: the disk's own, or else the one that it was staged under.

use std::io;

use super::Staged;
use crate::workspace::disk::Info;
use crate::workspace::path;

impl Staged {
    /// The spelling of what is at `path` now, or `path` itself if nothing is. Its directory is spelled already.
    pub fn spell(&mut self, path: String) -> String {
        if !self.witness.is_active || path::is_scratch(&path) || self.overlay.holds(&path) {
            return path;
        }
        let (dir, name) = path::split(&path);
        for other in self.overlay.look_alikes(&path) {
            let (other_dir, other_name) = path::split(&other);
            if other_dir == dir && self.disk.takes_for_the_same(dir, name, other_name) {
                return other;
            }
        }
        match self.other_spelling_on_disk(&path) {
            Some(real) if self.overlay.get(&real).is_none() => real,
            // If that one was removed, the name is free, and takes the new spelling.
            _ => path,
        }
    }

    /// What the disk has under exactly this spelling.
    pub fn on_disk(&mut self, path: &str) -> io::Result<Option<Info>> {
        let info = self.disk.info(path)?;
        if info.is_none() || !self.witness.is_active {
            return Ok(info);
        }
        let is_exact = self.other_spelling_on_disk(path).is_none() && !self.is_misspelt(path);
        Ok(info.filter(|_| is_exact))
    }

    /// Whether what the disk has at `path` belongs to another spelling of it, or of a directory above it.
    pub fn is_misspelt(&self, path: &str) -> bool {
        let misspelt = &self.witness.misspelt;
        !misspelt.is_empty() && path::ancestors(path).any(|part| misspelt.contains(part))
    }

    fn other_spelling_on_disk(&mut self, path: &str) -> Option<String> {
        let (dir, name) = path::split(path);
        if self.is_misspelt(dir) {
            return None;
        }
        let real = self.disk.other_spelling(dir, name)?;
        if self.witness.misspelt.insert(path.into()) {
            self.witness.bytes += path.len() as u64;
        }
        Some(path::join(dir, &real))
    }
}
