//! Outbound requests, against servers on loopback.

use serde_json::{Value, json};

use crate::support::mcp::answers;
use crate::support::web::Web;
use crate::support::*;

pub const DENIED: &str = "error: ErrorCode::HttpRequestDenied";

impl Fixture {
    pub fn request(&self, spec: Value) -> Value {
        self.answers(json!([["http", spec]]))[0].take()
    }

    pub fn trust(&mut self, web: &Web) {
        let file = self.outside.path().join("roots.pem");
        std::fs::write(&file, &web.certificate).unwrap();
        self.env.push(("SSL_CERT_FILE", file.display().to_string()));
    }
}

#[test]
fn only_a_granted_host_port_method_and_path_are_reached() {
    let (web, other) = (Web::plain(), Web::plain());
    let project = Fixture::probe(&[]);
    let outcome = project.steps(json!([["http", { "url": web.url("/v1/a?token=PRIVATE") }]]));
    assert_eq!(
        outcome["refusals"],
        json!([{ "action": "request", "target": format!("GET {}", web.url("/v1/a")), "reason": "not granted" }])
    );

    project.allow("probe", &["--net", &format!("GET,POST {}/v1", web.host)]);
    for (method, url) in [
        ("GET", other.url("/v1/a")),
        ("GET", web.url("/v1/a").replace("127.0.0.1", "localhost")),
        ("GET", web.url("/v2")),
        ("GET", web.url("/v1/../v2")),
        ("GET", web.url("/v1/%2e%2e/v2")),
        ("DELETE", web.url("/v1/a")),
    ] {
        assert_eq!(project.request(json!({ "method": method, "url": url })), DENIED, "{method} {url}");
    }
    assert_eq!((web.connections(), other.connections()), (0, 0));
    assert_eq!(project.request(json!({ "method": "POST", "url": web.url("/v1/a"), "body": "hello" }))["body"], "fine");
    assert!(web.requests()[0].starts_with("POST /v1/a ") && web.requests()[0].ends_with("\r\n\r\nhello"));
}

#[test]
fn tunnels_credentials_in_urls_and_raw_sockets_stay_refused() {
    let web = Web::plain();
    let project = Fixture::probe(&["--net", &web.host]);
    for spec in [
        json!({ "method": "TRACE", "url": web.url("/") }),
        json!({ "method": "CONNECT", "url": web.url("/") }),
        json!({ "url": format!("http://user@{}/", web.host) }),
    ] {
        assert!(project.request(spec).as_str().unwrap().starts_with("error: "));
    }
    let outcome = project.steps(json!([["socket", web.host]]));
    assert!(
        outcome["value"][0]["Err"].is_string()
            && outcome["refusals"][0]["reason"].as_str().unwrap().contains("no raw sockets"),
        "{outcome}"
    );
    assert_eq!(web.connections(), 0);
}

#[test]
fn https_needs_a_trusted_certificate_and_reuses_its_connection() {
    let web = Web::tls();
    let by_name = web.host.replace("127.0.0.1", "localhost");
    let mut project = Fixture::probe(&["--net", &format!("https://{by_name}")]);
    let spec = json!({ "url": format!("https://{by_name}/") });
    assert_eq!(project.request(spec.clone()), "error: ErrorCode::TlsCertificateError");
    assert_eq!(project.request(json!({ "url": format!("http://{by_name}/") })), DENIED);

    project.trust(&web);
    let mut client = project.serve();
    (0..5).for_each(|_| assert_eq!(answers(&client.steps(json!([["http", spec]])))[0]["body"], "fine"));
    assert_eq!(web.connections(), 2, "one that was distrusted, and one for all five calls");
}

#[test]
fn the_host_follows_no_redirect_so_each_hop_is_checked() {
    let (web, other) = (Web::plain(), Web::plain());
    let project = Fixture::probe(&["--net", &web.host]);
    let url = web.url(&format!("/redirect?{}", other.url("/page")));
    assert_eq!(project.request(json!({ "url": url }))["status"], 302);

    project.add("fetch_url", component("fetch_url"));
    project.allow("fetch_url", &["--net", &web.host]);
    assert_fails(&project.call("fetch_url", json!({ "url": url })), "denied", &format!("GET {}", other.url("/page")));
    assert_eq!(other.connections(), 0);
    project.allow("fetch_url", &["--net", &other.host]);
    assert_eq!(value(project.call("fetch_url", json!({ "url": url }))).as_str().unwrap().trim(), "Hello page");
}

#[test]
fn a_server_that_stalls_or_floods_meets_the_calls_limits() {
    let web = Web::plain();
    let project = Fixture::probe(&[
        "--net",
        &web.host,
        "--limit",
        "timeout_seconds=2",
        "--limit",
        "network_mib=1",
        "--limit",
        "requests=3",
    ]);
    let get = |path: &str| json!(["http", { "url": web.url(path) }]);
    project.answers(json!([get("/"), get("/"), get("/")]));
    for (steps, limit) in [
        (json!([get("/"), get("/"), get("/"), get("/fourth")]), "requests = 3"),
        (json!([get("/flood")]), "network_mib = 1"),
        (json!([get("/bomb")]), "network_mib = 1"),
        (
            json!([["http", { "method": "POST", "url": web.url("/upload"), "body": "x".repeat(2 << 20) }]]),
            "network_mib = 1",
        ),
        (json!([get("/gate")]), "timeout_seconds = 2"),
    ] {
        assert_fails(&project.steps(steps), "limit", limit);
    }
    assert!(web.requests().iter().all(|request| !request.contains("/fourth") && !request.contains("/upload")));
}

#[test]
fn only_toolcells_own_proxy_is_used_and_never_for_loopback() {
    let (web, proxy, ambient) = (Web::plain(), Web::plain(), Web::plain());
    // The name is reserved, and only the proxy is ever told of it.
    let mut project = Fixture::probe(&["--net", &web.host, "--net", "http://service.invalid"]);
    project.env.extend(["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, ambient.url(""))));
    assert_eq!(project.request(json!({ "url": web.url("/") }))["status"], 200);
    project.env.push(("TOOLCELL_PROXY", proxy.url("")));
    assert_eq!(project.request(json!({ "url": web.url("/") }))["status"], 200);
    assert_eq!(project.request(json!({ "url": "http://service.invalid/a" }))["status"], 200);
    assert_eq!((web.requests().len(), ambient.connections(), proxy.requests().len()), (2, 0, 1));
    assert!(proxy.requests()[0].starts_with("GET http://service.invalid/a "));
}

#[test]
fn what_was_sent_is_listed_after_a_failure_and_in_history_and_a_dry_run_sends_nothing() {
    let web = Web::plain();
    let project = Fixture::probe(&["--net", &web.host]);
    let post = json!(["http", { "method": "POST", "url": web.url("/a?PRIVATE"), "headers": { "x-note": "PRIVATE" }, "body": "PRIVATE" }]);
    assert_eq!(value(project.call_with("probe", json!({ "steps": [post] }), &["--dry-run"])), json!([DENIED]));
    assert_eq!(web.connections(), 0);

    assert_fails(
        &project.steps(json!([post, ["panic", "late"]])),
        "trap",
        &format!("had already sent:\\n- POST {} (200)", web.url("/a")),
    );
    assert_eq!(
        project.log(&[])[0]["sent"],
        json!([{ "type": "request", "method": "POST", "url": web.url("/a"), "status": 200 }])
    );
    assert!(tree(&project.home().join("data")).values().all(|content| !content.contains("PRIVATE")));
}

#[test]
fn allow_says_when_files_could_leave_over_the_network() {
    let project = Fixture::probe(&[]);
    let warning = "both read files and reach the network";
    assert!(!project.allow("probe", &["--net", "example.com"]).stderr.contains(warning));
    assert!(project.allow("probe", &["--read", "src"]).stderr.contains(warning));
}

#[test]
fn retries_are_off_by_default_start_afresh_and_never_repeat_a_post() {
    let attempt = |retries: &str, method: &str| {
        let web = Web::plain();
        let project = Fixture::probe(&["--net", &web.host, "--write", ".", "--limit", retries]);
        let outcome = project.steps(json!([["count"], ["append", "log", "x"], ["http", { "method": method, "url": web.url("/flaky") }], ["fail-unless", 200]]));
        (outcome["value"][0].clone(), project.read("log"), web.requests().len())
    };
    assert_eq!(attempt("retries=0", "GET"), (Value::Null, None, 1));
    assert_eq!(attempt("retries=1", "GET"), (Value::Null, None, 2));
    assert_eq!(attempt("retries=5", "GET"), (json!(0), Some("x".into()), 3));
    assert_eq!(attempt("retries=5", "POST"), (Value::Null, None, 1));
}

#[test]
fn an_unsafe_request_is_in_the_history_before_it_is_sent() {
    for (method, recorded) in [("POST", 1), ("GET", 0)] {
        let web = Web::plain();
        let project = Fixture::probe(&["--net", &web.host]);
        let mut client = project.serve();
        let steps = json!([["http", { "method": method, "url": web.url("/gate") }]]);
        client.begin("tools/call", json!({ "name": "probe", "arguments": { "steps": steps } }));
        eventually("the request arrives", || !web.requests().is_empty());
        drop(client);
        assert_eq!(project.run(&["log"]).ok().stdout.matches("unfinished").count(), recorded);
    }
}

#[test]
fn a_compressed_body_arrives_whole_or_fails() {
    let web = Web::plain();
    let project = Fixture::probe(&["--net", &web.host]);
    let get = |path: &str| project.request(json!({ "url": web.url(path) }));
    assert_eq!((&get("/two-members")["body"], &get("/deflated")["body"]), (&json!("one two"), &json!("one")));
    assert_eq!(get("/cut-member"), "error: the body broke off");
    assert!(web.requests()[0].contains("accept-encoding: gzip, deflate"));
}
