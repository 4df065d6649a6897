//! The least that a tool can be: three exports, and no SDK.

#![allow(unsafe_code, reason = "the generated bindings cross the component boundary")]

wit_bindgen::generate!({ path: "../../../wit", world: "minimal" });

use exports::toolcell::tool::tool::{Failure, Guest};

struct Echo;

impl Guest for Echo {
    fn description() -> String {
        "Returns its input.".into()
    }

    fn input_schema() -> String {
        r#"{"type": "object"}"#.into()
    }

    fn handler(input: String) -> Result<String, Failure> {
        Ok(input)
    }
}

export!(Echo);
