//! Reads the JSON text that a tool returns, within its limits.

use serde_json::Value;

use crate::base::error::{CallError, ErrorKind};
use crate::base::limits::{Limit, Limits};
use crate::base::threads::off_thread;

/// Roughly what the smallest array or object takes once parsed. Its text takes two.
const BYTES_PER_CONTAINER: usize = 512;
/// Parsing more arrays and objects than this could hold up other calls.
const MAX_CONTAINERS_INLINE: usize = 10_000;

pub(super) async fn parse(text: String, limits: Limits, what: &'static str) -> Result<Value, CallError> {
    if text.len() > limits.amount(Limit::ResultKib) {
        return Err(limits.exceeded(Limit::ResultKib, format!("the tool's {what} is too large")));
    }
    let most_containers = text.bytes().filter(|byte| matches!(byte, b'[' | b'{')).count();
    let parse = move || {
        let room = limits.amount(Limit::MemoryMib) / BYTES_PER_CONTAINER;
        if most_containers > room && count_containers(&text) > room {
            return Err(limits.exceeded(Limit::MemoryMib, format!("the tool's {what} has too many arrays and objects")));
        }
        serde_json::from_str(&text)
            .map_err(|error| ErrorKind::InvalidOutput.because(format!("the tool's {what} is not JSON ({error})")))
    };
    if most_containers <= MAX_CONTAINERS_INLINE { parse() } else { off_thread(parse).await }
}

fn count_containers(json: &str) -> usize {
    let (mut count, mut in_string, mut bytes) = (0, false, json.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
