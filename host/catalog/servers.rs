//! What this machine knows of a suite's file beyond its bytes: what it was built from, and what it
//! listed with a project's variables and grants.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::suite::Suite;
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::files::{create_private_dir, load_json, lock_briefly_held, save_json};
use crate::base::home::Places;
use crate::policy::VarName;

const LISTS_KEPT: usize = 8;

pub type Variables = BTreeMap<VarName, String>;

/// By the digest of each file's bytes. It lies in the person's private data, which no clone can write.
pub struct Servers {
    dir: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Known {
    /// The digest of the pin that this machine built the file from.
    pub built_from: Option<Digest>,
    /// Each under the digest of its variables. The newest is first.
    lists: Vec<(Digest, Suite)>,
}

fn digest_of(variables: &Variables) -> Digest {
    Digest::of(serde_json::json!(variables).to_string())
}

impl Known {
    pub fn into_list(self, variables: &Variables) -> Option<Suite> {
        let wanted = digest_of(variables);
        self.lists.into_iter().find(|(digest, _)| *digest == wanted).map(|(_, suite)| suite)
    }
}

impl Servers {
    pub fn new(places: &Places) -> Self {
        Self { dir: places.data.join("servers") }
    }

    fn path(&self, file: Digest) -> PathBuf {
        self.dir.join(format!("{file}.json"))
    }

    /// A damaged record counts as none, so that `sync` builds the server again.
    pub fn known(&self, file: Digest) -> Known {
        load_json(&self.path(file)).unwrap_or_default()
    }

    pub fn note_built(&self, file: Digest, pin: Digest) -> Result<()> {
        self.change(file, |known| known.built_from = Some(pin))
    }

    pub fn keep_list(&self, file: Digest, variables: &Variables, suite: &Suite) -> Result<()> {
        let digest = digest_of(variables);
        self.change(file, |known| {
            known.lists.retain(|(other, _)| *other != digest);
            known.lists.insert(0, (digest, suite.clone()));
            known.lists.truncate(LISTS_KEPT);
        })
    }

    /// For a file that was never installed.
    pub fn forget(&self, file: Digest) {
        let _ = fs::remove_file(self.path(file));
    }

    fn change(&self, file: Digest, edit: impl FnOnce(&mut Known)) -> Result<()> {
        create_private_dir(&self.dir)?;
        let _lock = lock_briefly_held(&self.dir.join("lock"))?;
        let mut known = self.known(file);
        edit(&mut known);
        save_json(&self.path(file), &known)
    }
}
