//! The child process: compiles and describes one file, and leaves the verdict in the cache.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::{env, process};

use serde::{Deserialize, Serialize};

use super::cache::{Cache, Verdict};
use super::compiler::{MEMORY_LIMIT_GIB, TIME_LIMIT};
use super::describe::{self, Contents};
use super::suite::Suite;
use super::{Ready, functions, tool};
use crate::base::digest::Digest;
use crate::base::files::open_regular;
use crate::base::os;
use crate::sandbox::{Capabilities, Layout, Outlook, Sandbox, Unusable};

pub const ARGUMENT: &str = "--toolcell-compile";

pub const NOT_THE_FILES_FAULT: i32 = 3;
/// A smaller file has no interpreter in it, and compiles in about a second anyway.
const SHARES_FUNCTIONS_FROM: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub path: PathBuf,
    pub digest: Digest,
    pub size: u64,
    pub cache: Cache,
    pub layout: Layout,
    pub code_key: u64,
}

impl Job {
    /// An ordinary tool takes under a second for each MiB. Unlike wall time, this is the same on a busy machine.
    pub fn cpu_seconds(&self) -> u64 {
        10 + ((10 * self.size) >> 20)
    }
}

/// In a child that was started to compile, does that and exits. Otherwise it returns at once.
pub fn compile_if_asked() {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != ARGUMENT) {
        return;
    }
    let job = arguments.next().and_then(|job| serde_json::from_str::<Job>(job.to_str()?).ok());
    // The caller may be inside a runtime already, as under `#[tokio::main]`.
    let worker = std::thread::spawn(|| job.ok_or_else(other_version).and_then(|job| work(&job)));
    match worker.join() {
        Ok(Ok(())) => process::exit(0),
        Ok(Err(unusable)) => {
            // This is a pipe to the host.
            let _ = io::stdout().write_all(format!("{}\n", unusable.message).as_bytes());
            process::exit(if unusable.outlook == Outlook::Perhaps { 1 } else { NOT_THE_FILES_FAULT })
        }
        Err(_) => process::exit(1),
    }
}

fn other_version() -> Unusable {
    Unusable::for_now("the compiler is another version of toolcell; restart this program, or install the same version")
}

fn unstored(error: crate::base::error::Error) -> Unusable {
    Unusable::for_now(format!("its compiled code cannot be stored ({error}); make the cache writable, with free space"))
}

fn work(job: &Job) -> Result<(), Unusable> {
    bound_this_process(job.cpu_seconds());
    let functions = (job.size > SHARES_FUNCTIONS_FROM).then(|| job.cache.functions());
    let sandbox = Sandbox::for_compiling(job.layout, functions.as_deref()).map_err(Unusable::for_now)?;
    if sandbox.code_key() != job.code_key {
        return Err(other_version());
    }
    let _lock = job.cache.lock(job.digest).map_err(unstored)?;
    if job.cache.find(job.digest).is_some() {
        return Ok(());
    }
    let verdict = match compile(job, sandbox) {
        Err(unusable) if unusable.outlook == Outlook::Never => Verdict::Broken(unusable.message),
        other => other?,
    };
    job.cache.store(job.digest, verdict).map_err(unstored)?;
    job.cache.prune();
    Ok(())
}

fn bound_this_process(cpu_seconds: u64) {
    os::run_in_background(MEMORY_LIMIT_GIB << 30, cpu_seconds);
    // The host keeps the time too, but may itself be killed.
    std::thread::spawn(|| {
        std::thread::sleep(TIME_LIMIT * 11 / 10);
        process::exit(1);
    });
}

fn compile(job: &Job, sandbox: &'static Sandbox) -> Result<Verdict, Unusable> {
    let mut wasm = Vec::new();
    open_regular(&job.path)
        .and_then(|(file, _)| file.take(job.size).read_to_end(&mut wasm))
        .map_err(Unusable::for_now)?;
    if Digest::of(&wasm) != job.digest {
        return Err(Unusable::for_now("it changed while it was being read; wait for the copy to finish"));
    }
    let (path, code) = job.cache.store_code(job.digest, &sandbox.compile(&wasm)?).map_err(unstored)?;
    let program = sandbox.load(&path)?;
    if !program.has_contract() && !program.is_suite() {
        return Ok(Verdict::Usable { contents: functions::contents(&program, &wasm)?, code });
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Unusable::for_now)?;
    if !program.has_contract() {
        let suite = runtime.block_on(Suite::describe(&program, Capabilities::default()))?;
        return Ok(Verdict::Usable { contents: Contents::Suite(Box::new(suite)), code });
    }
    let definition = describe::definition(runtime.block_on(program.describe())?)?;
    tool::needs(&definition)?;
    Ready::new(program, None, &definition)?;
    Ok(Verdict::Usable { contents: Contents::Contract(Box::new(definition)), code })
}
