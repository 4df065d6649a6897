//! Call rules and memory.

use serde_json::{Value, json};

use crate::support::http::reply;
use crate::support::mcp::{answers, assert_error};
use crate::support::web::Web;
use crate::support::*;

fn with_rules() -> Fixture {
    let project = Fixture::new(&["probe"]);
    project.add("second", probe(json!({ "manifest": { "prerequisites": ["probe"] } })));
    project.add("no_repeat", probe(json!({ "manifest": { "rerun": false } })));
    project.add("no_change", probe(json!({ "manifest": { "rerunWithDifferentParameters": false } })));
    project
}

#[test]
fn a_prerequisite_must_have_succeeded_in_the_same_conversation() {
    let project = with_rules();
    let mut client = project.serve();
    client.steps(json!([["fail", "x", "y"]]));
    assert_error(&client.call("second", json!({})), "denied", "only after probe has succeeded");
    client.steps(json!([]));
    answers(&client.call("second", json!({})));

    let named = json!({ "name": "second", "_meta": { "toolcell/conversation": "another chat" } });
    assert_error(&client.request("tools/call", named)["result"], "denied", "only after probe");
    assert_error(&project.serve().call("second", json!({})), "denied", "only after probe");
}

#[test]
fn the_two_rerun_rules_each_refuse_their_own_case() {
    let project = with_rules();
    let mut client = project.serve();
    let mut passes = |name: &str, input: Value| client.call(name, input)["isError"] == false;
    let inputs =
        || [json!({ "steps": [["panic"]] }), json!({ "a": 1, "b": 2 }), json!({ "b": 2, "a": 1 }), json!({ "a": 2 })];
    assert_eq!(inputs().map(|input| passes("no_repeat", input)), [false, true, false, true]);
    assert_eq!(inputs().map(|input| passes("no_change", input)), [false, true, true, false]);

    let slow = json!({ "name": "no_repeat", "arguments": { "steps": [["sleep", 200]] } });
    let ids = [(); 2].map(|()| client.begin("tools/call", slow.clone()));
    assert_eq!(
        ids.iter().filter(|id| client.response(**id)["result"]["isError"] == false).count(),
        1,
        "of two at once, one runs"
    );
}

#[test]
fn memory_commits_with_the_call_and_belongs_to_its_tool() {
    let project = with_rules();
    let mut client = project.serve();
    assert_eq!(
        answers(&client.steps(json!([["get-memory"], ["set-memory", { "n": 1 }], ["get-memory"]]))),
        json!([{}, null, { "n": 1 }])
    );
    client.steps(json!([["set-memory", { "n": 2 }], ["fail", "x", "y"]]));
    let refused = answers(
        &client.steps(json!([["set-memory", "[]"], ["set-memory", { "big": "x".repeat(70_000) }], ["get-memory"]])),
    );
    assert!(refused[0].is_string() && refused[1].is_string() && refused[2] == json!({ "n": 1 }), "{refused}");
    assert_eq!(answers(&client.call("second", json!({ "steps": [["get-memory"]] }))), json!([{}]));
}

#[test]
fn of_two_calls_that_replace_the_memory_at_once_a_later_one_that_has_acted_conflicts() {
    let web = Web::plain();
    let project = Fixture::probe(&["--net", &web.host, "--write", "."]);
    let mut client = project.serve();
    let slow = client.begin_until_progress("probe", json!([["set-memory", { "by": "slow" }], ["write", "a", "x"], ["progress", 1], ["http", { "method": "POST", "url": web.url("/gate") }]]));
    answers(&client.steps(json!([["set-memory", { "by": "quick" }]])));
    web.open_gate();
    assert_error(&client.response(slow)["result"], "conflict", "memory");
    assert_eq!(
        (answers(&client.steps(json!([["get-memory"]]))), project.read("a")),
        (json!([{ "by": "quick" }]), None)
    );
}

#[test]
fn over_http_a_conversation_is_the_named_one_or_the_session_or_none() {
    let project = with_rules();
    let server = project.serve_http();
    let remember = json!({ "name": "probe", "arguments": { "steps": [["get-memory"], ["set-memory", { "n": 1 }]] } });
    let mut named = remember.clone();
    named["_meta"] = json!({ "toolcell/conversation": "chat" });
    let [one, other] = [(); 2].map(|()| server.open_session());
    let in_session = |session: &str| reply(server.begin_in_session(session, remember.clone())).body["result"].take();
    let results = [
        server.call(remember.clone()),
        server.call(remember.clone()),
        server.call(named.clone()),
        server.call(named),
        in_session(&one),
        in_session(&one),
        in_session(&other),
    ];
    assert_eq!(results.map(|result| answers(&result)[0]["n"] == 1), [false, false, false, true, false, true, false]);

    assert_error(&server.call(json!({ "name": "no_repeat" })), "denied", "only be called within a conversation");
    assert_fails(&project.call("second", json!({})), "denied", "only be called within a conversation");
}

#[test]
fn a_call_that_lost_the_memory_to_another_runs_again_and_finds_it() {
    let web = crate::support::web::Web::plain();
    let project = Fixture::probe(&["--net", &web.host]);
    let mut client = project.serve();
    let slow = json!([["get-memory"], ["set-memory", { "by": "slow" }], ["progress", 1], ["http", { "url": web.url("/gate") }]]);
    let id = client.begin_until_progress("probe", slow);
    client.steps(json!([["set-memory", { "by": "quick" }]]));
    web.open_gate();
    assert_eq!(answers(&client.response(id)["result"])[0], json!({ "by": "quick" }));
}
