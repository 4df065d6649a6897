//! Puts built components into `tools/`, over nothing that would be lost.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use super::Source;
use super::declaration::shown;
use super::marks::Marks;
use crate::Project;
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::files::{read_bytes_if_present, write_atomically};
use crate::base::limits::Limit;
use crate::catalog::{file_of, require_no_twin};

/// The file that stands in `tools/` under this name, provided that it came from a folder at the source's path.
pub fn require_room(project: &Project, source: &Source, tool: &str) -> Result<Option<Vec<u8>>> {
    let places = project.places();
    // An added tool may well carry the marks, if its author built it in a folder of the same name.
    if project.policy().read_pins()?.contains_key(tool) {
        return Err(Error::Conflict(format!(
            "{} is pinned in toolcell.toml, so no build replaces it; rename the source, or run `toolcell remove {tool}`",
            file_of(tool)
        )));
    }
    require_no_twin(places, tool)?;
    let largest_tool = *Limit::ComponentMib.range().end() << 20;
    match read_bytes_if_present(&places.project.join(file_of(tool)), largest_tool)? {
        Some(present) if !Marks::of(places, source).is_from_the_same_place(&present) => Err(Error::Conflict(format!(
            "{} was not built from {}, so it is left as it is; remove or rename one of them",
            file_of(tool),
            shown(&source.folder).display()
        ))),
        present => Ok(present),
    }
}

/// A stranger's tool may have been built at the same path in their project.
fn require_replaceable(project: &Project, marks: &Marks, tool: &str, present: &[u8]) -> Result<()> {
    if project.policy().was_built_here(tool, Digest::of(present))?
        || marks.is_from_the_same_files(present)
        || is_committed(&project.places().project, &file_of(tool))
    {
        return Ok(());
    }
    Err(Error::Conflict(format!(
        "{} was built elsewhere, from other sources, so it is left as it is. If it is only an older build of this \
         tool, remove it; if not, rename one of them",
        file_of(tool)
    )))
}

/// Whether Git has the file as it is, as in a clone of a team's project.
fn is_committed(project: &Path, file: &str) -> bool {
    let git = |arguments: &[&str]| {
        let output = Command::new("git").args(arguments).current_dir(project).stdin(Stdio::null()).output().ok()?;
        output.status.success().then_some(output.stdout)
    };
    let committed = git(&["rev-parse", &format!("HEAD:./{file}")]);
    committed.is_some() && committed == git(&["hash-object", "--no-filters", "--", file])
}

pub struct Installed {
    /// A file was added or replaced.
    pub has_changed: bool,
    /// What a suite tells its author.
    pub remarks: Vec<String>,
}

/// Every tool is compiled and checked before any replaces a working one.
pub async fn install(project: &Project, source: &Source, tools: &[String], out: &Path) -> Result<Installed> {
    let places = project.places();
    let marks = Marks::of(places, source);
    let (mut checked, mut remarks) = (Vec::new(), Vec::new());
    for (index, tool) in tools.iter().enumerate() {
        let path = out.join(format!("{index}.wasm"));
        let built = fs::read(&path).during("read", &path)?;
        let (wasm, is_new) = match require_room(project, source, tool)? {
            Some(present) if marks.has_the_same_code(&present, &built) => (present, false),
            Some(present) => {
                require_replaceable(project, &marks, tool, &present)?;
                (marks.added_to(&built), true)
            }
            None => (marks.added_to(&built), true),
        };
        fs::write(&path, &wasm).during("write", &path)?;
        let file = project.check_built(tool, &path).await?;
        remarks.extend(file.tools[0].unlisted().into_iter().chain(file.remarks.iter().cloned()));
        checked.push((tool, file.digest, is_new.then_some(wasm)));
    }

    fs::create_dir_all(places.tools()).during("create", places.tools())?;
    let digests: Vec<_> = checked.iter().map(|(tool, digest, _)| (tool.as_str(), *digest)).collect();
    for (gone, digest) in project.policy().record_build(&source.identity, &source.folder, &digests)? {
        if require_room(project, source, &gone).is_ok_and(|present| present.map(Digest::of) == Some(digest)) {
            fs::remove_file(places.project.join(file_of(&gone))).during("remove", file_of(&gone))?;
        }
    }
    for (tool, _, wasm) in &checked {
        if let Some(wasm) = wasm {
            write_atomically(&places.project.join(file_of(tool)), wasm, 0o666)?;
        }
    }
    Ok(Installed { has_changed: checked.iter().any(|(.., wasm)| wasm.is_some()), remarks })
}
