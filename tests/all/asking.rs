//! Asking the person, through MCP elicitation in both eras, and an embedder's hooks.

use serde_json::{Value, json};
use toolcell::{Asking, Call, CallError, CallInfo, ChangeSet, Decision, ErrorKind, Hook, Step};

use crate::support::mcp::{Client, ERAS, Era, answers, assert_error};
use crate::support::web::Web;
use crate::support::*;

fn asked_client(project: &Fixture, era: Era) -> Client {
    project.serve_as(era, json!({ "elicitation": {} }))
}

fn with_answer(params: &Value, interim: &Value, action: &str) -> Value {
    let mut params = params.clone();
    params["requestState"] = interim["requestState"].clone();
    params["inputResponses"] = json!({ "toolcell": { "action": action, "content": {} } });
    params
}

/// Calls the probe, and answers each question as `answer` says. Returns the result and the questions.
fn converse(client: &mut Client, steps: Value, mut answer: impl FnMut() -> &'static str) -> (Value, Vec<String>) {
    let params = json!({ "name": "probe", "arguments": { "steps": steps } });
    let (mut id, mut questions) = (client.begin("tools/call", params.clone()), Vec::new());
    loop {
        let mut message = client.wait_for(|message| {
            message["method"] == "elicitation/create" || (message["id"] == id && message.get("method").is_none())
        });
        let request =
            if message.get("method").is_some() { &message } else { &message["result"]["inputRequests"]["toolcell"] };
        let Some(question) = request["params"]["message"].as_str() else {
            return (message["result"].take(), questions);
        };
        questions.push(question.into());
        if message.get("method").is_some() {
            client.send(json!({ "id": message["id"], "result": { "action": answer(), "content": {} } }));
        } else {
            id = client.begin("tools/call", with_answer(&params, &message["result"], answer()));
        }
    }
}

fn with_manifest(manifest: Value) -> Fixture {
    let project = Fixture::new(&[]);
    project.add("probe", probe(json!({ "manifest": manifest })));
    project
}

#[test]
fn a_dangerous_tool_runs_only_on_a_yes_and_asks_every_time() {
    let project = with_manifest(json!({ "dangerous": true }));
    for era in ERAS {
        let mut client = asked_client(&project, era);
        let (result, questions) = converse(&mut client, json!([["count"]]), || "accept");
        assert!(answers(&result) == json!([0]) && questions[0].contains(r#"steps = [["count"]]"#), "{questions:?}");
        assert_error(&converse(&mut client, json!([["count"]]), || "decline").0, "denied", "the person said no");
        assert_error(&converse(&mut client, json!([["count"]]), || "cancel").0, "denied", "did not confirm");
        assert_error(
            &project.serve_as(era, json!({})).steps(json!([])),
            "denied",
            "toolcell allow probe --confirm never",
        );
    }
}

#[test]
fn needs_are_asked_for_once_and_the_answer_is_remembered_a_no_as_well() {
    for era in ERAS {
        for (action, seen, asks_again) in [
            ("accept", "open", false),
            ("decline", "error: PermissionDenied", false),
            ("cancel", "error: PermissionDenied", true),
        ] {
            let project = with_manifest(json!({ "needs": { "read": ["docs"] } }));
            project.write("docs/a", "open");
            let (result, questions) =
                converse(&mut asked_client(&project, era), json!([["read", "docs/a"]]), || action);
            assert!(answers(&result)[0] == seen && questions[0].contains("read docs"), "{result} after {questions:?}");

            let (result, questions) =
                converse(&mut asked_client(&project, era), json!([["read", "docs/a"]]), || "cancel");
            assert_eq!((&answers(&result)[0], !questions.is_empty()), (&json!(seen), asks_again));
        }
    }
}

#[test]
fn an_answer_holds_only_for_the_bytes_that_it_was_asked_about() {
    for manifest in [json!({ "dangerous": true }), json!({ "needs": { "read": ["."] } })] {
        let project = with_manifest(manifest.clone());
        let swap_and_accept = || {
            project.add("probe", probe(json!({ "manifest": manifest, "description": "Another." })));
            "accept"
        };
        assert_error(
            &converse(&mut asked_client(&project, Era::Modern), json!([]), swap_and_accept).0,
            "denied",
            "file changed",
        );
        assert_eq!(project.run(&["inspect", "probe", "--json"]).json()["granted"], json!({}));
    }
}

#[test]
fn confirming_a_diff_commits_the_held_changes_without_running_the_tool_again() {
    for era in ERAS {
        let web = Web::plain();
        let project =
            Fixture::probe(&["--write", ".", "--net", &web.host, "--confirm", "diff", "--limit", "concurrency=1"]);
        let write = |text: &str| json!([["http", { "url": web.url("/") }], ["write", "a", text]]);
        let mut client = asked_client(&project, era);
        assert_error(&converse(&mut client, write("no\n"), || "decline").0, "denied", "said no");

        let (result, questions) = converse(&mut client, write("yes\n"), || {
            // The open question holds no lock: another process commits meanwhile.
            assert_eq!(project.read("a"), None);
            value(project.call_with("probe", json!({ "steps": [["write", "b", "x"]] }), &["--yes"]));
            "accept"
        });
        answers(&result);
        assert!(questions[0].contains("+++ b/a\n@@ -0,0 +1 @@\n+yes"), "{questions:?}");
        assert_eq!((project.read("a").unwrap(), web.requests().len()), ("yes\n".into(), 2));

        let edit_and_accept = || {
            project.write("a", "a person's");
            "accept"
        };
        assert_error(&converse(&mut client, write("late\n"), edit_and_accept).0, "conflict", r#""a""#);
        assert_eq!(converse(&mut client, json!([["read", "a"]]), || "decline").1.len(), 0, "no changes, no question");
        assert_fails(&project.steps(write("unasked")), "denied", "must confirm this tool's changes");
    }
}

#[test]
fn a_confirmation_is_bound_to_its_call_is_good_once_and_holds_no_instance() {
    let project = with_manifest(json!({ "dangerous": true }));
    project.allow("probe", &["--limit", "concurrency=1"]);
    let mut client = asked_client(&project, Era::Modern);
    let params = json!({ "name": "probe", "arguments": { "steps": [["count"]] } });
    let interim = client.request("tools/call", params.clone())["result"].take();
    answers(&converse(&mut client, json!([]), || "accept").0);

    let mut error_of = |params: Value| client.request("tools/call", params)["error"]["code"].take();
    assert_eq!(
        error_of(with_answer(&json!({ "name": "probe", "arguments": { "steps": [] } }), &interim, "accept")),
        -32602
    );
    assert_eq!(error_of(with_answer(&params, &json!({ "requestState": "forged" }), "accept")), -32602);
    assert_eq!(error_of(with_answer(&params, &interim, "accept")), Value::Null);
    assert_eq!(error_of(with_answer(&params, &interim, "accept")), -32602);

    let mut unasked = with_answer(&params, &interim, "accept");
    unasked.as_object_mut().unwrap().remove("requestState");
    assert_eq!(client.request("tools/call", unasked)["result"]["resultType"], "input_required");
}

#[test]
fn over_http_a_caller_can_confirm_but_is_never_asked_to_grant() {
    let project = with_manifest(json!({ "dangerous": true, "needs": { "read": ["."] } }));
    let server = project.serve_http();
    let params = json!({ "name": "probe", "arguments": { "steps": [["list", "."]] } });
    let interim = server.call(params.clone());
    assert!(
        interim["inputRequests"]["toolcell"]["params"]["message"].as_str().unwrap().contains("needs your confirmation")
    );
    assert_eq!(answers(&server.call(with_answer(&params, &interim, "accept"))), json!(["error: PermissionDenied"]));
}

#[test]
fn annotations_come_from_the_grants_and_not_from_the_tools_claims() {
    let project = with_manifest(
        json!({ "needs": { "write": ["."], "net": ["example.com"] }, "category": "files", "associatedCommands": [{ "command": "next" }] }),
    );
    let mut client = project.serve();
    let mut hints = |flags: &[&str]| {
        project.allow("probe", flags);
        let tool = client.tools().remove(0);
        assert_eq!(
            (&tool["_meta"]["toolcell/category"], &tool["_meta"]["toolcell/associatedCommands"][0]["command"]),
            (&json!("files"), &json!("next"))
        );
        ["readOnlyHint", "destructiveHint", "openWorldHint"].map(|hint| tool["annotations"][hint] == true)
    };
    assert_eq!(hints(&["--read", "."]), [true, false, false]);
    assert_eq!(hints(&["--net", "GET example.com"]), [true, false, true]);
    assert_eq!(hints(&["--write", "out"]), [false, true, true]);
}

struct HouseRules;

impl Hook for HouseRules {
    fn before(&self, call: &CallInfo<'_>) -> Decision {
        match call.input["mood"].as_str() {
            Some("deny") => Decision::Deny("not today".into()),
            Some("ask") => Decision::Ask("the house says so".into()),
            _ => Decision::Allow,
        }
    }

    fn after(&self, _: &CallInfo<'_>, _: Result<&Value, &CallError>, changes: &ChangeSet) -> Result<(), String> {
        if changes.diff().contains("+forbidden") { Err("vetoed".into()) } else { Ok(()) }
    }
}

#[tokio::test]
async fn hooks_allow_deny_ask_and_veto() {
    let fixture = Fixture::probe(&["--write", "."]);
    let project = crate::library::options(&fixture).hook(HouseRules).open().unwrap();
    let call = |mood: &str, text: &str| Call::new("probe", json!({ "mood": mood, "steps": [["write", "a", text]] }));
    for (call, message) in
        [(call("deny", "x"), "not today"), (call("ask", "x"), "the house says so"), (call("", "forbidden"), "vetoed")]
    {
        let error = project.call(call).await.result.unwrap_err();
        assert!(
            error.kind == ErrorKind::Denied && error.message.contains(message) && fixture.read("a").is_none(),
            "{error}"
        );
    }
    let Step::Ask(question) = project.start(call("ask", "fine").asking(Asking::Confirmations)).await else {
        panic!("no question")
    };
    assert!(matches!(question.answer(Some(true)).await, Step::Done(outcome) if outcome.result.is_ok()));
    assert_eq!(fixture.read("a").unwrap(), "fine");
}
