//! The real files. Every system call here gets one plain name and a directory handle, and follows no
//! link, so nothing that changes on disk during a call can lead it elsewhere.

mod spelling;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, FileType, OpenOptions};

use super::path;
use crate::base::files::Stamp;
use crate::base::os::{self, Errno, Ownership};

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
    pub ownership: Ownership,
}

impl Info {
    /// A regular file that has not been looked at yet.
    pub const SOME_FILE: Self = Self {
        kind: Kind::File,
        stamp: Stamp { device: 0, inode: 0, size: 0, modified: (0, 0), changed: (0, 0) },
        ownership: Ownership::UNKNOWN,
    };
}

impl From<cap_std::fs::Metadata> for Info {
    fn from(metadata: cap_std::fs::Metadata) -> Self {
        Self { kind: metadata.file_type().into(), stamp: Stamp::from(&metadata), ownership: Ownership::of(&metadata) }
    }
}

pub struct Disk {
    root: PathBuf,
    /// The directory last entered. Tools tend to work through one directory at a time.
    entered: String,
    /// The root, and each directory down to `entered`.
    chain: Vec<Level>,
    spellings: spelling::Learned,
}

struct Level {
    /// The length of its path.
    length: usize,
    dir: Dir,
    listed_files: HashMap<String, (u64, u64)>,
}

impl Disk {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), entered: String::new(), chain: Vec::new(), spellings: Default::default() }
    }

    pub fn dir(&mut self, path: &str) -> io::Result<&Dir> {
        Ok(&self.level(path)?.dir)
    }

    fn level(&mut self, path: &str) -> io::Result<&mut Level> {
        if self.chain.is_empty() {
            self.push(0, Dir::open_ambient_dir(&self.root, cap_std::ambient_authority())?);
        }
        let mut at = self.chain.partition_point(|level| path::below(path, &self.entered[..level.length]).is_some()) - 1;
        let shared = self.chain[at].length;
        if shared < path.len() {
            self.chain.truncate(at + 1);
            self.entered.truncate(shared);
        }
        for name in path[shared..].split('/').filter(|name| !name.is_empty()) {
            let inner = self.chain[at].dir.open_dir_nofollow(name)?;
            self.entered = path::join(&self.entered, name);
            self.push(self.entered.len(), inner);
            at += 1;
        }
        Ok(&mut self.chain[at])
    }

    fn push(&mut self, length: usize, dir: Dir) {
        self.chain.push(Level { length, dir, listed_files: HashMap::new() });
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
        let Some(opened) = if_reachable(self.dir(path).and_then(|dir| dir.open(".")))? else {
            return Ok(Vec::new());
        };
        let device = Stamp::from(&opened.metadata()?).device;
        let (mut entries, mut files) = (Vec::new(), HashMap::new());
        os::for_each_entry(opened.into_std(), |entry| {
            let kind = match &entry.name {
                Cow::Owned(_) => Kind::Other,
                _ if entry.is_file => Kind::File,
                _ if entry.is_dir => Kind::Dir,
                name => self.info(&path::join(path, name))?.map_or(Kind::Other, |info| info.kind),
            };
            if kind == Kind::File {
                files.insert(entry.name.to_string(), (device, entry.inode));
            }
            entries.push((entry.name.into_owned(), kind));
            Ok(())
        })?;
        self.level(path)?.listed_files = files;
        Ok(entries)
    }

    /// The device and inode of a regular file, if the last listing of its directory showed one and is
    /// still at hand. libc asks this of every entry that it lists.
    pub fn listed_file(&self, path: &str) -> Option<(u64, u64)> {
        let (dir, name) = path::split(path);
        let level = self
            .chain
            .iter()
            .rfind(|level| level.length == dir.len())
            .filter(|level| self.entered[..level.length] == *dir)?;
        level.listed_files.get(name).copied()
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
