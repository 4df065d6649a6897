//! Compiled code and descriptions, by the digest of the bytes that they came from.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::describe::Contents;
use crate::base::digest::Digest;
use crate::base::error::{During, Result};
use crate::base::files::{Stamp, create_private_dir, is_older_than, load_json, lock, save_json, write_atomically};
use crate::base::os;

/// Raise this when describing a tool can give another answer, so that old answers are not reused.
const REVISION: u32 = 3;
const MAX_BYTES: u64 = 4 << 30;
/// What a file costs beside its content, so that many small ones are bounded too.
const BYTES_PER_FILE: u64 = 64 << 10;
/// How long a file that met a limit is left alone, each time that it does.
const SECONDS_AFTER_SETBACKS: [u64; 4] = [30, 300, 3600, 24 * 3600];
const NOTE_USE_AFTER: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Serialize, Deserialize)]
pub struct Cache {
    dir: PathBuf,
    /// Tells this engine's entries from those of other versions and layouts.
    engine: String,
}

/// What compiling one file came to.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Usable { contents: Contents, code: Stamp },
    Broken(String),
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    verdict: Option<Verdict>,
}

#[derive(Default, Serialize, Deserialize)]
struct Setbacks {
    count: usize,
    message: String,
    retry_at: Timestamp,
}

/// A file of native code, and how it looked when we wrote it.
#[derive(Clone)]
pub struct Compiled {
    pub path: PathBuf,
    stamp: Stamp,
}

impl Compiled {
    /// Loading altered code would run anything, and hashing it would take longer than the call.
    pub fn is_intact(&self) -> bool {
        Stamp::at(&self.path).is_some_and(|now| Stamp { device: self.stamp.device, ..now } == self.stamp)
    }
}

impl Cache {
    pub fn new(root: &Path, code_key: u64) -> Self {
        let engine = Digest::of(format!("{code_key} {REVISION} {}", env!("CARGO_PKG_VERSION"))).short();
        Self { dir: root.join("compiled"), engine }
    }

    fn path(&self, digest: Digest, extension: &str) -> PathBuf {
        self.dir.join(format!("{digest}-{}.{extension}", self.engine))
    }

    pub fn compiled(&self, digest: Digest, stamp: Stamp) -> Compiled {
        Compiled { path: self.path(digest, "cwasm"), stamp }
    }

    /// The file of functions that large tools have in common. Pruning may take it like any other.
    pub fn functions(&self) -> PathBuf {
        self.dir.join(format!("functions-{}.db", self.engine))
    }

    /// A damaged entry counts as none.
    pub fn find(&self, digest: Digest) -> Option<Verdict> {
        let path = self.path(digest, "json");
        let verdict = load_json::<Stored>(&path).ok()?.verdict?;
        if is_older_than(&path, NOTE_USE_AFTER) {
            let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        match &verdict {
            Verdict::Usable { code, .. } if !self.compiled(digest, *code).is_intact() => None,
            _ => Some(verdict),
        }
    }

    fn setbacks(&self, digest: Digest) -> Setbacks {
        load_json(&self.path(digest, "setbacks")).unwrap_or_default()
    }

    /// What went wrong, unless it is time for another try. Without this, every listing would wait for one.
    pub fn recent_setback(&self, digest: Digest) -> Option<String> {
        Some(self.setbacks(digest)).filter(|known| Timestamp::now() < known.retry_at).map(|known| known.message)
    }

    /// Hands the message back.
    pub fn note_setback(&self, digest: Digest, message: String) -> String {
        let count = self.setbacks(digest).count.min(SECONDS_AFTER_SETBACKS.len() - 1);
        let retry_at = Timestamp::now() + Duration::from_secs(SECONDS_AFTER_SETBACKS[count]);
        let setbacks = Setbacks { count: count + 1, message, retry_at };
        let _ = save_json(&self.path(digest, "setbacks"), &setbacks);
        setbacks.message
    }

    /// Keeps two processes from compiling the same bytes at once.
    pub fn lock(&self, digest: Digest) -> Result<File> {
        create_private_dir(&self.dir)?;
        lock(&self.path(digest, "lock"))
    }

    pub fn store_code(&self, digest: Digest, code: &[u8]) -> Result<(PathBuf, Stamp)> {
        let path = self.path(digest, "cwasm");
        write_atomically(&path, code, 0o600)?;
        let stamp = Stamp::from(&path.metadata().during("read", &path)?);
        Ok((path, stamp))
    }

    pub fn store(&self, digest: Digest, verdict: Verdict) -> Result<()> {
        if matches!(verdict, Verdict::Broken(_)) {
            let _ = fs::remove_file(self.path(digest, "cwasm"));
        }
        save_json(&self.path(digest, "json"), &Stored { verdict: Some(verdict) })
    }

    /// Removes the entries that were used longest ago, until the rest fit.
    pub fn prune(&self) {
        self.prune_to(MAX_BYTES);
    }

    fn prune_to(&self, max_bytes: u64) {
        let describe = |entry: fs::DirEntry| {
            let (path, metadata) = (entry.path(), entry.metadata().ok()?);
            let last_used = path.with_extension("json").metadata().as_ref().unwrap_or(&metadata).modified().ok()?;
            Some((last_used, metadata.len() + BYTES_PER_FILE, path))
        };
        let mut files: Vec<_> = fs::read_dir(&self.dir).into_iter().flatten().flatten().filter_map(describe).collect();
        files.sort_unstable_by(|a, b| b.cmp(a));
        let mut bytes = 0;
        for (_, size, path) in files {
            bytes += size;
            if bytes > max_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }

    /// The digest that a file with this stamp had before. A link's target holds it, since making a
    /// link is atomic.
    pub fn remembered_digest(&self, stamp: &Stamp) -> Option<Digest> {
        fs::read_link(self.stamp_path(stamp)).ok()?.to_str()?.parse().ok()
    }

    pub fn remember_digest(&self, stamp: &Stamp, digest: Digest) {
        let _ = os::symlink(digest.to_string(), self.stamp_path(stamp));
    }

    fn stamp_path(&self, stamp: &Stamp) -> PathBuf {
        self.dir.join(format!("{}.stamp", Digest::of(format!("{stamp:?}")).file_name()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_keeps_what_was_used_last() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(root.path(), 0);
        create_private_dir(&cache.dir).unwrap();
        let [old, new] = ["old", "new"].map(Digest::of);
        for digest in [old, new] {
            cache.store(digest, Verdict::Broken(String::new())).unwrap();
            File::open(cache.path(digest, "json"))
                .unwrap()
                .set_modified(SystemTime::now() - 2 * NOTE_USE_AFTER)
                .unwrap();
        }
        assert!(cache.find(new).is_some());
        cache.prune_to(BYTES_PER_FILE * 3 / 2);
        assert!(cache.find(new).is_some() && cache.find(old).is_none());
    }
}
