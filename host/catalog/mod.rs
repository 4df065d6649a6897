//! The tools folder: which files are in it, and what each turns out to be.

mod cache;
mod compiler;
mod describe;
mod load;
mod names;
mod tool;
mod watch;
mod worker;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch::{Receiver, Sender, channel};
use tokio_util::task::AbortOnDropHandle;

pub use names::check_name;
pub use tool::{Ready, Tool};
pub use watch::Watcher;
pub use worker::serve_as_compiler;

use crate::base::error::{CallError, ErrorKind, Result};
use crate::base::files::{Stamp, if_present};
use crate::base::home::{Places, TOOL_ENTRY_FILES, TOOLS_DIR};
use crate::base::text::{closest, one_line};
use crate::policy::Policy;
use crate::sandbox::Unusable;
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

type Loaded = Result<Arc<Tool>, Unusable>;

/// One version of one file, being loaded or done.
struct Slot {
    stamp: Option<Stamp>,
    result: Receiver<Option<(Loaded, Instant)>>,
    /// Listed in its place while it compiles, so that a replaced tool does not flicker.
    predecessor: Option<Arc<Tool>>,
    _task: AbortOnDropHandle<()>,
}

impl Slot {
    fn is_current(&self, stamp: Option<Stamp>) -> bool {
        let is_due_again = matches!(&*self.result.borrow(), Some((Err(unusable), at)) if unusable.transient && at.elapsed() > RETRY_AFTER);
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
    dir: PathBuf,
    loader: Arc<Loader>,
    slots: Mutex<BTreeMap<String, Arc<Slot>>>,
    /// Files that are refused for their name alone, as of the last scan.
    misnamed: Mutex<Vec<Problem>>,
    changes: Sender<()>,
}

impl Catalog {
    pub fn new(places: &Places, policy: Arc<Policy>, compiler: Option<PathBuf>) -> Result<Self> {
        Ok(Self {
            dir: places.tools(),
            loader: Arc::new(Loader::new(places, policy, compiler)?),
            slots: Mutex::default(),
            misnamed: Mutex::default(),
            changes: Sender::new(()),
        })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.join([name, ".wasm"].concat())
    }

    /// The usable names in the folder. Slots of files that are gone are dropped.
    fn scan(&self) -> Vec<String> {
        let entries = if_present(std::fs::read_dir(&self.dir));
        let unreadable = entries.as_ref().err().map(|error| Problem {
            file: TOOLS_DIR.into(),
            message: format!("it cannot be read ({error}); make it a readable folder"),
        });
        let files: Vec<OsString> =
            entries.into_iter().flatten().flatten().flatten().map(|entry| entry.file_name()).collect();
        let (names, mut misnamed) = names::sort_out(&files);
        misnamed.extend(unreadable);
        self.slots.lock().retain(|name, _| names.binary_search(name).is_ok());
        *self.misnamed.lock() = misnamed;
        names
    }

    /// The slot for the file as it is now. Loading starts if it has not.
    fn slot(&self, name: &str) -> Arc<Slot> {
        let path = self.path(name);
        let stamp = Stamp::at(&path);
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
        for (name, slot) in self.slots.lock().iter() {
            match slot.listed() {
                Some(Ok(tool)) => tools.push(tool),
                Some(Err(unusable)) => problems.push(Problem { file: file_of(name), message: unusable.message }),
                None => {}
            }
        }
        (tools, problems)
    }

    pub fn is_settled(&self) -> bool {
        self.slots.lock().values().all(|slot| slot.result.borrow().is_some())
    }

    /// Told whenever [`Self::contents`] may have changed.
    pub fn changes(&self) -> Receiver<()> {
        self.changes.subscribe()
    }

    /// The tool as its file is now, which is looked at on every call. Waits for it to compile.
    pub async fn get(&self, name: &str) -> Result<Arc<Tool>, CallError> {
        let is_known = self.slots.lock().contains_key(name);
        let slot = is_known.then(|| self.slot(name)).filter(|slot| slot.stamp.is_some());
        let slot = slot.map_or_else(|| self.require(name).map(|()| self.slot(name)), Ok)?;
        slot.wait().await.map_err(|unusable| broken(name, &unusable.message))
    }

    /// Like [`Self::get`], but for a person who is about to raise the limit on the file's size.
    pub async fn get_up_to(&self, name: &str, mebibytes: u64) -> Result<Arc<Tool>, CallError> {
        self.require(name)?;
        self.loader
            .load(name.into(), self.path(name), Some(mebibytes))
            .await
            .map_err(|unusable| broken(name, &unusable.message))
    }

    /// Compiles and describes a file that is not in the folder yet. The error says what is wrong with it.
    pub async fn check(&self, name: &str, path: &std::path::Path) -> Result<Arc<Tool>, String> {
        self.loader.load(name.into(), path.into(), Some(u64::MAX)).await.map_err(|unusable| unusable.message)
    }

    fn require(&self, name: &str) -> Result<(), CallError> {
        let names = self.scan();
        if names.iter().any(|known| known == name) {
            return Ok(());
        }
        if let Some(problem) = self.misnamed.lock().iter().find(|problem| problem.file == file_of(name)) {
            return Err(broken(name, &problem.message));
        }
        let hint = match closest(name, names.iter().map(String::as_str)) {
            _ if check_name(name).is_ok()
                && TOOL_ENTRY_FILES.iter().any(|entry| self.dir.join(name).join(entry).exists()) =>
            {
                format!("its sources are there, and a person can build them with `toolcell build {name}`")
            }
            Some(meant) => format!("did you mean {meant}?"),
            None if names.is_empty() => format!("there is no .wasm file in {TOOLS_DIR}/ yet"),
            None => "list the tools to see which there are".into(),
        };
        Err(ErrorKind::UnknownTool.because(format!("there is no tool named \"{}\"; {hint}", one_line(name, 80))))
    }

    /// Maps a tool's code and compiles its schemas, once.
    pub async fn prepare(&self, tool: &Arc<Tool>) -> Result<Arc<Ready>, Unusable> {
        self.loader.ready(tool).await
    }

    /// [`Self::get`], then [`Self::prepare`].
    pub async fn ready(&self, name: &str) -> Result<(Arc<Tool>, Arc<Ready>), CallError> {
        let tool = self.get(name).await?;
        if let Ok(ready) = self.prepare(&tool).await {
            return Ok((tool, ready));
        }
        // Its code has left the cache since it was listed.
        self.slots.lock().remove(name);
        let tool = self.get(name).await?;
        let ready = self.prepare(&tool).await.map_err(|unusable| broken(name, &unusable.message))?;
        Ok((tool, ready))
    }
}

pub fn file_of(name: &str) -> String {
    format!("{TOOLS_DIR}/{name}.wasm")
}

fn broken(name: &str, cause: &str) -> CallError {
    ErrorKind::UnknownTool.because(format!("{} cannot be used: {cause}", one_line(&file_of(name), 120)))
}
