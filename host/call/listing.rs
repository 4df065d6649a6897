//! The tools of a project, with what each may do.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::watch::Receiver;

use super::{Project, prepared};
use crate::base::error::{CallError, ErrorKind, Result};
use crate::base::home::SETTINGS_FILE;
use crate::base::text::closest;
use crate::catalog::{Problem, Tool, Watcher, check_name, file_of, name_warning};
use crate::policy::{Grants, Permit, Review, Snapshot, Wanted};

/// The usable tools by name, and what is wrong with the rest.
#[derive(Clone)]
#[non_exhaustive]
pub struct Listing {
    pub tools: Vec<ListedTool>,
    pub problems: Vec<Problem>,
    /// The stems that `toolcell.toml` pins and that have no file, as in a fresh clone.
    pub missing: Vec<String>,
    /// Each stands for a server that cannot list its tools before it is granted something.
    pub unlisted: Vec<ListedTool>,
    /// False while any file is still compiling.
    pub is_complete: bool,
}

/// A tool and its permit.
#[derive(Clone)]
#[non_exhaustive]
pub struct ListedTool {
    pub tool: Arc<Tool>,
    pub permit: Permit,
    /// A person has said yes to these bytes.
    pub is_approved: bool,
    /// The person has it in every project.
    pub is_user_tool: bool,
}

impl ListedTool {
    fn new(tool: Arc<Tool>, permit: Permit, snapshot: &Snapshot) -> Self {
        let (is_approved, is_user_tool) = (snapshot.is_approved(&tool.component()), snapshot.is_user_tool(&tool.stem));
        Self { tool, permit, is_approved, is_user_tool }
    }

    /// Why some client will not take the tool's name.
    pub fn name_warning(&self) -> Option<String> {
        name_warning(&self.tool.name)
    }

    /// The tool's own card. We cannot vouch for another host's sandbox, so it waits for a person's approval.
    pub fn approved_card(&self) -> Option<&str> {
        self.tool.definition.manifest.card.as_deref().filter(|_| self.is_approved)
    }

    /// The path of its file within the project.
    pub fn file(&self) -> String {
        file_of(&self.tool.stem)
    }

    /// The form that `toolcell list --json` prints. The schemas are the tool's own.
    pub fn to_json(&self) -> Value {
        let Self { tool, permit, .. } = self;
        let manifest = &tool.definition.manifest;
        let mut fields = json!({
            "name": tool.name,
            "file": self.file(),
            "description": tool.definition.description,
            "inputSchema": tool.definition.input_schema,
            "outputSchema": manifest.output_schema,
            "configSchema": manifest.config_schema,
            "title": manifest.title,
            "instructions": tool.instructions(),
            "category": manifest.category,
            "subcategory": manifest.subcategory,
            "associatedCommands": manifest.associated_commands,
            "dangerous": manifest.dangerous,
            "prerequisites": manifest.prerequisites,
            "rerun": manifest.rerun,
            "rerunWithDifferentParameters": manifest.rerun_with_different_parameters,
            "user": self.is_user_tool.then_some(true),
            "digest": tool.digest,
            "needs": tool.needs,
            "granted": permit.grants,
            "pending": permit.pending.iter().cloned().collect::<Grants>(),
        });
        if let Value::Object(fields) = &mut fields {
            fields.retain(|_, value| !value.is_null());
        }
        fields
    }
}

impl Project {
    /// Looks at the tools folder, and waits for whatever has to be compiled.
    pub async fn list(&self) -> Listing {
        self.0.catalog.refresh().await;
        self.list_ready().await
    }

    /// The tools that are known so far. It waits for no compiling, and runs no guest code.
    pub async fn list_ready(&self) -> Listing {
        let is_complete = self.0.catalog.is_settled();
        let (found, mut problems) = self.0.catalog.contents();
        let snapshot = self.0.policy.current();
        let in_settings = |message: String| Problem { file: SETTINGS_FILE.into(), message };
        problems
            .extend(snapshot.problem().map(|cause| in_settings(format!("no tool runs until this is mended: {cause}"))));
        // A table for a tool that is yet to arrive is fine, but a slip could lose a restriction unnoticed.
        let stems = || found.iter().map(|tool| tool.stem.as_str());
        let is_absent =
            |name: &&String| !stems().any(|stem| stem == *name) && !snapshot.pins().any(|(pinned, _)| pinned == *name);
        for name in snapshot.tool_names().take(1000).filter(is_absent).filter(|name| check_name(name).is_ok()) {
            let is_coming =
                [name.clone(), format!("{name}.wasm")].iter().any(|file| self.0.places.tools().join(file).exists());
            let meant = closest(name, stems()).filter(|_| !is_coming);
            problems.extend(
                meant.map(|meant| in_settings(format!("[tools.{name}] is for no tool here; did you mean {meant}?"))),
            );
        }
        let (mut tools, mut unlisted) = (Vec::with_capacity(found.len()), Vec::new());
        for tool in found.iter().cloned() {
            if let Err(message) = snapshot.check_pin(&tool.component()) {
                let problem = Problem { file: file_of(&tool.stem), message };
                problems.extend((problems.last() != Some(&problem)).then_some(problem));
                continue;
            }
            let permit = snapshot.permit(&tool.component());
            if let Some(message) = tool.unlisted() {
                problems.push(Problem { file: file_of(&tool.stem), message });
                unlisted.push(ListedTool::new(tool, permit.unwrap_or_default(), &snapshot));
                continue;
            }
            if let Ok(Permit { grants, .. }) = &permit {
                let is_known = |name: &&String| found.iter().any(|any| any.stem == tool.stem && any.answers_to(name));
                if let Some(name) = grants.only.iter().flatten().find(|name| !is_known(name)) {
                    let message = format!("`only` in [tools.{}] names {name:?}, which is none of its tools", tool.stem);
                    let problem = in_settings(message);
                    problems.extend((!problems.contains(&problem)).then_some(problem));
                }
                if !tool.is_offered(grants) {
                    continue;
                }
            }
            if let (Ok(permit), Some(_)) = (&permit, &tool.definition.manifest.config_schema)
                && let Ok(ready) = self.0.catalog.prepare(&tool).await
                && let Err(cause) = prepared::config(&tool, &ready, permit)
            {
                problems.push(in_settings(cause));
                continue;
            }
            tools.push(ListedTool::new(tool, permit.unwrap_or_default(), &snapshot));
        }
        let pinned = snapshot.pins().map(|(stem, _)| stem).filter(|stem| check_name(stem).is_ok());
        let missing = pinned.filter(|stem| !self.0.catalog.has_file(stem)).cloned().collect();
        Listing { tools, problems, missing, unlisted, is_complete }
    }

    /// One tool, without loading the others.
    pub async fn inspect(&self, name: &str) -> Result<ListedTool, CallError> {
        self.listed(self.0.catalog.get(name).await?)
    }

    /// Like [`Self::inspect`], but the stem of a typed component gives all its tools.
    pub async fn inspect_all(&self, name: &str) -> Result<Vec<ListedTool>, CallError> {
        self.0.catalog.named(name, None).await?.into_iter().map(|tool| self.listed(tool)).collect()
    }

    fn listed(&self, tool: Arc<Tool>) -> Result<ListedTool, CallError> {
        let snapshot = self.0.policy.current();
        let permit = snapshot.permit(&tool.component()).map_err(|error| ErrorKind::Denied.because(error))?;
        prepared::require_pin(&snapshot, &tool)?;
        Ok(ListedTool::new(tool, permit, &snapshot))
    }

    /// An offer of grants, with what the workspace has to say about their paths.
    pub(crate) fn review(&self, snapshot: &Snapshot, tool: &Tool, wanted: Wanted) -> Result<Review> {
        let mut review = Review::new(snapshot, &tool.component(), wanted)?;
        let is_typed = review.is_typed();
        review.warnings.extend(review.offered.iter().filter_map(|grant| self.0.workspace.remark_on(grant, is_typed)));
        Ok(review)
    }

    /// Compiles files as they arrive, until the watcher is dropped.
    pub fn watch(&self) -> Result<Watcher> {
        Ok(self.0.catalog.watch(&self.0.places, self.0.policy.private_dirs()?))
    }

    /// Told, while a watcher lives, whenever [`Self::list_ready`] may give something new.
    pub fn list_changes(&self) -> Receiver<()> {
        self.0.catalog.changes()
    }
}
