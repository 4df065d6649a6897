//! `tests.json`: an author's cases, run in the real sandbox on a scratch workspace.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Built, Source, declaration, embedded};
use crate::base::error::{During, Error, Result};
use crate::base::files::if_present;
use crate::base::os;
use crate::base::text::{clip, join};
use crate::catalog::file_of;
use crate::{Call, ErrorKind, Grant, Operator, Outcome, PathPattern, Project};

pub const FILE: &str = "tests.json";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    tool: Option<String>,
    #[serde(default)]
    input: Map<String, Value>,
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    config: Map<String, Value>,
    #[serde(default, deserialize_with = "even_null")]
    value: Option<Value>,
    error: Option<ExpectedError>,
    /// Every file that changes, with its new text, or `None` if it goes.
    changed: Option<BTreeMap<String, Option<String>>>,
}

fn even_null<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedError {
    kind: Option<ErrorKind>,
    code: Option<String>,
    /// Any part of the message.
    message: Option<String>,
}

/// How one case went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CaseResult {
    pub name: String,
    /// What differed from the case's expectations. Empty if it passed.
    pub faults: Vec<String>,
}

/// Runs a source's cases in order, as one conversation. `None` if it has no file of cases.
pub async fn test(project: &Project, source: &Source, built: &Built) -> Result<Option<Vec<CaseResult>>> {
    let path = source.folder.join(FILE);
    if !path.exists() {
        return Ok(None);
    }
    let cases: Vec<Case> = declaration::parse(&path)?;
    let dir = tempfile::Builder::new().prefix("toolcell-test-").tempdir().during("create", std::env::temp_dir())?;
    let scratch = project.scratch(dir.path())?;
    let mut digests = Vec::new();
    for tool in &built.tools {
        os::symlink(project.places().project.join(file_of(tool)), scratch.places().project.join(file_of(tool)))
            .during("link", file_of(tool))?;
        digests.push((tool.as_str(), scratch.inspect_all(tool).await?[0].tool.digest));
    }
    scratch.policy().record_build(&source.identity, &source.folder, &digests)?;

    let mut results = Vec::new();
    for case in cases {
        let faults = run(&scratch, &case, &built.tools).await.unwrap_or_else(|error| vec![error.to_string()]);
        results.push(CaseResult { name: case.name, faults });
    }
    Ok(Some(results))
}

async fn run(scratch: &Project, case: &Case, tools: &[String]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for file in tools {
        names.extend(scratch.inspect_all(file).await?.into_iter().map(|listed| listed.tool));
    }
    let named = match (&case.tool, &names[..]) {
        (_, [only]) => Some(only),
        (wanted, all) => all.iter().find(|tool| wanted.as_ref().is_some_and(|name| tool.answers_to(name))),
    };
    let choices = || join(names.iter().map(|tool| &tool.name), ", ");
    let tool = &named.ok_or_else(|| Error::invalid(format!("the case needs a \"tool\", one of {}", choices())))?.name;
    let workspace = &scratch.places().workspace;
    fs::remove_dir_all(workspace).and_then(|()| fs::create_dir(workspace)).during("clear", workspace)?;
    for (path, text) in &case.files {
        path.parse::<PathPattern>().map_err(Error::Invalid)?;
        embedded::write(&workspace.join(path), text.as_bytes())?;
    }

    // The files that the tool says it needs, or else all. No case gets the network or a command.
    let needs = scratch.inspect(tool).await?.tool.needs.clone();
    let mut grants: Vec<Grant> = needs
        .items()
        .into_iter()
        .filter(|need| {
            matches!(need, Grant::Read(_) | Grant::Write(_) | Grant::Limit(..) | Grant::Store | Grant::KeepAlive)
        })
        .collect();
    grants.extend((!needs.has_files()).then(|| ".".parse().map(Grant::Write)).transpose().map_err(Error::Invalid)?);
    grants.extend(case.config.clone().into_iter().map(|(key, value)| Grant::Config(key, value)));
    if_present(fs::remove_file(scratch.places().settings())).during("remove", scratch.places().settings())?;
    let operator = Operator::new(scratch);
    operator.revoke(tool)?;
    operator.approve(&operator.review(tool, Some(grants)).await?)?;

    let outcome =
        scratch.call(Call::new(tool, case.input.clone().into()).in_conversation("cases").confirmed(true)).await;
    let mut faults: Vec<String> =
        result_fault(case, &outcome).into_iter().chain(change_faults(case, &outcome, workspace)).collect();
    if !faults.is_empty() {
        faults.extend(outcome.refusals.iter().map(|refusal| format!("it was refused to {refusal}")));
        faults.extend(
            [outcome.logs.stdout, outcome.logs.stderr]
                .iter()
                .filter(|log| !log.is_empty())
                .map(|log| format!("it printed: {}", clip(log, 2000))),
        );
    }
    Ok(faults)
}

fn result_fault(case: &Case, outcome: &Outcome) -> Option<String> {
    let brief = |value: &Value| clip(&value.to_string(), 2000).into_owned();
    match (&outcome.result, &case.error) {
        (Ok(value), None) => case
            .value
            .as_ref()
            .filter(|expected| !is_same(expected, value))
            .map(|expected| format!("expected {}\n but got {}", brief(expected), brief(value))),
        (Ok(value), Some(_)) => Some(format!("expected an error, but got {}", brief(value))),
        (Err(error), None) => Some(format!("it failed: {error}")),
        (Err(error), Some(ExpectedError { kind, code, message })) => {
            let fits = kind.is_none_or(|kind| kind == error.kind)
                && (code.is_none() || *code == error.code)
                && message.as_ref().is_none_or(|part| error.message.contains(part));
            (!fits).then(|| format!("expected another error than {}", serde_json::json!(error)))
        }
    }
}

/// Equality, but with 1 and 1.0 the same number.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => a == b,
    }
}

fn change_faults(case: &Case, outcome: &Outcome, workspace: &Path) -> Vec<String> {
    let Some(expected) = &case.changed else { return Vec::new() };
    let changed = outcome.changed.iter().map(|change| &change.path).filter(|path| !path.ends_with('/'));
    let unexpected =
        Some(join(changed.filter(|path| !expected.contains_key(*path)), ", ")).filter(|paths| !paths.is_empty());
    let wrong = expected.iter().filter_map(|(path, wanted)| {
        let found = fs::read(workspace.join(path)).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let brief =
            |text: &Option<String>| text.as_ref().map_or("no file".into(), |text| format!("{:?}", clip(text, 1000)));
        (found != *wanted).then(|| format!("in {path}, expected {}\n but got {}", brief(wanted), brief(&found)))
    });
    wrong.chain(unexpected.map(|paths| format!("it also changed {paths}"))).collect()
}
