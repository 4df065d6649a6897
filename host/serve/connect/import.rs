//! Finds the servers in a client's configs, and puts toolcell in their place.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::entry::{Plan, plan};
use super::formats::{removed_from_json, removed_from_toml};
use super::{Client, Connection, SERVER};
use crate::Project;
use crate::base::digest::random_hex;
use crate::base::error::Result;
use crate::base::files::{create_private_dir, write_atomically};

/// A server in a client's config.
#[non_exhaustive]
pub struct Found {
    pub name: String,
    pub file: PathBuf,
    /// The person has it in every project.
    pub is_user_wide: bool,
    /// The error says why it stays where it is.
    pub plan: Result<Plan, String>,
    /// They lead from the file's root to the entry.
    keys: Vec<String>,
    entry: Value,
}

/// The project's config, and the person's. A client may have only one for both.
fn configs(client: Client, project: &Project, binary: &Path) -> Result<Vec<Connection>> {
    let own = Connection::new(client, project, binary)?;
    let path = client.user_config_path(project.places())?;
    if path == own.path {
        return Ok(vec![own]);
    }
    // An entry for all projects must not name this one's workspace.
    let mut users = Connection { path, is_user_wide: true, ..Connection::new(client, project, binary)? };
    users.words.truncate(users.words.iter().position(|word| word == "--workspace").unwrap_or(usize::MAX));
    Ok(vec![own, users])
}

pub fn find_servers(client: Client, project: &Project, binary: &Path) -> Result<Vec<Found>> {
    let (places, table) = (project.places(), client.keys().0.to_owned());
    let mut found = Vec::new();
    for config in configs(client, project, binary)? {
        let document = config.parse(&config.read()?)?;
        let mut tables = vec![(vec![table.clone()], config.is_user_wide)];
        if client == Client::ClaudeCode && config.is_user_wide {
            // What `claude mcp add` stores by default: the person's own, for one project.
            tables.push((vec!["projects".into(), places.project.to_string_lossy().into(), table.clone()], false));
        }
        for (keys, is_user_wide) in tables {
            let entries = value_at(&document, &keys).as_object().into_iter().flatten();
            // Claude Desktop has one workspace for all its chats.
            let is_for_all = is_user_wide && client != Client::ClaudeDesktop;
            found.extend(entries.filter(|(name, _)| *name != SERVER).map(|(name, entry)| Found {
                name: name.clone(),
                file: config.path.clone(),
                is_user_wide,
                plan: plan(client, name, entry, places, is_for_all),
                keys: [&keys[..], std::slice::from_ref(name)].concat(),
                entry: entry.clone(),
            }));
        }
    }
    // The parser keeps no order.
    found.sort_by_key(|found| (found.is_user_wide, found.name.clone()));
    Ok(found)
}

fn value_at<'a>(document: &'a Value, keys: &[String]) -> &'a Value {
    keys.iter().fold(document, |value, key| &value[key])
}

/// Removes these entries, and adds toolcell's. Returns a copy of each file as it was. Those hold keys, so
/// they are in the person's private data.
pub fn replace_servers(client: Client, project: &Project, binary: &Path, moved: &[&Found]) -> Result<Vec<PathBuf>> {
    let mut edits = Vec::new();
    for config in configs(client, project, binary)? {
        let own: Vec<_> = moved.iter().filter(|found| found.file == config.path).collect();
        let is_needed = moved.iter().any(|found| found.is_user_wide == config.is_user_wide);
        if own.is_empty() && !is_needed {
            continue;
        }
        let old = config.read()?;
        let (document, mut text) = (config.parse(&old)?, old.clone());
        for found in own {
            if *value_at(&document, &found.keys) != found.entry {
                return Err(config.left_alone(&format!("its entry {:?} has changed meanwhile", found.name)));
            }
            let remove = if client == Client::Codex { removed_from_toml } else { removed_from_json };
            text = remove(&text, &found.keys).map_err(|cause| config.left_alone(&cause))?;
        }
        if is_needed {
            config.concern()?.map_or(Ok(()), |concern| Err(config.left_alone(&concern)))?;
            text = config.added_to(&text)?;
        }
        edits.push((config, old, text));
    }

    let (dir, mut backups) = (project.places().data.join("backups"), Vec::new());
    for (config, old, text) in edits {
        if !old.is_empty() {
            create_private_dir(&dir)?;
            let name = config.path.file_name().unwrap_or_default().to_string_lossy();
            let backup = dir.join(format!("{}-{}-{name}", client.name(), random_hex::<4>()));
            write_atomically(&backup, old.as_bytes(), 0o600)?;
            backups.push(backup);
        }
        config.save(&old, text)?;
    }
    Ok(backups)
}
