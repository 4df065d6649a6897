//! The methods of `wasi:filesystem/types.descriptor`.

use std::sync::Arc;

use wasmtime::component::{LinkerInstance, Resource};
use wasmtime_wasi::p2::bindings::filesystem::types::{
    Advice, DescriptorFlags, ErrorCode, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream};

use super::streams::FileStream;
use super::types::{descriptor_stat, descriptor_type, error_code, metadata_hash, new_time};
use super::{Descriptor, Listing, Opened};
use crate::sandbox::state::InstanceState;
use crate::workspace::{Access, FsResult, Handle, OpenMode};

type Fd = Resource<Descriptor>;
/// A trap outside, and what the guest is told inside.
type Answer<T> = wasmtime::Result<Result<T, ErrorCode>>;

/// Roughly what an entry of a listing takes beside its name.
const LISTING_ENTRY_BYTES: usize = 48;

impl InstanceState {
    fn handle(&self, fd: &Fd) -> wasmtime::Result<Handle> {
        Ok(self.table.get(fd)?.0.handle)
    }

    fn on_view<T>(&mut self, fd: &Fd, act: impl FnOnce(&mut Access<'_>, Handle) -> FsResult<T>) -> Answer<T> {
        self.granted_unless_failed()?;
        let handle = self.handle(fd)?;
        Ok(self.files.with(|access| act(access, handle)).map_err(error_code))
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
        let handle = state.on_view(fd, |access, base| access.open(base, &path, mode))?;
        let descriptor = handle.map(|handle| Descriptor(Arc::new(Opened { files: state.files.clone(), handle })));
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

    method!("create-directory-at", |state, fd, path: String| state
        .on_view(fd, |access, base| access.create_dir(base, &path)));
    method!("remove-directory-at", |state, fd, path: String| state
        .on_view(fd, |access, base| access.remove_dir(base, &path)));
    method!("unlink-file-at", |state, fd, path: String| state
        .on_view(fd, |access, base| access.remove_file(base, &path)));
    method!("rename-at", |state, fd, from: String, to_fd: Fd, to: String| {
        let to_base = state.handle(&to_fd)?;
        state.on_view(fd, |access, base| access.rename(base, &from, to_base, &to))
    });
    method!("readlink-at", |state, fd, path: String| state.on_view(fd, |access, base| access.read_link(base, &path)));
    method!("symlink-at", |state, fd, _: String, path: String| state
        .on_view::<()>(fd, |access, _| Err(access.refuse_link(&path))));
    method!("link-at", |state, fd, _: PathFlags, _: String, _: Fd, path: String| {
        state.on_view::<()>(fd, |access, _| Err(access.refuse_link(&path)))
    });

    method!("get-type", |state, fd| state.on_view(fd, |access, open| Ok(descriptor_type(access.kind(open)))));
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
        state.on_view(fd, |access, base| access.stat_at(base, &path, follows(lookup)).map(descriptor_stat))
    });
    method!("metadata-hash-at", |state, fd, lookup: PathFlags, path: String| {
        state.on_view(fd, |access, base| access.identity_at(base, &path, follows(lookup)).map(metadata_hash))
    });
    method!("is-same-object", |state, fd, other: Fd| {
        let other = state.handle(&other)?;
        state
            .on_view(fd, |access, open| Ok(access.stat(open)?.identity == access.stat(other)?.identity))
            .map(|same| same.unwrap_or(false))
    });
    method!("set-times", |state, fd, _: NewTimestamp, modified: NewTimestamp| {
        state.on_view(fd, |access, open| new_time(modified)?.map_or(Ok(()), |time| access.set_modified(open, time)))
    });
    method!("set-times-at", |state, fd, lookup: PathFlags, path: String, _: NewTimestamp, modified: NewTimestamp| {
        state.on_view(fd, |access, base| {
            new_time(modified)?.map_or(Ok(()), |time| access.set_modified_at(base, &path, follows(lookup), time))
        })
    });

    // Advice may be ignored, and the commit does the syncing.
    method!("advise", |state, fd, _: u64, _: u64, _: Advice| state.on_view(fd, |_, _| Ok(())));
    method!("sync", |state, fd| state.on_view(fd, |_, _| Ok(())));
    method!("sync-data", |state, fd| state.on_view(fd, |_, _| Ok(())));
    Ok(())
}
