//! What clients really send, and what they need to be told.

use serde_json::{Value, json};

use crate::support::mcp::{ERAS, assert_error};
use crate::support::*;

#[test]
fn a_clients_habits_run_and_a_misspelt_field_does_not() {
    let project = Fixture::new(&["repo_search", "list_files"]);
    project.allow("repo_search", &["--read", "."]);
    project.allow("list_files", &["--read", "."]);
    project.write("a", "needle");
    for era in ERAS {
        let mut client = project.serve_as(era, json!({}));
        for (name, extra) in
            [("wait_for_previous", json!(true)), ("max_results", Value::Null), ("max_results", json!(1.0))]
        {
            let result = client.call("repo_search", json!({ "pattern": "needle", name: extra }));
            assert!(result["isError"] == false && mcp::text(&result).contains("needle"), "{name}: {result}");
        }
        assert_eq!(client.call("list_files", Value::Null)["isError"], false);
        for wrong in [
            json!({ "pattern": "x", "max_result": null }),
            json!({ "pattern": null }),
            json!({ "pattern": "x", "max_results": 1.5 }),
        ] {
            assert_error(&client.call("repo_search", wrong), "invalid_input", "");
        }
    }
    assert_eq!(project.serve_http().call(json!({ "name": "list_files", "arguments": null }))["isError"], false);
}

#[test]
fn an_enum_gets_its_type_and_a_name_that_clients_reject_a_warning() {
    let project = Fixture::new(&[]);
    let fields = json!({ "mode": { "enum": ["a", "b"] }, "mixed": { "enum": ["a", 1] } });
    project.add("probe", probe(json!({ "schema": { "type": "object", "properties": fields } })));
    let shown = project.serve().tools()[0]["inputSchema"]["properties"].take();
    assert_eq!((&shown["mode"]["type"], shown["mixed"].get("type")), (&json!("string"), None));

    for length in [49, 50] {
        project.add(&"n".repeat(length), component("greet"));
    }
    assert_eq!(project.run(&["list"]).ok().stderr.matches("over 49 characters").count(), 1);
}

#[test]
fn cmnds_context_reaches_the_tool_and_names_the_conversation() {
    let project = Fixture::new(&[]);
    let schema = json!({ "type": "object", "properties": { "steps": {} }, "additionalProperties": false });
    project.add("probe", probe(json!({ "schema": schema, "manifest": { "rerun": false } })));
    let server = project.serve_http();
    let run = |props: Value| {
        server.send("POST /run-cmnd-tool", &[], &json!({ "toolName": "probe", "props": props }).to_string())
    };
    let props = |id: u32| json!({ "steps": [["env"]], "conversationId": id, "chatbotId": 7 });
    assert_eq!(run(props(1)).body[0]["TOOLCELL_CONTEXT"], r#"{"conversationId":1,"chatbotId":7}"#);
    assert_eq!(
        [props(1), props(2), json!({ "conversationId": 3, "chatbot": 7 })].map(|props| run(props).status),
        [403, 200, 400]
    );
}

#[test]
fn the_command_line_keeps_a_conversation_from_one_call_to_the_next() {
    let project = Fixture::probe(&["--write", "."]);
    project.add("second", probe(json!({ "manifest": { "prerequisites": ["probe"] } })));
    let second = |flags: &[&str]| project.call_with("second", json!({}), flags);
    assert_fails(&second(&[]), "denied", "--conversation");
    value(project.call_with("probe", json!({ "steps": [["write", "a", ""]] }), &["--conversation", "one"]));
    value(second(&["--conversation", "one"]));
    assert_fails(&second(&["--conversation", "two"]), "denied", "only after probe");
    project.run(&["undo", "--conversation", "two"]).fails(1, "no changes");
    project.run(&["undo", "--conversation", "one"]).ok();
    assert_eq!(project.read("a"), None);
}
