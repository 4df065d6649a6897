//! The list that clients are shown, and telling them when it is another.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::Tool;
use tokio::sync::watch::{Receiver, Sender};
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use super::shapes;
use crate::serve::cards;
use crate::text::one_line;
use crate::{Listing, Project, Result, Watcher};

/// Below the ten seconds that the least patient client allows a server to start in.
const FIRST_WAIT: Duration = Duration::from_secs(8);
/// Enough to find a new file in the cache.
const LATER_WAIT: Duration = Duration::from_millis(100);
const GATHER_CHANGES_FOR: Duration = Duration::from_millis(20);

pub struct ToolList {
    project: Project,
    first_deadline: OnceLock<Instant>,
    /// What clients may have seen, so that any other list is news.
    announced: Arc<Mutex<Option<Vec<Tool>>>>,
    changed: Sender<()>,
    _watcher: Watcher,
    _announcer: AbortOnDropHandle<()>,
}

impl ToolList {
    pub fn follow(project: &Project) -> Result<Self> {
        let (announced, changed) = (Arc::default(), Sender::new(()));
        Ok(Self {
            _watcher: project.watch()?,
            _announcer: AbortOnDropHandle::new(tokio::spawn(announce(
                project.clone(),
                Arc::clone(&announced),
                changed.clone(),
            ))),
            project: project.clone(),
            first_deadline: OnceLock::new(),
            announced,
            changed,
        })
    }

    pub fn changes(&self) -> Receiver<()> {
        self.changed.subscribe()
    }

    /// Tools that are still compiling when the wait is over follow by notification.
    pub async fn current(&self, with_cards: bool) -> Vec<Tool> {
        let deadline =
            (*self.first_deadline.get_or_init(|| Instant::now() + FIRST_WAIT)).max(Instant::now() + LATER_WAIT);
        let listing = match timeout_at(deadline, self.project.list()).await {
            Ok(listing) => listing,
            Err(_) => self.project.list_ready().await,
        };
        let tools = shown(&listing, with_cards);
        let in_full = || if with_cards { tools.clone() } else { shown(&listing, true) };
        self.announced.lock().get_or_insert_with(in_full);
        tools
    }
}

fn shown(listing: &Listing, with_cards: bool) -> Vec<Tool> {
    listing.tools.iter().map(|listed| shapes::tool(listed, with_cards.then(|| cards::uri(listed)))).collect()
}

async fn announce(project: Project, announced: Arc<Mutex<Option<Vec<Tool>>>>, changed: Sender<()>) {
    let mut changes = project.list_changes();
    let mut reported = HashSet::new();
    while changes.changed().await.is_ok() {
        sleep(GATHER_CHANGES_FOR).await;
        changes.mark_unchanged();
        let listing = project.list_ready().await;
        let problems: HashSet<String> = listing
            .problems
            .iter()
            .map(|problem| one_line(&format!("{}: {}", problem.file, problem.message), 2000))
            .collect();
        for problem in problems.difference(&reported) {
            project.notices().tell(format!("toolcell: {problem}"));
        }
        reported = problems;

        let mut announced = announced.lock();
        // While the first tools load, nobody has a list that could be out of date.
        if announced.is_some() || listing.is_complete {
            let tools = shown(&listing, true);
            if announced.as_ref().is_some_and(|before| *before != tools) {
                changed.send_replace(());
            }
            *announced = Some(tools);
        }
    }
}
