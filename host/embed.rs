//! The build script. It lists the contract, the SDKs and the examples, for the binary to carry.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Each folder, and the name that it goes by. `cargo package` leaves out folders with a
/// `Cargo.toml`, so the Rust crates are reached through links, with that file under another name.
const FOLDERS: [(&str, &str); 7] = [
    ("wit", "wit"),
    ("sdk/python", "sdk/python"),
    ("sdk/typescript", "sdk/typescript"),
    ("host/build/rust/sdk", "sdk/rust"),
    ("guest-examples/python", "examples/python"),
    ("guest-examples/typescript", "examples/typescript"),
    ("host/build/rust/examples", "examples/rust"),
];

fn main() {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap());
    let mut table = String::from("&[\n");
    for (folder, name) in FOLDERS {
        list(&root.join(folder), name, &mut table);
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("embedded.rs"), table + "]").unwrap();
}

fn list(dir: &Path, name: &str, table: &mut String) {
    let mut entries: Vec<String> =
        fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    entries.sort();
    let count = entries.len();
    entries.retain(|entry| {
        !entry.starts_with('.') && !matches!(entry.as_str(), "node_modules" | "__pycache__" | "target")
    });
    // Cargo would watch all that is below a folder, installed packages too.
    if entries.len() == count {
        println!("cargo::rerun-if-changed={}", dir.display());
    }
    for entry in entries {
        let (path, name) = (dir.join(&entry), format!("{name}/{}", entry.strip_suffix(".in").unwrap_or(&entry)));
        if path.is_dir() {
            list(&path, &name, table);
        } else {
            println!("cargo::rerun-if-changed={}", path.display());
            writeln!(table, "    ({name:?}, include_bytes!({path:?})),").unwrap();
        }
    }
}
