//! What the manual and `--help` tell people to type. `authoring.rs` runs the tutorials.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn page(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "CHANGELOG.md", "wit/README.md"].map(|path| Path::new(ROOT).join(path));
    docs.filter(|path| path.is_file()).chain(others).collect()
}

fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    text.split(&format!("```{language}\n")).skip(1).map(|block| block.split("```").next().unwrap()).collect()
}

/// The arguments of each `toolcell` command in a script, up to any redirection.
fn commands(script: &str) -> Vec<Vec<String>> {
    let lines = script.lines().filter_map(|line| shlex::split(line.split(" # ").next()?.split_once("toolcell ")?.1));
    lines
        .map(|words| words.into_iter().take_while(|word| !["<", ">", "|"].contains(&word.as_str())).collect())
        .collect()
}

#[test]
fn every_command_has_examples_and_they_and_the_manuals_are_well_formed() {
    let project = Fixture::new(&[]);
    let overview = project.run(&["--help"]).ok().stdout;
    let listed = overview.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut all = Vec::new();
    for name in names.filter(|name| !matches!(*name, "" | "help")) {
        let help = project.run(&[name, "--help"]).ok().stdout;
        let examples = commands(help.split("Examples:\n").nth(1).unwrap_or_default());
        assert!(!examples.is_empty() && examples.iter().all(|words| words[0] == name), "{help}");
        all.extend(examples);
    }
    all.extend(pages().iter().flat_map(|path| commands(&blocks(&page(path), "sh").concat())));
    assert!(all.len() > 80, "{}", all.len());
    // A command that parses goes on to fail over its project.
    let attempt = |words: &[String]| finish(project.program(BINARY).args(["--project", "missing"]).args(words), "");
    for words in all {
        let ran = attempt(&words);
        assert!(
            ran.status == 0
                || (ran.stdout.clone() + &ran.stderr).contains("cannot open the project")
                || ran.stderr.contains("takes no --project"),
            "{words:?}: {ran:?}"
        );
    }
    attempt(&["list".into(), "--no-such-flag".into()]).fails(2, "unexpected argument");
}

#[test]
fn the_pages_on_granting_changing_and_acting_work_as_they_stand() {
    let project = Fixture::new(&["repo_search", "edit_file", "fetch_url", "github_issues", "deploy_run"]);
    project.write("a.txt", "one");
    for (path, printed) in
        [("changes", "+two"), ("grants", "edit_file now has no grants"), ("acting", "GITHUB_TOKEN is set")]
    {
        let mut shown = String::new();
        for words in commands(&blocks(&page(format!("docs/{path}.md")), "sh").concat()) {
            let args: Vec<&str> = words.iter().map(String::as_str).collect();
            let ran = if args[0] == "secret" {
                project.run_with_input(&args, "the-value")
            } else {
                project.run_on_terminal(&args, "y\n")
            };
            let Ran { stdout, stderr, .. } = ran.ok();
            shown.extend([stdout, stderr]);
        }
        assert!(shown.contains(printed), "{path}: {shown}");
    }
    assert_eq!(project.read("a.txt").unwrap(), "one");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for path in pages() {
        let text = page(&path);
        let prose: String = text.split("```").step_by(2).collect();
        for link in
            prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                page(&target)
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line.trim_start_matches('#').trim()) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{link} in {}", path.display());
        }
    }
}

#[test]
fn every_test_that_the_threat_model_names_exists() {
    let sources: String =
        ["tests/all", "host"].iter().flat_map(|dir| tree(&Path::new(ROOT).join(dir)).into_values()).collect();
    let text = page("docs/threat-model.md");
    let named: Vec<&str> = text.split('`').skip(1).step_by(2).filter(|code| code.matches('_').count() > 2).collect();
    assert!(named.len() > 30);
    named.iter().for_each(|name| assert!(sources.contains(&format!("fn {name}(")), "{name}"));
}

#[test]
fn the_schema_of_the_settings_agrees_with_the_parser() {
    let project = Fixture::new(&[]);
    let schema = jsonschema::validator_for(&project.run(&["schema"]).ok().json()).unwrap();
    let verdicts = |text: &str| {
        project.write("toolcell.toml", text);
        let is_usable = project.run(&["list", "--json"]).ok().json()["problems"] == json!([]);
        (is_usable, schema.is_valid(&toml_edit::de::from_str::<Value>(text).unwrap()))
    };
    let manual: Vec<String> =
        ["reference", "acting"].map(|name| blocks(&page(format!("docs/{name}.md")), "toml").concat()).into();
    manual.iter().for_each(|text| assert_eq!(verdicts(text), (true, true), "{text}"));
    for text in [
        "version = 2",
        "tool.a = {}",
        "tools.a.raed = []",
        "tools.a.read = '.'",
        "tools.a.confirm = true",
        "tools.a.limits.retries = 11",
        "pins.a = {}",
    ] {
        assert_eq!(verdicts(text), (false, false), "{text}");
    }
}

#[test]
fn bash_completes_commands_flags_and_choices_from_any_directory() {
    let project = Fixture::new(&[]);
    let script = r#"eval "$("$0" completions bash)"; COMP_WORDS=(toolcell "$@"); COMP_CWORD=$#
        _toolcell toolcell "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
    for (typed, completed) in
        [(&["doc"][..], "doctor\n"), (&["allow", "--raw"], "--raw-secret\n"), (&["connect", "cu"], "cursor\n")]
    {
        assert_eq!(
            finish(project.program("bash").current_dir("/").args(["-c", script, BINARY]).args(typed), "").ok().stdout,
            completed
        );
    }
    project.run(&["completions", "sh"]).fails(2, "possible values");
}
