use serde_json::{Map, Value, json};

use super::*;

fn check(schema: &Value, value: Value) -> Result<(), Rejection> {
    Schema::compile(schema).unwrap().check(&value, value.to_string().len())
}

fn complaint(schema: &Value, value: Value) -> String {
    match check(schema, value) {
        Err(Rejection::Invalid(message)) => message,
        other => panic!("expected a complaint, got {other:?}"),
    }
}

#[test]
fn a_complaint_names_the_field_and_what_would_be_right() {
    let schema = json!({
        "type": "object", "required": ["name"], "additionalProperties": false,
        "properties": {
            "name": { "type": "string" },
            "mode": { "enum": ["fast", "slow"] },
            "rows": { "type": "array", "items": { "$ref": "#/$defs/row" } },
            "size": { "anyOf": [{ "type": "integer", "minimum": 1 }, { "type": "null" }] },
        },
        "$defs": { "row": { "type": "object", "properties": { "n": { "type": "integer" } } } },
    });
    assert_eq!(check(&schema, json!({ "name": "a", "rows": [{ "n": 1 }] })), Ok(()));
    for (value, expected) in [
        (json!({}), "`name` is missing; give a string"),
        (json!({ "name": "a", "mdoe": 1 }), "`mdoe` is not a known field; did you mean `mode`?"),
        (json!({ "name": "a", "zzz": 1 }), "`zzz` is not a known field; the fields are name, mode, rows, size"),
        (json!({ "name": "a", "mode": "x" }), r#"`mode` must be one of ["fast","slow"], not "x""#),
        (json!({ "name": "a", "rows": [{ "n": "x" }] }), r#"`rows[0].n` must be an integer, not "x""#),
        (json!({ "name": "a", "size": "x" }), r#"`size` must be an integer or null, not "x""#),
        (json!({ "name": "a", "size": 0 }), "`size`: 0 is less than the minimum of 1"),
    ] {
        assert_eq!(complaint(&schema, value), expected);
    }
}

#[test]
fn a_schema_that_reaches_outside_itself_or_explodes_is_refused() {
    let doubling: Map<String, Value> = (0..40)
        .map(|n| (format!("d{n}"), json!({ "allOf": vec![json!({ "$ref": format!("#/$defs/d{}", n + 1) }); 2] })))
        .chain([("d40".into(), json!({}))])
        .collect();
    for (schema, cause) in [
        (json!({ "$ref": "file:///etc/passwd" }), "nothing is fetched"),
        (json!({ "$ref": "http://127.0.0.1:1/s.json" }), "nothing is fetched"),
        (json!({ "$schema": "http://127.0.0.1:1/dialect" }), "unknown dialect"),
        (json!({ "$ref": "#" }), "loop or multiply"),
        (json!({ "$ref": "#/$defs/d0", "$defs": doubling }), "loop or multiply"),
        (json!({ "type": "nonsense" }), "not valid at #/type"),
        (json!({ "pattern": "((a{999}){999}){999}" }), "not valid"),
    ] {
        let error = Schema::compile(&schema).err().unwrap();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn recursion_works_until_it_multiplies() {
    let nested = |depth| (0..depth).fold(json!({}), |inner, _| json!({ "a": inner }));
    let step = json!({ "properties": { "a": { "$ref": "#" } } });
    assert_eq!(check(&step, nested(60)), Ok(()));
    assert_eq!(check(&json!({ "allOf": [step, step] }), nested(60)), Err(Rejection::TooCostly));
}

#[test]
fn look_ahead_works_and_runaway_backtracking_ends() {
    let schema = json!({ "pattern": "^(?!\\.)(a|aa)+(?=b)\\1$" });
    assert_eq!(check(&json!({ "pattern": "^(?!\\.)\\w+$" }), json!("ab")), Ok(()));
    assert!(check(&schema, json!("a".repeat(200))).is_err());
    assert_eq!(check(&schema, json!("a".repeat(100_000))), Err(Rejection::TooCostly));
}

#[test]
fn the_portable_form_has_none_of_what_clients_reject() {
    let original = json!({
        "$schema": "http://json-schema.org/draft-07/schema#", "type": "object",
        "properties": {
            "any": true,
            "list": { "type": "array" },
            "pair": { "type": "array", "items": [{ "type": "string" }] },
            "n": { "type": "integer", "format": "uint32", "description": "a\u{202e}b", "x-mcp-header": "N" },
            "tree": { "$ref": "#/definitions/tree" },
        },
        "oneOf": [
            { "properties": { "op": { "const": "a" }, "x": { "type": "string" } }, "required": ["op", "x"] },
            { "properties": { "op": { "const": "b" } }, "required": ["op"] },
        ],
        "definitions": { "tree": { "type": "object", "properties": { "child": { "$ref": "#/definitions/tree" } } } },
    });
    let portable = Portable::new(&original, Use::Input);
    assert_eq!(
        Value::from(portable.schema),
        json!({
            "type": "object", "required": ["op"],
            "properties": {
                "any": {},
                "list": { "type": "array", "items": {} },
                "pair": { "type": "array", "prefixItems": [{ "type": "string" }], "items": {} },
                "n": { "type": "integer", "description": "ab" },
                "tree": { "type": "object", "properties": { "child": {} } },
                "op": { "anyOf": [{ "const": "a" }, { "const": "b" }] },
                "x": { "type": "string" },
            },
        })
    );
    assert_eq!(portable.changes.len(), 8, "{:?}", portable.changes);
}

#[test]
fn the_portable_form_enforces_no_keyword_that_an_older_dialect_ignores() {
    let field = json!({ "prefixItems": [{ "type": "string" }], "const": 1, "exclusiveMaximum": 1 });
    for (dialect, kept) in [("draft/2020-12", 3), ("draft/2019-09", 2), ("draft-07", 2), ("draft-04", 0)] {
        let original =
            json!({ "$schema": format!("https://json-schema.org/{dialect}/schema"), "properties": { "a": field } });
        let portable = Portable::new(&original, Use::Output).schema;
        assert_eq!(portable["properties"]["a"].as_object().unwrap().len(), kept, "{dialect}");
    }
}

#[test]
fn json_text_is_decoded_only_where_no_string_fits() {
    let schema =
        json!({ "properties": { "n": { "type": "integer" }, "either": { "type": ["integer", "string"] }, "any": {} } });
    let mut input = json!({ "n": "1", "either": "1", "any": "1", "unknown": "1" });
    mend_clients_habits(schema.as_object().unwrap(), &mut input);
    assert_eq!(input, json!({ "n": 1, "either": "1", "any": "1", "unknown": "1" }));
}

#[test]
fn a_union_of_strings_is_shown_as_an_enum_and_any_other_as_it_is() {
    let tone =
        json!({ "description": "How.", "oneOf": [{ "enum": ["quiet"] }, { "const": "loud", "description": "Up." }] });
    let size = json!({ "anyOf": [{ "const": "auto" }, { "type": "integer" }] });
    let shown = Portable::new(&json!({ "properties": { "tone": tone, "size": size } }), Use::Input).schema;
    let merged = json!({ "description": "How.\nloud: Up.", "type": "string", "enum": ["quiet", "loud"] });
    assert_eq!(shown["properties"], json!({ "tone": merged, "size": size }));
}
