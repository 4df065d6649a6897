//! Where the person stands: which project they mean, and what the paths that they type are relative to.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use toolcell::{Operator, Options, Places, in_same_checkout, nearest_project};

use super::Usage;
use super::terminal::{ask, can_ask, say};

#[derive(clap::Args)]
#[command(next_help_heading = "Places")]
pub struct Named {
    /// The directory that holds tools/ and toolcell.toml [default: the nearest at or above this one]
    #[arg(long, global = true, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The files that tools work on [default: the project]
    #[arg(long, global = true, value_name = "DIR")]
    workspace: Option<PathBuf>,
}

impl Named {
    /// A client in a worktree may have the main checkout's config, which names that one's folders.
    pub fn follow_client_into_worktree(&mut self) {
        for dir in self.project.iter_mut().chain(&mut self.workspace).filter(|dir| dir.is_absolute()) {
            if let Some(same) = in_same_checkout(dir, Path::new(".")) {
                *dir = same;
            }
        }
    }

    pub fn options(&self) -> Options {
        let options = Options::new(self.project.clone().unwrap_or_else(|| nearest_project(Path::new("."))));
        match &self.workspace {
            Some(workspace) => options.workspace(workspace),
            None => options,
        }
    }

    pub fn user_options(&self) -> Result<Options, Usage> {
        if self.project.is_some() || self.workspace.is_some() {
            return Err(Usage("--user is for every project, so it takes no --project or --workspace".into()));
        }
        Ok(Options::for_user_tools())
    }

    pub fn here<'a>(&self, places: &'a Places) -> Here<'a> {
        let current = env::current_dir().ok().filter(|_| self.project.is_none() && self.workspace.is_none());
        let subfolder = current.and_then(|dir| Some(places.within_workspace(&dir)?.to_path_buf()));
        Here { places, subfolder: subfolder.unwrap_or_default() }
    }
}

pub struct Here<'a> {
    places: &'a Places,
    /// Empty unless the project was found above the current directory.
    subfolder: PathBuf,
}

impl Here<'_> {
    /// A typed path, relative to the workspace. Shells complete absolute paths, so one inside it is taken too.
    pub fn in_workspace(&self, typed: &str) -> String {
        let path = match self.places.within_workspace(Path::new(typed)) {
            Some(inside) => inside.to_path_buf(),
            None if self.subfolder.as_os_str().is_empty() || typed.is_empty() || typed.starts_with(['/', '~']) => {
                return typed.into();
            }
            None => {
                let (mut dir, mut rest) = (self.subfolder.clone(), Path::new(typed));
                while let Ok(below) = rest.strip_prefix("..")
                    && dir.pop()
                {
                    rest = below;
                }
                dir.join(rest).components().collect()
            }
        };
        if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy().into() }
    }
}

/// Offers a project that was moved what it had before. Without a terminal it can only say so.
pub fn offer_former_data(operator: &Operator) -> Result<()> {
    let Some(former) = operator.former_places() else { return Ok(()) };
    let (old, new) = (former.project.display(), operator.project().places().project.display());
    if !can_ask() {
        say(format!("note: if this project was {old}, run `toolcell list` in a terminal to get its approvals back"));
        return Ok(());
    }
    match ask(&format!("{old} is gone.\nIs {new} that project, and should it get its approvals, secrets and history?"))
    {
        Some(true) => operator.take_over(&former)?,
        Some(false) => operator.start_afresh()?,
        None => {}
    }
    Ok(())
}
