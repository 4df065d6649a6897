//! The paths that a broad grant does not open.

use std::path::{Path, PathBuf};

use super::entries::{could_be_entry, tool_entry};
use super::path::{self, RESERVED, fold};
use super::protected::{holds_protected_names, is_hidden, is_read_only};
use crate::base::files::resolve_existing;
use crate::base::home::{LOCK_ENDING, Places, SETTINGS_FILE, TOOLS_DIR};
use crate::policy::CommandRule;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guard {
    /// Likely to hold a credential.
    Hidden,
    /// Executed by other programs without anyone asking.
    ReadOnly,
    /// Decides what tools may do. Nothing lifts this.
    Sealed,
    /// toolcell's own. Nothing lifts this.
    Private,
}

/// Knows where this project keeps its tools, and toolcell its own files.
pub struct Guards {
    /// Folded, if within the workspace.
    tools: Option<String>,
    host_tools: PathBuf,
    private: Vec<String>,
    /// False in a tool's own store, whose files no other program reads.
    protects_names: bool,
}

impl Guards {
    pub fn new(places: &Places) -> Self {
        let inside = |host: &Path| path::from_host(&places.workspace, host).map(|path| fold(&path).into_owned());
        let real_tools = resolve_existing(&places.tools()).ok();
        Self {
            tools: inside(&places.tools()).or_else(|| inside(&real_tools?)),
            host_tools: places.tools(),
            private: [&places.data, &places.cache].into_iter().filter_map(|dir| inside(dir)).collect(),
            protects_names: true,
        }
    }

    pub fn of_a_store() -> Self {
        Self { tools: None, host_tools: PathBuf::new(), private: Vec::new(), protects_names: false }
    }

    /// Each guard on `path`, with how many of its leading names bring that guard about.
    /// Guards against writing are looked for only if `writing`.
    pub fn on(&self, path: &str, writing: bool) -> Vec<(Guard, usize)> {
        let folded = fold(path);
        let mut found = Vec::new();
        let mut parents = "";
        for (name, depth) in folded.split_terminator('/').zip(1..) {
            let is_component = || name.ends_with(".wasm") && path::split(parents).1 == TOOLS_DIR;
            if name.starts_with(RESERVED) {
                found.push((Guard::Private, depth));
            } else if !self.protects_names {
                continue;
            } else if is_hidden(parents, name) {
                found.push((Guard::Hidden, depth));
            } else if writing && (name == SETTINGS_FILE || is_component()) {
                found.push((Guard::Sealed, depth));
            } else if writing && is_read_only(parents, name) {
                found.push((Guard::ReadOnly, depth));
            }
            let separator = usize::from(depth > 1);
            parents = &folded[..parents.len() + separator + name.len()];
        }
        if self.private.iter().any(|dir| path::below(&folded, dir).is_some()) {
            found.push((Guard::Private, 0));
        }
        if writing && self.is_tool_file(path, &folded) {
            found.push((Guard::Sealed, 0));
        }
        found
    }

    /// Other folders in `tools/` stay writable, since many projects keep scripts there.
    fn is_tool_file(&self, path: &str, folded: &str) -> bool {
        let Some((tools, rest)) = self.tools.as_deref().and_then(|tools| Some((tools, path::below(folded, tools)?)))
        else {
            return false;
        };
        let (first, inner) = rest.split_once('/').unwrap_or((rest, ""));
        let as_typed = path.split('/').nth(path::depth(tools)).unwrap_or_default();
        let is_source = |folder: &str| {
            self.host_tools.join(format!("{folder}.wasm")).exists()
                || tool_entry(&self.host_tools.join(folder)).is_some()
        };
        !first.is_empty()
            && (first.ends_with(".wasm") || first.ends_with(LOCK_ENDING) || could_be_entry(inner) || is_source(as_typed) || is_source(first))
    }

    /// Whether a link of this name lends its guards to its target, or to something below that.
    pub fn matters_as_link(&self, path: &str) -> bool {
        let folded = fold(path);
        let name = path::split(&folded).1;
        name == TOOLS_DIR
            || holds_protected_names(name)
            || self.tools.as_deref().is_some_and(|tools| path::below(&folded, tools).is_some())
            || !self.on(path, true).is_empty()
    }
}

/// The folded paths of the files that `commands` name, by that name and all the way to where it resolves.
pub fn scripts<'a>(root: &Path, commands: impl Iterator<Item = &'a CommandRule>) -> Vec<String> {
    let script = |word: String| {
        // A script that is missing for now must not be supplied by a tool either.
        Some(root.join(&word)).filter(|host| host.is_file() || (!host.exists() && word.contains(['/', '.'])))
    };
    let scripts = commands.flat_map(CommandRule::possible_files).filter_map(script);
    scripts.flat_map(|host| path::spellings(root, &host)).map(|path| fold(&path).into_owned()).collect()
}
