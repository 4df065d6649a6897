//! Who can grant what, and for how long it holds.

use serde_json::json;

use crate::support::mcp::{answers, assert_error};
use crate::support::web::Web;
use crate::support::*;

fn can_read(project: &Fixture, path: &str) -> bool {
    project.write(path, "open");
    project.answers(json!([["read", path]]))[0] == "open"
}

#[test]
fn a_cloned_settings_file_widens_nothing_until_a_person_agrees() {
    let project = Fixture::probe(&[]);
    project.write("toolcell.toml", "[tools.probe]\nread = ['docs']\n[tools.probe.limits]\nmemory_mib = 400\n");
    assert!(!can_read(&project, "docs/a"));
    assert_fails(&project.steps(json!([["allocate", 300]])), "limit", "memory_mib = 256");

    project.run(&["allow", "probe", "--yes"]).fails(2, "only what flags spell out");
    project.run_with_input(&["allow", "probe"], "y\n").fails(1, "no terminal");
    project.allow("probe", &["--read", "src"]);
    assert_eq!((can_read(&project, "src/a"), can_read(&project, "docs/a")), (true, false));
    assert_eq!(project.run_on_terminal(&["allow", "probe"], "n\nn\n").status, 1);
    assert!(!can_read(&project, "docs/a"));

    let shown = project.run_on_terminal(&["allow", "probe"], "y\n").ok().stdout;
    for expected in ["read docs", "memory_mib = 400", "refused to:", r#"read "docs/a": not granted"#] {
        assert!(shown.contains(expected), "{shown}");
    }
    assert!(can_read(&project, "docs/a"));
    project.answers(json!([["allocate", 300]]));
}

#[test]
fn a_tools_needs_are_only_a_request() {
    let project = Fixture::new(&[]);
    project.add("probe", probe(json!({ "manifest": { "needs": { "read": [".", ".env"] }, "timeoutSeconds": 90 } })));
    let limit = || project.run(&["inspect", "probe", "--json"]).ok().json()["limits"]["timeout_seconds"].clone();
    assert_eq!((can_read(&project, "a"), limit()), (false, json!(30)));
    project.run_on_terminal(&["allow", "probe"], "y\n").ok();
    assert_eq!((can_read(&project, "a"), can_read(&project, ".env"), limit()), (true, false, json!(90)));
}

#[test]
fn narrowing_by_hand_applies_at_once_and_widening_does_not() {
    let project = Fixture::probe(&["--read", "src"]);
    project.write("toolcell.toml", "[tools.probe]\nread = ['src/lib']\nlimits = { memory_mib = 8 }\n");
    assert_eq!((can_read(&project, "src/lib/a"), can_read(&project, "src/a")), (true, false));
    assert_fails(&project.steps(json!([["allocate", 10]])), "limit", "memory_mib = 8");
    project.write("toolcell.toml", "[tools.probe]\nread = ['.']\n");
    assert_eq!((can_read(&project, "src/a"), can_read(&project, "a")), (true, false));
    std::fs::remove_file(project.dir.join("toolcell.toml")).unwrap();
    assert!(!can_read(&project, "src/a"));
}

#[test]
fn an_approval_is_for_these_bytes_this_project_and_this_workspace() {
    let project = Fixture::probe(&["--read", "."]);
    assert!(can_read(&project, "sub/a"));
    let read =
        |flags: &[&str]| value(project.call_with("probe", json!({ "steps": [["stat", "a"]] }), flags))[0].clone();
    assert_eq!(read(&["--workspace", "sub"]), "error: PermissionDenied");
    project.write("sub/tools/probe.wasm", component("probe"));
    project.write("sub/toolcell.toml", project.read("toolcell.toml").unwrap());
    assert_eq!(read(&["--project", "sub", "--workspace", "."]), "error: PermissionDenied");

    project.add(
        "probe",
        probe(json!({ "description": "Now does more.", "manifest": { "needs": { "net": ["example.com"] } } })),
    );
    assert!(!can_read(&project, "sub/a"));
    let shown = project.run(&["allow", "probe"]).stderr;
    for expected in [
        "approval has lapsed",
        "its description was: Does as it is told.",
        "it now asks to send requests to example.com",
    ] {
        assert!(shown.contains(expected), "{shown}");
    }
    project.allow("probe", &["--read", "other"]);
    assert!(!can_read(&project, "sub/a"));
}

#[test]
fn revoking_reaches_a_running_server_at_the_next_admission_request_or_commit() {
    let web = Web::plain();
    let project = Fixture::probe(&["--write", ".", "--net", &web.host]);
    let mut client = project.serve();
    assert_eq!(answers(&client.steps(json!([["write", "a", "one"]]))), json!([null]));
    let gate = json!(["http", { "url": web.url("/gate") }]);
    let writing = client.begin_until_progress("probe", json!([["progress", 1], ["write", "a", "two"], gate]));
    let requesting =
        client.begin_until_progress("probe", json!([["progress", 1], gate, ["http", { "url": web.url("/after") }]]));
    eventually("both calls were waiting", || web.requests().len() == 2);

    project.run(&["revoke", "probe"]).ok();
    web.open_gate();
    assert_error(&client.response(writing)["result"], "denied", r#"write "a": not granted"#);
    assert_eq!(answers(&client.response(requesting)["result"])[2], "error: ErrorCode::HttpRequestDenied");
    assert_eq!(answers(&client.steps(json!([["read", "a"]]))), json!(["error: PermissionDenied"]));
    assert_eq!((project.read("a").as_deref(), web.requests().len()), (Some("one"), 2));
    project.run(&["revoke", "porbe"]).fails(1, "nothing was revoked");
}

#[test]
fn edits_keep_comments_and_line_ends() {
    let project = Fixture::probe(&[]);
    let original = "# ours\n\n[tools.probe] # the probe\n# why docs\nread = [\"docs\"] # just docs\n\n[tools.probe.config]\nlevel = 1 # low\n";
    project.write("toolcell.toml", format!("\u{feff}{}", original.replace('\n', "\r\n")));
    project.allow("probe", &["--read", "src", "--config", "level=2"]);
    let expected = original.replace(r#"["docs"]"#, r#"["docs", "src"]"#).replace("level = 1", "level = 2");
    assert_eq!(project.read("toolcell.toml").unwrap(), expected.replace('\n', "\r\n"));

    project.run(&["revoke", "probe", "--shared"]).ok();
    let revoked = project.read("toolcell.toml").unwrap();
    assert!(
        revoked.contains("read = []")
            && ["# ours", "# the probe", "# why docs", "# just docs", "level = 2 # low"]
                .iter()
                .all(|kept| revoked.contains(kept)),
        "{revoked}"
    );
}

#[test]
fn a_bad_settings_file_is_named_by_line_and_stops_every_call() {
    let project = Fixture::probe(&["--read", "."]);
    let deep =
        format!("[tools.probe.config]\nk = {}1{}", format!("{{ {}a = ", "a.".repeat(30)).repeat(70), "}".repeat(70));
    for (text, expected) in [
        (deep.as_str(), "toolcell.toml:2: this is nested over"),
        ("[tools]\nprobe = [['.']]\n", "toolcell.toml:2: \"probe\" must be a table"),
        ("[tools.probe]\n\nraed = ['.']\n", "toolcell.toml:3: unknown field `raed`"),
        ("[tool.probe]\n", "toolcell.toml:1: unknown field `tool`"),
        ("[tools.probe]\nread = ['../up']\n", "toolcell.toml:2: \"../up\" is not inside the workspace"),
        ("[tools.probe.limits]\nmemory = 1\n", "toolcell.toml:2: unknown limit"),
        ("[tools.probe.limits]\ntimeout_seconds = 0\n", "timeout_seconds must be from 1 to 86400"),
        ("\n[tools.probe\n", "toolcell.toml:2:"),
        ("\nversion = 2\n", "toolcell.toml:2: this toolcell reads only `version = 1`"),
    ] {
        project.write("toolcell.toml", text);
        project.run(&["call", "probe"]).fails(1, expected);
        project.run(&["allow", "probe", "--read", "x", "--yes"]).fails(1, expected);
        assert!(project.run(&["list"]).ok().stderr.contains(expected));
        assert_eq!(project.read("toolcell.toml").unwrap(), text);
    }
}

#[test]
fn a_settings_file_that_links_out_of_the_project_is_neither_read_nor_written() {
    let project = Fixture::probe(&[]);
    let victim = project.outside.path().join("profile");
    std::fs::write(&victim, "# mine\n").unwrap();
    project.link("toolcell.toml", &victim);
    project.run(&["allow", "probe", "--read", ".", "--yes"]).fails(1, "leaves the project");
    assert_eq!(std::fs::read_to_string(victim).unwrap(), "# mine\n");
}

#[test]
fn several_processes_granting_at_once_lose_nothing() {
    let project = Fixture::probe(&[]);
    let folders: Vec<String> = (0..8).map(|index| format!("d{index}")).collect();
    std::thread::scope(|scope| {
        folders.iter().for_each(|folder| drop(scope.spawn(|| project.allow("probe", &["--read", folder]))))
    });
    assert!(folders.iter().all(|folder| can_read(&project, &format!("{folder}/a"))));
}

#[test]
fn an_approved_restriction_outlasts_an_edit_of_the_file() {
    let project = Fixture::probe(&["--write", ".", "--confirm", "diff", "--limit", "memory_mib=8"]);
    let attempt =
        || [json!([["write", "a", "x"]]), json!([["allocate", 10]])].map(|steps| project.steps(steps)["ok"] == true);
    for looser in ["", "confirm = 'call'", "confirm = 'never'\nlimits = { memory_mib = 64 }"] {
        project.write("toolcell.toml", format!("[tools.probe]\nwrite = ['.']\n{looser}\n"));
        assert_eq!(attempt(), [false, false], "{looser}");
    }
    let loosest = project.read("toolcell.toml").unwrap();
    project.add("probe", probe(json!({ "description": "Other bytes." })));
    project.write("toolcell.toml", "[tools.probe]\nwrite = ['.']\n");
    project.run_on_terminal(&["allow", "probe"], "y\n").ok();
    assert_eq!(attempt(), [false, false], "it outlasts the bytes too");
    project.write("toolcell.toml", loosest);
    project.run_on_terminal(&["allow", "probe"], "y\n").ok();
    assert_eq!(attempt(), [true, true]);
}

#[test]
fn a_revocation_reaches_a_commit_that_waits_for_its_turn() {
    let project = Fixture::probe(&["--write", "."]);
    let (mut client, held) = (project.serve(), std::fs::File::open(&project.dir).unwrap());
    held.lock().unwrap();
    let id = client.begin_until_progress("probe", json!([["write", "a", "x"], ["progress", 1]]));
    project.run(&["revoke", "probe"]).ok();
    drop(held);
    assert_error(&client.response(id)["result"], "denied", "not granted");
    assert_eq!(project.read("a"), None);
}

#[test]
fn a_person_is_told_what_a_grant_or_a_table_will_not_do() {
    let project = Fixture::probe(&[]);
    for (path, remark) in
        [("toolcell.toml", "grants nothing"), (".env*", "stays protected"), (".env", "normally hidden")]
    {
        assert!(project.allow("probe", &["--write", path]).stderr.contains(remark), "{path}");
    }
    assert!(!project.allow("probe", &["--write", "."]).stderr.contains("Note"));
    project.write("toolcell.toml", "[tools.prob]\nconfirm = 'call'\n[tools.to_come]\n");
    assert_eq!(
        project.run(&["list", "--json"]).json()["problems"],
        json!([{ "file": "toolcell.toml", "message": "[tools.prob] is for no tool here; did you mean probe?" }])
    );
}

#[test]
fn approving_what_the_file_asks_for_leaves_it_as_it_is_and_a_date_is_text() {
    let project = Fixture::probe(&[]);
    let text = "[tools.probe]\nwrite = ['.']\n\n# ours\n[tools.probe.config.db]\nsince = 2024-01-02 # a date\n";
    project.write("toolcell.toml", text);
    project.run_on_terminal(&["allow", "probe"], "y\n").ok();
    assert_eq!(project.read("toolcell.toml").unwrap(), text);
    assert_eq!(project.answers(json!([["config"], ["write", "a", ""]]))[0], json!({ "db": { "since": "2024-01-02" } }));
}
