//! Building each language's template, and calling the TypeScript and Python ones.

use std::fs;

use serde_json::json;

use crate::Setup;
use crate::calls::{GREETING, spaced};
use crate::hosts::{Arena, run};
use crate::measure::{compare, row, timed};
use crate::stdio::Streams;

pub fn languages(setup: &Setup) {
    for (lang, name) in [("ts", "TypeScript"), ("python", "Python"), ("rust", "Rust")] {
        let author = Arena::new(setup, b"");
        let build = |tool: &str| timed(|| run(author.toolcell(&["build", tool]))).0;
        for (tool, label) in [("first", "with nothing cached, installing included"), ("second", "a second tool")] {
            run(author.toolcell(&["new", tool, "--lang", lang]));
            row(&format!("build {name}, {label}"), build(tool), None);
        }
        compare(&format!("build {name}, unchanged"), 10, Box::new(|| build("second")), []);
        if lang != "rust" {
            calls(setup, name, &fs::read(author.path("project/tools/second.wasm")).unwrap());
        }
    }
}

/// Components that were built beforehand.
pub fn given(setup: &Setup) {
    setup
        .greet
        .iter()
        .for_each(|path| calls(setup, &path.file_name().unwrap().to_string_lossy(), &fs::read(path).unwrap()));
}

fn calls(setup: &Setup, name: &str, wasm: &[u8]) {
    let (arena, input) = (Arena::new(setup, wasm), json!({ "name": "world" }));
    let (ours, peers) = arena.calls(Streams::Sockets, &input, GREETING);
    compare(
        &format!("{name} `greet`, 3 ms apart"),
        500,
        spaced(ours),
        peers.into_iter().map(|(name, work)| (name, spaced(work))),
    );
    let (ours, peers) = arena.calls(Streams::Sockets, &input, GREETING);
    compare(&format!("{name} `greet`, back to back"), 1000, ours, peers);
}
