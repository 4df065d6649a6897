//! Adds a file that a person hands over. It reaches `tools/` only once it has proved to be a tool.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use bytes::Bytes;
use tempfile::NamedTempFile;

use super::Project;
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::files::{if_present, open_regular};
use crate::base::threads::off_thread;
use crate::catalog::{check_name, file_of};

pub enum Dropped {
    Added,
    /// These very bytes are there already.
    Unchanged,
    /// The name belongs to a file with this digest, which was left as it is.
    Taken(Digest),
}

impl Project {
    /// Overwrites only a file whose digest is `replacing`.
    pub(crate) async fn add_dropped(&self, name: &str, wasm: Bytes, replacing: Option<Digest>) -> Result<Dropped> {
        check_name(name).map_err(Error::invalid)?;
        let (project, bytes) = (self.clone(), wasm.clone());
        let draft = off_thread(move || {
            let dir = project.0.policy.private_dir()?;
            draft_in(dir, &bytes).during("write", dir)
        })
        .await?;
        let digest = self.0.catalog.check(name, draft.path()).await.map_err(Error::invalid)?.digest;
        let (tools, name) = (self.0.places.tools(), name.to_owned());
        off_thread(move || land(&tools, &name, &wasm, digest, replacing)).await
    }
}

fn draft_in(dir: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft =
        tempfile::Builder::new().prefix(".toolcell-").permissions(Permissions::from_mode(0o666)).tempfile_in(dir)?;
    draft.write_all(bytes)?;
    Ok(draft)
}

fn land(tools: &Path, name: &str, wasm: &[u8], digest: Digest, replacing: Option<Digest>) -> Result<Dropped> {
    let (file, shown) = (format!("{name}.wasm"), file_of(name));
    fs::create_dir_all(tools).during("create", tools)?;
    let mut others = fs::read_dir(tools).during("read", tools)?.flatten().map(|entry| entry.file_name());
    if let Some(other) = others.find(|other| other.eq_ignore_ascii_case(&file) && *other != *file) {
        return Err(Error::invalid(format!("its name collides with {}; choose another", other.display())));
    }
    let draft = draft_in(tools, wasm).and_then(|draft| draft.as_file().sync_all().map(|()| draft));
    let (draft, path) = (draft.during("write", &shown)?, tools.join(file));
    let present = open_regular(&path).and_then(|(file, _)| Digest::copy(file, io::sink()));
    let landed = match if_present(present).during("read", &shown)? {
        None => draft.persist_noclobber(path),
        Some((present, _)) if present == digest => return Ok(Dropped::Unchanged),
        Some((present, _)) if Some(present) == replacing => draft.persist(path),
        Some((present, _)) => return Ok(Dropped::Taken(present)),
    };
    landed.map(|_| Dropped::Added).during("write", shown)
}
