//! SHA-256 digests, which identify tool bytes and file contents.

use std::io::{self, Read};
use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// A SHA-256 digest, written as 64 hex digits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Digests a stream while copying it to `sink`, and counts its bytes.
    pub(crate) fn copy(mut source: impl Read, mut sink: impl io::Write) -> io::Result<(Self, u64)> {
        let (mut hasher, mut size) = (Sha256::new(), 0);
        let mut chunk = Vec::with_capacity(1 << 16);
        while source.by_ref().take(1 << 16).read_to_end(&mut chunk)? > 0 {
            hasher.update(&chunk);
            sink.write_all(&chunk)?;
            size += chunk.len() as u64;
            chunk.clear();
        }
        Ok((Self(hasher.finalize().into()), size))
    }

    /// The first 12 digits, for people to compare.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..6])
    }

    /// The first 32 digits, to name a file after something long.
    pub(crate) fn file_name(&self) -> String {
        hex::encode(&self.0[..16])
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text, &mut bytes).map_err(|_| "a SHA-256 digest is 64 hex digits")?;
        Ok(Self(bytes))
    }
}

super::text::serialize_as_text!(Digest);

/// `BYTES` unguessable bytes, in hex.
pub(crate) fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the operating system supplies randomness");
    hex::encode(bytes)
}
