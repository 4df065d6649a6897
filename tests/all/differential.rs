//! Random file operations, run by a tool and by the operating system, must come to the same.

#[path = "../guests/probe/src/files.rs"]
mod files;

use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};
use toolcell::Call;

use crate::support::*;

fn random_path(rng: &mut Rng, pool: &[&str]) -> String {
    let names: Vec<&str> = (0..rng.choice([1, 1, 1, 2, 2, 3]).unwrap()).map(|_| *rng.choice(pool).unwrap()).collect();
    format!("root/{}", names.join("/"))
}

fn random_step(rng: &mut Rng, pool: &[&str]) -> Value {
    let (path, text, size, slot) = (random_path(rng, pool), rng.u32(..).to_string(), rng.u32(0..16), rng.u32(0..2));
    match rng.u32(0..20) {
        0..=2 => json!(["write", path, text]),
        3 => json!(["append", path, text]),
        4 => json!(["create-new", path, text]),
        5 => json!(["write-at", path, size, text]),
        6 => json!(["truncate", path, size]),
        7 => json!(["remove", path]),
        8 => json!(["mkdir", path]),
        9 => json!(["mkdirs", path]),
        10 => json!([if rng.bool() { "rmdir" } else { "remove-tree" }, path]),
        11..=13 => json!(["rename", path, random_path(rng, pool)]),
        14 => json!(["read", path]),
        15 => json!([if rng.bool() { "stat" } else { "list" }, path]),
        16 | 17 => json!(["hold", path, slot, rng.bool()]),
        18 => json!(["held-read", slot]),
        _ => json!(["held-write", slot, size, text]),
    }
}

#[tokio::test]
async fn random_operations_match_the_system_and_undo_restores_the_first_tree() {
    match_the_system(&Fixture::probe(&["--write", "."]), &["a", "b", "é c"], 60, |_| true).await;
}

/// Paths are made of the names in `pool`.
pub async fn match_the_system(fixture: &Fixture, pool: &[&str], seeds: u64, is_compared: impl Fn(&str) -> bool) {
    let project = crate::library::options(fixture).open().unwrap();
    let twin = fixture.outside.path().join("twin");
    let (staged, native) = (fixture.dir.join("root"), twin.join("root"));
    let mut commits = 0;
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        for root in [&staged, &native] {
            let _ = fs::remove_dir_all(root);
            fs::create_dir_all(root).unwrap();
        }
        let mut earlier_trees = Vec::new();
        for _ in 0..4 {
            let mut steps: Vec<Value> = (0..rng.u32(1..40)).map(|_| random_step(&mut rng, pool)).collect();
            steps.retain(|step| is_compared(step[0].as_str().unwrap()));
            let mut session = files::Session::new(twin.clone());
            let expected: Vec<Value> = steps.iter().map(|step| session.run(step)).collect();
            let before = tree(&staged);

            let outcome = project.call(Call::new("probe", json!({ "steps": steps }))).await;
            let answers = outcome.result.unwrap_or_else(|error| panic!("seed {seed}: {error} in {}", json!(steps)));
            for (index, expected) in expected.iter().enumerate() {
                // Under FUSE the kernel does not see that a target lies within its source, and fails another way.
                if pool.contains(&"A")
                    && steps[index][0] == "rename"
                    && answers[index].is_string()
                    && expected.is_string()
                {
                    continue;
                }
                assert_eq!(answers[index], *expected, "seed {seed}, at the end of {}", json!(steps[..=index]));
            }
            assert_eq!(tree(&staged), tree(&native), "seed {seed}: {}", json!(steps));
            let is_only_respelled = outcome.changed.iter().any(|change| change.path != change.path.to_lowercase());
            assert!(outcome.changed.is_empty() == (before == tree(&staged)) || is_only_respelled, "seed {seed}");
            earlier_trees.extend((!outcome.changed.is_empty()).then_some(before));
        }
        while let Some(before) = earlier_trees.pop() {
            toolcell::Operator::new(&project)
                .undo(&Default::default(), false)
                .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(tree(&staged), before, "seed {seed}");
            commits += 1;
        }
    }
    assert!(commits > seeds * 5 / 2, "most calls should change something");
}
