//! Many tools, large directories, and busy or rested servers.

use std::process::Child;
use std::time::Duration;

use serde_json::json;
use test_artifacts::component;

use crate::Setup;
use crate::calls::{GREETING, spaced};
use crate::hosts::{Arena, checked, distinct, params, repeat, resident_mib, run, write};
use crate::measure::{Work, compare, row, timed};
use crate::report::print_row;
use crate::stdio::{Session, Streams};

/// `tool` and further copies of greet, each with bytes of its own.
fn with_greeters(setup: &Setup, count: usize) -> Arena {
    let greet = component("greet");
    let arena = Arena::new(setup, &greet);
    for index in 1..count {
        let wasm = distinct(&greet, index);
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
    let peer = theirs.map(|(_, session)| resident_mib(&session.child));
    let peer = peer.map(|peer| ("Wassette", format!("{peer} MiB"), peer as f64 / resident as f64));
    print_row("resident memory, 100 tools idle", &format!("{resident} MiB"), peer);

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
    compare("`greet`, spread over 100 tools", 3000, Box::new(spread), []);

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

/// Leaves two servers alone: one for a minute, and one until it has given back what `large` took.
pub fn rest(setup: &Setup, large: &[u8]) {
    let (small, large) = (Arena::new(setup, &component("greet")), Arena::new(setup, large));
    let [mut small, mut large] = [&small, &large].map(|arena| arena.serve(Streams::Sockets));
    let greet =
        |session: &mut Session| checked(session.request("tools/call", &params(&json!({ "name": "world" }))), GREETING);
    for session in [&mut small, &mut large] {
        session.tools();
        (0..1000).for_each(|_| _ = greet(session));
    }
    let busy = resident_mib(&large.child);
    std::thread::sleep(Duration::from_secs(1));
    let before = processor_time(&small.child);
    std::thread::sleep(Duration::from_secs(59));
    row("processor time in a minute of rest", processor_time(&small.child).saturating_sub(before), None);
    row("`greet` after that minute, one call", greet(&mut small), None);

    std::thread::sleep(Duration::from_secs(65));
    let rested = resident_mib(&large.child);
    assert!(rested < busy / 2, "{rested} of {busy} MiB are still held");
    print_row(
        "resident memory with a Python tool, busy and after two minutes of rest",
        &format!("{busy}, {rested} MiB"),
        None,
    );
    row("Python `greet` after that rest, one call", greet(&mut large), None);
}

fn processor_time(process: &Child) -> Duration {
    let threads = std::fs::read_dir(format!("/proc/{}/task", process.id())).unwrap();
    let nanos = |thread: std::fs::DirEntry| {
        let figures = std::fs::read_to_string(thread.path().join("schedstat")).unwrap();
        // The threads of tokio's pool end after ten idle seconds, and would take their time with them.
        let stays = !std::fs::read_to_string(thread.path().join("comm")).unwrap().starts_with("tokio");
        figures.split(' ').next().unwrap().parse::<u64>().unwrap() * u64::from(stays)
    };
    Duration::from_nanos(threads.map(|thread| nanos(thread.unwrap())).sum())
}

pub fn busy(setup: &Setup) {
    let arena = Arena::new(setup, &component("greet"));
    write(&arena.path("project/tools/probe.wasm"), component("probe"));
    let (greet, mut session) = (params(&json!({ "name": "world" })), arena.serve(Streams::Sockets));
    checked(session.request("tools/call", &greet), GREETING);

    for _ in 0..std::thread::available_parallelism().unwrap().get() {
        session.send("tools/call", &json!({ "name": "probe", "arguments": { "steps": [["loop"]] } }).to_string());
    }
    let mut times: Vec<Duration> =
        std::iter::repeat_with(spaced(repeat(session, greet, GREETING))).take(1000).collect();
    times.sort_unstable();
    row("`greet` while every core runs an endless loop, p99", times[990], None);
}
