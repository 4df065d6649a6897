//! `toolcell.toml`: reading it strictly, and editing it without disturbing what a person wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, Item, RawString, Table, TableLike};
use toml_parser::lexer::TokenKind;

use super::grants::MAX_GRANTS;
use super::{Grant, Grants, Pin};
use crate::base::error::{During, Error, Result};
use crate::base::files::{read_text, resolve_existing, write_atomically};
use crate::base::home::{Places, SETTINGS_FILE};
use crate::base::text::{likely_slip, one_line, without_bom};

pub(super) const VERSION: i64 = 1;
const MAX_BYTES: u64 = 1 << 20;
const MAX_DEPTH: usize = 40;
const NEW_FILE: &str =
    "# What each tool asks for. A grant counts once you approve it with `toolcell allow NAME`.\nversion = 1\n";

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    #[serde(rename = "version")]
    _version: Option<i64>,
    pub tools: BTreeMap<String, Grants>,
    pub pins: BTreeMap<String, Pin>,
    /// The tools whose table has a list of grants, even an empty one, which then bounds what a plain yes gives.
    #[serde(skip)]
    pub bounded: BTreeSet<String>,
}

/// The file's text, and where it really is.
pub(super) struct SettingsFile {
    path: PathBuf,
    text: Option<String>,
}

impl SettingsFile {
    pub fn read(places: &Places) -> Result<Self> {
        let path = resolve_existing(&places.settings()).during("read", places.settings())?;
        // A clone could otherwise have us read or rewrite any of the user's files.
        if !path.starts_with(&places.project) {
            return Err(Error::Unsafe(format!(
                "{SETTINGS_FILE} is a link that leaves the project; replace it with a file"
            )));
        }
        Ok(Self { text: read_text(&path, MAX_BYTES)?, path })
    }

    fn body(&self) -> &str {
        self.text.as_deref().map_or(NEW_FILE, without_bom)
    }

    fn error_at(&self, span: Option<std::ops::Range<usize>>, message: &str) -> Error {
        let before = span.and_then(|span| self.body().get(..span.start)).unwrap_or_default();
        Error::Settings(format!("{SETTINGS_FILE}:{}: {}", before.matches('\n').count() + 1, one_line(message, 600)))
    }

    pub fn parse(&self) -> Result<Settings> {
        if let Some(at) = too_deep_at(self.body()) {
            return Err(
                self.error_at(Some(at..at), &format!("this is nested over {MAX_DEPTH} levels deep; flatten it"))
            );
        }
        let document = toml_edit::Document::parse(self.body())
            .map_err(|error| self.error_at(error.span(), &(error.message().to_owned() + &likely_slip(self.body()))))?;
        if let Some(version) = document.get("version").filter(|version| version.as_integer() != Some(VERSION)) {
            let remedy = format!(
                "this toolcell reads only `version = {VERSION}`, without quotes; upgrade toolcell if the file is newer"
            );
            return Err(self.error_at(version.span(), &remedy));
        }
        // serde would also take an array for the fields of a table, in their order.
        let sections = ["tools", "pins"].into_iter().filter_map(|name| document.get(name)?.as_table_like());
        if let Some((name, item)) = sections.flat_map(TableLike::iter).find(|(_, item)| !item.is_table_like()) {
            return Err(self.error_at(item.span(), &format!("{name:?} must be a table, as in [tools.NAME]")));
        }
        let tables = document.get("tools").and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
        let bounded = tables
            .filter(|(_, table)| table.as_table_like().is_some_and(has_list_of_grants))
            .map(|(name, _)| name.to_owned())
            .collect();
        let settings = Settings::deserialize(toml_edit::de::Deserializer::from(document))
            .map_err(|error| self.error_at(error.span(), error.message()))?;
        match settings.tools.iter().find(|(_, grants)| grants.items().len() > MAX_GRANTS) {
            Some((name, _)) => {
                Err(Error::Settings(format!("{SETTINGS_FILE}: {name:?} has more than {MAX_GRANTS} entries; use globs")))
            }
            None => Ok(Settings { bounded, ..settings }),
        }
    }

    /// Adds `grants` to a tool's table.
    pub fn add(self, tool: &str, grants: &Grants) -> Result<()> {
        // Writing a value again would cost it its comments and its form.
        let present = self.parse()?.tools.remove(tool).unwrap_or_default().items();
        let grants: Grants = grants.items().into_iter().filter(|grant| !present.contains(grant)).collect();
        let additions = grants.serialize(toml_edit::ser::ValueSerializer::new()).map_err(|error| {
            Error::Invalid(format!("{SETTINGS_FILE} cannot hold that value ({error}); TOML has no null"))
        })?;
        self.edit(|document| {
            for (key, addition) in additions.as_inline_table().into_iter().flatten() {
                let table = child_table(child_table(document.as_table_mut(), "tools"), tool);
                match (addition, table.get_mut(key).and_then(Item::as_array_mut)) {
                    (toml_edit::Value::Array(new), Some(list)) => {
                        for item in new {
                            append(list, item);
                        }
                    }
                    (toml_edit::Value::InlineTable(new), _) => {
                        let inner = child_table(table, key);
                        for (key, value) in new {
                            set(inner, key, value);
                        }
                    }
                    _ => set(table, key, addition),
                }
            }
        })
    }

    /// Removes `grants`, or else all that a tool was granted. Its config, environment and narrowed limits stay.
    pub fn remove_grants(self, tool: &str, grants: Option<&[Grant]>) -> Result<()> {
        let Some(mut removed) = self.parse()?.tools.remove(tool) else {
            return Ok(());
        };
        removed.retain(|grant| grants.map_or_else(|| grant.widens(), |grants| grants.contains(grant)));
        let removals = removed.serialize(toml_edit::ser::ValueSerializer::new()).map_err(Error::invalid)?;
        let is_removed = |key: &str, item: &toml_edit::Value| {
            let alone = serde_json::from_value::<Grants>(serde_json::json!({ key: [item.as_str()] }));
            alone.is_ok_and(|alone| alone.items().iter().all(|grant| removed.items().contains(grant)))
        };
        self.edit(|document| {
            let table = child_table(child_table(document.as_table_mut(), "tools"), tool);
            let mut comments = String::new();
            for (key, removal) in removals.as_inline_table().into_iter().flatten() {
                if let Some(inner) = removal.as_inline_table() {
                    for (name, _) in inner {
                        remove(child_table(table, key), name, &mut comments);
                    }
                } else if let Some(list) = table.get_mut(key).and_then(Item::as_array_mut)
                    && !list.iter().all(|item| is_removed(key, item))
                {
                    let gone = list.iter().filter(|item| is_removed(key, item));
                    keep(gone.flat_map(|item| [item.decor().prefix(), item.decor().suffix()]).flatten(), &mut comments);
                    list.retain(|item| !is_removed(key, item));
                } else {
                    remove(table, key, &mut comments);
                }
            }
            // With no list left, the next person would be offered all that the tool asks for.
            let lists = removals.as_inline_table().into_iter().flatten().filter(|(_, removal)| removal.is_array());
            if let Some((key, _)) = lists.last().filter(|_| !has_list_of_grants(table)) {
                set(table, key, &toml_edit::Array::new().into());
            }
            if let Some(table) = document["tools"][tool].as_table_mut().filter(|_| !comments.is_empty()) {
                let suffix = table.decor().suffix().and_then(|raw| raw.as_str()).unwrap_or_default().to_owned();
                table.set_implicit(false);
                table.decor_mut().set_suffix(format!("{suffix}{comments}"));
            }
        })
    }

    pub fn set_pin(self, tool: &str, pin: &Pin) -> Result<()> {
        self.edit(|document| {
            let table = child_table(child_table(document.as_table_mut(), "pins"), tool);
            if let Some(origin) = &pin.origin {
                set(table, "origin", &origin.into());
            }
            set(table, "sha256", &pin.sha256.to_string().into());
            let secrets: Vec<String> = pin.secrets.iter().map(ToString::to_string).collect();
            for (key, words) in [("args", &pin.args), ("secrets", &secrets)] {
                match words.is_empty() {
                    true => drop(table.remove(key)),
                    false => set(table, key, &toml_edit::Array::from_iter(words).into()),
                }
            }
        })
    }

    /// Removes a tool's table from each of `sections`. Their comments move to the end of the file.
    pub fn remove_tables(self, sections: &[&str], tool: &str) -> Result<()> {
        self.edit(|document| {
            let mut comments = String::new();
            for section in sections {
                if let Some(table) = document.get_mut(section).and_then(Item::as_table_like_mut) {
                    remove(table, tool, &mut comments);
                }
            }
            if !comments.is_empty() {
                let trailing = document.trailing().as_str().unwrap_or_default().to_owned();
                document.set_trailing(format!("{trailing}{comments}\n"));
            }
        })
    }

    fn edit(self, change: impl FnOnce(&mut DocumentMut)) -> Result<()> {
        self.parse()?;
        let mut document: DocumentMut = self.body().parse().map_err(Error::invalid)?;
        let before = document.to_string();
        change(&mut document);
        let mut text = document.to_string();
        if text == before {
            return Ok(());
        }
        if self.body().contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        let edited = Self { path: self.path, text: Some(text) };
        edited.parse()?;
        write_atomically(&edited.path, edited.body().as_bytes(), 0o666)
    }
}

fn has_list_of_grants(table: &dyn TableLike) -> bool {
    table.iter().any(|(key, item)| item.is_array() && key != "only")
}

/// The parser bounds dotted keys and brackets each by themselves. Together they can overflow the stack.
fn too_deep_at(text: &str) -> Option<usize> {
    let (mut enclosing, mut depth) = (Vec::new(), 0);
    let deep = toml_parser::Source::new(text).lex().find(|token| {
        match token.kind() {
            TokenKind::Dot => depth += 1,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                depth += 1;
                enclosing.push(depth);
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => {
                enclosing.pop();
            }
            TokenKind::Comma | TokenKind::Newline => depth = enclosing.last().copied().unwrap_or(0),
            _ => {}
        }
        depth > MAX_DEPTH
    });
    deep.map(|token| token.span().start())
}

/// The table under `key`, made if need be. The file has been parsed, so nothing else is there.
fn child_table<'a>(parent: &'a mut dyn TableLike, key: &str) -> &'a mut dyn TableLike {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).expect("a valid file has a table here")
}

fn append(list: &mut toml_edit::Array, item: &toml_edit::Value) {
    if !list.iter().any(|present| present.as_str() == item.as_str()) {
        list.push(item.as_str().unwrap_or_default());
    }
}

fn set(table: &mut dyn TableLike, key: &str, value: &toml_edit::Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            let comments = old.decor().clone();
            *old = value.clone();
            *old.decor_mut() = comments;
        }
        None => {
            table.insert(key, Item::Value(value.clone()));
        }
    }
}

/// Removes an entry, and adds the comments above, beside and within it to `comments`.
fn remove(table: &mut dyn TableLike, key: &str, comments: &mut String) {
    keep(table.key(key).and_then(|key| key.leaf_decor().prefix()), comments);
    let Some(mut removed) = table.remove(key) else { return };
    if let Some(decor) = removed.as_table().map(Table::decor) {
        keep(decor.prefix().into_iter().chain(decor.suffix()), comments);
    }
    if let Some(list) = removed.as_array() {
        let around_items = list.iter().flat_map(|item| [item.decor().prefix(), item.decor().suffix()]).flatten();
        keep(around_items.chain([list.trailing()]), comments);
    }
    keep(removed.as_value().and_then(|value| value.decor().suffix()), comments);
    if let Some(inner) = removed.as_table_like_mut() {
        let keys: Vec<String> = inner.iter().map(|(key, _)| key.into()).collect();
        for key in keys {
            remove(inner, &key, comments);
        }
    }
}

fn keep<'a>(spacing: impl IntoIterator<Item = &'a RawString>, comments: &mut String) {
    for line in spacing.into_iter().filter_map(RawString::as_str).flat_map(str::lines) {
        if line.contains('#') {
            comments.extend(["\n", line.trim()]);
        }
    }
}
