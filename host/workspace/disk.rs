//! The real files. Every system call here gets one plain name and a directory handle, and follows no
//! link, so nothing that changes on disk during a call can lead it elsewhere.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, FileType, MetadataExt, OpenOptions};
use rustix::io::Errno;

use super::path;
use crate::base::files::Stamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    File,
    Dir,
    Link,
    /// A FIFO, device or socket, or anything whose name is not UTF-8.
    Other,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Dir,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Info {
    pub kind: Kind,
    pub stamp: Stamp,
    pub mode: u32,
    pub owner: (u32, u32),
}

impl From<cap_std::fs::Metadata> for Info {
    fn from(metadata: cap_std::fs::Metadata) -> Self {
        Self {
            kind: metadata.file_type().into(),
            stamp: Stamp::from(&metadata),
            mode: metadata.mode() & 0o7777,
            owner: (metadata.uid(), metadata.gid()),
        }
    }
}

pub struct Disk {
    root: PathBuf,
    /// The directory last entered. Tools tend to work through one directory at a time.
    entered: String,
    /// A handle for the root and each directory down to `entered`, with the length of its path.
    chain: Vec<(usize, Dir)>,
}

impl Disk {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), entered: String::new(), chain: Vec::new() }
    }

    pub fn dir(&mut self, path: &str) -> io::Result<&Dir> {
        if self.chain.is_empty() {
            self.chain.push((0, Dir::open_ambient_dir(&self.root, cap_std::ambient_authority())?));
        }
        let is_shared = |(length, _): &(usize, Dir)| path::below(path, &self.entered[..*length]).is_some();
        let shared = self.chain.partition_point(is_shared) - 1;
        let length = self.chain[shared].0;
        if length == path.len() {
            return Ok(&self.chain[shared].1);
        }
        self.chain.truncate(shared + 1);
        self.entered.truncate(length);
        for name in path[length..].split('/').filter(|name| !name.is_empty()) {
            let inner = self.chain[self.chain.len() - 1].1.open_dir_nofollow(name)?;
            self.entered = path::join(&self.entered, name);
            self.chain.push((self.entered.len(), inner));
        }
        Ok(&self.chain[self.chain.len() - 1].1)
    }

    /// The directory that holds `path`, and its name there.
    pub fn at<'a>(&mut self, path: &'a str) -> io::Result<(&Dir, &'a str)> {
        let (parent, name) = path::split(path);
        Ok((self.dir(parent)?, name))
    }

    /// Drops the handles below `dir`, where a directory was removed.
    pub fn forget_below(&mut self, dir: &str) {
        self.chain.truncate(path::depth(dir) + 1);
    }

    pub fn info(&mut self, path: &str) -> io::Result<Option<Info>> {
        let metadata = self
            .at(path)
            .and_then(|(dir, name)| if name.is_empty() { dir.dir_metadata() } else { dir.symlink_metadata(name) });
        Ok(if_reachable(metadata)?.map(Info::from))
    }

    pub fn open(&mut self, path: &str) -> io::Result<(File, Info)> {
        let (dir, name) = self.at(path)?;
        // It may have become a FIFO since it was looked at.
        let file = dir.open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))?;
        let info = Info::from(file.metadata()?);
        if info.kind == Kind::File { Ok((file.into_std(), info)) } else { Err(Errno::NOENT.into()) }
    }

    pub fn read_link(&mut self, path: &str) -> io::Result<String> {
        let (dir, name) = self.at(path)?;
        dir.read_link_contents(name)?.into_os_string().into_string().map_err(|_| Errno::ILSEQ.into())
    }

    /// Every entry, or none where `path` is no directory.
    pub fn list(&mut self, path: &str) -> io::Result<Vec<(String, Kind)>> {
        let Some(entries) = if_reachable(self.dir(path).and_then(Dir::entries))? else {
            return Ok(Vec::new());
        };
        let describe =
            |entry: cap_std::fs::DirEntry| match (entry.file_name().into_string(), Kind::from(entry.file_type()?)) {
                (Err(name), _) => Ok((name.to_string_lossy().into_owned(), Kind::Other)),
                // Some file systems give no types in a listing.
                (Ok(name), Kind::Other) => {
                    Ok((name, entry.metadata().map_or(Kind::Other, |metadata| metadata.file_type().into())))
                }
                (Ok(name), kind) => Ok((name, kind)),
            };
        entries.map(|entry| describe(entry?)).collect()
    }
}

/// Turns the errors for a path that does not lead through real directories into `None`.
pub fn if_reachable<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(Errno::from_io_error(&error), Some(Errno::NOENT | Errno::NOTDIR | Errno::LOOP)) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}
