//! Real kills and real refusals by the system, in the middle of a commit.

use std::fs;
use std::io::Write;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process};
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

/// Starts a large commit, and sends `signal` once some files are new and others still old.
fn interrupt_commit(project: &Fixture, flags: &[&str], folder: &str, signal: Signal) -> Child {
    let inner = project.dir.join(flags.last().unwrap_or(&".")).join(folder);
    let is_new = |index: usize| fs::read_to_string(inner.join(index.to_string())).is_ok_and(|text| text == "new");
    fs::create_dir_all(&inner).unwrap();
    for _ in 0..50 {
        (0..1000).for_each(|index| fs::write(inner.join(index.to_string()), "old").unwrap());
        let input = json!({ "steps": [["write-many", folder, 1000, "new"]] }).to_string();
        let mut child = project.program(BINARY).args(flags).args(["call", "probe", &input]).spawn().unwrap();
        while !is_new(0) && child.try_wait().unwrap().is_none() {}
        let _ = kill_process(Pid::from_child(&child), Signal::STOP);
        std::thread::sleep(std::time::Duration::from_millis(50));
        if is_new(0) && !is_new(999) {
            kill_process(Pid::from_child(&child), signal).unwrap();
            return child;
        }
        let _ = kill_process(Pid::from_child(&child), Signal::CONT);
        child.wait().unwrap();
    }
    panic!("no signal landed inside a commit");
}

#[test]
fn after_a_kill_a_subfolder_a_parent_or_the_renamed_folder_is_all_old_too() {
    for (killed_in, folder, is_renamed, next_in) in [
        (".", "d", false, "d"),
        ("d", ".", false, "."),
        (".", "d", true, "."),
        (".", "d", true, "d"),
        ("d", ".", true, "."),
    ] {
        let mut project = Fixture::new(&["probe"]);
        project.write("d/0", "");
        project.allow("probe", &["--workspace", killed_in, "--write", "."]);
        interrupt_commit(&project, &["--workspace", killed_in], folder, Signal::KILL).wait().unwrap();
        if is_renamed {
            let renamed = project.dir.with_file_name("renamed");
            fs::rename(std::mem::replace(&mut project.dir, renamed), &project.dir).unwrap();
        }
        project.run(&["--workspace", next_in, "doctor"]);
        let contents: Vec<String> = tree(&project.dir.join("d")).into_values().collect();
        assert!(
            contents.len() == 1000 && contents.iter().all(|content| content.ends_with("old")),
            "{killed_in} {next_in}"
        );
    }
}

#[test]
fn a_stopped_commit_holds_up_only_the_workspaces_that_it_overlaps() {
    let project = Fixture::probe(&["--write", "."]);
    for folder in ["d", "beside"] {
        project.write(&format!("{folder}/0"), "");
        project.allow("probe", &["--workspace", folder, "--write", "."]);
    }
    let mut stopped = interrupt_commit(&project, &["--workspace", "d"], ".", Signal::STOP);
    let write = json!({ "steps": [["write", "a", "x"]] });
    value(project.call_with("probe", write.clone(), &["--workspace", "beside"]));
    project.run(&["--workspace", "d", "secret", "list"]).ok();

    let mut above = project.serve();
    let id = above.begin("tools/call", json!({ "name": "probe", "arguments": write }));
    above.tools();
    std::thread::sleep(std::time::Duration::from_millis(200));
    assert_eq!(project.read("a"), None);
    kill_process(Pid::from_child(&stopped), Signal::CONT).unwrap();
    assert!(stopped.wait().unwrap().success());
    assert_eq!(above.response(id)["result"]["isError"], false);
}

#[test]
#[ignore = "tests/disks/run mounts a disk for it, and runs it"]
fn on_a_disk_that_is_really_full_no_command_dies_and_nothing_is_lost() {
    let mut project = Fixture::new(&["probe"]);
    let home = tempfile::tempdir_in(std::env::var_os("TOOLCELL_SMALL_DISK").unwrap()).unwrap();
    std::os::unix::fs::symlink(project.home().join("cache"), home.path().join("cache")).unwrap();
    project.env.push(("TOOLCELL_HOME", home.path().display().to_string()));
    project.allow("probe", &["--write", "."]);
    project.answers(json!([["write", "a", "first"]]));
    let mut filler = fs::File::create(home.path().join("filler")).unwrap();
    while filler.write_all(&[1; 1024]).and_then(|()| filler.sync_data()).is_ok() {}

    // Each step leaves a little more room, so that the disk fills up at another point of the work.
    for _ in 0..40 {
        assert_eq!(project.answers(json!([["read", "a"]])), json!(["first"]));
        for command in ["log", "diff", "list", "doctor"] {
            let ran = project.run(&[command]);
            assert!(matches!(ran.status, 0 | 1), "{command}: {ran:?}");
        }
        filler.set_len(filler.metadata().unwrap().len() - 1024).unwrap();
    }
    filler.set_len(0).unwrap();
    project.run(&["undo"]).ok();
    assert_eq!(project.read("a"), None);
}
