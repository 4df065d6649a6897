//! Sets one component up in toolcell and in Wassette.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Setup;
use crate::measure::Work;
use crate::stdio::{Session, Streams};

pub const BINARY: &str = env!("CARGO_BIN_EXE_toolcell");
/// Wassette shows each export as a tool.
const WASSETTE_HANDLER: &str = "toolcell_tool_tool_0_1_0_handler";

/// A project whose tool is named `tool`, and a Wassette directory with the same file.
pub struct Arena {
    dir: TempDir,
    pub workspace: PathBuf,
    wassette: Option<PathBuf>,
}

impl Arena {
    pub fn new(setup: &Setup, wasm: &[u8]) -> Self {
        // Not under /tmp, which is often in memory and would make syncing free.
        let dir = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        ["project/tools", "wassette", "work"]
            .iter()
            .for_each(|folder| fs::create_dir_all(dir.path().join(folder)).unwrap());
        ["project/tools/tool.wasm", "wassette/tool.wasm"]
            .iter()
            .for_each(|file| fs::write(dir.path().join(file), wasm).unwrap());
        Self { workspace: dir.path().canonicalize().unwrap().join("work"), wassette: setup.wassette.clone(), dir }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.dir.path().join(relative)
    }

    pub fn toolcell(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command
            .env("TOOLCELL_HOME", self.path("home"))
            .current_dir(self.path("project"))
            .arg("--workspace")
            .arg(&self.workspace)
            .args(args);
        command
    }

    pub fn wassette(&self, args: &[&str]) -> Option<Command> {
        let mut command = Command::new(self.wassette.as_ref()?);
        command
            .args(args)
            .arg("--component-dir")
            .arg(self.path("wassette"))
            .env("XDG_CONFIG_HOME", self.path("config"));
        Some(command)
    }

    /// Grants the workspace in both hosts.
    pub fn allow_files(&self, writing: bool) {
        run(self.toolcell(&["allow", "tool", if writing { "--write" } else { "--read" }, ".", "--yes"]));
        let uri = format!("fs://{}", self.workspace.display());
        self.wassette(&[
            "permission",
            "grant",
            "storage",
            "tool",
            &uri,
            "--access",
            if writing { "read,write" } else { "read" },
        ])
        .map(run);
    }

    pub fn serve(&self, streams: Streams) -> Session {
        Session::start(self.toolcell(&["serve"]), streams)
    }

    pub fn serve_wassette(&self, streams: Streams) -> Option<Session> {
        let mut session = Session::start(self.wassette(&["run"])?, streams);
        // It loads its components in the background.
        let started = Instant::now();
        while !session.tools().iter().any(|tool| tool["name"] == WASSETTE_HANDLER) {
            assert!(started.elapsed() < Duration::from_secs(180), "Wassette did not load the component");
            std::thread::sleep(Duration::from_millis(50));
        }
        Some(session)
    }

    /// The same call in both hosts. The response must hold `expected`.
    pub fn calls<'a>(
        &self,
        streams: Streams,
        input: &Value,
        expected: &'a str,
    ) -> (Work<'a>, Vec<(&'static str, Work<'a>)>) {
        let peer =
            self.serve_wassette(streams).map(|session| ("Wassette", repeat(session, wassette_params(input), expected)));
        (repeat(self.serve(streams), params(input), expected), peer.into_iter().collect())
    }
}

/// The same component, with a custom section that gives it bytes of its own.
pub fn distinct(wasm: &[u8], number: usize) -> Vec<u8> {
    [wasm, &[0, 9, 8], format!("{number:08}").as_bytes()].concat()
}

pub fn params(input: &Value) -> String {
    json!({ "name": "tool", "arguments": input }).to_string()
}

pub fn wassette_params(input: &Value) -> String {
    json!({ "name": WASSETTE_HANDLER, "arguments": { "input": input.to_string() } }).to_string()
}

pub fn repeat(mut session: Session, params: String, expected: &str) -> Work<'_> {
    Box::new(move || checked(session.request("tools/call", &params), expected))
}

pub fn checked((time, response): (Duration, String), expected: &str) -> Duration {
    assert!(
        response.contains(expected) && !response.contains("\"isError\":true"),
        "expected {expected:.80} in {response:.600}"
    );
    time
}

pub fn run(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn resident_mib(process: &Child) -> u64 {
    let mut ps = Command::new("ps");
    ps.args(["-o", "rss=", "-p", &process.id().to_string()]);
    run(ps).trim().parse::<u64>().unwrap() >> 10
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
