//! Components with several tools, and the two grants that let one keep things: a store, and staying alive.

use serde_json::{Value, json};

use crate::support::mcp::{Client, assert_error, text};
use crate::support::*;

fn notebook(flags: &[&str]) -> Fixture {
    let project = Fixture::new(&["notebook"]);
    project.allow("notebook", flags);
    project
}

fn add(project: &Fixture, text: &str) -> Value {
    project.call("notebook_add", json!({ "text": text }))
}

fn notes(project: &Fixture) -> Value {
    value(project.call("notebook_read", json!({})))
}

fn count(client: &mut Client) -> u32 {
    text(&client.call("notebook_count", json!({}))).parse().unwrap()
}

#[test]
fn a_suite_lists_each_tool_with_its_own_schema_and_gives_its_instructions_once() {
    let project = notebook(&["--store"]);
    let mut client = project.serve();
    let tools = client.tools();
    assert_eq!(client.names(), ["notebook_add", "notebook_count", "notebook_hold", "notebook_read"]);
    assert_eq!((&tools[0]["title"], &tools[0]["inputSchema"]["required"]), (&json!("Add"), &json!(["text"])));
    assert_error(&client.call("notebook_add", json!({ "path": "a" })), "invalid_input", "text");
    client.call("notebook_add", json!({ "text": "quiet" }));
    assert_eq!(text(&client.call("notebook_read", json!({}))), "QUIET\n");

    let mut modern = project.serve_as(mcp::Era::Modern, json!({}));
    let instructions = modern.request("server/discover", json!({}))["result"]["instructions"].to_string();
    assert_eq!(instructions.matches("before you read one.").count(), 1, "{instructions}");
}

#[test]
fn only_the_chosen_tools_of_a_suite_are_listed_or_run() {
    let project = notebook(&["--store"]);
    let settings = project.read("toolcell.toml").unwrap();
    project.write("toolcell.toml", settings.replace("[tools.notebook]", "[tools.notebook]\nonly = [\"count\"]"));
    assert_eq!(project.serve().names(), ["notebook_count"]);
    assert_eq!(value(project.call("notebook_count", json!({}))), 1);
    assert_eq!(add(&project, "one")["ok"], false);
}

#[test]
fn a_store_takes_a_grant_outlasts_calls_and_is_no_part_of_the_workspace() {
    let project = Fixture::new(&["notebook"]);
    assert_fails(&add(&project, "one"), "denied", "store of its own");
    project.allow("notebook", &["--store"]);
    value(add(&project, "one"));
    value(add(&project, "two"));
    assert_eq!(notes(&project), "one\ntwo\n");
    assert!(project.tree().is_empty());

    let stranger = project.at("../other");
    stranger.add("notebook", component("notebook"));
    stranger.allow("notebook", &["--store"]);
    assert_eq!(stranger.call("notebook_read", json!({}))["ok"], false);
    project.add("copy", component("notebook"));
    project.allow("copy", &["--store"]);
    assert_eq!(project.call("copy_read", json!({}))["ok"], false);
}

#[test]
fn no_path_leads_out_of_a_store() {
    let project = notebook(&["--store"]);
    value(add(&project, "one"));
    project.write("open.txt", "workspace");
    for path in
        ["/.toolcell-store/../open.txt", "/.toolcell-store/../../../approvals.json", "/.toolcell-store/../journal"]
    {
        assert_eq!(project.call("notebook_read", json!({ "path": path }))["ok"], false, "{path}");
    }
    assert_eq!(value(project.call("notebook_read", json!({ "path": "/.toolcell-store/./.env" }))), "one\n");
}

#[test]
fn a_failure_or_a_dry_run_changes_neither_the_store_nor_the_workspace() {
    let project = notebook(&["--store", "--write", "."]);
    value(add(&project, "one"));
    let both = json!({ "text": "two", "copy_to": "copy.txt" });
    let failing = json!({ "text": "two", "copy_to": "copy.txt", "fail": true });
    assert_fails(&project.call("notebook_add", failing), "tool", "told to fail");
    value(project.call_with("notebook_add", both.clone(), &["--dry-run"]));
    assert_eq!((notes(&project), project.read("copy.txt")), (json!("one\n"), None));
    value(project.call("notebook_add", both));
    assert_eq!((notes(&project), project.read("copy.txt")), (json!("one\ntwo\n"), Some("one\ntwo\n".into())));
}

#[test]
fn parallel_calls_lose_nothing_in_a_store() {
    let project = notebook(&["--store"]);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let mut client = project.serve();
                let call = json!({ "name": "notebook_add", "arguments": { "text": "a" } });
                let ids: Vec<_> = (0..5).map(|_| client.begin("tools/call", call.clone())).collect();
                assert!(ids.into_iter().all(|id| client.response(id)["result"]["isError"] == false));
            });
        }
    });
    assert_eq!(notes(&project), "a\n".repeat(15));
}

#[test]
fn a_later_tool_of_the_same_name_does_not_get_a_removed_tools_store() {
    let project = notebook(&["--store"]);
    value(add(&project, "private"));
    project.run(&["remove", "notebook"]).ok();
    project.add("notebook", component("notebook"));
    project.allow("notebook", &["--store"]);
    assert_eq!(project.call("notebook_read", json!({}))["ok"], false);
    assert!(tree(&project.home().join("data")).values().any(|content| content.ends_with("private\n")));
}

#[test]
fn an_instance_stays_alive_only_with_the_grant_and_for_one_conversation() {
    let project = Fixture::new(&["notebook"]);
    let (mut client, mut other) = (project.serve(), project.serve());
    assert_eq!([count(&mut client), count(&mut client)], [1, 1]);
    project.allow("notebook", &["--keep-alive"]);
    assert_eq!([count(&mut client), count(&mut client), count(&mut other), count(&mut client)], [1, 2, 1, 3]);
    assert!(project.call("notebook_count", json!({})).to_string().contains("will not remember"));
}

#[test]
fn a_kept_instance_goes_after_a_failure_or_a_change_of_grants_and_the_model_is_told() {
    let project = notebook(&["--keep-alive"]);
    let mut client = project.serve();
    assert_eq!([count(&mut client), count(&mut client)], [1, 2]);
    assert_error(&client.call("notebook_count", json!({ "fail": true })), "tool", "told to fail");
    let afresh = client.call("notebook_count", json!({}));
    assert!(text(&afresh) == "1" && afresh.to_string().contains("started afresh"), "{afresh:#}");
    assert_eq!(count(&mut client), 2);
    project.allow("notebook", &["--read", "."]);
    assert_eq!([count(&mut client), count(&mut client)], [1, 2]);
    project.run(&["revoke", "notebook"]).ok();
    assert_eq!([count(&mut client), count(&mut client)], [1, 1]);
}

#[test]
fn a_file_that_a_kept_instance_holds_open_is_dead_in_the_next_call() {
    let project = notebook(&["--keep-alive", "--write", "."]);
    let mut client = project.serve();
    client.call("notebook_hold", json!({ "path": "first" }));
    assert_eq!(text(&client.call("notebook_hold", json!({ "path": "second" }))), "false");
    assert_eq!([project.read("first"), project.read("second")], [Some(String::new()), Some(String::new())]);
}

#[test]
fn a_python_source_with_several_tools_is_one_suite() {
    let project = Fixture::new(&[]);
    let declaration = "description: Counts.\nhandler: handler.py\nneeds: {keep_alive: true}\ntools:
  up: {description: Counts up., input_schema: {type: object, required: [by]}}
  show: {description: Shows the count., input_schema: {type: object}}\n";
    let code = "seen = []\ndef up(input):\n    seen.append(int(input['by']))\ndef show(input):\n    return sum(seen)\n";
    project.write("tools/counter/handler.py", code);
    project.write("tools/counter/tool.yml", declaration.replace("Counts up.,", "Counts up., retries: 1,"));
    project.run(&["build"]).fails(1, "in the tool up, `retries` is not for one tool of several");
    project.write("tools/counter/tool.yml", declaration);
    project.run(&["build"]).ok();
    assert_fails(&project.call("counter_up", json!({})), "invalid_input", "by");
    assert_fails(&project.call("counter_up", json!({ "by": "two" })), "tool", "ValueError");

    project.allow("counter", &["--keep-alive"]);
    let mut client = project.serve();
    client.call("counter_up", json!({ "by": 2 }));
    client.call("counter_up", json!({ "by": 3 }));
    assert_eq!(text(&client.call("counter_show", json!({}))), "5");
}
