//! A fault at each step of a commit, and at each step of recovering from one.

pub mod faults;
mod fuzz;
mod savepoints;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::base::digest::Digest;
use crate::base::error::{CallError, ErrorKind};
use crate::base::os::Errno;
use crate::policy::{Grant, Policy};
use faults::Fault;

struct Scene {
    _dir: tempfile::TempDir,
    _disk: Option<tempfile::TempDir>,
    places: Places,
    workspace: Arc<Workspace>,
}

impl Scene {
    fn new() -> Self {
        let dir = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let disk = std::env::var_os("TOOLCELL_TEST_DISK").map(|disk| tempfile::tempdir_in(disk).unwrap());
        let root = disk.as_ref().unwrap_or(&dir).path().join("work");
        for path in ["edited", "removed", "moved", "to_dir", "to_file/inner", "keep/edited", "respelled/inner"] {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), format!("old {path}")).unwrap();
        }
        fs::set_permissions(root.join("edited"), PermissionsExt::from_mode(0o750)).unwrap();
        symlink("edited", root.join("link")).unwrap();
        let places = Places::find(&root, None, Some(&dir.path().join("home"))).unwrap();
        Self { workspace: Arc::new(Workspace::new(&places)), places, _dir: dir, _disk: disk }
    }

    /// Every kind of change at once.
    fn changes(&self) -> ChangeSet {
        let permit = Permit { grants: [Grant::Write(".".parse().unwrap())].into_iter().collect(), ..Permit::default() };
        let transaction = Transaction::new(&self.workspace, true);
        let rules = self.workspace.rules(&Arc::new(permit), &Policy::new(&self.places).current());
        View::new(&transaction, "test", rules, Arc::default(), None).with(Self::change_everything);
        transaction.into_changes(&Default::default()).unwrap()
    }

    fn change_everything(access: &mut Access<'_>) {
        let root = Handle::ROOT;
        ["removed", "link", "to_dir", "to_file/inner"].iter().for_each(|path| access.remove_file(root, path).unwrap());
        access.remove_dir(root, "to_file").unwrap();
        ["to_dir", "new", "new/deep"].iter().for_each(|path| access.create_dir(root, path).unwrap());
        access.rename(root, "moved", root, "new/moved").unwrap();
        access.rename(root, "respelled", root, "Respelled").unwrap();
        for path in ["edited", "keep/edited", "created", "to_file", "to_dir/inner", "new/deep/file"] {
            let file = access
                .open(root, path, OpenMode { write: true, create: true, truncate: true, ..OpenMode::default() })
                .unwrap();
            access.write(file, None, b"new").unwrap();
        }
    }

    /// Runs `work` with a fault at this step. `None` if the process "died" of it.
    fn with_fault<T>(&self, step: usize, fault: Fault, work: impl FnOnce(&Journal) -> T) -> (Option<T>, bool) {
        faults::arm(step, fault);
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&self.workspace.journal))).ok();
        (outcome, faults::disarm())
    }

    fn commit(&self, step: usize, fault: Fault) -> (Option<Result<(), ErrorKind>>, bool) {
        let (changes, author) = (
            self.changes(),
            Author { id: "id".into(), tool: "test".into(), digest: Digest::of(""), conversation: None },
        );
        self.with_fault(step, fault, |journal| {
            journal
                .commit(&journal.lock().unwrap(), changes, author)
                .map(drop)
                .map_err(|cause| CallError::from(cause).kind)
        })
    }

    /// The tree that the next process finds, drafts included.
    fn recovered(&self) -> BTreeMap<String, String> {
        self.workspace.journal.recover().unwrap();
        assert!(!self.workspace.journal.is_pending());
        let mut tree = BTreeMap::new();
        walk(&self.places.workspace, "", &mut tree);
        tree
    }
}

fn walk(root: &Path, dir: &str, tree: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(root.join(dir)).unwrap().map(Result::unwrap) {
        let (path, metadata) = (path::join(dir, entry.file_name().to_str().unwrap()), entry.metadata().unwrap());
        let content = if metadata.is_file() { fs::read_to_string(entry.path()).unwrap() } else { String::new() };
        tree.insert(path.clone(), format!("{:o} {content}", metadata.mode()));
        if metadata.is_dir() {
            walk(root, &path, tree);
        }
    }
}

/// The old tree, the new tree, and how many steps lie between them.
fn both_trees() -> (BTreeMap<String, String>, BTreeMap<String, String>, usize) {
    let scene = Scene::new();
    let old = scene.recovered();
    assert_eq!(scene.commit(usize::MAX, Fault::Death), (Some(Ok(())), false));
    let steps = (0..).find(|step| !Scene::new().commit(*step, Fault::Death).1).unwrap();
    assert!(steps > 50);
    (old, scene.recovered(), steps)
}

#[test]
fn an_error_at_any_step_leaves_what_the_caller_is_told() {
    let (old, new, steps) = both_trees();
    for (fault, kind) in [
        (Fault::Once(Errno::NOSPC), ErrorKind::Limit),
        (Fault::Once(Errno::ACCESS), ErrorKind::Denied),
        (Fault::FromThenOn(Errno::IO), ErrorKind::Limit),
    ] {
        for step in 0..steps {
            let scene = Scene::new();
            match scene.commit(step, fault).0.unwrap() {
                Ok(()) => assert_eq!(scene.recovered(), new, "{fault:?} at {step}"),
                Err(found) => assert_eq!((found, scene.recovered()), (kind, old.clone()), "{fault:?} at {step}"),
            }
        }
    }
}

#[test]
fn death_at_any_step_and_again_while_recovering_leaves_all_old_or_all_new() {
    let (old, new, steps) = both_trees();
    let mut endings = [0, 0];
    for step in 0..steps {
        for second_step in 0.. {
            let scene = Scene::new();
            scene.commit(step, Fault::Death);
            let (_, struck) = scene.with_fault(second_step, Fault::Death, |journal| journal.recover().unwrap());
            let is_new = scene.recovered() == new;
            if is_new {
                scene.workspace.journal.undo(&Selection::default(), false).unwrap();
            }
            assert_eq!(scene.recovered(), old, "at {step}, then {second_step}");
            endings[usize::from(is_new)] += 1;
            if !struck {
                break;
            }
        }
    }
    assert!(endings[0] > 0 && endings[1] > 0);
}

#[test]
fn death_at_any_step_of_an_undo_leaves_the_call_standing_or_undone() {
    let (old, new, _) = both_trees();
    for step in 0.. {
        let scene = Scene::new();
        scene.commit(usize::MAX, Fault::Death);
        let (_, struck) =
            scene.with_fault(step, Fault::Death, |journal| journal.undo(&Selection::default(), false).unwrap());
        let tree = scene.recovered();
        let stands = scene.workspace.journal.ids().unwrap() == [("id".into(), true)];
        assert_eq!(&tree, if stands { &new } else { &old }, "at {step}");
        if !struck {
            break;
        }
    }
}

#[test]
fn death_at_any_step_of_a_redo_leaves_the_call_undone_or_standing() {
    let (old, new, _) = both_trees();
    for step in 0.. {
        let scene = Scene::new();
        scene.commit(usize::MAX, Fault::Death);
        scene.workspace.journal.undo(&Selection::default(), false).unwrap();
        let (_, struck) = scene.with_fault(step, Fault::Death, |journal| journal.redo(false).unwrap());
        let tree = scene.recovered();
        let stands = scene.workspace.journal.ids().unwrap() == [("id".into(), true)];
        assert_eq!(&tree, if stands { &new } else { &old }, "at {step}");
        assert_eq!(scene.workspace.journal.redo(true).is_ok(), !stands, "at {step}");
        if !struck {
            break;
        }
    }
}

#[test]
fn recovery_never_overwrites_what_a_person_did_in_between() {
    let (old, new, steps) = both_trees();
    for step in 0..steps {
        let scene = Scene::new();
        scene.commit(step, Fault::Death);
        let root = &scene.places.workspace;
        let edited: Vec<&str> = ["edited", "created", "removed", "new/deep/mine"]
            .into_iter()
            .filter(|path| fs::write(root.join(path), "a person's").is_ok())
            .collect();
        fs::remove_file(root.join("keep/edited")).unwrap();

        let mut trees = [scene.recovered(), old.clone(), new.clone()];
        assert!(
            edited.iter().all(|path| trees[0][*path].ends_with("a person's")) && !trees[0].contains_key("keep/edited"),
            "at {step}"
        );
        trees.iter_mut().for_each(|tree| {
            tree.retain(|path, _| {
                !["keep/edited", "new", "new/deep"].contains(&path.as_str()) && !edited.contains(&path.as_str())
            })
        });
        assert!(trees[0] == trees[1] || trees[0] == trees[2], "at {step}: {:#?}", trees[0]);
    }
}

#[test]
fn the_same_holds_on_a_file_system_with_only_the_plain_rename() {
    faults::HAS_RENAME_FLAGS.set(false);
    an_error_at_any_step_leaves_what_the_caller_is_told();
    death_at_any_step_and_again_while_recovering_leaves_all_old_or_all_new();
    recovery_never_overwrites_what_a_person_did_in_between();
}
