//! The limits on one tool's calls.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::error::{CallError, ErrorKind};
use super::text::{join, serialize_as_text};

/// Calls running at once in one process. The instance pool is sized by it.
pub const MAX_RUNNING_CALLS: usize = 32;

/// For the history, and the old contents that undo needs.
pub const KEEP_HISTORY_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// One limit, named as in `toolcell.toml`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Limit {
    TimeoutSeconds,
    MemoryMib,
    InputKib,
    ResultKib,
    LogsKib,
    WrittenMib,
    WrittenEntries,
    OpenFiles,
    Requests,
    NetworkMib,
    ComponentMib,
    Concurrency,
    Retries,
}

struct Spec {
    limit: Limit,
    key: &'static str,
    default: u64,
    min: u64,
    max: u64,
    /// Converts the setting to bytes, as a shift.
    unit: u32,
}

const fn spec(limit: Limit, key: &'static str, default: u64, (min, max): (u64, u64), unit: u32) -> Spec {
    Spec { limit, key, default, min, max, unit }
}

const COUNT: usize = 13;

/// In the order of [`Limit`], which indexes it.
const SPECS: [Spec; COUNT] = [
    spec(Limit::TimeoutSeconds, "timeout_seconds", 30, (1, 86_400), 0),
    spec(Limit::MemoryMib, "memory_mib", 256, (1, 4096), 20),
    spec(Limit::InputKib, "input_kib", 4096, (1, 65_536), 10),
    spec(Limit::ResultKib, "result_kib", 4096, (1, 65_536), 10),
    spec(Limit::LogsKib, "logs_kib", 64, (0, 65_536), 10),
    spec(Limit::WrittenMib, "written_mib", 64, (0, 4096), 20),
    spec(Limit::WrittenEntries, "written_entries", 10_000, (0, 1_000_000), 0),
    spec(Limit::OpenFiles, "open_files", 256, (0, 4096), 0),
    spec(Limit::Requests, "requests", 100, (0, 10_000), 0),
    spec(Limit::NetworkMib, "network_mib", 64, (0, 65_536), 20),
    spec(Limit::ComponentMib, "component_mib", 128, (1, 1024), 20),
    spec(Limit::Concurrency, "concurrency", MAX_RUNNING_CALLS as u64, (1, MAX_RUNNING_CALLS as u64), 0),
    spec(Limit::Retries, "retries", 0, (0, 10), 0),
];

impl Limit {
    pub fn all() -> impl Iterator<Item = Self> {
        SPECS.iter().map(|spec| spec.limit)
    }

    fn spec(self) -> &'static Spec {
        &SPECS[self as usize]
    }

    pub fn default_value(self) -> u64 {
        self.spec().default
    }

    pub(crate) fn range(self) -> RangeInclusive<u64> {
        self.spec().min..=self.spec().max
    }

    pub(crate) fn clamp(self, value: u64) -> u64 {
        value.clamp(self.spec().min, self.spec().max)
    }

    /// The error gives the range.
    pub fn check(self, value: u64) -> Result<u64, String> {
        let Spec { key, min, max, .. } = self.spec();
        if self.range().contains(&value) { Ok(value) } else { Err(format!("{key} must be from {min} to {max}")) }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spec().key)
    }
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(key: &str) -> Result<Self, String> {
        let known = Self::all().find(|limit| limit.spec().key == key);
        known.ok_or_else(|| format!("unknown limit {key:?}; the limits are {}", join(Self::all(), ", ")))
    }
}

serialize_as_text!(Limit);

/// A value for every limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits([u64; COUNT]);

impl Default for Limits {
    fn default() -> Self {
        Self(SPECS.map(|spec| spec.default))
    }
}

impl Limits {
    /// The setting, in the unit that its name gives.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    pub(crate) fn set(&mut self, limit: Limit, value: u64) {
        self.0[limit as usize] = value;
    }

    /// The setting in bytes, or as a plain count.
    pub(crate) fn amount(&self, limit: Limit) -> usize {
        (self.get(limit) << limit.spec().unit) as usize
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.get(Limit::TimeoutSeconds))
    }

    pub(crate) fn exceeded(&self, limit: Limit, what: impl fmt::Display) -> CallError {
        let what = what.to_string();
        let advice = "Ask for less, or ask the person to raise this tool's limit";
        let error = ErrorKind::Limit.because(format!("{what} (limit: {limit} = {}). {advice}", self.get(limit)));
        CallError { advice_at: Some(what.len()), ..error }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_finds_its_own_row() {
        for limit in Limit::all() {
            assert_eq!(limit.spec().limit, limit);
        }
    }
}
