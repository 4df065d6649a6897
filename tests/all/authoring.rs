//! From an empty folder to a tool that answers through MCP. `tests/authoring` goes deeper into each language.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde_json::json;

use crate::support::mcp::text;
use crate::support::*;

/// Runs the commands under "## Tutorial" in a page of the manual, as they stand.
fn follow_tutorial(page: &str) -> Fixture {
    let project = Fixture::new(&[]);
    fs::remove_dir(project.dir.join("tools")).unwrap();
    let manual = fs::read_to_string(format!("{}/docs/writing-tools-{page}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let tutorial = manual.split("\n## ").find(|section| section.starts_with("Tutorial")).unwrap();
    let script: String = tutorial.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let printed = finish(project.program("sh").args(["-ec", &script]).env("PATH", path), "").ok().stdout;
    assert!(printed.contains("Hello, world!") && printed.contains(" passed, 0 failed"), "{printed}");

    assert_eq!(text(&project.serve().call("hello", json!({ "name": "you" }))), "Hello, you!");
    assert_eq!(project.run(&["build"]).ok().stdout, "tools/hello.wasm is up to date\n");
    project
}

impl Fixture {
    fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path).unwrap();
        assert!(text.contains(from), "{from} is not in {path}");
        self.write(path, text.replace(from, to));
    }
}

#[test]
fn the_typescript_tutorial_works() {
    let project = follow_tutorial("typescript");
    assert!(project.read("tools/hello/toolcell.d.ts").is_some());
    project.edit("tools/hello/tool.ts", "Hello", "Hi");
    assert!(project.run(&["build", "hello"]).ok().stdout.contains("was built"));
    assert_eq!(value(project.call("hello", json!({ "name": "you" }))), "Hi, you!");
}

#[test]
fn the_python_tutorial_works_and_a_bad_tool_yml_is_named_by_line() {
    let project = follow_tutorial("python");
    let original = project.read("tools/hello/tool.yml").unwrap();
    project.write("tools/hello/twin.yml", original.replace("name: \"hello\"", "name: twin"));
    project.run(&["build", "tools/hello/twin.yml"]).ok();
    assert_eq!(project.serve().names(), ["hello", "twin"], "two declarations may share a handler");
    for (from, to, expected) in [
        ("runtime: python", "runtime: ruby", "tools/hello/tool.yml:3: "),
        ("runtime:", "runtme:", "unknown field `runtme`"),
        ("handler.py:main", "gone.py:main", "\"gone.py\" does not exist"),
        ("handler: handler.py:main\n", "", "it needs `handler: FILE:FUNCTION`"),
    ] {
        project.write("tools/hello/tool.yml", original.replace(from, to));
        project.run(&["build"]).fails(1, expected);
    }
}

#[test]
fn the_rust_tutorial_works_and_only_ones_own_tool_keeps_its_grants() {
    let project = follow_tutorial("rust");
    let source = "tools/hello/src/lib.rs";
    project.allow("hello", &["--read", "docs"]);
    project.edit(source, "Hello", "Hi");
    project.run(&["build"]).ok();
    assert_eq!(project.granted("hello"), json!({ "read": ["docs"] }));
    let failing = project.run(&["test"]);
    assert!(
        failing.status == 1 && failing.stdout.contains("expected \"Hello, world!\"\n       but got \"Hi, world!\""),
        "{failing:#?}"
    );

    // A failed build leaves the working tool in place.
    project.edit(source, "-> String", "-> Strin");
    project.run(&["build"]).fails(1, "src/lib.rs:8");
    assert_eq!(value(project.call("hello", json!({ "name": "you" }))), "Hi, you!");
    project.edit(source, "-> Strin", "-> String");

    // Other bytes under the same name get neither the grants nor overwritten.
    project.add("hello", component("greet"));
    assert_eq!(project.granted("hello"), json!({}));
    project.run(&["build"]).fails(1, "was not built from tools/hello");
    fs::remove_file(project.dir.join("tools/hello.wasm")).unwrap();

    project.run(&["revoke", "hello"]).ok();
    for (flags, kept) in
        [(&["--read", "docs"][..], json!({})), (&["--read", "docs", "--dev"], json!({ "read": ["docs"] }))]
    {
        project.run(&["build"]).ok();
        project.allow("hello", flags);
        project.edit(source, "Hi", "Hi!");
        assert_eq!(project.run(&["build"]).ok().stderr.contains("allow hello --dev"), kept == json!({}));
        assert_eq!(project.granted("hello"), kept);
    }

    let mut dev = project.program(BINARY).arg("dev").stderr(std::process::Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(dev.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap)
        .filter(|line| line.starts_with("hello: "));
    assert_eq!(lines.next().unwrap(), "hello: 1 passed, 1 failed");
    project.edit(source, "Hi!!", "Hello");
    assert_eq!(lines.next().unwrap(), "hello: 2 passed, 0 failed");
    dev.kill().and_then(|()| dev.wait()).unwrap();

    // Cargo cannot tell a copy from its original by itself.
    finish(project.program("cp").args(["-r", "tools/hello", "tools/copy"]), "").ok();
    project.edit("tools/copy/src/lib.rs", "Hello", "Copied");
    for (name, greeting) in [("copy", "Copied, you!"), ("hello", "Hello, you!")] {
        project.run(&["build", name]).ok();
        assert_eq!(value(project.call(name, json!({ "name": "you" }))), greeting);
    }

    // Its dependencies are compiled by now, so this is the place for a Rust example too.
    project.run(&["new", "editor", "--example", "edit_file"]).ok();
    assert!(project.run(&["test", "editor"]).ok().stdout.contains("editor: 2 passed"));
    project.edit("tools/editor/tests.json", r#""changed": { "a.txt": "1\r\n2\r\n" }"#, r#""changed": {}"#);
    assert!(project.run(&["test", "editor"]).stdout.contains("it also changed a.txt"));
}

#[test]
fn every_script_example_builds_passes_its_cases_and_the_inspectors_lint() {
    let project = Fixture::new(&[]);
    for language in ["typescript", "python"] {
        for entry in fs::read_dir(format!("{}/guest-examples/{language}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            project.run(&["new", &name, "--example", &name]).ok();
            assert!(project.run(&["test", &name]).ok().stdout.contains("ok  "), "{name}");
        }
    }
    crate::conformance::lint(&project);
}

#[test]
fn only_building_builds_and_other_folders_are_left_alone() {
    let project = Fixture::new(&["greet"]);
    project.write("tools/xtask/Cargo.toml", "[package]\nname = \"xtask\"\n");
    project.write("tools/scripts/release.sh", "");
    project.write("tools/scripts/package.json", r#"{ "name": "scripts", "main": "src/index.ts" }"#);
    project.write("tools/scripts/src/index.ts", "");
    project.write("tools/scripts/extensions/editor.js", "");
    project.run(&["build"]).fails(1, "no folder in tools/ holds a tool's sources");
    project.run(&["build", "scripts"]).fails(1, "holds no tool");
    project.run(&["new", "greet", "--lang", "ts"]).fails(1, "tools/greet.wasm exists already");
    project.run(&["new", "GREET", "--lang", "ts"]).fails(1, "collides with tools/greet.wasm");
    project.run(&["new", "../up", "--lang", "ts"]).fails(1, "a tool's name has");
    project.run(&["new", "x"]).fails(2, "--lang");

    project.run(&["new", "unbuilt", "--lang", "ts"]).ok();
    assert_eq!(project.serve().names(), ["greet"]);
    assert_fails(&project.call("unbuilt", json!({})), "unknown_tool", "toolcell build unbuilt");
    assert!(!project.dir.join("tools/unbuilt.wasm").exists());
}

const PLUGIN_PACKAGE: &str = r#"{ "main": "lib/index.js", "peerDependencies": { "@deepseek-ai/dsh-tools": "*" } }"#;

const PLUGIN: &str = r#"
export function apply(ctx) {
  ctx.tools.register({ name: "deploy_run", description: "Deploys.", parameters: {}, execute: () => "deployed" });
}"#;

const EXTENSION: &str = r#"
import { defineExtension, defineTool } from "@conciv/extension";
const add = defineTool({ name: "notes.add", description: "Adds.", inputSchema: { type: "object" } });
export default defineExtension({ name: "notes", tools: [add.server(() => "added")] });"#;

#[test]
fn a_plugins_package_and_a_folder_of_extensions_build_under_their_tools_names() {
    let project = Fixture::new(&[]);
    project.write("tools/deploy/package.json", PLUGIN_PACKAGE);
    project.run(&["build"]).fails(1, "neither src/index.ts nor lib/index.js");
    project.write("tools/deploy/src/index.ts", PLUGIN);
    project.write("tools/deploy/lib/index.js", "throw new Error('an older build');");
    project.write("conciv/extensions/notes.tsx", EXTENSION);
    project.run(&["build"]).ok();
    project.run(&["build", "conciv/extensions"]).ok();
    assert_eq!(project.serve().names(), ["deploy_run", "notes_add"]);
    assert_eq!(value(project.call("deploy_run", json!({}))), "deployed");
    assert_eq!(value(project.call("notes_add", json!({}))), "added");
    assert_eq!(project.run(&["build", "deploy_run"]).ok().stdout, "tools/deploy_run.wasm is up to date\n");

    project.edit("tools/deploy/package.json", "lib/index.js", "../../outside.js");
    project.run(&["build"]).fails(1, "is not within the package");
}

#[test]
fn no_tool_changes_or_plants_a_source_of_any_kind() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("tools/deploy/package.json", PLUGIN_PACKAGE);
    project.write("tools/conciv/extensions/notes.tsx", EXTENSION);
    project.write("tools/module/tool.mts", "");
    project.write("tools/scripts/extensions/list.txt", "");
    for path in [
        "tools/deploy/helper.ts",
        "tools/conciv/helper.ts",
        "tools/module/helper.ts",
        "tools/scripts/package.json",
        "tools/scripts/tool.mts",
        "tools/scripts/extensions/planted.tsx",
    ] {
        assert_fails(&project.steps(json!([["write", path, "x"]])), "denied", "no tool may change");
    }
    project.answers(json!([["write", "tools/scripts/extensions/list.txt", "x"]]));
}

/// A project whose `tools/hi` is a Python tool that returns `text`.
fn with_source(text: &str) -> Fixture {
    let project = Fixture::new(&[]);
    project.write("tools/hi/tool.yml", "description: Hi.\nhandler: handler.py:main\ninput_schema: { type: object }\n");
    project.write("tools/hi/handler.py", format!("def main(input):\n    return {text:?}\n"));
    project
}

#[test]
fn a_build_replaces_no_strangers_tool_of_the_same_path_and_follows_no_link() {
    let (stranger, project) = (with_source("theirs"), with_source("ours"));
    stranger.run(&["build"]).ok();
    let theirs = fs::read(stranger.dir.join("tools/hi.wasm")).unwrap();
    project.add("hi", &theirs);
    project.run(&["build"]).fails(1, "built elsewhere, from other sources");
    assert!(fs::read(project.dir.join("tools/hi.wasm")).unwrap() == theirs);

    // In a team's clone the old file stays in Git.
    project.git(&["init"]);
    project.git(&["add", "tools"]);
    project.git(&["commit", "--message", "Add hi"]);
    project.run(&["build"]).ok();
    assert_eq!(value(project.call("hi", json!({}))), "ours");

    fs::rename(project.dir.join("tools"), project.dir.with_file_name("elsewhere")).unwrap();
    project.link("tools", "../elsewhere");
    project.run(&["build"]).fails(1, "tools/ is a link");
    project.run(&["new", "other", "--lang", "python"]).fails(1, "tools/ is a link");
}
