//! The library, as an embedder uses it.

use serde_json::json;
use toolcell::{Call, CancellationToken, ErrorKind, Grant, Operator, Options};

use crate::support::*;

pub fn options(project: &Fixture) -> Options {
    Options::new(&project.dir).home(project.home()).compiler(BINARY)
}

#[tokio::test]
async fn an_embedder_lists_grants_and_calls() {
    let fixture = Fixture::new(&["read_file"]);
    fixture.write("a.txt", "open");
    let project = options(&fixture).open().unwrap();
    assert_eq!(project.list().await.tools[0].tool.name, "read_file");
    let read = || project.call(Call::new("read_file", json!({ "path": "a.txt" })));
    assert_eq!(read().await.result.unwrap_err().kind, ErrorKind::Denied);

    let operator = Operator::new(&project);
    let review = operator.review("read_file", Some(vec![Grant::Read(".".parse().unwrap())])).await.unwrap();
    operator.approve(&review).unwrap();
    assert_eq!(read().await.result, Ok(json!("open")));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_ends_when_it_is_cancelled_or_dropped() {
    let fixture = Fixture::probe(&["--limit", "concurrency=1", "--limit", "timeout_seconds=3600"]);
    let project = options(&fixture).open().unwrap();
    let endless = |started: CancellationToken| {
        Call::new("probe", json!({ "steps": [["progress", 1], ["loop"]] })).on_progress(move |_| started.cancel())
    };

    let token = CancellationToken::new();
    assert_eq!(
        project.call(endless(token.clone()).cancelled_by(token)).await.result.unwrap_err().kind,
        ErrorKind::Cancelled
    );

    let started = CancellationToken::new();
    tokio::select! {
        _ = project.call(endless(started.clone())) => unreachable!("it loops for good"),
        () = async { started.cancelled().await; tokio::time::sleep(std::time::Duration::from_millis(50)).await } => {}
    }
    // With one call allowed at a time, this runs only if the dropped one has stopped.
    assert_eq!(project.call(Call::new("probe", json!({ "steps": [] }))).await.result, Ok(json!([])));
}

#[tokio::test]
async fn listing_cached_tools_needs_no_compiler_and_runs_no_guest_code() {
    let fixture = Fixture::with_own_cache();
    fixture.add("one", text_component(""));
    let without_compiler = || Options::new(&fixture.dir).home(fixture.home()).open().unwrap();
    assert!(without_compiler().list().await.problems[0].message.contains("serve_as_compiler"));

    // Only the compiler process describes a tool, so with none, the description is the cached one.
    options(&fixture).open().unwrap().list().await;
    assert_eq!(without_compiler().list().await.tools[0].tool.definition.description, r#"{"type":"object"}"#);
}
