//! The tools, their grants, and what building their sources takes.

use std::path::Path;

use super::{Finding, Level, judged};
use crate::base::text::one_line;
use crate::build::{Language, Source};
use crate::catalog::{check_name, file_of};
use crate::{ListedTool, Project};

pub async fn components(project: &Project) -> Vec<Finding> {
    let (listing, policy) = (project.list().await, project.policy().current());
    let mut findings = vec![match listing.tools.len() {
        0 => Level::Note
            .about("tools", "none is usable; drop a .wasm file into tools/, or start one with `toolcell new`"),
        count => Level::Ok.about("tools", format!("{count} usable")),
    }];
    findings.extend(listing.problems.iter().map(|problem| Level::Problem.about(&problem.file, &problem.message)));
    let pinned = policy.pins().map(|(name, _)| name).filter(|name| check_name(name).is_ok());
    findings.extend(
        pinned
            .filter(|name| !project.places().project.join(file_of(name)).exists())
            .map(|name| Level::Problem.about(file_of(name), "it is pinned, but missing; `toolcell sync` fetches it")),
    );
    for listed in &listing.tools {
        let ListedTool { tool, permit } = listed;
        let (name, grants) = (&tool.name, &permit.grants);
        let mut faults = Vec::new();
        for secret in grants.secrets.iter().chain(&grants.raw_secrets) {
            if policy.secrets().get(secret).and_then(|secret| secret.value()).is_none() {
                faults
                    .push(format!("its secret {secret} has no value; run `toolcell secret set {secret} --host HOST`"));
            }
        }
        for rule in grants.run.iter().filter(|rule| !crate::command::can_find(rule, &project.places().workspace)) {
            faults.push(format!("the program of its command {} is missing; install it, or grant another", rule.name()));
        }
        for needed in &tool.definition.manifest.prerequisites {
            if !listing.tools.iter().any(|other| other.tool.name == *needed) {
                faults.push(format!("it runs only after {needed}, which is no usable tool here; add that one"));
            }
        }
        findings.extend(approval(listed));
        findings.extend(faults.into_iter().map(|fault| Level::Problem.about(name, fault)));
    }
    findings
}

fn approval(ListedTool { tool, permit }: &ListedTool) -> Option<Finding> {
    let (level, cause) = match () {
        () if permit.lapsed => (Level::Problem, "its file has changed, so its grants have lapsed"),
        () if permit.suspended => (Level::Problem, "its config or environment is not as you approved it"),
        () if permit.unanswered => (Level::Note, "it asks for more than it was granted"),
        () => return None,
    };
    Some(level.about(&tool.name, format!("{cause}; review that with `toolcell allow {}`", tool.name)))
}

pub fn sources(project: &Project) -> Vec<Finding> {
    let (mut findings, mut languages) = (Vec::new(), Vec::new());
    // A folder that cannot be read has been reported with the components.
    for folder in Source::all(project.places()).unwrap_or_default() {
        let subject =
            one_line(&folder.strip_prefix(&project.places().project).unwrap_or(&folder).to_string_lossy(), 200);
        match Source::open(&folder) {
            Ok(source) => {
                languages.push(source.language);
                if !is_built(project, &source) {
                    let remedy = format!("it is not built; if you trust it, run `toolcell build {}`", source.name);
                    findings.push(Level::Note.about(subject, remedy));
                }
            }
            Err(error) => findings.push(Level::Problem.about(subject, error)),
        }
    }
    let used = Language::ALL.into_iter().filter(|language| languages.contains(language));
    findings.extend(used.map(|language| judged(&format!("{language:?}"), language.toolchain())));
    findings
}

/// One source may give several tools, under other names than its own.
fn is_built(project: &Project, source: &Source) -> bool {
    let tools = project.catalog().contents().0;
    let is_from_it = |folder: Option<&Path>| folder == Some(&source.folder);
    project.places().project.join(file_of(&source.name)).exists()
        || tools.iter().any(|tool| is_from_it(project.source_of(&tool.stem).ok().as_deref()))
}
