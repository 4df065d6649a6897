//! The example tools that work on files.

use serde_json::json;

use crate::support::*;

fn sources(tool: &str, access: &str) -> Fixture {
    let project = Fixture::new(&[tool]);
    project.allow(tool, &[access, "."]);
    project.write(".gitignore", "build/\ntools/\ntoolcell.toml\n");
    project.write("src/main.rs", "fn main() {\n    needle();\n}\n");
    project.write("docs/é note.md", "\u{feff}a Needle\r\nand more\r\n");
    project.write("build/out.rs", "needle\n");
    project.write(".env", "needle=1\n");
    project
}

#[test]
fn repo_search_honours_globs_ignores_and_bounds() {
    let project = sources("repo_search", "--read");
    let search = |input| value(project.call("repo_search", input)).as_str().unwrap().trim().to_owned();
    assert_eq!(
        search(json!({ "pattern": "ne+dle", "ignore_case": true })),
        "docs/é note.md:1:a Needle\nsrc/main.rs:2:    needle();"
    );
    assert_eq!(
        search(json!({ "pattern": "needle", "glob": "*.rs", "include_ignored": true, "files_only": true })),
        "build/out.rs\nsrc/main.rs"
    );
    project.write("big.txt", "needle and a long tail of words\n".repeat(100_000));
    let cut = search(json!({ "pattern": "needle", "max_results": 100_000 }));
    assert!(cut.len() < 40_000 && cut.contains("offset"));
    assert_fails(&project.call("repo_search", json!({ "pattern": "(" })), "tool", "invalid_pattern");
}

#[test]
fn read_file_takes_line_ranges() {
    let project = sources("read_file", "--read");
    assert_eq!(
        value(project.call("read_file", json!({ "path": "src/main.rs", "start_line": 2, "end_line": 2 }))),
        "    needle();\n"
    );
    assert_fails(&project.call("read_file", json!({ "path": "gone" })), "tool", "not_found");
    assert_fails(&project.call("read_file", json!({ "path": ".env" })), "denied", "hidden");
}

#[test]
fn list_files_leaves_out_what_is_ignored_or_hidden() {
    let listed = value(sources("list_files", "--read").call("list_files", json!({})));
    assert_eq!(listed.as_str().unwrap().trim(), ".gitignore\ndocs/é note.md\nsrc/main.rs");
}

#[test]
fn write_file_makes_folders_and_plants_no_hook() {
    let project = sources("write_file", "--write");
    value(project.call("write_file", json!({ "path": project.dir.join("new/deep/a.txt"), "content": "x" })));
    assert_eq!(project.read("new/deep/a.txt").unwrap(), "x");
    assert_fails(
        &project.call("write_file", json!({ "path": ".git/hooks/pre-commit", "content": "x" })),
        "denied",
        "read-only",
    );
}

#[test]
fn edit_file_replaces_exactly_and_keeps_line_ends() {
    let project = sources("edit_file", "--write");
    let edit =
        |old: &str| project.call("edit_file", json!({ "path": "docs/é note.md", "old": old, "new": "pin\nplus" }));
    assert_fails(&edit("e"), "tool", "not_unique");
    value(edit("Needle\nand"));
    assert_eq!(project.read("docs/é note.md").unwrap(), "\u{feff}a pin\r\nplus more\r\n");
}

#[test]
fn replace_in_files_changes_all_or_none() {
    let project = sources("replace_in_files", "--write");
    let replace = || project.call("replace_in_files", json!({ "pattern": "(?i)n(ee)dle", "replacement": "thr${1}" }));
    project.write(".vscode/tasks.json", "needle");
    assert_fails(&replace(), "denied", ".vscode/tasks.json");
    std::fs::remove_dir_all(project.dir.join(".vscode")).unwrap();
    assert_eq!(replace()["changed"].as_array().unwrap().len(), 2);
    assert_eq!(
        (project.read("src/main.rs").unwrap().contains("three();"), project.read("build/out.rs").unwrap()),
        (true, "needle\n".into())
    );
}
