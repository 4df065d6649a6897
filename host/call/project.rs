//! An open project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use super::confirm::scrubbed_diff;
use super::conversation::Conversations;
use super::keeping::Keeper;
use super::path;
use super::prepared::Prepared;
use super::received::Received;
use super::storing::Stores;
use super::waiting::Waiting;
use super::{Asking, Call, Hook, Outcome, Step};
use crate::base::error::{Error, Result};
use crate::base::helper::Helper;
use crate::base::home::Places;
use crate::base::notices::Notices;
use crate::catalog::{Catalog, ToolFile};
use crate::history::History;
use crate::network::{Masks, Network};
use crate::policy::Policy;
use crate::sandbox::{Idler, Sandbox};
use crate::workspace::{Selection, Workspace};

/// How to open a project.
#[derive(Clone)]
#[must_use]
pub struct Options {
    /// `None` for the tools that the person has in every project.
    project: Option<PathBuf>,
    workspace: Option<PathBuf>,
    home: Option<PathBuf>,
    compiler: Option<PathBuf>,
    notices: Notices,
    pub(super) hooks: Vec<Arc<dyn Hook>>,
}

impl Options {
    /// `project` is the directory that holds `tools/` and `toolcell.toml`.
    pub fn new(project: impl Into<PathBuf>) -> Self {
        Self { project: Some(project.into()), ..Self::for_user_tools() }
    }

    /// For installing the tools, and keeping the secrets, that the person has in every project.
    pub fn for_user_tools() -> Self {
        Self {
            project: None,
            workspace: None,
            home: None,
            compiler: None,
            notices: Notices::default(),
            hooks: Vec::new(),
        }
    }

    /// The files that tools work on. The default is the project, unless that is `/` or the home directory.
    pub fn workspace(self, dir: impl Into<PathBuf>) -> Self {
        Self { workspace: Some(dir.into()), ..self }
    }

    /// Where approvals, secrets, history and compiled code are kept. The default is `TOOLCELL_HOME`,
    /// or else the platform's usual directories.
    pub fn home(self, dir: impl Into<PathBuf>) -> Self {
        Self { home: Some(dir.into()), ..self }
    }

    /// A `toolcell` binary of the same version to compile tools and watch over commands with. The default is this program,
    /// if it has called [`serve_as_compiler`](crate::serve_as_compiler).
    pub fn compiler(self, program: impl Into<PathBuf>) -> Self {
        Self { compiler: Some(program.into()), ..self }
    }

    /// Receives what a person should know and no result says, such as a broken file or a build's progress.
    /// The text may be a stranger's: pass it through [`printable`](crate::text::printable) for a terminal.
    pub fn on_notice(self, receiver: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { notices: Notices::to(receiver), ..self }
    }

    pub fn hook(mut self, hook: impl Hook) -> Self {
        self.hooks.push(Arc::new(hook));
        self
    }

    /// Also settles a commit that an earlier process left unfinished.
    pub fn open(self) -> Result<Project> {
        let places = match &self.project {
            Some(project) => Places::find(project, self.workspace.as_deref(), self.home.as_deref())?,
            None => Places::of_user(self.home.as_deref())?,
        };
        self.open_at(places)
    }

    fn open_at(self, places: Places) -> Result<Project> {
        let workspace = Arc::new(Workspace::new(&places));
        // If this fails or would wait, each use of the workspace tries again. Revoking must still work.
        let _ = workspace.journal.recover_unless(&|| true);
        let policy = Arc::new(Policy::new(&places));
        policy.forget_removed_worktree()?;
        // Without this note, only a later move goes unrecognised.
        let _ = policy.note_whereabouts_if_in_use();
        let helper = Helper::new(self.compiler.clone());
        let parts = Arc::new(Parts {
            sandbox: Sandbox::shared()?,
            catalog: Arc::new(Catalog::new(&places, policy.clone(), helper.clone())?),
            helper,
            history: History::new(&places, workspace.clone(), self.notices.clone()),
            network: Arc::default(),
            conversations: Conversations::default(),
            keeper: Keeper::default(),
            stores: Stores::default(),
            waiting: Waiting::open(&places),
            prepared: Mutex::default(),
            committing: RwLock::default(),
            options: self,
            places,
            policy,
            workspace,
        });
        parts.history.expire_if_due();
        parts.sandbox.tell_when_idle(Arc::<Parts>::downgrade(&parts));
        Ok(Project(parts))
    }
}

/// A folder of tools, with the workspace that they work on. Clones share everything.
///
/// It is safe to put behind a model. What only a person may do is in [`Operator`](crate::Operator).
///
/// Its async methods need a tokio runtime with I/O and time enabled.
#[derive(Clone)]
pub struct Project(pub(super) Arc<Parts>);

pub(crate) struct Parts {
    pub places: Places,
    pub helper: Helper,
    pub sandbox: &'static Sandbox,
    pub policy: Arc<Policy>,
    pub catalog: Arc<Catalog>,
    pub workspace: Arc<Workspace>,
    pub network: Arc<Network>,
    pub history: History,
    pub waiting: Arc<Waiting>,
    pub(super) conversations: Conversations,
    pub(super) keeper: Keeper,
    pub(super) stores: Stores,
    /// By tool name, each good for one tool and one snapshot of the policy.
    pub(super) prepared: Mutex<HashMap<String, Arc<Prepared>>>,
    /// Read-locked by each commit, from its start to its record.
    pub committing: RwLock<()>,
    pub options: Options,
}

impl Idler for Parts {
    fn drop_programs(&self) {
        self.prepared.lock().clear();
        for tool in self.catalog.contents().0.iter().filter(|tool| !self.keeper.holds(&tool.stem)) {
            tool.unload();
        }
    }
}

impl Project {
    /// Opens a project with the default [`Options`].
    pub fn open(dir: impl Into<PathBuf>) -> Result<Self> {
        Options::new(dir).open()
    }

    pub fn places(&self) -> &Places {
        &self.0.places
    }

    /// Returns once no commit is under way, so that a process can exit without cutting one short.
    pub fn wait_for_commits(&self) {
        drop(self.0.committing.write());
    }

    /// An empty project within `dir`, that shares nothing with this one but compiled code.
    pub(crate) fn scratch(&self, dir: &Path) -> Result<Self> {
        self.0.options.clone().open_at(self.0.places.scratch(dir)?)
    }

    /// Another project of the same person, such as this one in another checkout.
    pub(crate) fn beside(&self, project: &Path, workspace: &Path) -> Result<Self> {
        Options { project: Some(project.into()), ..self.0.options.clone() }.workspace(workspace).open()
    }

    /// Writes out the calls recorded so far. Dropping the last clone of a project does so too.
    pub fn flush_history(&self) {
        self.0.history.flush();
    }

    /// What a call changed, without the secrets that its files may hold.
    pub(crate) fn scrubbed_diff(&self, id: &str) -> Result<String> {
        let (_, changes) = self.0.history.journal()?.changes(&Selection::ids([id]))?;
        Ok(scrubbed_diff(&changes, &Masks::new(self.0.network.scrubber(&self.0.policy.current()))))
    }

    pub(crate) fn notices(&self) -> &Notices {
        &self.0.options.notices
    }

    pub(crate) fn parts(&self) -> &Parts {
        &self.0
    }

    pub(crate) fn policy(&self) -> &Policy {
        &self.0.policy
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    /// Compiles a file that is about to become a tool.
    pub(crate) async fn check_built(&self, name: &str, path: &Path) -> Result<Arc<ToolFile>> {
        let checked = self.0.catalog.check(name, path, None).await;
        checked.map_err(|cause| Error::BadComponent(format!("{name} was built, but is not installed: {cause}")))
    }

    /// Calls a tool, with nobody to ask.
    pub async fn call(&self, call: Call) -> Outcome {
        match self.start(call.asking(Asking::Nothing)).await {
            Step::Done(outcome) => *outcome,
            Step::Ask(_) => unreachable!("a call that may ask nothing is refused or left waiting instead"),
        }
    }

    /// Calls a tool, and pauses with a question wherever [`Call::asking`] allows one.
    pub async fn start(&self, call: Call) -> Step {
        path::start(Received::new(self.clone(), call)).await
    }
}
