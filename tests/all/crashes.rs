//! Real kills and real refusals by the system, in the middle of a commit.

use std::fs;
use std::io::Write;

use serde_json::json;

use crate::support::*;

const FILES: usize = 300;

#[test]
fn after_a_kill_the_next_process_finds_all_old_or_all_new() {
    let project = Fixture::probe(&["--write", "."]);
    let has_drafts = || project.tree().keys().any(|path| path.contains(".toolcell-"));
    let mut interrupted = 0;
    for round in 0..12 {
        (0..FILES).for_each(|index| project.write(&format!("d/{index}"), "old"));
        let mut child = project.program(BINARY).args(["call", "probe", "-"]).spawn().unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(json!({ "steps": [["write-many", "d", FILES, "new"]] }).to_string().as_bytes())
            .unwrap();
        // Kill it on the first draft, or once the renames have reached some file.
        let is_due = || match round % 4 {
            0 => fs::read_dir(project.dir.join("d")).unwrap().count() > FILES,
            other => project.read(["d/0", "d/200", "d/99"][other - 1]).as_deref() == Some("new"),
        };
        while !is_due() && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        interrupted += usize::from(has_drafts());

        let changes = project.log(&["--changed", "-n", "1"]);
        let contents: std::collections::HashSet<_> =
            (0..FILES).map(|index| project.read(&format!("d/{index}")).unwrap()).collect();
        assert!(contents.len() == 1 && !has_drafts(), "round {round}: {contents:?}");
        if contents.contains("new") {
            project.run(&["undo", changes[0]["id"].as_str().unwrap()]).ok();
            assert_eq!(project.read("d/0").unwrap(), "old");
        }
    }
    assert!(interrupted > 0, "no kill landed inside a commit");
}

/// A cap on file size fails a write as a full disk does, and needs no privileges.
#[test]
fn a_write_that_the_system_cuts_short_changes_nothing() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("a", "old");
    let before = project.tree();
    let script = r#"trap '' XFSZ; ulimit -f 1024; exec "$0" call probe - --json"#;
    let input = json!({ "steps": [["write", "a", "new"], ["write-zeros", "big", 2 << 20]] }).to_string();
    assert_fails(
        &finish(project.program("sh").args(["-c", script, BINARY]), input).json(),
        "limit",
        "No file was changed",
    );
    assert_eq!(project.tree(), before);
    project.answers(json!([["write", "a", "new"]]));
}

#[test]
fn a_folder_that_may_not_be_written_undoes_the_rest() {
    let project = Fixture::with_own_cache();
    project.add("probe", component("probe"));
    ["a/file", "locked/file", "z/file"].iter().for_each(|path| project.write(path, "old"));
    let run = project.as_ordinary_user();
    run(&["allow", "probe", "--write", ".", "--yes"]).ok();

    finish(project.program("chmod").args(["555", "locked"]), "").ok();
    let before = project.tree();
    let input =
        json!({ "steps": [["write", "a/file", "new"], ["remove", "locked/file"], ["remove", "z/file"]] }).to_string();
    assert_fails(&run(&["call", "probe", &input, "--json"]).json(), "denied", "locked/file");
    assert_eq!(project.tree(), before);
    finish(project.program("chmod").args(["755", "locked"]), "").ok();
    run(&["call", "probe", &input]).ok();
}

#[test]
fn the_state_directory_may_be_on_another_file_system() {
    let mut project = Fixture::new(&["probe"]);
    let home = tempfile::tempdir_in("/dev/shm").unwrap();
    std::os::unix::fs::symlink(project.home().join("cache"), home.path().join("cache")).unwrap();
    project.env.push(("TOOLCELL_HOME", home.path().display().to_string()));
    project.allow("probe", &["--write", "."]);
    project.write("a", "old");
    project.answers(json!([["rename", "a", "b"]]));
    project.run(&["undo"]).ok();
    assert_eq!((project.read("a").as_deref(), project.read("b")), (Some("old"), None));
}
