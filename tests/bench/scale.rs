//! Many tools, large directories, and busy or rested servers.

use std::time::Duration;

use serde_json::json;
use test_artifacts::component;

use crate::Setup;
use crate::calls::{GREETING, spaced};
use crate::hosts::{Arena, checked, params, repeat, resident_mib, run, write};
use crate::measure::{Work, compare, row, timed};
use crate::stdio::{Session, Streams};

/// `tool` and further copies of greet, each with bytes of its own.
fn with_greeters(setup: &Setup, count: usize) -> Arena {
    let greet = component("greet");
    let arena = Arena::new(setup, &greet);
    for index in 1..count {
        let wasm = [&greet[..], &[0, 5, 4], format!("{index:04}").as_bytes()].concat();
        ["project/tools", "wassette"]
            .iter()
            .for_each(|dir| write(&arena.path(&format!("{dir}/tool{index}.wasm")), &wasm));
    }
    run(arena.toolcell(&["list"]));
    arena
}

/// Starts a server, and asks until its list has `count` tools.
fn start_and_list(command: std::process::Command, count: usize) -> (Duration, Session) {
    timed(|| {
        let mut session = Session::start(command, Streams::Sockets);
        while session.request("tools/list", "{}").1.matches("\"inputSchema\"").count() < count {
            std::thread::sleep(Duration::from_millis(2));
        }
        session
    })
}

pub fn tools(setup: &Setup) {
    let arena = with_greeters(setup, 100);
    let ours = || start_and_list(arena.toolcell(&["serve"]), 100);
    // It shows each of greet's four exports as a tool.
    let theirs = || arena.wassette(&["run", "--disable-builtin-tools"]).map(|command| start_and_list(command, 400));
    let peer = theirs().map(|_| ("Wassette", Box::new(|| theirs().unwrap().0) as Work<'_>));
    compare("start to a complete list, 100 cached tools", 20, Box::new(|| ours().0), peer);

    let (mut ours, theirs) = (ours().1, theirs());
    std::thread::sleep(Duration::from_secs(2));
    let resident = resident_mib(&ours.child);
    let peer = theirs
        .map(|(_, session)| resident_mib(&session.child))
        .map_or("|".into(), |peer| format!("Wassette {peer} MiB | {:.1}x", peer as f64 / resident as f64));
    println!("| resident memory, those tools idle | {resident} MiB | {peer} |");

    let mut turn = 0;
    let spread = || {
        turn = turn % 99 + 1;
        checked(
            ours.request(
                "tools/call",
                &json!({ "name": format!("tool{turn}"), "arguments": { "name": "world" } }).to_string(),
            ),
            GREETING,
        )
    };
    compare("`greet`, spread over those tools", 3000, Box::new(spread), []);

    // These have the same bytes, so that setting them up does not take minutes.
    (100..1000).for_each(|index| write(&arena.path(&format!("project/tools/tool{index}.wasm")), component("greet")));
    compare(
        "start to a complete list, 1,000 cached tools",
        5,
        Box::new(|| start_and_list(arena.toolcell(&["serve"]), 1000).0),
        [],
    );
}

pub fn directory(setup: &Setup) {
    let arena = Arena::new(setup, &component("list_files"));
    (0..100_000).for_each(|index| write(&arena.workspace.join(format!("many/{index}.txt")), ""));
    arena.allow_files(false);
    let input = json!({ "path": arena.workspace.join("many"), "glob": "99999.*", "include_ignored": true });
    let (ours, peers) = arena.calls(Streams::Sockets, &input, "99999.txt");
    compare("list a directory of 100,000 entries", 3, ours, peers);
}

pub fn moods(setup: &Setup) {
    let arena = Arena::new(setup, &component("greet"));
    write(&arena.path("project/tools/probe.wasm"), component("probe"));
    let (greet, mut session) = (params(&json!({ "name": "world" })), arena.serve(Streams::Sockets));
    session.tools();
    checked(session.request("tools/call", &greet), GREETING);
    std::thread::sleep(Duration::from_secs(60));
    row("`greet` after a minute of rest, one call", checked(session.request("tools/call", &greet), GREETING), None);

    for _ in 0..std::thread::available_parallelism().unwrap().get() {
        session.send("tools/call", &json!({ "name": "probe", "arguments": { "steps": [["loop"]] } }).to_string());
    }
    let mut times: Vec<Duration> =
        std::iter::repeat_with(spaced(repeat(session, greet, GREETING))).take(1000).collect();
    times.sort_unstable();
    row("`greet` while every core runs an endless loop, p99", times[990], None);
}
