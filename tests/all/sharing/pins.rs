//! What a pin holds to, and what a stranger's `toolcell.toml` cannot do with one.

use super::servers::{Scripted, response};
use super::*;
use crate::support::mcp::{assert_error, text};

#[test]
fn a_file_that_differs_from_its_pin_does_not_run() {
    let project = project();
    project.write("vendor/t.wasm", component("typed"));
    project.run(&["add", "vendor/t.wasm", "--yes"]).ok();
    let mut client = project.serve();
    assert_eq!(text(&client.call("t_count", json!({}))), "1");

    // An empty custom section changes the digest and nothing else.
    project.add("t", [&component("typed")[..], b"\0\x02\x01x"].concat());
    assert_error(&client.call("t_count", json!({})), "denied", "toolcell.toml pins");
    let listing = project.run(&["list", "--json"]).ok().json();
    assert!(listing["tools"] == json!([]) && listing["problems"].to_string().contains("toolcell sync"), "{listing}");
    project.refuses(&["allow", "t", "--read", ".", "--yes"], "does not run");
    project.refuses(&["sync"], "--force");
    project.refuses(&["update", "t", "--yes"], "--force");
    assert_eq!(project.run(&["sync", "t_count", "--force"]).ok().stdout, "t_count was restored\n");
    assert_eq!(text(&client.call("t_count", json!({}))), "1");
    assert_eq!(project.run(&["sync"]).ok().stdout, "t matches its pin\n");
}

#[test]
fn sync_reads_only_the_project_and_writes_only_its_tools() {
    let (project, wasm) = (project(), component("bare"));
    let private = project.beside("private.wasm", &wasm);
    project.write("vendor/bare.wasm", &wasm);
    project.link("vendor/link.wasm", &private);
    for origin in [&private, "../private.wasm", "vendor/link.wasm", &format!("file://{private}")] {
        project.write("toolcell.toml", pin("a", origin, &wasm));
        project.refuses(&["sync"], "not a file inside the project");
        project.refuses(&["update", "--yes"], "not a file inside the project");
    }
    project.write(".env", "KEY=1");
    project.write("toolcell.toml", pin("a", ".env", b"KEY=1"));
    project.refuses(&["sync"], "not WebAssembly");
    project.write("toolcell.toml", pin("../a", "vendor/bare.wasm", &wasm));
    project.refuses(&["sync"], "no usable name");

    project.write("toolcell.toml", pin("a", "vendor/bare.wasm", &wasm));
    let victim = project.beside("victim", "mine");
    project.link("tools/a.wasm", &victim);
    project.refuses(&["sync"], "left as it is");
    project.run(&["sync", "--force"]).ok();
    assert_eq!((fs::read_to_string(victim).unwrap(), project.wasm("a")), ("mine".into(), Some(Digest::of(&wasm))));

    let elsewhere = project.dir.with_file_name("elsewhere");
    fs::rename(project.dir.join("tools"), &elsewhere).unwrap();
    project.link("tools", &elsewhere);
    project.write("toolcell.toml", pin("b", "vendor/bare.wasm", &wasm));
    project.refuses(&["sync"], "tools/ is a link");
    project.refuses(&["remove", "a"], "tools/ is a link");
    assert_eq!(tree(&elsewhere).into_keys().collect::<Vec<_>>(), ["a.wasm"]);
}

#[test]
fn sync_refuses_other_bytes_and_goes_on_with_the_rest() {
    let (project, server) = (project(), Scripted::start(|_| response(200, "", component("bare"))));
    let pins = [pin("a", &server.url("/"), b"what it once served"), pin("b", &server.url("/"), &component("bare"))];
    project.write("toolcell.toml", pins.concat());
    project.run(&["sync"]).fails(1, "not the expected");
    assert!(project.wasm("a").is_none() && project.wasm("b").is_some());
}

#[test]
fn remove_takes_the_grants_too_and_keeps_comments() {
    let (project, [wasm, _]) = (project(), versions());
    let source = project.beside("notes.wasm", &wasm);
    let other = project.dir.with_file_name("other workspace");
    fs::create_dir(&other).unwrap();
    let elsewhere = |args: &[&str]| project.run(&[args, &["--workspace", other.to_str().unwrap()]].concat()).ok();
    project.write(
        "toolcell.toml",
        "# one\n[tools.notes] # two\nread = [\n  # three\n  'notes',\n] # four\n\n# five\n[tools.kept]\nread = ['.']\n",
    );
    project.run(&["add", &source, "--yes"]).ok();
    project.allow("notes", &["--read", "notes"]);
    elsewhere(&["allow", "notes", "--read", "notes", "--yes"]);
    assert_eq!(project.holds("notes"), json!({ "read": ["notes"] }));
    let before = project.read("toolcell.toml").unwrap();

    project.run(&["remove", "notes"]).ok();
    let after = "\n# five\n[tools.kept]\nread = ['.']\n\n# one\n# two\n# three\n# four\n";
    assert_eq!((project.wasm("notes"), project.read("toolcell.toml").unwrap()), (None, after.into()));
    project.refuses(&["remove", "notes"], "nothing was removed");

    project.write("toolcell.toml", before);
    project.add("notes", wasm);
    assert_eq!(project.holds("notes"), json!({}));
    assert_eq!(elsewhere(&["inspect", "notes", "--json"]).json()["granted"], json!({}));

    project.add("typed", component("typed"));
    project.refuses(&["remove", "typed_greet"], "`toolcell remove typed`");
    project.run(&["remove", "typed"]).ok();
}

#[test]
fn build_leaves_an_added_tool_alone() {
    let project = project();
    project.run(&["add", &project.beside("hello.wasm", component("bare")), "--yes"]).ok();
    project.write(
        "tools/hello/Cargo.toml",
        "[package]\nname = 'hello'\n[lib]\ncrate-type = ['cdylib']\n[dependencies]\nwit-bindgen = '*'\n",
    );
    project.refuses(&["build", "hello"], "is pinned in toolcell.toml");
}
