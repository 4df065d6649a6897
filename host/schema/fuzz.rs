//! Random schemas, with random values under them.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Portable, Schema, Use, mend_clients_habits};
use crate::base::fuzzing::{fuzz, pick};

fn random_schema(rng: &mut Rng, depth: u32) -> Value {
    if rng.u8(..12) == 0 {
        return rng.bool().into();
    }
    (0..rng.usize(1..4)).map(|_| keyword(rng, depth)).collect()
}

fn keyword(rng: &mut Rng, depth: u32) -> (&'static str, Value) {
    let inner = |rng: &mut Rng| random_schema(rng, depth - 1);
    let bounds = ["minimum", "exclusiveMaximum", "maxLength", "minItems", "maxItems", "minProperties", "minContains"];
    let holders = [
        "not",
        "not",
        "if",
        "then",
        "else",
        "items",
        "contains",
        "additionalItems",
        "additionalProperties",
        "additionalProperties",
        "propertyNames",
        "unevaluatedProperties",
        "unevaluatedItems",
    ];
    match rng.u8(..if depth == 0 { 8 } else { 18 }) {
        0 => ("type", pick(rng, &["integer", "string", "array", "object"]).into()),
        1 => (pick(rng, &bounds), rng.u8(..3).into()),
        2 => ("required", json!([pick(rng, &["a", "b"])])),
        3 => ("const", random_value(rng, 1)),
        4 => ("pattern", pick(rng, &["^s", "(a*)*b", "(?=s)"]).into()),
        5 => ("format", pick(rng, &["email", "other"]).into()),
        6 => ("$ref", pick(rng, &["#", "#/$defs/d", "#/$defs/d", "#/$defs/%64"]).into()),
        7 => ("dependentRequired", json!({ "a": ["b"] })),
        8..12 => (pick(rng, &holders), inner(rng)),
        12..15 => (pick(rng, &["allOf", "anyOf", "oneOf", "prefixItems", "items"]), json!([inner(rng), inner(rng)])),
        _ => {
            let keyword =
                pick(rng, &["properties", "properties", "patternProperties", "dependentSchemas", "dependencies"]);
            (keyword, json!({ pick(rng, &["a", "b"]): inner(rng) }))
        }
    }
}

fn random_value(rng: &mut Rng, depth: u32) -> Value {
    match rng.u8(..if depth == 0 { 3 } else { 6 }) {
        0 => json!(rng.u8(..3)),
        1 => json!(pick(rng, &["s", "", "1"])),
        2 => json!({}),
        3 => (0..rng.u8(..3)).map(|_| random_value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(1..3)).map(|_| (pick(rng, &["a", "b"]), random_value(rng, depth - 1))).collect(),
    }
}

/// A client that checks a result against the portable form must never reject what we accepted.
#[test]
fn fuzz_the_portable_form_accepts_whatever_the_original_does() {
    let dialects = [
        "https://json-schema.org/draft/2020-12/schema",
        "https://json-schema.org/draft/2019-09/schema",
        "http://json-schema.org/draft-07/schema#",
        "http://json-schema.org/draft-04/schema#",
    ];
    fuzz(1500, |rng| {
        let depth = rng.u32(..3);
        let mut original =
            json!({ "$schema": pick(rng, &dialects), "type": "object", "$defs": { "d": random_schema(rng, depth) } });
        original["properties"] = json!({ "a": random_schema(rng, depth + 1) });
        let (extra, value) = keyword(rng, depth);
        original.as_object_mut().unwrap().entry(extra).or_insert(value);
        let Ok(strict) = Schema::compile(&original) else { return false };
        let portable = Value::from(Portable::new(&original, Use::Output).schema);
        let loose = jsonschema::options().should_validate_formats(true).build(&portable).unwrap();
        let shown = Portable::new(&original, Use::Input).schema;
        assert!(jsonschema::meta::is_valid(&shown.clone().into()), "{original}");
        let mut accepted = false;
        for value in
            (0..12).map(|_| json!({ "a": random_value(rng, 3) })).filter(|value| strict.check(value, 0).is_ok())
        {
            accepted = true;
            assert!(loose.is_valid(&value), "{value} under {original} became {portable}");
            let mut decoded = value.clone();
            mend_clients_habits(&shown, &mut decoded);
            assert_eq!(decoded, value, "a valid input was altered under {original}");
        }
        accepted
    });
}
