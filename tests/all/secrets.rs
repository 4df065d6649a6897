//! A tool uses a key without holding it.

use std::os::unix::fs::MetadataExt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use crate::network::DENIED;
use crate::support::web::Web;
use crate::support::*;

const KEY: &str = "sk-live-0123456789";
const PLACEHOLDER: &str = "toolcell-secret-KEY-placeholder";

fn with_secret(web: &Web, flags: &[&str]) -> Fixture {
    let project = Fixture::probe(&["--net", &web.host, "--secret", "KEY"]);
    project
        .run_with_input(&[&["secret", "set", "KEY", "--host", &web.host], flags].concat(), format!("{KEY}\r\n"))
        .ok();
    project
}

fn bearer(url: String) -> serde_json::Value {
    json!({ "url": url, "headers": { "authorization": "Bearer $KEY" }, "reversed": true })
}

#[test]
fn the_tool_holds_a_placeholder_and_the_bound_host_gets_the_value() {
    let web = Web::tls();
    let mut project = with_secret(&web, &[]);
    project.trust(&web);
    assert_eq!(project.answers(json!([["env"]]))[0]["KEY"], PLACEHOLDER);
    project.request(bearer(web.url("/")));
    let basic = |password: &str| format!("Basic {}", BASE64_STANDARD.encode(format!("user:{password}")));
    project.request(json!({ "url": web.url("/"), "headers": { "authorization": basic(PLACEHOLDER) } }));
    assert!(
        web.requests()[0].contains(&format!("authorization: Bearer {KEY}\r\n"))
            && web.requests()[1].contains(&basic(KEY))
    );
}

#[test]
fn the_value_goes_to_no_other_host_no_other_place_and_no_other_tool() {
    let (web, other) = (Web::plain(), Web::plain());
    let project = with_secret(&web, &[]);
    project.allow("probe", &["--net", &other.host]);
    let outcome = project.steps(json!([["http", bearer(other.url("/"))]]));
    assert!(outcome["refusals"][0]["reason"].as_str().unwrap().contains("not bound to this host"));
    project.request(json!({ "method": "POST", "url": web.url("/$KEY?key=$KEY"), "headers": { "x-message": "$KEY" }, "body": "$KEY" }));

    project.add("stranger", component("probe"));
    project.allow("stranger", &["--net", &web.host]);
    let guess = json!({ "url": web.url("/"), "headers": { "authorization": PLACEHOLDER } });
    assert_eq!(value(project.call("stranger", json!({ "steps": [["env"], ["http", guess]] })))[0].get("KEY"), None);
    let requests = [web.requests(), other.requests()].concat();
    assert!(
        requests.len() == 3 && requests.iter().all(|request| request.contains(PLACEHOLDER) && !request.contains(KEY)),
        "{requests:?}"
    );
}

#[test]
fn a_named_header_or_query_parameter_takes_the_place_of_authorization() {
    for (flags, expected) in [
        (["--header", "X-Api-Key"], format!("x-api-key: {KEY}\r\n")),
        (["--query", "key"], format!("/?a=1&key={KEY}&text=")),
    ] {
        let web = Web::plain();
        let spec = json!({ "url": web.url("/?a=1&key=$KEY&text=$KEY"), "headers": { "x-api-key": "$KEY", "authorization": "Bearer $KEY" } });
        with_secret(&web, &flags).request(spec);
        let request = &web.requests()[0];
        assert!(request.contains(&expected) && request.matches(KEY).count() == 1, "{request}");
    }
}

#[test]
fn allow_offers_another_place_for_a_key_only_on_a_host_that_it_is_bound_to() {
    let (web, other) = (Web::plain(), Web::plain());
    let project = with_secret(&web, &[]);
    let in_a_header = |web: &Web| json!([["http", { "url": web.url("/"), "headers": { "x-api-key": "$KEY" } }]]);
    let agree = || project.run_on_terminal(&["allow", "probe"], &"y\n".repeat(5)).stdout;

    project.allow("probe", &["--net", &other.host]);
    project.steps(in_a_header(&other));
    assert!(!agree().contains("in the x-api-key header"));
    project.steps(in_a_header(&web));
    assert!(!web.requests()[0].contains(KEY));

    assert!(agree().contains("in the x-api-key header"));
    project.steps(in_a_header(&web));
    project.steps(in_a_header(&other));
    assert!(web.requests()[1].contains(&format!("x-api-key: {KEY}\r\n")), "{:?}", web.requests());
    assert!(other.requests().len() == 2 && !other.requests().concat().contains(KEY), "{:?}", other.requests());
}

#[test]
fn an_echo_is_scrubbed_before_the_tool_reads_it() {
    let web = Web::plain();
    let project = with_secret(&web, &[]);
    let backwards = |text: &str| text.chars().rev().collect::<String>();
    for path in ["/echo", "/echo-bytewise", "/echo-gzip"] {
        let seen = project.request(bearer(web.url(path)));
        assert!(
            seen["body"].as_str().unwrap().contains(&backwards(PLACEHOLDER))
                && !seen.to_string().contains(&backwards(KEY)),
            "{path}: {seen}"
        );
    }
    assert_eq!(project.request(bearer(web.url("/echo-unknown-encoding"))), DENIED);
    assert!(web.requests().iter().all(|request| request.contains(KEY)));

    let asks_for_a_range = || {
        project
            .request(json!({ "url": web.url("/echo"), "headers": { "range": "bytes=0-3" } }))
            .to_string()
            .contains("bytes=0-3")
    };
    assert!(!asks_for_a_range());
    project.run(&["secret", "remove", "KEY"]).ok();
    assert!(asks_for_a_range());
}

#[test]
fn the_real_value_is_a_grant_of_its_own_and_still_reaches_no_result_or_history() {
    let web = Web::plain();
    let project = with_secret(&web, &[]);
    assert!(project.allow("probe", &["--raw-secret", "KEY"]).stderr.contains("see the real value of the secret KEY"));
    let outcome = project.steps(json!([["http", { "url": web.url("/$KEY") }], ["print", "$KEY"], ["env"]]));
    assert!(web.requests()[0].starts_with(&format!("GET /{KEY} ")));

    assert!(outcome["notes"][0].as_str().unwrap().contains("A secret in this result was replaced"));

    let failures = [json!([["fail", "x", "$KEY"]]), json!([["panic", "$KEY"]])].map(|steps| project.steps(steps));
    for shown in failures.iter().chain([&outcome, &json!(project.log(&[]))]).map(|shown| shown.to_string()) {
        assert!(shown.contains(PLACEHOLDER) && !shown.contains(KEY), "{shown}");
    }
}

#[test]
fn secrets_are_private_kept_outside_the_project_listed_without_values_and_removable() {
    let web = Web::plain();
    let project = with_secret(&web, &[]);
    assert!(tree(&project.dir).values().all(|content| !content.contains(KEY)));
    let holders: Vec<_> =
        tree(&project.home().join("data")).into_iter().filter(|(_, content)| content.contains(KEY)).collect();
    assert_eq!(
        (holders.len(), project.home().join("data").join(&holders[0].0).metadata().unwrap().mode() & 0o777),
        (1, 0o600)
    );
    assert_eq!(
        project.run(&["secret", "list"]).ok().stdout,
        format!("KEY  {}  in the Authorization header\n", web.host)
    );

    project.run_with_input(&["secret", "set", "KEY", "--host", "example.com"], "\n").fails(1, "nothing was stored");
    project.run(&["secret", "set", "KEY"]).fails(2, "--host");
    project.run(&["secret", "remove", "KEY"]).ok();
    project.run(&["secret", "remove", "KEY"]).fails(1, "no secret KEY");
    assert_eq!(project.answers(json!([["env"]]))[0].get("KEY"), None);
}

#[test]
fn the_json_api_example_works_with_a_key_from_the_hosts_environment() {
    let web = Web::plain();
    let mut project = Fixture::new(&["github_issues"]);
    project.allow(
        "github_issues",
        &["--net", &web.host, "--secret", "GITHUB_TOKEN", "--config", &format!("api_url={}", web.url(""))],
    );
    project.run(&["secret", "set", "GITHUB_TOKEN", "--host", &web.host, "--from-env=CI_TOKEN"]).ok();
    assert_fails(&project.call("github_issues", json!({ "repo": "octo/demo" })), "tool", "unauthorized");
    project.env.push(("CI_TOKEN", KEY.into()));
    assert_eq!(value(project.call("github_issues", json!({ "repo": "octo/demo" })))["issues"][0]["title"], "It leaks");
    assert!(tree(&project.home().join("data")).values().all(|content| !content.contains(KEY)));
}

#[test]
fn a_stated_length_is_kept_and_stays_true() {
    let web = Web::plain();
    let project = with_secret(&web, &[]);
    for path in ["/", "/echo", "/echo-long"] {
        let seen = project.request(json!({ "url": web.url(path), "headers": { "authorization": "Bearer $KEY" } }));
        let body = seen["body"].as_str().unwrap();
        assert!(seen["headers"].as_str().unwrap().contains(&format!("content-length: {}\n", body.len())), "{path}");
        assert_eq!(body.contains("Bearer toolcell-secret"), path != "/");
    }
}

#[test]
fn a_secret_that_a_tool_cuts_short_is_masked_in_a_call_that_read_it_and_in_no_other() {
    let key = "ghp_0123456789abcdefghijklmnopqrstuvwxyz";
    let project = Fixture::new(&["read_file", "repo_search", "probe"]);
    ["read_file", "repo_search", "probe"].iter().for_each(|tool| drop(project.allow(tool, &["--read", "."])));
    project.run_with_input(&["secret", "set", "KEY", "--host", "example.com"], key).ok();
    // Wherever a tool cuts its lines, it cuts some of these inside the key.
    let lines: String =
        (0..40).map(|shift| format!("find {}{}\n", "x".repeat(shift), format!("{key} ").repeat(200))).collect();
    project.write("long.txt", lines + "Keys start with ghp_ here.\n");
    let leaks = |shown: &str| (0..=key.len() - 16).any(|at| shown.contains(&key[at..at + 16]));
    for (tool, input) in [("read_file", json!({ "path": "long.txt" })), ("repo_search", json!({ "pattern": "find" }))] {
        let shown = project.call(tool, input).to_string();
        assert!(shown.contains(PLACEHOLDER) && !leaks(&shown), "{shown}");
    }

    let (guess, prose) = (&key[..38], "Keys start with ghp_ here.");
    assert_eq!(project.answers(json!([["return", guess]])), guess);
    assert_eq!(project.answers(json!([["read", "long.txt"], ["return", [guess, prose]]])), json!([PLACEHOLDER, prose]));
    project.allow("probe", &["--raw-secret", "KEY"]);
    let cut_message = project.steps(json!([["fail", "x", "x".repeat((8 << 10) - 30) + "$KEY"]]));
    assert!(!leaks(&cut_message.to_string()));
}
