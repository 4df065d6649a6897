//! The tools, their grants, and what building their sources takes.

use super::{Finding, Level, judged};
use crate::base::text::one_line;
use crate::build::{Language, Source};
use crate::catalog::{check_name, file_of};
use crate::policy::Snapshot;
use crate::{ListedTool, Operator, PathPattern, Project};

pub async fn components(project: &Project) -> Vec<Finding> {
    let (listing, policy) = (project.list().await, project.policy().current());
    let mut findings = vec![match listing.tools.len() {
        0 => Level::Note
            .about("tools", "none is usable; drop a .wasm file into tools/, or start one with `toolcell new`"),
        count => Level::Ok.about("tools", format!("{count} compiled")),
    }];
    findings.extend(listing.problems.iter().map(|problem| Level::Problem.about(&problem.file, &problem.message)));
    let is_missing = |name: &&String| check_name(name).is_ok() && !project.catalog().has_file(name);
    let pinned = &listing.missing;
    findings.extend(
        pinned
            .iter()
            .map(|name| Level::Problem.about(file_of(name), "it is pinned, but missing; `toolcell sync` fetches it")),
    );
    findings.extend(policy.tool_names().filter(is_missing).filter(|name| !pinned.contains(name)).map(|name| {
        Level::Note.about(
            file_of(name),
            "toolcell.toml has a table for it, but it is missing; add or build it, or delete the table",
        )
    }));
    for listed in &listing.tools {
        let ListedTool { tool, permit, .. } = listed;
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
        findings.extend(approval(listed, &policy));
        findings.extend(listed.name_warning().map(|warning| Level::Note.about(name, warning)));
        let paths = grants.read.iter().chain(&grants.write).filter_map(PathPattern::literal);
        findings.extend(paths.filter(|path| !project.places().workspace.join(path).exists()).map(|path| {
            Level::Note.about(
                name,
                format!("it is granted {path:?}, which does not exist; if that is a slip, revoke and grant again"),
            )
        }));
        findings.extend(faults.into_iter().map(|fault| Level::Problem.about(name, fault)));
    }
    findings
}

fn approval(ListedTool { tool, permit, .. }: &ListedTool, policy: &Snapshot) -> Option<Finding> {
    let is_in_settings = policy.tool_names().any(|name| *name == tool.stem);
    let (level, cause) = match (permit.offer.is_empty(), is_in_settings, policy.has_approval(&tool.stem)) {
        _ if permit.lapsed => (Level::Problem, "its file has changed, so its grants have lapsed"),
        _ if permit.suspended => (Level::Problem, "its config or environment is not as you approved it"),
        (true, ..) => return None,
        (_, true, false) => (Level::Note, "nothing is approved for it at this path, as after a clone or a move"),
        (_, false, _) if !policy.is_user_tool(&tool.stem) => {
            (Level::Note, "it asks for access, and toolcell.toml lists none for it")
        }
        _ if permit.unanswered => (Level::Note, "it asks for more than it was granted"),
        _ => return None,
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
    project.catalog().has_file(&source.name)
        || tools
            .iter()
            .any(|tool| Operator::new(project).source_of(&tool.stem).is_ok_and(|folder| folder == source.folder))
}
