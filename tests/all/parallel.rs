//! Calls that change the same file at the same time.

use serde_json::{Value, json};

use crate::support::mcp::{Client, answers, assert_error};
use crate::support::web::Web;
use crate::support::*;

#[test]
fn parallel_edits_of_one_file_all_land_from_one_process_or_eight() {
    let project = Fixture::new(&["edit_file"]);
    project.allow("edit_file", &["--write", "."]);
    let lines = |word: &str| (0..40).map(|line| format!("{word} {line};\n")).collect::<String>();
    for processes in [1, 8] {
        project.write("a.txt", lines("old"));
        let mut clients: Vec<Client> = (0..processes).map(|_| project.serve()).collect();
        let edit =
            |line: usize| json!({ "path": "a.txt", "old": format!("old {line};"), "new": format!("new {line};") });
        let calls: Vec<u64> = (0..40)
            .map(|line| {
                clients[line % processes].begin("tools/call", json!({ "name": "edit_file", "arguments": edit(line) }))
            })
            .collect();
        for (line, id) in calls.into_iter().enumerate() {
            let result = clients[line % processes].response(id)["result"].take();
            assert_eq!(result["isError"], false, "{result}");
        }
        assert_eq!(project.read("a.txt").unwrap(), lines("new"));
    }
}

#[test]
fn fifty_parallel_increments_in_several_processes_each_count_once() {
    let project = Fixture::probe(&["--write", "."]);
    project.write("count", "0");
    let mut clients: Vec<_> = (0..5).map(|_| project.serve()).collect();
    let request = json!({ "name": "probe", "arguments": { "steps": [["increment", "count"]] } });
    let calls: Vec<_> =
        (0..50).map(|index| (index % 5, clients[index % 5].begin("tools/call", request.clone()))).collect();
    let mut counts: Vec<u64> = calls
        .into_iter()
        .map(|(client, id)| answers(&clients[client].response(id)["result"])[0].as_u64().unwrap())
        .collect();
    counts.sort_unstable();
    assert_eq!((counts, project.read("count").unwrap()), ((1..=50).collect(), "50".into()));
}

/// The probe takes `first`, waits in a request while `meddle` acts, and ends. Also gives how often it ran.
fn race(flags: &[&str], method: &str, first: Value, meddle: impl Fn(&Fixture)) -> (Fixture, Value, usize) {
    let web = Web::plain();
    let project = Fixture::probe(&[&["--write", ".", "--net", &web.host], flags].concat());
    project.add("rival", component("probe"));
    project.allow("rival", &["--write", "."]);
    project.write("count", "0");
    project.write("dir/a", "");
    let mut client = project.serve();
    let steps = json!([first, ["http", { "method": method, "url": web.url("/gate") }]]);
    if flags.contains(&"call") {
        client.steps(steps.clone());
        project.answer("y\n");
    }
    let id = client.begin("tools/call", json!({ "name": "probe", "arguments": { "steps": steps } }));
    eventually("the call waits", || !web.requests().is_empty());
    meddle(&project);
    web.open_gate();
    let result = client.response(id)["result"].take();
    (project, result, web.requests().len())
}

fn rival(steps: Value) -> impl Fn(&Fixture) {
    move |project| drop(value(project.call("rival", json!({ "steps": steps }))))
}

#[test]
fn only_a_call_that_lost_to_another_call_and_did_nothing_outside_runs_again() {
    let increment = || json!(["increment", "count"]);
    let person = |project: &Fixture| project.write("count", "10");
    let (project, result, runs) = race(&[], "GET", increment(), rival(json!([increment()])));
    assert_eq!((&answers(&result)[0], project.read("count").unwrap(), runs), (&json!(2), "2".into(), 2));

    let rival = rival(json!([increment()]));
    type Meddling<'a> = &'a dyn Fn(&Fixture);
    let meddlings: [(&str, Meddling<'_>); 4] = [
        ("POST", &rival),
        ("GET", &person),
        ("GET", &|project| {
            person(project);
            rival(project);
        }),
        ("GET", &|project| {
            rival(project);
            person(project);
        }),
    ];
    for (method, meddle) in meddlings {
        let (_, result, runs) = race(&[], method, increment(), meddle);
        assert_error(&result, "conflict", "count");
        assert_eq!(runs, 1);
    }
}

#[test]
fn a_folder_that_another_call_filled_or_removed_is_a_loss_too() {
    let (project, result, _) = race(&[], "GET", json!(["remove-tree", "dir"]), rival(json!([["write", "dir/b", ""]])));
    assert!(result["isError"] == false && !project.dir.join("dir").exists(), "{result}");
    let (_, result, _) = race(&[], "GET", json!(["write", "dir/b", ""]), rival(json!([["remove-tree", "dir"]])));
    assert_eq!(answers(&result)[0], "error: NotFound");
}

#[test]
fn a_call_that_has_asked_never_runs_again() {
    let (project, result, runs) =
        race(&["--confirm", "call"], "GET", json!(["increment", "count"]), rival(json!([["increment", "count"]])));
    assert_error(&result, "conflict", "count");
    assert_eq!((project.read("count").unwrap(), runs), ("1".into(), 1));
}

#[test]
fn retries_cover_a_conflict_that_is_found_at_the_commit() {
    for (retries, expected) in [("retries=0", "10"), ("retries=1", "11")] {
        let project = Fixture::probe(&["--write", ".", "--limit", retries]);
        project.write("count", "0");
        // With the workspace locked, the call gets as far as its commit and waits there.
        let lock = std::fs::File::open(&project.dir).unwrap();
        lock.lock().unwrap();
        let mut client = project.serve();
        let id =
            client.begin("tools/call", json!({ "name": "probe", "arguments": { "steps": [["increment", "count"]] } }));
        eventually("the commit waits", || project.home().join("data/changes").exists());
        project.write("count", "10");
        drop(lock);
        client.response(id);
        assert_eq!(project.read("count").unwrap(), expected);
    }
}
