//! Adds a file that a person hands over. It reaches `tools/` only once it has proved to be a tool.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use bytes::Bytes;
use tempfile::NamedTempFile;

use super::Project;
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::files::{Draft, if_present, open_regular};
use crate::base::home::SETTINGS_FILE;
use crate::base::threads::off_thread;
use crate::catalog::{ToolFile, check_name, file_of};

pub enum Dropped {
    Added,
    /// These very bytes are there already.
    Unchanged,
    /// The name belongs to a file with this digest, which was left as it is.
    Taken(Digest),
}

impl Project {
    /// Overwrites only a file whose digest is `replacing`. Also returns the names of the file's tools.
    pub(crate) async fn add_dropped(
        &self,
        name: &str,
        wasm: Bytes,
        replacing: Option<Digest>,
    ) -> Result<(Dropped, Vec<String>)> {
        check_name(name).map_err(Error::invalid)?;
        let (project, bytes) = (self.clone(), wasm.clone());
        let trial = off_thread(move || {
            let dir = project.0.policy.private_dir()?;
            NamedTempFile::new_in(dir)
                .and_then(|mut trial| trial.write_all(&bytes).map(|()| trial))
                .during("write", dir)
        })
        .await?;
        let file = self.0.catalog.check(name, trial.path()).await.map_err(Error::invalid)?;
        let (digest, names) = (file.digest, file.tools.iter().map(|tool| tool.name.clone()).collect());
        self.require_room(&file).await?;
        let (tools, name) = (self.0.places.tools(), name.to_owned());
        Ok((off_thread(move || land(&tools, &name, &wasm, digest, replacing)).await?, names))
    }

    /// Refuses a file that its pin would keep from running, or that would hide a tool of another file.
    async fn require_room(&self, file: &ToolFile) -> Result<()> {
        let stem = &file.stem;
        if self.0.policy.current().pins().any(|(pinned, pin)| pinned == stem && pin.sha256 != file.digest) {
            return Err(Error::invalid(format!(
                "{SETTINGS_FILE} pins {stem} to other bytes; use `toolcell update {stem}`, or `toolcell remove {stem}` first"
            )));
        }
        self.0.catalog.collision(file).await.map_or(Ok(()), |cause| Err(Error::invalid(cause)))
    }
}

fn land(tools: &Path, name: &str, wasm: &[u8], digest: Digest, replacing: Option<Digest>) -> Result<Dropped> {
    let (file, shown) = (format!("{name}.wasm"), file_of(name));
    fs::create_dir_all(tools).during("create", tools)?;
    let mut others = fs::read_dir(tools).during("read", tools)?.flatten().map(|entry| entry.file_name());
    if let Some(other) = others.find(|other| other.eq_ignore_ascii_case(&file) && *other != *file) {
        return Err(Error::invalid(format!("its name collides with {}; choose another", other.display())));
    }
    let path = tools.join(file);
    let draft = Draft::new(&path, wasm, 0o666)?;
    let present = open_regular(&path).and_then(|(file, _)| Digest::copy(file, io::sink()));
    match if_present(present).during("read", shown)? {
        Some((present, _)) if present == digest => Ok(Dropped::Unchanged),
        Some((present, _)) if Some(present) != replacing => Ok(Dropped::Taken(present)),
        _ => draft.persist().map(|()| Dropped::Added),
    }
}
