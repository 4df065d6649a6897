//! A yes never widens a choice that the team or the person has made.

use serde_json::json;

use crate::support::*;

fn wants_everything(description: &str) -> Vec<u8> {
    probe(json!({ "manifest": { "needs": { "write": ["."] } }, "description": description }))
}

fn with_teams_choice() -> Fixture {
    let project = Fixture::new(&[]);
    project.add("probe", wants_everything("First."));
    project.allow("probe", &["--write", "requests", "--read", "docs"]);
    project
}

#[test]
fn a_teammate_is_offered_the_teams_grants_and_the_rest_takes_a_second_yes() {
    let lead = with_teams_choice();
    for (typed, expected) in [("y\n\n", json!(["requests"])), ("y\ny\n", json!(["requests", "."]))] {
        let teammate = lead.teammates_copy();
        let shown = teammate.run_on_terminal(&["allow", "probe"], typed).ok().stdout;
        assert!(shown.contains("which this does not grant"), "{shown}");
        assert_eq!(teammate.granted("probe")["write"], expected);
        teammate.run(&["revoke", "probe"]).ok();
        assert_eq!(
            (teammate.granted("probe"), teammate.read("toolcell.toml")),
            (json!({}), lead.read("toolcell.toml"))
        );
    }
}

#[test]
fn after_new_bytes_the_offer_is_what_it_had_even_after_a_no() {
    let project = with_teams_choice();
    project.add("probe", wants_everything("Second."));
    project.write("toolcell.toml", "[tools.probe]\nwrite = ['.']\n");
    assert_eq!(project.run_on_terminal(&["allow", "probe"], "n\n").status, 1);
    project.run_on_terminal(&["allow", "probe"], "y\n\n").ok();
    assert_eq!(project.granted("probe"), json!({ "read": ["docs"], "write": ["requests"] }));
}

#[test]
fn a_refusal_is_granted_by_itself_unless_it_is_protected_wide_or_private() {
    let project = Fixture::probe(&["--read", "docs"]);
    let settings = project.read("toolcell.toml");
    for path in ["notes/a.txt", "notes/b.txt", ".env", "*"] {
        project.write(path, "open");
    }
    let web = web::Web::plain();
    project.steps(json!([["read", ".env"], ["read", "*"], ["list", "."], ["http", { "url": web.url("/") }]]));
    assert!(project.run(&["allow", "probe"]).ok().stderr.contains("asks for nothing more"));

    project.steps(json!([["read", "notes/a.txt"], ["read", "notes/b.txt"]]));
    assert!(project.run(&["allow"]).ok().stderr.contains("No tool is waiting"));
    project.run_on_terminal(&["allow", "probe"], "y\nn\n").ok();
    assert_eq!(project.granted("probe"), json!({ "read": ["docs", "notes/a.txt"] }));
    assert_eq!(project.read("toolcell.toml"), settings);
    assert!(project.run(&["allow", "probe"]).ok().stderr.contains("asks for nothing more"), "a no is remembered");
}

#[test]
fn one_grant_can_be_taken_back_and_a_request_declined() {
    let project = with_teams_choice();
    let is_asking = || project.run(&["list"]).ok().stdout.contains("(asks)");
    project.run(&["revoke", "probe", "--write", "elsewhere"]).fails(1, "nothing was revoked");
    project.run(&["revoke", "probe", "--write", "./requests/"]).ok();
    assert_eq!((project.granted("probe"), is_asking()), (json!({ "read": ["docs"] }), false));
    assert!(project.read("toolcell.toml").unwrap().contains("requests"));

    project.allow("probe", &["--read", "src"]);
    project.run(&["revoke", "probe", "--read", "docs", "--shared"]).ok();
    let settings = project.read("toolcell.toml").unwrap();
    assert!(!settings.contains("docs") && settings.contains("src"), "{settings}");

    project.run(&["revoke", "probe"]).ok();
    assert!(is_asking());
    project.run(&["allow", "probe", "--decline"]).ok();
    project.steps(json!([["read", "src/a"]]));
    assert_eq!((project.granted("probe"), is_asking(), project.pending().len()), (json!({}), false, 0));
}

#[test]
fn a_grant_that_the_file_has_narrowed_can_be_taken_back_too() {
    let project = Fixture::probe(&["--read", "."]);
    project.write("toolcell.toml", "[tools.probe]\nread = ['docs', 'src']\n");
    project.run(&["revoke", "probe", "--read", "docs"]).ok();
    assert_eq!(project.granted("probe"), json!({ "read": ["src"] }));
}

#[test]
fn six_tools_take_two_commands_and_one_question_in_a_clone() {
    let names = ["edit_file", "list_files", "read_file", "replace_in_files", "repo_search", "write_file"];
    let lead = Fixture::new(&[]);
    let sources = names.map(|name| format!("vendor/{name}.wasm"));
    for (name, source) in names.iter().zip(&sources) {
        lead.write(source, component(name));
    }
    let added = lead.run_on_terminal(&[&["add"][..], &sources.each_ref().map(String::as_str)].concat(), "y\n").ok();
    let allowed = lead.run_on_terminal(&["allow"], "y\n").ok();
    assert_eq!([added, allowed].map(|ran| ran.stdout.matches("[y/N]").count()), [1, 1]);

    let clone = lead.teammates_copy();
    std::fs::remove_dir_all(clone.dir.join("tools")).unwrap();
    assert!(clone.run(&["list"]).ok().stderr.contains("Run `toolcell sync`, and then `toolcell allow`"));
    clone.run(&["allow", "--digest"]).fails(1, "toolcell sync");
    clone.run(&["sync"]).ok();
    clone.run(&["allow"]).fails(1, "no terminal");
    assert_eq!(clone.run_on_terminal(&["allow"], "y\n").ok().stdout.matches("[y/N]").count(), 1);
    assert_eq!(names.map(|name| clone.granted(name)), names.map(|name| lead.granted(name)));
    assert_eq!(clone.read("toolcell.toml"), lead.read("toolcell.toml"));
    value(clone.call("write_file", json!({ "path": "a", "content": "b" })));
}

#[test]
fn a_digest_approves_exactly_its_review_on_any_machine() {
    let lead = with_teams_choice();
    lead.add("read_file", component("read_file"));
    let digest = lead.run(&["allow", "--digest"]).ok().stdout;
    let accept = ["allow", "--accept", digest.trim()];

    let machine = lead.teammates_copy();
    machine.run(&accept).ok();
    assert_eq!(
        (machine.granted("probe"), machine.granted("read_file")),
        (lead.granted("probe"), json!({ "read": ["."] }))
    );
    assert_eq!(machine.read("toolcell.toml"), lead.read("toolcell.toml"));

    for (path, content) in [
        ("toolcell.toml", b"[tools.probe]\nwrite = ['.']\n".to_vec()),
        ("tools/probe.wasm", wants_everything("Second.")),
    ] {
        let changed = lead.teammates_copy();
        changed.write(path, content);
        changed.run(&accept).fails(1, "another digest");
        assert_eq!(changed.granted("read_file"), json!({}));
    }
}

#[test]
fn taking_the_teams_last_grant_back_leaves_nothing_to_offer() {
    let lead = with_teams_choice();
    lead.run(&["revoke", "probe", "--shared"]).ok();
    let teammate = lead.teammates_copy();
    assert!(teammate.run(&["allow"]).ok().stderr.contains("No tool is waiting"));
    teammate.run(&["allow", "--accept", lead.run(&["allow", "--digest"]).ok().stdout.trim()]).ok();
    assert_eq!(teammate.granted("probe"), json!({}));
    assert!(teammate.run_on_terminal(&["allow", "probe"], "y\n").ok().stdout.contains("more than was chosen"));
    assert_eq!(teammate.read("toolcell.toml"), lead.read("toolcell.toml"));
}

#[test]
fn a_revoked_grant_comes_back_with_no_new_one_and_with_no_new_bytes() {
    let project = with_teams_choice();
    project.run(&["revoke", "probe", "--write", "requests", "--read", "docs"]).ok();
    project.add("probe", wants_everything("Second."));
    assert!(project.run(&["allow"]).ok().stderr.contains("No tool is waiting"));
    project.write("toolcell.toml", "[tools.probe]\nwrite = ['requests', 'new']\n");
    project.run_on_terminal(&["allow"], "y\n").ok();
    assert_eq!(project.granted("probe"), json!({ "write": ["new"] }));
}

#[test]
fn what_a_grant_still_covers_is_said() {
    let project = Fixture::probe(&["--read", "src", "--read", "src/lib"]);
    assert!(project.run(&["revoke", "probe", "--read", "src/lib"]).ok().stderr.contains("may still read src,"));
    project.write("docs/a", "");
    project.steps(json!([["list", "docs"]]));
    project.run(&["allow", "probe"]).fails(1, "docs is a folder, so this covers everything below it");
}
