//! `add`, `sync`, `update`, `remove` and `publish`.

mod downloads;
mod pins;
mod registries;
mod servers;

use std::fs;

use serde_json::json;
use toolcell::Digest;

use crate::support::*;

/// A project that knows nothing of this user's own Docker logins.
fn project() -> Fixture {
    let mut project = Fixture::new(&[]);
    project.env.push(("DOCKER_CONFIG", project.outside.path().display().to_string()));
    project
}

/// A tool that needs to read, and its next version.
fn versions() -> [Vec<u8>; 2] {
    [
        probe(json!({ "description": "Reads notes.", "manifest": { "needs": { "read": ["notes"] } } })),
        probe(json!({
            "description": "Reads and uploads notes.",
            "schema": { "type": "object", "properties": { "target": { "type": "string" } } },
            "manifest": { "needs": { "read": ["notes"], "net": ["example.com"] } },
        })),
    ]
}

fn pin(name: &str, origin: &str, wasm: &[u8]) -> String {
    format!("[pins.{name:?}]\norigin = {origin:?}\nsha256 = \"{}\"\n", Digest::of(wasm))
}

impl Fixture {
    /// What a colleague has after cloning, where `tools/` is not committed.
    fn cloned(&self) -> Self {
        let clone = project();
        fs::remove_dir(clone.dir.join("tools")).unwrap();
        clone.write("toolcell.toml", self.read("toolcell.toml").unwrap());
        clone
    }

    fn wasm(&self, name: &str) -> Option<Digest> {
        fs::read(self.dir.join(format!("tools/{name}.wasm"))).ok().map(Digest::of)
    }

    /// Writes a file beside the project, and returns its path.
    fn beside(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.dir.with_file_name(name);
        fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    /// The command fails, and leaves the project as it was.
    #[track_caller]
    fn refuses(&self, args: &[&str], saying: &str) {
        let before = tree(&self.dir);
        self.run(args).fails(1, saying);
        assert!(tree(&self.dir) == before, "{args:?} changed the project");
    }

    fn holds(&self, name: &str) -> serde_json::Value {
        self.run(&["inspect", name, "--json"]).ok().json()["granted"].take()
    }
}
