//! The catalog: what counts as a tool, and what is said about the rest.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn problem(listing: &Value, file: &str) -> String {
    let found =
        listing["problems"].as_array().unwrap().iter().find(|problem| problem["file"] == format!("tools/{file}"));
    found.unwrap_or_else(|| panic!("nothing is said of {file}: {listing:#}"))["message"].as_str().unwrap().into()
}

fn cached(project: &Fixture, extension: &str) -> Vec<std::path::PathBuf> {
    let files = fs::read_dir(project.home().join("cache/compiled")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

#[test]
fn a_tool_with_only_the_three_exports_runs_under_its_files_name() {
    let project = Fixture::new(&[]);
    project.add("My-echo_2", component("bare"));
    let listing = project.run(&["list", "--json"]).ok().json();
    assert_eq!(
        (&listing["tools"][0]["name"], &listing["tools"][0]["description"]),
        (&json!("My-echo_2"), &json!("Returns its input."))
    );
    assert_eq!(value(project.call("My-echo_2", json!({ "a": [1] }))), json!({ "a": [1] }));
    assert_fails(&project.call("my-echo", json!({})), "unknown_tool", "did you mean My-echo_2?");
    assert_fails(&project.call("../tools/My-echo_2", json!({})), "unknown_tool", "no tool named");
}

#[test]
fn each_broken_file_is_named_with_cause_and_remedy_and_costs_the_others_nothing() {
    let project = Fixture::new(&["greet"]);
    let greet = component("greet");
    let memories =
        "(core module $m (memory 1) (memory 1)) (core instance (instantiate $m)) (core instance (instantiate $m))";
    let cases = [
        ("empty.wasm", Vec::new(), "it is empty; copy"),
        ("cut.wasm", greet[..greet.len() / 2].to_vec(), "cut off; copy"),
        ("core.wasm", wat::parse_str("(module)").unwrap(), "core module, not a component; build it for wasm32-wasip2"),
        ("lfs.wasm", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n".to_vec(), "git lfs pull"),
        ("text.wasm", b"(component)".to_vec(), "not WebAssembly"),
        ("other.wasm", wat::parse_str("(component)").unwrap(), "does not export toolcell:tool/tool"),
        (
            "import.wasm",
            text_component(r#"(import "acme:db/query" (instance (export "run" (func))))"#),
            "acme:db/query",
        ),
        ("memories.wasm", text_component(memories), "more memories"),
        ("not_json.wasm", probe(json!({ "schema": "{" })), "input schema is not JSON"),
        ("array.wasm", probe(json!({ "schema": { "type": "array" } })), "at the root"),
        (
            "remote.wasm",
            probe(json!({ "schema": { "type": "object", "$ref": "file:///etc/passwd" } })),
            "nothing is fetched",
        ),
        ("need.wasm", probe(json!({ "manifest": { "needs": { "read": ["../up"] } } })), "not inside the workspace"),
        ("panics.wasm", probe(json!({ "whileDescribing": [["panic", "no words"]] })), "no words"),
        ("my tool.wasm", greet.clone(), "rename it"),
        ("GREET.wasm", greet.clone(), "collides with greet.wasm"),
    ];
    cases.iter().for_each(|(file, bytes, _)| project.write(&format!("tools/{file}"), bytes));
    project.write("tools/README.md", "not a tool");
    project.write("tools/._greet.wasm", "left by a copier");
    finish(project.program("mkfifo").arg("tools/fifo.wasm"), "").ok();

    let listing = project.run(&["list", "--json"]).ok().json();
    for (file, _, expected) in &cases {
        assert!(problem(&listing, file).contains(expected), "{file}: {}", problem(&listing, file));
    }
    assert!(problem(&listing, "fifo.wasm").contains("not a regular file"));
    assert_eq!(
        (listing["tools"].as_array().unwrap().len(), listing["problems"].as_array().unwrap().len()),
        (1, cases.len() + 1)
    );
    assert_eq!(value(project.call("greet", json!({ "name": "you" }))), "Hello, you!");
    assert_fails(&project.call("lfs", json!({})), "unknown_tool", "git lfs pull");
}

#[test]
fn a_failure_that_may_pass_is_not_cached_and_a_lasting_one_is() {
    let project = Fixture::with_own_cache();
    project.add(
        "endless",
        text_component("(core module $m (func $f (loop br 0)) (start $f)) (core instance (instantiate $m))"),
    );
    assert!(problem(&project.run(&["list", "--json"]).ok().json(), "endless.wasm").contains("ran out of time"));
    assert_eq!(cached(&project, "json").len(), 0);

    project.add("endless", wat::parse_str("(component)").unwrap());
    project.run(&["list"]).ok();
    assert_eq!(cached(&project, "json").len(), 1);
}

#[test]
fn an_interrupted_compile_is_not_held_against_the_file() {
    let project = Fixture::with_own_cache();
    let held = project.add_stuck("one");
    let listing = project.program(BINARY).arg("list").spawn().unwrap();
    let interrupt =
        || finish(project.program("pkill").args(["-TERM", "-P", &listing.id().to_string()]), "").status == 0;
    eventually("the compiler was running", interrupt);
    assert!(String::from_utf8_lossy(&listing.wait_with_output().unwrap().stderr).contains("was interrupted"));
    drop(held);
    assert_eq!(value(project.call("one", json!({}))), 1);
}

#[test]
fn damaged_or_missing_code_in_the_cache_is_made_again() {
    let project = Fixture::with_own_cache();
    project.add("one", text_component(""));
    assert_eq!(value(project.call("one", json!({}))), 1);
    for extension in ["cwasm", "json"] {
        let path = &cached(&project, extension)[0];
        fs::write(path, vec![0xcc; path.metadata().unwrap().len() as usize]).unwrap();
        assert_eq!(value(project.call("one", json!({}))), 1);
    }
    let mut client = project.serve();
    assert_eq!(client.names(), ["one"]);
    fs::remove_dir_all(project.home().join("cache/compiled")).unwrap();
    assert_eq!(mcp::text(&client.call("one", json!({}))), "1");
}

#[test]
fn a_file_over_the_size_limit_needs_the_limit_raised() {
    let project = Fixture::new(&[]);
    let (mut wasm, padding) = (text_component(""), 129u32 << 20);
    // A custom section with an empty name, its size as five LEB128 bytes.
    wasm.extend(
        [0].into_iter()
            .chain((0..5).map(|index| (padding >> (7 * index)) as u8 & 0x7f | if index < 4 { 0x80 } else { 0 })),
    );
    project.add("big", &wasm);
    fs::File::options()
        .write(true)
        .open(project.dir.join("tools/big.wasm"))
        .unwrap()
        .set_len(wasm.len() as u64 + u64::from(padding))
        .unwrap();
    assert_fails(&project.call("big", json!({})), "unknown_tool", "--limit component_mib=130");
    project.allow("big", &["--limit", "component_mib=130"]);
    assert_eq!(value(project.call("big", json!({}))), 1);
}
