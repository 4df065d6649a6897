//! Savepoints, and several tools' views of one transaction.

use std::sync::Arc;

use fastrand::Rng;

use super::Scene;
use crate::base::fuzzing::{fuzz, pick};
use crate::base::ledger::Ledger;
use crate::policy::{Permit, Policy};
use crate::workspace::{Access, FsResult, Handle, OpenMode, Rules, Transaction, View};

impl Scene {
    fn rules(&self, grants: serde_json::Value) -> Rules {
        let permit = Permit { grants: serde_json::from_value(grants).unwrap(), ..Permit::default() };
        self.workspace.rules(&Arc::new(permit), &Policy::new(&self.places).current())
    }

    fn view(&self, transaction: &Transaction, tool: &str, writable: &str) -> View {
        View::new(transaction, tool, self.rules(serde_json::json!({ "write": [writable] })), Arc::default(), None)
    }
}

fn append(access: &mut Access<'_>, path: &str, text: &str) -> FsResult<()> {
    let file = access.open(Handle::ROOT, path, OpenMode { write: true, create: true, ..OpenMode::default() })?;
    access.write(file, None, text.as_bytes())
}

fn operate(access: &mut Access<'_>, seed: u64) -> FsResult<()> {
    let rng = &mut Rng::with_seed(seed);
    let mut path = || pick(rng, &["edited", "moved", "keep", "keep/edited", "a", "a/b", "b"]);
    let (first, second) = (path(), path());
    match rng.u8(..7) {
        0 => access.create_dir(Handle::ROOT, first),
        1 => access.remove_file(Handle::ROOT, first),
        2 => access.remove_dir(Handle::ROOT, first),
        3 => access.rename(Handle::ROOT, first, Handle::ROOT, second),
        _ => append(access, first, &seed.to_string()),
    }
}

#[test]
fn fuzz_what_is_rolled_back_might_as_well_never_have_happened() {
    let scene = Scene::new();
    let run = |transaction: &Transaction, seed: u64| {
        let mut view = scene.view(transaction, "tool", ".");
        let _ = view.with(|access| operate(access, seed));
        view.close();
    };
    fuzz(400, |rng| {
        let transaction = Transaction::new(&scene.workspace, true);
        let (mut kept, mut savepoints) = (Vec::new(), Vec::new());
        for _ in 0..40 {
            match rng.u8(..8) {
                0 | 1 => savepoints.push((transaction.savepoint(), kept.len())),
                choice @ (2 | 3) if !savepoints.is_empty() => {
                    let (savepoint, length) = savepoints.drain(rng.usize(..savepoints.len())..).next().unwrap();
                    if choice == 2 {
                        transaction.release(savepoint);
                    } else {
                        transaction.roll_back(savepoint);
                        kept.truncate(length);
                    }
                }
                _ => {
                    kept.push(rng.u64(..1000));
                    run(&transaction, kept[kept.len() - 1]);
                }
            }
        }
        if let Some((outermost, _)) = savepoints.into_iter().next() {
            transaction.release(outermost);
        }
        let plain = Transaction::new(&scene.workspace, true);
        kept.iter().for_each(|seed| run(&plain, *seed));
        let outcome = |transaction: Transaction| {
            let bytes = transaction.0.lock().overlay.byte_count;
            (bytes, transaction.into_changes(&Default::default()).unwrap().diff())
        };
        let expected = outcome(plain);
        assert_eq!(outcome(transaction), expected);
        !expected.1.is_empty()
    });
}

#[test]
fn views_share_their_writes_but_not_their_grants() {
    let scene = Scene::new();
    let transaction = Transaction::new(&scene.workspace, true);
    let (mut wide, mut narrow) = (scene.view(&transaction, "wide", "."), scene.view(&transaction, "narrow", "keep"));
    wide.with(|access| append(access, "keep/new", "one").and(append(access, "top", "x"))).unwrap();
    narrow.with(|access| append(access, "keep/new", " two")).unwrap();
    assert!(narrow.with(|access| access.stat_at(Handle::ROOT, "top", true)).is_err());

    let changes = transaction.into_changes(&Default::default()).unwrap();
    assert!(changes.diff().contains("+one two"));
    let refused_with = |narrow: &str| {
        let ledger = Ledger::default();
        let rules = |path: &str| scene.rules(serde_json::json!({ "write": [path] }));
        changes.check(&[("wide", rules(".")), ("narrow", rules(narrow))], &ledger);
        ledger.noted().refusals.into_iter().map(|refusal| refusal.target).collect::<Vec<_>>()
    };
    assert!(refused_with("keep").is_empty());
    assert_eq!(refused_with("elsewhere"), ["keep/new"]);
}
