//! Parses and checks a call's JSON within its limits, without holding up other calls.

use std::sync::Arc;

use serde_json::Value;

use crate::base::error::{CallError, ErrorKind};
use crate::base::limits::{Limit, Limits};
use crate::base::threads::off_thread;
use crate::catalog::Ready;
use crate::schema::{Rejection, Schema};

/// Checking a larger value could take long enough to hold up other calls.
const MAX_BYTES_CHECKED_INLINE: usize = 64 << 10;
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
            b'\\' => {
                bytes.next();
            }
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// Checks `value` against the schema that `pick` chooses, if there is one, and hands it back.
pub(super) async fn checked(
    ready: &Arc<Ready>,
    pick: fn(&Ready) -> Option<&Schema>,
    value: Value,
    size: usize,
) -> (Value, Result<(), Rejection>) {
    let ready = ready.clone();
    let is_quick = size <= MAX_BYTES_CHECKED_INLINE || pick(&ready).is_none();
    let check = move || {
        let verdict = pick(&ready).map_or(Ok(()), |schema| schema.check(&value, size));
        (value, verdict)
    };
    if is_quick { check() } else { off_thread(check).await }
}

pub(super) fn too_costly(what: &str) -> CallError {
    ErrorKind::Limit.because(format!(
        "checking the {what} against the tool's schema would take too long; use shorter strings or less nesting"
    ))
}
