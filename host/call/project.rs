//! An open project.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::conversation::Conversations;
use super::run::Run;
use super::terms::Terms;
use super::{Asking, Call, Hook, Outcome, Step};
use crate::base::error::Result;
use crate::base::home::Places;
use crate::catalog::Catalog;
use crate::history::History;
use crate::network::Network;
use crate::policy::Policy;
use crate::sandbox::Sandbox;
use crate::workspace::Workspace;

/// How to open a project.
#[derive(Clone)]
#[must_use]
pub struct Options {
    project: PathBuf,
    workspace: Option<PathBuf>,
    home: Option<PathBuf>,
    compiler: Option<PathBuf>,
    hooks: Vec<Arc<dyn Hook>>,
}

impl Options {
    /// `project` is the directory that holds `tools/` and `toolcell.toml`.
    pub fn new(project: impl Into<PathBuf>) -> Self {
        Self { project: project.into(), workspace: None, home: None, compiler: None, hooks: Vec::new() }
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

    /// A `toolcell` binary of the same version to compile tools with. The default is this program,
    /// if it has called [`serve_as_compiler`](crate::serve_as_compiler).
    pub fn compiler(self, program: impl Into<PathBuf>) -> Self {
        Self { compiler: Some(program.into()), ..self }
    }

    pub fn hook(mut self, hook: impl Hook) -> Self {
        self.hooks.push(Arc::new(hook));
        self
    }

    /// Also settles a commit that an earlier process left unfinished.
    pub fn open(self) -> Result<Project> {
        let places = Places::find(&self.project, self.workspace.as_deref(), self.home.as_deref())?;
        let workspace = Arc::new(Workspace::new(&places));
        workspace.journal.recover()?;
        let policy = Arc::new(Policy::new(&places));
        Ok(Project(Arc::new(Parts {
            sandbox: Sandbox::shared()?,
            catalog: Arc::new(Catalog::new(&places, policy.clone(), self.compiler)?),
            history: History::new(&places, workspace.clone()),
            network: Arc::default(),
            conversations: Conversations::default(),
            terms: Mutex::default(),
            hooks: self.hooks,
            places,
            policy,
            workspace,
        })))
    }
}

/// A folder of tools, with the workspace that they work on. Clones share everything.
///
/// Its async methods need a tokio runtime with I/O and time enabled.
#[derive(Clone)]
pub struct Project(pub(super) Arc<Parts>);

pub(super) struct Parts {
    pub places: Places,
    pub sandbox: &'static Sandbox,
    pub policy: Arc<Policy>,
    pub catalog: Arc<Catalog>,
    pub workspace: Arc<Workspace>,
    pub network: Arc<Network>,
    pub history: History,
    pub conversations: Conversations,
    /// By tool name, each good for one tool and one snapshot of the policy.
    pub terms: Mutex<HashMap<String, Arc<Terms>>>,
    pub hooks: Vec<Arc<dyn Hook>>,
}

impl Project {
    /// Opens a project with the default [`Options`].
    pub fn open(dir: impl Into<PathBuf>) -> Result<Self> {
        Options::new(dir).open()
    }

    pub fn places(&self) -> &Places {
        &self.0.places
    }

    /// Calls a tool, with nobody to ask.
    pub async fn call(&self, call: Call) -> Outcome {
        match self.start(call.asking(Asking::Nothing)).await {
            Step::Done(outcome) => *outcome,
            Step::Ask(_) => unreachable!("a call that may ask nothing is refused instead"),
        }
    }

    /// Calls a tool, and pauses with a question wherever [`Call::asking`] allows one.
    pub async fn start(&self, call: Call) -> Step {
        Run::new(self.clone(), call).proceed().await
    }
}
