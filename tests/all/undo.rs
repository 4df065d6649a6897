//! `diff`, `undo` and `redo`, and how long old contents are kept.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::*;

fn write(project: &Fixture, path: &str, text: &str) -> String {
    project.steps(json!([["write", path, text]]))["id"].as_str().unwrap().into()
}

#[test]
fn undo_goes_back_one_call_at_a_time_and_says_which() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("dir/a", "one");
    project.link("dir/link", "a");
    let first_tree = project.tree();
    let first = project.steps(json!([["write", "dir/a", "two"]]))["id"].take();
    let second = project.steps(json!([["remove-tree", "dir"], ["write", "dir", "now a file"]]))["id"].take();
    project.steps(json!([["read", "dir"]]));

    project.run(&["undo", first.as_str().unwrap()]).fails(1, r#""dir/a" has been changed since"#);
    for id in [&second, &first] {
        assert!(project.run(&["undo"]).ok().stdout.contains(&format!("call {} (probe", id.as_str().unwrap())));
    }
    assert_eq!(project.tree(), first_tree);
    assert!(project.log(&["--changed"]).iter().all(|call| call["undone"] == true));
    project.run(&["undo", &first.as_str().unwrap()[..8]]).fails(1, "undone already");
    project.run(&["undo"]).fails(1, "no changes");
}

#[test]
fn undo_refuses_to_destroy_a_later_edit_and_names_the_file() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("kept", "one");
    project.answers(json!([["write", "kept", "two"], ["mkdir", "d"], ["write", "d/new", "x"]]));
    for (path, complaint) in [("d/new", r#""d/new" has been changed"#), ("d/mine", r#""d/mine" has been added"#)] {
        project.write(path, "a person's");
        let edited = project.tree();
        project.run(&["undo"]).fails(1, complaint);
        assert_eq!(project.tree(), edited);
        fs::remove_file(project.dir.join(path)).unwrap();
    }
    project.run(&["undo"]).ok();
    assert_eq!((project.read("kept").as_deref(), project.tree().len()), (Some("one"), 1));
}

#[test]
fn an_undo_is_not_used_up_while_the_changes_are_stashed() {
    for creates_a_file_too in [false, true] {
        let project = Fixture::probe(&["--write", "."]);
        project.write("a", "old");
        let before = project.tree();
        project.answers(json!([
            ["write", "a", "new"],
            [if creates_a_file_too { "write" } else { "stat" }, "untracked", ""]
        ]));
        project.write("a", "old");
        match project.run(&["undo"]) {
            ran if creates_a_file_too => assert!(ran.ok().stderr.contains("can be undone again")),
            ran => ran.fails(1, "nothing to undo"),
        }
        project.write("a", "new");
        project.run(&["undo"]).ok();
        assert_eq!((project.tree(), &project.log(&[])[0]["undone"]), (before, &json!(true)));
    }
}

#[test]
fn an_unrelated_later_edit_is_merged_around_and_an_overlapping_one_is_refused() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("a", "1\r\n2\r\n3\r\n4\r\n5");
    write(&project, "a", "one\r\n2\r\n3\r\n4\r\n5");
    project.write("a", "ONE\r\n2\r\n3\r\n4\r\n5");
    project.run(&["undo"]).fails(1, r#""a" has been changed"#);
    project.write("a", "one\r\n2\r\n3\r\n4\r\nfive");
    project.run(&["undo"]).ok();
    assert_eq!(project.read("a").unwrap(), "1\r\n2\r\n3\r\n4\r\nfive");
    project.write("a", "1\r\n2\r\nthree\r\n4\r\nfive");
    project.run(&["redo"]).ok();
    assert_eq!(project.read("a").unwrap(), "one\r\n2\r\nthree\r\n4\r\nfive");
}

#[test]
fn several_calls_are_shown_previewed_undone_and_redone_as_one() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("a", "0\n");
    let ids = [write(&project, "a", "1\n"), write(&project, "b", "new\n"), write(&project, "a", "2\n")];
    let (net, all_new) = ("--- a/a\n+++ b/a\n@@ -1 +1 @@\n-0\n+2\n", project.tree());
    assert_eq!(project.run(&["diff", &ids[0], &ids[2]]).ok().stdout, net);
    assert!(project.run(&["undo", "--last", "2", "--dry-run"]).ok().stdout.contains("-2\n+1\n"));
    assert_eq!(project.tree(), all_new);

    project.write("b", "a person's\n");
    project.run(&["undo", "--since", "1h"]).fails(1, r#""b" has been changed"#);
    assert_eq!(project.read("a").unwrap(), "2\n");
    project.write("b", "new\n");
    project.run(&["undo", "--since", "2999-01-01"]).fails(1, "no changes");
    project.run(&["undo", "--since", "1h"]).ok();
    assert_eq!((project.read("a").unwrap(), project.read("b")), ("0\n".into(), None));

    assert!(project.run(&["redo", "--dry-run"]).ok().stdout.starts_with(net));
    project.run(&["redo"]).ok();
    assert!(project.tree() == all_new && project.log(&[]).iter().all(|call| call["undone"] == false));
    project.run(&["redo"]).fails(1, "nothing to redo");
}

#[test]
fn two_projects_in_one_workspace_keep_their_own_undo() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("../other/tools/probe.wasm", component("probe"));
    let other = |args: &[&str]| project.run(&[&["--project", "../other", "--workspace", "."], args].concat());
    other(&["allow", "probe", "--write", ".", "--yes"]).ok();
    write(&project, "ours", "");
    other(&["call", "probe", r#"{"steps": [["write", "theirs", ""]]}"#]).ok();

    assert_eq!(project.log(&[]).len(), 1);
    assert!(project.run(&["undo", "--dry-run"]).ok().stdout.contains("ours"));
    project.run(&["log", "--purge"]).ok();
    project.run(&["undo"]).fails(1, "no changes");
    other(&["undo"]).ok();
    assert_eq!(project.tree().into_keys().collect::<Vec<_>>(), ["ours"]);
}

#[test]
fn old_contents_of_an_idle_or_deleted_workspace_go_after_thirty_days() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("a", "OLD CONTENT");
    write(&project, "a", "new");
    let (data, elsewhere) = (project.home().join("data"), project.outside.path().join("elsewhere"));
    fs::create_dir(&elsewhere).unwrap();
    fs::remove_dir_all(&project.dir).unwrap();
    let is_kept_after = |days: u64| {
        for path in tree(&data).keys() {
            let time = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
            fs::File::open(data.join(path)).unwrap().set_modified(time).unwrap();
        }
        finish(project.program(BINARY).current_dir(&elsewhere).arg("list"), "").ok();
        ["OLD CONTENT", "durationMicros"].map(|text| tree(&data).values().any(|content| content.contains(text)))
    };
    assert_eq!([is_kept_after(29), is_kept_after(31)], [[true; 2], [false; 2]]);
}
