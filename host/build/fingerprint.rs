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
    /// What a builder reads there, it has made or installed itself.
    cache: PathBuf,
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
        Ok(Self { _lock: lock(&dir.join("lock"))?, dir, tools: places.tools(), cache: places.cache.clone() })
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
        // The new folder's time is by the same clock as those of the sources.
        let started = Stamp::at(&dirs.out).map(|stamp| stamp.changed).unwrap_or_default();
        let before = fingerprint(source, &[]);
        let product = build(&dirs)?;
        let after = fingerprint(source, &product.inputs);
        // Only the builder knows which files outside the folder it reads, so their times must tell.
        let mut sources = product.inputs.iter().filter(|path| !path.starts_with(&self.cache));
        let is_untouched = sources.all(|path| Stamp::at(path).is_some_and(|stamp| stamp.changed <= started));
        let fingerprint = (is_untouched && before == fingerprint(source, &[])).then_some(after);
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
    let mut files = [own_files(source), inputs.to_vec()].concat();
    files.sort();
    let sdk = format!("sdk/{}", source.language.folder());
    let carried: Vec<_> =
        embedded::below(&sdk).chain(embedded::below("wit")).map(|(_, bytes)| Digest::of(bytes)).collect();
    Digest::of(format!(
        "{source:?} {carried:?} {:?}",
        files.iter().map(|path| (path, digest_of(path))).collect::<Vec<_>>()
    ))
}

/// Covers the source's own files, and is the same in a copy of the project.
pub fn of_own_files(source: &Source) -> Digest {
    let mut files = own_files(source);
    files.sort();
    let contents: Vec<_> = files.iter().map(|path| (path.strip_prefix(&source.folder).ok(), digest_of(path))).collect();
    Digest::of(format!("{contents:?}"))
}

fn own_files(source: &Source) -> Vec<PathBuf> {
    let mut files = vec![source.entry.clone()];
    // An entry file that was named by its path may lie in a large project, of which it uses little.
    if source.folder.ends_with(&source.name) || source.declaration.is_some() {
        walk(&source.folder, &mut files);
    }
    files
}

fn digest_of(path: &Path) -> Option<(Digest, u64)> {
    open_regular(path).and_then(|(file, _)| Digest::copy(file, io::sink())).ok()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_outside_the_folder_that_is_edited_during_a_build_is_built_again() {
        let dir = tempfile::tempdir().unwrap();
        let (folder, shared) = (dir.path().join("project/tools/hi"), dir.path().join("project/shared.ts"));
        fs::create_dir_all(&folder).unwrap();
        for file in [&folder.join("tool.ts"), &shared] {
            fs::write(file, "old").unwrap();
        }
        let places = Places::find(&dir.path().join("project"), None, Some(&dir.path().join("home"))).unwrap();
        let source = Source::open(&folder).unwrap();
        let work = Work::open(&places, &source).unwrap();
        for is_edited in [true, false] {
            let build = |_: &Dirs| {
                std::thread::sleep(std::time::Duration::from_millis(30));
                if is_edited {
                    fs::write(&shared, "new").unwrap();
                }
                Ok(Product { inputs: vec![shared.clone()], ..Product::default() })
            };
            work.remember(&work.run(&source, build).unwrap()).unwrap();
            assert_eq!(work.current_tools(&source).unwrap().is_none(), is_edited);
        }
    }
}
