//! The cost of a call itself.

use std::process::Command;
use std::time::Duration;

use serde_json::json;
use test_artifacts::component;
use toolcell::{Call, Options};

use crate::Setup;
use crate::hosts::{Arena, BINARY, checked, params, repeat, run, write};
use crate::measure::{Work, compare, timed};
use crate::stdio::{Session, Streams};
use crate::web::Web;

pub const GREETING: &str = "Hello, world!";

/// An agent's calls are never back to back.
pub fn spaced(mut work: Work<'_>) -> Work<'_> {
    Box::new(move || {
        std::thread::sleep(Duration::from_millis(3));
        work()
    })
}

pub fn greet(setup: &Setup) {
    let (arena, input) = (Arena::new(setup, &component("greet")), json!({ "name": "world" }));
    let contenders = |streams| {
        let (ours, mut peers) = arena.calls(streams, &input, GREETING);
        if let (Some(act), Some(wasm)) = (&setup.act, &setup.act_greet) {
            let mut command = Command::new(act);
            command.args(["run", "--mcp"]).arg(wasm);
            peers.push((
                "ACT",
                repeat(
                    Session::start(command, streams),
                    json!({ "name": "greet", "arguments": input }).to_string(),
                    GREETING,
                ),
            ));
        }
        (ours, peers)
    };
    for (streams, name) in [(Streams::Sockets, "sockets"), (Streams::Pipes, "pipes")] {
        let (ours, peers) = contenders(streams);
        compare(&format!("Rust `greet`, back to back, {name}"), 10_000, ours, peers);
    }
    let (ours, peers) = contenders(Streams::Sockets);
    compare("Rust `greet`, 3 ms apart", 500, spaced(ours), peers.into_iter().map(|(name, work)| (name, spaced(work))));
}

pub fn sizes(setup: &Setup) {
    let name = "x".repeat(1 << 20);
    let (arena, expected) = (Arena::new(setup, &component("greet")), "xxxxxxxx!");
    let (ours, peers) = arena.calls(Streams::Sockets, &json!({ "name": name }), expected);
    compare("1 MiB of input and of result", 100, ours, peers);
}

pub fn fronts(setup: &Setup) {
    let arena = Arena::new(setup, &component("greet"));
    let process = || checked(timed(|| run(arena.toolcell(&["call", "tool", "name=world"]))), GREETING);
    compare("`toolcell call greet`, the whole process", 200, Box::new(process), []);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let project = Options::new(arena.path("project")).home(arena.path("home")).compiler(BINARY).open().unwrap();
    let call = || {
        let (time, outcome) = timed(|| {
            runtime.block_on(async {
                let outcome = project.call(Call::new("tool", json!({ "name": "world" }))).await;
                // The work that a server does after replying is counted here.
                for _ in 0..2 {
                    tokio::task::yield_now().await;
                }
                outcome
            })
        });
        assert_eq!(outcome.result, Ok(json!(GREETING)));
        time
    };
    compare("`greet` through the library, clean-up included", 10_000, Box::new(call), []);
}

/// Wassette trusts only its built-in roots, so it cannot be given a server on loopback with TLS.
pub fn https(setup: &Setup) {
    let arena = Arena::new(setup, &component("fetch_url"));
    let (secure, plain) = (Web::tls(), Web::plain());
    write(&arena.path("roots.pem"), &secure.certificate);
    run(arena.toolcell(&["allow", "tool", "--net", &secure.host, "--net", &plain.host, "--yes"]));
    arena.wassette(&["permission", "grant", "network", "tool", "127.0.0.1"]).map(run);

    let mut serve = arena.toolcell(&["serve"]);
    serve.env("SSL_CERT_FILE", arena.path("roots.pem"));
    let ours = repeat(Session::start(serve, Streams::Sockets), params(&json!({ "url": secure.url("/") })), "fine");
    compare("repeated HTTPS requests, one a call", 2000, ours, []);
    assert_eq!(secure.connections(), 1);
    let (ours, peers) = arena.calls(Streams::Sockets, &json!({ "url": plain.url("/") }), "fine");
    compare("the same over plain HTTP", 2000, ours, peers);
}
