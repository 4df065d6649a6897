//! What differs between agent clients.

use std::env;
use std::path::PathBuf;

use crate::base::error::{Error, Result};
use crate::base::home::Places;
use crate::base::os;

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
    Opencode,
}

impl Client {
    pub const ALL: [Self; 7] =
        [Self::ClaudeCode, Self::ClaudeDesktop, Self::Cursor, Self::VsCode, Self::Codex, Self::Gemini, Self::Opencode];

    /// As `toolcell connect` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::ClaudeDesktop => "claude-desktop",
            Self::Cursor => "cursor",
            Self::VsCode => "vscode",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
        }
    }

    pub(super) fn config_path(self, places: &Places) -> Result<PathBuf> {
        let in_project = |file: &str| places.project.join(file);
        Ok(match self {
            Self::ClaudeCode => in_project(".mcp.json"),
            Self::Cursor => in_project(".cursor/mcp.json"),
            Self::VsCode => in_project(".vscode/mcp.json"),
            Self::Codex => in_project(".codex/config.toml"),
            Self::Gemini => in_project(".gemini/settings.json"),
            Self::Opencode => {
                ["opencode.jsonc", "opencode.json", ".opencode/opencode.jsonc", ".opencode/opencode.json"]
                    .map(in_project)
                    .into_iter()
                    .find(|path| path.exists())
                    .unwrap_or_else(|| in_project("opencode.json"))
            }
            Self::ClaudeDesktop => os::app_settings_dir()
                .ok_or_else(|| Error::System("this user has no home directory".into()))?
                .join("Claude/claude_desktop_config.json"),
        })
    }

    /// The config that holds for all of the person's projects.
    pub(super) fn user_config_path(self, places: &Places) -> Result<PathBuf> {
        let no_home = || Error::System("this user has no home directory".into());
        let home = env::home_dir().ok_or_else(no_home)?;
        let named = |variable: &str| env::var_os(variable).filter(|dir| !dir.is_empty()).map(PathBuf::from);
        Ok(match self {
            Self::ClaudeCode => named("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Self::ClaudeDesktop => self.config_path(places)?,
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::VsCode => os::app_settings_dir().ok_or_else(no_home)?.join("Code/User/mcp.json"),
            Self::Codex => named("CODEX_HOME").unwrap_or_else(|| home.join(".codex")).join("config.toml"),
            Self::Gemini => home.join(".gemini/settings.json"),
            Self::Opencode => {
                let dir = named("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("opencode");
                Some(dir.join("opencode.jsonc"))
                    .filter(|path| path.exists())
                    .unwrap_or_else(|| dir.join("opencode.json"))
            }
        })
    }

    /// The key of the table of servers, and that of an entry's variables.
    pub(super) fn keys(self) -> (&'static str, &'static str) {
        match self {
            Self::VsCode => ("servers", "env"),
            Self::Codex => ("mcp_servers", "env"),
            Self::Opencode => ("mcp", "environment"),
            _ => ("mcpServers", "env"),
        }
    }

    /// Whether it is started from a shell, and so starts servers in that shell's folder.
    pub(super) fn runs_in_a_terminal(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex | Self::Gemini | Self::Opencode)
    }
}
