//! Components with ordinary typed exports, made without our SDK.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use toolcell::Digest;

use crate::support::mcp::{assert_error, text};
use crate::support::*;

impl Fixture {
    fn listing(&self) -> (Vec<String>, String) {
        let listing = self.run(&["list", "--json"]).ok().json();
        let names = listing["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into());
        (names.collect(), listing["problems"].to_string())
    }
}

/// A component in the text format, with `$seven` to lift and export.
pub fn with_exports(exports: &str) -> Vec<u8> {
    let text = format!(
        r#"(component
          (core module $m (func (export "seven") (result i32) i32.const 7))
          (core instance $m (instantiate $m))
          (func $seven (result u8) (canon lift (core func $m "seven")))
          {exports})"#
    );
    wat::parse_str(text).unwrap()
}

#[test]
fn a_typed_rust_component_answers_through_mcp() {
    let project = Fixture::new(&["typed"]);
    let (names, problems) = project.listing();
    let functions = ["count", "divide", "echo", "greet", "save_note", "setting", "spin", "zeros"];
    assert_eq!(names, functions.map(|function| format!("typed_{function}")));
    assert!(problems.contains("canvas is no tool, because it uses a resource"), "{problems}");

    let mut client = project.serve();
    assert_eq!(client.names(), names);
    assert_eq!(text(&client.call("typed_greet", json!({ "name": "you" }))), "Hello, you!");
    assert_eq!(text(&client.call("typed_greet", json!({ "name": "you", "greeting": "Hi" }))), "Hi, you!");
    assert_error(&client.call("typed_greet", json!({})), "invalid_input", "`name` is missing");
    let drawing = json!({
        "title": "a \"plan\"", "mark": "✓", "unit": "inch", "style": ["bold", "dashed"],
        "figures": [{ "tag": "dot" }, { "tag": "circle", "val": 3 }, { "tag": "path", "val": [{ "x": 0.1, "y": 0.1 }] }],
        "span": [i64::MIN, u64::MAX], "layer": { "some": null }, "checked": { "err": "not yet" },
    });
    assert_eq!(client.call("typed_echo", json!({ "drawing": drawing }))["structuredContent"], drawing);
    // Spares are shared between the functions, and none is used twice.
    (0..4).for_each(|_| assert_eq!(text(&client.call("typed_count", json!({}))), "1"));
}

/// Kept between runs, since each build gives other bytes, which would be compiled again.
fn python_component() -> Vec<u8> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let inputs = ["tests/all/typed_python/app.py", "tests/all/typed_python/world.wit", "sdk/python/requirements.txt"];
    let key = Digest::of(inputs.map(|path| fs::read(root.join(path)).unwrap()).concat()).short();
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("words-{key}.wasm"));
    if !kept.exists() {
        let scratch = Fixture::with_own_cache();
        scratch.write("app.py", include_str!("typed_python/app.py"));
        scratch.write("world.wit", include_str!("typed_python/world.wit"));
        let mut build = scratch.program(root.join(".venv/bin/componentize-py"));
        finish(build.args(["-d", "world.wit", "componentize", "app", "-o"]).arg(kept.with_extension("new")), "").ok();
        fs::rename(kept.with_extension("new"), &kept).unwrap();
    }
    fs::read(kept).unwrap()
}

#[test]
fn a_typed_python_component_answers_through_mcp() {
    let project = Fixture::new(&[]);
    project.add("words", python_component());
    assert_eq!(project.listing(), (vec!["words_most_common".into()], "[]".into()));
    let mut client = project.serve();
    let result = client.call("words_most_common", json!({ "text": "a b b b", "scale": u64::MAX / 3 }));
    assert_eq!(result["structuredContent"], json!({ "word": "b", "times": u64::MAX }), "{result:#}");
    assert_error(&client.call("words_most_common", json!({ "text": "" })), "tool", "there are no words");
}

#[test]
fn an_err_is_a_failure_and_integers_are_exact() {
    let project = Fixture::new(&["typed"]);
    let divide = |a: Value, b: u64| project.call("typed_divide", json!({ "a": a, "b": b }));
    assert_eq!(value(divide(json!(u64::MAX), 1)), u64::MAX);
    assert_fails(&divide(json!(1e20), 1), "invalid_input", "`a` must be an integer from 0 to 18446744073709551615");
    assert_eq!(divide(json!(1), 0)["error"], json!({ "kind": "tool", "code": "by-zero", "message": "by zero" }));
    assert_eq!(divide(json!(1), 2)["error"], json!({ "kind": "tool", "code": "too-large", "message": "2" }));
}

#[test]
fn grants_belong_to_the_file_under_either_name() {
    let project = Fixture::new(&["typed"]);
    let save = |text, fail| project.call("typed_save_note", json!({ "path": "a", "text": text, "then-fail": fail }));
    for (allowed_as, revoked_as) in [("typed", "typed_greet"), ("typed_greet", "typed")] {
        assert_fails(&save("no", false), "denied", "toolcell allow typed_save_note");
        assert!(
            project.run(&["allow", allowed_as]).stderr.contains("In earlier calls it was refused to:\n  - write \"a\"")
        );
        project.allow(allowed_as, &["--write", "a"]);
        assert!(project.read("toolcell.toml").unwrap().contains("[tools.typed]"));
        assert_eq!(value(save(allowed_as, false)), Value::Null);
        assert_fails(&save("rolled back", true), "tool", "changed my mind");
        assert_eq!(project.read("a").unwrap(), allowed_as);

        let granted = json!({ "write": ["a"] });
        assert_eq!(project.run(&["inspect", "typed_spin", "--json"]).ok().json()["granted"], granted);
        assert_eq!(project.run(&["inspect", "typed", "--json"]).ok().json()["tools"][7]["granted"], granted);
        project.run(&["revoke", "typed_nothing"]).fails(1, "nothing was revoked");
        project.run(&["revoke", revoked_as]).ok();
    }
    // A file that is gone has left an approval under the name of one of the functions.
    project.allow("typed", &["--write", "a"]);
    project.add("typed_greet", component("bare"));
    project.allow("typed_greet", &["--read", "a"]);
    fs::remove_file(project.dir.join("tools/typed_greet.wasm")).unwrap();
    project.run(&["revoke", "typed_greet"]).ok();
    assert_fails(&save("no", false), "denied", "refused");
    project.run(&["allow", "typed_nothing", "--read", ".", "--yes"]).fails(1, "no tool named");
    assert_fails(&project.call("typed", json!({})), "unknown_tool", "tools/typed.wasm gives typed_");
}

#[test]
fn wasi_config_is_the_config_of_the_file() {
    let project = Fixture::new(&["typed"]);
    project
        .write("toolcell.toml", "[tools.typed.config]\ncity = 'Oslo'\ndays = [1, 2]\n[tools.other.config]\nkey = 1\n");
    let setting = |key| value(project.call("typed_setting", json!({ "key": key })));
    assert_eq!(["city", "days", "key"].map(setting), [json!(["Oslo", 2]), json!(["[1,2]", 2]), json!([null, 2])]);
}

#[test]
fn wasi_config_also_has_granted_variables_and_placeholders() {
    let project = Fixture::new(&["typed"]);
    project.run_with_input(&["secret", "set", "API_KEY", "--host", "api.example.com"], "sk-live-0123456789").ok();
    let setting = |key| value(project.call("typed_setting", json!({ "key": key })));
    assert_eq!(setting("API_KEY"), json!([null, 0]));
    project.allow("typed", &["--secret", "API_KEY", "--env", "CITY=Oslo", "--read", "."]);
    let expected = [json!(["toolcell-secret-API_KEY-placeholder", 2]), json!(["Oslo", 2]), json!([null, 2])];
    assert_eq!(["API_KEY", "CITY", "TOOLCELL_WORKSPACE"].map(setting), expected);
}

#[test]
fn the_drafts_of_wasi_config_are_linked_too() {
    let project = Fixture::new(&[]);
    let call_importing = |interface: &str| {
        let import = format!(
            r#"(import "wasi:config/{interface}" (instance
                 (type $own (variant (case "upstream" string) (case "io" string)))
                 (export "error" (type $error (eq $own)))
                 (export "get" (func (param "key" string) (result (result (option string) (error $error)))))))"#
        );
        project.add("a", with_exports(&format!(r#"{import} (export "b" (func $seven))"#)));
        project.call("a_b", json!({}))
    };
    assert_eq!(["store@0.2.0-draft", "runtime@0.2.0-draft"].map(call_importing).map(value), [7, 7]);
    assert_fails(&call_importing("store@9.0.0"), "unknown_tool", "does not offer");
}

#[test]
fn limits_hold_for_typed_calls() {
    let project = Fixture::new(&["typed"]);
    let zeros = |length: u32| project.call("typed_zeros", json!({ "length": length }));
    // As dynamic values, these would take the host over 3 GiB.
    assert_fails(&zeros(100 << 20), "limit", "result is too large");
    project.write("toolcell.toml", "[tools.typed.limits]\nresult_kib = 1\ntimeout_seconds = 1\n");
    assert_eq!(value(zeros(500)), json!(vec![0; 500]));
    assert_fails(&zeros(600), "limit", "result is too large");
    assert_fails(&project.call("typed_spin", json!({})), "limit", "out of time");
}

#[test]
fn wit_docs_become_descriptions() {
    let docs = json!({
        "worlds": { "typed": { "funcs": { "greet": "Greets\u{202e} someone." } } },
        "interfaces": { "shapes": {
            "funcs": { "echo": { "docs": "Returns the drawing." } },
            "types": { "drawing": { "items": { "title": "Its name." } }, "unit": { "items": { "mm": "Metric." } } },
        } },
    });
    let content = [b"\x0cpackage-docs\x01", docs.to_string().as_bytes()].concat();
    let header = [0, content.len() as u8 | 0x80, (content.len() >> 7) as u8];
    let project = Fixture::new(&[]);
    project.add("t", [&component("typed")[..], &header, &content].concat());
    let inspect = |name| project.run(&["inspect", name, "--json"]).ok().json();
    let descriptions = ["t_greet", "t_echo", "t_spin"].map(|name| inspect(name)["description"].take());
    assert_eq!(descriptions, ["Greets someone.", "Returns the drawing.", "Calls the function spin."]);
    let fields = &inspect("t_echo")["inputSchema"]["properties"]["drawing"]["properties"];
    assert_eq!([&fields["title"]["description"], &fields["unit"]["description"]], ["Its name.", "mm: Metric."]);
}

#[test]
fn colliding_names_are_reported() {
    let project = Fixture::new(&[]);
    let interface =
        |name: &str| format!(r#"(instance (export "get" (func $seven))) (export "a:b/{name}" (instance 0))"#);
    let root = r#"(export "x-y" (func $seven)) (export "z" (func $seven))"#;
    project.add("a", with_exports(&[&interface("left"), &interface("right"), root].concat()));
    let (names, problems) = project.listing();
    assert_eq!(names, ["a_left_get", "a_right_get", "a_x_y", "a_z"]);
    assert!(problems.contains("left.get collides with another"), "{problems}");
    assert_eq!(value(project.call("a_x_y", json!({}))), 7);

    project.add("a_x_y", component("bare"));
    project.add(&"n".repeat(63), with_exports(root));
    let (after, problems) = project.listing();
    assert_eq!(after, names);
    assert!(problems.contains("a_x_y collides with tools/a_x_y.wasm"), "{problems}");
    assert!(problems.contains("shorten the file's name"), "{problems}");
    assert_eq!(value(project.call("a_x_y", json!({}))), json!({}));
}

#[test]
fn what_cannot_be_mapped_is_named() {
    let project = Fixture::new(&[]);
    let nested = |depth: usize| {
        let types: String = (0..depth).map(|n| format!("(type $t{} (tuple $t{n}))", n + 1)).collect();
        with_exports(&format!(
            r#"(type $t0 u8) {types} (func (export "deep") (result $t{depth}) (canon lift (core func $m "seven")))"#
        ))
    };
    project.add("shallow", nested(10));
    assert_eq!(value(project.call("shallow_deep", json!({}))), json!([[[[[[[[[[7]]]]]]]]]]));
    let many = |count: usize, field: &str| {
        let exports: String = (0..count).map(|n| format!(r#"(export "f{n}" (func $wide))"#)).collect();
        with_exports(&format!(
            r#"(type $own (enum "{field}")) (export $named "e" (type $own))
               (func $wide (result $named) (canon lift (core func $m "seven"))) {exports}"#
        ))
    };
    project.add("wide", many(256, "a"));
    assert_eq!(project.run(&["inspect", "wide_f255", "--json"]).ok().json()["outputSchema"]["enum"], json!(["a"]));
    let cases = [
        (many(257, "a"), "over 256 functions"),
        (many(50, &"a".repeat(90_000)), "over 4 MiB in all"),
        (nested(60), "too deeply nested"),
        (with_exports("(type (stream u8))"), "WASI 0.3"),
        (with_exports("(type (future u8))"), "WASI 0.3"),
        (with_exports("(type (func async))"), "WASI 0.3"),
        (with_exports(r#"(import "wasi:random/random@0.3.0" (instance (export "get" (func))))"#), "WASI 0.3"),
        (
            with_exports(r#"(instance (export "run" (func $seven))) (export "wasi:cli/run@0.2.0" (instance 0))"#),
            "nor a function",
        ),
        (
            with_exports(
                r#"(instance (export "handler" (func $seven))) (export "toolcell:tool/tool@9.0.0" (instance 0))"#,
            ),
            "upgrade toolcell",
        ),
    ];
    for (wasm, saying) in cases {
        project.add("odd", wasm);
        assert_fails(&project.call("odd_deep", json!({})), "unknown_tool", saying);
    }
}

#[test]
fn calling_a_function_compiles_no_other_file() {
    let project = Fixture::with_own_cache();
    let _stuck = project.add_stuck("a");
    project.add("a_b", with_exports(r#"(export "c" (func $seven))"#));
    assert_eq!(value(project.call("a_b_c", json!({}))), 7);
    let compiled = tree(&project.home().join("cache/compiled"));
    assert_eq!(compiled.keys().filter(|file| file.ends_with(".lock")).count(), 2);
    assert_eq!(compiled.keys().filter(|file| file.ends_with(".cwasm")).count(), 1);
}

#[test]
fn a_running_server_follows_a_replaced_component() {
    let project = Fixture::new(&[]);
    project.add("a", with_exports(r#"(export "old" (func $seven))"#));
    let mut client = project.serve();
    assert_eq!(text(&client.call("a_old", json!({}))), "7");
    project.add("a", with_exports(r#"(export "newer" (func $seven))"#));
    assert!(client.request("tools/call", json!({ "name": "a_old" })).to_string().contains("gives a_newer"));
    assert_eq!(text(&client.call("a_newer", json!({}))), "7");
}
