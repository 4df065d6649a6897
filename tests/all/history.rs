//! Dry runs and the log.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn a_dry_run_prints_the_diff_that_the_real_call_then_has() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("a.txt", "one\ntwo\n");
    project.write("old.bin", [0, 1, 2]);
    let (before, input) =
        (project.tree(), json!({ "steps": [["write", "a.txt", "one\n2\n"], ["remove", "old.bin"]] }).to_string());
    let expected =
        "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n# deleted old.bin (binary, from 3 to 0 bytes)\n";

    assert_eq!(project.run(&["call", "probe", &input, "--dry-run"]).ok().stdout, expected);
    assert_eq!(project.tree(), before);
    project.run(&["diff"]).fails(1, "no changes");
    project.run(&["call", "probe", &input]).ok();
    assert_eq!(project.run(&["diff"]).ok().stdout, expected);

    project.write("long", "\n".repeat(600_000));
    let shown = project.run(&["call", "probe", r#"{"steps": [["remove", "long"]]}"#, "--dry-run"]).ok().stdout;
    assert_eq!(shown, "# deleted long (too long to compare, from 600000 to 0 bytes)\n");
}

#[test]
fn the_log_keeps_what_a_call_touched_and_not_what_it_was_told() {
    let project = Fixture::new(&["probe", "greet"]);
    project.allow("probe", &["--write", "src"]);
    project.write("src/a", "one");
    let outcome = project.steps(json!([["read", "src/a"], ["read", "b"], ["mkdir", "src/new"], ["return", "PRIVATE"]]));
    project.steps(json!([["fail", "x", "PRIVATE"]]));
    project.call("greet", json!({ "name": "PRIVATE" }));

    let entry = &project.log(&[])[2];
    let digest = &project.run(&["inspect", "probe", "--json"]).json()["digest"];
    assert_eq!(
        (&entry["id"], &entry["digest"], &entry["read"], &entry["changed"]),
        (&outcome["id"], digest, &json!(["src/a"]), &outcome["changed"])
    );
    assert_eq!(entry["refusals"], json!([{ "action": "read", "target": "b", "reason": "not granted" }]));
    let count = |flags: &[&str]| project.log(flags).len();
    let filtered =
        [&["--tool", "greet"][..], &["--failed"], &["--changed"], &["--refused"], &["--path", "src"], &["-n", "1"]]
            .map(count);
    assert_eq!(
        (filtered, count(&["--since", "1h"]), count(&["--since", "2999-01-01"]), count(&["--path", "sr"])),
        ([1; 6], 3, 0, 0)
    );
    assert!(tree(&project.home().join("data")).values().all(|content| !content.contains("PRIVATE")));

    project.run(&["log", "--purge"]).ok();
    assert_eq!(count(&[]), 0);
    project.run(&["undo"]).fails(1, "no changes");
}

#[test]
fn several_processes_record_at_once() {
    let project = Fixture::new(&["greet"]);
    project.run(&["list"]).ok();
    std::thread::scope(|scope| {
        (0..12)
            .for_each(|_| drop(scope.spawn(|| assert_eq!(project.run(&["call", "greet", "name=x"]).ok().stderr, ""))))
    });
    assert_eq!(project.log(&[]).len(), 12);
}

#[test]
fn a_damaged_history_stops_neither_calls_nor_undo() {
    let project = Fixture::probe(&["--write", "."]);
    project.steps(json!([]));
    for file in fs::read_dir(project.home().join("data/history")).unwrap() {
        fs::write(file.unwrap().path(), "not a database, but long enough to be taken for one".repeat(200)).unwrap();
    }
    let ran = project.run(&["call", "probe", r#"{"steps": [["write", "a", "x"]]}"#]).ok();
    assert!(ran.stderr.contains("not being recorded"), "{ran:?}");
    project.run(&["undo"]).ok();
    project.run(&["log"]).fails(1, "toolcell log --purge");
    project.run(&["log", "--purge"]).ok();
    project.steps(json!([]));
    assert_eq!(project.log(&[]).len(), 1);
}
