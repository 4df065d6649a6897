//! Rust, through the author's own cargo.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use toml_edit::{Item, TableLike};

use super::{Dirs, Product, run};
use crate::base::digest::Digest;
use crate::base::error::{During, Error, Result};
use crate::base::files::read_text;
use crate::base::home::{Places, path_key};
use crate::base::notices::Notices;
use crate::base::os;
use crate::build::{Source, embedded};

const TARGET: &str = "wasm32-wasip2";
/// regex and memchr are several times faster with SIMD. A heap to start with spares a small call the
/// growing of its memory, which takes two system calls. Cargo adds these to an author's own flags.
const FLAGS: &str =
    r#"target.wasm32-wasip2.rustflags=["-C", "target-feature=+simd128", "-C", "link-arg=--initial-heap=262144"]"#;
pub const REQUIREMENT: &str = "Rust from https://rustup.rs";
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
            Some(link) => Err(Error::Unsafe(format!("{} is a link; remove it", link.display()))),
            None => embedded::write(&path, bytes),
        }
    })
}

/// A project's tools share a target directory, and so their dependencies. Cargo knows a crate there by
/// its name and its path within the tool, so it would hand a copied tool's code to the original.
fn may_share(target_dir: &Path, source: &Source, manifest: &str) -> bool {
    let Ok(manifest) = toml_edit::Document::parse(manifest) else { return false };
    let field = |table: &str, key: &str| manifest.get(table)?.get(key)?.as_str();
    let dependencies = manifest.get("dependencies").and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
    let mut paths = dependencies.filter_map(|(_, dependency)| dependency.get("path")?.as_str());
    let claims = |name: &str| {
        let claim = target_dir.join(format!("{}.owner", Digest::of(name.replace('-', "_")).file_name()));
        let _ = fs::create_dir_all(target_dir).and_then(|()| os::symlink(&source.entry, &claim));
        fs::read_link(claim).is_ok_and(|owner| owner == source.entry)
    };
    paths.all(|path| path.starts_with("../"))
        && field("package", "name").into_iter().chain(field("lib", "name")).all(claims)
}

pub fn build(places: &Places, source: &Source, dirs: &Dirs, notices: &Notices) -> Result<Product> {
    let manifest = read_text(&source.entry, 1 << 20)?.unwrap_or_default();
    if manifest.contains(SDK_FOLDER) {
        vendor_sdk(source.folder.parent().unwrap_or(&source.folder))?;
    }
    // In the source's folder, so that its own toolchain file and cargo settings apply.
    let command = |program: &str, args: &[&str]| {
        let mut command = Command::new(program);
        command.current_dir(&source.folder).args(args);
        command
    };
    let library = run(
        &mut command("rustc", &["--print", "target-libdir", "--target", TARGET]),
        "building Rust",
        REQUIREMENT,
        notices,
    )?;
    if !Path::new(library.trim()).exists() {
        run(
            &mut command("rustup", &["target", "add", TARGET]),
            &format!("installing the {TARGET} target"),
            REQUIREMENT,
            notices,
        )?;
    }

    let shared = places.cache.join("builds").join(path_key(&places.project)).join("cargo");
    let target_dir = if may_share(&shared, source, &manifest) { shared } else { dirs.work.join("cargo") };
    let mut cargo = command(
        "cargo",
        &["build", "--lib", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"],
    );
    let messages = run(
        cargo.args(["--config", FLAGS, "--color=never", "--target-dir"]).arg(target_dir),
        &format!("building {}", source.name),
        REQUIREMENT,
        notices,
    )?;
    let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let own = artifacts
        .filter(|message| message["manifest_path"].as_str().is_some_and(|path| Path::new(path) == source.entry));
    let files = own.flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default());
    let wasm = files.filter_map(|file| file.as_str().map(String::from)).find(|file| file.ends_with(".wasm"));
    let wasm = wasm.ok_or_else(|| {
        Error::Build(format!(
            "{} built no component; give it `[lib] crate-type = [\"cdylib\"]`",
            source.entry.display()
        ))
    })?;
    fs::copy(&wasm, dirs.out.join("0.wasm")).during("copy", &wasm)?;
    Ok(Product { tools: vec![source.name.clone()], ..Product::default() })
}
