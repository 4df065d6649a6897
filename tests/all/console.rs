//! The console's API, and cards over MCP. `tests/browser/` drives the page itself.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use toolcell::Digest;

use crate::support::http::{Reply, Server, TOKEN, reply};
use crate::support::mcp::{Client, ERAS, Era};
use crate::support::{BINARY, Fixture, component, eventually, probe};

const BUILT_IN: &str = "ui://toolcell/result.html";

struct Console {
    server: Server,
    bearer: String,
}

impl Console {
    fn start(project: &Fixture, flags: &[&str]) -> Self {
        let mut child = project.program(BINARY).arg("ui").args(flags).env("TOOLCELL_TOKEN", TOKEN).spawn().unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (address, token) = first.strip_prefix("http://").unwrap().split_once("/#token=").unwrap();
        Self { server: Server { child, address: address.into() }, bearer: format!("Bearer {token}") }
    }

    fn of(project: &Fixture) -> Self {
        Self::start(project, &["--no-open"])
    }

    fn begin(&self, line: &str, body: Value) -> TcpStream {
        self.server.begin(line, &[("authorization", &self.bearer)], &body.to_string())
    }

    fn post(&self, path: &str, body: Value) -> Reply {
        reply(self.begin(&format!("POST /api/{path}"), body))
    }

    fn put(&self, name: &str, wasm: &[u8], replacing: &str) -> Reply {
        let length = wasm.len().to_string();
        let headers = [("authorization", self.bearer.as_str()), ("content-length", &length), ("if-match", replacing)];
        let mut stream = self.server.begin(&format!("PUT /api/tools/{name}/file"), &headers, "");
        stream.write_all(wasm).unwrap();
        reply(stream)
    }

    fn approve(&self, typed: Value) {
        let seal = self.post("tools/probe/review", json!({ "typed": typed })).body["seal"].take();
        assert_eq!(self.post("tools/probe/approve", json!({ "typed": typed, "seal": seal })).status, 200);
    }

    fn call(&self, steps: Value) -> impl Iterator<Item = Value> + use<> {
        let stream =
            self.begin("POST /api/tools/probe/call", json!({ "input": json!({ "steps": steps }).to_string() }));
        BufReader::new(stream).lines().filter_map(|line| serde_json::from_str(&line.unwrap()).ok())
    }
}

fn with_apps(project: &Fixture, era: Era) -> Client {
    let apps = json!({ "io.modelcontextprotocol/ui": { "mimeTypes": ["text/html;profile=mcp-app"] } });
    project.serve_as(era, json!({ "extensions": apps, "elicitation": {} }))
}

fn card_uri(client: &mut Client) -> Value {
    client.tools()[0]["_meta"]["ui"]["resourceUri"].clone()
}

#[test]
fn the_api_takes_only_its_own_token_host_and_origin() {
    let project = Fixture::new(&[]);
    let Console { server, bearer } = Console::of(&project);
    assert!(server.address.starts_with("127.0.0.1:"));
    let status = |header: (&str, &str)| server.send("GET /api/tools", &[("authorization", &bearer), header], "").status;
    assert_eq!(status(("origin", &format!("http://{}", server.address))), 200);
    assert_eq!([("origin", "http://example.com"), ("origin", "null"), ("host", "example.com")].map(status), [403; 3]);
    // The usual headers bear the MCP token.
    assert_eq!(server.send("GET /api/tools", &[], "").status, 401);
    assert_eq!(server.send("GET /api/tools", &[("authorization", "")], "").status, 401);

    let page = server.send("GET /", &[("authorization", "")], "");
    assert!(page.status == 200 && page.head.contains("frame-ancestors 'none'"), "{page:?}");
    assert_eq!(server.send("GET /", &[("host", "example.com")], "").status, 403);
}

#[test]
fn the_browser_is_handed_a_ticket_that_works_once() {
    let mut project = Fixture::new(&[]);
    project.write("browser", "#!/bin/sh\necho \"$1\" > draft && mv draft opened\n");
    std::fs::set_permissions(project.dir.join("browser"), PermissionsExt::from_mode(0o755)).unwrap();
    project.env.push(("BROWSER", project.dir.join("browser").display().to_string()));
    let Console { server, bearer } = Console::start(&project, &[]);
    eventually("the browser was started", || project.read("opened").is_some());
    let opened = project.read("opened").unwrap();
    let ticket = opened.trim().split_once("#ticket=").unwrap().1;

    let enter = |ticket: &str| server.send("POST /enter", &[], &json!(ticket).to_string());
    assert_eq!(server.send("GET /api/tools", &[("authorization", &format!("Bearer {ticket}"))], "").status, 401);
    assert_eq!(enter("wrong").status, 401);
    assert_eq!(format!("Bearer {}", enter(ticket).body["token"].as_str().unwrap()), bearer);
    assert_eq!(enter(ticket).status, 401);
}

#[test]
fn a_dropped_file_is_checked_first_and_replaces_only_what_the_person_named() {
    let project = Fixture::new(&[]);
    let (console, greet, other) = (Console::of(&project), component("greet"), component("probe"));
    let installed = || std::fs::read(project.dir.join("tools/one.wasm")).unwrap();
    assert_eq!(console.put("one", &greet, "").body["status"], "added");
    assert_eq!(console.put("one", &greet, "").body["status"], "unchanged");

    let present = Digest::of(&greet).to_string();
    for (name, wasm, saying) in [
        ("one", &b"<html>"[..], "a web page"),
        ("two", &greet[..greet.len() / 2], ""),
        ("ONE", &greet, "take the name"),
        ("..%2Fout", &greet, "a tool's name"),
    ] {
        let refused = console.put(name, wasm, &present);
        assert!(refused.status == 400 && refused.body.to_string().contains(saying), "{refused:?}");
    }
    for replacing in [String::new(), Digest::of("another file").to_string()] {
        assert_eq!(console.put("one", &other, &replacing).body, json!({ "status": "taken", "digest": present }));
    }
    assert!(installed() == greet && std::fs::read_dir(project.dir.join("tools")).unwrap().count() == 1);

    assert_eq!(console.put("one", &other, &present).body["status"], "added");
    assert!(installed() == other);
}

#[test]
fn a_dropped_file_is_not_written_through_a_linked_tools_folder() {
    let project = Fixture::new(&[]);
    let _ = std::fs::remove_dir(project.dir.join("tools"));
    project.write("elsewhere/kept", "");
    project.link("tools", "elsewhere");
    let refused = Console::of(&project).put("one", &component("greet"), "");
    assert!(refused.status == 400 && refused.body.to_string().contains("is a link"), "{refused:?}");
    assert!(!project.dir.join("elsewhere/one.wasm").exists());
}

#[test]
fn a_dropped_file_neither_breaks_a_pin_nor_hides_a_tool_of_another_file() {
    let project = Fixture::new(&["typed"]);
    let (console, greet, typed) = (Console::of(&project), component("greet"), component("typed"));
    project.write("toolcell.toml", format!("[pins.pinned]\nsha256 = \"{}\"\n", Digest::of(&greet)));
    project.add("other_count", &greet);
    for (name, wasm, saying) in
        [("pinned", &typed, "pins"), ("typed_greet", &greet, "take the name"), ("other", &typed, "collides")]
    {
        let refused = console.put(name, wasm, "");
        assert!(refused.status == 400 && refused.body.to_string().contains(saying), "{refused:?}");
    }
    assert_eq!(console.put("pinned", &greet, "").body, json!({ "status": "added", "tools": ["pinned"] }));
}

#[test]
fn an_approval_counts_only_for_the_bytes_and_the_offer_that_were_reviewed() {
    let needs = json!({ "needs": { "read": ["src"] } });
    let project = Fixture::with_manifest(needs.clone());
    let console = Console::of(&project);
    let seal = || console.post("tools/probe/review", json!({})).body["seal"].take();
    let approve = |offer: Value| console.post("tools/probe/approve", offer).status;
    let granted = || project.run(&["inspect", "probe", "--json"]).json()["granted"].take();

    let seen = seal();
    assert_eq!(approve(json!({})), 409);
    assert_eq!(approve(json!({ "seal": seen, "typed": { "read": ["src"] } })), 409);
    project.add("probe", probe(json!({ "manifest": needs, "steps": [] })));
    assert_eq!(approve(json!({ "seal": seen })), 409);
    let seen = seal();
    project.write("toolcell.toml", "[tools.probe]\nwrite = [\"docs\"]\n");
    assert_eq!(approve(json!({ "seal": seen })), 409);
    assert_eq!(granted(), json!({}));

    assert_eq!(approve(json!({ "seal": seal() })), 200);
    assert_eq!(granted(), json!({ "write": ["docs"] }));
    let seen = console.post("tools/probe/review", json!({ "beyond": true })).body["seal"].take();
    assert_eq!(approve(json!({ "seal": seen })), 409);
    assert_eq!(approve(json!({ "seal": seen, "beyond": true })), 200);
    assert_eq!(granted(), json!({ "read": ["src"], "write": ["docs"] }));
    assert_eq!(console.post("tools/probe/revoke", json!({})).status, 200);
    assert_eq!(granted(), json!({}));
}

#[test]
fn only_a_typed_literal_path_lifts_a_protection() {
    let project = Fixture::with_manifest(json!({ "needs": { "read": [".env"] } }));
    project.write(".env", "KEY=1");
    let console = Console::of(&project);
    for typed in [Value::Null, json!({ "read": [".", ".en*"] })] {
        console.approve(typed);
        assert_eq!(project.answers(json!([["read", ".env"]])), json!(["error: NotFound"]));
    }
    assert_eq!(console.post("tools/probe/review", json!({ "typed": { "read": ["../x"] } })).status, 400);
    console.approve(json!({ "read": [".env"] }));
    assert_eq!(project.answers(json!([["read", ".env"]])), json!(["KEY=1"]));
}

#[test]
fn a_dangerous_call_waits_for_one_answer() {
    let project = Fixture::probe(&["--write", ".", "--confirm", "call"]);
    let console = Console::of(&project);
    for yes in [false, true] {
        let mut lines = console.call(json!([["write", "a", "1"]]));
        let question = lines.find(|line| line["type"] == "question").unwrap();
        let answer = |yes: bool| console.post(&format!("questions/{}", question["id"].as_str().unwrap()), json!(yes));
        assert_eq!([answer(yes).status, answer(true).status], [200, 404]);
        assert_eq!(lines.last().unwrap()["result"]["isError"], !yes);
        assert_eq!(project.read("a").is_some(), yes);
    }
}

#[test]
fn a_call_ends_when_its_page_leaves() {
    let project = Fixture::probe(&["--write", "."]);
    let console = Console::of(&project);
    let mut lines = console.call(json!([["write", "a", "1"], ["progress", 1], ["sleep", 25_000]]));
    assert_eq!(lines.find(|line| line["type"] == "progress").unwrap()["done"], 1.0);
    drop(lines);
    eventually("the call was recorded", || !project.log(&[]).is_empty());
    assert_eq!((&project.log(&[])[0]["error"], project.read("a")), (&json!("cancelled"), None));
}

#[test]
fn pages_of_history_hold_each_call_once() {
    let project = Fixture::probe(&["--read", "."]);
    project.write("a \"b\"/c", "");
    let (console, mut client) = (Console::of(&project), project.serve());
    client.steps(json!([["read", "a \"b\"/c"]]));
    (1..120).for_each(|_| drop(client.steps(json!([]))));
    eventually("all were recorded", || console.post("history", json!({})).body["total"] == 120);

    let (mut ids, mut page) = (Vec::new(), console.post("history", json!({})).body);
    loop {
        ids.extend(page["calls"].as_array().unwrap().iter().map(|call| call["id"].clone()));
        if page["older"].is_null() {
            break;
        }
        page = console.post("history", json!({ "older": page["older"] })).body;
    }
    assert_eq!(ids, project.log(&["--limit", "200"]).iter().map(|call| call["id"].clone()).collect::<Vec<_>>());
    let found = |path: &str| console.post("history", json!({ "path": path })).body["calls"].as_array().unwrap().len();
    assert_eq!(["./a \"b\"/", "a \"b\"/c", "c"].map(found), [1, 1, 0]);
}

#[test]
fn clients_get_a_tools_own_card_only_while_its_bytes_are_approved() {
    for era in ERAS {
        let project = Fixture::with_manifest(json!({ "card": "<p>first" }));
        let mut client = with_apps(&project, era);
        let read = |client: &mut Client, uri: &Value| {
            client.request("resources/read", json!({ "uri": uri }))["result"]["contents"][0].clone()
        };
        assert_eq!(card_uri(&mut client), BUILT_IN);
        assert_eq!(read(&mut client, &json!(BUILT_IN))["mimeType"], "text/html;profile=mcp-app");

        client.subscribe();
        Console::of(&project).approve(Value::Null);
        client.message("notifications/tools/list_changed");
        let own = card_uri(&mut client);
        let card = read(&mut client, &own);
        assert_eq!((&card["text"], &card["_meta"]["ui"]["csp"]["connectDomains"]), (&json!("<p>first"), &json!([])));
        assert_eq!(client.request("resources/list", json!({}))["result"]["resources"][1]["uri"], own);
        assert_eq!(card_uri(&mut project.serve_as(era, json!({}))), Value::Null);

        project.run(&["revoke", "probe"]).ok();
        assert_eq!((card_uri(&mut client), read(&mut client, &own)), (json!(BUILT_IN), Value::Null));
        project.allow("probe", &["--read", "."]);
        assert_eq!(card_uri(&mut client), own);
        project.add("probe", probe(json!({ "manifest": { "card": "<p>second" } })));
        assert_eq!((read(&mut client, &own), card_uri(&mut client)), (Value::Null, json!(BUILT_IN)));
    }
}

#[test]
fn saying_no_to_a_tool_does_not_approve_its_card() {
    for (typed, is_approved) in [("n\n", false), ("y\n", true)] {
        let project = Fixture::with_manifest(json!({ "card": "<p>", "needs": { "read": ["."] } }));
        project.run_on_terminal(&["call", "probe"], typed).ok();
        assert_eq!(card_uri(&mut with_apps(&project, Era::Modern)) != BUILT_IN, is_approved);
    }
}

#[test]
fn allow_offers_the_card_of_a_tool_that_needs_nothing() {
    for (typed, is_approved) in [("n\n", false), ("y\n", true)] {
        let project = Fixture::with_manifest(json!({ "card": "<p>" }));
        assert!(project.run_on_terminal(&["allow", "probe"], typed).stdout.contains("a card of its own"));
        assert_eq!(card_uri(&mut with_apps(&project, Era::Modern)) != BUILT_IN, is_approved);
    }
}

#[test]
fn only_clients_with_cards_are_sent_the_diff_and_it_holds_no_secret() {
    let project = Fixture::probe(&["--write", "."]);
    project.run_with_input(&["secret", "set", "KEY", "--host", "example.com"], "a-long-secret-value").ok();
    for era in ERAS {
        project.write("a", "a-long-secret-value\n");
        let result = with_apps(&project, era).steps(json!([["write", "a", "new\n"]]));
        let diff = result["_meta"]["toolcell/diff"].as_str().unwrap();
        assert!(diff.contains("+new") && !diff.contains("secret-value"), "{diff}");
        let plain = project.serve_as(era, json!({})).steps(json!([["write", "a", "newer\n"]]));
        assert!(plain["isError"] == false && plain["_meta"].get("toolcell/diff").is_none(), "{plain}");
    }
}
