//! `wasi:filesystem`, as a thin adapter over the call's [`Views`].

mod descriptor;
mod modes;
mod streams;
mod types;

use std::sync::Arc;

use parking_lot::Mutex;
use wasmtime::component::{Linker, Resource, ResourceType};
use wasmtime_wasi::p2::bindings::filesystem::types::{DirectoryEntry, ErrorCode};

use super::linker::wasi;
use super::state::InstanceState;
use crate::base::os::Errno;
use crate::workspace::{Access, FsError, FsResult, Handle, Kind, STORE, View};

/// What one call sees of the files.
#[derive(Default)]
pub struct Views {
    pub workspace: Option<View>,
    pub store: Option<View>,
}

#[derive(Clone, Copy, PartialEq)]
enum Area {
    Workspace,
    Store,
}

/// An open file or folder. An instance that is kept alive may still hold one from an earlier call.
#[derive(Clone, Copy)]
struct Place {
    area: Area,
    handle: Handle,
    call: u64,
}

impl Place {
    /// The preopened folder, which is open in every call.
    const ROOT: Self = Self { area: Area::Workspace, handle: Handle::ROOT, call: 0 };

    /// Where `path` starts, and the rest of it.
    fn towards(self, path: &str) -> (Self, &str) {
        let is_from_root = self.area == Area::Workspace && self.handle == Handle::ROOT;
        let in_store =
            path.strip_prefix(STORE).filter(|rest| is_from_root && (rest.is_empty() || rest.starts_with('/')));
        match in_store.map(|rest| rest.trim_start_matches('/')) {
            Some(rest) => (Self { area: Area::Store, ..self }, if rest.is_empty() { "." } else { rest }),
            None => (self, path),
        }
    }
}

/// The views of the call that an instance is serving, if any. Streams need them apart from wasmtime's store.
#[derive(Clone, Default)]
pub struct Files(Arc<Mutex<Serving>>);

#[derive(Default)]
struct Serving {
    views: Views,
    /// Differs for each call.
    call: u64,
}

impl Files {
    pub fn replace(&self, views: Views) -> Views {
        let mut serving = self.0.lock();
        serving.call += 1;
        std::mem::replace(&mut serving.views, views)
    }

    fn with<T>(&self, place: Place, act: impl FnOnce(&mut Access<'_>, Handle) -> FsResult<T>) -> FsResult<T> {
        let mut serving = self.0.lock();
        if place.handle != Handle::ROOT && place.call != serving.call {
            return Err(FsError(Errno::BADF));
        }
        let view = match place.area {
            Area::Workspace => serving.views.workspace.as_mut(),
            Area::Store => serving.views.store.as_mut(),
        };
        view.ok_or(FsError(Errno::ACCESS))?.with(|access| act(access, place.handle))
    }

    fn descriptor(&self, area: Area, handle: Handle) -> Descriptor {
        let place = Place { area, handle, call: self.0.lock().call };
        Descriptor(Arc::new(Opened { files: self.clone(), place }))
    }
}

/// Shared by a descriptor and its streams. The file closes with the last of them.
struct Opened {
    files: Files,
    place: Place,
}

impl Opened {
    fn with<T>(&self, act: impl FnOnce(&mut Access<'_>, Handle) -> FsResult<T>) -> FsResult<T> {
        self.files.with(self.place, act)
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        let _ = self.with(|access, handle| {
            access.close(handle);
            Ok(())
        });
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
        let root = state.files.descriptor(Area::Workspace, Handle::ROOT);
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
    descriptor::link(&mut interface)?;
    modes::link(linker)
}
