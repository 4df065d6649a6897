//! Rewrites a schema into the subset that every known client accepts.
//!
//! Validation keeps the original. Below the root, the rewrite only ever accepts more.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::references::{HOLD_SCHEMAS, resolve};
use crate::base::text::{clip, without_invisible};

/// Inlining multiplies, so references are followed only until the copy is this large.
const MAX_INLINED_BYTES: usize = 64 << 10;
/// Some clients give up on deeper schemas.
const MAX_DEPTH: usize = 24;
const MAX_DESCRIPTION_BYTES: usize = 1024;

const ANNOTATIONS: [&str; 5] = ["title", "description", "default", "examples", "deprecated"];
const COPIED: [&str; 18] = [
    "type",
    "enum",
    "const",
    "required",
    "pattern",
    "minimum",
    "maximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
    "default",
    "examples",
    "deprecated",
];
const FORMATS: [&str; 10] =
    ["date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"];

type Object = Map<String, Value>;

/// What a schema describes.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Input,
    /// Clients check results against it themselves, formats included, which we do not.
    Output,
}

/// A schema as clients are shown it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Portable {
    pub schema: Map<String, Value>,
    /// What differs from the tool's own schema.
    pub changes: BTreeSet<String>,
}

impl Portable {
    pub(crate) fn new(original: &Value, purpose: Use) -> Self {
        let mut rewriter = Rewriter {
            root: original,
            purpose,
            open: vec![original],
            bytes: 0,
            loosenings: 0,
            changes: BTreeSet::new(),
        };
        let mut schema = rewriter.rewrite(original, 0);
        if flatten(&mut schema, purpose) {
            rewriter.changes.insert("combinators at the root were merged into one object".into());
        }
        schema.insert("type".into(), "object".into());
        schema.entry("properties").or_insert_with(|| json!({}));
        Self { schema, changes: rewriter.changes }
    }
}

/// Some model APIs refuse an `enum` without a type.
fn type_of_enum(schema: &Object) -> Option<&'static str> {
    let options = schema.get("enum").filter(|_| !schema.contains_key("type"))?.as_array()?;
    let kinds: BTreeSet<&str> = options.iter().map(super::adapt::type_of).collect();
    match Vec::from_iter(kinds)[..] {
        [only] => Some(only),
        ["integer", "number"] => Some("number"),
        _ => None,
    }
}

/// Schema libraries write an enum with documented variants as a union. The docs move to its description.
fn merge_string_variants(schema: &mut Object) -> bool {
    let Some(keyword) = ["oneOf", "anyOf"].into_iter().find(|keyword| schema.contains_key(*keyword)) else {
        return false;
    };
    let variants = schema[keyword].as_array().map_or(&[][..], Vec::as_slice);
    let mut names: Vec<Value> = Vec::new();
    let mut lines = Vec::from_iter(schema.get("description").and_then(Value::as_str).map(String::from));
    for variant in variants {
        match (&variant["const"], &variant["enum"]) {
            (Value::String(name), _) => {
                names.push(name.as_str().into());
                let docs = variant["description"].as_str().or(variant["title"].as_str());
                lines.extend(docs.map(|text| format!("{name}: {text}")));
            }
            (Value::Null, Value::Array(more)) if more.iter().all(Value::is_string) => names.extend_from_slice(more),
            _ => return false,
        }
    }
    if names.is_empty() || schema.contains_key("enum") {
        return false;
    }
    let mut seen = BTreeSet::new();
    names.retain(|name| seen.insert(name.to_string()));
    schema.shift_remove(keyword);
    schema.entry("type").or_insert_with(|| "string".into());
    schema.insert("enum".into(), names.into());
    if !lines.is_empty() {
        schema.insert("description".into(), clip(&lines.join("\n"), MAX_DESCRIPTION_BYTES).into());
    }
    true
}

struct Rewriter<'a> {
    root: &'a Value,
    purpose: Use,
    /// The targets being inlined, to notice recursion.
    open: Vec<&'a Value>,
    bytes: usize,
    loosenings: usize,
    changes: BTreeSet<String>,
}

impl<'a> Rewriter<'a> {
    fn note(&mut self, change: impl Into<String>) {
        self.changes.insert(change.into());
    }

    fn dialect_has(&self, part: &str) -> bool {
        self.root["$schema"].as_str().is_some_and(|dialect| dialect.contains(part))
    }

    /// Whether the schema's own dialect ignores a keyword that clients would enforce.
    fn is_too_new(&self, keyword: &str) -> bool {
        match keyword {
            "prefixItems" => self.dialect_has("draft-0") || self.dialect_has("2019"),
            "const" | "propertyNames" => self.dialect_has("draft-04"),
            _ => false,
        }
    }

    fn loosen(&mut self, change: impl Into<String>) {
        self.loosenings += 1;
        self.note(change);
    }

    fn rewrite(&mut self, schema: &'a Value, depth: usize) -> Object {
        self.bytes += 16;
        let Some(keywords) = schema.as_object() else {
            self.note("boolean schemas were written as objects");
            return if schema == false { Map::from_iter([("not".into(), json!({}))]) } else { Map::new() };
        };
        if depth > MAX_DEPTH {
            self.loosen(format!("what lies more than {MAX_DEPTH} levels deep accepts anything"));
            return Map::new();
        }
        let reference = keywords.get("$ref").and_then(Value::as_str);
        let ignores_siblings = reference.is_some() && self.dialect_has("draft-0");
        let mut out = Map::new();
        for (keyword, value) in
            keywords.iter().filter(|(keyword, _)| !ignores_siblings || ANNOTATIONS.contains(&keyword.as_str()))
        {
            self.keyword(keyword, value, schema, &mut out, depth);
        }
        if let Some(target) = reference.and_then(|reference| resolve(self.root, reference)) {
            let mut inlined = self.inline(target, depth);
            if out.keys().all(|keyword| ANNOTATIONS.contains(&keyword.as_str())) {
                inlined.append(&mut out);
                out = inlined;
            } else {
                push(&mut out, "allOf", inlined.into());
            }
        }
        if merge_string_variants(&mut out) {
            self.note("alternatives that are all strings were merged into an `enum`");
        }
        if let Some(kind) = type_of_enum(&out) {
            self.note("enums were given their `type`");
            out.insert("type".into(), kind.into());
        }
        let is_array = out.get("type").is_some_and(|kind| {
            kind == "array" || kind.as_array().is_some_and(|kinds| kinds.contains(&"array".into()))
        });
        if is_array && !out.contains_key("items") {
            self.note("arrays were given `items`");
            out.insert("items".into(), json!({}));
        }
        out
    }

    fn inline(&mut self, target: &'a Value, depth: usize) -> Object {
        if self.bytes > MAX_INLINED_BYTES || self.open.iter().any(|open| std::ptr::eq(*open, target)) {
            self.loosen("a recursive or very large reference accepts anything");
            return Map::new();
        }
        self.note("references were inlined");
        self.open.push(target);
        let inlined = self.rewrite(target, depth + 1);
        self.open.pop();
        inlined
    }

    fn keyword(&mut self, keyword: &str, value: &'a Value, schema: &'a Value, out: &mut Object, depth: usize) {
        let loosenings = self.loosenings;
        let (keyword, value) = match (keyword, value) {
            ("$ref" | "$defs" | "definitions" | "$anchor" | "$id" | "$schema" | "$comment", _) => return,
            _ if self.is_too_new(keyword) => return self.note("unknown keywords were dropped"),
            ("title" | "description", Value::String(text)) => (keyword, self.text(text).into()),
            ("format", Value::String(name)) if self.purpose == Use::Input && FORMATS.contains(&name.as_str()) => {
                (keyword, value.clone())
            }
            ("format", _) => return self.note("formats that clients may not know were dropped"),
            ("exclusiveMinimum" | "exclusiveMaximum", Value::Number(_)) if !self.dialect_has("draft-04") => {
                (keyword, value.clone())
            }
            ("additionalProperties", Value::Bool(_)) => (keyword, value.clone()),
            ("properties" | "patternProperties", Value::Object(named)) => {
                self.bytes += named.keys().map(String::len).sum::<usize>();
                (
                    keyword,
                    named
                        .iter()
                        .map(|(name, inner)| (name.clone(), Value::from(self.rewrite(inner, depth + 1))))
                        .collect(),
                )
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(list)) => {
                let list = list.iter().map(|inner| self.rewrite(inner, depth + 1)).collect();
                match keyword {
                    "items" => ("prefixItems", list),
                    // Loosened alternatives may overlap, which `oneOf` would reject.
                    "oneOf" if self.loosenings > loosenings => ("anyOf", list),
                    _ => (keyword, list),
                }
            }
            ("items", _) if schema.get("prefixItems").is_some() && !self.is_too_new("prefixItems") => {
                return self.loosen("what may follow a tuple is left open");
            }
            ("items" | "additionalProperties" | "propertyNames" | "not", _) => {
                let inner = self.rewrite(value, depth + 1);
                if keyword == "not" && self.loosenings > loosenings {
                    return;
                }
                (keyword, inner.into())
            }
            _ if COPIED.contains(&keyword) => {
                self.bytes += value.to_string().len();
                (keyword, value.clone())
            }
            _ if HOLD_SCHEMAS.contains(&keyword)
                || ["depend", "exclusive", "minC", "maxC"].iter().any(|start| keyword.starts_with(start)) =>
            {
                return self.loosen(format!("`{}` is checked by the host alone", clip(keyword, 40)));
            }
            _ => return self.note("unknown keywords were dropped"),
        };
        out.insert(keyword.into(), value);
    }

    fn text(&mut self, original: &str) -> String {
        let text = clip(&without_invisible(original), MAX_DESCRIPTION_BYTES).into_owned();
        if text != original {
            self.note("descriptions were shortened, or cleared of invisible characters");
        }
        self.bytes += text.len();
        text
    }
}

fn push(schema: &mut Object, keyword: &str, item: Value) {
    if let Value::Array(list) = schema.entry(keyword).or_insert_with(|| json!([]))
        && !list.contains(&item)
    {
        list.push(item);
    }
}

/// Takes the combinators off an object schema. An input keeps their fields, so that the model sees them.
fn flatten(schema: &mut Object, purpose: Use) -> bool {
    let mut changed = ["not", "enum", "const"].iter().filter_map(|keyword| schema.shift_remove(*keyword)).count() > 0;
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let Some(Value::Array(branches)) = schema.shift_remove(keyword) else { continue };
        changed = true;
        let mut branches: Vec<Object> =
            branches.iter().filter_map(Value::as_object).filter(|_| purpose == Use::Input).cloned().collect();
        let mut alternatives = Object::new();
        for branch in &mut branches {
            flatten(branch, purpose);
            for (name, field) in branch.get("properties").and_then(Value::as_object).into_iter().flatten() {
                push(&mut alternatives, name, field.clone());
            }
        }
        let requires = |branch: &Object, name: &Value| {
            branch.get("required").and_then(Value::as_array).is_some_and(|names| names.contains(name))
        };
        for name in branches.iter().filter_map(|branch| branch.get("required")?.as_array()).flatten() {
            if keyword == "allOf" || branches.iter().all(|branch| requires(branch, name)) {
                push(schema, "required", name.clone());
            }
        }
        let properties = schema.entry("properties").or_insert_with(|| json!({}));
        for (name, forms) in alternatives {
            let field = if forms.get(1).is_some() { json!({ "anyOf": forms }) } else { forms[0].clone() };
            properties.as_object_mut().map(|properties| properties.entry(name).or_insert(field));
        }
    }
    changed
}
