//! Whether a client trusts a folder enough to start the servers that its config names.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Client;
use super::formats::{parse_json, parse_toml};
use crate::base::files::read_text;

const MAX_BYTES: u64 = 64 << 20;

/// What the person has yet to do. `main` is `project` in the main checkout.
pub(super) fn advice(client: Client, project: &Path, main: &Path) -> Option<&'static str> {
    let own_dir = |variable: &str, usual: &str| {
        let named = env::var_os(variable).filter(|dir| !dir.is_empty()).map(PathBuf::from);
        named.or_else(|| Some(env::home_dir()?.join(usual))).unwrap_or_default()
    };
    // A record for the repository's root covers the folders and worktrees in it, and one for its parent does not.
    let within_repository = |dir: &'_ Path| {
        let depth = dir.ancestors().position(crate::base::repository::is_root).unwrap_or(0);
        dir.ancestors().take(depth + 1).map(|dir| dir.to_string_lossy().into_owned()).collect::<Vec<_>>()
    };
    let folders = [within_repository(project), within_repository(main)].concat();
    let (is_trusted, advice) = match client {
        Client::ClaudeCode => {
            let record = read(&own_dir("CLAUDE_CONFIG_DIR", "").join(".claude.json"), parse_json);
            (
                folders.iter().any(|dir| record["projects"][dir]["hasTrustDialogAccepted"] == true),
                "Claude Code uses it once you trust this folder and enable the server; it asks when you start it here",
            )
        }
        Client::Codex => {
            let record = read(&own_dir("CODEX_HOME", ".codex").join("config.toml"), parse_toml);
            (
                folders.iter().any(|dir| record["projects"][dir]["trust_level"] == "trusted"),
                "Codex ignores it until you trust this folder; start `codex` here once, and say yes",
            )
        }
        Client::Gemini => {
            let record = read(&env::home_dir().unwrap_or_default().join(".gemini/trustedFolders.json"), parse_json);
            (
                gemini_trusts(&record, project),
                "Gemini CLI starts no server until you trust this folder; start `gemini` here once, and say yes",
            )
        }
        _ => return None,
    };
    (!is_trusted).then_some(advice)
}

/// A rule covers all that is below its folder, and the longest one wins.
fn gemini_trusts(rules: &Value, project: &Path) -> bool {
    let applies = |(dir, level): &(&String, &Value)| match level.as_str() {
        Some("TRUST_PARENT") => Path::new(dir).parent().is_some_and(|parent| project.starts_with(parent)),
        _ => project.starts_with(dir),
    };
    let rule = rules.as_object().into_iter().flatten().filter(applies).max_by_key(|(dir, _)| dir.len());
    rule.is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}

/// A record that cannot be read trusts nothing.
fn read(path: &Path, parse: fn(&str) -> Result<Value, String>) -> Value {
    read_text(path, MAX_BYTES).ok().flatten().and_then(|text| parse(&text).ok()).unwrap_or_default()
}
