//! TypeScript and Python. Each has a builder in its SDK, run on a pinned toolchain in the user's cache.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Dirs, Product, run};
use crate::base::digest::Digest;
use crate::base::error::{During, Result};
use crate::base::files::{create_private_dir, lock};
use crate::base::home::Places;
use crate::base::keys::{key_pattern, possible_key_pattern};
use crate::base::notices::Notices;
use crate::base::repository::Checkout;
use crate::build::{Language, Source, declaration, embedded};
use crate::network::placeholder;

pub struct Toolchain {
    language: Language,
    label: &'static str,
    pub requirement: &'static str,
    /// The SDK's file that pins the toolchain.
    pins: &'static str,
    /// These get the SDK's folder.
    install: fn(&Path) -> Vec<Command>,
    pub builder: fn(&Path) -> Command,
}

fn command(program: impl AsRef<std::ffi::OsStr>, sdk: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.current_dir(sdk).args(args);
    command
}

pub const TYPESCRIPT: Toolchain = Toolchain {
    language: Language::TypeScript,
    label: "TypeScript",
    requirement: "Node.js 20 or later",
    pins: "package-lock.json",
    install: |sdk| {
        vec![command(
            "npm",
            sdk,
            &["ci", "--ignore-scripts", "--omit=dev", "--no-audit", "--no-fund", "--loglevel=error"],
        )]
    },
    builder: |sdk| {
        let mut node = Command::new("node");
        node.arg(sdk.join("builder/main.mjs"));
        node
    },
};

pub const PYTHON: Toolchain = Toolchain {
    language: Language::Python,
    label: "Python",
    requirement: "Python 3.10 or later, with its venv module",
    pins: "requirements.txt",
    install: |sdk| {
        let pip = [
            "-m",
            "pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            "--only-binary=:all:",
            "-r",
            "requirements.txt",
        ];
        vec![
            command("python3", sdk, &["-m", "venv", "--clear", "venv"]),
            command(sdk.join("venv/bin/python"), sdk, &pip),
        ]
    },
    builder: |sdk| {
        let mut python = Command::new(sdk.join("venv/bin/python"));
        // Otherwise `PYTHONPATH`, or packages of the user's, could stand in for the pinned ones.
        python.args(["-E", "-s"]).arg(sdk.join("builder/main.py"));
        python
    },
};

/// Unpacks the SDK, installs its toolchain unless that was done before, and returns its folder.
pub fn prepare(toolchain: &Toolchain, places: &Places, notices: &Notices) -> Result<PathBuf> {
    let folder = format!("sdk/{}", toolchain.language.folder());
    let pins = embedded::below(&folder).find(|(path, _)| *path == toolchain.pins).map_or(&[][..], |(_, bytes)| bytes);
    // A newer toolcell with the same pins renews the builder, and keeps the installed packages.
    let root =
        places.cache.join("toolchains").join(format!("{}-{}", toolchain.language.folder(), Digest::of(pins).short()));
    let (sdk, installed) = (root.join(&folder), root.join("installed"));
    create_private_dir(&root)?;
    let _setting_up = lock(&root.join("lock"))?;
    embedded::unpack(&folder, &sdk).and_then(|()| embedded::unpack("wit", &root.join("wit")))?;
    if !installed.exists() {
        notices.tell(format!(
            "Installing the {} toolchain into {}. This happens once.",
            toolchain.label,
            root.display()
        ));
        for mut step in (toolchain.install)(&sdk) {
            let said = run(
                &mut step,
                &format!("installing the {} toolchain", toolchain.label),
                toolchain.requirement,
                notices,
            )?;
            said.lines().filter(|line| !line.is_empty()).for_each(|line| notices.tell(line));
        }
        fs::write(&installed, "").during("write", &installed)?;
    }
    Ok(sdk)
}

/// Runs a builder on `job`, to which the folders and the host's conventions are added.
/// The builder leaves its answer in `result.json`.
pub fn run_job<T: DeserializeOwned>(
    builder: &mut Command,
    mut job: Value,
    places: &Places,
    dirs: &Dirs,
    (task, requirement): (&str, &str),
    notices: &Notices,
) -> Result<T> {
    job["work"] = dirs.work.to_string_lossy().into();
    job["out"] = dirs.out.to_string_lossy().into();
    job["keyPattern"] = key_pattern().into();
    job["possibleKeyPattern"] = possible_key_pattern().into();
    job["placeholder"] = placeholder("{}").into();
    let extensions = env::var_os("TOOLCELL_EXTENSIONS").map_or_else(|| places.cache.join("extensions"), PathBuf::from);
    job["extensions"] = std::path::absolute(&extensions).during("open", &extensions)?.to_string_lossy().into();
    let job_file = dirs.work.join("job.json");
    fs::write(&job_file, job.to_string()).during("write", &job_file)?;
    run(builder.arg(job_file), task, requirement, notices)?;
    declaration::parse(&dirs.out.join("result.json"))
}

pub fn build(
    toolchain: &Toolchain,
    places: &Places,
    source: &Source,
    dirs: &Dirs,
    notices: &Notices,
) -> Result<Product> {
    let sdk = prepare(toolchain, places, notices)?;
    let job = json!({
        "name": source.name,
        "source": source.folder.to_string_lossy(),
        "entry": source.entry.to_string_lossy(),
        "isServer": source.is_server,
        "launch": { "args": [], "secrets": [], "variables": {} },
        "handler": source.declaration.as_ref().map(|declaration| &declaration.function),
        "declared": source.declaration.as_ref().map(|declaration| &declaration.declared),
        "project": boundary(places, source).to_string_lossy(),
    });
    let task = format!("building {}", source.name);
    run_job(&mut (toolchain.builder)(&sdk), job, places, dirs, (&task, toolchain.requirement), notices)
}

/// The folder that a source may import from: the project, or for a source elsewhere, its own repository.
pub fn boundary(places: &Places, source: &Source) -> PathBuf {
    if source.folder.starts_with(&places.project) {
        return places.project.clone();
    }
    let repository = Checkout::containing(&source.folder).map(|checkout| checkout.root);
    repository.filter(|root| Some(root) != env::home_dir().as_ref()).unwrap_or_else(|| source.folder.clone())
}
