//! The paths that a broad grant does not open.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::path::{self, RESERVED};
use crate::base::files::{read_text, resolve_existing};
use crate::base::home::{Places, SETTINGS_FILE, TOOL_ENTRY_FILES, TOOLS_DIR};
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
}

impl Guards {
    pub fn new(places: &Places) -> Self {
        let inside = |host: &Path| path::from_host(&places.workspace, host).map(|path| fold(&path).into_owned());
        let real_tools = resolve_existing(&places.tools()).ok();
        Self {
            tools: inside(&places.tools()).or_else(|| inside(&real_tools?)),
            host_tools: places.tools(),
            private: [&places.data, &places.cache].into_iter().filter_map(|dir| inside(dir)).collect(),
        }
    }

    /// Each guard on `path`, with how many of its leading names bring that guard about.
    /// Guards against writing are looked for only if `writing`.
    pub fn on(&self, path: &str, writing: bool) -> Vec<(Guard, usize)> {
        let folded = fold(path);
        let mut found = Vec::new();
        let (mut parent, mut in_git) = ("", false);
        for (name, depth) in folded.split_terminator('/').zip(1..) {
            if name.starts_with(RESERVED) {
                found.push((Guard::Private, depth));
            } else if is_hidden(parent, name) || (in_git && matches!(name, "config" | "config.worktree")) {
                found.push((Guard::Hidden, depth));
            } else if writing && (name == SETTINGS_FILE || (parent == TOOLS_DIR && name.ends_with(".wasm"))) {
                found.push((Guard::Sealed, depth));
            } else if writing && is_read_only(parent, name) {
                found.push((Guard::ReadOnly, depth));
            }
            in_git |= name == ".git";
            parent = name;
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
            && (first.ends_with(".wasm")
                || TOOL_ENTRY_FILES.iter().any(|entry| entry.eq_ignore_ascii_case(inner))
                || is_source(as_typed)
                || is_source(first))
    }

    /// Whether a link of this name lends its guards to its target, or to something below that.
    pub fn matters_as_link(&self, path: &str) -> bool {
        let folded = fold(path);
        matches!(path::split(&folded).1, ".github" | ".cargo" | ".config" | ".docker" | ".gem" | TOOLS_DIR)
            || self.tools.as_deref().is_some_and(|tools| path::below(&folded, tools).is_some())
            || !self.on(path, true).is_empty()
    }
}

fn is_hidden(parent: &str, name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_env =
        extension == "env" || name.strip_prefix(".env").is_some_and(|rest| rest.starts_with(['.', '-', '_', '~']));
    let is_example =
        || name.split(['.', '-', '_']).any(|word| matches!(word, "example" | "sample" | "template" | "dist"));
    let is_ssh_key = name.starts_with("id_")
        && ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| name.starts_with(key));
    (is_env && !is_example())
        || (is_ssh_key && extension != "pub")
        || matches!(extension, "pem" | "key" | "p8" | "p12" | "pfx" | "ppk" | "jks" | "keystore" | "kdbx" | "tfstate")
        || matches!(
            (parent, name),
            (
                _,
                ".ssh"
                    | ".aws"
                    | ".azure"
                    | ".gnupg"
                    | ".kube"
                    | ".npmrc"
                    | ".pypirc"
                    | ".netrc"
                    | "_netrc"
                    | ".pgpass"
            ) | (
                _,
                ".git-credentials"
                    | ".htpasswd"
                    | ".vault-token"
                    | ".dev.vars"
                    | ".claude.json"
                    | "terraform.tfstate.backup"
            ) | (".cargo" | ".gem", "credentials" | "credentials.toml")
                | (".docker", "config.json")
                | (".config", "gcloud" | "gh")
                | (".claude", ".credentials.json")
                | (".codex", "auth.json")
        )
}

fn is_read_only(parent: &str, name: &str) -> bool {
    name.ends_with(".code-workspace")
        || matches!(
            (parent, name),
            (
                _,
                ".git"
                    | ".gitconfig"
                    | ".gitmodules"
                    | ".hg"
                    | ".jj"
                    | ".husky"
                    | ".githooks"
                    | ".pre-commit-config.yaml"
                    | "lefthook.yml"
            ) | (_, ".envrc" | ".direnv" | "mise.toml" | ".mise.toml" | ".yarnrc" | ".yarnrc.yml" | ".pnpmfile.cjs")
                | (_, ".profile" | ".bashrc" | ".bash_profile" | ".zshrc" | ".zshenv" | ".zprofile")
                | (
                    _,
                    ".gitlab-ci.yml"
                        | ".circleci"
                        | ".mcp.json"
                        | ".claude"
                        | ".codex"
                        | ".cursor"
                        | ".gemini"
                        | ".windsurf"
                        | ".continue"
                )
                | (
                    _,
                    ".opencode"
                        | "opencode.json"
                        | ".vscode"
                        | ".idea"
                        | ".zed"
                        | ".devcontainer"
                        | ".devcontainer.json"
                )
                | (_, ".nvim.lua" | ".exrc" | ".dir-locals.el")
                | (".github", "workflows" | "actions" | "hooks")
                | (".cargo", "config" | "config.toml")
        )
}

/// Makes equal the names that some file system takes for the same.
pub fn fold(path: &str) -> Cow<'_, str> {
    if !path.is_ascii() {
        let is_ignored = |c: &char| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
        path.nfd()
            .filter(|c| !is_ignored(c))
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase)
            .collect::<String>()
            .into()
    } else if path.bytes().any(|byte| byte.is_ascii_uppercase()) {
        path.to_ascii_lowercase().into()
    } else {
        path.into()
    }
}

/// The folded paths of the files that `commands` name, by that name and all the way to where it resolves.
pub fn scripts<'a>(root: &Path, commands: impl Iterator<Item = &'a CommandRule>) -> Vec<String> {
    let script = |word: String| {
        let word = word.split_once('=').map_or(word.as_str(), |(_, value)| value);
        // A script that is missing for now must not be supplied by a tool either.
        Some(root.join(word)).filter(|host| host.is_file() || (!host.exists() && word.contains(['/', '.'])))
    };
    let scripts = commands.flat_map(CommandRule::known_words).filter_map(script);
    scripts.flat_map(|host| path::spellings(root, &host)).map(|path| fold(&path).into_owned()).collect()
}

/// The file that makes a folder in `tools/` a tool's source, if it has one.
pub fn tool_entry(folder: &Path) -> Option<PathBuf> {
    // Many projects keep ordinary crates in `tools/`.
    let is_component = |manifest: &Path| {
        let text = read_text(manifest, 1 << 20).ok().flatten().unwrap_or_default();
        text.contains("cdylib") && (text.contains("toolcell-sdk") || text.contains("wit-bindgen"))
    };
    TOOL_ENTRY_FILES
        .iter()
        .map(|file| folder.join(file))
        .find(|entry| entry.is_file() && (!entry.ends_with("Cargo.toml") || is_component(entry)))
}
