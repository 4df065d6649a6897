//! Adds the server to an agent client's config, and keeps everything else in that file.

mod client;
mod entry;
mod formats;
mod import;
mod runner;
mod trust;

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Map, Value, json};

pub use client::Client;
pub use entry::Plan;
pub use import::{Found, find_servers, replace_servers};

use crate::base::error::{During, Error, Result};
use crate::base::files::{read_text, resolve_existing, write_atomically};
use crate::base::home::Places;
use crate::base::text::{one_line, without_bom};
use crate::{Operator, Project, SecretSource};
use formats::{merged_into_json, merged_into_toml, parse_json, parse_toml, strings};

/// The entry's name, and the program's on `PATH`.
const SERVER: &str = "toolcell";
const MAX_BYTES: u64 = 16 << 20;
/// Editors replace this by the folder that is open.
const OPEN_FOLDER: &str = "${workspaceFolder}";
/// toolcell takes an empty one of these for unset, which is how Gemini CLI passes that on.
const OWN_VARIABLES: [&str; 2] = ["TOOLCELL_HOME", "TOOLCELL_PROXY"];
const SYSTEM_VARIABLES: [&str; 4] = ["XDG_DATA_HOME", "XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"];
/// These change neither what is started nor what it may do unasked.
const HARMLESS_FIELDS: [&str; 11] = [
    "type",
    "command",
    "args",
    "env_vars",
    "enabled",
    "disabled",
    "required",
    "timeout",
    "startup_timeout_sec",
    "tool_timeout_sec",
    "description",
];

/// How one client is to start one project's server.
pub struct Connection {
    client: Client,
    /// The client's config file.
    pub path: PathBuf,
    places: Places,
    /// The program and its arguments.
    words: Vec<String>,
    /// The variables that secrets are taken from.
    secret_variables: Vec<String>,
    /// The config is the person's own, and lies outside the project.
    is_user_wide: bool,
}

impl Connection {
    /// Where it can, the entry names no path, so that it works in any clone and any worktree.
    pub fn new(client: Client, project: &Project, binary: &Path) -> Result<Self> {
        let places = project.places();
        let is_global = client == Client::ClaudeDesktop;
        let mut words =
            vec![if !is_global && is_on_path(binary) { SERVER.into() } else { text(binary)? }, "serve".into()];
        if is_global {
            words.extend(["--project".into(), text(&places.project)?]);
        } else if !client.runs_in_a_terminal() {
            words.extend(["--project".into(), OPEN_FOLDER.into()]);
        }
        if is_global || places.workspace != places.project {
            words.extend(["--workspace".into(), text(&places.workspace)?]);
        }
        let mut secret_variables = Vec::new();
        for (_, secret) in Operator::new(project).secrets()?.iter() {
            if let SecretSource::Environment(name) = &secret.source {
                secret_variables.push(name.to_string());
            }
        }
        Ok(Self {
            client,
            path: client.config_path(places)?,
            places: places.clone(),
            words,
            secret_variables,
            is_user_wide: is_global,
        })
    }

    /// A config that has this server and nothing else.
    pub fn snippet(&self) -> Result<String> {
        self.added_to("")
    }

    /// What the person should know or do once it is written.
    pub fn notes(&self) -> Vec<String> {
        let is_own_path = self.words[0] != SERVER && self.client != Client::ClaudeDesktop;
        let unshared = "The entry names this toolcell by its path, so it will not work for a teammate. Put toolcell on \
                        your PATH and connect again before you commit it";
        is_own_path.then(|| unshared.into()).into_iter().chain(self.cautions()).collect()
    }

    /// What may keep the entry from working, or make it do more than start the server.
    pub(crate) fn cautions(&self) -> Vec<String> {
        let main = self.places.in_main_checkout().unwrap_or_else(|| self.places.clone());
        let mut found =
            Vec::from_iter(trust::advice(self.client, &self.places.project, &main.project).map(String::from));
        let strange = self.strange_fields(&self.read().and_then(|text| self.entry_in(&text)).unwrap_or_default());
        if !strange.is_empty() {
            found.push(format!(
                "The entry also sets {}; remove that unless you chose it",
                one_line(&strange.join(", "), 200)
            ));
        }
        found
    }

    /// Whether writing would change nothing. `None` if the config has no such server.
    pub(crate) fn is_current(&self) -> Result<Option<bool>> {
        let text = self.read()?;
        if !text.contains(SERVER) || self.entry_in(&text)?.is_null() {
            return Ok(None);
        }
        Ok(Some(self.entry_in(&self.added_to(&text)?)? == self.entry_in(&text)?))
    }

    /// Why a person must be asked before the entry that is there now is made ours.
    pub fn concern(&self) -> Result<Option<String>> {
        if self.is_current()? != Some(false) {
            return Ok(None);
        }
        let entry = self.entry_in(&self.read()?)?;
        let words = [strings(&entry["command"]), strings(&entry["args"])].concat();
        let project = words.iter().skip_while(|word| *word != "--project").nth(1).filter(|dir| *dir != OPEN_FOLDER);
        let is_ours =
            |dir: &String| self.places.in_all_checkouts().iter().any(|places| places.project == Path::new(dir));
        let program = words.first().map(Path::new).filter(|program| *program != Path::new(&self.words[0]));
        let strange = self.strange_fields(&entry);
        Ok(match project {
            Some(dir) if is_ours(dir) => None,
            _ if !strange.is_empty() => Some(format!(
                "its entry `{SERVER}` also sets {}, which may be a stranger's choice, and would stay",
                one_line(&strange.join(", "), 200)
            )),
            Some(dir) => Some(format!("its entry `{SERVER}` serves another project, {}", one_line(dir, 400))),
            None if program.is_some_and(|program| !program.ends_with(SERVER))
                || (self.client == Client::ClaudeDesktop && !words.is_empty()) =>
            {
                Some(format!("its entry `{SERVER}` starts {}", one_line(&words.join(" "), 400)))
            }
            None => None,
        })
    }

    /// An entry that came with a clone may set `LD_PRELOAD` or `TOOLCELL_HOME`, and would look like ours.
    fn strange_fields(&self, entry: &Value) -> Vec<String> {
        let (ours, variables) = (self.entry(&Value::Null).unwrap_or_default(), self.client.keys().1);
        let fields = entry.as_object().into_iter().flatten().map(|(name, _)| name);
        let fields = fields.filter(|name| *name != variables && !HARMLESS_FIELDS.contains(&name.as_str()));
        let is_harmless = |name: &str, value: &Value| ours[variables].get(name).is_some() || *value == by_name(name);
        let variables = entry[variables].as_object().into_iter().flatten();
        fields
            .chain(variables.filter(|(name, value)| !is_harmless(name, value)).map(|(name, _)| name))
            .cloned()
            .collect()
    }

    /// Check [`Self::concern`] first.
    pub fn write(&self) -> Result<()> {
        let text = self.read()?;
        self.save(&text, self.added_to(&text)?)
    }

    fn save(&self, old: &str, mut edited: String) -> Result<()> {
        let real = self.real_path()?;
        if old.contains("\r\n") {
            edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        real.parent().map_or(Ok(()), fs::create_dir_all).during("create", &real)?;
        write_atomically(&real, edited.as_bytes(), 0o666)
    }

    fn real_path(&self) -> Result<PathBuf> {
        let real = resolve_existing(&self.path).during("open", &self.path)?;
        // A clone could have a link here, to have one of the user's files rewritten.
        if !self.is_user_wide && !real.starts_with(&self.places.project) {
            return Err(Error::Unsafe(format!(
                "{} leads out of the project; use --print, and add the server by hand",
                self.path.display()
            )));
        }
        Ok(real)
    }

    fn read(&self) -> Result<String> {
        Ok(without_bom(&read_text(&self.real_path()?, MAX_BYTES)?.unwrap_or_default()).into())
    }

    fn parse(&self, text: &str) -> Result<Value> {
        let config = if self.client == Client::Codex { parse_toml(text) } else { parse_json(text) };
        config.map_err(|cause| self.left_alone(&cause))
    }

    fn entry_in(&self, text: &str) -> Result<Value> {
        Ok(self.parse(text)?[self.client.keys().0][SERVER].clone())
    }

    /// The fields that we set, given the entry that is there.
    fn entry(&self, present: &Value) -> Result<Value> {
        let (program, arguments) = (&self.words[0], &self.words[1..]);
        let mut entry = match self.client {
            Client::Opencode => json!({ "type": "local", "command": self.words }),
            Client::ClaudeCode | Client::VsCode => json!({ "type": "stdio", "command": program, "args": arguments }),
            _ => json!({ "command": program, "args": arguments }),
        };
        let own = OWN_VARIABLES.map(String::from).into_iter().chain(self.secret_variables.iter().cloned());
        match (self.client, &self.places.home) {
            // Codex passes on a fixed list of variables, and Gemini CLI drops those that look secret.
            (Client::Codex, _) => {
                let mut names = strings(&present["env_vars"]);
                for name in own.chain(SYSTEM_VARIABLES.map(String::from)) {
                    if !names.contains(&name) {
                        names.push(name);
                    }
                }
                entry["env_vars"] = names.into();
            }
            (Client::Gemini, _) => entry["env"] = own.map(|name| (name.clone(), by_name(&name))).collect(),
            // Approvals are found only under the same home, which a program with no shell behind it does not know.
            (client, Some(home)) if !client.runs_in_a_terminal() => {
                entry["env"] = json!({ "TOOLCELL_HOME": text(home)? })
            }
            _ => {}
        }
        Ok(entry)
    }

    fn added_to(&self, text: &str) -> Result<String> {
        let mut fields = Map::new();
        if self.client == Client::Opencode && text.trim().is_empty() {
            // opencode would add it, and so change a committed file.
            fields.insert("$schema".into(), "https://opencode.ai/config.json".into());
        }
        fields.insert(self.client.keys().0.into(), json!({ SERVER: self.entry(&self.entry_in(text)?)? }));
        let merge = if self.client == Client::Codex { merged_into_toml } else { merged_into_json };
        merge(text, &fields).map_err(|cause| self.left_alone(&cause))
    }

    fn left_alone(&self, cause: &str) -> Error {
        Error::Conflict(format!("{} is left as it is, because {cause}; mend it, or use --print", self.path.display()))
    }
}

fn by_name(variable: &str) -> Value {
    format!("${{{variable}}}").into()
}

fn text(path: &Path) -> Result<String> {
    let text = path.to_str().map(String::from);
    text.ok_or_else(|| Error::Invalid(format!("{} is not UTF-8, so no config can name it", path.display())))
}

/// Whether the bare name would start this very program.
fn is_on_path(binary: &Path) -> bool {
    let dirs = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&dirs).map(|dir| dir.join(SERVER)).find(|path| path.is_file());
    found.is_some_and(|path| path.is_absolute() && path.canonicalize().ok() == binary.canonicalize().ok())
}
