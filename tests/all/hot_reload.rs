//! The tools folder, changing under a running server.

use std::fs;

use serde_json::json;

use crate::support::mcp::{ERAS, answers, text};
use crate::support::web::Web;
use crate::support::*;

const CHANGED: &str = "notifications/tools/list_changed";

#[test]
fn added_half_copied_replaced_and_removed_files_take_effect() {
    for era in ERAS {
        let project = Fixture::new(&[]);
        fs::remove_dir(project.dir.join("tools")).unwrap();
        let mut client = project.serve_as(era, json!({}));
        client.subscribe();
        assert!(client.names().is_empty());

        let greet = component("greet");
        project.add("thing", &greet[..greet.len() / 2]);
        let refused = client.request("tools/call", json!({ "name": "thing" }));
        assert!(refused["error"]["message"].as_str().unwrap().contains("cut off"), "{refused}");
        project.add("thing", &greet);
        client.message(CHANGED);
        assert_eq!(text(&client.call("thing", json!({ "name": "you" }))), "Hello, you!");

        project.add("thing", component("bare"));
        client.message(CHANGED);
        assert_eq!(client.call("thing", json!({ "name": "you" }))["structuredContent"], json!({ "name": "you" }));

        fs::remove_file(project.dir.join("tools/thing.wasm")).unwrap();
        eventually("the tool left the list", || client.message(CHANGED).is_object() && client.names().is_empty());
        assert_eq!(client.request("tools/call", json!({ "name": "thing" }))["error"]["code"], -32602);
    }
}

#[test]
fn a_call_under_way_finishes_on_the_old_code() {
    let web = Web::plain();
    let project = Fixture::probe(&["--net", &web.host]);
    let mut client = project.serve();
    let id = client.begin_until_progress(
        "probe",
        json!([["progress", 1], ["http", { "url": web.url("/gate") }], ["return", ["old"]]]),
    );
    project.add("probe", component("bare"));
    assert_eq!(client.call("probe", json!({ "is": "new" }))["structuredContent"], json!({ "is": "new" }));
    web.open_gate();
    assert_eq!(answers(&client.response(id)["result"]), json!(["old"]));
}

#[test]
fn the_handshake_never_waits_and_a_straggler_follows_the_first_list() {
    let project = Fixture::with_own_cache();
    let held = project.add_stuck("slow");
    project.add("quick", text_component("(core module)"));

    let mut client = project.serve();
    assert_eq!(client.names(), ["quick"]);
    let waiting = client.begin("tools/call", json!({ "name": "slow" }));
    drop(held);
    client.message(CHANGED);
    assert_eq!(client.names(), ["quick", "slow"]);
    assert_eq!(text(&client.response(waiting)["result"]), "1");
}
