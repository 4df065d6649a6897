//! Counts, before validating, an upper bound on the work that a value would cause.
//!
//! The validator has no budget of its own, and a few nested references can make it exponential.

use std::collections::HashMap;

use serde_json::Value;

use super::references::{resolve, subschemas};
use crate::base::text::clip;

const BASE_STEPS: u64 = 500_000;
const STEPS_PER_BYTE: u64 = 16;
const MAX_SCHEMA_DEPTH: usize = 64;
const MAX_PATTERNS: usize = 200;
/// The validator recurses as deep as this count does, on the caller's stack.
const MAX_EVALUATION_DEPTH: usize = 400;

pub(super) struct Model {
    nodes: Vec<Node>,
}

#[derive(Default)]
struct Node {
    /// Subschemas that apply to the same value.
    in_place: Vec<usize>,
    named: HashMap<String, usize>,
    /// Subschemas that apply to the properties that `named` leaves out.
    unnamed: Vec<usize>,
    every_property: Vec<usize>,
    every_key: Vec<usize>,
    every_item: Vec<usize>,
    pattern: Option<Pattern>,
    key_patterns: Vec<Pattern>,
    fixed_steps: u64,
    /// `uniqueItems` reads all that is below the value.
    compares_items: bool,
    /// `unevaluated…` keywords evaluate their neighbours a second time.
    repeats: bool,
}

#[derive(Clone, Copy)]
struct Pattern {
    /// Roughly the number of states, with counted repetitions written out.
    states: u64,
    backtracks: bool,
}

impl Pattern {
    fn new(source: &str) -> Self {
        let counts = source.split('{').skip(1).filter_map(|rest| {
            rest.split('}').next()?.split(',').filter_map(|count| count.trim().parse::<u64>().ok()).max()
        });
        let repeats = counts.fold(1, |product: u64, count| product.saturating_mul(count.max(1)));
        let has_back_reference = source.as_bytes().windows(2).any(|pair| matches!(pair, [b'\\', b'1'..=b'9' | b'k']));
        Self {
            states: (source.len() as u64).saturating_mul(repeats).min(10_000),
            backtracks: has_back_reference
                || ["(?=", "(?!", "(?<=", "(?<!", "(?>"].iter().any(|open| source.contains(open)),
        }
    }

    fn steps(self, text: &str) -> u64 {
        let length = text.len() as u64;
        let linear = 1 + length * self.states / 64;
        if self.backtracks { linear + 200 + length * length / 16 } else { linear }
    }
}

impl Model {
    pub fn new(root: &Value) -> Result<Self, String> {
        let mut builder = Builder { root, nodes: Vec::new(), known: HashMap::new(), unbuilt: Vec::new(), patterns: 0 };
        builder.node_for(root, 0);
        while let Some((schema, index, depth)) = builder.unbuilt.pop() {
            builder.nodes[index] = builder.build(schema, depth)?;
        }
        let model = Self { nodes: builder.nodes };
        let mut budget = BASE_STEPS;
        for index in 0..model.nodes.len() {
            let spent = model.spend(index, &Value::Null, 0, &mut budget);
            spent.ok_or("has references that loop or multiply without end; write it out more plainly")?;
        }
        Ok(model)
    }

    /// `None` if they are more than a value of `size` bytes may take.
    pub fn steps(&self, value: &Value, size: usize) -> Option<u64> {
        let allowed = BASE_STEPS + STEPS_PER_BYTE * size as u64;
        let mut budget = allowed;
        self.spend(0, value, 0, &mut budget).map(|()| allowed - budget)
    }

    fn spend(&self, index: usize, value: &Value, depth: usize, budget: &mut u64) -> Option<()> {
        let node = &self.nodes[index];
        let own = match value {
            Value::String(text) => text.len() as u64 / 64 + node.pattern.map_or(0, |pattern| pattern.steps(text)),
            Value::Array(_) if node.compares_items => 16 * count_values(value),
            Value::Array(items) => items.len() as u64,
            Value::Object(fields) => fields
                .keys()
                .map(|key| 1 + node.key_patterns.iter().map(|pattern| pattern.steps(key)).sum::<u64>())
                .sum(),
            _ => 0,
        };
        *budget = budget.checked_sub(1 + node.fixed_steps + own).filter(|_| depth < MAX_EVALUATION_DEPTH)?;
        let mut apply =
            |to: &[usize], value: &Value| to.iter().try_for_each(|inner| self.spend(*inner, value, depth + 1, budget));
        for _ in 0..=usize::from(node.repeats) {
            apply(&node.in_place, value)?;
            for item in value.as_array().into_iter().flatten() {
                apply(&node.every_item, item)?;
            }
            for (key, field) in value.as_object().into_iter().flatten() {
                apply(node.named.get(key).map_or(&node.unnamed, std::slice::from_ref), field)?;
                apply(&node.every_property, field)?;
                if !node.every_key.is_empty() {
                    apply(&node.every_key, &key.as_str().into())?;
                }
            }
        }
        Some(())
    }
}

fn count_values(value: &Value) -> u64 {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(fields) => fields.values().map(count_values).sum(),
        Value::String(text) => text.len() as u64 / 256,
        _ => 0,
    }
}

struct Builder<'a> {
    root: &'a Value,
    nodes: Vec<Node>,
    known: HashMap<*const Value, usize>,
    unbuilt: Vec<(&'a Value, usize, usize)>,
    patterns: usize,
}

impl<'a> Builder<'a> {
    fn node_for(&mut self, schema: &'a Value, depth: usize) -> usize {
        *self.known.entry(schema).or_insert_with(|| {
            self.nodes.push(Node::default());
            self.unbuilt.push((schema, self.nodes.len() - 1, depth));
            self.nodes.len() - 1
        })
    }

    fn build(&mut self, schema: &'a Value, depth: usize) -> Result<Node, String> {
        if depth > MAX_SCHEMA_DEPTH {
            return Err(format!("is nested more than {MAX_SCHEMA_DEPTH} levels deep"));
        }
        let is_root = std::ptr::eq(schema, self.root);
        for keyword in ["$dynamicRef", "$recursiveRef", "$dynamicAnchor"].into_iter().chain((!is_root).then_some("$id"))
        {
            if schema.get(keyword).is_some() {
                return Err(format!("uses {keyword}, which is not supported there; use $defs and a plain $ref"));
            }
        }
        let mut node = Node {
            pattern: schema.get("pattern").and_then(Value::as_str).map(Pattern::new),
            fixed_steps: ["enum", "const", "required", "dependentRequired"]
                .iter()
                .filter_map(|key| schema.get(key))
                .map(count_values)
                .sum::<u64>()
                / 8,
            compares_items: schema.get("uniqueItems").is_some(),
            ..Node::default()
        };
        if let Some(reference) = schema.get("$ref").and_then(Value::as_str) {
            let target = resolve(self.root, reference).ok_or_else(|| {
                format!(
                    "refers to {:?}, which is not within it; nothing is fetched, so put it in $defs",
                    clip(reference, 100)
                )
            })?;
            node.in_place.push(self.node_for(target, 0));
        }
        for (keyword, name, inner) in subschemas(schema) {
            let inner = self.node_for(inner, depth + 1);
            node.repeats |= keyword.starts_with("unevaluated");
            match (keyword, name) {
                ("$defs" | "definitions", _) => {}
                ("properties", Some(name)) => drop(node.named.insert(name.into(), inner)),
                ("patternProperties", Some(pattern)) => {
                    node.key_patterns.push(Pattern::new(pattern));
                    node.every_property.push(inner);
                }
                ("additionalProperties" | "unevaluatedProperties", _) => node.unnamed.push(inner),
                ("propertyNames", _) => node.every_key.push(inner),
                ("items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains", _) => {
                    node.every_item.push(inner)
                }
                _ => node.in_place.push(inner),
            }
        }
        self.patterns += node.key_patterns.len() + usize::from(node.pattern.is_some());
        if self.patterns > MAX_PATTERNS {
            return Err(format!("has more than {MAX_PATTERNS} patterns"));
        }
        Ok(node)
    }
}
