//! Follows the tools folder while serving. Calls do not depend on this: they look at the file.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use super::Catalog;
use crate::base::home::Places;

/// A copy under way sends events in quick succession, and is not worth compiling yet.
const QUIET_FOR: Duration = Duration::from_millis(40);
const LONGEST_DELAY: Duration = Duration::from_millis(500);

/// Watches until it is dropped.
pub struct Watcher {
    _task: AbortOnDropHandle<()>,
}

impl Catalog {
    /// The folders of `approvals` are watched too, because what a tool is granted shows in listings.
    pub fn watch(self: &Arc<Self>, places: &Places, approvals: Vec<PathBuf>) -> Watcher {
        let projects: Vec<Places> = std::iter::once(places.clone()).chain(places.in_main_checkout()).collect();
        let tools: Vec<PathBuf> = self.folders.all().cloned().collect();
        let dirs =
            [projects.iter().map(|places| places.project.clone()).collect(), tools.clone(), approvals.clone()].concat();
        let matters = move |path: &PathBuf| {
            let is_json = path.extension().is_some_and(|extension| extension == "json");
            tools.iter().any(|dir| path.starts_with(dir))
                || projects.iter().any(|places| *path == places.settings())
                || (is_json && approvals.iter().any(|dir| path.starts_with(dir)))
        };
        let catalog = self.clone();
        let task = tokio::spawn(async move {
            let stirred = Arc::new(Notify::new());
            let mut watcher = start(stirred.clone(), matters).ok();
            loop {
                // The folder may have appeared, or been replaced, since the last round.
                let is_watching = dirs.iter().all(|dir| {
                    watcher
                        .as_mut()
                        .is_some_and(|watcher| watcher.watch(dir, RecursiveMode::NonRecursive).is_ok() || !dir.exists())
                });
                drop(catalog.refresh());
                catalog.changes.send_replace(());
                // Where the system has no watches to spare, looking now and then does the job.
                if is_watching {
                    stirred.notified().await
                } else {
                    sleep(LONGEST_DELAY).await
                }
                let latest = Instant::now() + LONGEST_DELAY;
                while Instant::now() < latest
                    && timeout_at(Instant::now() + QUIET_FOR, stirred.notified()).await.is_ok()
                {}
            }
        });
        Watcher { _task: AbortOnDropHandle::new(task) }
    }
}

fn start(
    stirred: Arc<Notify>,
    matters: impl Fn(&PathBuf) -> bool + Send + 'static,
) -> notify::Result<RecommendedWatcher> {
    let on_event = move |event: notify::Result<Event>| {
        if event.ok().is_none_or(|event| event.need_rescan() || event.paths.iter().any(&matters)) {
            stirred.notify_one();
        }
    };
    RecommendedWatcher::new(on_event, Config::default().with_event_kinds(EventKindMask::CORE))
}
