//! A source's private working folder, which remembers what its last build was made from.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::languages::{Dirs, Product};
use super::{Language, Source, cases, embedded};
use crate::base::digest::Digest;
use crate::base::error::{During, Result};
use crate::base::files::{Stamp, create_private_dir, if_present, load_json, lock, open_regular, save_json};
use crate::base::home::{Places, path_key};

pub struct Work {
    dir: PathBuf,
    tools: PathBuf,
    /// One source is built by one process at a time.
    _lock: File,
}

#[derive(Default, Serialize, Deserialize)]
struct LastBuild {
    /// The files that the builder read, which may lie outside the source's folder.
    inputs: Vec<PathBuf>,
    fingerprint: Option<Digest>,
    tools: BTreeMap<String, Option<Stamp>>,
}

pub struct Made {
    pub product: Product,
    /// `None` if the sources changed during the build, so that the next one is not skipped.
    fingerprint: Option<Digest>,
}

impl Work {
    pub fn open(places: &Places, source: &Source) -> Result<Self> {
        let dir = places.cache.join("builds").join(path_key(&places.project)).join(path_key(&source.identity));
        create_private_dir(&dir)?;
        Ok(Self { _lock: lock(&dir.join("lock"))?, dir, tools: places.tools() })
    }

    pub fn out(&self) -> PathBuf {
        self.dir.join("out")
    }

    fn stamp_of(&self, tool: &str) -> Option<Stamp> {
        Stamp::at(&self.tools.join(format!("{tool}.wasm")))
    }

    /// The tools of the last build, if they are in place and nothing has changed since.
    pub fn current_tools(&self, source: &Source) -> Result<Option<Vec<String>>> {
        let last: LastBuild = load_json(&self.dir.join("last.json")).unwrap_or_default();
        // Cargo knows best what a crate depends on, and answers quickly.
        let is_current = source.language != Language::Rust
            && last.tools.iter().all(|(tool, stamp)| stamp.is_some() && *stamp == self.stamp_of(tool))
            && last.fingerprint == Some(fingerprint(source, &last.inputs));
        Ok(is_current.then(|| last.tools.into_keys().collect()))
    }

    pub fn run(&self, source: &Source, build: impl FnOnce(&Dirs) -> Result<Product>) -> Result<Made> {
        let dirs = Dirs { work: self.dir.join("work"), out: self.out() };
        if_present(fs::remove_dir_all(&dirs.out)).during("remove", &dirs.out)?;
        [&dirs.work, &dirs.out].into_iter().try_for_each(|dir| create_private_dir(dir))?;
        let before = fingerprint(source, &[]);
        let product = build(&dirs)?;
        let fingerprint = (before == fingerprint(source, &[])).then(|| fingerprint(source, &product.inputs));
        Ok(Made { product, fingerprint })
    }

    pub fn remember(&self, Made { product, fingerprint }: &Made) -> Result<()> {
        let tools = product.tools.iter().map(|tool| (tool.clone(), self.stamp_of(tool))).collect();
        let _ = fs::remove_dir_all(self.out());
        save_json(
            &self.dir.join("last.json"),
            &LastBuild { inputs: product.inputs.clone(), fingerprint: *fingerprint, tools },
        )
    }
}

/// Covers the source's folder, `inputs`, and the SDK that this binary carries.
fn fingerprint(source: &Source, inputs: &[PathBuf]) -> Digest {
    let mut files = inputs.to_vec();
    // An entry file that was named by its path may lie in a large project, of which it uses little.
    if source.folder.ends_with(&source.name) || source.declaration.is_some() {
        walk(&source.folder, &mut files);
    }
    files.sort();
    let digest_of = |path: &PathBuf| open_regular(path).and_then(|(file, _)| Digest::copy(file, io::sink())).ok();
    let sdk = format!("sdk/{}", source.language.folder());
    let carried: Vec<_> =
        embedded::below(&sdk).chain(embedded::below("wit")).map(|(_, bytes)| Digest::of(bytes)).collect();
    Digest::of(format!(
        "{source:?} {carried:?} {:?}",
        files.iter().map(|path| (path, digest_of(path))).collect::<Vec<_>>()
    ))
}

/// Whether a file or folder of this name is something other than a tool's source.
pub fn is_incidental(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "node_modules" | "__pycache__" | "target" | "venv")
}

fn walk(dir: &Path, files: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let name = entry.file_name();
        match entry.file_type() {
            _ if is_incidental(&name.to_string_lossy()) || name == cases::FILE => {}
            Ok(kind) if kind.is_dir() => walk(&entry.path(), files),
            _ => files.push(entry.path()),
        }
    }
}
