//! Where a component comes from: a file, a URL, a registry, or a server's package.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use oci_spec::distribution::Reference;
use url::Url;

use super::OnProgress;
use super::artifact::{self, Fetched};
use super::launch::Launch;
use super::package;
use super::server::Server;
use super::web::{self, Web};
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::files::read_bytes;
use crate::base::home::{Places, SETTINGS_FILE};
use crate::base::limits::{Limit, Limits};
use crate::base::text::one_line;
use crate::policy::{Pin, Registry};

/// A path, an `https://` URL, `oci://REGISTRY/REPOSITORY[:TAG][@DIGEST]`, `npm:PACKAGE[@VERSION][#PROGRAM]`, or
/// `pypi:PACKAGE[==VERSION][#PROGRAM]`.
#[derive(Clone, Debug)]
pub struct Origin(Kind);

#[derive(Clone, Debug)]
enum Kind {
    File(PathBuf),
    Web(Url),
    Registry(Reference),
    Server(Server),
}

impl FromStr for Origin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some((registry, package)) = Registry::split(text) {
            return Ok(Self(Kind::Server(Server {
                package: package::parse(registry, package)?,
                launch: Launch::default(),
            })));
        }
        let url = || Url::parse(text).map_err(|error| format!("it is not a URL ({error})"));
        Ok(Self(match text.split_once("://") {
            None => Kind::File(text.into()),
            Some(("file", _)) => Kind::File(url()?.to_file_path().map_err(|()| "write it as a plain path")?),
            // The parser would take any other first part for an account on Docker Hub.
            Some(("oci", reference))
                if !reference
                    .split_once('/')
                    .is_some_and(|(host, _)| host == "localhost" || host.contains(['.', ':'])) =>
            {
                return Err("it must start with the registry's full name, as in oci://docker.io/TEAM/TOOL:TAG".into());
            }
            Some(("oci", reference)) => {
                Kind::Registry(reference.parse().map_err(|error| {
                    format!("it is not like oci://REGISTRY/REPOSITORY:TAG, in lower case ({error})")
                })?)
            }
            Some(("https" | "http", _)) => {
                let url = url()?;
                if !url.username().is_empty() || url.password().is_some() {
                    return Err(format!(
                        "a login in a URL would end up in {SETTINGS_FILE}; use a registry, or download the file first"
                    ));
                }
                web::check_step(&url, &url)?;
                Kind::Web(url)
            }
            Some(_) => return Err("a source is a path, or starts with npm:, pypi:, https:// or oci://".into()),
        }))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::File(path) => f.write_str(&one_line(&path.to_string_lossy(), 400)),
            Kind::Web(url) => url.fmt(f),
            Kind::Registry(reference) => write!(f, "oci://{reference}"),
            Kind::Server(server) => server.package.fmt(f),
        }
    }
}

impl Origin {
    /// Says how a server is started. Nothing else takes arguments.
    pub fn launched_with(self, launch: Launch) -> Result<Self> {
        match self.0 {
            Kind::Server(server) => Ok(Self(Kind::Server(Server { launch: launch.checked()?, ..server }))),
            _ if launch == Launch::default() => Ok(self),
            _ => Err(Error::invalid(format!("{self} is no server, so it takes no arguments, --env or --secret"))),
        }
    }

    pub(super) fn server(&self) -> Option<&Server> {
        if let Kind::Server(server) = &self.0 { Some(server) } else { None }
    }

    /// A pin arrives with a clone, so the only files that it can name are the project's own.
    pub(super) fn of_pin(name: &str, pin: &Pin, places: &Places) -> Result<Self> {
        let refused = |cause: &str| {
            Error::Settings(format!(
                "the origin of {name} in {SETTINGS_FILE} cannot be used: {cause}. Name a source yourself with `toolcell update {name} SOURCE`"
            ))
        };
        let text = pin.origin.as_deref().ok_or_else(|| refused("there is none"))?;
        match text.parse().map_err(|cause: String| refused(&cause))? {
            Self(Kind::File(path)) => {
                let inside =
                    places.project.join(path).canonicalize().ok().filter(|path| path.starts_with(&places.project));
                inside.map(|path| Self(Kind::File(path))).ok_or_else(|| refused("it is not a file inside the project"))
            }
            remote => Ok(remote),
        }
    }

    /// As `toolcell.toml` holds it. A file in the project is named as a clone would find it.
    pub(super) fn recorded(&self, places: &Places) -> String {
        let Kind::File(path) = &self.0 else { return self.to_string() };
        let path = path.canonicalize().unwrap_or_else(|_| path.clone());
        path.strip_prefix(&places.project).unwrap_or(&path).to_string_lossy().into()
    }

    /// The last part of the path, less `.wasm`.
    pub(super) fn usual_name(&self) -> String {
        let path = match &self.0 {
            Kind::File(path) => path,
            Kind::Web(url) => Path::new(url.path()),
            Kind::Registry(reference) => Path::new(reference.repository()),
            Kind::Server(server) => return package::usual_name(&server.package),
        };
        let last = path.file_name().unwrap_or_default().to_string_lossy();
        last.strip_suffix(".wasm").unwrap_or(&last).into()
    }

    pub(super) fn tagged_reference(&self) -> Result<&Reference> {
        match &self.0 {
            Kind::Registry(reference) if reference.digest().is_none() => Ok(reference),
            _ => Err(Error::invalid(format!(
                "cannot publish to {self}; name a tag, as in oci://REGISTRY/REPOSITORY:TAG"
            ))),
        }
    }

    /// What is there now, provided that it has the `expected` digest.
    pub(super) async fn fetch(&self, expected: Option<Digest>, progress: &OnProgress) -> Result<Fetched> {
        let fetched = match &self.0 {
            Kind::File(path) => Ok(read_bytes(path, max_bytes())?.into()),
            Kind::Web(url) => Web::default().download(url, max_bytes(), progress).await.map(Fetched::from),
            Kind::Registry(reference) => artifact::pull(reference, max_bytes(), progress).await,
            Kind::Server(_) => Err(Error::invalid("a server is built, and has no file to fetch")),
        };
        self.verified(fetched, expected)
    }

    /// A registry is asked for the digest itself, since its tag may have moved on.
    pub(super) async fn fetch_pinned(&self, digest: Digest, progress: &OnProgress) -> Result<Fetched> {
        let Kind::Registry(reference) = &self.0 else { return self.fetch(Some(digest), progress).await };
        let layer = artifact::pull_layer(reference, digest, max_bytes(), progress).await;
        self.verified(layer.map(Fetched::from), Some(digest))
    }

    fn verified(&self, fetched: Result<Fetched>, expected: Option<Digest>) -> Result<Fetched> {
        let context = |error: Error| error.within(format!("cannot fetch {}", one_line(&self.to_string(), 400)));
        let fetched = fetched.map_err(context)?;
        if let Some(digest) = expected {
            web::verify(&fetched.wasm, digest).map_err(context)?;
        }
        Ok(fetched)
    }
}

/// A raised limit is approved for exact bytes, so it cannot apply to those yet to be fetched.
fn max_bytes() -> u64 {
    Limits::default().amount(Limit::ComponentMib) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_registry_is_named_in_full_and_never_guessed() {
        for (host, is_usable) in
            [("docker.io", true), ("localhost", true), ("registry:5000", true), ("registry", false)]
        {
            assert_eq!(format!("oci://{host}/team/greet").parse::<Origin>().is_ok(), is_usable, "{host}");
        }
    }
}
