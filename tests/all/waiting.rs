//! Questions that wait in toolcell, and what an answer to one is good for.

use std::fs;

use serde_json::{Value, json};

use crate::support::mcp::{ERAS, answers, assert_error};
use crate::support::web::Web;
use crate::support::*;

fn dangerous() -> Fixture {
    Fixture::with_manifest(json!({ "dangerous": true }))
}

fn stored_questions(project: &Fixture) -> String {
    tree(&project.home().join("data/questions")).into_values().collect()
}

#[test]
fn after_a_yes_the_same_call_goes_through_once() {
    let project = dangerous();
    let (mut client, steps) = (project.serve(), json!([["return", "private input"]]));
    let refused = client.steps(steps.clone());
    assert_error(&refused, "denied", &format!("`toolcell answer {}`", project.pending()[0]));
    assert_eq!(client.steps(steps.clone())["content"], refused["content"], "asking again adds no question");

    let id = &project.pending()[0];
    project.run_with_input(&["answer", id], "y\n").fails(1, "no terminal");
    project.run(&["answer", id, "--yes"]).fails(2, "unexpected argument");
    assert_eq!(project.run_on_terminal(&["answer", id], "\n").status, 1);
    assert!(project.answer("y\n").contains("private input"));
    assert!(!stored_questions(&project).contains("private input"));
    assert_eq!(project.run_on_terminal(&["answer", id], "y\n").status, 1);

    assert_eq!(client.steps(steps.clone())["isError"], false);
    assert_error(&client.steps(steps.clone()), "denied", "toolcell answer");
    project.answer("n\n");
    assert_error(&client.steps(steps), "denied", "the person said no");

    let confirmed = || project.log(&[]).into_iter().find(|call| call["error"].is_null());
    eventually("the call was recorded", || confirmed().is_some());
    let call = confirmed().unwrap();
    assert_eq!((&call["client"], &call["confirmedBy"]), (&json!("test"), &json!("toolcell answer")));
    assert!(!project.log(&["--conversation", call["conversation"].as_str().unwrap()]).is_empty());
    assert!(project.log(&["--conversation", "another"]).is_empty());
}

#[test]
fn a_yes_is_bound_to_the_caller_the_input_the_grants_and_the_bytes() {
    let project = dangerous();
    let (mut client, steps) = (project.serve(), json!([["count"]]));
    client.steps(steps.clone());
    project.answer("y\n");
    assert_error(&client.steps(json!([["count"], ["count"]])), "denied", "toolcell answer");
    assert_error(&project.serve().steps(steps.clone()), "denied", "toolcell answer");
    assert_fails(&project.steps(steps.clone()), "denied", "toolcell answer");

    project.allow("probe", &["--write", "."]);
    assert_error(&client.steps(steps.clone()), "denied", "toolcell answer");
    project.run(&["revoke", "probe"]).ok();
    let bytes = fs::read(project.dir.join("tools/probe.wasm")).unwrap();
    project.add("probe", probe(json!({ "manifest": { "dangerous": true }, "description": "Another." })));
    assert_error(&client.steps(steps.clone()), "denied", "toolcell answer");
    project.add("probe", bytes);
    answers(&client.steps(steps));
}

#[test]
fn a_yes_expires_and_takes_the_input_with_it() {
    let project = dangerous();
    let expire = || {
        for path in tree(&project.home().join("data/questions")).into_keys().filter(|path| path.ends_with(".json")) {
            let path = format!("../home/data/questions/{path}");
            let mut stored: Value = serde_json::from_str(&project.read(&path).unwrap()).unwrap();
            stored["question"]["expires"] = "2020-01-01T00:00:00Z".into();
            project.write(&path, stored.to_string());
        }
    };
    let steps = json!([["return", "private input"]]);
    project.steps(steps.clone());
    project.answer("y\n");
    expire();
    assert_fails(&project.steps(steps), "denied", "toolcell answer");
    assert!(stored_questions(&project).contains("private input"));
    expire();
    assert!(project.pending().is_empty() && !stored_questions(&project).contains("private input"));
}

#[test]
fn confirming_a_diff_commits_the_held_changes_without_running_the_tool_again() {
    for era in ERAS {
        let web = Web::plain();
        let project =
            Fixture::probe(&["--write", ".", "--net", &web.host, "--confirm", "diff", "--limit", "concurrency=1"]);
        let write = |text: &str| json!([["http", { "url": web.url("/") }], ["write", "a", text]]);
        let mut client = project.serve_as(era, json!({ "elicitation": {} }));
        for _ in 0..2 {
            assert_error(&client.steps(write("yes\n")), "denied", "must confirm this tool's changes");
        }
        // The waiting question holds no lock: another process commits meanwhile.
        value(project.call_with("probe", json!({ "steps": [["write", "b", "x"]] }), &["--yes"]));
        assert!(project.answer("y\n").contains("+++ b/a\r\n@@ -0,0 +1 @@\r\n+yes"));
        assert_eq!(project.read("a"), None);
        answers(&client.steps(write("yes\n")));
        assert_eq!((project.read("a").unwrap(), web.requests().len()), ("yes\n".into(), 1));

        client.steps(write("late\n"));
        project.answer("y\n");
        project.write("a", "a person's");
        assert_error(&client.steps(write("late\n")), "conflict", r#""a""#);
        answers(&client.steps(json!([["read", "a"]])));
    }
}

#[test]
fn a_later_process_commits_only_the_very_diff_that_was_confirmed() {
    let project = Fixture::probe(&["--write", ".", "--confirm", "diff"]);
    let increment = || project.steps(json!([["increment", "count"]]));
    project.write("count", "1");
    increment();
    project.answer("y\n");
    project.write("count", "5");
    assert_fails(&increment(), "denied", "toolcell answer");
    assert!(project.answer("y\n").contains("+6"));
    value(increment());
    assert_eq!(project.read("count").unwrap(), "6");
    assert_fails(&increment(), "denied", "toolcell answer");
}

#[test]
fn a_long_diff_is_paged_whole_and_cannot_be_confirmed_from_a_part() {
    let project = Fixture::probe(&["--write", ".", "--confirm", "diff"]);
    let text: String = (1..=2070).map(|number| format!("line {number} of a rather long file that goes on\n")).collect();
    project.steps(json!([["write", "a", text]]));
    let id = &project.pending()[0];
    let on_a_screen = |typed: &str| {
        let script = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
        let shell =
            ["sh", "-c", "stty rows 50 cols 80; exec timeout --foreground 100 \"$@\"", "sh", BINARY, "answer", id];
        finish(project.program("python3").args(["-c", script]).args(shell), typed)
    };
    let stopped = on_a_screen("\nq\ny\n");
    assert!(stopped.status == 1 && stopped.stdout.contains("+line 80 ") && !stopped.stdout.contains("+line 100 "));
    assert_eq!(on_a_screen("\na\ny\n").ok().stdout.matches("+line ").count(), 2070);
}

#[test]
fn a_client_that_cannot_ask_leaves_the_offer_waiting_once_it_is_missed() {
    let project = Fixture::with_manifest(json!({ "needs": { "read": ["docs"] } }));
    project.write("docs/a", "open");
    let mut client = project.serve();
    client.steps(json!([]));
    assert!(project.pending().is_empty());
    let refused = client.steps(json!([["read", "docs/a"]]));
    assert!(refused.to_string().contains(&format!("toolcell answer {}", project.pending()[0])), "{refused}");

    let stale = project.pending().remove(0);
    project.add("probe", probe(json!({ "manifest": { "needs": { "read": ["docs", "src"] } } })));
    assert_eq!((project.run_on_terminal(&["answer", &stale], "y\n").status, project.granted("probe")), (1, json!({})));
    client.steps(json!([["read", "docs/a"]]));
    assert!(project.answer("y\n").contains("read src"));
    assert_eq!(answers(&client.steps(json!([["read", "docs/a"]]))), json!(["open"]));
}
