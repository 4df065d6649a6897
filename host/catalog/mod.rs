//! The tools folder: which files are in it, and what each turns out to be.

mod cache;
mod compiler;
mod describe;
mod file;
mod folders;
mod functions;
#[cfg(test)]
mod fuzz;
mod load;
mod lookup;
mod names;
mod servers;
mod suite;
mod tool;
mod watch;
mod worker;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch::{Receiver, Sender, channel};
use tokio_util::task::AbortOnDropHandle;

pub use file::ToolFile;
pub use names::{check_name, entry_like, name_warning, require_no_twin};
pub use servers::{Servers, Variables};
pub(crate) use tool::Route;
pub use tool::{Ready, Tool};
pub use watch::Watcher;
pub use worker::compile_if_asked;

use crate::base::error::{During, Error, Result};
use crate::base::files::Stamp;
use crate::base::helper::Helper;
use crate::base::home::{Places, TOOLS_DIR};
use crate::policy::Policy;
use crate::sandbox::{Capabilities, Outlook, Unusable};
use folders::Folders;
use load::Loader;
use suite::Suite;

/// How long a failure that may pass is believed, so that a bad file is not compiled on every call.
const RETRY_AFTER: Duration = Duration::from_secs(5);

/// A file that gives no tool, or a setting that keeps one from running.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Relative to the project.
    pub file: String,
    /// The cause and the remedy.
    pub message: String,
}

type Loaded = Result<Arc<ToolFile>, Unusable>;

/// One version of one file, being loaded or done.
struct Slot {
    stamp: Option<Stamp>,
    result: Receiver<Option<(Loaded, Instant)>>,
    /// Listed in its place while it compiles, so that a replaced tool does not flicker.
    predecessor: Option<Arc<ToolFile>>,
    _task: AbortOnDropHandle<()>,
}

impl Slot {
    fn is_current(&self, stamp: Option<Stamp>, policy: &Policy) -> bool {
        let is_outdated = match &*self.result.borrow() {
            Some((Err(unusable), at)) => unusable.outlook != Outlook::Never && at.elapsed() > RETRY_AFTER,
            Some((Ok(file), _)) => {
                let listed_with = file.tools[0].shared.listed_with.as_ref();
                listed_with.is_some_and(|variables| variables != policy.current().variables(&file.stem))
            }
            None => false,
        };
        self.stamp == stamp && !is_outdated
    }

    fn listed(&self) -> Option<Loaded> {
        self.result.borrow().as_ref().map(|(loaded, _)| loaded.clone()).or_else(|| self.predecessor.clone().map(Ok))
    }

    async fn wait(&self) -> Loaded {
        let mut result = self.result.clone();
        let done = result.wait_for(Option::is_some).await.ok().and_then(|done| Some(done.as_ref()?.0.clone()));
        done.unwrap_or_else(|| Err(Unusable::for_now("loading it was interrupted; try again")))
    }
}

pub struct Catalog {
    folders: Folders,
    loader: Arc<Loader>,
    slots: Mutex<BTreeMap<String, Arc<Slot>>>,
    /// The usable stems, as of the last scan.
    stems: Mutex<Vec<String>>,
    /// Files that are refused for their name alone, as of the last scan.
    misnamed: Mutex<Vec<Problem>>,
    /// The project's files that give way to one of the person's own tools, as of the last scan.
    clashes: Mutex<Vec<Problem>>,
    changes: Sender<()>,
}

impl Catalog {
    pub fn new(places: &Places, policy: Arc<Policy>, helper: Helper) -> Result<Self> {
        Ok(Self {
            folders: Folders::new(places),
            loader: Arc::new(Loader::new(places, policy, helper)?),
            slots: Mutex::default(),
            stems: Mutex::default(),
            misnamed: Mutex::default(),
            clashes: Mutex::default(),
            changes: Sender::new(()),
        })
    }

    pub fn path(&self, stem: &str) -> PathBuf {
        self.folders.locate(stem).0
    }

    /// The person's own tool that a project's file with this stem would take a name from.
    fn user_tool_clashing<'a>(&self, stem: &str, user_stems: &'a [String]) -> Option<&'a String> {
        user_stems.iter().filter(|user| names::covers(user, stem)).find(|user| {
            let takes_a_name = |file: Arc<ToolFile>| file.tools.iter().any(|tool| names::covers(stem, &tool.name));
            user.eq_ignore_ascii_case(stem) || self.peek(user).is_none_or(takes_a_name)
        })
    }

    /// The usable names in the folders. Slots of files that are gone are dropped.
    fn scan(&self) -> Vec<String> {
        let (files, unreadable) = self.folders.project_files();
        let (project_stems, mut misnamed) = names::sort_out(&files);
        misnamed.extend(unreadable);
        let user_stems = names::sort_out(&self.folders.user_files()).0;
        let (mut names, mut clashes) = (user_stems.clone(), Vec::new());
        for stem in project_stems {
            match self.user_tool_clashing(&stem, &user_stems) {
                Some(user) => clashes.push(Problem {
                    file: file_of(&stem),
                    message: format!(
                        "it is not used, because its name clashes with {user}, which you have in every project; \
                         rename it, or run `toolcell remove --user {user}`"
                    ),
                }),
                None => names.push(stem),
            }
        }
        names.sort_unstable();
        *self.clashes.lock() = clashes;
        self.slots.lock().retain(|name, _| names.binary_search(name).is_ok());
        *self.misnamed.lock() = misnamed;
        self.stems.lock().clone_from(&names);
        names
    }

    /// The slot for the file as it is now. Loading starts if it has not.
    fn slot(&self, name: &str) -> Arc<Slot> {
        let (path, stamp) = self.folders.locate(name);
        let mut slots = self.slots.lock();
        let old = slots.get(name);
        if let Some(slot) = old.filter(|slot| slot.is_current(stamp, &self.loader.policy)) {
            return slot.clone();
        }
        let predecessor = old.and_then(|old| old.listed()?.ok());
        let (sender, result) = channel(None);
        let (loader, changes, own_name) = (self.loader.clone(), self.changes.clone(), name.to_owned());
        let task = tokio::spawn(async move {
            let loaded = loader.load(own_name, path, None, None).await;
            sender.send_replace(Some((loaded, Instant::now())));
            changes.send_replace(());
        });
        let slot = Arc::new(Slot { stamp, result, predecessor, _task: AbortOnDropHandle::new(task) });
        slots.insert(name.into(), slot.clone());
        slot
    }

    /// Starts loading every file that is new or changed. The future ends when all are loaded.
    pub fn refresh(&self) -> impl Future<Output = ()> + use<> {
        let slots: Vec<Arc<Slot>> = self.scan().iter().map(|name| self.slot(name)).collect();
        async move {
            for slot in slots {
                let _ = slot.wait().await;
            }
        }
    }

    /// What has been loaded so far.
    pub fn contents(&self) -> (Vec<Arc<Tool>>, Vec<Problem>) {
        let (mut tools, mut problems) = (Vec::new(), self.misnamed.lock().clone());
        problems.extend(self.clashes.lock().iter().cloned());
        let stems = self.stems.lock().clone();
        for (stem, slot) in self.slots.lock().iter() {
            let messages = match slot.listed() {
                Some(Ok(file)) => {
                    let (own, collisions) = file.tools_among(&stems);
                    tools.extend(own);
                    [file.notes.clone(), collisions].concat()
                }
                Some(Err(unusable)) => vec![unusable.message],
                None => continue,
            };
            problems.extend(messages.into_iter().map(|message| Problem { file: file_of(stem), message }));
        }
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        (tools, problems)
    }

    /// As of the last scan.
    pub fn has_file(&self, stem: &str) -> bool {
        self.slots.lock().contains_key(stem)
    }

    pub fn is_settled(&self) -> bool {
        self.slots.lock().values().all(|slot| slot.result.borrow().is_some())
    }

    /// Told whenever [`Self::contents`] may have changed.
    pub fn changes(&self) -> Receiver<()> {
        self.changes.subscribe()
    }

    /// Compiles and describes a file that is not in the folder yet. The error says what is wrong with it.
    pub async fn check(&self, name: &str, path: &Path, variables: Option<Variables>) -> Result<Arc<ToolFile>, String> {
        let loaded = self.loader.load(name.into(), path.into(), Some(u64::MAX), variables).await;
        loaded.map_err(|unusable| unusable.message)
    }

    pub fn servers(&self) -> &Servers {
        &self.loader.servers
    }

    /// Has the suite of `tool` list its tools with `capabilities`, and keeps that list from now on.
    pub async fn list_again(&self, tool: &Arc<Tool>, capabilities: Capabilities) -> Result<()> {
        let Some(variables) = &tool.shared.listed_with else { return Ok(()) };
        let unusable = |unusable: Unusable| Error::BadComponent(format!("{}: {}", tool.stem, unusable.message));
        let program = self.prepare(tool).await.map_err(unusable)?.program.clone();
        let suite = Suite::describe(&program, capabilities).await.map_err(unusable)?;
        // A host that is down for now must not cost the list that there is.
        if let Some(cause) = suite.unlisted.as_ref().filter(|_| tool.unlisted().is_none()) {
            return Err(Error::BadComponent(format!("{} keeps its old list, because {cause}", tool.stem)));
        }
        self.servers().keep_list(tool.shared.digest, variables, &suite)?;
        // Every running process notices a new stamp.
        let path = self.path(&tool.stem);
        File::open(&path).and_then(|file| file.set_modified(SystemTime::now())).during("touch", &path)
    }

    /// Maps a tool's code and compiles its schemas, once.
    pub async fn prepare(&self, tool: &Arc<Tool>) -> Result<Arc<Ready>, Unusable> {
        self.loader.ready(tool).await
    }
}

pub fn file_of(name: &str) -> String {
    format!("{TOOLS_DIR}/{name}.wasm")
}
