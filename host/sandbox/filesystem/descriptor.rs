//! The methods of `wasi:filesystem/types.descriptor`.

use wasmtime::component::{LinkerInstance, Resource};
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Advice, DescriptorFlags, DescriptorType, ErrorCode, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream};

use super::streams::FileStream;
use super::types::{descriptor_stat, descriptor_type, error_code, metadata_hash, new_time};
use super::{Area, Descriptor, Listing, Place};
use crate::base::ledger::{Action, Refusal, RefusalKind};
use crate::base::os::Errno;
use crate::sandbox::state::InstanceState;
use crate::workspace::{Access, FsResult, Handle, OpenMode};

type Fd = Resource<Descriptor>;
/// A trap outside, and what the guest is told inside.
type Answer<T> = wasmtime::Result<Result<T, ErrorCode>>;

/// Roughly what an entry of a listing takes beside its name.
const LISTING_ENTRY_BYTES: usize = 48;

impl InstanceState {
    fn place(&self, fd: &Fd) -> wasmtime::Result<Place> {
        Ok(self.table.get(fd)?.0.place)
    }

    fn on_view<T>(&mut self, fd: &Fd, act: impl FnOnce(&mut Access<'_>, Handle) -> FsResult<T>) -> Answer<T> {
        self.granted_unless_failed()?;
        Ok(self.files.with(self.place(fd)?, act).map_err(error_code))
    }

    /// Acts in the view that `path` leads into, which gets the rest of the path.
    pub(super) fn at_path<T>(
        &mut self,
        base: Place,
        path: &str,
        act: impl FnOnce(&mut Access<'_>, Handle, &str) -> FsResult<T>,
    ) -> Answer<T> {
        let (base, path) = base.towards(path);
        let lacks_store = base.area == Area::Store && self.files.0.lock().views.store.is_none();
        if let Some(granted) = self.granted_unless_failed()?.filter(|_| lacks_store) {
            granted.ledger.refuse(Action::Store, path, Refusal::NOT_GRANTED, RefusalKind::Grantable);
        }
        Ok(self.files.with(base, |access, handle| act(access, handle, path)).map_err(error_code))
    }

    fn at<T>(
        &mut self,
        fd: &Fd,
        path: &str,
        act: impl FnOnce(&mut Access<'_>, Handle, &str) -> FsResult<T>,
    ) -> Answer<T> {
        self.at_path(self.place(fd)?, path, act)
    }

    /// Hands the guest what an operation made, if it succeeded.
    fn give<T: Send + 'static>(&mut self, made: Result<T, ErrorCode>) -> Answer<Resource<T>> {
        Ok(match made {
            Ok(made) => Ok(self.table.push(made)?),
            Err(code) => Err(code),
        })
    }

    fn stream(&mut self, fd: &Fd, offset: Option<u64>, writing: bool) -> Answer<Box<FileStream>> {
        let file = self.table.get(fd)?.0.clone();
        self.on_view(fd, |access, handle| access.require_file(handle, writing))
            .map(|checked| checked.map(|()| Box::new(FileStream { file, offset })))
    }

    fn list(&mut self, fd: &Fd) -> Answer<Resource<Listing>> {
        let listing = self.on_view(fd, |access, dir| access.list(dir))?.and_then(|entries| {
            let bytes = entries.iter().map(|(name, _)| name.len() + LISTING_ENTRY_BYTES).sum();
            if self.meter.used + bytes > self.meter.limit {
                self.meter.has_refused = true;
                return Err(ErrorCode::InsufficientMemory);
            }
            self.meter.used += bytes;
            Ok(Listing { entries: entries.into_iter(), bytes })
        });
        self.give(listing)
    }
}

fn follows(flags: PathFlags) -> bool {
    flags.contains(PathFlags::SYMLINK_FOLLOW)
}

pub fn link(interface: &mut LinkerInstance<'_, InstanceState>) -> wasmtime::Result<()> {
    macro_rules! method {
        ($name:literal, |$state:ident, $fd:ident $(, $parameter:tt: $type:ty)*| $body:expr) => {
            interface.func_wrap(concat!("[method]descriptor.", $name), |mut store, ($fd, $($parameter,)*): (Fd, $($type,)*)| {
                let ($state, $fd) = (store.data_mut(), &$fd);
                wasmtime::Result::<_>::Ok(($body?,))
            })?
        };
    }

    method!("open-at", |state, fd, lookup: PathFlags, path: String, open: OpenFlags, flags: DescriptorFlags| {
        let mode = OpenMode {
            write: flags.contains(DescriptorFlags::WRITE),
            create: open.contains(OpenFlags::CREATE),
            exclusive: open.contains(OpenFlags::EXCLUSIVE),
            truncate: open.contains(OpenFlags::TRUNCATE),
            directory: open.contains(OpenFlags::DIRECTORY),
            follow: follows(lookup),
        };
        let area = state.place(fd)?.towards(&path).0.area;
        let handle = state.at(fd, &path, |access, base, path| access.open(base, path, mode))?;
        let descriptor = handle.map(|handle| state.files.descriptor(area, handle));
        state.give(descriptor)
    });
    method!("read-via-stream", |state, fd, offset: u64| {
        let stream = state.stream(fd, Some(offset), false)?;
        state.give(stream.map(|stream| stream as DynInputStream))
    });
    method!("write-via-stream", |state, fd, offset: u64| {
        let stream = state.stream(fd, Some(offset), true)?;
        state.give(stream.map(|stream| stream as DynOutputStream))
    });
    method!("append-via-stream", |state, fd| {
        let stream = state.stream(fd, None, true)?;
        state.give(stream.map(|stream| stream as DynOutputStream))
    });
    method!("read", |state, fd, length: u64, offset: u64| state.on_view(fd, |access, file| {
        let bytes = access.read(file, offset, length)?;
        let is_at_end = bytes.is_empty() && length > 0;
        Ok((bytes, is_at_end))
    }));
    method!("write", |state, fd, bytes: Vec<u8>, offset: u64| {
        state.on_view(fd, |access, file| access.write(file, Some(offset), &bytes).map(|()| bytes.len() as u64))
    });
    method!("set-size", |state, fd, size: u64| state.on_view(fd, |access, file| access.set_size(file, size)));
    method!("read-directory", |state, fd| state.list(fd));

    method!("create-directory-at", |state, fd, path: String| {
        state.at(fd, &path, |access, base, path| access.create_dir(base, path))
    });
    method!("remove-directory-at", |state, fd, path: String| {
        state.at(fd, &path, |access, base, path| access.remove_dir(base, path))
    });
    method!("unlink-file-at", |state, fd, path: String| {
        state.at(fd, &path, |access, base, path| access.remove_file(base, path))
    });
    method!("rename-at", |state, fd, from: String, to_fd: Fd, to: String| {
        let (to_base, to) = state.place(&to_fd)?.towards(&to);
        let is_across = state.place(fd)?.towards(&from).0.area != to_base.area;
        let is_open = state.files.with(to_base, |_, _| Ok(()));
        state.at(fd, &from, |access, base, from| match is_across {
            true => Err(Errno::XDEV.into()),
            false => is_open.and_then(|()| access.rename(base, from, to_base.handle, to)),
        })
    });
    method!("readlink-at", |state, fd, path: String| {
        state.at(fd, &path, |access, base, path| access.read_link(base, path))
    });
    method!("symlink-at", |state, fd, _: String, path: String| state
        .on_view::<()>(fd, |access, _| Err(access.refuse_link(&path))));
    method!("link-at", |state, fd, _: PathFlags, _: String, _: Fd, path: String| {
        state.on_view::<()>(fd, |access, _| Err(access.refuse_link(&path)))
    });

    method!("get-type", |state, fd| match state.place(fd)?.handle {
        // WASI's adapter asks this before a guest's first print, and traps on an error.
        Handle::ROOT => Ok(Ok(DescriptorType::Directory)),
        _ => state.on_view(fd, |access, open| Ok(descriptor_type(access.kind(open)))),
    });
    method!("get-flags", |state, fd| state.on_view(fd, |access, open| {
        Ok(match access.kind(open) {
            crate::workspace::Kind::Dir => DescriptorFlags::READ | DescriptorFlags::MUTATE_DIRECTORY,
            _ if access.require_file(open, true).is_ok() => DescriptorFlags::READ | DescriptorFlags::WRITE,
            _ => DescriptorFlags::READ,
        })
    }));
    method!("stat", |state, fd| state.on_view(fd, |access, open| access.stat(open).map(descriptor_stat)));
    method!("metadata-hash", |state, fd| state
        .on_view(fd, |access, open| access.stat(open).map(|stat| metadata_hash(stat.identity))));
    method!("stat-at", |state, fd, lookup: PathFlags, path: String| {
        state.at(fd, &path, |access, base, path| access.stat_at(base, path, follows(lookup)).map(descriptor_stat))
    });
    method!("metadata-hash-at", |state, fd, lookup: PathFlags, path: String| {
        state.at(fd, &path, |access, base, path| access.identity_at(base, path, follows(lookup)).map(metadata_hash))
    });
    method!("is-same-object", |state, fd, other: Fd| {
        let mut identity = |fd| state.on_view(fd, |access, open| Ok(access.stat(open)?.identity));
        let (first, second) = (identity(fd)?, identity(&other)?);
        wasmtime::Result::<_>::Ok(first.is_ok() && first == second)
    });
    method!("set-times", |state, fd, _: NewTimestamp, modified: NewTimestamp| {
        state.on_view(fd, |access, open| new_time(modified)?.map_or(Ok(()), |time| access.set_modified(open, time)))
    });
    method!("set-times-at", |state, fd, lookup: PathFlags, path: String, _: NewTimestamp, modified: NewTimestamp| {
        state.at(fd, &path, |access, base, path| {
            new_time(modified)?.map_or(Ok(()), |time| access.set_modified_at(base, path, follows(lookup), time))
        })
    });

    // Advice may be ignored, and the commit does the syncing.
    method!("advise", |state, fd, _: u64, _: u64, _: Advice| state.on_view(fd, |_, _| Ok(())));
    method!("sync", |state, fd| state.on_view(fd, |_, _| Ok(())));
    method!("sync-data", |state, fd| state.on_view(fd, |_, _| Ok(())));
    Ok(())
}
