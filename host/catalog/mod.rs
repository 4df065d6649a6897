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
mod tool;
mod watch;
mod worker;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch::{Receiver, Sender, channel};
use tokio_util::task::AbortOnDropHandle;

pub use file::ToolFile;
pub use names::{check_name, entry_like, name_warning, require_no_twin};
pub use tool::{Ready, Tool};
pub use watch::Watcher;
pub use worker::compile_if_asked;

use crate::base::error::Result;
use crate::base::files::Stamp;
use crate::base::helper::Helper;
use crate::base::home::{Places, TOOLS_DIR};
use crate::policy::Policy;
use crate::sandbox::{Outlook, Unusable};
use folders::Folders;
use load::Loader;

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
    fn is_current(&self, stamp: Option<Stamp>) -> bool {
        let is_due_again = matches!(&*self.result.borrow(), Some((Err(unusable), at)) if unusable.outlook != Outlook::Never && at.elapsed() > RETRY_AFTER);
        self.stamp == stamp && !is_due_again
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
        if let Some(slot) = old.filter(|slot| slot.is_current(stamp)) {
            return slot.clone();
        }
        let predecessor = old.and_then(|old| old.listed()?.ok());
        let (sender, result) = channel(None);
        let (loader, changes, own_name) = (self.loader.clone(), self.changes.clone(), name.to_owned());
        let task = tokio::spawn(async move {
            let loaded = loader.load(own_name, path, None).await;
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
    pub async fn check(&self, name: &str, path: &std::path::Path) -> Result<Arc<ToolFile>, String> {
        self.loader.load(name.into(), path.into(), Some(u64::MAX)).await.map_err(|unusable| unusable.message)
    }

    /// Maps a tool's code and compiles its schemas, once.
    pub async fn prepare(&self, tool: &Arc<Tool>) -> Result<Arc<Ready>, Unusable> {
        self.loader.ready(tool).await
    }
}

pub fn file_of(name: &str) -> String {
    format!("{TOOLS_DIR}/{name}.wasm")
}
