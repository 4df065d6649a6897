//! TypeScript and Python. Each has a builder in its SDK, run on a pinned toolchain in the user's cache.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::{Dirs, Product, run};
use crate::base::digest::Digest;
use crate::base::error::{During, Result};
use crate::base::files::{create_private_dir, lock};
use crate::base::home::Places;
use crate::base::notices::Notices;
use crate::build::{Source, declaration, embedded};

pub struct Toolchain {
    label: &'static str,
    pub requirement: &'static str,
    /// The SDK's file that pins the toolchain.
    pins: &'static str,
    /// These get the SDK's folder.
    install: fn(&Path) -> Vec<Command>,
    builder: fn(&Path) -> Command,
}

fn command(program: impl AsRef<std::ffi::OsStr>, sdk: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.current_dir(sdk).args(args);
    command
}

pub const TYPESCRIPT: Toolchain = Toolchain {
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
        python.arg(sdk.join("builder/main.py"));
        python
    },
};

pub fn build(
    toolchain: &Toolchain,
    places: &Places,
    source: &Source,
    dirs: &Dirs,
    notices: &Notices,
) -> Result<Product> {
    let folder = format!("sdk/{}", source.language.folder());
    let pins = embedded::below(&folder).find(|(path, _)| *path == toolchain.pins).map_or(&[][..], |(_, bytes)| bytes);
    // A newer toolcell with the same pins renews the builder, and keeps the installed packages.
    let root =
        places.cache.join("toolchains").join(format!("{}-{}", source.language.folder(), Digest::of(pins).short()));
    let (sdk, installed) = (root.join(&folder), root.join("installed"));
    create_private_dir(&root)?;
    let setting_up = lock(&root.join("lock"))?;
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
    drop(setting_up);

    let job = json!({
        "name": source.name,
        "source": source.folder.to_string_lossy(),
        "entry": source.entry.to_string_lossy(),
        "handler": source.declaration.as_ref().map(|declaration| &declaration.function),
        "declared": source.declaration.as_ref().map(|declaration| &declaration.declared),
        "work": dirs.work.to_string_lossy(),
        "out": dirs.out.to_string_lossy(),
    });
    let job_file = dirs.work.join("job.json");
    fs::write(&job_file, job.to_string()).during("write", &job_file)?;
    run((toolchain.builder)(&sdk).arg(job_file), &format!("building {}", source.name), toolchain.requirement, notices)?;
    declaration::parse(&dirs.out.join("result.json"))
}
