//! From an MCP server's package to a component. None of the package's code runs outside WebAssembly.

use std::fs;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::hints::Hints;
use super::languages::Dirs;
use super::languages::scripts::{PYTHON, TYPESCRIPT, prepare, run_job};
use crate::Project;
use crate::base::error::{During, Result};
use crate::base::files::create_private_dir;
use crate::base::threads::off_thread;
use crate::policy::Registry;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Package {
    #[serde(skip)]
    pub registry: Registry,
    pub name: String,
    /// A version, a range or a tag.
    pub wanted: Option<String>,
    /// Which of its programs is the server.
    pub program: Option<String>,
}

pub struct BuiltServer {
    pub wasm: Vec<u8>,
    /// What the person should know before they install it.
    pub notes: Vec<String>,
    /// The hosts that its own code names, the likeliest first.
    pub hosts: Vec<String>,
}

/// Asks the registry for the exact packages that `package` stands for today. The result is a lock.
pub async fn resolve(project: &Project, package: &Package) -> Result<Value> {
    let job = json!({ "task": "resolve" });
    Ok(run(project, package, job, format!("looking up {}", package.name)).await?.0)
}

/// `launch` has the server's `args` and `variables`, and the names of its `secrets`.
pub async fn build(project: &Project, package: &Package, lock: &Value, launch: Value) -> Result<BuiltServer> {
    let job = json!({ "task": "build", "lock": lock, "launch": launch });
    let (hints, scratch): (Hints, _) = run(project, package, job, format!("building {}", package.name)).await?;
    let path = scratch.path().join("out/0.wasm");
    Ok(BuiltServer { wasm: fs::read(&path).during("read", &path)?, notes: hints.on_a_server(), hosts: hints.hosts() })
}

async fn run<T: DeserializeOwned + Send + 'static>(
    project: &Project,
    package: &Package,
    mut job: Value,
    task: String,
) -> Result<(T, tempfile::TempDir)> {
    let toolchain = match package.registry {
        Registry::Npm => &TYPESCRIPT,
        Registry::PyPi => &PYTHON,
    };
    (job["name"], job["package"]) = (json!(package.name), json!(package));
    let (places, notices) = (project.places().clone(), project.notices().clone());
    off_thread(move || {
        let sdk = prepare(toolchain, &places, &notices)?;
        let scratch = tempfile::Builder::new().prefix("server-").tempdir_in(&places.cache);
        let scratch = scratch.during("write in", &places.cache)?;
        let dirs = Dirs { work: scratch.path().join("work"), out: scratch.path().join("out") };
        create_private_dir(&dirs.work)?;
        create_private_dir(&dirs.out)?;
        let mut builder = (toolchain.builder)(&sdk);
        // Not in the project, whose files could choose another Node or configure npm.
        builder.current_dir(&dirs.work);
        Ok((run_job(&mut builder, job, &places, &dirs, (&task, toolchain.requirement), &notices)?, scratch))
    })
    .await
}
