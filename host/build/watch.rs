//! Tells when an author saves a source file.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use super::fingerprint::is_incidental;
use crate::base::error::{Error, Result};

/// An editor's save is several events.
const QUIET_FOR: Duration = Duration::from_millis(100);

pub struct Saves {
    stirred: Arc<Notify>,
    _watcher: RecommendedWatcher,
}

impl Saves {
    /// `folders` are canonical.
    pub fn watch(folders: Vec<PathBuf>) -> Result<Self> {
        let (stirred, own_folders) = (Arc::new(Notify::new()), folders.clone());
        let is_source = move |path: &PathBuf| {
            let mut inner_paths = own_folders.iter().filter_map(|folder| path.strip_prefix(folder).ok());
            inner_paths.any(|inner| !inner.iter().any(|name| is_incidental(&name.to_string_lossy())))
        };
        let signal = stirred.clone();
        let on_event = move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| event.paths.iter().any(&is_source)) {
                signal.notify_one();
            }
        };
        let cannot = |error| Error::System(format!("cannot watch the sources: {error}"));
        let mut watcher = RecommendedWatcher::new(on_event, Config::default().with_event_kinds(EventKindMask::CORE))
            .map_err(cannot)?;
        folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::Recursive)).map_err(cannot)?;
        Ok(Self { stirred, _watcher: watcher })
    }

    /// Returns at once if something was saved since the last time.
    pub async fn next(&self) {
        self.stirred.notified().await;
        while tokio::time::timeout(QUIET_FOR, self.stirred.notified()).await.is_ok() {}
    }
}
