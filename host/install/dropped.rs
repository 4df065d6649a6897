//! Adds a file that a person hands over. It reaches `tools/` only once it has proved to be a tool.

use bytes::Bytes;

use super::candidate::copy_aside;
use super::folder::Folder;
use crate::Project;
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::home::SETTINGS_FILE;
use crate::base::threads::off_thread;
use crate::catalog::{ToolFile, check_name};

pub enum Dropped {
    Added,
    /// These very bytes are there already.
    Unchanged,
    /// The name belongs to a file with this digest, which was left as it is.
    Taken(Digest),
}

/// Overwrites only a file whose digest is `replacing`. Also returns the names of the file's tools.
pub async fn add_dropped(
    project: &Project,
    name: &str,
    wasm: Bytes,
    replacing: Option<Digest>,
) -> Result<(Dropped, Vec<String>)> {
    check_name(name).map_err(Error::invalid)?;
    let (cache, bytes) = (project.places().cache.clone(), wasm.clone());
    let copy = off_thread(move || copy_aside(&cache, &bytes)).await?;
    let file = project.catalog().check(name, copy.path(), None).await.map_err(Error::BadComponent)?;
    require_room(project, &file).await?;
    let (project, names) = (project.clone(), file.tools.iter().map(|tool| tool.name.clone()).collect());
    let dropped = off_thread(move || Folder::of(&project)?.put_unpinned(&file.stem, &wasm, file.digest, replacing));
    Ok((dropped.await?, names))
}

/// Refuses a file that its pin would keep from running, or that would hide a tool of another file.
async fn require_room(project: &Project, file: &ToolFile) -> Result<()> {
    let stem = &file.stem;
    if project.policy().current().pins().any(|(pinned, pin)| pinned == stem && pin.sha256 != file.digest) {
        return Err(Error::Conflict(format!(
            "{SETTINGS_FILE} pins {stem} to other bytes; use `toolcell update {stem}`, or `toolcell remove {stem}` first"
        )));
    }
    project.catalog().collision(file).await.map_or(Ok(()), |cause| Err(Error::Conflict(cause)))
}
