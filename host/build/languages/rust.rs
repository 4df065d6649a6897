//! Rust, through the author's own cargo.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::{Dirs, Product, run};
use crate::base::error::{During, Error, Result};
use crate::base::files::read_text;
use crate::base::home::{Places, path_key};
use crate::build::{Source, embedded};

const TARGET: &str = "wasm32-wasip2";
/// regex and memchr are several times faster with it. Cargo adds it to an author's own flags.
const SIMD: &str = r#"target.wasm32-wasip2.rustflags=["-C", "target-feature=+simd128"]"#;
const REQUIREMENT: &str = "Rust from https://rustup.rs";
/// In `tools/`. No tool can reach a name that starts like this.
pub const SDK_FOLDER: &str = ".toolcell-sdk";

/// Writes the SDK where a new tool's `Cargo.toml` looks for it. Git ignores it, and each build renews it.
pub fn vendor_sdk(tools: &Path) -> Result<()> {
    let folder = tools.join(SDK_FOLDER);
    let files = embedded::below("sdk/rust").filter(|(path, _)| !path.starts_with("template/"));
    files.chain([(".gitignore", &b"*\n"[..])]).try_for_each(|(path, bytes)| {
        let path = folder.join(path);
        // A clone could have a link here, to have one of the user's files overwritten.
        match path.ancestors().take_while(|part| *part != tools).find(|part| part.is_symlink()) {
            Some(link) => Err(Error::invalid(format!("{} is a link; remove it", link.display()))),
            None => embedded::write(&path, bytes),
        }
    })
}

pub fn build(places: &Places, source: &Source, dirs: &Dirs) -> Result<Product> {
    if read_text(&source.entry, 1 << 20)?.is_some_and(|manifest| manifest.contains(SDK_FOLDER)) {
        vendor_sdk(source.folder.parent().unwrap_or(&source.folder))?;
    }
    // In the source's folder, so that its own toolchain file and cargo settings apply.
    let command = |program: &str, args: &[&str]| {
        let mut command = Command::new(program);
        command.current_dir(&source.folder).args(args);
        command
    };
    let library =
        run(&mut command("rustc", &["--print", "target-libdir", "--target", TARGET]), "building Rust", REQUIREMENT)?;
    if !Path::new(library.trim()).exists() {
        run(
            &mut command("rustup", &["target", "add", TARGET]),
            &format!("installing the {TARGET} target"),
            REQUIREMENT,
        )?;
    }

    // One for each project: its tools share their dependencies, and no two share a name.
    let target_dir = places.cache.join("builds").join(path_key(&places.project)).join("cargo");
    let mut cargo = command(
        "cargo",
        &["build", "--lib", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"],
    );
    let messages = run(
        cargo.args(["--config", SIMD, "--target-dir"]).arg(target_dir),
        &format!("building {}", source.name),
        REQUIREMENT,
    )?;
    let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let own = artifacts
        .filter(|message| message["manifest_path"].as_str().is_some_and(|path| Path::new(path) == source.entry));
    let files = own.flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default());
    let wasm = files.filter_map(|file| file.as_str().map(String::from)).find(|file| file.ends_with(".wasm"));
    let wasm = wasm.ok_or_else(|| {
        Error::invalid(format!(
            "{} built no component; give it `[lib] crate-type = [\"cdylib\"]`",
            source.entry.display()
        ))
    })?;
    fs::copy(&wasm, dirs.out.join(format!("{}.wasm", source.name))).during("copy", &wasm)?;
    Ok(Product { tools: vec![source.name.clone()], ..Product::default() })
}
