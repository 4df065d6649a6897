//! Two custom sections that end each built file. They travel with a copy, so they only ever say what may be
//! overwritten, and never what may be trusted.

use super::{Source, fingerprint};
use crate::base::digest::Digest;
use crate::base::home::Places;

pub struct Marks {
    /// Stands for the source's files.
    content: Vec<u8>,
    /// Stands for the path of the source's folder within its project.
    place: Vec<u8>,
}

impl Marks {
    pub fn of(places: &Places, source: &Source) -> Self {
        let folder = source.folder.strip_prefix(&places.project).unwrap_or(&source.folder);
        Self {
            content: section("toolcell-content", fingerprint::of_own_files(source)),
            place: section("toolcell-source", Digest::of(folder.as_os_str().as_encoded_bytes())),
        }
    }

    pub fn added_to(&self, wasm: &[u8]) -> Vec<u8> {
        [wasm, &self.content, &self.place].concat()
    }

    /// Whether `file` was built from a folder at the same path, in this project or any other.
    pub fn is_from_the_same_place(&self, file: &[u8]) -> bool {
        file.ends_with(&self.place)
    }

    pub fn is_from_the_same_files(&self, file: &[u8]) -> bool {
        file.strip_suffix(&self.place[..]).is_some_and(|rest| rest.ends_with(&self.content))
    }

    /// Whether `file` is `wasm` with marks. An edit that changes no code must not change a tool's bytes.
    pub fn has_the_same_code(&self, file: &[u8], wasm: &[u8]) -> bool {
        let between = file.strip_prefix(wasm).and_then(|rest| rest.strip_suffix(&self.place[..]));
        let header = &self.content[..self.content.len() - DIGEST_BYTES];
        between.is_some_and(|mark| mark.is_empty() || (mark.len() == self.content.len() && mark.starts_with(header)))
    }
}

const DIGEST_BYTES: usize = 32;

fn section(name: &str, digest: Digest) -> Vec<u8> {
    let content = [&[name.len() as u8], name.as_bytes(), digest.file_name().as_bytes()].concat();
    [&[0, content.len() as u8], &content[..]].concat()
}
