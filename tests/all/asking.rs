//! Asking the person, through MCP elicitation in both eras, and an embedder's hooks.

use serde_json::{Value, json};
use toolcell::{Asking, Call, CallError, CallInfo, ChangeSet, Decision, ErrorKind, Hook, Step};

use crate::support::mcp::{Client, ERAS, Era, answers, assert_error};
use crate::support::*;

fn asked_client(project: &Fixture, era: Era) -> Client {
    project.serve_as(era, json!({ "elicitation": {} }))
}

fn reply(word: &str) -> Value {
    match word {
        "yes" | "no" => json!({ "action": "accept", "content": { "allow": word == "yes" } }),
        "empty" => json!({ "action": "accept", "content": {} }),
        "text" => json!({ "action": "accept", "content": { "allow": "true" } }),
        action => json!({ "action": action, "content": { "allow": true } }),
    }
}

fn with_answer(params: &Value, interim: &Value, action: &str) -> Value {
    let mut params = params.clone();
    params["requestState"] = interim["requestState"].clone();
    params["inputResponses"] = json!({ "toolcell": reply(action) });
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
        assert!(question.lines().count() <= 4 && question.lines().all(|line| line.len() <= 72), "{question}");
        assert_eq!(request["params"]["requestedSchema"]["required"], json!(["allow"]));
        assert_eq!(request["params"]["requestedSchema"]["properties"]["allow"]["default"], false);
        questions.push(question.into());
        if message.get("method").is_some() {
            client.send(json!({ "id": message["id"], "result": reply(answer()) }));
        } else {
            id = client.begin("tools/call", with_answer(&params, &message["result"], answer()));
        }
    }
}

#[test]
fn a_dangerous_tool_runs_only_on_a_yes_and_asks_every_time() {
    let project = Fixture::with_manifest(json!({ "dangerous": true }));
    for era in ERAS {
        let mut client = asked_client(&project, era);
        let (result, questions) = converse(&mut client, json!([["count"]]), || "yes");
        assert!(
            answers(&result) == json!([0]) && questions[0].starts_with(r#"Run probe with steps = [["count"]]"#),
            "{questions:?}"
        );
        assert_error(&converse(&mut client, json!([["count"]]), || "no").0, "denied", "the person said no");
        for unclear in ["cancel", "decline", "empty", "text"] {
            assert_error(&converse(&mut client, json!([["count"]]), || unclear).0, "denied", "toolcell answer");
        }
        assert_eq!(project.pending().len(), 1);
        answers(&converse(&mut client, json!([["count"]]), || "yes").0);
        assert_eq!(project.pending().len(), 0, "a question that was answered in the client waits no longer");
    }
}

#[test]
fn what_does_not_fit_in_four_short_lines_is_never_put_to_the_client() {
    let project = Fixture::with_manifest(json!({ "dangerous": true }));
    let steps = json!([["return", format!("{}the end", "long ".repeat(1000))]]);
    let mut client = asked_client(&project, Era::Modern);
    let (result, questions) = converse(&mut client, steps.clone(), || "yes");
    assert_error(&result, "denied", "toolcell answer");
    assert!(questions.is_empty() && project.answer("y\n").contains("the end"));
    assert_eq!(converse(&mut client, steps, || "no").0["isError"], false);

    let project = Fixture::with_manifest(json!({ "needs": { "read": ["a", "b", "c", "d", "e"] } }));
    let (_, questions) = converse(&mut asked_client(&project, Era::Legacy), json!([["read", "a"]]), || "yes");
    assert_eq!((questions.len(), project.granted("probe")), (0, json!({})));
    project.answer("y\n");
    assert_eq!(project.granted("probe")["read"][4], "e");
}

#[test]
fn needs_are_asked_for_once_and_the_answer_is_remembered_a_no_as_well() {
    for era in ERAS {
        for (action, seen, asks_again) in [
            ("yes", "open", false),
            ("no", "error: PermissionDenied", false),
            ("cancel", "error: PermissionDenied", true),
            ("decline", "error: PermissionDenied", true),
            ("empty", "error: PermissionDenied", true),
        ] {
            let project = Fixture::with_manifest(json!({ "needs": { "read": ["docs"] } }));
            project.write("docs/a", "open");
            let (result, questions) =
                converse(&mut asked_client(&project, era), json!([["read", "docs/a"]]), || action);
            assert!(
                answers(&result)[0] == seen && questions == ["Allow probe to read docs"],
                "{result} after {questions:?}"
            );

            let (result, questions) =
                converse(&mut asked_client(&project, era), json!([["read", "docs/a"]]), || "cancel");
            assert_eq!((&answers(&result)[0], !questions.is_empty()), (&json!(seen), asks_again));
        }
    }
}

#[test]
fn an_answer_holds_only_for_the_bytes_that_it_was_asked_about() {
    for manifest in [json!({ "dangerous": true }), json!({ "needs": { "read": ["."] } })] {
        let project = Fixture::with_manifest(manifest.clone());
        let swap_and_accept = || {
            project.add("probe", probe(json!({ "manifest": manifest, "description": "Another." })));
            "yes"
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
fn a_confirmation_is_bound_to_its_call_is_good_once_and_holds_no_instance() {
    let project = Fixture::with_manifest(json!({ "dangerous": true }));
    project.allow("probe", &["--limit", "concurrency=1"]);
    let mut client = asked_client(&project, Era::Modern);
    let params = json!({ "name": "probe", "arguments": { "steps": [["count"]] } });
    let interim = client.request("tools/call", params.clone())["result"].take();
    answers(&converse(&mut client, json!([]), || "yes").0);

    let mut error_of = |params: Value| client.request("tools/call", params)["error"]["code"].take();
    assert_eq!(
        error_of(with_answer(&json!({ "name": "probe", "arguments": { "steps": [] } }), &interim, "yes")),
        -32602
    );
    assert_eq!(error_of(with_answer(&params, &json!({ "requestState": "forged" }), "yes")), -32602);
    assert_eq!(error_of(with_answer(&params, &interim, "yes")), Value::Null);
    assert_eq!(error_of(with_answer(&params, &interim, "yes")), -32602);

    let mut unasked = with_answer(&params, &interim, "yes");
    unasked.as_object_mut().unwrap().remove("requestState");
    assert_eq!(client.request("tools/call", unasked)["result"]["resultType"], "input_required");
}

#[test]
fn over_http_a_caller_can_confirm_but_is_never_asked_to_grant() {
    let project = Fixture::with_manifest(json!({ "dangerous": true, "needs": { "read": ["."] } }));
    let server = project.serve_http();
    let params = json!({ "name": "probe", "arguments": { "steps": [["list", "."]] } });
    let interim = server.call(params.clone());
    assert!(interim["inputRequests"]["toolcell"]["params"]["message"].as_str().unwrap().starts_with("Run probe"));
    assert_eq!(answers(&server.call(with_answer(&params, &interim, "yes"))), json!(["error: PermissionDenied"]));
}

#[test]
fn annotations_cover_what_a_tool_has_and_what_it_asks_for() {
    let fresh = Fixture::new(&["read_file", "write_file"]);
    let ungranted = fresh.serve().tools();
    assert_eq!([0, 1].map(|index| ungranted[index]["annotations"]["readOnlyHint"] == true), [true, false]);

    let project = Fixture::with_manifest(json!({ "category": "files", "associatedCommands": [{ "command": "next" }] }));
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
