//! A machine or a client that lets toolcell down. `crashes.rs` has the faults within a commit.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Child;

use serde_json::{Value, json};

use crate::support::mcp::{answers, assert_error, text};
use crate::support::web::Web;
use crate::support::*;

/// The files below toolcell's home whose names contain `part`.
fn stored(project: &Fixture, part: &str) -> Vec<PathBuf> {
    let paths = tree(&project.home()).into_keys().map(|path| project.home().join(path));
    paths.filter(|path| path.is_file() && path.file_name().unwrap().to_string_lossy().contains(part)).collect()
}

#[test]
fn with_a_read_only_cache_known_tools_run_and_a_new_one_says_why_not() {
    let project = Fixture::with_own_cache();
    project.add("known", text_component(""));
    let run = project.as_ordinary_user();
    run(&["list"]).ok();
    project.add("new", text_component("(type (list u8))"));
    let chmod =
        |mode| finish(project.program("chmod").args([mode, "../home/cache", "../home/cache/compiled"]), "").ok();
    chmod("500");
    run(&["call", "known"]).ok();
    run(&["call", "new"]).fails(1, "make the cache writable");
    assert!(run(&["doctor"]).stdout.contains("cannot be written"));
    chmod("700");
    run(&["call", "new"]).ok();
}

/// A cap on file size fails a write as a full disk does, and needs no privileges.
#[test]
fn with_a_full_disk_nothing_stored_is_lost_and_nothing_new_is_granted() {
    let project = Fixture::with_own_cache();
    project.add("probe", component("probe"));
    project.allow("probe", &["--write", "a"]);
    project.run_with_input(&["secret", "set", "KEY", "--host", "a.example"], "the-value").ok();
    project.answers(json!([["write", "a", "old"]]));
    project.add("new", text_component(""));
    let kept = || (project.read("toolcell.toml"), tree(&project.dir), tree(&project.home().join("data/projects")));
    let before = kept();
    let write = json!({ "steps": [["write", "a", "new"]] }).to_string();
    for (args, saying) in [
        (&["allow", "probe", "--read", ".", "--yes"][..], "cannot write"),
        (&["secret", "set", "KEY", "--host", "b.example"], "cannot write"),
        (&["call", "probe", &write], "No file was changed"),
        (&["undo"], "No file was changed"),
        (&["call", "new"], "with free space"),
    ] {
        let script = r#"trap '' XFSZ; ulimit -f 0; exec "$0" "$@""#;
        finish(project.program("sh").args(["-c", script, BINARY]).args(args), "another-value").fails(1, saying);
        assert!(kept() == before, "{args:?}");
    }
    assert_eq!(value(project.call("new", json!({}))), 1);
    project.run(&["undo"]).ok();
}

#[test]
fn damaged_approvals_or_secrets_stop_every_call_and_are_never_overwritten() {
    let project = Fixture::probe(&["--read", "."]);
    project.run_with_input(&["secret", "set", "KEY", "--host", "a.example"], "the-value").ok();
    for part in ["approvals", "secrets"] {
        let path = &stored(&project, part)[0];
        let whole = fs::read(path).unwrap();
        for (damaged, saying) in
            [(&whole[..whole.len() / 2], "is damaged"), (b"", "is damaged"), (br#"{"version":9}"#, "newer")]
        {
            fs::write(path, damaged).unwrap();
            assert_fails(&project.steps(json!([])), "denied", saying);
            project.run(&["allow", "probe", "--write", ".", "--yes"]).fails(1, saying);
            assert!(project.run(&["doctor"]).stdout.contains(saying));
            assert_eq!(fs::read(path).unwrap(), damaged);
        }
        fs::write(path, whole).unwrap();
        project.answers(json!([["list", "."]]));
    }
}

#[test]
fn a_cache_full_of_garbage_is_made_again_and_approvals_stand() {
    let project = Fixture::with_own_cache();
    project.add("probe", component("probe"));
    project.allow("probe", &["--write", "."]);
    let compiled = project.home().join("cache/compiled");
    let damages: [fn(Vec<u8>) -> Vec<u8>; 2] =
        [|bytes| bytes[..bytes.len() / 2].into(), |bytes| bytes.into_iter().rev().collect()];
    for damage in damages {
        for path in fs::read_dir(&compiled).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
            fs::write(&path, damage(fs::read(&path).unwrap())).unwrap();
        }
        assert_eq!(project.answers(json!([["write", "a", "x"], ["read", "a"]]))[1], "x");
    }
}

#[test]
fn processes_that_start_at_once_in_an_empty_home_all_work() {
    let project = Fixture::with_own_cache();
    fs::remove_dir(project.home()).unwrap();
    project.add("greet", component("greet"));
    let start = |_| project.program(BINARY).args(["call", "greet", "name=you"]).spawn().unwrap();
    for child in (0..12).map(start).collect::<Vec<_>>() {
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.stdout.as_slice(), output.stderr.as_slice()),
            (&b"Hello, you!\n"[..], &b""[..]),
            "{output:?}"
        );
    }
    assert_eq!((project.log(&[]).len(), stored(&project, ".cwasm").len()), (12, 1));
}

fn send_call(server: &mut Child, id: u64, steps: &Value) {
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}, "progressToken": id });
    let params = json!({ "name": "probe", "arguments": { "steps": steps }, "_meta": meta });
    let line = json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params });
    writeln!(server.stdin.as_mut().unwrap(), "{line}").unwrap();
}

#[test]
fn a_call_is_answered_after_the_input_ends_and_cancelled_once_its_client_has_gone() {
    for has_gone in [false, true] {
        let web = Web::plain();
        let project = Fixture::probe(&["--write", ".", "--net", &web.host]);
        let mut server = project.program(BINARY).arg("serve").spawn().unwrap();
        send_call(
            &mut server,
            1,
            &json!([["write", "a", "x"], ["progress", 1], ["http", { "url": web.url("/gate") }]]),
        );
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().contains("progress"));
        drop(server.stdin.take());
        if has_gone {
            drop(lines);
        } else {
            web.open_gate();
            assert!(lines.next().unwrap().unwrap().contains("created a"));
        }
        server.wait().unwrap();
        assert_eq!((project.read("a").is_none(), project.log(&[])[0]["error"] == "cancelled"), (has_gone, has_gone));
    }
}

#[test]
fn a_server_whose_output_is_closed_ends_and_one_whose_errors_are_closed_goes_on() {
    let project = Fixture::probe(&[]);
    let mut server = project.program(BINARY).arg("serve").spawn().unwrap();
    drop(server.stdout.take());
    send_call(&mut server, 1, &json!([]));
    eventually("the server ended", || server.try_wait().unwrap().is_some());

    let mut client = project.serve();
    assert_eq!(client.names(), ["probe"]);
    project.add("broken", "to be reported on standard error, which the client has closed");
    project.add("greet", component("greet"));
    client.message("notifications/tools/list_changed");
}

#[test]
fn a_client_that_does_not_read_is_not_read_from() {
    let project = Fixture::probe(&[]);
    let mut server = project.program(BINARY).arg("serve").spawn().unwrap();
    let calls = || project.log(&["-n", "99"]).len();
    // Each of these is a tenth of what may wait to be sent.
    for id in 1..=12 {
        send_call(&mut server, id, &json!([["return-long", 3_000_000]]));
        eventually("it was called", || calls() == id as usize);
    }
    (13..=20).for_each(|id| send_call(&mut server, id, &json!([])));
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert!(calls() < 20);
    assert_eq!(BufReader::new(server.stdout.take().unwrap()).lines().take(20).count(), 20);
    server.kill().and_then(|()| server.wait()).unwrap();
}

#[test]
fn a_request_that_cannot_be_read_is_answered_by_its_id() {
    let project = Fixture::probe(&[]);
    let mut client = project.serve();
    let long = format!("\"{}\"", "x".repeat(17 << 20));
    let cases = [
        (r#""\ud83d""#.into(), -32700),
        ("1e999".into(), -32700),
        ("[".repeat(200) + &"]".repeat(200), -32700),
        (long, -32600),
    ];
    for (argument, code) in cases {
        let rest = format!(
            r#""jsonrpc":"2.0","method":"tools/call","params":{{"name":"probe","arguments":{{"a":{argument}}}}}"#
        );
        for (id, line) in [(901, format!(r#"{{"id":901,{rest}}}"#)), (902, format!(r#"{{{rest},"id":902}}"#))] {
            client.send_line(&line);
            assert_eq!(client.response(id)["error"]["code"], code, "{line:.100}");
        }
    }
    assert_eq!(client.request("tools/call", json!([1]))["error"]["code"], -32600);
    assert_eq!(answers(&client.steps(json!([["count"]]))), json!([0]));
    assert_error(&client.call("probe", json!({ "a": "x".repeat(15 << 20) })), "limit", "input_kib");
}

#[test]
fn a_server_lets_go_of_tools_that_were_removed() {
    let project = Fixture::new(&[]);
    let mut client = project.serve();
    for round in 0..30 {
        let name = format!("tool{round}");
        project.add(&name, text_component(""));
        assert_eq!(text(&client.call(&name, json!({}))), "1");
        fs::remove_file(project.dir.join(format!("tools/{name}.wasm"))).unwrap();
    }
    let open = fs::read_dir(format!("/proc/{}/fd", client.child.id())).unwrap();
    let code = open.filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
    let held = code.filter(|path| path.extension().is_some_and(|extension| extension == "cwasm")).count();
    assert!((1..=6).contains(&held), "{held}");
}
