//! Which folders hold a tool's sources. Building and the guards must agree on that.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::files::read_text;
use crate::base::home::{EXTENSIONS_DIR, PACKAGE_FILE, PYTHON_PROJECT_FILES, TOOL_ENTRY_FILES};
use crate::base::text::without_bom;

/// A `package.json` that has one of these strings is a plugin's.
const PLUGIN_MARKS: [&str; 4] =
    ["\"@deepseek-ai/dsh-tools\"", "\"@deepseek-ai/cordis\"", "\"dsh\"", "\"@conciv/extension\""];

/// One that has one of these, and none of those, is an MCP server's.
const SERVER_MARKS: [&str; 3] = ["\"@modelcontextprotocol/sdk\"", "\"@modelcontextprotocol/server\"", "\"fastmcp\""];

/// A Python project that requires one of these is an MCP server.
const PYTHON_SDKS: [&str; 2] = ["mcp", "fastmcp"];

/// The endings of the files that conciv loads from its folder of extensions.
const EXTENSION_ENDINGS: [&str; 4] = [".ts", ".tsx", ".js", ".jsx"];

/// The file, or the folder of conciv extensions, that makes a folder in `tools/` a tool's source.
pub fn tool_entry(folder: &Path) -> Option<PathBuf> {
    let file = TOOL_ENTRY_FILES.iter().map(|file| folder.join(file)).find(|file| is_entry_file(file));
    if file.as_ref().is_some_and(|file| !file.ends_with(PACKAGE_FILE)) {
        return file;
    }
    // A `package.json` beside the extensions only names their dependencies.
    let extensions = folder.join(EXTENSIONS_DIR);
    if holds_extensions(&extensions) { Some(extensions) } else { file }
}

/// Whether writing this path, relative to a folder in `tools/`, could make that folder a source.
pub fn could_be_entry(inner: &str) -> bool {
    let inner = inner.to_ascii_lowercase();
    match inner.split_once('/') {
        Some((folder, name)) => folder == EXTENSIONS_DIR && !name.contains('/') && is_extension_name(name),
        None => TOOL_ENTRY_FILES.iter().any(|entry| entry.eq_ignore_ascii_case(&inner)),
    }
}

/// Whether conciv would find an extension in this folder.
pub fn holds_extensions(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| {
        is_extension_name(&entry.file_name().to_string_lossy()) && text_of(&entry.path()).contains("@conciv/extension")
    })
}

/// Whether a `package.json` is that of an MCP server.
pub fn is_of_a_server(package_file: &Path) -> bool {
    let text = text_of(package_file);
    SERVER_MARKS.iter().any(|mark| text.contains(mark)) && !PLUGIN_MARKS.iter().any(|mark| text.contains(mark))
}

fn is_extension_name(name: &str) -> bool {
    EXTENSION_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Many projects keep ordinary crates and packages in `tools/`.
fn is_entry_file(file: &Path) -> bool {
    if !file.is_file() {
        return false;
    }
    if file.ends_with("Cargo.toml") {
        let text = text_of(file);
        return text.contains("cdylib") && (text.contains("toolcell-sdk") || text.contains("wit-bindgen"));
    }
    if file.ends_with(PACKAGE_FILE) {
        let text = text_of(file);
        return PLUGIN_MARKS.iter().chain(&SERVER_MARKS).any(|mark| text.contains(mark));
    }
    if PYTHON_PROJECT_FILES.iter().any(|name| file.ends_with(name)) {
        return requires_an_sdk(file);
    }
    true
}

fn requires_an_sdk(file: &Path) -> bool {
    let is_an_sdk = |requirement: &str| {
        let name = requirement.trim_start().split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next();
        PYTHON_SDKS.iter().any(|sdk| name.is_some_and(|name| name.eq_ignore_ascii_case(sdk)))
    };
    let text = text_of(file);
    if file.extension().is_some_and(|extension| extension == "txt") {
        return without_bom(&text).lines().any(is_an_sdk);
    }
    match without_bom(&text).parse::<toml_edit::DocumentMut>() {
        Ok(project) => {
            let requirements = project.get("project").and_then(|table| table.get("dependencies")?.as_array());
            requirements.into_iter().flatten().filter_map(|requirement| requirement.as_str()).any(is_an_sdk)
        }
        // Its build will say what is wrong with it.
        Err(_) => text.split(['"', '\'']).any(is_an_sdk),
    }
}

fn text_of(file: &Path) -> String {
    read_text(file, 1 << 20).ok().flatten().unwrap_or_default()
}
