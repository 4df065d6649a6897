//! Finds the approvals and secrets of a project that has been moved, and brings them along.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Policy;
use super::store::approval_files;
use super::stores::STORES_DIR;
use crate::base::error::{During, Result};
use crate::base::files::{DirId, if_present, load_json, paths_in, save_json};
use crate::base::home::Places;
use crate::base::repository::carried_over;

const WHEREABOUTS_FILE: &str = "project.json";

/// Says which folder a project's data is for.
#[derive(Default, Serialize, Deserialize)]
struct Whereabouts {
    project: PathBuf,
    id: Option<DirId>,
}

impl Policy {
    /// Worktrees come and go under the same path, and what was approved in one is not meant for the next.
    pub fn forget_removed_worktree(&self) -> Result<()> {
        if self.main.is_none() {
            return Ok(());
        }
        let path = self.dir().join(WHEREABOUTS_FILE);
        if load_json::<Whereabouts>(&path)?.id.is_none_or(|id| id.is_at(&self.places.project)) {
            return Ok(());
        }
        let _lock = self.lock()?;
        for file in approval_files(self.dir()).chain([path]) {
            if_present(fs::remove_file(&file)).during("remove", &file)?;
        }
        Ok(())
    }

    /// For data that an earlier release stored without saying where its project is.
    pub fn note_whereabouts_if_in_use(&self) -> Result<()> {
        if self.is_in_use() { self.note_whereabouts() } else { Ok(()) }
    }

    pub(super) fn note_whereabouts(&self) -> Result<()> {
        let path = self.dir().join(WHEREABOUTS_FILE);
        // JSON cannot hold a name that is not UTF-8.
        if path.exists() || self.places.project.to_str().is_none() {
            return Ok(());
        }
        save_json(&path, &Whereabouts { project: self.places.project.clone(), id: DirId::at(&self.places.project) })
    }

    fn is_in_use(&self) -> bool {
        self.secrets_path.exists() || approval_files(self.dir()).next().is_some()
    }

    /// Where this project seems to have been: a folder that is gone, and that was this very one or had its name.
    pub fn former_places(&self) -> Option<Places> {
        if self.main.is_some() || self.is_in_use() {
            return None;
        }
        let Places { project, workspace, .. } = &self.places;
        let all = paths_in(&self.places.all_projects_data());
        let known = all.filter_map(|dir| load_json::<Whereabouts>(&dir.join(WHEREABOUTS_FILE)).ok());
        let is_this_folder = |old: &Whereabouts| old.id.is_some_and(|id| id.is_at(project));
        let mut candidates: Vec<Whereabouts> =
            known.filter(|old| is_this_folder(old) || old.project.file_name() == project.file_name()).collect();
        candidates.sort_by_key(|old| !is_this_folder(old));
        candidates
            .into_iter()
            .filter(|old| is_gone(&old.project, project))
            .map(|old| self.places.at(old.project.clone(), carried_over(workspace, project, &old.project)))
            .find(|old| Self::alone(old).is_in_use())
    }

    /// Takes over all that was stored for the project at `old`.
    pub fn take_over(&self, old: &Places) -> Result<()> {
        let former = Self::alone(old);
        let _locks = (self.lock()?, former.lock()?);
        for from in paths_in(former.dir()).filter(|path| path.extension().is_some_and(|extension| extension == "json"))
        {
            let to = match from.file_name() {
                _ if from == former.approvals_path => self.approvals_path.clone(),
                Some(name) if name != WHEREABOUTS_FILE => self.dir().join(name),
                _ => continue,
            };
            fs::rename(&from, to).during("move", &from)?;
        }
        let stores = former.dir().join(STORES_DIR);
        if_present(fs::rename(&stores, self.dir().join(STORES_DIR))).during("move", &stores)?;
        self.carry_builds_over(&old.project)
    }

    /// Keeps [`Self::former_places`] from finding any.
    pub fn start_afresh(&self) -> Result<()> {
        let _lock = self.lock()?;
        save_json(&self.approvals_path, &load_json::<super::approvals::Approvals>(&self.approvals_path)?)
    }
}

/// A link that was left behind, and leads here, is no project of its own.
fn is_gone(old: &Path, new: &Path) -> bool {
    old != new && (old.try_exists().is_ok_and(|exists| !exists) || old.canonicalize().is_ok_and(|real| real == new))
}
