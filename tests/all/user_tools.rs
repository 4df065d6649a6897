//! The tools that a person has in every project.

use serde_json::json;

use crate::support::*;

fn with_user_tool() -> (Fixture, Fixture) {
    let first = Fixture::new(&[]);
    let needs = json!({ "read": ["docs"], "net": ["example.com"], "secrets": ["KEY"] });
    first.write("../probe.wasm", probe(json!({ "manifest": { "needs": needs } })));
    first.run(&["add", "--user", "../probe.wasm", "--yes"]).ok();
    first.run_with_input(&["secret", "set", "--user", "KEY", "--host", "example.com"], "the-value").ok();
    let second = first.at("../second");
    (first, second)
}

#[test]
fn its_network_is_approved_once_and_its_paths_for_each_project() {
    let (first, second) = with_user_tool();
    assert_eq!(second.granted("probe"), json!({}));
    first.run_on_terminal(&["allow", "probe"], "y\n").ok();
    assert_eq!(first.granted("probe")["read"], json!(["docs"]));
    assert_eq!(second.granted("probe"), json!({ "net": ["example.com"], "secrets": ["KEY"] }));
    assert_eq!(second.answers(json!([["env"]]))[0]["KEY"], "toolcell-secret-KEY-placeholder");

    second.run_on_terminal(&["allow"], "y\n").ok();
    assert_eq!(second.granted("probe"), first.granted("probe"));
    assert_eq!((first.read("toolcell.toml"), second.read("toolcell.toml")), (None, None));

    second.run(&["revoke", "probe"]).ok();
    assert_eq!(first.granted("probe"), json!({}));
    first.run(&["remove", "probe"]).fails(1, "remove --user");
    first.run(&["remove", "--user", "probe"]).ok();
    assert_fails(&second.steps(json!([])), "unknown_tool", "no tool");
}

#[test]
fn a_project_can_neither_stand_in_for_it_nor_steer_it() {
    let (first, second) = with_user_tool();
    first.allow("probe", &["--net", "example.com", "--config", "level=1"]);
    second.add("probe", component("greet"));
    second.add("probe_more", component("greet"));
    second.write("toolcell.toml", "[tools.probe]\nread = ['.']\nconfig = { level = 2 }\nenv = { A = 'b' }\n");
    let answers = second.answers(json!([["config"], ["env"]]));
    assert_eq!((&answers[0], answers[1].get("A")), (&json!({ "level": 1 }), None));

    let listed = second.run(&["list"]).ok();
    assert!(
        listed.stderr.contains("tools/probe.wasm: it is not used") && listed.stdout.contains("probe_more"),
        "{listed:?}"
    );
    first.run(&["add", "../probe.wasm", "--yes"]).fails(1, "in every project");
}

#[test]
fn a_repository_with_no_tools_of_its_own_is_one_project() {
    let (first, second) = with_user_tool();
    second.git(&["init", "-q"]);
    second.allow("probe", &["--read", "docs"]);
    assert_eq!((second.at("sub").granted("probe"), first.granted("probe")), (json!({ "read": ["docs"] }), json!({})));
}
