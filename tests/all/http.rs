//! The HTTP server.

use serde_json::json;

use crate::support::http::reply;
use crate::support::mcp::{answers, text};
use crate::support::web::Web;
use crate::support::*;

#[test]
fn both_eras_are_served_on_loopback() {
    let project = Fixture::new(&["greet"]);
    let server = project.serve_http();
    let greet = json!({ "name": "greet", "arguments": { "name": "you" } });
    assert!(server.address.starts_with("127.0.0.1:"));
    assert_eq!(text(&server.call(greet.clone())), "Hello, you!");
    assert_eq!(
        text(&reply(server.begin_in_session(&server.open_session(), greet.clone())).body["result"]),
        "Hello, you!"
    );
    assert_eq!(reply(server.begin_in_session("made-up", greet)).status, 404);
}

#[test]
fn there_is_no_serving_without_a_token() {
    let project = Fixture::new(&[]);
    project.run(&["serve", "--http", "0"]).fails(1, "set TOOLCELL_TOKEN");
    let taken = Web::plain();
    let shown = project.run_on_terminal(&["serve", "--http", &taken.host], "").stdout;
    assert!(shown.contains("Authorization: Bearer ") && shown.contains("cannot listen on"), "{shown}");
}

#[test]
fn every_route_checks_token_host_and_origin() {
    let project = Fixture::new(&["greet"]);
    let server = project.serve_http_unready(&["--allow-host", "tools.example"]);
    let own_origin = format!("http://{}", server.address);
    for header in [("origin", own_origin.as_str()), ("host", "localhost:1"), ("host", "tools.example")] {
        assert_eq!(server.send("GET /cmnd-tools", &[header], "").status, 200, "{header:?}");
    }
    for line in ["POST /mcp", "GET /mcp", "GET /cmnd-tools", "POST /run-cmnd-tool", "GET /elsewhere"] {
        for (header, status) in [
            (("authorization", ""), 401),
            (("authorization", "Bearer test-toke"), 401),
            (("authorization", "Basic test-token"), 401),
            (("host", "rebound.example"), 403),
            (("origin", "https://site.example"), 403),
            (("origin", "http://127.0.0.1:1"), 403),
            (("origin", "null"), 403),
        ] {
            assert_eq!(server.send(line, &[header], "{}").status, status, "{line} with {header:?}");
        }
    }
}

#[test]
fn bodies_are_bounded() {
    let project = Fixture::new(&["greet"]);
    let server = project.serve_http();
    for line in ["POST /mcp", "POST /run-cmnd-tool"] {
        assert_eq!(server.send(line, &[], &" ".repeat((16 << 20) + 1)).status, 413, "{line}");
    }
}

#[test]
fn overload_is_answered_at_once() {
    let project = Fixture::new(&["greet"]);
    let server = project.serve_http();
    // Each of these promises a body that never comes.
    let stalled: Vec<_> =
        (0..700).map(|_| server.begin("POST /run-cmnd-tool", &[("content-length", "9")], "")).collect();
    eventually("it was full", || server.send("GET /cmnd-tools", &[], "").head.contains("retry-after: 1"));
    assert_eq!(server.send("GET /health", &[("authorization", "")], "").status, 200);
    drop(stalled);
    eventually("it had room again", || server.send("GET /cmnd-tools", &[], "").status == 200);
}

#[test]
fn health_is_ready_only_once_the_tools_are_compiled() {
    let project = Fixture::with_own_cache();
    let held = project.add_stuck("slow");
    let server = project.serve_http_unready(&[]);
    assert_eq!(server.send("GET /health", &[], "").body, json!({ "status": "compiling" }));
    drop(held);
    eventually("it was ready", || server.send("GET /health", &[], "").body == json!({ "status": "ready" }));
}

#[test]
fn sigterm_lets_the_calls_under_way_finish() {
    let web = Web::plain();
    let project = Fixture::probe(&["--net", &web.host, "--write", "."]);
    let mut server = project.serve_http();
    let call = |file: &str| json!({ "name": "probe", "arguments": { "steps": [["http", { "url": web.url("/gate") }], ["write", file, "x"]] } });
    let under_way = [server.begin_call(call("a")), server.begin_in_session(&server.open_session(), call("b"))];
    eventually("both were waiting", || web.requests().len() == 2);

    finish(project.program("kill").arg(server.child.id().to_string()), "").ok();
    eventually("it stopped listening", || std::net::TcpStream::connect(&server.address).is_err());
    web.open_gate();
    under_way.into_iter().for_each(|stream| assert_eq!(answers(&reply(stream).body["result"])[0]["status"], 200));
    assert!(server.child.wait().unwrap().success());
    assert_eq!((project.tree().len(), project.log(&["--changed"]).len()), (2, 2));
}

#[test]
fn a_client_that_hangs_up_cancels_its_call() {
    let web = Web::plain();
    let project = Fixture::probe(&["--net", &web.host, "--write", ".", "--limit", "timeout_seconds=3600"]);
    let server = project.serve_http();
    let stream = server.begin_call(json!({ "name": "probe", "arguments": { "steps": [["write", "a", "x"], ["http", { "url": web.url("/gate") }]] } }));
    eventually("it was waiting", || web.requests().len() == 1);
    drop(stream);
    eventually("it was cancelled", || project.log(&[]).first().is_some_and(|call| call["error"] == "cancelled"));

    let post = json!({ "toolName": "probe", "props": { "steps": [["write", "a", "x"], ["http", { "method": "POST", "url": web.url("/gate") }]] } });
    let stream = server.begin("POST /run-cmnd-tool", &[], &post.to_string());
    eventually("it was waiting", || web.requests().len() == 2);
    drop(stream);
    eventually("it was recorded with what it sent", || project.log(&[])[0]["sent"][0]["method"] == "POST");
    assert!(project.tree().is_empty());
}

#[test]
fn it_stands_in_for_a_cmnd_extension_server() {
    let project = Fixture::new(&["greet", "probe"]);
    project
        .add("risky", probe(json!({ "manifest": { "dangerous": true, "rerun": false, "prerequisites": ["greet"] } })));
    let server = project.serve_http();
    let tools = server.send("GET /cmnd-tools", &[], "").body["tools"].take();
    assert_eq!(
        (&tools[0]["jsonSchema"]["required"], &tools[0]["isDangerous"], &tools[0]["rerun"]),
        (&json!(["name"]), &json!(false), &json!("allowed"))
    );
    assert_eq!(
        (&tools[2]["isDangerous"], &tools[2]["rerun"], &tools[2]["prerequisites"]),
        (&json!(true), &json!("allowedWithDifferentParameters"), &json!(["greet"]))
    );

    let run = |body: serde_json::Value| server.send("POST /run-cmnd-tool", &[], &body.to_string());
    assert_eq!(
        run(json!({ "toolName": "greet", "props": { "name": "you" }, "conversationId": 7 })).body,
        "Hello, you!"
    );
    let remembering = run(
        json!({ "toolName": "probe", "props": { "steps": [["get-memory"], ["set-memory", { "n": 2 }]] }, "memory": { "n": 1 } }),
    );
    assert_eq!(remembering.body, json!({ "responseString": r#"[{"n":1},null]"#, "memory": { "n": 2 } }));
    let statuses = [
        json!({ "toolName": "nope" }),
        json!({ "toolName": "greet", "props": {} }),
        json!({ "toolName": "risky", "confirmed": true }),
        json!({ "toolName": "risky", "conversationId": 7 }),
        json!({ "toolName": "risky", "conversationId": 7, "confirmed": true }),
    ];
    assert_eq!(statuses.map(|body| run(body).status), [404, 400, 403, 403, 200]);
}
