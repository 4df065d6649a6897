//! What a call changes: for each path, what was there and what will be.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::Rules;
use super::disk::{Disk, Info, Kind, if_reachable};
use super::path::fold;
use super::rules::{Denial, Need};
use crate::base::digest::Digest;
use crate::base::ledger::{Action, Ledger};
use crate::base::os::Errno;
use crate::base::text::one_line;

/// What is at a path. `B` is a file's content, or where to find it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum PathState<B = Bytes> {
    Absent,
    /// No mode means the default for a new one.
    Dir {
        mode: Option<u32>,
    },
    File {
        bytes: B,
        mode: Option<u32>,
    },
    Link {
        target: String,
    },
}

impl<B> PathState<B> {
    pub fn is_dir(&self) -> bool {
        matches!(self, Self::Dir { .. })
    }

    /// A file or a link: something that one rename puts in place.
    pub fn is_leaf(&self) -> bool {
        matches!(self, Self::File { .. } | Self::Link { .. })
    }

    pub fn map_bytes<C>(&self, convert: impl FnOnce(&B) -> C) -> PathState<C> {
        match self {
            Self::Absent => PathState::Absent,
            Self::Dir { mode } => PathState::Dir { mode: *mode },
            Self::File { bytes, mode } => PathState::File { bytes: convert(bytes), mode: *mode },
            Self::Link { target } => PathState::Link { target: target.clone() },
        }
    }
}

impl PathState {
    /// Reads what `info` describes. A file that has grown since is read only far enough to differ.
    pub fn read(disk: &mut Disk, path: &str, info: Option<Info>) -> io::Result<Self> {
        let Some(info) = info else { return Ok(Self::Absent) };
        Ok(match info.kind {
            Kind::Dir => Self::Dir { mode: Some(info.ownership.mode) },
            Kind::Link => Self::Link { target: disk.read_link(path)? },
            Kind::Other => return Err(Errno::EXIST.into()),
            Kind::File => {
                let mut bytes = Vec::with_capacity(info.stamp.size as usize + 1);
                disk.open(path)?.0.take(info.stamp.size + 1).read_to_end(&mut bytes)?;
                Self::File { bytes: bytes.into(), mode: Some(info.ownership.mode & 0o777) }
            }
        })
    }

    /// Whether this is what `info` describes, modes aside.
    pub fn is_on_disk(&self, disk: &mut Disk, path: &str, info: Option<Info>) -> io::Result<bool> {
        Ok(match (self, info.map(|info| (info.kind, info.stamp.size))) {
            (Self::Absent, None) | (Self::Dir { .. }, Some((Kind::Dir, _))) => true,
            (Self::Link { target }, Some((Kind::Link, _))) => *target == disk.read_link(path)?,
            (Self::File { bytes, .. }, Some((Kind::File, size))) if size == bytes.len() as u64 => {
                if_reachable(Self::read(disk, path, info))?.is_some_and(|found| found.bytes() == Some(bytes))
            }
            _ => false,
        })
    }

    /// Equality, modes aside.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Dir { .. }, Self::Dir { .. }) => true,
            (Self::File { bytes, .. }, Self::File { bytes: others, .. }) => bytes == others,
            _ => self == other,
        }
    }

    pub fn bytes(&self) -> Option<&Bytes> {
        if let Self::File { bytes, .. } = self { Some(bytes) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Change {
    pub path: String,
    pub before: PathState,
    pub after: PathState,
    /// How `before` looked when it was read.
    pub info: Option<Info>,
    /// Whether `info` was too fresh then to vouch for the content.
    pub was_unsettled: bool,
    /// `after` is this file, unchanged, so it can keep its identity and times.
    pub moved_from: Option<String>,
    pub modified: Option<SystemTime>,
    /// The tool whose grants it needs. A person's undo has none.
    pub tool: Option<Arc<str>>,
    /// For a new path, a removed one that some disks take for the same, as when `a.txt` becomes `A.txt`.
    pub respells: Option<String>,
}

impl Change {
    pub fn new(path: &str, before: PathState, info: Option<Info>, after: PathState) -> Self {
        let was_unsettled = info.is_some_and(|info| !info.stamp.is_settled());
        Self {
            path: path.into(),
            before,
            after,
            info,
            was_unsettled,
            moved_from: None,
            modified: None,
            tool: None,
            respells: None,
        }
    }

    pub fn does_anything(&self) -> bool {
        !(self.before.is_dir() && self.after.is_dir()) && (self.before != self.after || self.modified.is_some())
    }
}

/// The changes of one call, ordered so that a directory comes before what is in it.
#[derive(Clone, Debug, Default)]
pub struct ChangeSet {
    pub(super) changes: Vec<Change>,
}

impl ChangeSet {
    pub(super) fn new(mut changes: Vec<Change>) -> Self {
        let removed = changes.iter().filter(|change| change.after == PathState::Absent);
        let removed: HashMap<String, String> =
            removed.map(|change| (fold(&change.path).into(), change.path.clone())).collect();
        if !removed.is_empty() {
            for change in changes.iter_mut().filter(|change| change.before == PathState::Absent) {
                change.respells = removed.get(&*fold(&change.path)).cloned();
            }
        }
        Self { changes }
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn summary(&self) -> Vec<FileChange> {
        self.changes.iter().map(|change| FileChange::new(&change.path, &change.before, &change.after)).collect()
    }

    /// The same for the same changes to the same contents, whenever they were made.
    pub(crate) fn digest(&self) -> Digest {
        let state = |state: &PathState| state.map_bytes(|bytes| Digest::of(bytes));
        let all: Vec<_> =
            self.changes.iter().map(|change| (&change.path, state(&change.before), state(&change.after))).collect();
        Digest::of(serde_json::json!(all).to_string())
    }

    /// Applies each tool's rules once more, since a grant may have been revoked while the call ran.
    pub(crate) fn check(&self, rules_by_tool: &[(&str, Rules)], ledger: &Ledger) {
        for Change { path, before, after, tool, .. } in &self.changes {
            let need = if *before == PathState::Absent && after.is_dir() { Need::MakeDir } else { Need::Write };
            let verdict = match rules_by_tool.iter().find(|(name, _)| Some(*name) == tool.as_deref()) {
                Some((_, rules)) => rules.check(path, need),
                None => Err(Denial::NotGranted),
            };
            if let Err(denial) = verdict {
                ledger.refuse(Action::Write, path, denial.reason(), denial.kind());
            }
        }
    }
}

/// One path that a call changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileChange {
    /// Relative to the workspace. A directory's ends with `/`.
    pub path: String,
    pub change: ChangeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

impl FileChange {
    pub(super) fn new<B>(path: &str, before: &PathState<B>, after: &PathState<B>) -> Self {
        let (change, subject) = match (before, after) {
            (PathState::Absent, _) => (ChangeKind::Created, after),
            (_, PathState::Absent) => (ChangeKind::Deleted, before),
            _ => (ChangeKind::Modified, after),
        };
        Self { path: format!("{path}{}", if subject.is_dir() { "/" } else { "" }), change }
    }
}

impl fmt::Display for FileChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.change {
            ChangeKind::Created => "created",
            ChangeKind::Modified => "modified",
            ChangeKind::Deleted => "deleted",
        };
        write!(f, "{verb} {}", one_line(&self.path, 300))
    }
}
