//! `toolcell doctor`

use serde_json::json;

use crate::support::*;

/// The findings other than `ok`, each on a line.
fn concerns(project: &Fixture) -> (i32, Vec<String>) {
    let ran = project.run(&["doctor", "--json"]);
    let findings = ran.json()["findings"].as_array().unwrap().clone();
    let line = |finding: &serde_json::Value| {
        ["level", "subject", "message"].map(|key| finding[key].as_str().unwrap()).join(" ")
    };
    (ran.status, findings.iter().filter(|finding| finding["level"] != "ok").map(line).collect())
}

#[test]
fn a_healthy_project_has_no_findings() {
    let mut project = Fixture::probe(&["--run", "ls", "--read", "."]);
    project.env.extend(
        ["HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"].map(|name| (name, project.outside.path().display().to_string())),
    );
    for client in ["claude-code", "codex", "gemini"] {
        assert!(project.run(&["connect", client]).ok().stderr.contains("trust this folder"));
    }
    assert_eq!(concerns(&project).1.iter().filter(|line| line.contains("trust this folder")).count(), 3);

    let dir = project.dir.to_str().unwrap();
    project.write("../.claude.json", json!({ "projects": { dir: { "hasTrustDialogAccepted": true } } }).to_string());
    project.write("../config.toml", format!("[projects.'{dir}']\ntrust_level = 'trusted'\n"));
    project.write("../.gemini/trustedFolders.json", json!({ dir: "TRUST_FOLDER" }).to_string());
    assert_eq!(concerns(&project), (0, Vec::new()));
    assert!(project.run(&["doctor"]).ok().stdout.contains("it starts this server"));
}

#[test]
fn each_problem_comes_with_its_remedy() {
    let mut project = Fixture::new(&["greet", "read_file"]);
    project.add("probe", probe(json!({ "manifest": { "prerequisites": ["gone"] } })));
    project.allow("probe", &["--secret", "KEY", "--run", "./missing.sh"]);
    project.allow("greet", &["--read", "."]);
    project.add("greet", component("bare"));
    project.add("empty", "");
    project.write(
        "toolcell.toml",
        project.read("toolcell.toml").unwrap() + &format!("[pins.away]\nsha256 = '{:064}'\n", 0),
    );
    project.run(&["new", "unbuilt", "--lang", "ts"]).ok();
    project.write("tools/half/tool.yml", "description: x");
    project.write(".mcp.json", r#"{"mcpServers": {"toolcell": {"command": "/old/toolcell"}}}"#);
    project.env.push(("PATH", "/nowhere".into()));

    let (status, found) = concerns(&project);
    let expected = [
        ("problem tools/empty.wasm", "copy or build it again"),
        ("problem tools/away.wasm", "`toolcell sync`"),
        ("problem greet", "lapsed; review that with `toolcell allow greet`"),
        ("problem probe", "`toolcell secret set KEY --host HOST`"),
        ("problem probe", "its command missing is missing; install it"),
        ("problem probe", "only after gone"),
        ("note read_file", "`toolcell allow read_file`"),
        ("problem tools/half", "it needs `handler: FILE:FUNCTION`"),
        ("note tools/unbuilt", "`toolcell build unbuilt`"),
        ("problem TypeScript", "install Node.js 20"),
        ("note claude-code", "`toolcell connect claude-code`"),
        ("note claude-code", "trust this folder"),
    ];
    let agrees = |(line, (start, remedy)): (&String, (&str, &str))| line.starts_with(start) && line.contains(remedy);
    assert!(status == 1 && found.len() == expected.len() && found.iter().zip(expected).all(agrees), "{found:#?}");
    assert!(project.read("tools/unbuilt.wasm").is_none());

    project.env.push(("TOOLCELL_HOME", "inside".into()));
    assert!(concerns(&project).1[0].contains("choose a directory outside both"));
}

#[test]
fn grants_that_are_gone_or_lead_nowhere_are_noted() {
    let mut project = Fixture::new(&["read_file"]);
    let assert_noted = |project: &Fixture, saying: &str| {
        assert!(
            matches!(&concerns(project), (0, found) if found.len() == 1 && found[0].contains(saying)),
            "{:?}",
            concerns(project)
        );
    };
    project.allow("read_file", &["--read", "scr"]);
    assert_noted(&project, "granted \"scr\", which does not exist");
    let moved = project.dir.with_file_name("moved");
    std::fs::rename(std::mem::replace(&mut project.dir, moved.clone()), moved).unwrap();
    assert!(concerns(&project).1[0].contains("my projéct, `toolcell list` in a terminal"));
    project.run_on_terminal(&["list"], "n\n").ok();
    assert_noted(&project, "after a clone or a move");
    project.write("toolcell.toml", "");
    assert_noted(&project, "toolcell.toml lists none");
    project.allow("read_file", &["--read", "."]);
    project.write("toolcell.toml", project.read("toolcell.toml").unwrap() + "[tools.other]\n");
    assert_noted(&project, "has a table for it, but it is missing");
}
