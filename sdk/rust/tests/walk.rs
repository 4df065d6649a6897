//! The walk, over a real folder.

#![cfg(all(feature = "walk", unix))]

use std::fs;

use toolcell_sdk::WorkspacePath;
use toolcell_sdk::walk::{Options, Walk};

/// One test, since it changes the process's working directory.
#[test]
fn the_walk_follows_its_rules() {
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    for (path, content) in [
        (".git/HEAD", ""),
        (".gitignore", "*.log\r\n/top\nout/\nsrc/gen.rs\n"),
        ("a.log", ""),
        ("out/x.rs", ""),
        ("src/.gitignore", "!keep.log\n"),
        ("src/b.log", ""),
        ("src/deep/c.rs", ""),
        ("src/gen.rs", ""),
        ("src/keep.log", ""),
        ("src/top", ""),
        ("top", ""),
    ] {
        let path = WorkspacePath::new(path).unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    std::os::unix::fs::symlink("src", "link").unwrap();

    let walk = |start, options| {
        let entries = Walk::new(&WorkspacePath::new(start).unwrap(), options).unwrap();
        entries.map(|entry| entry.unwrap().path.to_string()).collect::<Vec<_>>().join(" ")
    };
    let all = Options::default();
    let glob = |glob| Options { glob: Some(glob), ..all };
    let src = "src/.gitignore src/deep/c.rs src/keep.log src/top";

    assert_eq!(walk(".", all), format!(".gitignore link {src}"));
    assert_eq!(walk("src", all), src);
    assert_eq!(walk("src/", all), src);
    assert_eq!(walk("out", all), "out/x.rs");
    assert_eq!(walk("a.log", all), "a.log");
    assert_eq!(walk(".", Options { depth: Some(1), ..all }), ".gitignore link src");
    assert_eq!(walk(".", glob("*.rs")), "src/deep/c.rs");
    assert_eq!(walk("src", glob("deep/*")), "src/deep/c.rs");
    assert_eq!(walk("src", glob("src/*.{rs,log}")), "src/keep.log");
    assert_eq!(walk(".", glob("!src")), ".gitignore link");
    assert_eq!(walk(".", Options { include_ignored: true, ..glob("*.rs") }), "out/x.rs src/deep/c.rs src/gen.rs");

    let failure = |start, options| Walk::new(&WorkspacePath::new(start).unwrap(), options).err().unwrap();
    assert_eq!(failure("missing", all).code, "not_found");
    assert_eq!(failure("a.log/", all).code, "not_a_folder");
    assert_eq!(failure(".", glob("[")).code, "invalid_glob");

    fs::create_dir("~").unwrap();
    fs::write("~/a.md", "").unwrap();
    fs::write("~/b.log", "").unwrap();
    assert_eq!(walk("./~", all), "./~/a.md");
    assert_eq!(walk(".", glob("~/*")), "./~/a.md");
}
