//! Work on files.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};
use test_artifacts::component;

use crate::Setup;
use crate::hosts::{Arena, checked, params, run, wassette_params, write as write_file};
use crate::measure::{Work, compare, median, medians, row, timed};
use crate::stdio::{Session, Streams};

const PATTERN: &str = r"fn \w+_(sandbox|deadline)\(";

pub fn read(setup: &Setup) {
    let arena = Arena::new(setup, &component("read_file"));
    arena.allow_files(false);
    for (label, path) in
        [("read one small file", "src/a.txt".to_owned()), ("the same, 30 levels deep", "level/".repeat(30) + "a.txt")]
    {
        write_file(&arena.workspace.join(&path), "a line of text\n".repeat(100) + "the end");
        let (ours, peers) = arena.calls(Streams::Sockets, &json!({ "path": arena.workspace.join(path) }), "the end");
        compare(label, 3000, ours, peers);
    }
}

/// Files shaped like source code, of which one in a hundred has a match.
fn generate_tree(root: &Path) {
    let mut rng = fastrand::Rng::with_seed(1);
    let words =
        ["let", "fn", "self", "value", "return", "match", "state", "index", "error", "buffer", "=", "{", "}", "(x)"];
    for index in 0..7000 {
        let line = |rng: &mut fastrand::Rng| {
            (0..rng.usize(1..12)).map(|_| words[rng.usize(..words.len())]).collect::<Vec<_>>().join(" ") + "\n"
        };
        let lines = rng.usize(5..30) * rng.usize(1..30);
        let text: String = (0..lines)
            .map(|_| line(&mut rng))
            .chain((index % 100 == 0).then(|| "fn enter_sandbox() {}\n".into()))
            .collect();
        write_file(&root.join(format!("crate{}/src/module{}/file{index}.rs", index / 100, index / 10 % 10)), text);
    }
}

pub fn search(setup: &Setup) {
    let mut arena = Arena::new(setup, &component("repo_search"));
    match &setup.tree {
        Some(tree) => arena.workspace = tree.canonicalize().unwrap(),
        None => generate_tree(&arena.workspace),
    }
    arena.allow_files(false);
    let input = json!({ "pattern": PATTERN, "path": arena.workspace, "include_ignored": true, "files_only": true, "max_results": 1000 });
    let found = run(arena.toolcell(&["call", "tool", &input.to_string()]));
    let last = found.lines().last().unwrap();

    let (ours, mut peers) = arena.calls(Streams::Sockets, &input, last);
    let ripgrep = |args: &[&str]| {
        Command::new("rg")
            .args(["-uuu", "-j1", "-g", "!.git"])
            .args(args)
            .arg(&arena.workspace)
            .output()
            .map(|output| output.stdout.split(|byte| *byte == b'\n').count() - 1)
    };
    let files = ripgrep(&["--files"]).ok();
    if files.is_some() {
        peers.push((
            "`rg -uuu -j1`",
            Box::new(|| {
                let (time, matches) = timed(|| ripgrep(&["-l", PATTERN]).unwrap());
                assert_eq!(matches, found.lines().count());
                time
            }),
        ));
    }
    compare(
        &format!("regex search of {}", files.map_or("a tree".into(), |count| format!("{count} files"))),
        5,
        ours,
        peers,
    );
}

/// Each call writes other bytes than the last, since writing the same ones would change nothing.
fn writer<'a>(
    mut session: Session,
    dir: std::path::PathBuf,
    count: usize,
    size: usize,
    wrap: fn(&Value) -> String,
) -> Work<'a> {
    std::fs::create_dir_all(&dir).unwrap();
    let mut byte = 0u8;
    Box::new(move || {
        byte = byte.wrapping_add(1);
        let time = checked(
            session.request("tools/call", &wrap(&json!({ "dir": dir, "count": count, "size": size, "byte": byte }))),
            &count.to_string(),
        );
        assert!(std::fs::read(dir.join(format!("{}.bin", count - 1))).unwrap() == vec![byte; size]);
        time
    })
}

pub fn write(setup: &Setup) {
    for (label, count, size, runs) in [
        ("write one small file", 1, 1000, 300),
        ("write 32 MiB", 1, 32 << 20, 5),
        ("write 100 small files", 100, 1000, 20),
        ("write 1,000 small files", 1000, 1000, 10),
    ] {
        let arena = Arena::new(setup, &component("file_writer"));
        arena.allow_files(true);
        let mut ours = writer(arena.serve(Streams::Sockets), arena.workspace.join("ours"), count, size, params);
        let mut totals = Vec::new();
        let mut contenders: Vec<Work<'_>> = vec![Box::new(|| *totals.push_mut(ours()))];
        contenders.extend(
            arena
                .serve_wassette(Streams::Sockets)
                .map(|session| writer(session, arena.workspace.join("theirs"), count, size, wassette_params)),
        );
        let times = medians(runs, &mut contenders);
        drop(contenders);

        // The history has each call's time spent syncing, once the server has written it out.
        std::thread::sleep(Duration::from_millis(500));
        let log: Value =
            serde_json::from_str(&run(arena.toolcell(&["log", "--json", "-n", &runs.to_string()]))).unwrap();
        let syncs = log["calls"]
            .as_array()
            .unwrap()
            .iter()
            .map(|call| Duration::from_micros(call["syncMicros"].as_u64().unwrap()));
        let peer = times.get(1).map(|time| ("Wassette", *time));
        row(&format!("{label}, synced to disk"), times[0], peer);
        row(
            "the same, less the time spent syncing",
            median(totals.iter().rev().zip(syncs).map(|(total, sync)| *total - sync).collect()),
            peer,
        );
    }
}
