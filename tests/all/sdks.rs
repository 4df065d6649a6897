//! One table of cases, which the same tool must meet in Rust, TypeScript and Python.

use std::fs;
use std::net::TcpListener;

use serde_json::json;

use crate::support::web::Web;
use crate::support::*;

#[test]
fn the_three_sdks_agree() {
    let (project, web, other) = (Fixture::new(&["alike"]), Web::plain(), Web::plain());
    for language in ["typescript", "python"] {
        for file in fs::read_dir(format!("{}/tests/guests/alike/{language}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            let file = file.unwrap();
            project.write(&format!("tools/{language}/{}", file.file_name().display()), fs::read(file.path()).unwrap());
        }
    }
    project.run(&["build"]).ok();
    project.write("docs/a.txt", "a");
    project.write("docs/.env", "KEY=1");
    project.write("other.txt", "other");
    let hangs_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let broken = hangs_up.local_addr().unwrap().to_string();
    std::thread::spawn(move || hangs_up.incoming().for_each(drop));
    let redirects = |count: usize| web.url(&format!("{}/page", "/redirect?".repeat(count)));

    // An action and its subject, and then the value, or the failure's kind and code.
    let cases: [(&str, String, &str); 22] = [
        ("read", "docs/a.txt".into(), "a"),
        ("read", project.dir.join("docs/a.txt").display().to_string(), "a"),
        ("read", "docs/gone.txt".into(), "tool not_found"),
        ("read", "docs".into(), "tool is_a_folder"),
        ("read", "docs/a.txt/b".into(), "tool not_a_folder"),
        ("read", "docs/.env".into(), "denied not_found"),
        ("read", "other.txt".into(), "denied denied"),
        ("read", "/etc/hostname".into(), "denied denied"),
        ("read", "../other.txt".into(), "denied denied"),
        ("read", "~/a.txt".into(), "tool invalid_input"),
        ("write", "docs/a.txt/b".into(), "tool not_a_folder"),
        // The host fails the call itself, whatever the tool says.
        ("write", "other.txt".into(), "denied "),
        ("mkdir", "docs".into(), "tool already_exists"),
        ("run", "hello".into(), "hello\n"),
        ("run", "other".into(), "denied denied"),
        ("get", redirects(20), "200"),
        ("get", redirects(21), "tool too_many_redirects"),
        ("get", other.url("/page"), "denied denied"),
        ("get", web.url(&format!("/redirect?{}", other.url("/page"))), "denied denied"),
        ("get", format!("http://{broken}/"), "tool network"),
        ("fail", "no_match".into(), "tool no_match"),
        ("unknown", String::new(), "tool failed"),
    ];
    let mut differences = Vec::new();
    for tool in ["alike", "typescript", "python"] {
        let nets = ["--net", &web.url(""), "--net", &broken];
        project.allow(
            tool,
            &[&nets[..], &["--write", "docs", "--run", "hello=echo hello", "--confirm", "never"]].concat(),
        );
        for (action, subject, expected) in &cases {
            let outcome = project.call(tool, json!({ "action": action, "subject": subject }));
            let failure = ["kind", "code"].map(|field| outcome["error"][field].as_str().unwrap_or_default()).join(" ");
            let found = outcome["value"].as_str().map_or(failure, String::from);
            if found != *expected {
                differences.push(format!("{tool}, {action} {subject}: {found:?}, not {expected:?}"));
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}
