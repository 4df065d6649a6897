//! JSON Schema: validation that a hostile schema cannot make expensive, and the form clients are shown.

mod adapt;
mod cost;
mod explain;
#[cfg(test)]
mod fuzz;
mod portable;
mod references;

use jsonschema::{PatternOptions, Validator};
use serde_json::Value;

pub use adapt::{fill_defaults, mend_clients_habits};
pub use portable::{Portable, Use};

use crate::base::text::clip;

const MAX_SCHEMA_BYTES: usize = 256 << 10;
const MAX_REGEX_BYTES: usize = 2 << 20;
/// Only patterns with look-around or back-references backtrack at all.
const MAX_BACKTRACKS: usize = 100_000;

const DIALECTS: [&str; 5] = ["draft/2020-12", "draft/2019-09", "draft-07", "draft-06", "draft-04"];

/// A compiled schema.
pub struct Schema {
    source: Value,
    validator: Validator,
    cost: cost::Model,
}

/// Why a value was not accepted.
#[derive(Debug, PartialEq)]
pub enum Rejection {
    /// Names each wrong field and what would be right.
    Invalid(String),
    /// Checking it would take time out of proportion to its size.
    TooCostly,
}

impl Schema {
    /// The error completes "its input schema …".
    pub fn compile(source: &Value) -> Result<Self, String> {
        if source.to_string().len() > MAX_SCHEMA_BYTES {
            return Err(format!("is over {} KiB", MAX_SCHEMA_BYTES >> 10));
        }
        if let Some(dialect) = source.get("$schema").filter(|uri| !is_known_dialect(uri)) {
            return Err(format!("has the unknown dialect {}; use draft 2020-12", clip(&dialect.to_string(), 100)));
        }
        let cost = cost::Model::new(source)?;
        let patterns = PatternOptions::fancy_regex()
            .backtrack_limit(MAX_BACKTRACKS)
            .size_limit(MAX_REGEX_BYTES)
            .dfa_size_limit(MAX_REGEX_BYTES);
        let validator = jsonschema::options()
            .offline()
            .should_validate_formats(false)
            .with_pattern_options(patterns)
            .build(source)
            .map_err(|error| {
                format!("is not valid at #{}: {}", error.instance_path(), clip(&error.to_string(), 300))
            })?;
        Ok(Self { source: source.clone(), validator, cost })
    }

    /// `size` is the value's length as JSON text, which sets how much work it may take.
    pub fn check(&self, value: &Value, size: usize) -> Result<(), Rejection> {
        let steps = self.cost.steps(value, size).ok_or(Rejection::TooCostly)?;
        if self.validator.is_valid(value) {
            return Ok(());
        }
        Err(Rejection::Invalid(explain::explain(&self.validator, &self.source, value, steps)))
    }
}

fn is_known_dialect(uri: &Value) -> bool {
    let name = uri.as_str().and_then(|uri| {
        let rest = uri.strip_prefix("https://").or_else(|| uri.strip_prefix("http://"))?;
        rest.strip_prefix("json-schema.org/")?.trim_end_matches('#').strip_suffix("/schema")
    });
    name.is_some_and(|name| DIALECTS.contains(&name))
}

#[cfg(test)]
mod tests;
