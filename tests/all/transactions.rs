//! A call changes the workspace completely or not at all.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use serde_json::json;

use crate::support::mcp::{answers, assert_error};
use crate::support::web::Web;
use crate::support::*;

fn writable() -> Fixture {
    let project = Fixture::probe(&["--write", "."]);
    project.write("a.txt", "one\n");
    project.write("dir/b.txt", "two\n");
    project
}

#[test]
fn a_tool_reads_its_own_writes_and_the_result_lists_them() {
    let project = writable();
    let outcome = project.steps(json!([
        ["append", "a.txt", "more\n"],
        ["rename", "dir", "moved"],
        ["write", "moved/c.txt", "three"],
        ["remove", "moved/b.txt"],
        ["read", "a.txt"],
        ["list", "moved"],
        ["stat", "dir"],
    ]));
    assert_eq!(
        outcome["value"].as_array().unwrap()[4..],
        [json!("one\nmore\n"), json!(["c.txt"]), json!("error: NotFound")]
    );
    assert_eq!(
        outcome["notes"][0],
        "Files:\n- modified a.txt\n- deleted dir/\n- deleted dir/b.txt\n- created moved/\n- created moved/c.txt"
    );
    assert_eq!(project.tree().into_keys().collect::<Vec<_>>(), ["a.txt", "moved", "moved/c.txt"]);
    assert_eq!(
        project.steps(json!([["write", "a.txt", "one\nmore\n"], ["write", "t", ""], ["remove", "t"]])).get("changed"),
        None
    );
}

#[test]
fn a_call_that_fails_in_any_way_changes_nothing() {
    let project = writable();
    project.allow("probe", &["--limit", "timeout_seconds=1"]);
    let before = project.tree();
    for (ending, kind) in [
        (json!(["panic", "x"]), "trap"),
        (json!(["fail", "x", "y"]), "tool"),
        (json!(["loop"]), "limit"),
        (json!(["return-raw", "{"]), "invalid_output"),
        (json!(["write", ".git/hooks/x", "swallowed"]), "denied"),
    ] {
        assert_fails(
            &project.steps(json!([["write", "a.txt", "torn"], ["remove-tree", "dir"], ["write", "new", "x"], ending])),
            kind,
            "",
        );
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn a_grant_to_read_is_none_to_write_and_a_narrow_one_may_make_its_folders() {
    let project = Fixture::probe(&["--read", ".", "--write", "out/reports/*.md"]);
    project.write("a.txt", "one");
    project.answers(json!([["mkdirs", "out/reports"], ["write", "out/reports/a.md", "x"], ["mkdirs", "."]]));
    let before = project.tree();
    for step in [
        json!(["write", "a.txt", "x"]),
        json!(["truncate", "a.txt", 0]),
        json!(["set-time", "a.txt", 1]),
        json!(["remove", "a.txt"]),
        json!(["write", "out/reports/a.txt", "x"]),
        json!(["mkdir", "elsewhere"]),
        json!(["rename", "a.txt", "out/reports/b.md"]),
        json!(["rename", "out/reports/a.md", "b.md"]),
        json!(["rename", "out", "out2"]),
    ] {
        assert_fails(&project.steps(json!([step])), "denied", "not granted");
        assert_eq!(project.tree(), before);
    }
}

#[test]
fn modes_are_kept_and_other_names_of_a_file_are_not_written_through() {
    let project = writable();
    let metadata = |path: &str| project.dir.join(path).metadata().unwrap();
    for (path, mode) in
        [("run.sh", 0o4755), ("private", 0o600), ("swapped", 0o751), ("frozen", 0o444), ("dir/b.txt", 0o640)]
    {
        project.write(path, "old");
        fs::set_permissions(project.dir.join(path), PermissionsExt::from_mode(mode)).unwrap();
    }
    fs::hard_link(project.dir.join("private"), project.outside.path().join("twin")).unwrap();
    let moved_time = metadata("dir/b.txt").modified().unwrap();

    let seen = project.answers(json!([
        ["write", "frozen", "new"],
        ["write", "run.sh", "new"],
        ["append", "private", "new"],
        ["write", "draft", "new"],
        ["rename", "draft", "swapped"],
        ["rename", "dir", "moved"],
        ["set-time", "a.txt", 1_000_000],
    ]));
    assert_eq!(seen[0], "error: PermissionDenied");
    assert_eq!(
        ["run.sh", "private", "swapped", "moved/b.txt"].map(|path| metadata(path).mode() & 0o7777),
        [0o755, 0o600, 0o751, 0o640]
    );
    assert_eq!((metadata("moved/b.txt").modified().unwrap(), metadata("a.txt").mtime()), (moved_time, 1_000_000));
    assert_eq!(fs::read_to_string(project.outside.path().join("twin")).unwrap(), "old");
}

#[test]
fn writing_through_a_link_changes_its_target() {
    let project = writable();
    project.link("alias", "dir/b.txt");
    assert_eq!(
        project.steps(json!([["write", "alias", "new"]]))["changed"],
        json!([{ "path": "dir/b.txt", "change": "modified" }])
    );
    assert!(project.dir.join("alias").is_symlink());
}

#[test]
fn quotas_count_logical_size_and_fail_the_call_whatever_it_returns() {
    let project = Fixture::probe(&["--write", ".", "--limit", "written_mib=1", "--limit", "written_entries=10"]);
    project.answers(json!([["write-zeros", "full", 1 << 20]]));
    project.answers(json!([["write-many", ".", 10, "x"]]));
    project.write("huge", vec![0; 5 << 20]);
    let before = project.tree();
    for (steps, limit) in [
        (json!([["write-zeros", "a", 600_000], ["write-zeros", "b", 600_000]]), "written_mib"),
        (json!([["truncate", "0", 1u64 << 40]]), "written_mib"),
        (json!([["write-at", "0", 1u64 << 40, "x"]]), "written_mib"),
        (json!([["append", "full", "x"]]), "written_mib"),
        (json!([["write-zeros", "/.toolcell-tmp/a", 2 << 20]]), "written_mib"),
        (json!([["remove", "huge"]]), "too much to keep for undo"),
        (json!([["mkdir", "d"], ["write-many", "d", 10, "x"]]), "written_entries"),
    ] {
        assert_fails(&project.steps(steps), "limit", limit);
    }
    assert!(project.tree() == before);
}

/// Runs `steps`, lets `meddle` act while the tool waits, then runs `later`.
fn with_meddling(steps: serde_json::Value, meddle: impl Fn(&Fixture), later: serde_json::Value) -> serde_json::Value {
    let (web, project) = (Web::plain(), writable());
    project.allow("probe", &["--net", &web.host]);
    let before = project.tree();
    let mut client = project.serve();
    let id = client.begin_until_progress(
        "probe",
        json!([steps, ["write", "other", "x"], ["progress", 1], ["http", { "url": web.url("/gate") }], later]),
    );
    assert_eq!(project.tree(), before, "nothing is real before the call ends");
    meddle(&project);
    let (meddled, outside) = (project.tree(), project.outside.path().join("elsewhere"));
    web.open_gate();
    let result = client.response(id)["result"].take();
    assert!(result["isError"] == false || project.tree() == meddled);
    assert!(!outside.exists() || tree(&outside).is_empty());
    result
}

#[test]
fn a_file_that_someone_else_changed_since_the_first_look_is_a_conflict() {
    let nothing = json!(["count"]);
    let edit = |project: &Fixture| project.write("a.txt", "two\n");
    let create = |project: &Fixture| project.write("dir/new", "theirs");
    type Meddle = fn(&Fixture);
    let cases: [(_, Meddle, _, _); 8] = [
        (json!(["read", "a.txt"]), edit, json!(["write", "a.txt", "x"]), "a.txt"),
        (json!(["remove", "a.txt"]), edit, nothing.clone(), "a.txt"),
        (json!(["rename", "a.txt", "z"]), edit, nothing.clone(), "a.txt"),
        (
            json!(["stat", "a.txt"]),
            |project| fs::remove_file(project.dir.join("a.txt")).unwrap(),
            json!(["write", "a.txt", "x"]),
            "a.txt",
        ),
        (json!(["write", "dir/new", "ours"]), create, nothing.clone(), "dir/new"),
        (json!(["list", "dir"]), create, json!(["write", "dir/new", "ours"]), "dir/new"),
        (json!(["stat", "dir/new"]), create, json!(["remove", "dir/new"]), "dir/new"),
        (json!(["remove-tree", "dir"]), create, nothing.clone(), "dir/new"),
    ];
    for (steps, meddle, later, path) in cases {
        assert_error(&with_meddling(steps, meddle, later), "conflict", &format!("{path:?}"));
    }
    answers(&with_meddling(json!(["read", "a.txt"]), edit, nothing.clone()));
    answers(&with_meddling(
        json!(["mkdir", "both"]),
        |project| project.write("both/theirs", ""),
        json!(["write", "both/ours", ""]),
    ));
}

#[test]
fn a_directory_swapped_for_a_link_during_the_call_leads_nowhere() {
    let swap = |project: &Fixture| {
        fs::create_dir(project.outside.path().join("elsewhere")).unwrap();
        fs::remove_dir_all(project.dir.join("dir")).unwrap();
        project.link("dir", "../elsewhere");
    };
    assert_error(&with_meddling(json!(["write", "dir/new", "x"]), swap, json!(["count"])), "conflict", "dir/new");
}

#[test]
fn the_handle_of_a_removed_directory_leads_nowhere() {
    let project = writable();
    let before = project.tree();
    assert_eq!(project.answers(json!([["create-in-removed", "brief"]])), json!([[true, false]]));
    assert_eq!(project.tree(), before);
}

#[test]
fn a_replaced_file_keeps_its_extended_attributes() {
    let project = writable();
    let path = project.dir.join("a.txt");
    rustix::fs::setxattr(&path, "user.label", b"kept", rustix::fs::XattrFlags::empty()).unwrap();
    project.answers(json!([["write", "a.txt", "new"]]));
    let mut label = [0; 4];
    rustix::fs::getxattr(&path, "user.label", &mut label).unwrap();
    assert_eq!((&label, project.read("a.txt").unwrap()), (b"kept", "new".into()));
}
