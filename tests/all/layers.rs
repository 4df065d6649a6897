//! The rules of `docs/architecture.md` that the compiler does not know.

use std::path::Path;

use crate::support::tree;

const ROWS: [&[&str]; 9] = [
    &["cli"],
    &["serve", "doctor"],
    &["operator", "build", "install"],
    &["call"],
    &["catalog", "history"],
    &["sandbox"],
    &["command", "workspace", "network"],
    &["policy", "schema"],
    &["base"],
];

/// Each source file in `host` and its code, less tests.
fn sources() -> Vec<(String, String)> {
    let files = tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("host")).into_iter();
    let is_product =
        |path: &str| path.ends_with(".rs") && path.contains('/') && !path.contains("tests") && !path.contains("fuzz");
    let code = |text: &str| text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
    let sources: Vec<_> = files.filter(|(path, _)| is_product(path)).map(|(path, text)| (path, code(&text))).collect();
    assert!(sources.len() > 150);
    sources
}

#[track_caller]
fn assert_only_in(words: &[&str], is_allowed: impl Fn(&str) -> bool) {
    for (path, code) in sources().iter().filter(|(path, _)| !is_allowed(path)) {
        assert_eq!(words.iter().find(|word| code.contains(**word)), None, "in {path}");
    }
}

#[test]
fn no_folder_uses_a_row_above_it() {
    for (index, row) in ROWS.iter().enumerate() {
        let may_use = |path: &str| ROWS[..=index].concat().contains(&path.split('/').next().unwrap());
        row.iter().for_each(|folder| assert_only_in(&[&format!("crate::{folder}::")], may_use));
    }
}

#[test]
fn the_fronts_reach_neither_policy_nor_catalog() {
    let words = ["crate::policy", "crate::catalog", ".policy()", ".catalog()", ".parts()"];
    assert_only_in(&words, |path| !path.starts_with("serve/"));
}

#[test]
fn system_calls_wasmtime_and_printing_each_have_one_home() {
    assert_only_in(&["std::os::", "rustix", "target_os", "::unix::"], |path| path.starts_with("base/os/"));
    assert_only_in(&["wasmtime::", "wasmtime_wasi"], |path| path.starts_with("sandbox/"));
    assert_only_in(&["println!", "io::stderr()", "Stdio::inherit"], |path| path.starts_with("cli/"));
}
