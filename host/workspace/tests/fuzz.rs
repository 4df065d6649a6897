//! Random operations on random paths, in a workspace full of links and of files that must stay unseen.

use std::fs;
use std::os::unix::fs::symlink;
use std::sync::Arc;

use fastrand::Rng;

use crate::base::fuzzing::{babble, fuzz, pick};
use crate::base::home::Places;
use crate::policy::{Permit, Policy};
use crate::workspace::{Access, FsResult, Handle, OpenMode, Transaction, View, Workspace};

const UNSEEN: [&str; 5] = ["../outside/a", "private/a", "open/.env", "open/a/.ssh/a", "open/aliased"];
const LINKS: [(&str, &str); 7] = [
    ("open/out", "../../outside"),
    ("open/up", ".."),
    ("open/in", "../private/a"),
    ("open/env", ".env"),
    ("open/loop", "loop"),
    ("open/b", "a/"),
    ("open/a/.env", "../aliased"),
];
const NAMES: [&str; 24] = [
    "open",
    "open",
    "a",
    "a",
    "b",
    "new",
    "file",
    "..",
    "..",
    ".",
    "",
    "private",
    "outside",
    "out",
    "up",
    "in",
    "env",
    "loop",
    "aliased",
    ".ENV",
    ".ssh",
    ".git",
    ".toolcell-root",
    ".toolcell-tmp",
];

fn random_path(rng: &mut Rng, root: &str) -> String {
    let start = pick(rng, &["open", "open", "open", "open/a", ".", "", "/", root]);
    let names: Vec<String> = (0..rng.usize(..4)).map(|_| babble(rng, &NAMES, 1)).collect();
    [start, &names.join("/")].join("/")
}

fn operate(access: &mut Access<'_>, rng: &mut Rng, root: &str, dirs: &mut Vec<Handle>) -> FsResult<()> {
    let base = dirs[if rng.bool() { 0 } else { rng.usize(..dirs.len()) }];
    let path =
        if base == Handle::ROOT { random_path(rng, root) } else { random_path(rng, root).replacen("open", ".", 1) };
    let follow = rng.u8(..4) > 0;
    match rng.u8(..10) {
        0 => access.create_dir(base, &path),
        1 => access.remove_file(base, &path),
        2 => access.remove_dir(base, &path),
        3 | 4 => access.rename(base, &path, Handle::ROOT, &random_path(rng, root)),
        5 => {
            let mode = OpenMode { write: true, create: true, truncate: rng.bool(), follow, ..OpenMode::default() };
            let file = access.open(base, &path, mode)?;
            assert!(!access.read(file, 0, 6)?.starts_with(b"unseen"), "{path:?}");
            access.write(file, None, b"new")
        }
        6 => access.stat_at(base, &path, follow).map(|stat| assert_ne!(stat.size, 600, "{path:?}")),
        _ => {
            let opened = access.open(base, &path, OpenMode { follow, ..OpenMode::default() })?;
            if let Ok(bytes) = access.read(opened, 0, 6) {
                assert_ne!(bytes, b"unseen", "{path:?}");
                return Ok(());
            }
            dirs.push(opened);
            for (name, _) in access.list(opened)? {
                let size = access.stat_at(opened, &name, false).map(|stat| stat.size);
                assert!(size.is_ok_and(|size| size != 600), "{name:?} in {path:?}: {size:?}");
            }
            Ok(())
        }
    }
}

#[test]
fn fuzz_no_path_reads_or_changes_more_than_is_granted() {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().canonicalize().unwrap().join("work");
    let visible = ["open/file", "open/a/file", "open/.git/file"].map(|path| (path, "seen".to_owned()));
    for (path, content) in visible.into_iter().chain(UNSEEN.map(|path| (path, "unseen".repeat(100)))) {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), content).unwrap();
    }
    LINKS.iter().for_each(|(link, target)| symlink(target, root.join(link)).unwrap());
    // A file that has just changed is digested at each opening, which would only slow this down.
    std::thread::sleep(std::time::Duration::from_millis(50));
    let places = Places::find(&root, None, Some(&dir.path().join("home"))).unwrap();
    let (workspace, policy) = (Arc::new(Workspace::new(&places)), Policy::new(&places).current());
    fuzz(1500, |rng| {
        let grants =
            serde_json::json!({ pick(rng, &["read", "write", "write"]): [pick(rng, &["open", "o*", "open/**"])] });
        let permit = Permit { grants: serde_json::from_value(grants).unwrap(), ..Permit::default() };
        let may_write = !permit.grants.write.is_empty();
        let (transaction, mut dirs) = (Transaction::new(&workspace, may_write), vec![Handle::ROOT]);
        let mut view =
            View::new(&transaction, "test", workspace.rules(&Arc::new(permit), &policy), Arc::default(), None);
        let done = (0..30)
            .filter(|_| view.with(|access| operate(access, rng, root.to_str().unwrap(), &mut dirs)).is_ok())
            .count();
        let changes = transaction.into_changes(&Default::default()).expect("nobody else changes a file");
        for path in changes.summary().into_iter().map(|change| change.path) {
            let is_guarded =
                path.to_lowercase().split('/').any(|name| [".env", ".ssh", ".git", "..", "."].contains(&name));
            assert!(may_write && path.starts_with('o') && !is_guarded && path != "open/aliased", "{path:?}");
        }
        assert!(!changes.diff().contains("unseen"));
        done > 0
    });
}
