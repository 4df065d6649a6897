//! Turns what a tool says about itself into a definition that is safe to show.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::names::check_name;
use super::suite::Suite;
use crate::base::manifest::{Definition, Manifest};
use crate::base::text::{clip, one_line, without_bom, without_invisible};
use crate::sandbox::{Export, Texts, Unusable};

/// Every description is in the model's context on every turn.
const MAX_DESCRIPTION_BYTES: usize = 4096;
const MAX_LABEL_BYTES: usize = 100;
const MAX_LIST_ITEMS: usize = 32;

/// What a file offers, whatever it is named.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contents {
    Contract(Box<Definition>),
    /// `notes` tell of the functions that are left out or renamed.
    Typed {
        functions: Vec<Offered>,
        notes: Vec<String>,
    },
    Suite(Box<Suite>),
}

/// A function of a typed component.
#[derive(Serialize, Deserialize)]
pub struct Offered {
    /// What follows `stem_` in the tool's name.
    pub suffix: String,
    pub export: Export,
    pub definition: Definition,
}

pub fn description(text: &str) -> String {
    clip(without_invisible(text).trim(), MAX_DESCRIPTION_BYTES).into_owned()
}

pub fn definition(texts: Texts) -> Result<Definition, Unusable> {
    let bad = |what: String| Unusable::for_good(format!("{}; mend and rebuild it", one_line(&what, 400)));
    let input_schema: Value = serde_json::from_str(without_bom(&texts.input_schema))
        .map_err(|error| bad(format!("its input schema is not JSON ({error})")))?;
    let mut manifest: Manifest = serde_json::from_str(without_bom(texts.manifest.as_deref().unwrap_or("{}")))
        .map_err(|error| bad(format!("its manifest is malformed ({error})")))?;
    manifest.render &= texts.has_render;
    made_safe(&texts.description, input_schema, manifest).map_err(bad)
}

/// The error says what is wrong with it.
pub fn made_safe(text: &str, input_schema: Value, mut manifest: Manifest) -> Result<Definition, String> {
    if input_schema["type"] != "object" {
        return Err("its input schema must have \"type\": \"object\" at the root".into());
    }
    if manifest.prerequisites.len() > MAX_LIST_ITEMS
        || manifest.prerequisites.iter().any(|name| check_name(name).is_err())
    {
        return Err(format!("its prerequisites must be the names of up to {MAX_LIST_ITEMS} tools"));
    }

    manifest.instructions = manifest.instructions.as_deref().map(description).filter(|text| !text.is_empty());
    manifest.associated_commands.truncate(MAX_LIST_ITEMS);
    let labels = [&mut manifest.title, &mut manifest.category, &mut manifest.subcategory].into_iter().flatten();
    for label in labels
        .chain(manifest.associated_commands.iter_mut().flat_map(|hint| [&mut hint.command, &mut hint.description]))
    {
        *label = one_line(&without_invisible(label), MAX_LABEL_BYTES);
    }
    Ok(Definition { description: description(text), input_schema, manifest })
}
