//! What people and clients read, word for word. `UPDATE_EXPECT=1 cargo test snapshots` rewrites the files.

use expect_test::expect_file;
use serde_json::json;

use crate::support::mcp::Era;
use crate::support::*;

#[test]
fn the_help_is_as_recorded() {
    let project = Fixture::new(&[]);
    let help = |args: &[&str]| finish(project.program(BINARY).env_remove("COLUMNS").args(args), "").ok().stdout;
    let mut all = help(&["--help"]);
    let listed = all.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap().to_owned();
    for name in listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()) {
        if !matches!(name, "" | "help") {
            all += &format!("\n$ toolcell {name} --help\n{}", help(&[name, "--help"]));
        }
    }
    expect_file!["snapshots/help.txt"].assert_eq(&all);
}

#[test]
fn an_mcp_session_is_as_recorded() {
    let project = Fixture::new(&["write_file"]);
    let mut client = project.serve_as(Era::Modern, json!({ "elicitation": {} }));
    let mut transcript = String::new();
    let mut exchange = |method: &str, params: serde_json::Value| {
        let response = client.request(method, params.clone());
        let mut shown = format!("> {method} {params}\n{response:#}\n\n");
        let result = &response["result"];
        for id in [&params["requestState"], &result["requestState"], &result["_meta"]["toolcell/id"]] {
            shown = id.as_str().map_or(shown.clone(), |id| shown.replace(id, "RANDOM"));
        }
        transcript += &shown.replace(env!("CARGO_PKG_VERSION"), "VERSION");
        response
    };
    exchange("server/discover", json!({}));
    exchange("tools/list", json!({}));
    let mut call = json!({ "name": "write_file", "arguments": { "path": "a.txt", "content": "one" } });
    call["requestState"] = exchange("tools/call", call.clone())["result"]["requestState"].take();
    call["inputResponses"] = json!({ "toolcell": { "action": "accept", "content": { "allow": true } } });
    exchange("tools/call", call);
    exchange("tools/call", json!({ "name": "write_file", "arguments": { "path": ".env", "content": "" } }));
    exchange("tools/call", json!({ "name": "write_file", "arguments": { "pth": "a.txt" } }));
    expect_file!["snapshots/mcp.txt"].assert_eq(&transcript);
}
