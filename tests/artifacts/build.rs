use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let root = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("../..");
    // Beside the profiles' directories, so that they all share one build.
    let target = PathBuf::from(env::var_os("OUT_DIR").unwrap()).ancestors().nth(4).unwrap().join("guests");
    for source in ["guest-examples/rust", "tests/guests", "sdk/rust", "wit", ".cargo"] {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }

    let mut cargo = Command::new(env::var_os("CARGO").unwrap());
    cargo
        .current_dir(&root)
        .args(["build", "--target", "wasm32-wasip2", "--profile", "guest", "--target-dir"])
        .arg(&target);
    for folder in
        ["guest-examples/rust", "tests/guests"].iter().flat_map(|parent| fs::read_dir(root.join(parent)).unwrap())
    {
        cargo.arg("--package").arg(folder.unwrap().file_name());
    }
    // These are meant for the host's build, or for clippy.
    for variable in ["CARGO_ENCODED_RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER"] {
        cargo.env_remove(variable);
    }
    assert!(
        cargo.status().unwrap().success(),
        "the guests did not build; is the target installed (`rustup target add wasm32-wasip2`)?"
    );
    println!("cargo::rustc-env=GUESTS={}", target.join("wasm32-wasip2/guest").display());
}
