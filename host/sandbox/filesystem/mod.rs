//! `wasi:filesystem`, as a thin adapter over the call's [`View`].

mod descriptor;
mod streams;
mod types;

use std::sync::Arc;

use parking_lot::Mutex;
use wasmtime::component::{Linker, Resource, ResourceType};
use wasmtime_wasi::p2::bindings::filesystem::types::{DirectoryEntry, ErrorCode};

use super::linker::wasi;
use super::state::InstanceState;
use crate::base::os::Errno;
use crate::workspace::{Access, FsError, FsResult, Handle, Kind, View};

/// The view of the call that an instance is serving, if any. Streams need it apart from the store.
#[derive(Clone, Default)]
pub struct Files(Arc<Mutex<Option<View>>>);

impl Files {
    pub fn replace(&self, view: Option<View>) -> Option<View> {
        std::mem::replace(&mut self.0.lock(), view)
    }

    fn with<T>(&self, act: impl FnOnce(&mut Access<'_>) -> FsResult<T>) -> FsResult<T> {
        match self.0.lock().as_mut() {
            Some(view) => view.with(act),
            None => Err(FsError(Errno::ACCESS)),
        }
    }
}

/// Shared by a descriptor and its streams. The file closes with the last of them.
struct Opened {
    files: Files,
    handle: Handle,
}

impl Drop for Opened {
    fn drop(&mut self) {
        if let Some(view) = self.files.0.lock().as_mut() {
            view.with(|access| access.close(self.handle));
        }
    }
}

struct Descriptor(Arc<Opened>);

/// A directory's entries. Each open listing counts against the instance's memory.
struct Listing {
    entries: std::vec::IntoIter<(String, Kind)>,
    bytes: usize,
}

pub fn link(linker: &mut Linker<InstanceState>) -> wasmtime::Result<()> {
    linker.instance(&wasi("filesystem/preopens"))?.func_wrap("get-directories", |mut store, (): ()| {
        let state = store.data_mut();
        let root = Descriptor(Arc::new(Opened { files: state.files.clone(), handle: Handle::ROOT }));
        Ok((vec![(state.table.push(root)?, String::from("/"))],))
    })?;

    let mut interface = linker.instance(&wasi("filesystem/types"))?;
    interface.resource("descriptor", ResourceType::host::<Descriptor>(), |mut store, index| {
        Ok(store.data_mut().table.delete(Resource::<Descriptor>::new_own(index)).map(drop)?)
    })?;
    interface.resource("directory-entry-stream", ResourceType::host::<Listing>(), |mut store, index| {
        let state = store.data_mut();
        state.meter.used -= state.table.delete(Resource::<Listing>::new_own(index))?.bytes;
        Ok(())
    })?;
    interface.func_wrap(
        "[method]directory-entry-stream.read-directory-entry",
        |mut store, (listing,): (Resource<Listing>,)| {
            let entry = store.data_mut().table.get_mut(&listing)?.entries.next();
            Ok((Ok::<_, ErrorCode>(
                entry.map(|(name, kind)| DirectoryEntry { type_: types::descriptor_type(kind), name }),
            ),))
        },
    )?;
    interface.func_wrap("filesystem-error-code", |store, (error,): (Resource<wasmtime::Error>,)| {
        Ok((store.data().table.get(&error)?.downcast_ref::<ErrorCode>().copied(),))
    })?;
    descriptor::link(&mut interface)
}
