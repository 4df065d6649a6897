//! The official MCP clients, searching a real source tree through a dropped-in tool.

use std::path::Path;

use serde_json::json;

use crate::support::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each client script prints what it saw as JSON.
fn check(program: &Path, script: &str, era: &str, version: &str, stream: &str) {
    assert!(
        Path::new(ROOT).join("tests/clients/node_modules").exists(),
        "the clients are not installed; run scripts/test"
    );
    let project = Fixture::new(&["greet", "repo_search", "github_issues"]);
    let workspace = format!("{ROOT}/host");
    project.allow("repo_search", &["--read", ".", "--workspace", &workspace]);
    project.run(&["list"]).ok();
    let server = [BINARY, "serve", "--workspace", &workspace];
    let mut seen =
        finish(project.program(program).arg(format!("{ROOT}/tests/clients/{script}")).arg(era).args(server), "")
            .ok()
            .json();

    assert!(seen["search"].take().as_str().unwrap().starts_with("lib.rs:"), "{seen:#}");
    assert!(seen["failure"].take().as_str().unwrap().contains("`name` is missing"));
    let expected = json!({
        "version": version, "tools": ["github_issues", "greet", "repo_search"], "greeting": "Hello, world!", "search": null, "failure": null,
        // Non-blocking streams are the fast path: the blocking one leaves the flag alone.
        "stdin": [stream, "non-blocking"], "stdout": [stream, "non-blocking"],
    });
    assert_eq!(seen, expected);
}

#[test]
fn the_typescript_client_works_in_both_eras_over_sockets() {
    check(Path::new("node"), "client.mjs", "legacy", "2025-11-25", "socket");
    check(Path::new("node"), "client.mjs", "modern", "2026-07-28", "socket");
}

#[test]
fn the_python_client_works_in_both_eras_over_pipes() {
    let python = Path::new(ROOT).join(".venv/bin/python");
    check(&python, "client.py", "legacy", "2025-11-25", "pipe");
    check(&python, "client.py", "modern", "2026-07-28", "pipe");
}
