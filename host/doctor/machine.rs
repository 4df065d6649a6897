//! The user's directories, the engine and the agent clients.

use std::io::Write;
use std::path::Path;

use super::{Finding, Level, judged};
use crate::base::os;
use crate::sandbox::{Layout, Sandbox};
use crate::serve::{Client, Connection};
use crate::{Filter, Operator, Project};

/// The code of one TypeScript or Python tool takes a quarter of this.
const LEAST_FREE_MIB: u64 = 200;

pub fn state(project: &Project) -> Vec<Finding> {
    let places = project.places();
    let engine = match Sandbox::shared().map(Sandbox::layout) {
        Ok(Layout::Pooled) => Level::Ok.about("engine", "memory is pooled"),
        Ok(Layout::Compact) => {
            Level::Note.about("engine", "address space is capped, so calls are slower; lift `ulimit -v`")
        }
        Err(error) => Level::Problem.about("engine", error),
    };
    vec![
        match Operator::new(project).former_places() {
            Some(former) => Level::Note.about(
                "project",
                format!(
                    "if it was {}, `toolcell list` in a terminal brings its approvals back",
                    former.project.display()
                ),
            ),
            None => Level::Ok.about("project", places.project.display()),
        },
        judged("workspace", project.parts().workspace.journal.recover().map(|()| places.workspace.display())),
        judged("data", has_room(&places.data)),
        judged("cache", has_room(&places.cache)),
        judged("history", Operator::new(project).history(&Filter::default()).map(|_| "it can be read")),
        engine,
    ]
}

fn has_room(dir: &Path) -> Result<String, String> {
    let (shown, remedy) = (dir.display(), "or set TOOLCELL_HOME to another place");
    let free = os::free_bytes(dir).unwrap_or(u64::MAX) >> 20;
    if free < LEAST_FREE_MIB {
        return Err(format!("{shown} has only {free} MiB free; make room there, {remedy}"));
    }
    match tempfile::tempfile_in(dir).and_then(|mut file| file.write_all(b"x")) {
        Ok(()) => Ok(shown.to_string()),
        Err(error) => Err(format!("{shown} cannot be written ({error}); make it writable, {remedy}")),
    }
}

pub fn clients(project: &Project, binary: &Path) -> Vec<Finding> {
    // Claude Desktop has one config for all projects, so another project's entry is no fault.
    let own = Client::ALL.into_iter().filter(|client| *client != Client::ClaudeDesktop);
    own.flat_map(|client| {
        of_client(client, project, binary).unwrap_or_else(|error| vec![Level::Problem.about(client.name(), error)])
    })
    .collect()
}

fn of_client(client: Client, project: &Project, binary: &Path) -> crate::Result<Vec<Finding>> {
    let (name, connection) = (client.name(), Connection::new(client, project, binary)?);
    let Some(is_current) = connection.is_current()? else { return Ok(Vec::new()) };
    let state = match is_current {
        true => Level::Ok.about(name, "it starts this server"),
        false => Level::Note.about(
            name,
            format!("it starts another toolcell, serves other folders or lacks a variable; `toolcell connect {name}` mends that"),
        ),
    };
    let cautions = connection.cautions().into_iter().map(|caution| Level::Note.about(name, caution));
    Ok(std::iter::once(state).chain(cautions).collect())
}
