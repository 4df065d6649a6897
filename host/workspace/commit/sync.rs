//! Waits for the disk, and keeps count of how long.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::checkpoint;
use crate::base::files::Stamp;
use crate::base::os;

#[derive(Default)]
pub struct Syncer {
    pub spent: Duration,
}

impl Syncer {
    pub fn timed(&mut self, sync: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        checkpoint()?;
        let started = Instant::now();
        let outcome = sync();
        self.spent += started.elapsed();
        outcome
    }

    pub fn paths<'a>(&mut self, paths: impl IntoIterator<Item = &'a Path>) -> io::Result<()> {
        paths.into_iter().try_for_each(|path| File::open(path).and_then(|file| self.timed(|| file.sync_all())))
    }
}

/// Syncs a number of files: one by one, or where that would be slower, each file system once.
pub struct Batch {
    whole_file_systems: Option<std::collections::HashMap<u64, File>>,
}

impl Batch {
    /// Syncing a file system also waits for other programs' writes, so it pays only for many files.
    const MANY: usize = 24;

    pub fn of(count: usize) -> Self {
        Self { whole_file_systems: (os::CAN_SYNC_FILE_SYSTEM && count > Self::MANY).then(Default::default) }
    }

    pub fn add(&mut self, file: File, syncer: &mut Syncer) -> io::Result<()> {
        let Some(by_device) = &mut self.whole_file_systems else {
            return syncer.timed(|| file.sync_all());
        };
        by_device.entry(Stamp::from(&file.metadata()?).device).or_insert(file);
        Ok(())
    }

    pub fn finish(self, syncer: &mut Syncer) -> io::Result<()> {
        self.whole_file_systems.iter().flatten().try_for_each(|(_, file)| syncer.timed(|| os::sync_file_system(file)))
    }
}
