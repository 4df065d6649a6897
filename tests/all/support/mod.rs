//! A scratch project, and the real binary run in it.

pub mod http;
pub mod mcp;
pub mod web;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;
pub use test_artifacts::component;

pub const BINARY: &str = env!("CARGO_BIN_EXE_toolcell");

pub fn probe(profile: Value) -> Vec<u8> {
    test_artifacts::probe(&profile.to_string())
}

pub struct Fixture {
    /// Holds the project, `home`, and whatever a test puts outside the workspace.
    pub outside: TempDir,
    pub dir: PathBuf,
    pub env: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn fails(self, status: i32, saying: &str) {
        assert!(
            self.status == status && self.stderr.contains(saying),
            "expected status {status} and {saying:?}: {self:#?}"
        );
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:#?}"))
    }
}

impl Fixture {
    /// A project with these tools. All such projects share one compile cache.
    pub fn new(tools: &[&str]) -> Self {
        let fixture = Self::with_own_cache();
        let shared = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile-cache");
        std::os::unix::fs::DirBuilderExt::mode(fs::DirBuilder::new().recursive(true), 0o700).create(&shared).unwrap();
        symlink(shared, fixture.home().join("cache")).unwrap();
        tools.iter().for_each(|name| fixture.add(name, component(name)));
        fixture
    }

    /// A project with the probe, which has this manifest.
    pub fn with_manifest(manifest: Value) -> Self {
        let project = Self::new(&[]);
        project.add("probe", probe(json!({ "manifest": manifest })));
        project
    }

    pub fn with_own_cache() -> Self {
        let outside = TempDir::new().unwrap();
        let dir = outside.path().canonicalize().unwrap().join("my projéct");
        fs::create_dir_all(dir.join("tools")).unwrap();
        fs::create_dir(outside.path().join("home")).unwrap();
        Self { outside, dir, env: Vec::new() }
    }

    /// A project with the probe, granted what `flags` say.
    pub fn probe(flags: &[&str]) -> Self {
        let fixture = Self::new(&["probe"]);
        if !flags.is_empty() {
            fixture.allow("probe", flags);
        }
        fixture
    }

    pub fn home(&self) -> PathBuf {
        self.outside.path().join("home")
    }

    pub fn add(&self, name: &str, wasm: impl AsRef<[u8]>) {
        self.write(&format!("tools/{name}.wasm"), wasm);
    }

    /// Adds the first tool of a project with its own cache, and holds the compiler's lock on it.
    /// Until the lock is dropped, that is as good as a very slow compile.
    pub fn add_stuck(&self, name: &str) -> fs::File {
        self.add(name, text_component(""));
        self.run(&["list"]).ok();
        let cache = fs::read_dir(self.home().join("cache/compiled")).unwrap().map(|entry| entry.unwrap().path());
        let (lock, rest): (Vec<_>, Vec<_>) = cache.partition(|path| path.extension().unwrap() == "lock");
        rest.iter().for_each(|path| fs::remove_file(path).unwrap());
        let held = fs::File::open(&lock[0]).unwrap();
        held.lock().unwrap();
        held
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.dir.join(path).parent().unwrap()).unwrap();
        fs::write(self.dir.join(path), content).unwrap();
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.dir.join(path).parent().unwrap()).unwrap();
        symlink(target, self.dir.join(path)).unwrap();
    }

    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.dir.join(path)).ok()
    }

    /// The workspace, less the tools and their settings.
    pub fn tree(&self) -> BTreeMap<String, String> {
        let mut tree = tree(&self.dir);
        tree.retain(|path, _| !path.starts_with("tools") && path != "toolcell.toml");
        tree
    }

    /// Any program, run in the project with toolcell's environment.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.dir).env("TOOLCELL_HOME", self.home()).envs(self.env.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        finish(self.program("git").env("GIT_CONFIG_GLOBAL", "/dev/null").args(identity).args(args), "").ok();
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with_input(args, "")
    }

    pub fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        finish(self.program(BINARY).args(args), input)
    }

    /// Root may write anywhere, so for root this runs the binary as another user, from where that user can reach it.
    pub fn as_ordinary_user(&self) -> impl Fn(&[&str]) -> Ran {
        let (own, binary) = (rustix::process::geteuid(), self.outside.path().join("toolcell"));
        let user = if own.is_root() { 65534 } else { own.as_raw() };
        finish(self.program("cp").arg(BINARY).arg(&binary), "").ok();
        finish(self.program("chown").args(["-R", &user.to_string()]).arg(self.outside.path()), "").ok();
        move |args| finish(self.program(&binary).uid(user).args(args), "")
    }

    /// Runs on a pseudo-terminal where `typed` has been typed. Both streams come back as stdout.
    pub fn run_on_terminal(&self, args: &[&str], typed: &str) -> Ran {
        let script = "import os, pty, signal, sys; signal.alarm(120); sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
        finish(self.program("python3").args(["-c", script, BINARY]).args(args), typed)
    }

    /// The ids of the questions that wait.
    #[track_caller]
    pub fn pending(&self) -> Vec<String> {
        let listed = self.run(&["pending", "--json"]).ok().json();
        listed["questions"].as_array().unwrap().iter().map(|question| question["id"].as_str().unwrap().into()).collect()
    }

    /// Answers the one question that waits, and returns what was shown.
    #[track_caller]
    pub fn answer(&self, typed: &str) -> String {
        let [id] = &self.pending()[..] else { panic!("not one question: {:?}", self.pending()) };
        self.run_on_terminal(&["answer", id], typed).ok().stdout
    }

    #[track_caller]
    pub fn granted(&self, name: &str) -> Value {
        self.run(&["inspect", name, "--json"]).ok().json()["granted"].take()
    }

    /// The same person, in another folder.
    pub fn at(&self, dir: impl AsRef<Path>) -> Self {
        let mut env = self.env.clone();
        env.insert(0, ("TOOLCELL_HOME", self.home().display().to_string()));
        let dir = self.dir.join(dir);
        fs::create_dir_all(&dir).unwrap();
        Self { outside: TempDir::new().unwrap(), dir: dir.canonicalize().unwrap(), env }
    }

    /// Another person, with a copy of the project.
    pub fn teammates_copy(&self) -> Self {
        let clone = Self::new(&[]);
        finish(self.program("cp").args(["-r", "."]).arg(&clone.dir), "").ok();
        clone
    }

    #[track_caller]
    pub fn allow(&self, name: &str, flags: &[&str]) -> Ran {
        self.run(&[&["allow", name, "--yes"], flags].concat()).ok()
    }

    #[track_caller]
    pub fn call(&self, name: &str, input: Value) -> Value {
        self.call_with(name, input, &[])
    }

    #[track_caller]
    pub fn call_with(&self, name: &str, input: Value, flags: &[&str]) -> Value {
        let ran = self.run_with_input(&[&["call", name, "-", "--json"], flags].concat(), input.to_string());
        assert_eq!(ran.status, i32::from(ran.json()["ok"] != true), "{ran:#?}");
        ran.json()
    }

    /// The outcome of the probe's steps.
    #[track_caller]
    pub fn steps(&self, steps: Value) -> Value {
        self.call("probe", json!({ "steps": steps }))
    }

    /// The answers to the probe's steps, in a call that must succeed.
    #[track_caller]
    pub fn answers(&self, steps: Value) -> Value {
        value(self.steps(steps))
    }

    pub fn log(&self, flags: &[&str]) -> Vec<Value> {
        self.run(&[&["log", "--json"], flags].concat()).ok().json()["calls"].as_array().unwrap().clone()
    }
}

pub fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    // It may have exited without reading.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ran { status: output.status.code().unwrap_or(-1), stdout, stderr }
}

#[track_caller]
pub fn value(mut outcome: Value) -> Value {
    assert_eq!(outcome["ok"], true, "{outcome:#}");
    outcome["value"].take()
}

/// The call failed with this kind, and `saying` is somewhere in its outcome.
#[track_caller]
pub fn assert_fails(outcome: &Value, kind: &str, saying: &str) {
    assert!(
        outcome["error"]["kind"] == kind && outcome.to_string().contains(saying),
        "expected {kind} with {saying:?}: {outcome:#}"
    );
}

/// Each path below `root`, with its mode and content.
pub fn tree(root: &Path) -> BTreeMap<String, String> {
    let (mut tree, mut unvisited) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(dir) = unvisited.pop() {
        for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
            let metadata = path.symlink_metadata().unwrap();
            let content = match metadata.file_type() {
                kind if kind.is_file() => String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned(),
                kind if kind.is_symlink() => fs::read_link(&path).unwrap().display().to_string(),
                _ => String::new(),
            };
            tree.insert(
                path.strip_prefix(root).unwrap().display().to_string(),
                format!("{:o} {content}", metadata.mode()),
            );
            unvisited.extend(metadata.is_dir().then_some(path));
        }
    }
    tree
}

/// A number from Linux's account of a process.
pub fn process_status(pid: u32, field: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.split(&format!("{field}:")).nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

pub fn is_running(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{}/status", pid.trim())).is_ok_and(|status| !status.contains("zombie"))
}

/// Waits for something that must happen. The bound only keeps a failure from hanging.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(90), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A tool in the text format. `extra` goes inside the component, ahead of the tool itself.
pub fn text_component(extra: &str) -> Vec<u8> {
    wat::parse_str(include_str!("minimal.wat").replace(";; EXTRA", extra)).unwrap()
}
