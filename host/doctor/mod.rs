//! Looks for what keeps a project from working, and says what to do about each thing.
//!
//! It grants nothing and builds nothing.

mod machine;
mod tools;

use serde::Serialize;

use crate::{Options, Project};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    /// It may be just as the person wants it.
    Note,
    Problem,
}

/// One thing that was looked at.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    pub level: Level,
    pub subject: String,
    /// Unless all is well, the cause and the remedy. It may quote a stranger's text.
    pub message: String,
}

impl Level {
    fn about(self, subject: impl ToString, message: impl ToString) -> Finding {
        Finding { level: self, subject: subject.to_string(), message: message.to_string() }
    }
}

fn judged(subject: &str, outcome: Result<impl ToString, impl ToString>) -> Finding {
    outcome.map_or_else(|error| Level::Problem.about(subject, error), |state| Level::Ok.about(subject, state))
}

/// `binary` is what agent clients should start.
pub async fn examine(options: Options, binary: &std::path::Path) -> Vec<Finding> {
    let project: Project = match options.open() {
        Ok(project) => project,
        Err(error) => return vec![Level::Problem.about("project", error)],
    };
    let mut findings = machine::state(&project);
    findings.extend(tools::components(&project).await);
    findings.extend(tools::sources(&project));
    findings.extend(machine::clients(&project, binary));
    findings
}
