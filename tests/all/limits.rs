//! Misbehaving guests.

use serde_json::json;

use crate::support::mcp::{answers, assert_error, text};
use crate::support::*;

#[test]
fn one_deadline_covers_computing_and_sleeping() {
    let project = Fixture::probe(&["--limit", "timeout_seconds=1"]);
    project.answers(json!([["sleep", 20]]));
    for steps in [json!([["loop"]]), json!([["sleep", 3_600_000]]), json!([["sleep", 600], ["sleep", 600]])] {
        assert_fails(&project.steps(steps), "limit", "timeout_seconds = 1");
    }
}

#[test]
fn memory_is_bounded_and_summed_over_all_memories() {
    let project = Fixture::probe(&[]);
    project.answers(json!([["allocate", 200]]));
    assert_fails(&project.steps(json!([["allocate", 300]])), "limit", "memory_mib = 256");
    project.allow("probe", &["--limit", "memory_mib=400"]);
    project.answers(json!([["allocate", 300]]));

    let two_of = |pages: u32| {
        text_component(&format!("(core module $m (memory {pages}) (memory {pages})) (core instance (instantiate $m))"))
    };
    project.add("fits", two_of(2000));
    project.add("exceeds", two_of(2100));
    assert_eq!(value(project.call("fits", json!({}))), 1);
    assert_fails(&project.call("exceeds", json!({})), "unknown_tool", "ran out of memory");
}

#[test]
fn a_crash_is_a_trap_that_shows_the_panic_message_even_after_a_flood() {
    let project = Fixture::probe(&[]);
    assert_fails(&project.steps(json!([["panic", "the lid is off"]])), "trap", "the lid is off");
    let flooded = project.steps(json!([["eprint", "noise", 50_000], ["panic", "the lid is off"]]));
    assert!(flooded["error"]["message"].as_str().unwrap().ends_with("the lid is off"), "{}", flooded["error"]);
    assert_fails(&project.steps(json!([["overflow"]])), "trap", "overflowed its stack");
    assert_fails(&project.steps(json!([["exit"]])), "trap", "exit status");
    assert_eq!(
        project.steps(json!([["fail", "gone", "it is gone"]]))["error"],
        json!({ "kind": "tool", "message": "it is gone", "code": "gone" })
    );
}

#[test]
fn output_is_captured_up_to_the_limit_and_never_reaches_the_protocol() {
    let project = Fixture::probe(&[]);
    assert_eq!(
        project.steps(json!([["print", "out"], ["eprint", "err"]]))["logs"],
        json!({ "stdout": "out\n", "stderr": "err\n", "truncated": false })
    );
    let flood = json!([["print", "x".repeat(1000), 20_000]]);
    let logs = &project.steps(flood.clone())["logs"];
    assert_eq!((logs["stdout"].as_str().unwrap().len(), &logs["truncated"]), (64 << 10, &json!(true)));
    assert_eq!(answers(&project.serve().steps(flood)), json!([null]));
}

#[test]
fn input_and_result_are_bounded() {
    let project = Fixture::probe(&[]);
    assert_eq!(project.answers(json!([["return-long", 4_000_000]])).as_str().unwrap().len(), 4_000_000);
    for size in [4_300_000, 20_000_000] {
        assert_fails(&project.steps(json!([["return-long", size]])), "limit", "result_kib = 4096");
    }
    value(project.call("probe", json!({ "padding": "x".repeat(4_000_000) })));
    assert_fails(&project.call("probe", json!({ "padding": "x".repeat(4_300_000) })), "limit", "input_kib = 4096");
}

#[test]
fn a_result_must_be_json_that_fits_the_output_schema() {
    let project = Fixture::new(&[]);
    project.add("probe", probe(json!({ "manifest": { "outputSchema": { "type": "object", "properties": { "n": { "type": "integer" } } } } })));
    assert_eq!(project.answers(json!([["return", { "n": 1 }]])), json!({ "n": 1 }));
    assert_fails(&project.steps(json!([["return", { "n": "one" }]])), "invalid_output", "`n` must be an integer");
    assert_fails(&project.steps(json!([["return-raw", "hello"]])), "invalid_output", "not JSON");
    assert_fails(&project.steps(json!([["return-raw", "[", 100_000]])), "invalid_output", "recursion limit");
}

#[test]
fn open_files_and_handles_are_bounded() {
    let project = Fixture::probe(&["--read", "."]);
    project.write("a", "");
    assert_eq!(
        project.answers(json!([["open-many", "a", 256], ["open-many", "a", 256], ["handles", 1000]])),
        json!([256, 256, 1000])
    );
    assert_fails(&project.steps(json!([["open-many", "a", 257]])), "limit", "open_files = 256");
    assert_fails(&project.steps(json!([["handles", 1_000_000]])), "limit", "too many handles");
}

#[test]
fn nothing_is_left_for_the_next_call() {
    let project = Fixture::probe(&[]);
    let mut client = project.serve();
    assert!(
        answers(&client.steps(json!([["stain", 1], ["find-stains", 0]])))[1].as_u64() > Some(100_000),
        "the search finds stains"
    );
    let mut randoms = std::collections::HashSet::new();
    // The larger size is past what stays resident, which is reset in another way.
    for mebibytes in [2, 48, 2, 48, 2, 2] {
        let steps = json!([["count"], ["find-stains", mebibytes], ["read", "/.toolcell-tmp/note"], ["random"]]);
        let seen = answers(&client.steps(steps));
        assert_eq!((&seen[0], &seen[1], &seen[2]), (&json!(0), &json!(0), &json!("error: NotFound")));
        assert!(randoms.insert(seen[3].as_u64()));
        answers(&client.steps(json!([["count"], ["stain", mebibytes], ["write", "/.toolcell-tmp/note", "x"]])));
    }
}

/// Calls in quick succession get instances that another thread has made, in slots that it has just reset.
#[test]
fn calls_back_to_back_get_untouched_memory_too() {
    let marks = "(drop (memory.grow (i32.const 2)))".to_owned()
        + &[200, 65_000, 140_000]
            .map(|at| {
                format!(
                    "(if (i32.load (i32.const {at})) (then unreachable)) (i32.store (i32.const {at}) (i32.const 1))"
                )
            })
            .concat();
    let project = Fixture::new(&[]);
    let marking = |times| {
        include_str!("support/minimal.wat")
            .replace("i32.const 16))", &format!("{} i32.const 16))", marks.repeat(times)))
    };
    project.add("once", wat::parse_str(marking(1)).unwrap());
    project.add("twice", wat::parse_str(marking(2)).unwrap());
    assert_fails(&project.call("twice", json!({})), "trap", "unreachable");

    let mut client = project.serve();
    let threads = format!("/proc/{}/task", client.child.id());
    eventually("the other thread was at work", || {
        let had_it = std::fs::read_dir(&threads).unwrap().flatten().any(|thread| {
            std::fs::read_to_string(thread.path().join("comm")).is_ok_and(|name| name.starts_with("toolcell-janito"))
        });
        let calls: Vec<u64> = (0..300).map(|_| client.begin("tools/call", json!({ "name": "once" }))).collect();
        calls.into_iter().for_each(|id| assert_eq!(text(&client.response(id)["result"]), "1"));
        had_it || std::thread::available_parallelism().unwrap().get() == 1
    });
}

#[test]
fn the_hosts_environment_stays_out() {
    let mut project = Fixture::probe(&[]);
    project.env.push(("HOST_SECRET", "visible".into()));
    assert_eq!(project.answers(json!([["env"]])), json!([{ "TMPDIR": "/.toolcell-tmp" }]));
}

#[test]
fn endless_loops_on_every_core_do_not_hold_up_another_call() {
    let project = Fixture::new(&["probe", "greet"]);
    project.allow("probe", &["--limit", "timeout_seconds=3600"]);
    let mut client = project.serve();
    let count = (2 * std::thread::available_parallelism().unwrap().get()).min(24);
    let loops: Vec<u64> =
        (0..count).map(|_| client.begin_until_progress("probe", json!([["progress", 1], ["loop"]]))).collect();
    assert_eq!(text(&client.call("greet", json!({ "name": "you" }))), "Hello, you!");
    loops.into_iter().for_each(|id| client.cancel(id));
    eventually("the loops were cancelled", || {
        project.log(&["--failed", "-n", "99"]).iter().filter(|call| call["error"] == "cancelled").count() == count
    });
}

#[test]
fn calls_beyond_the_limit_wait_and_beyond_the_queue_are_refused() {
    let project = Fixture::probe(&["--limit", "timeout_seconds=3600"]);
    let mut client = project.serve();
    let running: Vec<u64> =
        (0..32).map(|_| client.begin_until_progress("probe", json!([["progress", 1], ["sleep", 3_600_000]]))).collect();
    let queued: Vec<u64> = (0..513)
        .map(|_| client.begin("tools/call", json!({ "name": "probe", "arguments": { "steps": [["count"]] } })))
        .collect();
    let refused = client.wait_for(|message| message.get("result").is_some());
    assert_error(&refused["result"], "limit", "overloaded");
    running.into_iter().for_each(|id| client.cancel(id));
    for id in queued.into_iter().filter(|id| refused["id"] != *id) {
        assert_eq!(answers(&client.response(id)["result"]), json!([0]));
    }
}

#[test]
fn it_runs_where_address_space_is_capped() {
    let project = Fixture::probe(&[]);
    let capped = |steps: serde_json::Value| {
        let script = r#"ulimit -v 2000000 && exec "$0" call probe - --json"#;
        finish(project.program("sh").args(["-c", script, BINARY]), json!({ "steps": steps }).to_string()).json()
    };
    assert_eq!(value(capped(json!([["allocate", 64]]))), json!([64 << 20]));
    assert_fails(&capped(json!([["allocate", 300]])), "limit", "memory_mib");
}
