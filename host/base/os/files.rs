//! Modes, owners, links, renames and syncing.

use std::borrow::Cow;
use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use cap_std::fs::Dir;
use rustix::buffer::spare_capacity;
use rustix::fs::{FileType, OFlags, RenameFlags, XattrFlags};

use super::Errno;
use crate::base::files::Stamp;

/// Whether [`sync_file_system`] works here.
pub const CAN_SYNC_FILE_SYSTEM: bool = cfg!(target_os = "linux");
/// Linux's bound on one extended attribute, and on the list of their names.
const MAX_ATTRIBUTE_BYTES: usize = 64 << 10;

/// std and cap-std each have their own `MetadataExt`, with the same methods.
macro_rules! stamp_from {
    ($metadata:ty) => {
        impl From<&$metadata> for Stamp {
            fn from(metadata: &$metadata) -> Self {
                Self {
                    device: metadata.dev(),
                    inode: metadata.ino(),
                    size: metadata.size(),
                    modified: (metadata.mtime(), metadata.mtime_nsec()),
                    changed: (metadata.ctime(), metadata.ctime_nsec()),
                }
            }
        }
    };
}
stamp_from!(fs::Metadata);
const _: () = {
    use cap_std::fs::MetadataExt;
    stamp_from!(cap_std::fs::Metadata);
};

/// Who may use a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ownership {
    pub mode: u32,
    user: u32,
    group: u32,
}

impl Ownership {
    pub const UNKNOWN: Self = Self { mode: 0, user: 0, group: 0 };

    pub fn of(metadata: &cap_std::fs::Metadata) -> Self {
        use cap_std::fs::MetadataExt;
        Self { mode: metadata.mode() & 0o7777, user: metadata.uid(), group: metadata.gid() }
    }

    /// Gives `file` this owner and group, as far as the system allows.
    pub fn hand_over(self, file: &File) {
        if file.metadata().is_ok_and(|made| (made.uid(), made.gid()) != (self.user, self.group)) {
            // Only root may give a file away, but anyone may keep a group of theirs.
            let _ = fchown(file, Some(self.user), Some(self.group)).or_else(|_| fchown(file, None, Some(self.group)));
        }
    }
}

pub fn is_own(metadata: &fs::Metadata) -> bool {
    metadata.uid() == rustix::process::geteuid().as_raw()
}

pub fn others_can_write(metadata: &fs::Metadata) -> bool {
    !is_own(metadata) || metadata.mode() & 0o022 != 0
}

pub fn anyone_can_write(metadata: &fs::Metadata) -> bool {
    metadata.mode() & 0o002 != 0
}

pub fn permissions(mode: u32) -> Permissions {
    Permissions::from_mode(mode)
}

/// Options under which a new file is this user's alone.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// Creates the directories above it too.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Creates a file that must not exist yet, with `mode` less the umask.
pub fn create_file_in(dir: &Dir, name: &str, mode: u32) -> io::Result<File> {
    use cap_std::fs::OpenOptionsExt;
    Ok(dir.open_with(name, cap_std::fs::OpenOptions::new().write(true).create_new(true).mode(mode))?.into_std())
}

/// Opens for reading, without waiting for the writer of a FIFO or adopting a terminal.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    let flags = OFlags::NONBLOCK | OFlags::NOCTTY;
    OpenOptions::new().read(true).custom_flags(flags.bits() as i32).open(path)
}

pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Up to `length` bytes, with one system call and no zeroing beforehand.
pub fn read_at(file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut buffer = Vec::with_capacity(length);
    rustix::io::pread(file, spare_capacity(&mut buffer), offset)?;
    buffer.truncate(length);
    Ok(buffer)
}

pub fn read_exactly_at(file: &File, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut buffer = vec![0; length];
    file.read_exact_at(&mut buffer, offset)?;
    Ok(buffer)
}

pub fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Copies extended attributes, which hold access lists and labels, as far as the system allows.
pub fn copy_attributes(from: &File, to: &File) {
    let mut names = Vec::with_capacity(MAX_ATTRIBUTE_BYTES);
    if rustix::fs::flistxattr(from, spare_capacity(&mut names)).is_err() || names.is_empty() {
        return;
    }
    let mut value = vec![0; MAX_ATTRIBUTE_BYTES];
    for name in names.split(|byte| *byte == 0) {
        // Like setuid, capabilities must not pass to new content.
        if name != b"security.capability"
            && let Ok(length) = rustix::fs::fgetxattr(from, name, &mut value)
        {
            let _ = rustix::fs::fsetxattr(to, name, &value[..length], XattrFlags::empty());
        }
    }
}

/// What a directory's listing says of one entry.
pub struct Listed<'a> {
    /// Owned only if the real name is not UTF-8.
    pub name: Cow<'a, str>,
    pub is_file: bool,
    pub is_dir: bool,
    pub inode: u64,
}

/// Some file systems give no types in a listing, and an entry is then neither file nor directory.
pub fn for_each_entry(dir: File, mut visit: impl FnMut(Listed<'_>) -> io::Result<()>) -> io::Result<()> {
    for entry in rustix::fs::Dir::new(dir)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        if name != "." && name != ".." {
            let kind = entry.file_type();
            let (is_file, is_dir) = (kind == FileType::RegularFile, kind == FileType::Directory);
            visit(Listed { name, is_file, is_dir, inode: entry.ino() })?;
        }
    }
    Ok(())
}

pub fn inode_of(entry: &fs::DirEntry) -> u64 {
    std::os::unix::fs::DirEntryExt::ino(entry)
}

/// A rename that does more than the plain one.
#[derive(Clone, Copy)]
pub enum Rename {
    /// The two files swap names.
    Exchange,
    /// It fails if the new name is taken.
    NoReplace,
}

/// Returns false, having done nothing, on a file system that has only the plain rename.
pub fn rename(from: (&Dir, &str), to: (&Dir, &str), how: Rename) -> io::Result<bool> {
    let flag = match how {
        Rename::Exchange => RenameFlags::EXCHANGE,
        Rename::NoReplace => RenameFlags::NOREPLACE,
    };
    match rustix::fs::renameat_with(from.0, from.1, to.0, to.1, flag) {
        Ok(()) => Ok(true),
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

#[cfg(target_os = "linux")]
pub fn sync_file_system(file: &File) -> io::Result<()> {
    Ok(rustix::fs::syncfs(file)?)
}

#[cfg(not(target_os = "linux"))]
pub fn sync_file_system(_: &File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Tells the system that the file's pages from `offset` on will not be read soon.
#[cfg(target_os = "linux")]
pub fn drop_from_cache(file: &File, offset: u64) {
    let _ = rustix::fs::fadvise(file, offset, None, rustix::fs::Advice::DontNeed);
}

#[cfg(not(target_os = "linux"))]
pub fn drop_from_cache(_: &File, _: u64) {}

/// Whether the system may go on reporting a name as missing after a file has been made under another
/// spelling of it. It does where another program or machine compares the names.
#[cfg(target_os = "linux")]
pub fn remembers_missing_names(dir: &Dir) -> bool {
    const FUSE_NFS_SMB_AND_9P: [u32; 5] = [0x6573_5546, 0x6969, 0xfe53_4d42, 0xff53_4d42, 0x0102_1997];
    rustix::fs::fstatfs(dir).is_ok_and(|disk| FUSE_NFS_SMB_AND_9P.contains(&(disk.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
pub fn remembers_missing_names(_: &Dir) -> bool {
    false
}

pub fn free_bytes(dir: &Path) -> Option<u64> {
    rustix::fs::statvfs(dir).ok().map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize))
}
