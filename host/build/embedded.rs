//! The contract, SDKs and examples that the binary carries.

use std::fs;
use std::path::Path;

use crate::base::error::{During, Result};

static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The files below `folder`, by their paths within it.
pub fn below(folder: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES.iter().filter_map(move |(path, bytes)| Some((path.strip_prefix(folder)?.strip_prefix('/')?, *bytes)))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    // Leaving an equal file alone keeps its time, and so the toolchains' own caches.
    if fs::read(path).is_ok_and(|present| present == bytes) {
        return Ok(());
    }
    path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes)).during("write", path)
}

pub fn unpack(folder: &str, to: &Path) -> Result<()> {
    below(folder).try_for_each(|(path, bytes)| write(&to.join(path), bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The Rust crates come through links in `host/build/rust`, and one is easily forgotten.
    #[test]
    fn every_rust_example_is_carried_whole() {
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("guest-examples/rust");
        for entry in fs::read_dir(&examples).unwrap().flat_map(|example| fs::read_dir(example.unwrap().path()).unwrap())
        {
            let path = entry.unwrap().path();
            assert!(
                below("examples/rust").any(|(carried, _)| examples.join(carried).starts_with(&path)),
                "{} has no link",
                path.display()
            );
        }
    }
}
