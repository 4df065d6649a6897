//! The components that this crate's build script made.

use std::path::Path;

/// The bytes of an example or a test guest.
pub fn component(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("GUESTS")).join(format!("{name}.wasm"))).expect("a guest of that name")
}

/// The probe, saying of itself what the JSON in `profile` says.
pub fn probe(profile: &str) -> Vec<u8> {
    const MARKER: &[u8] = br#"{"unpatched profile":1}"#;
    let mut wasm = component("probe");
    let start = wasm.windows(MARKER.len()).position(|window| window == MARKER).expect("the marker");
    let padded = format!("{profile:16384}");
    assert_eq!(padded.chars().count(), 16384, "the profile is too long");
    wasm[start..][..16384].copy_from_slice(&padded.as_bytes()[..16384]);
    wasm
}
