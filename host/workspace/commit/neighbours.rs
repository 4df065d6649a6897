//! Finds the other journals that can change this one's files: those of other projects in the same
//! workspace, and those of folders above and below it, under whatever name they had then.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Journal;
use crate::base::error::{Error, Result};
use crate::base::files::{DirId, Stamp, from_versioned_json, paths_in, read_text, save_json};
use crate::base::home::path_key;

/// Says which folder a journal is for.
#[derive(Serialize, Deserialize)]
struct Registration {
    /// Only compared and searched for, so a name that is not UTF-8 is told by `id` alone.
    workspace: String,
    id: DirId,
}

impl Registration {
    fn read(path: &Path) -> Option<Self> {
        from_versioned_json(&read_text(path, 1 << 20).ok()??, path).ok()
    }
}

#[derive(Default)]
pub(super) struct Known(Mutex<Option<Arc<Survey>>>);

struct Survey {
    /// Of the directory that holds the registrations.
    stamp: Option<Stamp>,
    own_id: Option<DirId>,
    neighbours: Arc<[Journal]>,
}

impl Journal {
    pub(super) fn neighbours(&self) -> Arc<[Self]> {
        self.survey().neighbours.clone()
    }

    /// Which directory the workspace was when this journal registered.
    pub(super) fn registered_id(&self) -> Option<DirId> {
        self.survey().own_id
    }

    pub(super) fn register(&self) -> Result<DirId> {
        let missing = || Error::NotFound(format!("the workspace {} is gone", self.root.display()));
        let id = DirId::at(&self.root).ok_or_else(missing)?;
        save_json(
            &self.dir.with_extension("json"),
            &Registration { workspace: self.root.to_string_lossy().into(), id },
        )?;
        Ok(id)
    }

    /// The workspace, unless it was renamed after a crash and another folder took its place.
    pub(super) fn root_of_pending(&self) -> PathBuf {
        let replaced = self.registered_id().filter(|id| !id.is_at(&self.root));
        let renamed = replaced.and_then(|id| paths_in(self.root.parent()?).find(|sibling| id.is_at(sibling)));
        renamed.unwrap_or_else(|| self.root.clone())
    }

    /// Whether the folder that the journal in `dir` is for has been deleted, as far as its path tells.
    pub(super) fn has_lost_its_workspace(dir: &Path) -> bool {
        Registration::read(&dir.with_extension("json")).is_some_and(|known| !Path::new(&known.workspace).exists())
    }

    fn survey(&self) -> Arc<Survey> {
        let stamp = Stamp::at(self.all_dir());
        let mut known = self.neighbours.0.lock();
        if let Some(survey) = known.as_ref().filter(|survey| survey.stamp == stamp) {
            return survey.clone();
        }
        let is_settled = stamp.is_none_or(|stamp| stamp.is_settled());
        let above: Vec<(DirId, &Path)> = self.root.ancestors().filter_map(|dir| Some((DirId::at(dir)?, dir))).collect();
        let shared_dirs: Vec<(PathBuf, &Path)> =
            self.root.ancestors().map(|root| (self.all_dir().join(path_key(root)), root)).collect();
        let (mut own_id, mut neighbours) = (None, Vec::new());
        for path in paths_in(self.all_dir()) {
            if let Some((_, root)) = shared_dirs.iter().find(|(dir, _)| *dir == path && path != self.dir) {
                neighbours.push(Self::at(root, path));
            } else if path.extension().is_some_and(|extension| extension == "json")
                && let Some(registration) = Registration::read(&path)
            {
                let dir = path.with_extension("");
                if dir == self.dir {
                    own_id = Some(registration.id);
                } else if let Some(root) = self.overlapping_root(&registration, &dir, &above) {
                    neighbours.push(Self::at(&root, dir));
                }
            }
        }
        let survey = Arc::new(Survey { stamp, own_id, neighbours: neighbours.into() });
        *known = is_settled.then(|| survey.clone());
        survey
    }

    /// Where another journal's workspace is now, if it overlaps this one. It touches no path outside this
    /// workspace and the folders `above` it, since any other may be on a disk that hangs.
    fn overlapping_root(&self, other: &Registration, dir: &Path, above: &[(DirId, &Path)]) -> Option<PathBuf> {
        let workspace = Path::new(&other.workspace);
        if let Some((_, root)) = above.iter().find(|(id, _)| *id == other.id) {
            return Some(root.into());
        }
        if workspace.starts_with(&self.root) || self.root.starts_with(workspace) {
            return Some(workspace.into());
        }
        if !dir.join("pending").exists() {
            return None;
        }
        // It may be a folder of this workspace, which has been renamed as a whole.
        let endings = workspace.ancestors().filter_map(|top| workspace.strip_prefix(top).ok());
        endings.map(|ending| self.root.join(ending)).find(|candidate| other.id.is_at(candidate))
    }
}
