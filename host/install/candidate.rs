//! A fetched and checked component, and what a person is shown before it is installed.

use std::collections::BTreeSet;
use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use similar::TextDiff;

use super::artifact::Fetched;
use super::folder::{Folder, Replace};
use crate::Project;
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::text::{join, one_line, printable};
use crate::catalog::{Tool, ToolFile};
use crate::policy::Pin;

/// After this a diff is still right, but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// Installing it installs exactly the bytes that it describes. Its `Display` is safe on a terminal.
#[must_use]
pub struct Candidate {
    project: Project,
    wasm: Vec<u8>,
    notes: Vec<String>,
    file: Arc<ToolFile>,
    pin: Pin,
    /// The pin that it replaces.
    earlier: Option<Pin>,
    /// The tools that it replaces, if they are there to compare with.
    old_tools: Option<Vec<Arc<Tool>>>,
}

/// A file for the compiler to read, which goes when it is dropped.
pub(super) fn copy_aside(cache: &Path, wasm: &[u8]) -> Result<tempfile::NamedTempFile> {
    let mut copy = tempfile::Builder::new().prefix("download-").tempfile_in(cache).during("write in", cache)?;
    copy.write_all(wasm).during("write in", cache)?;
    Ok(copy)
}

/// Compiles and describes a download outside the project, which also makes its first call quick.
pub(super) async fn check(project: &Project, name: &str, wasm: &[u8]) -> Result<Arc<ToolFile>> {
    let copy = copy_aside(&project.places().cache, wasm)?;
    let checked = project.catalog().check(name, copy.path()).await;
    checked.map_err(|cause| Error::BadComponent(format!("{name} was fetched, but is not installed: {cause}")))
}

impl Candidate {
    pub(super) async fn new(
        project: &Project,
        name: &str,
        origin: String,
        Fetched { wasm, notes }: Fetched,
        earlier: Option<Pin>,
    ) -> Result<Self> {
        let file = check(project, name, &wasm).await?;
        let old_tools = match earlier {
            Some(_) => project.catalog().named(name, None).await.ok().filter(|tools| tools[0].stem == name),
            None => None,
        };
        let pin = Pin { origin: Some(origin), sha256: file.digest };
        Ok(Self { project: project.clone(), wasm, notes, file, pin, earlier, old_tools })
    }

    pub(super) async fn require_no_collision(&self) -> Result<()> {
        let collision = self.project.catalog().collision(&self.file).await;
        collision.map_or(Ok(()), |cause| Err(Error::Conflict(format!("{} is not installed: {cause}", self.name()))))
    }

    /// The stem that its file will have.
    pub fn name(&self) -> &str {
        &self.file.stem
    }

    pub fn digest(&self) -> Digest {
        self.file.digest
    }

    pub fn tools(&self) -> &[Arc<Tool>] {
        &self.file.tools
    }

    /// Puts the file in `tools/` and its pin in `toolcell.toml`. It waits for the disk.
    pub fn install(&self) -> Result<()> {
        Folder::of(&self.project)?.put(self.name(), &self.wasm, &self.pin, self.earlier.as_ref(), Replace::Installed)
    }

    /// Titles, each with its lines.
    fn sections(&self) -> Vec<(String, String)> {
        let mut sections = match &self.old_tools {
            Some(old) => changes(old, self.tools()),
            None => self.tools().iter().flat_map(|tool| introduction(tool)).collect(),
        };
        if sections.is_empty() {
            sections.push(("Unchanged".into(), "its description, schemas and needs".into()));
        }
        sections.push(("Note".into(), join(self.file.notes.iter().chain(&self.notes), "\n")));
        sections
    }
}

fn introduction(tool: &Tool) -> [(String, String); 2] {
    [
        (format!("{} says of itself", tool.name), tool.definition.description.clone()),
        ("It will ask to".into(), join(tool.needs.items(), "\n")),
    ]
}

fn changes(old: &[Arc<Tool>], new: &[Arc<Tool>]) -> Vec<(String, String)> {
    let mut sections = Vec::new();
    for name in old.iter().chain(new).map(|tool| &tool.name).collect::<BTreeSet<_>>() {
        match [old, new].map(|tools| tools.iter().find(|tool| tool.name == *name)) {
            [Some(old), Some(new)] => {
                let pairs = aspects(old).into_iter().zip(aspects(new)).filter(|(old, new)| old != new);
                sections.extend(pairs.map(|((what, old), (_, new))| (format!("{name}, {what}"), diff(&old, &new))));
            }
            [None, Some(new)] => sections.push((format!("New tool {name}"), new.definition.description.clone())),
            _ => sections.push(("No longer there".into(), name.clone())),
        }
    }
    sections
}

/// All that a tool says of itself, as lines to compare.
fn aspects(tool: &Tool) -> [(&'static str, String); 6] {
    let pretty = |value: Option<&Value>| value.map(|value| format!("{value:#}")).unwrap_or_default();
    let (definition, mut rest) = (&tool.definition, tool.definition.manifest.clone());
    let (output, config) = (rest.output_schema.take(), rest.config_schema.take());
    rest.needs = Default::default();
    rest.card = rest.card.map(|html| format!("sha256 {}", Digest::of(html).short()));
    [
        ("description", definition.description.clone()),
        ("needs", join(tool.needs.items(), "\n")),
        ("input schema", pretty(Some(&definition.input_schema))),
        ("output schema", pretty(output.as_ref())),
        ("config schema", pretty(config.as_ref())),
        ("manifest", pretty(serde_json::to_value(rest).ok().as_ref())),
    ]
}

fn diff(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old, &new);
    let hunks = diff.grouped_ops(2).into_iter().map(|hunk| {
        let lines = hunk.iter().flat_map(|op| diff.iter_changes(op));
        join(lines.map(|line| format!("{} {}", line.tag(), line.value())), "\n")
    });
    join(hunks, "\n  …\n")
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = |pin: &Pin| one_line(pin.origin.as_deref().unwrap_or("nowhere"), 400);
        writeln!(f, "{} ({} KiB, sha256 {})", self.name(), self.wasm.len().div_ceil(1024), self.digest())?;
        writeln!(f, "  from {}", origin(&self.pin))?;
        if let Some(earlier) = &self.earlier {
            writeln!(f, "  in place of sha256 {} from {}", earlier.sha256.short(), origin(earlier))?;
        }
        // Every line of a body is indented, so a tool's text cannot pose as a heading of ours.
        let mut sections = self.sections().into_iter().filter(|(_, body)| !body.is_empty());
        sections.try_for_each(|(title, body)| write!(f, "\n{title}:\n  {}\n", printable(&body).replace('\n', "\n  ")))
    }
}
