//! Adds a file that a person hands over. It reaches `tools/` only once it has proved to be a tool.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use tempfile::NamedTempFile;

use super::Project;
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::files::{if_present, open_regular};
use crate::base::home::SETTINGS_FILE;
use crate::base::threads::off_thread;
use crate::catalog::{Tool, check_name, file_of};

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
        let draft = off_thread(move || {
            let dir = project.0.policy.private_dir()?;
            draft_in(dir, &bytes).during("write", dir)
        })
        .await?;
        let file = self.0.catalog.check(name, draft.path()).await.map_err(Error::invalid)?;
        let (digest, names): (_, Vec<_>) = (file.digest, file.tools.iter().map(|tool| tool.name.clone()).collect());
        self.require_room(name, digest, &names).await?;
        let (tools, name) = (self.0.places.tools(), name.to_owned());
        Ok((off_thread(move || land(&tools, &name, &wasm, digest, replacing)).await?, names))
    }

    /// Refuses a file that its pin would keep from running, or that would hide a tool of another file.
    async fn require_room(&self, stem: &str, digest: Digest, names: &[String]) -> Result<()> {
        if self.0.policy.current().pins().any(|(pinned, pin)| pinned == stem && pin.sha256 != digest) {
            return Err(Error::invalid(format!(
                "{SETTINGS_FILE} pins {stem} to other bytes; use `toolcell update {stem}`, or `toolcell remove {stem}` first"
            )));
        }
        self.0.catalog.refresh().await;
        let is_hidden = |tool: &&Arc<Tool>| {
            !tool.stem.eq_ignore_ascii_case(stem)
                && names.iter().map(String::as_str).chain([stem]).any(|name| name.eq_ignore_ascii_case(&tool.name))
        };
        self.0.catalog.contents().0.iter().find(is_hidden).map_or(Ok(()), |tool| {
            Err(Error::invalid(format!(
                "it collides with {} of {}; choose another name",
                tool.name,
                file_of(&tool.stem)
            )))
        })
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
