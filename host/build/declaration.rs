//! `tool.yml`: a tool's description, schemas and manifest, apart from its code.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Language;
use crate::base::error::{Error, Result};
use crate::base::files::read_text;
use crate::base::manifest::AssociatedCommand;
use crate::base::text::{likely_slip, without_bom};

const MAX_BYTES: u64 = 4 << 20;
const NOT_FOR_MEMBERS: [&str; 10] = [
    "name",
    "runtime",
    "handler",
    "tools",
    "needs",
    "config_schema",
    "timeout_seconds",
    "retries",
    "card",
    "instructions",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: Option<String>,
    description: Option<String>,
    runtime: Option<Runtime>,
    handler: Option<String>,
    /// Each schema is a file's path, or stands inline.
    input_schema: Option<Value>,
    output_schema: Option<Value>,
    config_schema: Option<Value>,
    title: Option<String>,
    needs: Option<Needs>,
    category: Option<String>,
    subcategory: Option<String>,
    associated_commands: Option<Vec<AssociatedCommand>>,
    dangerous: Option<bool>,
    prerequisites: Option<Vec<String>>,
    rerun: Option<bool>,
    rerun_with_different_parameters: Option<bool>,
    timeout_seconds: Option<f64>,
    retries: Option<u64>,
    card: Option<String>,
    instructions: Option<String>,
    /// Makes it a suite. Each is the function of its name in the `handler` file.
    tools: Option<serde_json::Map<String, Value>>,
}

/// Unlike in a compiled manifest, a slip is an error here.
#[derive(Default, Deserialize, serde::Serialize)]
#[serde(default, deny_unknown_fields)]
struct Needs {
    read: Vec<String>,
    write: Vec<String>,
    net: Vec<String>,
    secrets: Vec<String>,
    run: Vec<String>,
    store: bool,
    #[serde(rename(serialize = "keepAlive"))]
    keep_alive: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Runtime {
    TypeScript,
    Python,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: Option<String>,
    pub language: Language,
    pub handler_file: PathBuf,
    /// Empty for a suite.
    pub function: String,
    /// `description`, `inputSchema` and `manifest`, as the builders take them.
    pub declared: Value,
}

impl Declaration {
    pub fn read(path: &Path) -> Result<Self> {
        let mut written: Written = parse(path)?;
        let folder = path.parent().unwrap_or(path);
        let fault = |message: &str| Error::invalid(format!("{}: {message}", shown(path).display()));
        let handler = written.handler.take();
        let handler = handler
            .ok_or_else(|| fault("it needs `handler: FILE:FUNCTION`; a tool that runs elsewhere cannot be built"))?;
        let (file, function) = match (handler.rsplit_once(':'), &written.tools) {
            (Some(both), None) => both,
            (None, Some(_)) => (&*handler, ""),
            (None, None) => return Err(fault("`handler` is FILE:FUNCTION, such as handler.py:main")),
            (Some(_), Some(_)) => {
                return Err(fault("with `tools`, `handler` is only the file that has their functions"));
            }
        };
        if !folder.join(file).is_file() {
            return Err(fault(&format!("the handler's file {file:?} does not exist")));
        }
        let language = match written.runtime {
            Some(Runtime::Python) => Language::Python,
            None if file.ends_with(".py") => Language::Python,
            _ => Language::TypeScript,
        };
        let (name, tools) = (written.name.take(), written.tools.take());
        let declared = match tools {
            None => written.declared(folder, true, &fault)?,
            Some(_) if language != Language::Python => {
                return Err(fault("`tools` is for Python; in TypeScript, export a `suite` from tool.ts"));
            }
            Some(tools) if tools.is_empty() => return Err(fault("`tools` is empty; add one")),
            Some(tools) => {
                let mut declared = written.declared(folder, false, &fault)?;
                for (name, tool) in tools {
                    let fault = |message: &str| fault(&format!("in the tool {name}, {message}"));
                    declared["tools"][&name] = member(tool, folder, &fault)?;
                }
                declared
            }
        };
        Ok(Self { name, language, handler_file: folder.join(file), function: function.into(), declared })
    }
}

fn member(fields: Value, folder: &Path, fault: &dyn Fn(&str) -> Error) -> Result<Value> {
    if let Some(field) = NOT_FOR_MEMBERS.iter().find(|field| fields.get(**field).is_some()) {
        return Err(fault(&format!("`{field}` is not for one tool of several")));
    }
    let written: Written = serde_json::from_value(fields).map_err(|error| fault(&error.to_string()))?;
    written.declared(folder, true, fault)
}

impl Written {
    fn declared(self, folder: &Path, takes_input: bool, fault: &dyn Fn(&str) -> Error) -> Result<Value> {
        let schema = |schema: Option<Value>| match schema {
            Some(Value::String(file)) => parse(&folder.join(file)).map(Some),
            inline => Ok(inline),
        };
        let manifest = without_nulls(json!({
            "title": self.title,
            "outputSchema": schema(self.output_schema)?,
            "configSchema": schema(self.config_schema)?,
            "needs": self.needs,
            "category": self.category,
            "subcategory": self.subcategory,
            "associatedCommands": self.associated_commands,
            "dangerous": self.dangerous,
            "prerequisites": self.prerequisites,
            "rerun": self.rerun,
            "rerunWithDifferentParameters": self.rerun_with_different_parameters,
            "timeoutSeconds": self.timeout_seconds,
            "retries": self.retries,
            "card": self.card.map(|file| text(&folder.join(file))).transpose()?,
            "instructions": self.instructions,
        }));
        let description = self
            .description
            .ok_or_else(|| fault("it needs a `description`, which tells the model what the tool does"))?;
        let input_schema = schema(self.input_schema)?;
        if takes_input && input_schema.is_none() {
            return Err(fault("it needs an `input_schema`: a file's path, or the schema itself"));
        }
        Ok(json!({ "description": description, "inputSchema": input_schema, "manifest": manifest }))
    }
}

fn without_nulls(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// A path as the author would type it.
pub fn shown(path: &Path) -> &Path {
    std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path)
}

fn text(path: &Path) -> Result<String> {
    let text = read_text(path, MAX_BYTES)?
        .ok_or_else(|| Error::invalid(format!("{} does not exist", shown(path).display())))?;
    Ok(without_bom(&text).into())
}

/// Reads a JSON or YAML file, by its extension.
pub fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = text(path)?;
    let (line, message) = if path.extension().is_some_and(|extension| extension == "json") {
        match serde_json::from_str(&text) {
            Ok(value) => return Ok(value),
            Err(error) => (error.line() as u64, error.to_string()),
        }
    } else {
        // `on` and `no` are words in a schema, as in YAML 1.2.
        match serde_saphyr::from_str_with_options(
            &text,
            serde_saphyr::options! { strict_booleans: true, with_snippet: false },
        ) {
            Ok(value) => return Ok(value),
            Err(error) => (error.location().map_or(1, |location| location.line()), error.to_string()),
        }
    };
    Err(Error::invalid(format!("{}:{line}: {message}{}", shown(path).display(), likely_slip(&text))))
}
