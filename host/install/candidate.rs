//! A fetched and checked component, and what a person is shown before it is installed.

use std::collections::BTreeSet;
use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde_json::Value;
use similar::TextDiff;

use super::artifact::Fetched;
use super::folder::{Beside, Folder, Replace};
use super::server::{Lock, Server};
use crate::Project;
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::text::{join, one_line, printable};
use crate::build::server::BuiltServer;
use crate::catalog::{Tool, ToolFile, Variables};
use crate::policy::{Grant, Pin, VarName};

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
    server: Option<ServerParts>,
    is_installed: AtomicBool,
}

/// What goes with a server's file.
struct ServerParts {
    lock: Lock,
    variables: Variables,
    /// The hosts that its code names.
    hosts: Vec<String>,
}

impl Drop for Candidate {
    fn drop(&mut self) {
        if self.server.is_some() && !self.is_installed.load(Relaxed) {
            self.project.catalog().servers().forget(Digest::of(&self.wasm));
        }
    }
}

/// A file for the compiler to read, which goes when it is dropped.
pub(super) fn copy_aside(cache: &Path, wasm: &[u8]) -> Result<tempfile::NamedTempFile> {
    let mut copy = tempfile::Builder::new().prefix("download-").tempfile_in(cache).during("write in", cache)?;
    copy.write_all(wasm).during("write in", cache)?;
    Ok(copy)
}

/// Compiles and describes a download outside the project, which also makes its first call quick.
pub(super) async fn check(
    project: &Project,
    name: &str,
    wasm: &[u8],
    variables: Option<Variables>,
) -> Result<Arc<ToolFile>> {
    let copy = copy_aside(&project.places().cache, wasm)?;
    let checked = project.catalog().check(name, copy.path(), variables).await;
    checked.map_err(|cause| Error::BadComponent(format!("{name} was fetched, but is not installed: {cause}")))
}

async fn old_tools(project: &Project, name: &str, earlier: Option<&Pin>) -> Option<Vec<Arc<Tool>>> {
    earlier?;
    let tools = project.catalog().named(name, None).await.ok();
    tools.filter(|tools| tools[0].stem == name && tools[0].unlisted().is_none())
}

impl Candidate {
    pub(super) async fn new(
        project: &Project,
        name: &str,
        origin: String,
        Fetched { wasm, notes }: Fetched,
        earlier: Option<Pin>,
    ) -> Result<Self> {
        let file = check(project, name, &wasm, None).await?;
        let old_tools = old_tools(project, name, earlier.as_ref()).await;
        let pin = Pin { origin: Some(origin), sha256: file.digest, args: Vec::new(), secrets: Vec::new() };
        let (project, is_installed) = (project.clone(), AtomicBool::default());
        Ok(Self { project, wasm, notes, file, pin, earlier, old_tools, server: None, is_installed })
    }

    /// Builds a server from its lock, and has it list its tools.
    pub(super) async fn of_server(
        project: &Project,
        name: &str,
        server: &Server,
        lock: Lock,
        earlier: Option<Pin>,
    ) -> Result<Self> {
        let BuiltServer { wasm, notes, hosts } = server.build(project, &lock).await?;
        let (pin, variables) = (server.pin(&lock), server.launch.variables.clone());
        project.notices().tell("Compiling it, and asking for its tools");
        let (servers, digest) = (project.catalog().servers(), Digest::of(&wasm));
        servers.note_built(digest, pin.digest())?;
        let checked = check(project, name, &wasm, Some(variables.clone())).await.and_then(|file| {
            let strange = (file.digest != pin.digest()).then(|| "it does not behave as a server".into());
            match file.fault.clone().or(strange) {
                Some(cause) => Err(Error::BadComponent(format!("{name} is not installed: {cause}"))),
                None => Ok(file),
            }
        });
        let file = checked.inspect_err(|_| {
            servers.forget(digest);
            notes.iter().for_each(|note| project.notices().tell(note));
        })?;
        let old_tools = old_tools(project, name, earlier.as_ref()).await;
        let (server, is_installed) = (Some(ServerParts { lock, variables, hosts }), AtomicBool::default());
        Ok(Self { project: project.clone(), wasm, notes, file, pin, earlier, old_tools, server, is_installed })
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

    /// The hosts that a server's own code names. They are its author's word, and no more.
    pub fn hosts(&self) -> &[String] {
        self.server.as_ref().map_or(&[], |server| &server.hosts)
    }

    /// The variables that a server is given, as grants to approve.
    pub fn variable_grants(&self) -> Vec<Grant> {
        self.variables().map(|(name, value)| Grant::Env(name.clone(), value.clone())).collect()
    }

    fn variables(&self) -> impl Iterator<Item = (&VarName, &String)> {
        self.server.iter().flat_map(|server| &server.variables)
    }

    /// Puts the file in `tools/` and its pin in `toolcell.toml`. It waits for the disk.
    pub fn install(&self) -> Result<()> {
        self.install_over(Replace::Installed)
    }

    pub(super) fn install_over(&self, replace: Replace) -> Result<()> {
        let beside =
            self.server.as_ref().map(|server| Beside { lock: server.lock.to_text(), variables: &server.variables });
        Folder::of(&self.project)?.put(self.name(), &self.wasm, &self.pin, self.earlier.as_ref(), replace, beside)?;
        self.is_installed.store(true, Relaxed);
        Ok(())
    }

    /// Titles, each with its lines.
    fn sections(&self) -> Vec<(String, String)> {
        let first = &self.tools()[0];
        let mut sections = match (&self.old_tools, first.unlisted()) {
            (_, Some(cause)) => vec![("No tools yet".into(), cause), asks(first)],
            (Some(old), None) => changes(old, self.tools()),
            (None, None) if first.name == first.stem => vec![introduction(first), asks(first)],
            (None, None) if self.server.is_some() => vec![overview(self.tools()), asks(first)],
            (None, None) => self.tools().iter().map(|tool| introduction(tool)).chain([asks(first)]).collect(),
        };
        if sections.is_empty() {
            sections.push(("Unchanged".into(), "its description, schemas and needs".into()));
        }
        if let Some(text) = first.instructions().filter(|_| self.old_tools.is_none()) {
            sections.push(("It tells the model".into(), text.into()));
        }
        if let (Some(server), Some(earlier)) = (&self.server, &self.earlier)
            && let Ok(old) = Lock::read(self.project.places(), self.name(), earlier)
        {
            sections.insert(0, ("Packages".into(), old.changes_to(&server.lock).join("\n")));
        }
        let notes = self.file.notes.iter().chain(&self.file.remarks).chain(&self.notes);
        sections.push(("Note".into(), join(notes, "\n")));
        sections
    }
}

fn introduction(tool: &Tool) -> (String, String) {
    (format!("{} says of itself", tool.name), tool.definition.description.clone())
}

fn asks(tool: &Tool) -> (String, String) {
    ("It will ask to".into(), join(tool.needs.items(), "\n"))
}

fn overview(tools: &[Arc<Tool>]) -> (String, String) {
    let line = |tool: &Arc<Tool>| format!("{}: {}", tool.name, one_line(&tool.definition.description, 72));
    (
        format!("Its tools, which `toolcell inspect {}` will show in full", tools[0].stem),
        join(tools.iter().map(line), "\n"),
    )
}

fn changes(old: &[Arc<Tool>], new: &[Arc<Tool>]) -> Vec<(String, String)> {
    let mut sections = Vec::new();
    for name in old.iter().chain(new).map(|tool| &tool.name).collect::<BTreeSet<_>>() {
        match [old, new].map(|tools| tools.iter().find(|tool| tool.name == *name)) {
            [Some(old), Some(new)] => {
                let pairs = aspects(old).into_iter().zip(aspects(new)).filter(|(old, new)| old != new);
                for ((what, before), (_, now)) in pairs {
                    // These are the same for all the tools of a file.
                    let subject = if matches!(what, "needs" | "instructions") { &new.stem } else { name };
                    let section = (format!("{subject}, {what}"), diff(&before, &now));
                    if !sections.contains(&section) {
                        sections.push(section);
                    }
                }
            }
            [None, Some(new)] => sections.push((format!("New tool {name}"), new.definition.description.clone())),
            _ => sections.push(("No longer there".into(), name.clone())),
        }
    }
    sections
}

/// All that a tool says of itself, as lines to compare.
fn aspects(tool: &Tool) -> [(&'static str, String); 7] {
    let pretty = |value: Option<&Value>| value.map(|value| format!("{value:#}")).unwrap_or_default();
    let (definition, mut rest) = (&tool.definition, tool.definition.manifest.clone());
    let (output, config) = (rest.output_schema.take(), rest.config_schema.take());
    (rest.needs, rest.instructions) = Default::default();
    rest.card = rest.card.map(|html| format!("sha256 {}", Digest::of(html).short()));
    [
        ("description", definition.description.clone()),
        ("instructions", tool.instructions().unwrap_or_default().into()),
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
        if !self.pin.args.is_empty() {
            writeln!(f, "  with the arguments {:?}", self.pin.args)?;
        }
        for (name, value) in self.variables() {
            writeln!(f, "  with the variable {name} = {value:?}")?;
        }
        if let Some(earlier) = &self.earlier {
            writeln!(f, "  in place of sha256 {} from {}", earlier.digest().short(), origin(earlier))?;
        }
        // Every line of a body is indented, so a tool's text cannot pose as a heading of ours.
        let mut sections = self.sections().into_iter().filter(|(_, body)| !body.is_empty());
        sections.try_for_each(|(title, body)| write!(f, "\n{title}:\n  {}\n", printable(&body).replace('\n', "\n  ")))
    }
}
