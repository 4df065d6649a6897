//! File habits shared by everything that toolcell stores.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::{During, Error, Result};
use super::os;

/// Longer than a tick of the clock that local file systems stamp files with.
const CLOCK_TICK: Duration = Duration::from_millis(25);
/// A lock's holder may have been stopped, so no wait for one that is held briefly lasts longer.
pub const LONGEST_LOCK_WAIT: Duration = Duration::from_secs(30);

/// Tells whether a file has changed, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub device: u64,
    pub inode: u64,
    pub size: u64,
    pub modified: (i64, i64),
    pub changed: (i64, i64),
}

impl Stamp {
    pub fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|metadata| Self::from(&metadata))
    }

    /// Whether the last change is so long ago that another one would give a different stamp.
    pub fn is_settled(&self) -> bool {
        let (seconds, nanos) = self.changed;
        // A file system that keeps no fractions may round to two seconds.
        let tick = if nanos == 0 { Duration::from_secs(2) } else { CLOCK_TICK };
        system_time((seconds, nanos)).elapsed().is_ok_and(|age| age > tick)
    }

    /// Equal but for the status time, which also moves when the file gains or loses a name.
    pub fn same_content(&self, other: &Self) -> bool {
        *self == Self { changed: self.changed, ..*other }
    }
}

/// Tells a directory from all others, whatever it is renamed to.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct DirId {
    device: u64,
    inode: u64,
    created: Option<SystemTime>,
}

impl DirId {
    pub fn at(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_dir)?;
        let Stamp { device, inode, .. } = Stamp::from(&metadata);
        let created = metadata.created().ok().filter(|time| *time > SystemTime::UNIX_EPOCH);
        Some(Self { device, inode, created })
    }

    pub fn is_at(self, path: &Path) -> bool {
        Self::at(path) == Some(self)
    }
}

impl PartialEq for DirId {
    /// Inodes are used again, and a device's number can change with a restart.
    fn eq(&self, other: &Self) -> bool {
        let is_same_device = self.created.is_some() || self.device == other.device;
        self.inode == other.inode && self.created == other.created && is_same_device
    }
}

/// False for a file that is missing.
pub fn is_older_than(path: &Path, age: Duration) -> bool {
    let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
}

pub fn system_time((seconds, nanos): (i64, i64)) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanos as u32)
}

/// Turns "no such file" into `None`.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// The paths in a directory, or none if it cannot be read.
pub fn paths_in(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Opens a path that a stranger may have made, without hanging on a FIFO or reading a device.
pub fn open_regular(path: &Path) -> io::Result<(File, Stamp)> {
    let file = os::open_without_waiting(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((file, Stamp::from(&metadata)))
}

/// Reads a regular file of at most `max_bytes`.
pub fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let (file, stamp) = open_regular(path).during("read", path)?;
    if stamp.size > max_bytes {
        let limit = match max_bytes >> 20 {
            0 => format!("{} KiB", max_bytes >> 10),
            mebibytes => format!("{mebibytes} MiB"),
        };
        return Err(Error::TooLarge(format!("{} is over the limit of {limit}; make it smaller", path.display())));
    }
    let mut bytes = Vec::new();
    file.take(max_bytes).read_to_end(&mut bytes).during("read", path)?;
    Ok(bytes)
}

pub fn read_bytes_if_present(path: &Path, max_bytes: u64) -> Result<Option<Vec<u8>>> {
    match read_bytes(path, max_bytes) {
        Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Reads a UTF-8 file of at most `max_bytes`, if there is one.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<Option<String>> {
    let text = read_bytes_if_present(path, max_bytes)?.map(String::from_utf8).transpose();
    text.map_err(|_| Error::Invalid(format!("{} is not UTF-8; save it as UTF-8", path.display())))
}

pub fn create_private_dir(path: &Path) -> Result<()> {
    os::create_private_dir(path).during("create", path)
}

/// Replaces a file in one step. It keeps its mode; a new one gets `new_mode`, less the umask.
pub fn write_atomically(path: &Path, bytes: &[u8], new_mode: u32) -> Result<()> {
    Draft::new(path, bytes, new_mode)?.persist()
}

/// The two halves of [`write_atomically`]. Dropped unpersisted, it leaves nothing behind.
pub struct Draft<'a> {
    path: &'a Path,
    dir: &'a Path,
    file: tempfile::NamedTempFile,
}

impl<'a> Draft<'a> {
    pub fn new(path: &'a Path, bytes: &[u8], new_mode: u32) -> Result<Self> {
        let write = || -> io::Result<Self> {
            let dir = path.parent().unwrap_or(Path::new("."));
            let mut file = tempfile::Builder::new()
                .prefix(".toolcell-")
                .permissions(os::permissions(new_mode))
                .tempfile_in(dir)?;
            // A link is replaced, not followed, so its target's mode is a stranger's choice.
            if let Some(old) = if_present(fs::symlink_metadata(path))?.filter(fs::Metadata::is_file) {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            Ok(Self { path, dir, file })
        };
        write().during("write", path)
    }

    pub fn persist(self) -> Result<()> {
        self.file.persist(self.path).during("write", self.path)?;
        File::open(self.dir).and_then(|dir| dir.sync_all()).during("write", self.path)
    }
}

pub fn open_lock_file(path: &Path) -> Result<File> {
    os::private_file().create(true).read(true).append(true).open(path).during("open", path)
}

/// Waits for a lock that all processes honour, and that may be held for minutes. Dropping the file releases it.
pub fn lock(path: &Path) -> Result<File> {
    let file = open_lock_file(path)?;
    file.lock().during("lock", path)?;
    Ok(file)
}

/// Like [`lock`], for one that is only ever held for a moment.
pub fn lock_briefly_held(path: &Path) -> Result<File> {
    let (file, since) = (open_lock_file(path)?, Instant::now());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).during("lock", path),
            Err(TryLockError::WouldBlock) if since.elapsed() > LONGEST_LOCK_WAIT => {
                let path = path.display();
                return Err(Error::Busy(format!("another toolcell keeps {path} locked; resume or end that process")));
            }
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

/// Resolves links in the part of `path` that exists.
pub fn resolve_existing(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(_), Some(parent), Some(name)) => Ok(resolve_existing(parent)?.join(name)),
        (resolved, ..) => resolved,
    }
}

/// The version of every JSON format that toolcell stores.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    body: &'a T,
}

pub fn to_versioned_json(body: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&Versioned { version: FORMAT_VERSION, body }).expect("stored types are plain data")
}

/// Parses what [`to_versioned_json`] made. `path` only names it in an error.
pub fn from_versioned_json<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let damaged = |error: serde_json::Error| {
        // serde's own message would quote the content, which may be a secret.
        Error::Damaged(format!(
            "{} is damaged at column {}; restore it, or move it away to start afresh",
            path.display(),
            error.column()
        ))
    };
    if serde_json::from_str::<Header>(text).map_err(damaged)?.version > FORMAT_VERSION {
        return Err(Error::NewerFormat { path: path.into() });
    }
    serde_json::from_str(text).map_err(damaged)
}

/// Loads one of toolcell's private JSON files. A missing one is empty.
pub fn load_json<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    read_text(path, u64::MAX)?.map_or_else(|| Ok(T::default()), |text| from_versioned_json(&text, path))
}

pub fn save_json(path: &Path, body: &impl Serialize) -> Result<()> {
    write_atomically(path, &to_versioned_json(body), 0o600)
}
