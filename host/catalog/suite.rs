//! Turns what a suite says about itself into tools that are safe to show.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Ready;
use super::describe::made_safe;
use super::tool::needs;
use crate::base::manifest::{Definition, Manifest};
use crate::base::text::{one_line, without_bom, without_invisible};
use crate::base::threads::off_thread;
use crate::sandbox::{Capabilities, Program, Unusable};

const MAX_TOOLS: usize = 1000;
const MAX_REMARKS: usize = 20;

/// As `wit/README.md` specifies it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Described {
    description: String,
    tools: Vec<Value>,
    notes: Vec<String>,
    varies: bool,
    unlisted: Option<String>,
    #[serde(flatten)]
    manifest: Manifest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DescribedTool {
    name: String,
    #[serde(default)]
    description: Option<String>,
    #[serde(default)]
    input_schema: Value,
    #[serde(flatten)]
    manifest: Manifest,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Suite {
    /// The suite as a whole, which is what a person approves.
    pub whole: Definition,
    pub members: Vec<Member>,
    /// Which tools are left out, and why.
    pub notes: Vec<String>,
    /// What it tells the person who adds it.
    pub remarks: Vec<String>,
    /// Its list may depend on its variables and grants.
    pub varies: bool,
    /// Why it has no members: it could not list them with what it had.
    pub unlisted: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    /// What follows `stem_` in the tool's name.
    pub suffix: String,
    /// What the suite calls it.
    pub own_name: String,
    pub definition: Definition,
}

impl Suite {
    pub async fn describe(program: &Arc<Program>, capabilities: Capabilities) -> Result<Self, Unusable> {
        let (text, program) = (program.describe_suite(capabilities).await?, program.clone());
        off_thread(move || Self::parse(&program, &text)).await
    }

    pub fn parse(program: &Arc<Program>, text: &str) -> Result<Self, Unusable> {
        let bad = |what: String| Unusable::for_good(format!("{}; mend and rebuild it", one_line(&what, 400)));
        let described: Described = serde_json::from_str(without_bom(text))
            .map_err(|error| bad(format!("its list of tools is malformed ({error})")))?;
        if described.tools.len() > MAX_TOOLS {
            return Err(bad(format!("it lists over {MAX_TOOLS} tools")));
        }
        let manifest = Manifest { render: false, ..described.manifest };
        let mut whole = made_safe(&described.description, json!({ "type": "object" }), manifest).map_err(bad)?;
        needs(&whole)?;
        Ready::new(program.clone(), None, &whole)?;

        let (mut members, mut notes) = (Vec::<Member>::new(), Vec::new());
        for tool in described.tools {
            let name = one_line(tool["name"].as_str().unwrap_or("with no name"), 80);
            match member(program, &whole.manifest, tool) {
                Ok(new) if members.iter().any(|old| old.suffix.eq_ignore_ascii_case(&new.suffix)) => {
                    notes.push(format!("its tool {name} is left out, because its name collides with another"))
                }
                Ok(new) => members.push(new),
                Err(cause) => notes.push(format!("its tool {name} is left out, because {}", one_line(&cause, 400))),
            }
        }
        let unlisted = described.unlisted.filter(|_| members.is_empty() && described.varies);
        if members.is_empty() && unlisted.is_none() {
            return Err(Unusable::for_good(notes.pop().unwrap_or_else(|| "it lists no tool; add one".into())));
        }
        // So that a review shows when any of them has changed.
        whole.input_schema["properties"] =
            members.iter().map(|member| (&member.suffix, member.definition.input_schema.clone())).collect();
        let safe = |text: &String| one_line(&without_invisible(text), 1000);
        Ok(Self {
            remarks: described.notes.iter().take(MAX_REMARKS).map(safe).collect(),
            unlisted: unlisted.as_ref().map(safe),
            varies: described.varies,
            whole,
            members,
            notes,
        })
    }
}

/// The error completes "because …".
fn member(program: &Arc<Program>, shared: &Manifest, tool: Value) -> Result<Member, String> {
    let DescribedTool { name, description, mut input_schema, manifest } =
        serde_json::from_value(tool).map_err(|error| format!("it is malformed ({error})"))?;
    if input_schema.is_null() || (input_schema.is_object() && input_schema.get("type").is_none()) {
        input_schema["type"] = "object".into();
    }
    // Grants, config and limits belong to the file.
    let manifest = Manifest {
        needs: shared.needs.clone(),
        config_schema: shared.config_schema.clone(),
        timeout_seconds: shared.timeout_seconds,
        retries: shared.retries,
        instructions: None,
        card: None,
        render: false,
        dangerous: manifest.dangerous || shared.dangerous,
        ..manifest
    };
    let mut definition = made_safe(&description.unwrap_or_default(), input_schema, manifest)?;
    // A tool is still of use without a schema for its results.
    if Ready::new(program.clone(), None, &definition).is_err() {
        definition.manifest.output_schema = None;
        Ready::new(program.clone(), None, &definition).map_err(|unusable| unusable.message)?;
    }
    let suffix = name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect();
    Ok(Member { suffix, own_name: name, definition })
}
