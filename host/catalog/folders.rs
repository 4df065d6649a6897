//! The folders that tools come from, and which of them gives each name.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Problem;
use crate::base::files::{Stamp, if_present};
use crate::base::home::{Places, TOOLS_DIR};

pub struct Folders {
    /// The tools that the person has in every project. They come first, so that no project can stand in for one.
    user: Option<PathBuf>,
    pub own: PathBuf,
    /// For a linked worktree, which lacks the files that Git ignores.
    main: Option<PathBuf>,
}

impl Folders {
    pub fn new(places: &Places) -> Self {
        Self {
            user: places.user().map(|user| user.tools()),
            own: places.tools(),
            main: places.in_main_checkout().map(|main| main.tools()),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.user.iter().chain([&self.own]).chain(&self.main)
    }

    /// The file with this stem, and its stamp if there is one.
    pub fn locate(&self, stem: &str) -> (PathBuf, Option<Stamp>) {
        let file = [stem, ".wasm"].concat();
        for dir in self.all() {
            let path = dir.join(&file);
            if let Some(stamp) = Stamp::at(&path) {
                return (path, Some(stamp));
            }
        }
        (self.own.join(file), None)
    }

    pub fn user_files(&self) -> Vec<OsString> {
        self.user.iter().flat_map(|dir| files_in(dir).unwrap_or_default()).collect()
    }

    /// The names in the project's folders, and why its own cannot be read if it cannot.
    pub fn project_files(&self) -> (Vec<OsString>, Option<Problem>) {
        let own = files_in(&self.own);
        let unreadable = own.as_ref().err().map(|error| Problem {
            file: TOOLS_DIR.into(),
            message: format!("it cannot be read ({error}); make it a readable folder"),
        });
        let inherited = self.main.iter().flat_map(|dir| files_in(dir).unwrap_or_default());
        let files: BTreeSet<OsString> = own.unwrap_or_default().into_iter().chain(inherited).collect();
        (files.into_iter().collect(), unreadable)
    }
}

fn files_in(dir: &Path) -> std::io::Result<Vec<OsString>> {
    let entries = if_present(std::fs::read_dir(dir))?;
    Ok(entries.into_iter().flatten().flatten().map(|entry| entry.file_name()).collect())
}
