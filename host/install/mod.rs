//! Sharing tools: fetching them into `tools/`, pinning them, and publishing them.
//!
//! Only a person installs, so never offer these to a model. None of them grants anything.

mod artifact;
mod candidate;
mod dropped;
mod folder;
pub(crate) mod launch;
mod login;
mod origin;
mod package;
mod registry;
mod server;
mod web;

use std::sync::Arc;

pub(crate) use crate::policy::Registry;
pub use candidate::Candidate;
pub(crate) use dropped::{Dropped, add_dropped};
pub use launch::Launch;
pub use origin::Origin;

use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::files::read_bytes;
use crate::base::home::SETTINGS_FILE;
use crate::base::text::one_line;
use crate::catalog::{check_name, file_of};
use crate::policy::Pin;
use crate::{Operator, Project};
use folder::{Folder, Replace};
use server::Lock;

/// Told how many bytes have been moved, and of how many if that is known.
pub type OnProgress = Arc<dyn Fn(u64, Option<u64>) + Send + Sync>;

/// Fetches and checks a new tool. The project is untouched until [`Candidate::install`].
pub async fn add(
    project: &Project,
    origin: &Origin,
    name: Option<&str>,
    sha256: Option<Digest>,
    progress: &OnProgress,
) -> Result<Candidate> {
    let name = name.map_or_else(|| origin.usual_name(), String::from);
    usable(&name).map_err(|error| Error::invalid(format!("{error}; choose one with --name")))?;
    Folder::of(project)?.require_free(&name)?;
    let candidate = match origin.server() {
        Some(server) => {
            Candidate::of_server(project, &name, server, server.resolve(project, sha256).await?, None).await?
        }
        None => {
            let fetched = origin.fetch(sha256, progress).await?;
            Candidate::new(project, &name, origin.recorded(project.places()), fetched, None).await?
        }
    };
    candidate.require_no_collision().await?;
    Ok(candidate)
}

/// Fetches what a pinned tool's origin has now, or else `from`. `None` means that nothing is new.
pub async fn update(
    project: &Project,
    name: &str,
    from: Option<&Origin>,
    sha256: Option<Digest>,
    progress: &OnProgress,
) -> Result<Option<Candidate>> {
    let (name, pin) = pin_of(project, name)?;
    let name = &name;
    let present = Folder::of(project)?.require_replaceable(name, &pin, Replace::Installed)?;
    let (origin, recorded) = match from {
        Some(origin) => (origin.clone(), origin.recorded(project.places())),
        None => (Origin::of_pin(name, &pin, project.places())?, pin.origin.clone().unwrap_or_default()),
    };
    let is_in_place = |new: &Pin| *new == pin && present == Some(pin.digest());
    let candidate = if let Some(server) = origin.server() {
        let server = server.as_pinned(project, name, &pin);
        let lock = server.resolve(project, sha256).await?;
        if is_in_place(&server.pin(&lock)) && Lock::read(project.places(), name, &pin).is_ok() {
            return Ok(None);
        }
        Candidate::of_server(project, name, &server, lock, Some(pin)).await?
    } else {
        let fetched = origin.fetch(sha256, progress).await?;
        if is_in_place(&Pin { origin: Some(recorded.clone()), sha256: Digest::of(&fetched.wasm), ..pin.clone() }) {
            return Ok(None);
        }
        Candidate::new(project, name, recorded, fetched, Some(pin)).await?
    };
    candidate.require_no_collision().await?;
    Ok(Some(candidate))
}

/// The names that `toolcell.toml` pins. They are a stranger's text.
pub fn pinned(project: &Project) -> Result<Vec<String>> {
    Ok(project.policy().read_pins()?.into_keys().collect())
}

/// Gives a pinned tool its pinned bytes, and returns whether they had to be fetched. Only `force`
/// replaces a file that toolcell did not install.
pub async fn sync(project: &Project, name: &str, force: bool, progress: &OnProgress) -> Result<bool> {
    let (name, pin) = pin_of(project, name)?;
    let (name, folder) = (&name, Folder::of(project)?);
    let replace = if force { Replace::Anything } else { Replace::Installed };
    if folder.require_replaceable(name, &pin, replace)? == Some(pin.digest()) {
        return Ok(false);
    }
    let origin = Origin::of_pin(name, &pin, project.places())?;
    if let Some(server) = origin.server() {
        let (server, lock) = (server.as_pinned(project, name, &pin), Lock::read(project.places(), name, &pin)?);
        return Candidate::of_server(project, name, &server, lock, Some(pin))
            .await?
            .install_over(replace)
            .map(|()| true);
    }
    let wasm = origin.fetch_pinned(pin.sha256, progress).await?.wasm;
    candidate::check(project, name, &wasm, None).await?;
    folder.put(name, &wasm, &pin, Some(&pin), replace, None).map(|()| true)
}

/// Deletes `tools/NAME.wasm` with its pin, config and grants. Sources stay.
pub fn remove(project: &Project, name: &str) -> Result<()> {
    usable(name)?;
    let stem = Operator::new(project).stem_of(name);
    let file = project.catalog().path(&stem);
    if file.exists() && !project.places().project.join(file_of(&stem)).exists() {
        let remedy = match project.policy().current().is_user_tool(&stem) {
            true => format!("you have it in every project. `toolcell remove --user {stem}` removes it"),
            false => format!("it is the main checkout's {}. Remove it there", file.display()),
        };
        return Err(Error::invalid(format!("{name} is no file of this project: {remedy}")));
    }
    if stem != name && !project.policy().read_pins()?.contains_key(name) {
        return Err(Error::invalid(format!(
            "{name} is not a file of its own; `toolcell remove {stem}` removes {} with all its tools",
            file_of(&stem)
        )));
    }
    Folder::of(project)?.remove(name)?;
    if let Some(place) = project.policy().set_store_aside(name)? {
        project.notices().tell(format!("What it had stored is now in {}.", place.join("files").display()));
    }
    Ok(())
}

/// What [`publish`] pushed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Published {
    /// With its tag and the manifest's digest, so it always means these bytes.
    pub origin: String,
    /// The digest of the component, which is what a pin holds.
    pub sha256: Digest,
}

/// Pushes a tool's file to an `oci://` origin, as a Wasm OCI artifact.
pub async fn publish(project: &Project, name: &str, to: &Origin, progress: &OnProgress) -> Result<Published> {
    let reference = to.tagged_reference()?;
    let tools = project.inspect_all(name).await?;
    let tool = &tools[0].tool;
    if project.policy().read_pins()?.get(&tool.stem).is_some_and(Pin::is_of_a_server) {
        return Err(Error::invalid(format!(
            "{name} is a server, which each machine builds; share its pin and its lock"
        )));
    }
    let wasm = read_bytes(&project.catalog().path(&tool.stem), tool.size)?;
    if Digest::of(&wasm) != tool.digest {
        return Err(Error::Conflict(format!("{} changed while it was being read; try again", file_of(&tool.stem))));
    }
    let manifest = artifact::push(reference, &tool.component(), wasm, progress).await?;
    Ok(Published { origin: format!("{to}@sha256:{manifest}"), sha256: tool.digest })
}

/// A name that passes this is one file name, and safe to print.
fn usable(name: &str) -> Result<()> {
    check_name(name).map_err(|rule| Error::invalid(format!("\"{}\" is no usable name: {rule}", one_line(name, 80))))
}

/// The pin of this name, or else that of the file which gives this tool, with the name it is under.
fn pin_of(project: &Project, name: &str) -> Result<(String, Pin)> {
    usable(name)?;
    let mut pins = project.policy().read_pins()?;
    let missing = || Error::NotFound(format!("{SETTINGS_FILE} has no pin for {name}; `toolcell add SOURCE` makes one"));
    pins.remove_entry(name).or_else(|| pins.remove_entry(&Operator::new(project).stem_of(name))).ok_or_else(missing)
}
