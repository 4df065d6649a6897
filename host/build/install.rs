//! Puts built components into `tools/`, over nothing but their own earlier builds.

use std::fs;
use std::io::Read;
use std::path::Path;

use super::Source;
use crate::Project;
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::files::{if_present, open_regular, write_atomically};
use crate::base::home::Places;
use crate::catalog::{check_name, file_of, require_no_twin};
use crate::policy::Policy;

const SECTION_NAME: &[u8] = b"toolcell-source";

/// A custom section that ends each built file and stands for its source folder. It travels with a
/// clone, so it only says what may be overwritten, and never what may be trusted.
fn mark(places: &Places, source: &Source) -> Vec<u8> {
    let origin = Digest::of(
        source.folder.strip_prefix(&places.project).unwrap_or(&source.folder).as_os_str().as_encoded_bytes(),
    );
    let content = [&[SECTION_NAME.len() as u8], SECTION_NAME, origin.file_name().as_bytes()].concat();
    [&[0, content.len() as u8], &content[..]].concat()
}

/// The file that stands in `tools/` under this name, provided that it came from `source`.
pub fn require_own(places: &Places, source: &Source, tool: &str) -> Result<Option<Vec<u8>>> {
    // An added tool may well carry the mark, if its author built it in a folder of the same name.
    if Policy::new(places).read_pins()?.contains_key(tool) {
        return Err(Error::invalid(format!(
            "{} is pinned in toolcell.toml, so no build replaces it; rename the source, or run `toolcell remove {tool}`",
            file_of(tool)
        )));
    }
    require_no_twin(places, tool)?;
    let path = places.project.join(file_of(tool));
    let read = |(mut file, _): (fs::File, _)| {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map(|_| bytes)
    };
    match if_present(open_regular(&path).and_then(read)).during("read", &path)? {
        Some(present) if !present.ends_with(&mark(places, source)) => Err(Error::invalid(format!(
            "{} was not built from {}, so it is left as it is; remove or rename one of them",
            file_of(tool),
            super::declaration::shown(&source.folder).display()
        ))),
        present => Ok(present),
    }
}

/// Every tool is compiled and checked before any replaces a working one. Returns whether any did.
pub async fn install(project: &Project, source: &Source, tools: &[String], out: &Path) -> Result<bool> {
    let places = project.places();
    let mut checked = Vec::new();
    for tool in tools {
        check_name(tool).map_err(|rule| Error::invalid(format!("the source defines a tool {tool:?}, but {rule}")))?;
        let path = out.join(format!("{tool}.wasm"));
        let wasm = [fs::read(&path).during("read", &path)?, mark(places, source)].concat();
        let is_new = require_own(places, source, tool)?.is_none_or(|present| present != wasm);
        fs::write(&path, &wasm).during("write", &path)?;
        checked.push((tool, project.check_built(tool, &path).await?, is_new.then_some(wasm)));
    }

    fs::create_dir_all(places.tools()).during("create", places.tools())?;
    let digests: Vec<_> = checked.iter().map(|(tool, digest, _)| (tool.as_str(), *digest)).collect();
    for gone in project.policy().record_build(&source.identity, &source.folder, &digests)? {
        if let Ok(Some(_)) = require_own(places, source, &gone) {
            fs::remove_file(places.project.join(file_of(&gone))).during("remove", file_of(&gone))?;
        }
    }
    for (tool, _, wasm) in &checked {
        wasm.as_ref().map_or(Ok(()), |wasm| write_atomically(&places.project.join(file_of(tool)), wasm, 0o666))?;
    }
    Ok(checked.iter().any(|(.., wasm)| wasm.is_some()))
}
