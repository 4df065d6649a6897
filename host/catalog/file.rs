//! The tools that one file gives under its present name.

use std::sync::Arc;

use super::cache::Compiled;
use super::describe::{Contents, Offered};
use super::names::{check_name, owner};
use super::tool::{Held, Shared, needs};
use super::{Tool, file_of};
use crate::base::digest::Digest;
use crate::base::manifest::{Definition, Manifest};
use crate::base::text::{join, one_line};
use crate::sandbox::Unusable;

/// One version of a file that has been compiled and described.
pub struct ToolFile {
    pub stem: String,
    pub digest: Digest,
    /// Never empty: the one tool of our contract, or one for each function of a typed component.
    pub tools: Vec<Arc<Tool>>,
    /// Which functions are left out or renamed, and why.
    pub notes: Vec<String>,
}

impl ToolFile {
    pub(super) fn new(
        stem: String,
        digest: Digest,
        size: u64,
        contents: Contents,
        compiled: Compiled,
    ) -> Result<Self, Unusable> {
        let (mut named, mut notes, mut whole) = (Vec::new(), Vec::new(), None);
        match contents {
            Contents::Contract(definition) => named.push((stem.clone(), None, *definition)),
            Contents::Typed { functions, notes: known } => {
                (notes, whole) = (known, Some(summary(&functions)));
                for Offered { suffix, export, definition } in functions {
                    let name = format!("{stem}_{suffix}");
                    match check_name(&name) {
                        Ok(()) => named.push((name, Some(export), definition)),
                        Err(rule) => notes.push(format!(
                            "{} is no tool, because {rule}; shorten the file's name",
                            one_line(&name, 200)
                        )),
                    }
                }
            }
        }
        if named.is_empty() {
            return Err(Unusable::for_good(notes.pop().unwrap_or_default()));
        }
        let shared = Arc::new(Shared { compiled, program: Held::empty(), whole });
        let tools = named.into_iter().map(|(name, export, definition)| {
            Ok(Arc::new(Tool {
                name,
                stem: stem.clone(),
                digest,
                size,
                needs: needs(&definition)?,
                definition,
                export,
                shared: shared.clone(),
                ready: Held::empty(),
                portable_input: Default::default(),
            }))
        });
        Ok(Self { tools: tools.collect::<Result<_, _>>()?, stem, digest, notes })
    }

    pub fn tool(&self, name: &str) -> Option<&Arc<Tool>> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// The tools that keep their names beside files with these stems, and a message for each of the rest.
    pub fn tools_among(&self, stems: &[String]) -> (Vec<Arc<Tool>>, Vec<String>) {
        let (mut own, mut collisions) = (Vec::new(), Vec::new());
        for tool in &self.tools {
            let rival = (tool.name != self.stem).then(|| owner(&tool.name, stems)).flatten();
            match rival.filter(|rival| rival.len() > self.stem.len()) {
                Some(rival) => collisions.push(format!(
                    "its tool {} collides with {}, which that name belongs to; rename one of the files",
                    tool.name,
                    file_of(rival)
                )),
                None => own.push(tool.clone()),
            }
        }
        (own, collisions)
    }
}

/// Stands for all the functions where a person approves the file, and changes when any of them does.
fn summary(functions: &[Offered]) -> Definition {
    let names = join(functions.iter().map(|function| &function.suffix), ", ");
    let schemas = functions.iter().map(|function| (&function.suffix, function.definition.input_schema.clone()));
    Definition {
        description: format!("Functions that share one set of grants: {names}"),
        input_schema: schemas.collect(),
        manifest: Manifest::default(),
    }
}
