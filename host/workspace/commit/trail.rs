//! Tells a change that another toolcell call made from a person's.
//!
//! Each commit appends to its journal's lock file how every path looked before and after. A path is
//! toolcell's doing if such steps lead all the way from how a call saw it to how it is now.

use std::collections::HashSet;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;

use super::Lock;
use crate::base::os;
use crate::workspace::changes::ChangeSet;
use crate::workspace::conflict::Look;
use crate::workspace::disk::{Disk, Info, Kind};
use crate::workspace::path::fold;

/// Stands for one state of one path.
type Mark = [u8; 8];

const STEP_BYTES: usize = 2 * size_of::<Mark>();
/// A trail only has to reach back to the start of the calls under way.
const STEPS_KEPT: usize = 8192;

impl Lock {
    /// Without a trail, a call that lost to this commit fails as a conflict, so an error here loses nothing.
    pub(super) fn leave_trail(&self, root: &Path, changes: &ChangeSet) {
        let mut disk = Disk::new(root);
        let mut steps = Vec::new();
        for change in &changes.changes {
            let now = disk.info(&change.path).unwrap_or(None);
            steps.extend(mark(root, &change.path, change.info));
            steps.extend(mark(root, &change.path, now));
        }
        let _ = append(&self.own, &steps);
    }

    /// Whether commits alone account for how each path has changed since it was looked at.
    pub fn were_changed_by_commits(&self, root: &Path, looks: &[Look]) -> bool {
        let files = self.neighbours.iter().chain([&self.own]);
        let trails: Vec<Vec<u8>> = files.filter_map(|file| read_whole_steps(file).ok()).collect();
        let starts: HashSet<Mark> = looks.iter().map(|look| mark(root, &look.path, look.info)).collect();
        let mut reached = HashSet::<Mark>::new();
        // Each trail is in order, but a path's steps may go from one to another and back.
        loop {
            let known = reached.len();
            for trail in &trails {
                for [from, to] in trail.as_chunks::<8>().0.as_chunks::<2>().0 {
                    if starts.contains(from) || reached.contains(from) {
                        reached.insert(*to);
                    }
                }
            }
            if reached.len() == known {
                break;
            }
        }
        let mut disk = Disk::new(root);
        looks.iter().all(|look| disk.info(&look.path).is_ok_and(|now| reached.contains(&mark(root, &look.path, now))))
    }
}

fn mark(root: &Path, path: &str, info: Option<Info>) -> Mark {
    let mut hasher = DefaultHasher::new();
    fold(&root.join(path).to_string_lossy()).hash(&mut hasher);
    match info {
        None => "absent".hash(&mut hasher),
        Some(Info { kind: Kind::Dir, .. }) => "directory".hash(&mut hasher),
        // Not the status time, which the commit's own renames and links move.
        Some(Info { stamp, ownership, .. }) => {
            (stamp.inode, stamp.size, stamp.modified, ownership.mode).hash(&mut hasher)
        }
    }
    hasher.finish().to_le_bytes()
}

fn read_whole_steps(file: &File) -> io::Result<Vec<u8>> {
    let length = file.metadata()?.len() as usize;
    os::read_exactly_at(file, 0, length - length % STEP_BYTES)
}

fn append(mut file: &File, steps: &[u8]) -> io::Result<()> {
    let length = file.metadata()?.len() as usize;
    // A full disk may have left part of a step.
    if length > 2 * STEPS_KEPT * STEP_BYTES || !length.is_multiple_of(STEP_BYTES) {
        let old = read_whole_steps(file)?;
        file.set_len(0)?;
        file.write_all(&old[old.len().saturating_sub(STEPS_KEPT * STEP_BYTES)..])?;
    }
    file.write_all(steps)
}
