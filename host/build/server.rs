//! From an MCP server's package to a component. None of the package's code runs outside WebAssembly.

use std::fs;
use std::process::Command;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::languages::Dirs;
use super::languages::scripts::{TYPESCRIPT, prepare, run_job};
use crate::Project;
use crate::base::error::{During, Result};
use crate::base::files::create_private_dir;
use crate::base::threads::off_thread;

/// A package in the npm registry.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Package {
    pub name: String,
    /// A version, a range or a tag.
    pub wanted: Option<String>,
    /// Which of its programs is the server.
    pub program: Option<String>,
}

#[derive(Deserialize)]
pub struct BuiltServer {
    #[serde(skip)]
    pub wasm: Vec<u8>,
    /// What the person should know before they install it.
    pub notes: Vec<String>,
    /// The hosts that its own code names, the most often named first.
    pub hosts: Vec<String>,
}

/// Asks the registry for the exact packages that `package` stands for today. The result is a lock.
pub async fn resolve(project: &Project, package: &Package) -> Result<Value> {
    let job = json!({ "task": "resolve", "package": package });
    Ok(run(project, job, format!("looking up {}", package.name)).await?.0)
}

/// `launch` has the server's `args`, and the names of its `secrets` and `variables`.
pub async fn build(project: &Project, package: &Package, lock: &Value, launch: Value) -> Result<BuiltServer> {
    let job = json!({ "task": "build", "package": package, "lock": lock, "launch": launch });
    let (built, scratch): (BuiltServer, _) = run(project, job, format!("building {}", package.name)).await?;
    let path = scratch.path().join("out/server.wasm");
    Ok(BuiltServer { wasm: fs::read(&path).during("read", &path)?, ..built })
}

async fn run<T: DeserializeOwned + Send + 'static>(
    project: &Project,
    job: Value,
    task: String,
) -> Result<(T, tempfile::TempDir)> {
    let (places, notices) = (project.places().clone(), project.notices().clone());
    off_thread(move || {
        let sdk = prepare(&TYPESCRIPT, &places, &notices)?;
        let scratch = tempfile::Builder::new().prefix("server-").tempdir_in(&places.cache);
        let scratch = scratch.during("write in", &places.cache)?;
        let dirs = Dirs { work: scratch.path().join("work"), out: scratch.path().join("out") };
        create_private_dir(&dirs.work)?;
        let mut node = Command::new("node");
        // Not in the project, whose files could choose another Node or configure npm.
        node.arg(sdk.join("builder/server/main.mjs")).current_dir(&dirs.work);
        Ok((run_job(&mut node, job, &dirs, (&task, TYPESCRIPT.requirement), &notices)?, scratch))
    })
    .await
}
