//! Config and environment from `toolcell.toml`.

use serde_json::json;

use crate::support::mcp::{answers, assert_error};
use crate::support::*;

fn configurable() -> Fixture {
    let project = Fixture::new(&["greet"]);
    let schema = json!({ "type": "object", "additionalProperties": false, "properties": { "level": { "type": "integer", "default": 1 }, "name": { "type": "string" } } });
    project.add("probe", probe(json!({ "manifest": { "configSchema": schema } })));
    project
}

#[test]
fn config_gets_defaults_reloads_and_when_bad_takes_out_only_its_tool() {
    let project = configurable();
    project.run(&["list"]).ok();
    let mut client = project.serve();
    assert_eq!(answers(&client.steps(json!([["config"]]))), json!([{ "level": 1 }]));
    project.write("toolcell.toml", "[tools.probe]\nconfig = { name = 'é' }\nenv = { MODE = 'fast' }\n");
    let seen = answers(&client.steps(json!([["config"], ["env"]])));
    assert_eq!((&seen[0], &seen[1]["MODE"]), (&json!({ "name": "é", "level": 1 }), &json!("fast")));

    assert_eq!(client.names(), ["greet", "probe"]);
    project.write("toolcell.toml", "[tools.probe.config]\nlevel = 'high'\n");
    client.message("notifications/tools/list_changed");
    assert_error(
        &client.steps(json!([])),
        "denied",
        r#"in [tools.probe.config], `level` must be an integer, not "high""#,
    );
    assert_eq!(client.names(), ["greet"]);
    assert_eq!(client.call("greet", json!({ "name": "x" }))["isError"], false);
    assert!(project.run(&["list"]).ok().stderr.contains("`level` must be an integer"));
}

#[test]
fn for_a_tool_that_can_act_the_approval_covers_its_config_and_environment() {
    let project = configurable();
    let can_write = || project.steps(json!([["write", "a", "x"]]))["ok"] == true;
    project.write("toolcell.toml", "[tools.probe.config]\nname = 'from the clone'\n");
    project.run(&["allow", "probe", "--write", ".", "--yes"]).fails(1, "are not as you approved them");
    assert!(!can_write());
    project.allow("probe", &["--config", "name=mine"]);
    assert!(can_write());

    let approved = project.read("toolcell.toml").unwrap();
    for edited in [
        approved.replace("mine", "theirs"),
        format!("{approved}\n[tools.probe.env]\nURL = 'theirs'\n"),
        approved.replace("name = \"mine\"", ""),
    ] {
        project.write("toolcell.toml", &edited);
        assert!(!can_write(), "{edited}");
        let shown = project.run_on_terminal(&["allow", "probe"], "y\n").ok().stdout;
        assert!(
            can_write()
                && shown.contains(if edited.contains("theirs") { "theirs" } else { "will no longer have the config" }),
            "{shown}"
        );
    }
}
