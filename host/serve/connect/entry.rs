//! Reads one server's entry in a client's config, and works out how toolcell would start it.

use std::path::Path;

use serde_json::Value;

use super::formats::strings;
use super::{Client, HARMLESS_FIELDS, OPEN_FOLDER, runner};
use crate::base::home::Places;
use crate::base::text::one_line;
use crate::install::launch::{holds_a_key, is_a_key, keys_among};
use crate::install::{Launch, Origin};
use crate::{SecretSource, VarName};

/// They only spare the person a prompt, so nothing is lost without them.
const DROPPED_FIELDS: [&str; 4] = ["autoApprove", "alwaysAllow", "trust", "transport"];
const RANDOM_KEY_LENGTH: usize = 24;

/// How to run a client's server in the sandbox.
#[derive(Clone)]
#[non_exhaustive]
pub struct Plan {
    pub origin: Origin,
    /// They are taken out of its variables and arguments.
    pub keys: Vec<(VarName, SecretSource)>,
}

/// The error says why the entry cannot be moved. It never quotes a value, which may be a key.
pub(super) fn plan(
    client: Client,
    name: &str,
    entry: &Value,
    places: &Places,
    is_for_all: bool,
) -> Result<Plan, String> {
    if entry["disabled"] == true || entry["enabled"] == false {
        return Err("it is switched off".into());
    }
    let words = [strings(&entry["command"]), strings(&entry["args"])].concat();
    let (package, args) = runner::package_of(&words)?;
    let variables_key = client.keys().1;
    let is_known =
        |field: &str| field == variables_key || HARMLESS_FIELDS.contains(&field) || DROPPED_FIELDS.contains(&field);
    if let Some(field) = entry.as_object().into_iter().flatten().map(|(field, _)| field).find(|field| !is_known(field))
    {
        return Err(format!("it sets `{}`, which would be lost", one_line(field, 40)));
    }

    let (mut launch, mut keys) = (Launch::default(), Vec::new());
    let passed_on = strings(&entry["env_vars"]).into_iter().map(|name| (format!("${{{name}}}"), name));
    let written = entry[variables_key].as_object().into_iter().flatten();
    let written =
        written.map(|(name, value)| (value.as_str().map_or_else(|| value.to_string(), String::from), name.clone()));
    for (value, variable) in written.chain(passed_on) {
        let variable: VarName = variable.parse()?;
        match source_of(&value) {
            Some(source) if is_a_key(variable.as_str(), &value) || looks_random(&value) => {
                keys.push((variable, source))
            }
            Some(SecretSource::Stored(value)) if !holds_a_key(&value) => drop(launch.variables.insert(variable, value)),
            Some(SecretSource::Stored(_)) => {
                return Err(format!("a key is part of {variable}, and cannot be taken out"));
            }
            _ => return Err(format!("the client fills in its variable {variable}, so its value is not known")),
        }
    }

    launch.args = args.to_vec();
    for (position, flag, value) in keys_among(args) {
        let words = format!("{name}_{}", flag.trim_start_matches('-')).to_ascii_uppercase();
        let variable: VarName = words.replace(|c: char| !c.is_ascii_alphanumeric(), "_").parse()?;
        launch.args[position] = format!("{}${{{variable}}}", args[position].strip_suffix(value).unwrap_or_default());
        keys.push((
            variable,
            source_of(value).ok_or_else(|| format!("the client fills in its {}", one_line(flag, 40)))?,
        ));
    }
    for (position, word) in launch.args.iter_mut().enumerate().filter(|(position, word)| **word == args[*position]) {
        *word = portable(word, places, is_for_all).map_err(|cause| format!("its argument {} {cause}", position + 1))?;
    }
    launch.secrets = keys.iter().map(|(name, _)| name.clone()).collect();
    let origin: Origin = package.parse()?;
    Ok(Plan { origin: origin.launched_with(launch).map_err(|error| error.to_string())?, keys })
}

/// Clients write a reference to their own environment in several ways. `None` for any other that they fill in.
fn source_of(value: &str) -> Option<SecretSource> {
    let forms = [("${env:", "}"), ("{env:", "}"), ("${", "}"), ("$", "")];
    let named = forms.iter().find_map(|(start, end)| value.strip_prefix(start)?.strip_suffix(end)?.parse().ok());
    match named {
        Some(variable) => Some(SecretSource::Environment(variable)),
        None => (!is_filled_in(value)).then(|| SecretSource::Stored(value.into())),
    }
}

fn is_filled_in(value: &str) -> bool {
    ["${", "{env:", "{file:"].iter().any(|start| value.contains(start))
}

fn looks_random(value: &str) -> bool {
    value.len() >= RANDOM_KEY_LENGTH
        && value.chars().all(|c| c.is_ascii_alphanumeric() || "-_=+".contains(c))
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic())
}

/// The argument as it works in any clone. The error completes "its argument …".
fn portable(word: &str, places: &Places, is_for_all: bool) -> Result<String, &'static str> {
    let word = word.strip_prefix(OPEN_FOLDER).map_or_else(|| word.to_owned(), |rest| format!(".{rest}"));
    if is_filled_in(&word) {
        return Err("is filled in by the client");
    }
    if looks_random(&word) {
        return Err("may be a key, and would end up in toolcell.toml");
    }
    let path = Path::new(&word);
    let is_a_place = word.starts_with("~/") || word == "~" || (path.is_absolute() && path.exists());
    if !is_a_place {
        return Ok(word);
    }
    match places.within_workspace(path).filter(|_| !is_for_all) {
        Some(inside) => Ok(Some(inside.to_string_lossy()).filter(|text| !text.is_empty()).unwrap_or(".".into()).into()),
        None => Err("is a path that is not in the workspace of every call, so the sandbox could not show it"),
    }
}
