//! Ten minutes of mixed calls, good and bad, while tools are replaced and removed.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use test_artifacts::component;

use crate::Setup;
use crate::calls::GREETING;
use crate::hosts::{Arena, distinct, resident_mib, run, write};
use crate::report::print_row;
use crate::stdio::{Session, Streams};
use crate::web::Web;

const MINUTES: usize = 10;

fn call(session: &mut Session, name: &str, arguments: Value, expected: &str) {
    let response = session.request("tools/call", &json!({ "name": name, "arguments": arguments }).to_string()).1;
    assert!(response.contains(expected), "expected {expected} in {response:.600}");
}

/// Returns how many calls it made.
fn round(arena: &Arena, session: &mut Session, web: &Web, number: usize) -> usize {
    // One name gets new bytes, and another comes and goes.
    let (passing, wasm) = (format!("passing{number}"), distinct(&component("greet"), number));
    let file = |name: &str| arena.path(&format!("project/tools/{name}.wasm"));
    write(&file("replaced"), &wasm);
    write(&file(&passing), &wasm);
    let mut calls = 0;
    for turn in 0..50 {
        for name in ["replaced", &passing].repeat(10) {
            call(session, name, json!({ "name": "world" }), GREETING);
        }
        let steps = [
            (json!([["write", format!("out{}", turn % 7), format!("{number} {turn}")]]), "Files:"),
            (json!([["list", "."], ["read", "out0"]]), r#""isError":false"#),
            (json!([["http", { "url": web.url("/") }]]), "fine"),
            (json!([["run", { "name": "true" }]]), r#"status\":0"#),
            (
                json!([["set-memory", { "turn": turn }], ["allocate", 20], ["print", "noise", 1000]]),
                r#""isError":false"#,
            ),
            (json!([["write", ".env", ""]]), "Error (denied"),
            (json!([["panic", "on purpose"]]), "Error (trap"),
            (json!([["handles", 1_000_000]]), "Error (limit"),
        ];
        calls += 21 + steps.len();
        steps.into_iter().for_each(|(steps, expected)| call(session, "tool", json!({ "steps": steps }), expected));
        call(session, "replaced", json!({}), "Error (invalid_input");
    }
    session.send("tools/call", &json!({ "name": "tool", "arguments": { "steps": [["loop"]] } }).to_string());
    std::thread::sleep(Duration::from_millis(10));
    session.cancel_last();
    fs::remove_file(file(&passing)).unwrap();
    assert_eq!(session.tools().len(), 2);
    calls + 1
}

pub fn soak(setup: &Setup) {
    let (arena, web) = (Arena::new(setup, &component("probe")), Web::plain());
    run(arena.toolcell(&[
        "allow",
        "tool",
        "--write",
        ".",
        "--net",
        &web.host,
        "--run",
        "true",
        "--confirm",
        "never",
        "--yes",
    ]));
    let (mut session, started) = (arena.serve(Streams::Sockets), Instant::now());
    let (mut rounds, mut calls, mut samples) = (0, 0, Vec::new());
    for minute in 1..=MINUTES as u64 {
        while started.elapsed().as_secs() < 60 * minute {
            rounds += 1;
            calls += round(&arena, &mut session, &web, rounds);
        }
        let count =
            |folder: &str| fs::read_dir(format!("/proc/{}/{folder}", session.child.id())).unwrap().count() as u64;
        samples.push([resident_mib(&session.child), count("fd"), count("task")]);
    }
    print_row("soak", &format!("{calls} calls, {rounds} replacements"), None);
    for (column, label) in ["resident MiB", "descriptors", "threads"].into_iter().enumerate() {
        let figures: Vec<u64> = samples.iter().map(|sample| sample[column]).collect();
        print_row(&format!("{label}, each minute"), &toolcell::text::join(&figures, ", "), None);
        let [early, late] = [&figures[..MINUTES / 2], &figures[MINUTES / 2..]].map(|half| *half.iter().max().unwrap());
        assert!(late <= early * 11 / 10 + 4, "{label} grow");
    }
}
