//! Granted commands.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::*;

impl Fixture {
    pub fn script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(self.dir.join(path), PermissionsExt::from_mode(0o755)).unwrap();
    }
}

fn with_script(rule: &str, body: &str) -> Fixture {
    let project = Fixture::probe(&["--run", rule, "--confirm", "never"]);
    project.script("job.sh", body);
    project
}

fn run(project: &Fixture, request: Value) -> Value {
    project.answers(json!([["run", request]]))[0].take()
}

#[test]
fn a_command_gets_its_slots_as_plain_arguments_in_the_workspace() {
    let mut project = with_script(
        "./job.sh --mode={mode:a|b} {note:text}",
        r#"printf '%s|' "$PWD" "$@" "$HOST_SECRET"; echo oh >&2; exit 3"#,
    );
    project.env.push(("HOST_SECRET", "visible".into()));
    let note = "x; $(touch pwned) *";
    let expected =
        json!({ "status": 3, "stdout": format!("{}|--mode=a|{note}||", project.dir.display()), "stderr": "oh\n" });
    assert_eq!(run(&project, json!({ "name": "job", "slots": { "mode": "a", "note": note } })), expected);
    assert_eq!(run(&project, json!({ "argv": ["./job.sh", "--mode=a", note] })), expected);
    assert_eq!(
        project.log(&[])[0]["sent"],
        json!([{ "type": "command", "name": "job", "slots": { "mode": "a", "note": note }, "status": 3 }])
    );

    for (request, reason) in [
        (json!({ "name": "other" }), "not granted"),
        (json!({ "argv": ["sh", "--mode=a", "x"] }), "not granted"),
        (json!({ "argv": ["./job.sh", "--mode=a", "x", "extra"] }), "not granted"),
        (json!({ "name": "job", "slots": { "mode": "c", "note": "x" } }), "must be one of a, b"),
        (json!({ "name": "job", "slots": { "mode": "a", "note": "--force" } }), "not starting with -"),
        (json!({ "name": "job", "slots": { "mode": "a" } }), "needs a value"),
    ] {
        let outcome = project.steps(json!([["run", request]]));
        assert!(
            outcome["refusals"][0]["reason"].as_str().unwrap().contains(reason) && outcome.get("sent").is_none(),
            "{outcome}"
        );
    }
}

#[test]
fn a_path_slot_stays_inside_the_workspace_and_off_hidden_files() {
    let project = Fixture::probe(&["--run", "cat {file:path}", "--confirm", "never"]);
    project.write("a", "open");
    project.write(".env", "SECRET");
    project.link("out", "..");
    project.link("innocent", ".env");
    let cat = |file: &str| run(&project, json!({ "name": "cat", "slots": { "file": file } }));
    assert_eq!(cat("a")["stdout"], "open");
    project.allow("probe", &["--run", "around=cat {file:path}nv"]);
    assert!(run(&project, json!({ "name": "around", "slots": { "file": ".e" } })).as_str().unwrap().contains("hidden"));
    ["../x", "/etc/hostname", "out/x", ".env", "innocent"]
        .iter()
        .for_each(|file| assert!(cat(file).as_str().unwrap().contains("refused"), "{file}"));
}

#[test]
fn each_call_is_confirmed_unless_a_person_waives_it() {
    let project = Fixture::new(&["deploy_run"]);
    project.script("deploy.sh", r#"echo "$1" >> deployed"#);
    let shown = project.allow("deploy_run", &["--run", "deploy=./deploy.sh {target:staging|prod}"]).stderr;
    assert!(shown.contains("outside the sandbox") && shown.contains("outside the transaction"), "{shown}");
    let call = ["call", "deploy_run", "target=prod"];

    project.run(&call).fails(1, "a person must confirm each call");
    assert_eq!(project.run_on_terminal(&call, "n\n").status, 1);
    project.run(&[&call[..], &["--dry-run"]].concat()).fails(1, "a dry run runs no commands");
    project.write("toolcell.toml", project.read("toolcell.toml").unwrap() + "confirm = 'never'\n");
    project.run(&call).fails(1, "a person must confirm each call");
    assert_eq!(project.read("deployed"), None);

    assert!(project.run_on_terminal(&call, "n\ny\n").ok().stdout.contains(r#"target = "prod""#));
    project.run(&["call", "deploy_run", "target=staging", "--yes"]).ok();
    project.allow("deploy_run", &["--confirm", "never"]);
    project.run(&call).ok();
    assert_eq!(project.read("deployed").unwrap(), "prod\nstaging\nprod\n");
}

#[test]
fn the_whole_process_group_ends_with_the_call() {
    let is_running = |project: &Fixture| is_running(&project.read("pid").unwrap());
    let leaves = with_script("./job.sh", "sleep 600 & echo $! > pid");
    assert_eq!(run(&leaves, json!({ "name": "job" }))["status"], 0);
    eventually("the child was gone", || !is_running(&leaves));

    let hangs = with_script("./job.sh", "sleep 600 & echo $! > pid; wait");
    hangs.allow("probe", &["--limit", "timeout_seconds=2"]);
    assert_fails(&hangs.steps(json!([["run", { "name": "job" }]])), "limit", "had already sent:\\n- command job");
    eventually("the child was gone", || !is_running(&hangs));

    assert_fails(
        &with_script("./job.sh", "yes").steps(json!([["run", { "name": "job" }]])),
        "limit",
        "printed too much",
    );
}

#[test]
fn a_granted_script_is_read_only_to_every_tool() {
    let project = with_script("sh bin/job.sh", "");
    project.link("bin/job.sh", "../job.sh");
    project.allow("probe", &["--run", "./not-yet.sh"]);
    project.allow("probe", &["--run", "stage=sh stages/{to:test|prod}.sh", "--run", "chain=sh chain.sh"]);
    project.link("chain.sh", "current/run.sh");
    project.link("current", "releases/1");
    project.write("releases/1/run.sh", "");
    project.add("writer", component("probe"));
    project.allow("writer", &["--write", ".", "--write", "job.sh"]);
    let attempt = |step: Value| project.call("writer", json!({ "steps": [step] }));
    for step in [
        json!(["write", "job.sh", "x"]),
        json!(["remove", "bin/job.sh"]),
        json!(["rename", "bin", "b"]),
        json!(["write", "not-yet.sh", "x"]),
    ] {
        assert_fails(&attempt(step), "denied", "a granted command runs it");
    }
    for folder in ["stages", "current"] {
        let steps = json!([
            ["remove", folder],
            ["mkdir", folder],
            ["write", format!("{folder}/prod.sh"), "x"],
            ["write", format!("{folder}/run.sh"), "x"]
        ]);
        assert_fails(&project.call("writer", json!({ "steps": steps })), "denied", "a granted command runs it");
    }
    value(attempt(json!(["write", "bin/other.sh", "x"])));
    project.run(&["revoke", "probe"]).ok();
    value(attempt(json!(["write", "job.sh", "x"])));
}

#[test]
fn a_call_that_ran_a_command_is_never_retried() {
    let project = with_script("./job.sh", "echo ran >> runs");
    project.allow("probe", &["--limit", "retries=3"]);
    assert_fails(
        &project.steps(json!([["run", { "name": "job" }], ["fail", "x", "y"]])),
        "tool",
        "command job (exit status 0)",
    );
    assert_eq!(project.read("runs").unwrap(), "ran\n");
}

#[test]
fn every_descendant_ends_with_the_call_and_with_toolcell_and_the_history_has_the_command() {
    // Each leaves the command's process group in another way.
    let script = r#"step='echo $$ >> pids; exec sleep 600'
        setsid sh -c "$step" &
        (setsid sh -c "$step" &)
        timeout 600 sh -c "$step""#;
    for is_killed in [false, true] {
        let project = with_script("./job.sh {target:word}", script);
        let mut client = project.serve();
        let steps = json!([["run", { "name": "job", "slots": { "target": "prod" } }]]);
        let id = client.begin("tools/call", json!({ "name": "probe", "arguments": { "steps": steps } }));
        let pids = || project.read("pids").unwrap_or_default();
        eventually("all three run", || pids().lines().filter(|pid| is_running(pid)).count() == 3);
        if is_killed {
            client.child.kill().unwrap()
        } else {
            client.cancel(id)
        }
        eventually("all three have ended", || !pids().lines().any(is_running));

        eventually("the call is recorded", || project.log(&[])[0]["unfinished"] == is_killed);
        let calls = project.log(&[]);
        assert_eq!((calls.len(), &calls[0]["sent"][0]["slots"]), (1, &json!({ "target": "prod" })));
    }
}

#[test]
fn a_missing_program_is_named_and_not_listed_as_run() {
    let outcome =
        Fixture::probe(&["--run", "./gone.sh", "--confirm", "never"]).steps(json!([["run", { "name": "gone" }]]));
    assert!(
        outcome["value"][0].as_str().unwrap().contains("cannot start \"./gone.sh\"") && outcome.get("sent").is_none()
    );
}
