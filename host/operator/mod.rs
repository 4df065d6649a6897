//! What only a person may do: grant, revoke, keep secrets, read the history and undo.

mod grants;
mod history;
mod moving;
mod questions;
mod refusals;
mod secrets;
mod waiting_tools;

pub use waiting_tools::Reviews;

use crate::Project;
use crate::call::Parts;

/// A person's powers over a project. Never put one behind a model: give that the [`Project`].
///
/// Its methods that are not async wait for the disk.
#[derive(Clone)]
pub struct Operator {
    project: Project,
}

impl Operator {
    pub fn new(project: &Project) -> Self {
        Self { project: project.clone() }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    fn parts(&self) -> &Parts {
        self.project.parts()
    }
}
