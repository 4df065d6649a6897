//! Names that differ only in case, or in how an accent is encoded. These tests hold on every disk, and
//! `tests/disks/run` repeats them on two that take such names for the same.

use std::fs;

use serde_json::json;

use crate::differential::match_the_system;
use crate::support::*;

const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

impl Fixture {
    fn takes_for_the_same(&self, name: &str, other: &str) -> bool {
        let dir = tempfile::tempdir_in(self.outside.path()).unwrap();
        fs::write(dir.path().join(name), "").unwrap();
        dir.path().join(other).exists()
    }

    /// What the disk lists for a file that was created as `name`.
    pub fn as_listed(&self, name: &str) -> String {
        let dir = tempfile::tempdir_in(self.outside.path()).unwrap();
        fs::write(dir.path().join(name), "").unwrap();
        tree(dir.path()).into_keys().next().unwrap()
    }
}

#[test]
fn respelling_a_file_or_folder_keeps_it_and_can_be_undone() {
    for (old, new) in [("a.txt", "A.txt"), (COMPOSED, DECOMPOSED)] {
        for (file, steps, content) in [
            ("", json!([["rename", old, new]]), "old"),
            ("/inner/file", json!([["rename", old, new]]), "old"),
            ("", json!([["remove", old], ["write", new, "new"]]), "new"),
            ("/file", json!([["remove-tree", old], ["mkdir", new], ["write", format!("{new}/file"), "new"]]), "new"),
        ] {
            let project = Fixture::probe(&["--write", "."]);
            project.write(&format!("{old}{file}"), "old");
            let before = project.tree();
            project.answers(steps.clone());
            let after = project.tree();
            assert_eq!(project.read(&format!("{new}{file}")).as_deref(), Some(content), "{steps}");
            assert_eq!((after.keys().next(), after.len()), (Some(&project.as_listed(new)), before.len()), "{steps}");
            project.run(&["undo"]).ok();
            assert_eq!(project.tree(), before, "{steps}");
            project.run(&["redo"]).ok();
            assert_eq!(project.tree(), after, "{steps}");
        }
    }
}

#[test]
fn a_grant_covers_another_spelling_only_where_that_is_the_same_file() {
    let project = Fixture::probe(&["--write", "Docs", "--write", "README.md"]);
    ["Docs/a", "README.md"].iter().for_each(|path| project.write(path, "old"));
    project.answers(json!([["write", "Docs/a", "new"], ["write", "README.md", "new"]]));
    let other = project.steps(json!([["write", "DOCS/a", "other"]]));
    if project.takes_for_the_same("Docs", "DOCS") {
        assert_eq!((&other["ok"], project.read("Docs/a").unwrap()), (&json!(true), "other".into()));
    } else {
        assert_fails(&other, "denied", "not granted");
    }
}

#[tokio::test]
async fn random_operations_on_look_alike_names_match_the_system() {
    let fixture = Fixture::probe(&["--write", "."]);
    // Such a disk may list another spelling than was written, which a tool learns only after the commit.
    let keeps_spelling = fixture.as_listed("A") == "A";
    let is_compared =
        |verb: &str| !verb.starts_with("hold") && !verb.starts_with("held") && (keeps_spelling || verb != "list");
    match_the_system(&fixture, &["a", "A", "b", COMPOSED, DECOMPOSED], 30, is_compared).await;
}
