//! Adds the server to an agent client's config, and keeps everything else in that file.

use std::fs;
use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use toml_edit::{DocumentMut, Item, Table, value};

use crate::base::error::{During, Error, Result};
use crate::base::files::{read_text, resolve_existing, write_atomically};
use crate::base::home::Places;
use crate::base::os;
use crate::base::text::{one_line, without_bom};

const SERVER: &str = "toolcell";
const MAX_BYTES: u64 = 16 << 20;

/// An agent client.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    VsCode,
    Codex,
    Gemini,
}

impl Client {
    pub const ALL: [Self; 6] =
        [Self::ClaudeCode, Self::ClaudeDesktop, Self::Cursor, Self::VsCode, Self::Codex, Self::Gemini];

    /// As `toolcell connect` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::ClaudeDesktop => "claude-desktop",
            Self::Cursor => "cursor",
            Self::VsCode => "vscode",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }
}

/// How one client is to start one project's server.
pub struct Connection {
    client: Client,
    /// The client's config file.
    pub path: PathBuf,
    project: PathBuf,
    command: String,
    arguments: Vec<String>,
    /// Approvals are found only under the same `TOOLCELL_HOME`, which a client would not pass on.
    home: Option<String>,
}

impl Connection {
    /// Every path is absolute, since clients start servers in any directory and with any `PATH`.
    pub fn new(client: Client, places: &Places, binary: &Path) -> Result<Self> {
        let text = |path: &Path| {
            path.to_str()
                .map(String::from)
                .ok_or_else(|| Error::Invalid(format!("{} is not UTF-8, so no config can name it", path.display())))
        };
        let path = match client {
            Client::ClaudeCode => places.project.join(".mcp.json"),
            Client::Cursor => places.project.join(".cursor/mcp.json"),
            Client::VsCode => places.project.join(".vscode/mcp.json"),
            Client::Codex => places.project.join(".codex/config.toml"),
            Client::Gemini => places.project.join(".gemini/settings.json"),
            Client::ClaudeDesktop => os::app_settings_dir()
                .ok_or_else(|| Error::System("this user has no home directory".into()))?
                .join("Claude/claude_desktop_config.json"),
        };
        let arguments = vec![
            "serve".into(),
            "--project".into(),
            text(&places.project)?,
            "--workspace".into(),
            text(&places.workspace)?,
        ];
        let home = places.home.as_deref().map(text).transpose()?;
        Ok(Self { client, path, project: places.project.clone(), command: text(binary)?, arguments, home })
    }

    /// A config that has this server and nothing else.
    pub fn snippet(&self) -> Result<String> {
        self.added_to("")
    }

    /// Whether writing would change nothing. `None` if the config does not mention the server.
    pub(crate) fn is_current(&self) -> Result<Option<bool>> {
        let text = read_text(&self.path, MAX_BYTES)?.filter(|text| text.contains(SERVER));
        let same = |text: &str| Ok(self.added_to(text)?.split_whitespace().eq(text.split_whitespace()));
        text.as_deref().map(without_bom).map(same).transpose()
    }

    pub fn write(&self) -> Result<()> {
        let real = resolve_existing(&self.path).during("open", &self.path)?;
        // A clone could have a link here, to have one of the user's files rewritten.
        if self.client != Client::ClaudeDesktop && !real.starts_with(&self.project) {
            return Err(Error::Unsafe(format!(
                "{} leads out of the project; use --print, and add the server by hand",
                self.path.display()
            )));
        }
        let edited = self.added_to(without_bom(&read_text(&real, MAX_BYTES)?.unwrap_or_default()))?;
        real.parent().map_or(Ok(()), fs::create_dir_all).during("create", &real)?;
        write_atomically(&real, edited.as_bytes(), 0o666)
    }

    fn added_to(&self, text: &str) -> Result<String> {
        let edited = if self.client == Client::Codex { self.in_toml(text) } else { self.in_json(text) };
        edited.map_err(|cause| {
            Error::Conflict(format!(
                "{} is left as it is, because {cause}; mend it, or use --print",
                self.path.display()
            ))
        })
    }

    /// An entry that came with a clone may set `LD_PRELOAD` or `TOOLCELL_HOME`, and would look like ours
    /// once it had our command. Fields are kept only in an entry that was written for these very folders.
    fn require_no_strangers_fields(
        &self,
        arguments: impl Iterator<Item = String>,
        fields: impl Iterator<Item = String>,
    ) -> Result<(), String> {
        let is_replaced = |name: &str| {
            matches!(name, "type" | "command" | "args" | "env") || (name == "TOOLCELL_HOME" && self.home.is_some())
        };
        let kept: Vec<String> = fields.filter(|name| !is_replaced(name)).collect();
        if kept.is_empty() || arguments.eq(self.arguments.iter().cloned()) {
            return Ok(());
        }
        Err(format!(
            "its entry `{SERVER}` was not written for this project, and sets {}, which may be a stranger's choice",
            one_line(&kept.join(", "), 200)
        ))
    }

    fn in_json(&self, text: &str) -> Result<String, String> {
        let root =
            CstRootNode::parse(text, &Default::default()).map_err(|error| format!("it is not JSON ({error})"))?;
        let list = if self.client == Client::VsCode { "servers" } else { "mcpServers" };
        let misshapen = || format!("its `{list}.{SERVER}` cannot be an object");
        let server = root
            .object_value_or_create()
            .and_then(|root| root.object_value_or_create(list)?.object_value_or_create(SERVER))
            .ok_or_else(misshapen)?;
        let arguments = server.array_value("args").map(|list| list.elements()).unwrap_or_default();
        let names = |object: &CstObject| {
            object.properties().iter().filter_map(|field| field.name()?.decoded_value().ok()).collect::<Vec<_>>()
        };
        self.require_no_strangers_fields(
            arguments.iter().filter_map(|word| word.as_string_lit()?.decoded_value().ok()),
            names(&server).into_iter().chain(server.object_value("env").iter().flat_map(names)),
        )?;
        let set = |object: &CstObject, key: &str, value: CstInputValue| match object.get(key) {
            Some(present) => present.set_value(value),
            None => drop(object.append(key, value)),
        };
        if matches!(self.client, Client::VsCode | Client::ClaudeCode) {
            set(&server, "type", "stdio".into());
        }
        set(&server, "command", self.command.as_str().into());
        set(&server, "args", self.arguments.clone().into());
        if let Some(home) = &self.home {
            set(&server.object_value_or_create("env").ok_or_else(misshapen)?, "TOOLCELL_HOME", home.as_str().into());
        }
        Ok(root.to_string())
    }

    fn in_toml(&self, text: &str) -> Result<String, String> {
        let mut document: DocumentMut =
            text.parse().map_err(|error: toml_edit::TomlError| format!("it is not TOML ({})", error.message()))?;
        fn table<'a>(parent: &'a mut Item, key: &str) -> Result<&'a mut Item, String> {
            let mut implicit = Table::new();
            implicit.set_implicit(true);
            let fields = parent.as_table_like_mut().ok_or("its `mcp_servers` is misshapen")?;
            if !fields.contains_key(key) {
                fields.insert(key, Item::Table(implicit));
            }
            fields.get_mut(key).filter(|child| child.is_table_like()).ok_or_else(|| format!("its `{key}` is no table"))
        }
        let server = table(table(document.as_item_mut(), "mcp_servers")?, SERVER)?;
        let arguments = server.get("args").and_then(Item::as_array).into_iter().flatten();
        let tables = [Some(&*server), server.get("env")].into_iter().flatten().filter_map(Item::as_table_like);
        self.require_no_strangers_fields(
            arguments.filter_map(|word| word.as_str().map(String::from)),
            tables.flat_map(|table| table.iter().map(|(name, _)| name.into())),
        )?;
        server["command"] = value(&self.command);
        server["args"] = value(toml_edit::Array::from_iter(&self.arguments));
        if let Some(home) = &self.home {
            table(server, "env")?["TOOLCELL_HOME"] = value(home);
        }
        Ok(document.to_string())
    }
}
