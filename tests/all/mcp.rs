//! MCP on stdio, in both eras.

use serde_json::json;

use crate::support::mcp::{ERAS, Era, answers, assert_error, text};
use crate::support::*;

#[test]
fn tools_are_listed_and_called_and_failures_reach_the_model() {
    let project = Fixture::new(&["greet", "probe"]);
    for era in ERAS {
        let mut client = project.serve_as(era, json!({}));
        let greet = &client.tools()[0];
        assert_eq!(
            (&greet["name"], &greet["inputSchema"]["required"], greet.get("outputSchema")),
            (&json!("greet"), &json!(["name"]), None)
        );

        let result = client.call("greet", json!({ "name": "you" }));
        assert_eq!(
            (&result["content"], result.get("structuredContent")),
            (&json!([{ "type": "text", "text": "Hello, you!" }]), None)
        );
        assert_eq!(result.get("resultType").is_some(), era == Era::Modern);
        assert_error(&client.call("greet", json!({})), "invalid_input", "`name` is missing");
        assert_error(&client.steps(json!([["fail", "gone", "it is gone"]])), "tool, gone", "it is gone");
        assert_error(&client.steps(json!([["panic", "oh"]])), "trap", "oh");
        assert_eq!(client.request("tools/call", json!({ "name": "nope" }))["error"]["code"], -32602);
    }
}

#[test]
fn a_client_without_a_handshake_can_discover_the_server() {
    let project = Fixture::new(&[]);
    let mut client = project.serve_as(Era::Modern, json!({}));
    let found = &client.request("server/discover", json!({}))["result"];
    assert!(
        ["2025-11-25", "2026-07-28"]
            .iter()
            .all(|version| found["supportedVersions"].as_array().unwrap().contains(&json!(version))),
        "{found}"
    );
}

#[test]
fn an_object_is_sent_as_structured_content_with_any_refusal_inside() {
    let project = Fixture::new(&[]);
    let schema =
        json!({ "type": "object", "properties": { "n": { "type": "integer" } }, "additionalProperties": false });
    project.add("probe", probe(json!({ "manifest": { "outputSchema": schema } })));
    let mut client = project.serve();
    let declared = jsonschema::validator_for(&client.tools()[0]["outputSchema"]).unwrap();
    let plain = client.steps(json!([["return", { "n": 1 }]]));
    assert_eq!((&plain["structuredContent"], text(&plain)), (&json!({ "n": 1 }), r#"{"n":1}"#));

    let refused = client.steps(json!([["read", "a"], ["return", { "n": 1 }]]));
    assert!(declared.is_valid(&refused["structuredContent"]));
    for note in [&refused["structuredContent"]["_toolcell"], &refused["content"][1]["text"]] {
        assert!(note.as_str().unwrap().contains("toolcell allow probe"));
    }
    assert_eq!(client.steps(json!([["fail", "x", "y"]])).get("structuredContent"), None);
}

#[test]
fn a_rendering_is_what_the_model_reads_and_it_runs_with_no_grants() {
    let project = Fixture::new(&[]);
    project.add("probe", probe(json!({ "manifest": { "render": true, "outputSchema": { "type": "object" } } })));
    project.allow("probe", &["--write", "."]);
    project.write("a", "open");
    let mut client = project.serve();
    assert_eq!(client.tools()[0].get("outputSchema"), None);

    let blocks = json!([
        { "type": "image", "data": "AAAA", "mimeType": "image/png" },
        { "type": "audio", "data": "AAAA", "mimeType": "audio/wav" },
        { "type": "resource", "resource": { "uri": "report://1", "mimeType": "text/csv", "text": "a,b" } },
    ]);
    let result = client.call("probe", json!({ "steps": [["return", { "n": 1 }]], "blocks": blocks }));
    assert_eq!(
        (&result["content"], result.get("structuredContent"), &result["_meta"]["toolcell/value"]),
        (&blocks, None, &json!({ "n": 1 }))
    );

    let result = client.call(
        "probe",
        json!({ "steps": [["count"], ["return", {}]], "renderSteps": [["read", "a"], ["count"], ["env"]] }),
    );
    assert_eq!(answers(&result), json!(["error: PermissionDenied", 0, {}]));
    let bad = json!({ "steps": [["write", "b", "x"], ["return", {}]], "blocks": [{ "type": "image", "data": "?", "mimeType": "image/png" }] });
    assert_error(&client.call("probe", bad), "invalid_output", "base64");
    assert_eq!(project.read("b"), None);
}

#[test]
fn cancelling_stops_the_guest_drops_its_writes_and_gets_no_response() {
    for (era, waiting) in ERAS.into_iter().zip([json!(["loop"]), json!(["sleep", 3_600_000])]) {
        let project = Fixture::probe(&["--write", ".", "--limit", "timeout_seconds=3600"]);
        let mut client = project.serve_as(era, json!({}));
        let id = client.begin_until_progress("probe", json!([["write", "a", "x"], ["progress", 1], waiting]));
        client.cancel(id);
        eventually("the call ended", || project.log(&[]).first().is_some_and(|call| call["error"] == "cancelled"));
        assert_eq!(answers(&client.steps(json!([["read", "a"]]))), json!(["error: NotFound"]));
        assert!(client.unread.iter().all(|message| message["id"] != id));
    }
}

#[test]
fn progress_only_rises_comes_before_the_result_and_is_thinned() {
    let project = Fixture::probe(&[]);
    let mut client = project.serve();
    let mut reports = |steps| {
        client.request(
            "tools/call",
            json!({ "name": "probe", "arguments": { "steps": steps }, "_meta": { "progressToken": "t" } }),
        );
        let is_report = |message: &mut serde_json::Value| message["method"] == "notifications/progress";
        client.unread.extract_if(.., is_report).map(|mut message| message["params"].take()).collect::<Vec<_>>()
    };
    let steady =
        reports(json!([["progress", 2, 4, "half\u{1b}"], ["sleep", 30], ["progress", 1, 4], ["progress", 4, 4]]));
    assert_eq!(
        steady,
        [
            json!({ "progressToken": "t", "progress": 2.0, "total": 4.0, "message": "half\\u001b" }),
            json!({ "progressToken": "t", "progress": 4.0, "total": 4.0 })
        ]
    );
    assert!((1..2000).contains(&reports(json!([["progress-flood", 200_000]])).len()));
}

#[test]
fn the_server_survives_garbage_and_exits_when_its_input_ends() {
    let project = Fixture::new(&["greet"]);
    for era in ERAS {
        let mut client = project.serve_as(era, json!({}));
        client.subscribe();
        client.send_line("not json");
        assert!(client.request("tools/call", json!({ "name": 5 }))["error"].is_object());
        let id = client.begin("tools/call", json!({ "name": "greet", "arguments": { "name": "you" } }));
        assert_eq!(text(&client.response(id)["result"]), "Hello, you!");
        drop(client.child.stdin.take());
        assert!(client.child.wait().unwrap().success());
    }
}

#[test]
fn two_requests_with_one_id_get_two_replies_and_one_runs() {
    let web = crate::support::web::Web::plain();
    let project = Fixture::probe(&["--net", &web.host]);
    let mut client = project.serve();
    let params = json!({ "name": "probe", "arguments": { "steps": [["http", { "url": web.url("/gate") }]] } });
    let request = json!({ "id": 77, "method": "tools/call", "params": params });
    client.send(request.clone());
    client.send(request.clone());
    assert_eq!(client.response(77)["error"]["code"], -32600);
    web.open_gate();
    assert_eq!((&client.response(77)["result"]["isError"], web.requests().len()), (&json!(false), 1));
    client.send(request);
    assert_eq!(client.response(77)["result"]["isError"], false);
}
