//! Finding tools' sources, and telling what they are written in.

use std::fs;
use std::path::{Path, PathBuf};

use super::declaration::Declaration;
use super::package;
use crate::base::error::{During, Error, Result};
use crate::base::files::if_present;
use crate::base::home::{EXTENSIONS_DIR, PACKAGE_FILE, PYTHON_PROJECT_FILES, Places, TOOL_ENTRY_FILES, TOOLS_DIR};
use crate::catalog::check_name;
use crate::workspace::{holds_extensions, is_of_a_server, tool_entry};

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Language {
    Rust,
    /// JavaScript too.
    TypeScript,
    Python,
}

impl Language {
    pub(crate) const ALL: [Self; 3] = [Self::Rust, Self::TypeScript, Self::Python];

    /// The name of its folder in `sdk/` and among the examples.
    pub(super) fn folder(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::TypeScript => "typescript",
            Self::Python => "python",
        }
    }
}

/// What one or more tools are built from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    pub name: String,
    /// Canonical.
    pub folder: PathBuf,
    pub language: Language,
    /// The file that has the tool's code, its `Cargo.toml`, or a folder of conciv extensions.
    pub(super) entry: PathBuf,
    /// The file that makes it this source and no other. Two declarations may share an entry.
    pub(super) identity: PathBuf,
    pub(super) declaration: Option<Declaration>,
    pub(super) is_server: bool,
}

impl Source {
    /// The folders in `tools/` that hold a tool's sources.
    pub fn all(places: &Places) -> Result<Vec<PathBuf>> {
        let entries = if_present(fs::read_dir(places.tools())).during("read", places.tools())?;
        let visible = entries
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let mut folders: Vec<PathBuf> =
            visible.map(|entry| entry.path()).filter(|folder| tool_entry(folder).is_some()).collect();
        folders.sort();
        Ok(folders)
    }

    /// Where `word` points: to a folder in `tools/`, to the source that built such a tool, or to a path.
    pub fn locate(project: &crate::Project, word: &str) -> Result<PathBuf> {
        let by_name = check_name(word).ok().and_then(|()| crate::Operator::new(project).source_of(word).ok());
        by_name.or_else(|| Path::new(word).exists().then(|| word.into())).ok_or_else(|| {
            Error::NotFound(format!(
                "there is no folder {TOOLS_DIR}/{word}, and no such path; `toolcell new NAME --lang ts` starts a tool"
            ))
        })
    }

    /// `path` is a folder with an entry, a folder of conciv extensions, or any file to take as the entry.
    pub fn open(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).during("open", path)?;
        let path = if path.file_name().is_some() { path } else { path.canonicalize().during("open", &path)? };
        let entry = entry_at(&path).ok_or_else(|| {
            let entries = TOOL_ENTRY_FILES.join(", ");
            Error::invalid(format!(
                "{} holds no tool: it needs one of {entries}, or conciv's {EXTENSIONS_DIR}/. A Cargo.toml must build \
                 a cdylib, a {PACKAGE_FILE} must be that of an MCP server, a DeepSeek harness plugin or a conciv extension, \
                 and a Python project without a tool.yml must require mcp or fastmcp",
                path.display()
            ))
        })?;
        let (folder, file) = (entry.parent().unwrap_or(&path), entry.file_name().unwrap_or_default().to_string_lossy());
        let is_named_by_folder = TOOL_ENTRY_FILES.contains(&&*file) || entry.is_dir();
        let name = if is_named_by_folder { folder.file_name() } else { entry.file_stem() };
        let folder = folder.canonicalize().during("open", folder)?;
        let mut source = Self {
            name: name.unwrap_or_default().to_string_lossy().into(),
            entry: folder.join(&*file),
            identity: folder.join(&*file),
            folder,
            language: Language::TypeScript,
            declaration: None,
            is_server: file == PACKAGE_FILE && is_of_a_server(&entry),
        };
        match file.rsplit('.').next() {
            _ if entry.is_dir() => {}
            _ if file == PACKAGE_FILE => source.entry = package::entry(&source.folder, source.is_server)?,
            _ if PYTHON_PROJECT_FILES.contains(&&*file) => {
                (source.language, source.is_server) = (Language::Python, true)
            }
            Some("toml") => source.language = Language::Rust,
            Some("ts" | "tsx" | "mts" | "js" | "jsx" | "mjs" | "cjs") => {}
            Some("yml" | "yaml") => {
                let declaration = Declaration::read(&source.entry)?;
                source.language = declaration.language;
                source.entry = declaration.handler_file.clone();
                source.name = declaration.name.clone().unwrap_or(source.name);
                source.declaration = Some(declaration);
            }
            _ => {
                return Err(Error::invalid(format!(
                    "{file} is no entry file; a Python tool is built from its tool.yml"
                )));
            }
        }
        check_name(&source.name)
            .map_err(|rule| Error::invalid(format!("{:?} cannot be a tool's name: {rule}", source.name)))?;
        Ok(source)
    }
}

fn entry_at(path: &Path) -> Option<PathBuf> {
    if !path.is_dir() {
        return Some(path.to_path_buf());
    }
    let is_extensions = || path.ends_with(EXTENSIONS_DIR) && holds_extensions(path);
    tool_entry(path).or_else(|| is_extensions().then(|| path.to_path_buf()))
}
