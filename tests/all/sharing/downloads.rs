//! Adding from files and URLs.

use super::servers::{Scripted, response};
use super::*;
use crate::support::web::Web;
use crate::typed::with_exports;

#[test]
fn add_shows_the_tool_asks_and_grants_nothing() {
    let (project, [wasm, _]) = (project(), versions());
    let source = project.beside("notes.wasm", &wasm);
    project.write("toolcell.toml", "# Ours.\n[tools.notes]\nread = ['notes'] # asked for\n");
    project.refuses(&["add", &source], "no terminal to ask on");
    let declined = project.run_on_terminal(&["add", &source], "n\n");
    assert!(declined.stdout.contains("Reads notes.") && declined.stdout.contains("read notes"), "{declined:#?}");
    assert_eq!((declined.status, project.wasm("notes")), (1, None));

    project.run_on_terminal(&["add", &source], "y\n").ok();
    let expected = format!(
        "# Ours.\n[tools.notes]\nread = ['notes'] # asked for\n\n[pins.notes]\norigin = {source:?}\nsha256 = \"{}\"\n",
        Digest::of(&wasm)
    );
    assert_eq!(project.read("toolcell.toml").unwrap(), expected);
    let added = project.run(&["add", &source, "--name", "second", "--yes"]).ok();
    assert!(added.stderr.contains("`toolcell allow second`"), "{added:#?}");
    assert_eq!([project.holds("notes"), project.holds("second")], [json!({}), json!({})]);
}

#[test]
fn a_bad_download_leaves_the_project_as_it_was() {
    let (project, wasm) = (project(), component("bare"));
    fs::remove_dir(project.dir.join("tools")).unwrap();
    let digest = Digest::of(&wasm).to_string();
    let server = Scripted::start(move |request| match request.split(' ').nth(1).unwrap() {
        "/bare.wasm" => response(200, "", &wasm),
        "/moved" => response(302, "location: /bare.wasm\r\n", ""),
        "/loop" => response(302, "location: /loop\r\n", ""),
        "/cut" => response(200, "", &wasm)[..wasm.len() / 2].into(),
        "/half" => response(200, "", &wasm[..wasm.len() / 2]),
        "/huge" => b"HTTP/1.1 200 X\r\ncontent-length: 999999999\r\n\r\n".into(),
        "/page" => response(200, "", "<html>"),
        _ => response(404, "", ""),
    });
    let cases = [
        (server.url("/cut"), "the download was cut off"),
        (server.url("/half"), "it is cut off"),
        (server.url("/huge"), "over the limit of 128 MiB"),
        (Web::plain().url("/flood"), "over the limit of 128 MiB"),
        (server.url("/page"), "a web page"),
        (server.url("/loop"), "redirects more than"),
        (server.url("/gone"), "404"),
        ("missing.wasm".into(), "cannot read missing.wasm"),
    ];
    cases.iter().for_each(|(source, saying)| project.refuses(&["add", source, "--yes"], saying));
    project.refuses(&["add", &server.url("/bare.wasm"), "--yes", "--sha256", &"0".repeat(64)], "not the expected");
    project.run(&["add", &server.url("/moved"), "--yes", "--sha256", &digest]).ok();
    assert_eq!(value(project.call("moved", json!({ "a": 1 }))), json!({ "a": 1 }));
}

#[test]
fn https_is_verified_and_a_url_holds_no_login() {
    let (mut project, web) = (project(), Web::tls());
    let files = Scripted::start(|_| response(200, "", component("bare")));
    let source = web.url(&format!("/redirect?{}", files.url("/")));
    project.refuses(&["add", &source, "--yes"], "certificate");
    project.trust(&web);
    project.run(&["add", &source, "--yes"]).ok();

    let with_login = project.run(&["add", &format!("https://me:hunter2@{}/a.wasm", web.host)]);
    assert!(!with_login.stderr.contains("hunter2"));
    with_login.fails(2, "a login in a URL");
    project
        .run(&["add", &format!("ftp://{}/a.wasm", web.host)])
        .fails(2, "starts with npm:, pypi:, https:// or oci://");
    // Parsing refuses it, so nothing is sent.
    let plain = "http://tools.example/a.wasm".parse::<toolcell::install::Origin>();
    assert!(plain.unwrap_err().contains("only for loopback"));
}

#[test]
fn a_taken_name_is_refused() {
    let project = project();
    let source = project.beside("my tool.wasm", component("bare"));
    let typed = project.beside("b.wasm", with_exports(r#"(export "c" (func $seven))"#));
    project.add("greet", component("greet"));
    project.add("b_c", component("greet"));
    project.write("tools/sources/tool.ts", "");
    project.write("toolcell.toml", pin("pinned", "x.wasm", b""));
    project.run(&["add", &typed, "--name", "a", "--yes"]).ok();
    for name in ["greet", "GREET", "sources", "pinned", "a"] {
        project.refuses(&["add", &source, "--name", name, "--yes"], "the name is taken");
    }
    project.refuses(&["add", &source, "--name", "a_c", "--yes"], "take the name of the tool a_c from tools/a.wasm");
    project.refuses(&["add", &typed, "--yes"], "b_c collides with tools/b_c.wasm");
    project.refuses(&["add", &source, "--name", "../up", "--yes"], "no usable name");
    project.refuses(&["add", &source, "--yes"], "choose one with --name");
    project.run(&["add", &source, "--name", "a_d", "--yes"]).ok();
}
