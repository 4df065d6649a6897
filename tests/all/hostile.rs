//! Guests that try to take the server down with them. `limits.rs` has the edge of each limit.

use serde_json::{Value, json};

use crate::support::mcp::{Client, answers, assert_error, text};
use crate::support::*;

/// The default limit of one guest, and as much again.
const MOST_MIB: u64 = 512;

/// Calls a good tool while the bad one runs, and checks the server's memory afterwards.
#[track_caller]
fn beside_a_good_tool(client: &mut Client, name: &str, arguments: Value) -> Value {
    let id =
        client.begin("tools/call", json!({ "name": name, "arguments": arguments, "_meta": { "progressToken": 0 } }));
    assert_eq!(text(&client.call("greet", json!({ "name": "you" }))), "Hello, you!");
    let response = client.response(id);
    let peak = process_status(client.child.id(), "VmHWM") >> 10;
    assert!(peak < MOST_MIB, "{peak} MiB after {name} {:.200}", arguments.to_string());
    response
}

/// Instantiates a core module ahead of the tool's own.
fn with_module(module: &str) -> Vec<u8> {
    text_component(&format!("(core module $m {module}) (core instance (instantiate $m))"))
}

#[test]
fn each_flood_ends_as_a_limit() {
    let project = Fixture::new(&["greet"]);
    project.add("probe", probe(json!({ "manifest": { "render": true }, "blocks": [] })));
    project.allow("probe", &["--write", ".", "--limit", "timeout_seconds=1", "--limit", "memory_mib=32"]);
    let mut client = project.serve();
    let steps = |step: Value| json!({ "steps": [step] });
    for (arguments, saying) in [
        (steps(json!(["handles", u64::MAX >> 40])), "limit: "),
        (steps(json!(["path-flood", u64::MAX])), "limit: "),
        (steps(json!(["write-many", ".", u64::MAX, ""])), "limit: "),
        (steps(json!(["progress-flood", u64::MAX])), "timeout_seconds"),
        (steps(json!(["print", "x".repeat(1000), u64::MAX])), "timeout_seconds"),
        (steps(json!(["wait-flood"])), "timeout_seconds"),
        (steps(json!(["return-list", "[[[[[[[[[]]]]]]]]]", 200_000])), "too many arrays and objects"),
        (json!({ "renderSteps": [["loop"]] }), "timeout_seconds"),
    ] {
        assert_error(&beside_a_good_tool(&mut client, "probe", arguments)["result"], "limit", saying);
    }
    assert!(client.unread.len() < 200, "{} reports of progress", client.unread.len());
    assert!(project.tree().is_empty());
    let brackets = beside_a_good_tool(&mut client, "probe", steps(json!(["return-list", r#""\"[[[[[[[[""#, 200_000])));
    assert_eq!(brackets["result"]["isError"], false, "brackets in strings are no arrays");
}

#[test]
fn the_host_keeps_only_so_much_for_a_guest() {
    let project = Fixture::new(&["greet", "probe"]);
    let mut client = project.serve();
    let mut answer = |step: Value| {
        answers(&beside_a_good_tool(&mut client, "probe", json!({ "steps": [step] }))["result"])[0].take()
    };
    assert_eq!(answer(json!(["long-request", 10])), json!([true, true, true]));
    assert_eq!(answer(json!(["long-request", 1 << 20])), json!([false, false, false]));
    assert_eq!(answer(json!(["unsent-bodies", 32])), 32);
    assert_eq!(answer(json!(["unsent-bodies", 672])), 42);
    assert!(answer(json!(["long-command", 2_000_000])).as_str().unwrap().contains("over 128 KiB"));
}

#[test]
fn a_chain_of_host_calls_cannot_outlast_the_deadline() {
    let project = Fixture::new(&["greet"]);
    let chain =
        |depth: u32| wat::parse_str(include_str!("support/chain.wat").replace("DEPTH", &depth.to_string())).unwrap();
    project.add("short", chain(3));
    project.add("long", chain(20_000));
    let mut client = project.serve();
    assert_eq!(text(&beside_a_good_tool(&mut client, "short", json!({}))["result"]), "1");
    assert_error(&beside_a_good_tool(&mut client, "long", json!({}))["result"], "limit", "no deadline could interrupt");
}

/// Each value is live across each loop, which costs the compiler their product.
fn slow_to_compile() -> Vec<u8> {
    let values = 1..=4000;
    let sets: String = values.clone().map(|index| format!("(local.set {index} (call $id (local.get 0)))")).collect();
    let uses: String = values.map(|index| format!("(drop (call $id (local.get {index})))")).collect();
    let (locals, loops) = ("i32 ".repeat(4000), "(loop (br_if 0 (call $id (local.get 0))))".repeat(8000));
    with_module(&format!(
        r#"(func $id (param i32) (result i32) local.get 0) (func (export "f") (param i32) (local {locals}) {sets} {loops} {uses})"#
    ))
}

#[test]
fn a_file_that_cannot_be_loaded_within_the_limits_is_no_tool() {
    let project = Fixture::with_own_cache();
    project.add("greet", component("greet"));
    project.run(&["list"]).ok();
    let mut doubling = json!({ "type": "object", "$ref": "#/$defs/0", "$defs": { "60": {} } });
    for level in 0..60 {
        let next = json!({ "$ref": format!("#/$defs/{}", level + 1) });
        doubling["$defs"][level.to_string()] = json!({ "allOf": [next, next] });
    }
    let grows_a_table = "(table 1 funcref) (func $f (if (i32.lt_s (table.grow (ref.null func) (i32.const 99999999)) (i32.const 0)) (then unreachable))) (start $f)";
    let cases = [
        ("slow", slow_to_compile(), "compil"),
        ("start_loop", with_module("(func $f (loop br 0)) (start $f)"), "ran out of time"),
        ("description_loop", probe(json!({ "whileDescribing": [["loop"]] })), "ran out of time"),
        ("memories", with_module(&"(memory 1)".repeat(50)), "more memories, tables or instances"),
        ("tables", with_module(&"(table 1 funcref)".repeat(50)), "more memories, tables or instances"),
        ("huge_table", with_module(grows_a_table), "ran out of memory"),
        ("exploding_schema", probe(json!({ "schema": doubling })), "multiply without end"),
        ("deep_schema", probe(json!({ "schema": "[".repeat(5000) })), "recursion limit"),
    ];
    cases.iter().for_each(|(name, wasm, _)| project.add(name, wasm));
    let mut client = project.serve();
    for (name, _, saying) in &cases {
        let message = beside_a_good_tool(&mut client, name, json!({}))["error"]["message"].take();
        assert!(message.as_str().is_some_and(|message| message.contains(saying)), "{name}: {message}");
    }

    // With no compiler to be had, the answers can only be the remembered ones.
    let options = toolcell::Options::new(&project.dir).home(project.home()).compiler("/no/such/compiler");
    let listing = tokio::runtime::Runtime::new().unwrap().block_on(async { options.open().unwrap().list().await });
    let slow = listing.problems.iter().find(|problem| problem.file == "tools/slow.wasm").unwrap();
    assert!(slow.message.contains("processor time") || slow.message.contains("compiler died"), "{slow:?}");
}

#[test]
fn a_pattern_that_backtracks_or_a_value_that_nests_ends_in_a_refusal() {
    let project = Fixture::new(&["greet"]);
    let schema = json!({ "type": "object", "properties": { "word": { "pattern": "^(a|a?)+(?=b)\\1$" } } });
    project.add("probe", probe(json!({ "schema": schema })));
    let mut client = project.serve();
    for (arguments, kind, saying) in [
        (json!({ "word": "a".repeat(60) }), "invalid_input", "`word`"),
        (json!({ "word": "a".repeat(1 << 20) }), "limit", "would take too long"),
        (json!({ "steps": [["return-raw", "{\"a\":", 500_000]] }), "invalid_output", "recursion limit"),
        (json!({ "steps": [["return-raw", "\"\\ud800\""]] }), "invalid_output", "not JSON"),
    ] {
        assert_error(&beside_a_good_tool(&mut client, "probe", arguments)["result"], kind, saying);
    }
}

#[test]
fn a_command_that_forks_or_floods_is_stopped_with_all_its_children() {
    let project = Fixture::new(&["greet", "probe"]);
    project.allow("probe", &["--run", "./job.sh", "--confirm", "never", "--limit", "timeout_seconds=2"]);
    let mut client = project.serve();
    let fork = "for _ in $(seq 50); do (sleep 600 & echo $! >> pids; wait) & done";
    for (last, saying) in [("wait", "timeout_seconds"), ("sleep 0.5; yes >&2 & yes", "limit: ")] {
        project.script("job.sh", &format!("{fork}; {last}"));
        let response = beside_a_good_tool(&mut client, "probe", json!({ "steps": [["run", { "name": "job" }]] }));
        assert_error(&response["result"], "limit", saying);
        eventually("the children were gone", || !project.read("pids").unwrap().lines().any(is_running));
    }
}

#[test]
fn a_tools_text_cannot_act_on_a_terminal() {
    let escape = "\u{1b}]0;owned\u{7}\u{9b}2J";
    let project = Fixture::new(&[]);
    let schema = json!({ "type": "object", "description": escape, "properties": { escape: { "enum": [escape] } } });
    let manifest = json!({
        "title": escape, "category": escape, "dangerous": true, "associatedCommands": [{ "command": escape, "description": escape }],
    });
    project.add("probe", probe(json!({ "description": escape, "schema": schema, "manifest": manifest })));
    project.add("needy", probe(json!({ "manifest": { "needs": { "read": [escape] } } })));
    project.add("crashing", probe(json!({ "whileDescribing": [["panic", escape]] })));
    project.write(&format!("tools/{escape}.wasm"), "");
    project.write("../other.wasm", probe(json!({ "description": escape })));
    project.allow("probe", &["--write", "out"]);
    let call = |steps: Value| json!({ "steps": steps }).to_string();
    let returns = call(json!([
        ["print", escape],
        ["progress", 1, 2, escape],
        ["read", escape],
        ["mkdirs", "out"],
        ["write", format!("out/{escape}"), escape],
        ["return", escape],
    ]));
    let [fails, crashes] = ["fail", "panic"].map(|verb| call(json!([[verb, escape, escape]])));
    for args in [
        &["call", "probe", &returns, "--dry-run"][..],
        &["call", "probe", &returns],
        &["call", "probe", &returns, "--json", "--yes"],
        &["call", "probe", &fails, "--yes"],
        &["call", "probe", &crashes, "--yes"],
        &["call", "probe", &json!({ escape: 1 }).to_string()],
        &["list"],
        &["inspect", "probe"],
        &["allow", "probe"],
        &["add", "../other.wasm"],
        &["doctor"],
        &["log"],
        &["diff"],
        &["undo"],
    ] {
        // The progress bar has escapes of its own, but none of these.
        let shown = project.run_on_terminal(args, "y\n").stdout;
        assert!(
            shown.contains("owned") && !shown.contains(['\u{7}', '\u{9b}']) && !shown.contains("\u{1b}]"),
            "{args:?}: {shown:?}"
        );
    }
    assert_eq!(
        project.run(&["call", "probe", &returns, "--yes"]).ok().stdout,
        format!("{escape}\n"),
        "a pipe gets the value as it is"
    );
}
