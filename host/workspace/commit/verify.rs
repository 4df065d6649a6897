//! Checks, under the lock, that each path is still as it was read.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use crate::workspace::changes::{Change, ChangeSet, PathState};
use crate::workspace::conflict::{Look, NotCommitted, io_failure};
use crate::workspace::databases;
use crate::workspace::disk::{Disk, Info, Kind};
use crate::workspace::path::{self, fold};

/// Also drops the new directories that someone else has made meanwhile.
pub fn verify(root: &Path, changes: &mut ChangeSet) -> Result<(), NotCommitted> {
    let mut disk = Disk::new(root);
    let changed: HashSet<String> = changes.changes.iter().map(|change| fold(&change.path).into()).collect();
    let mut outdated = Vec::new();
    // A disk that ignores case shows the old file at a respelled path. Its rename fails if anything else is there.
    for change in changes.changes.iter_mut().filter(|change| change.respells.is_none()) {
        let found = outdated_looks(&mut disk, change, &changed);
        outdated.extend(found.map_err(io_failure(&change.path))?);
    }
    changes.changes.retain(Change::does_anything);
    if !outdated.is_empty() {
        return Err(NotCommitted::Outdated(outdated));
    }
    let is_changed = |path: &str| changed.contains(&*fold(path));
    Ok(changes.changes.iter().try_for_each(|change| databases::require_closed(root, change, is_changed))?)
}

fn outdated_looks(disk: &mut Disk, change: &mut Change, changed: &HashSet<String>) -> io::Result<Vec<Look>> {
    let path = &change.path;
    let info = disk.info(path)?;
    let is_dir = info.is_some_and(|info| info.kind == Kind::Dir);
    if change.after.is_dir() && is_dir {
        change.before = change.after.clone();
        return Ok(Vec::new());
    }
    if change.before.is_dir() && is_dir {
        let children = disk.list(path)?.into_iter().map(|(name, _)| path::join(path, &name));
        let added = children.filter(|child| !changed.contains(&*fold(child)));
        return Ok(added.map(|path| Look { path, info: None }).collect());
    }
    if info != change.info || (change.was_unsettled && !change.before.is_on_disk(disk, path, info)?) {
        return Ok(vec![Look { path: path.clone(), info: change.info }]);
    }
    let parent = path::split(path).0;
    let needs_parent = change.before == PathState::Absent && !changed.contains(&*fold(parent));
    if needs_parent && disk.dir(parent).is_err() && disk.info(parent)?.is_none() {
        return Ok(vec![Look { path: parent.into(), info: Some(Info { kind: Kind::Dir, ..Info::SOME_FILE }) }]);
    }
    Ok(Vec::new())
}
