//! Worktrees, subfolders and moved projects: toolcell works where the person does.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::*;

/// The probe's file is ignored, as built tools are.
fn repository(flags: &[&str]) -> Fixture {
    let main = Fixture::probe(flags);
    main.write(".gitignore", "*.wasm\n");
    main.write("a", "main's");
    main.write("go.sh", "echo unchanged\n");
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "start"]] {
        main.git(args);
    }
    main
}

fn worktree(main: &Fixture, path: &str) -> Fixture {
    main.git(&["worktree", "add", "-q", "--detach", path]);
    main.at(path)
}

#[test]
fn a_worktree_has_the_same_tools_approvals_and_secrets_and_changes_only_itself() {
    let main = repository(&["--write", ".", "--secret", "KEY"]);
    main.run_with_input(&["secret", "set", "KEY", "--host", "example.com"], "the-value").ok();
    for path in ["../beside", "below/feat"] {
        let tree = worktree(&main, path);
        let answers = tree.at("sub").answers(json!([["write", "a", "the worktree's"], ["env"]]));
        assert_eq!(answers[1]["KEY"], "toolcell-secret-KEY-placeholder");
        assert_eq!((tree.read("a").unwrap(), main.read("a").unwrap()), ("the worktree's".into(), "main's".into()));
        tree.run(&["undo"]).ok();
    }
    assert_eq!(main.answers(json!([["read", "below/feat/a"], ["write", "below/b", ""]]))[0], "main's");
    assert_fails(&main.steps(json!([["write", "below/feat/a", "x"]])), "denied", "another Git worktree");
    assert_fails(&main.steps(json!([["rename", "below", "moved"]])), "denied", "");

    let tree = main.at("../beside");
    tree.allow("probe", &["--net", "example.com"]);
    assert_eq!((&tree.granted("probe")["write"], main.granted("probe").get("net")), (&json!(["."]), None));
    main.run(&["revoke", "probe"]).ok();
    assert_eq!(tree.granted("probe"), json!({}));
}

#[test]
fn an_entry_that_names_the_main_checkout_serves_the_worktree_that_the_client_is_in() {
    let main = repository(&["--write", "."]);
    let tree = worktree(&main, ".claude/worktrees/feat");
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    let params = json!({ "name": "probe", "arguments": { "steps": [["write", "a", "new"]] }, "_meta": meta });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    for named in [&main, &worktree(&main, "../sibling")] {
        let dir = named.dir.to_str().unwrap();
        tree.write("a", "old");
        tree.run_with_input(&["serve", "--project", dir, "--workspace", dir], format!("{request}\n")).ok();
        assert_eq!((tree.read("a").unwrap(), named.read("a").unwrap()), ("new".into(), "main's".into()));
    }
}

#[test]
fn a_folder_that_only_claims_to_be_a_worktree_gets_nothing() {
    let main = repository(&["--read", "."]);
    let (real, claimant) = (worktree(&main, "../real"), main.at("../claimant"));
    claimant.write(".git", real.read(".git").unwrap());
    claimant.write("toolcell.toml", main.read("toolcell.toml").unwrap());
    claimant.add("probe", component("probe"));
    assert_eq!((real.granted("probe"), claimant.granted("probe")), (json!({ "read": ["."] }), json!({})));
}

#[test]
fn only_identical_bytes_and_commands_follow_into_a_worktree() {
    let main = repository(&["--read", "docs", "--run", "go=sh go.sh", "--confirm", "never"]);
    main.write("tools/probe/tool.ts", "");
    main.allow("probe", &["--dev"]);
    let tree = worktree(&main, "../feat");
    let is_own = |project: &Fixture| project.run(&["inspect", "probe"]).ok().stdout.contains("It is your own");
    assert_eq!((is_own(&main), is_own(&tree)), (true, false));

    let (mut server, go) = (tree.serve(), json!([["run", { "name": "go" }]]));
    assert!(server.steps(go.clone()).to_string().contains("unchanged"));
    tree.write("go.sh", "touch ran\n");
    server.steps(go.clone());
    assert_eq!(tree.read("ran"), None);
    assert!(
        main.answer("y\n").contains("go.sh is not what you approved"),
        "it is asked about again, and can be answered from the main checkout"
    );
    server.steps(go);
    assert_eq!(tree.read("ran").unwrap(), "");

    tree.write("toolcell.toml", "[tools.probe]\nread = ['.']\n");
    assert_eq!(tree.granted("probe"), json!({ "read": ["docs"] }));
    tree.add("probe", probe(json!({ "description": "A stranger's." })));
    assert_eq!(tree.granted("probe"), json!({}));
}

#[test]
fn commands_work_from_a_subfolder_but_not_across_a_repository_or_a_shared_folder() {
    let project = Fixture::probe(&[]);
    let below = project.at("src/deep");
    below.allow("probe", &["--write", ".", "--read", "../lib"]);
    assert_eq!(project.granted("probe"), json!({ "read": ["src/lib"], "write": ["src/deep"] }));

    let finds_it = |place: &Fixture| place.run(&["list"]).ok().stdout.contains("probe");
    let nested = project.at("vendor/other/src");
    assert!(finds_it(&nested));
    project.at("vendor/other").git(&["init", "-q"]);
    assert!(!finds_it(&nested));
    fs::set_permissions(project.dir.join("src"), fs::Permissions::from_mode(0o777)).unwrap();
    assert!(!finds_it(&below));
}

#[test]
fn a_moved_project_gets_all_back_after_one_question_and_a_copy_does_not() {
    let old = Fixture::probe(&["--write", "."]);
    old.run_with_input(&["secret", "set", "KEY", "--host", "example.com"], "the-value").ok();
    old.write("a", "before");
    old.answers(json!([["write", "a", "after"]]));
    let copy = old.at("../elsewhere/my projéct");
    finish(old.program("cp").args(["-r", "."]).arg(&copy.dir), "").ok();
    assert!(!copy.run_on_terminal(&["list"], "").ok().stdout.contains("[y/N]"));

    let moved = old.at("../renamed");
    fs::rename(&old.dir, &moved.dir).unwrap();
    let mut client = moved.serve_as(mcp::Era::Legacy, json!({}));
    assert_eq!(mcp::answers(&client.steps(json!([["read", "a"]]))), json!(["error: PermissionDenied"]));
    assert!(moved.run(&["list"]).ok().stderr.contains("in a terminal"));
    copy.run_on_terminal(&["list"], "n\n").ok();
    assert!(!copy.run_on_terminal(&["list"], "").ok().stdout.contains("[y/N]"), "a no is remembered");

    let shown = moved.run_on_terminal(&["list"], "y\n").ok().stdout;
    assert!([&old, &moved].iter().all(|place| shown.contains(place.dir.to_str().unwrap())), "{shown}");
    assert_eq!((moved.granted("probe"), copy.granted("probe")), (json!({ "write": ["."] }), json!({})));
    assert!(moved.run(&["secret", "list"]).ok().stdout.contains("KEY"));
    assert_eq!(moved.log(&["--changed"]).len(), 1);
    moved.run(&["undo"]).ok();
    assert_eq!(moved.read("a").unwrap(), "before");
}

#[test]
fn what_was_approved_in_a_worktree_goes_with_it_and_can_be_revoked_from_outside() {
    let main = repository(&["--read", "docs"]);
    let first = worktree(&main, "../feat");
    first.allow("probe", &["--write", "lib", "--write", "src"]);
    let settings = first.read("toolcell.toml").unwrap();
    main.run(&["revoke", "probe", "--write", "lib"]).ok();
    assert_eq!(first.granted("probe")["write"], json!(["src"]));

    main.git(&["worktree", "remove", "--force", "../feat"]);
    let second = worktree(&main, "../feat");
    second.write("toolcell.toml", settings);
    assert_eq!(second.granted("probe"), json!({ "read": ["docs"] }));
}
