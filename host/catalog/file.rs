//! The tools that one file gives under its present name.

use std::sync::Arc;

use super::cache::Compiled;
use super::describe::{Contents, Offered};
use super::names::{check_name, owner};
use super::servers::Variables;
use super::suite::Member;
use super::tool::{Held, Route, Shared, needs};
use super::{Tool, file_of};
use crate::base::digest::Digest;
use crate::base::manifest::{Definition, Manifest};
use crate::base::text::{join, one_line};
use crate::sandbox::Unusable;

/// One version of a file that has been compiled and described.
pub struct ToolFile {
    pub stem: String,
    /// As in [`Tool::digest`].
    pub digest: Digest,
    /// Never empty: the one tool of our contract, or those of a suite or a typed component.
    pub tools: Vec<Arc<Tool>>,
    /// Which tools are left out or renamed, and why.
    pub notes: Vec<String>,
    /// What a suite tells the person who adds it.
    pub remarks: Vec<String>,
}

/// A file's bytes, and what is known of them apart from their contents.
pub(super) struct Identity {
    pub digest: Digest,
    pub size: u64,
    /// The digest of the pin that a server was built from.
    pub built_from: Option<Digest>,
    pub listed_with: Option<Variables>,
}

impl ToolFile {
    pub(super) fn new(
        stem: String,
        identity: Identity,
        contents: Contents,
        compiled: Compiled,
    ) -> Result<Self, Unusable> {
        let (mut notes, mut remarks, mut whole) = (Vec::new(), Vec::new(), None);
        let with_suffix = |suffix: &str| format!("{stem}_{suffix}");
        let mut named: Vec<(String, Route, Definition)> = match contents {
            Contents::Contract(definition) => vec![(stem.clone(), Route::Handler, *definition)],
            Contents::Typed { functions, notes: known } => {
                (notes, whole) = (known, Some(summary(&functions)));
                let named = |one: Offered| (with_suffix(&one.suffix), Route::Function(one.export), one.definition);
                functions.into_iter().map(named).collect()
            }
            Contents::Suite(suite) => {
                (notes, remarks, whole) = (suite.notes, suite.remarks, Some(suite.whole.clone()));
                let named = |one: Member| (with_suffix(&one.suffix), Route::Suite(one.own_name), one.definition);
                match suite.unlisted {
                    Some(cause) => vec![(stem.clone(), Route::Unlisted(cause), suite.whole)],
                    None => suite.members.into_iter().map(named).collect(),
                }
            }
        };
        named.retain(|(name, ..)| {
            let too_long =
                |rule: &String| format!("{} is no tool, because {rule}; shorten the file's name", one_line(name, 200));
            check_name(name).inspect_err(|rule| notes.push(too_long(rule))).is_ok()
        });
        if named.is_empty() {
            return Err(Unusable::for_good(notes.pop().unwrap_or_default()));
        }
        let Identity { digest, size, built_from, listed_with } = identity;
        let shared = Arc::new(Shared { compiled, program: Held::empty(), whole, digest, listed_with });
        let digest = built_from.unwrap_or(digest);
        let tools = named.into_iter().map(|(name, route, definition)| {
            Ok(Arc::new(Tool {
                name,
                stem: stem.clone(),
                digest,
                size,
                needs: needs(&definition)?,
                definition,
                route,
                shared: shared.clone(),
                ready: Held::empty(),
                portable_input: Default::default(),
            }))
        });
        Ok(Self { tools: tools.collect::<Result<_, _>>()?, stem, digest, notes, remarks })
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
