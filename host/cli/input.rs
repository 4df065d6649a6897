//! A call's input, from the command line or standard input.

use std::io::{self, Read};

use anyhow::{Result, bail};
use serde_json::{Map, Value};
use toolcell::text::{likely_slip, one_line};

use super::Usage;

/// The most that any tool's input limit can be raised to.
const MAX_BYTES: u64 = 64 << 20;

pub enum Input {
    Json(Value),
    Pairs(Vec<(String, String)>),
}

impl Input {
    pub fn parse(words: &[String]) -> Result<Self> {
        let text = match words {
            [dash] if dash == "-" => {
                let mut bytes = Vec::new();
                if io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
                    bail!("the input is over {} MiB; put the data in a file, and pass its path", MAX_BYTES >> 20);
                }
                String::from_utf8(bytes).map_err(|_| Usage("the input is not UTF-8; save it as UTF-8".into()))?
            }
            [json] if json.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']) => json.clone(),
            pairs => {
                return Ok(Self::Pairs(pairs.iter().map(|word| pair(word).map_err(Usage)).collect::<Result<_, _>>()?));
            }
        };
        let value = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        Ok(Self::Json(value.map_err(|error| {
            let slip = likely_slip(&text);
            Usage(format!("the input is not JSON: {error}{slip}. Give one object, like '{{\"name\": \"world\"}}'"))
        })?))
    }

    /// `schema` tells which keys take a list. The library decodes the values that cannot be strings.
    pub fn into_value(self, schema: &Map<String, Value>) -> Value {
        let pairs = match self {
            Self::Json(value) => return value,
            Self::Pairs(pairs) => pairs,
        };
        let mut fields = Map::new();
        for (key, text) in &pairs {
            let field = schema.get("properties").and_then(|fields| fields.get(key)).unwrap_or(&Value::Null);
            let is_repeated = pairs.iter().filter(|(other, _)| other == key).count() > 1;
            if !is_repeated && (field.get("items").is_none() || text.starts_with('[')) {
                fields.insert(key.clone(), text.as_str().into());
            } else if let Value::Array(items) = fields.entry(key).or_insert_with(|| Value::Array(Vec::new())) {
                let is_text = field["items"].get("type").is_none_or(|kind| kind == "string");
                items.push(if is_text { text.as_str().into() } else { json_or_text(text) });
            }
        }
        fields.into()
    }
}

pub fn pair(word: &str) -> Result<(String, String), String> {
    let parts = word.split_once('=').filter(|(key, _)| !key.is_empty());
    parts
        .map(|(key, value)| (key.into(), value.into()))
        .ok_or_else(|| format!("\"{}\" is not key=value", one_line(word, 80)))
}

pub fn json_or_text(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// Parses `VAR=VALUE`.
pub fn variable(word: &str) -> Result<(toolcell::VarName, String), String> {
    let (name, value) = pair(word)?;
    Ok((name.parse()?, value))
}
