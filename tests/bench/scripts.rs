//! Building each language's template, and calling the TypeScript and Python ones.

use std::fs;

use serde_json::json;

use crate::Setup;
use crate::calls::{GREETING, spaced};
use crate::hosts::{Arena, checked, params, run, wassette_params, write};
use crate::measure::{compare, row, timed};
use crate::stdio::{Session, Streams};

type Files = &'static [(&'static str, &'static str)];

/// For a language, a label and the files that replace its template's.
const WITH_DEPENDENCIES: [(&str, &str, Files); 2] = [
    ("ts", "zod", &[("tool.ts", include_str!("tools/zod.ts"))]),
    (
        "python",
        "requests, PyYAML and Jinja2",
        &[
            ("handler.py", include_str!("tools/templated.py")),
            ("requirements.txt", include_str!("tools/requirements.txt")),
        ],
    ),
];

pub fn languages(setup: &Setup) {
    for (lang, name) in [("ts", "TypeScript"), ("python", "Python"), ("rust", "Rust")] {
        let author = Arena::new(setup, b"");
        let build = |tool: &str| timed(|| run(author.toolcell(&["build", tool]))).0;
        for (tool, label) in [("first", "with nothing cached, installing included"), ("second", "a second tool")] {
            run(author.toolcell(&["new", tool, "--lang", lang]));
            row(&format!("build {name}, {label}"), build(tool), None);
        }
        compare(&format!("build {name}, unchanged"), 10, Box::new(|| build("second")), []);
        if let Some((_, label, files)) = WITH_DEPENDENCIES.iter().find(|(its, ..)| *its == lang) {
            let built =
                ["first", "second"].map(|tool| fs::read(author.path(&format!("project/tools/{tool}.wasm"))).unwrap());
            drops(setup, name, &built);
            calls(setup, name, &built[1]);
            files.iter().for_each(|(file, text)| write(&author.path(&format!("project/tools/second/{file}")), text));
            build("second");
            calls(setup, label, &fs::read(author.path("project/tools/second.wasm")).unwrap());
            if lang == "python" {
                crate::scale::rest(setup, &built[1]);
            }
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

/// From a file's arrival at a running server with an empty cache, to its first result.
fn drops(setup: &Setup, name: &str, built: &[Vec<u8>; 2]) {
    let (arena, input) = (Arena::new(setup, b""), json!({ "name": "world" }));
    fs::remove_file(arena.path("wassette/tool.wasm")).unwrap();
    let mut ours = arena.serve(Streams::Sockets);
    let mut theirs = arena.wassette(&["run"]).map(|command| Session::start(command, Streams::Sockets));
    for (wasm, which) in built.iter().zip(["the first", "a second"]) {
        let file = arena.path("project/tools/tool.wasm");
        fs::write(&file, wasm).unwrap();
        let time = checked(ours.request("tools/call", &params(&input)), GREETING);
        let peer = theirs.as_mut().map(|session| {
            let load =
                json!({ "name": "load-component", "arguments": { "path": format!("file://{}", file.display()) } });
            (
                "Wassette",
                session.request("tools/call", &load.to_string()).0
                    + checked(session.request("tools/call", &wassette_params(&input)), GREETING),
            )
        });
        row(&format!("drop to first result, {which} {name} tool"), time, peer);
    }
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
