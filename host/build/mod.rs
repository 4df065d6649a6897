//! From an author's sources to `tools/NAME.wasm`.
//!
//! Building runs toolchains, and a Rust author's build scripts, outside the sandbox. So only a person's own
//! command may lead here.

mod cases;
mod checks;
mod declaration;
mod embedded;
mod fingerprint;
mod hints;
mod install;
mod languages;
mod marks;
mod package;
mod scaffold;
pub(crate) mod server;
mod source;
mod watch;

use std::path::{Path, PathBuf};

pub use cases::{CaseResult, test};
pub use scaffold::{Start, create, examples};
pub use source::{Language, Source};
pub use watch::Saves;

use languages::Product;

use crate::base::text::one_line;
use crate::base::threads::off_thread;
use crate::{Error, Project, Result};

/// What one source came to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Built {
    /// Each is now `tools/NAME.wasm`, and compiled.
    pub tools: Vec<String>,
    /// Nothing that it is made from had changed.
    pub was_current: bool,
    /// For the author, such as the variables that the tool reads.
    pub notes: Vec<String>,
}

/// Builds one source. The toolchains' own progress and errors go out as notices.
pub async fn build(project: &Project, source: &Source) -> Result<Built> {
    project.places().tools_to_change()?;
    let work = fingerprint::Work::open(project.places(), source)?;
    if let Some(tools) = work.current_tools(source)? {
        return Ok(Built { tools, was_current: true, notes: Vec::new() });
    }
    // A source usually gives the tool of its own name, and then a refusal need not wait for a build.
    if source.language == Language::Rust || source.declaration.is_some() {
        install::require_room(project, source, &source.name)?;
    }
    let (places, own_source, notices) = (project.places().clone(), source.clone(), project.notices().clone());
    let (work, made) = off_thread(move || {
        work.run(&own_source, |dirs| languages::build(&places, &own_source, dirs, &notices)).map(|made| (work, made))
    })
    .await?;
    checks::check(source, &made.product.described)?;
    if source.language == Language::TypeScript {
        refuse_hidden_inputs(project, source, &made.product.inputs)?;
    }
    let installed = install::install(project, source, &made.product.tools, &work.out()).await?;
    work.remember(&made)?;
    let Product { tools, hints, .. } = made.product;
    let notes = if source.is_server { hints.on_a_server() } else { hints.on_tools(&tools) };
    Ok(Built { tools, was_current: !installed.has_changed, notes: [notes, installed.remarks].concat() })
}

/// A tool could otherwise carry a file that no grant would let it read.
fn refuse_hidden_inputs(project: &Project, source: &Source, inputs: &[PathBuf]) -> Result<()> {
    let boundary = languages::scripts::boundary(project.places(), source);
    let own = inputs.iter().filter_map(|input| input.strip_prefix(&boundary).ok()).map(Path::to_string_lossy);
    match own.filter(|path| !path.contains("node_modules/")).find(|path| project.parts().workspace.hides(path)) {
        Some(path) => Err(Error::Unsafe(format!(
            "{} imports {}, which may hold secrets, so it is not installed; give it a secret or a grant instead",
            source.name,
            one_line(&path, 300)
        ))),
        None => Ok(()),
    }
}
