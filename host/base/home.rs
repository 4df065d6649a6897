//! Where a project is, and where toolcell keeps what must stay out of it.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::digest::Digest;
use super::error::{During, Error, Result};
use super::files::{create_private_dir, paths_in, resolve_existing};
use super::os;
use super::repository::{Checkout, carried_over};

pub const SETTINGS_FILE: &str = "toolcell.toml";
pub const TOOLS_DIR: &str = "tools";
/// `tools/NAME.lock.json` holds the packages that a server is built from.
pub const LOCK_ENDING: &str = ".lock.json";
const USER_DIR: &str = "user";
/// A folder in `tools/` that has one of these holds a tool's sources. The first found is its entry.
pub const TOOL_ENTRY_FILES: [&str; 10] = [
    "tool.yml",
    "Cargo.toml",
    "tool.ts",
    "tool.tsx",
    "tool.js",
    "tools.js",
    "tool.mts",
    PACKAGE_FILE,
    PYTHON_PROJECT_FILES[0],
    PYTHON_PROJECT_FILES[1],
];
pub const PYTHON_PROJECT_FILES: [&str; 2] = ["pyproject.toml", "requirements.txt"];
pub const PACKAGE_FILE: &str = "package.json";
/// Where conciv keeps its extensions, one in each file.
pub const EXTENSIONS_DIR: &str = "extensions";

/// The directories of one open project, all canonical.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Places {
    pub project: PathBuf,
    pub workspace: PathBuf,
    /// The workspace's other paths, through the links by which the person reached it.
    pub workspace_aliases: Vec<PathBuf>,
    /// Approvals, secrets and history.
    pub data: PathBuf,
    /// Compiled code, and anything else that can be made again.
    pub cache: PathBuf,
    /// Holds both of those, where they are not in the usual places.
    pub home: Option<PathBuf>,
    /// The Git checkout that the project is in.
    pub(crate) checkout: Option<Checkout>,
}

impl Places {
    pub(crate) fn find(project: &Path, workspace: Option<&Path>, home: Option<&Path>) -> Result<Self> {
        let named = [Some(project), workspace].into_iter().flatten().map(PathBuf::from).collect();
        let project = existing_dir(project, "open the project")?;
        let workspace = match workspace {
            Some(dir) => existing_dir(dir, "open the workspace")?,
            None => default_workspace(&project)?,
        };
        let home = named_home(home)?;
        let (data, cache) = own_dirs(home.as_deref())?;
        if let Some(home) = home.as_ref().filter(|home| home.starts_with(&project) || home.starts_with(&workspace)) {
            return Err(Error::Unsafe(format!(
                "TOOLCELL_HOME ({}) is inside the project or workspace, where a clone or a tool could plant \
                 approvals; choose a directory outside both",
                home.display()
            )));
        }
        let is_inside = |dir: &Path| resolve_existing(dir).is_ok_and(|dir| dir.starts_with(&project));
        if is_inside(&data) && !env::home_dir().is_some_and(|home| is_inside(&home)) {
            return Err(Error::Unsafe(format!(
                "{} is inside the project, where a clone could plant approvals; set XDG_DATA_HOME to a directory \
                 outside it",
                data.display()
            )));
        }
        let places = Self {
            checkout: Checkout::containing(&project),
            workspace_aliases: aliases_of(&workspace, named),
            project,
            workspace,
            data: private_dir(&data)?,
            cache: private_dir(&cache)?,
            home,
        };
        if places.workspace.starts_with(&places.data) || places.workspace.starts_with(&places.cache) {
            return Err(Error::Unsafe("the workspace is inside toolcell's own directories; choose another".into()));
        }
        Ok(places)
    }

    /// The project that holds the tools which the person has in every project.
    pub(crate) fn of_user(home: Option<&Path>) -> Result<Self> {
        let home = named_home(home)?;
        let (data, cache) = own_dirs(home.as_deref())?;
        let dir = private_dir(&private_dir(&data)?.join(USER_DIR))?;
        Ok(Self {
            project: dir.clone(),
            workspace: dir,
            workspace_aliases: Vec::new(),
            data: private_dir(&data)?,
            cache: private_dir(&cache)?,
            home,
            checkout: None,
        })
    }

    /// Other folders, for the same person.
    pub(crate) fn at(&self, project: PathBuf, workspace: PathBuf) -> Self {
        Self { project, workspace, workspace_aliases: Vec::new(), checkout: None, ..self.clone() }
    }

    /// [`Self::of_user`], which may not exist yet. `None` if this is it.
    pub(crate) fn user(&self) -> Option<Self> {
        let dir = self.data.join(USER_DIR);
        (dir != self.project).then(|| self.at(dir.clone(), dir))
    }

    /// Whether this is the project of [`Options::for_user_tools`](crate::Options::for_user_tools).
    pub fn holds_user_tools(&self) -> bool {
        self.user().is_none()
    }

    /// The same project in the main checkout, if this one is in a linked worktree.
    pub(crate) fn in_main_checkout(&self) -> Option<Self> {
        let checkout = self.checkout.as_ref().filter(|checkout| checkout.is_linked())?;
        Some(self.in_checkout(checkout, &checkout.main))
    }

    /// This project, and the same one in each other checkout of its repository.
    pub(crate) fn in_all_checkouts(&self) -> Vec<Self> {
        let Some(checkout) = &self.checkout else { return vec![self.clone()] };
        let roots = std::iter::once(checkout.main.clone()).chain(checkout.linked_roots());
        roots.map(|root| self.in_checkout(checkout, &root)).collect()
    }

    fn in_checkout(&self, own: &Checkout, root: &Path) -> Self {
        self.at(carried_over(&self.project, &own.root, root), carried_over(&self.workspace, &own.root, root))
    }

    /// A project, workspace and data of their own within `dir`, and the same compiled code.
    pub(crate) fn scratch(&self, dir: &Path) -> Result<Self> {
        create_private_dir(&dir.join("project").join(TOOLS_DIR))?;
        let [project, workspace, data] = ["project", "workspace", "data"].map(|name| private_dir(&dir.join(name)));
        Ok(Self {
            project: project?,
            workspace: workspace?,
            data: data?,
            cache: self.cache.clone(),
            home: None,
            workspace_aliases: Vec::new(),
            checkout: None,
        })
    }

    pub fn tools(&self) -> PathBuf {
        self.project.join(TOOLS_DIR)
    }

    /// A clone could have a link there, to have toolcell write or delete anywhere.
    pub(crate) fn tools_to_change(&self) -> Result<PathBuf> {
        if self.tools().is_symlink() {
            return Err(Error::Unsafe(format!(
                "{TOOLS_DIR}/ is a link, so nothing in it is changed; make it a folder"
            )));
        }
        Ok(self.tools())
    }

    pub fn settings(&self) -> PathBuf {
        self.project.join(SETTINGS_FILE)
    }

    /// `path` relative to the workspace, if it is an absolute path inside it.
    pub fn within_workspace<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        self.workspace_aliases.iter().chain([&self.workspace]).find_map(|root| path.strip_prefix(root).ok())
    }

    /// A file name that stands for this project in this workspace.
    pub(crate) fn key(&self) -> String {
        format!("{}-{}", path_key(&self.project), path_key(&self.workspace))
    }

    /// This user's private data about the project.
    pub(crate) fn project_data(&self) -> PathBuf {
        self.all_projects_data().join(path_key(&self.project))
    }

    pub(crate) fn all_projects_data(&self) -> PathBuf {
        self.data.join("projects")
    }
}

/// Whether the person has any tool in every project.
pub fn has_user_tools() -> bool {
    let dirs = named_home(None).and_then(|home| own_dirs(home.as_deref()));
    dirs.is_ok_and(|(data, _)| paths_in(&data.join(USER_DIR).join(TOOLS_DIR)).next().is_some())
}

fn named_home(home: Option<&Path>) -> Result<Option<PathBuf>> {
    let from_env = env::var_os("TOOLCELL_HOME").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    home.or(from_env.as_deref()).map(|home| resolve_existing(home).during("resolve", home)).transpose()
}

/// The data and the cache directory.
fn own_dirs(home: Option<&Path>) -> Result<(PathBuf, PathBuf)> {
    if let Some(home) = home {
        return Ok((home.join("data"), home.join("cache")));
    }
    let usual = etcetera::base_strategy::choose_native_strategy()
        .map_err(|_| Error::System("this user has no home directory; set TOOLCELL_HOME".into()))?;
    Ok((usual.data_dir().join("toolcell"), usual.cache_dir().join("toolcell")))
}

/// Looks for links in the paths that were `named`, in the shell's idea of the current directory, and in the home.
fn aliases_of(workspace: &Path, named: Vec<PathBuf>) -> Vec<PathBuf> {
    let shell_dir = env::var_os("PWD").map(PathBuf::from).unwrap_or_default();
    let named = named.iter().flat_map(|path| [std::path::absolute(path).ok(), Some(shell_dir.join(path))]);
    let mut aliases = Vec::new();
    for path in named.chain([env::home_dir()]).flatten().filter(|path| path.is_absolute()) {
        for dir in path.ancestors().filter(|dir| !dir.iter().any(|name| name == "..")) {
            let Ok(real) = dir.canonicalize() else { continue };
            if real == dir {
                break;
            }
            if let Ok(rest) = workspace.strip_prefix(real) {
                aliases.push(dir.join(rest).components().collect());
            }
        }
    }
    aliases.retain(|alias: &PathBuf| alias.to_str().is_some_and(|text| !text.contains('\n')));
    aliases.sort();
    aliases.dedup();
    aliases
}

/// A file name that stands for a directory.
pub fn path_key(path: &Path) -> String {
    Digest::of(path.as_os_str().as_encoded_bytes()).file_name()
}

fn existing_dir(path: &Path, action: &'static str) -> Result<PathBuf> {
    // The trailing dot makes a file fail as "not a directory".
    path.join(".").canonicalize().during(action, path)
}

/// Agent clients often start servers in `/` or the home directory, which nobody means to offer.
fn default_workspace(project: &Path) -> Result<PathBuf> {
    let home = env::home_dir().and_then(|home| home.canonicalize().ok());
    if project.parent().is_none() || home.as_deref() == Some(project) {
        return Err(Error::Unsafe(format!(
            "{} does not become the workspace by default; name a project with --project DIR, or a workspace \
             with --workspace DIR",
            project.display()
        )));
    }
    Ok(project.into())
}

/// Whoever can write these directories can approve tools and plant native code.
fn private_dir(path: &Path) -> Result<PathBuf> {
    create_private_dir(path)?;
    let metadata = path.metadata().during("open", path)?;
    if os::others_can_write(&metadata) {
        return Err(Error::Unsafe(format!(
            "{} can be written by other users; make it yours with mode 700, or set TOOLCELL_HOME",
            path.display()
        )));
    }
    path.canonicalize().during("open", path)
}
