//! A tool that does whatever a test tells it, good or bad.
//!
//! Its input is `{"steps": [[verb, argument…]…]}`, and its value has one answer for each step. What
//! it says about itself is JSON that a test writes over the marker in [`PROFILE`].

#![allow(unsafe_code, reason = "the generated bindings cross the component boundary")]

mod files;
mod floods;
mod http;
mod mischief;

use serde_json::{Value, json};

wit_bindgen::generate!({ path: "../../../wit", world: "full" });

use exports::toolcell::tool::{manifest, render, tool};
use toolcell::tool::host;

static PROFILE: [u8; 16384] = {
    let (mut bytes, marker, mut at) = ([b' '; 16384], br#"{"unpatched profile":1}"#, 0);
    while at < marker.len() {
        bytes[at] = marker[at];
        at += 1;
    }
    bytes
};

fn profile(key: &str) -> Value {
    serde_json::from_slice::<Value>(std::hint::black_box(&PROFILE)).unwrap()[key].take()
}

/// A string stands for itself, so that a test can make the tool return what is not JSON.
fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

struct Probe;

impl tool::Guest for Probe {
    fn description() -> String {
        let _ = run(&profile("whileDescribing"));
        profile("description").as_str().unwrap_or("Does as it is told.").into()
    }

    fn input_schema() -> String {
        Some(profile("schema"))
            .filter(|schema| !schema.is_null())
            .map_or(r#"{"type":"object"}"#.into(), |schema| as_text(&schema))
    }

    fn handler(input: String) -> Result<String, tool::Failure> {
        let input: Value = serde_json::from_str(&input).unwrap();
        run(&input.get("steps").cloned().unwrap_or_else(|| profile("steps")))
    }
}

impl manifest::Guest for Probe {
    fn manifest() -> String {
        let mut manifest = profile("manifest");
        if !manifest.is_string() && manifest.get("render").is_none() {
            manifest["render"] = false.into();
        }
        as_text(&manifest)
    }
}

impl render::Guest for Probe {
    fn render(input: String, _value: String) -> Result<String, String> {
        let input: Value = serde_json::from_str(&input).unwrap();
        match input.get("renderSteps") {
            Some(steps) => {
                Ok(json!([{ "type": "text", "text": run(steps).map_err(|failure| failure.message)? }]).to_string())
            }
            None => Ok(as_text(input.get("blocks").unwrap_or(&profile("blocks")))),
        }
    }
}

fn run(steps: &Value) -> Result<String, tool::Failure> {
    let mut open = files::Session::new("".into());
    let mut answers = Vec::new();
    for step in steps.as_array().into_iter().flatten() {
        let text = |index: usize| step[index].as_str().unwrap_or_default();
        answers.push(match text(0) {
            "return" => return Ok(step[1].to_string()),
            "return-raw" => return Ok(text(1).repeat(step[2].as_u64().unwrap_or(1) as usize)),
            "return-list" => {
                return Ok(format!("[{}0]", [text(1), ","].concat().repeat(step[2].as_u64().unwrap() as usize)));
            }
            "return-long" => return Ok(json!("x".repeat(step[1].as_u64().unwrap() as usize)).to_string()),
            "fail" => return Err(tool::Failure { code: text(1).into(), message: expand(text(2)) }),
            "fail-unless" if answers.last().is_none_or(|last: &Value| last["status"] != step[1]) => {
                return Err(tool::Failure { code: "status".into(), message: format!("{:?}", answers.last()) });
            }
            "fail-unless" => Value::Null,
            "env" => json!(std::env::vars().collect::<std::collections::BTreeMap<_, _>>()),
            "config" => serde_json::from_str(&host::config()).unwrap(),
            "get-memory" => serde_json::from_str(&host::get_memory()).unwrap(),
            "set-memory" => json!(host::set_memory(&as_text(&step[1])).err()),
            "progress" => json!(host::progress(step[1].as_f64().unwrap(), step[2].as_f64(), step[3].as_str())),
            "run" => host::run_command(&step[1].to_string())
                .map_or_else(|error| format!("error: {error}").into(), |ended| serde_json::from_str(&ended).unwrap()),
            "http" => http::send(&serde_json::from_str(&expand(&step[1].to_string())).unwrap()),
            _ => mischief::run(step).or_else(|| floods::run(step)).unwrap_or_else(|| open.run(step)),
        });
    }
    Ok(Value::from(answers).to_string())
}

/// Replaces `$NAME` with each environment variable.
fn expand(text: &str) -> String {
    std::env::vars().fold(text.into(), |text, (name, value)| text.replace(&format!("${name}"), &value))
}

export!(Probe);
