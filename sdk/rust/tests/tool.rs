//! What `#[tool]` derives. Each module holds one tool.

use toolcell_sdk::__private::{Render, Tool};
use toolcell_sdk::{Content, Failure, Result, Value, WorkspacePath, data, json, tool};

mod plain {
    use super::*;

    #[data]
    #[serde(rename_all = "lowercase")]
    enum Tone {
        /// In capitals.
        Loud,
        Quiet,
    }

    /// Repeats a word.
    ///
    /// More.
    #[tool]
    fn repeat(
        /// What to repeat.
        word: String,
        #[default(2)]
        #[schemars(range(min = 1))]
        times: usize,
        #[default("-")] r#with: String,
        /// How.
        tone: Option<Tone>,
        _extra: Option<Vec<Value>>,
    ) -> String {
        let text = vec![word; times].join(&with);
        if matches!(tone, Some(Tone::Loud)) { text.to_uppercase() } else { text }
    }

    #[test]
    fn the_description_and_schemas_come_from_the_signature() {
        assert_eq!(OneToolPerCrate::description(), "Repeats a word.\n\nMore.");
        let expected = json!({
            "type": "object",
            "properties": {
                "word": {"type": "string", "description": "What to repeat."},
                "times": {"type": "integer", "format": "uint", "minimum": 1, "default": 2},
                "with": {"type": "string", "default": "-"},
                "tone": {"description": "How.", "oneOf": [
                    {"type": "string", "enum": ["quiet"]},
                    {"type": "string", "const": "loud", "description": "In capitals."},
                ]},
                "_extra": {"type": "array", "items": true},
            },
            "required": ["word"],
            "additionalProperties": false,
        });
        assert_eq!(OneToolPerCrate::input_schema(), expected);
        assert_eq!(json!(OneToolPerCrate::manifest()), json!({"outputSchema": {"type": "string"}}));
    }

    #[test]
    fn defaults_are_filled_in_and_bad_input_is_a_failure() {
        assert_eq!(OneToolPerCrate::call(r#"{"word":"a","tone":"loud"}"#).unwrap(), r#""A-A""#);
        let expected = Failure::new("invalid_input", "missing field `word`");
        assert_eq!(OneToolPerCrate::call("{}").unwrap_err(), expected);
    }
}

mod failing {
    use super::*;

    type Outcome = std::io::Result<Vec<u8>>;

    /// Reads.
    #[tool]
    fn read(#[default("no/such/file")] path: WorkspacePath) -> Outcome {
        std::fs::read(path)
    }

    #[test]
    fn a_result_is_recognised_behind_an_alias() {
        assert_eq!(json!(OneToolPerCrate::manifest())["outputSchema"]["type"], "array");
        assert_eq!(OneToolPerCrate::call("{}").unwrap_err().code, "not_found");
    }

    #[test]
    fn errors_and_strings_become_failures() {
        assert_eq!(Failure::from("no"), Failure::new("failed", "no"));
        assert_eq!(Failure::from("x".parse::<u8>().unwrap_err()).code, "failed");
    }
}

mod full {
    use super::*;

    #[data]
    struct Config {
        size: Option<i32>,
    }

    /// Draws.
    #[tool(
        title = "Draw",
        needs(read = ["a", "b"], net = "a.test"),
        category = "art",
        subcategory = "dots",
        associated_commands = [("erase", "Takes it back")],
        dangerous,
        prerequisites = "prepare",
        rerun = false,
        rerun_with_different_parameters = true,
        timeout_seconds = 5,
        retries = 2,
        config = Config,
        card = concat!("<p>", "</p>"),
        render = show,
    )]
    fn draw() -> Result<Value> {
        Ok(json!("dot"))
    }

    fn show(_input: &Value, value: Value) -> Vec<Content> {
        vec![Content::text(value.to_string()), Content::image("image/png", b"png")]
    }

    #[test]
    fn every_option_reaches_the_manifest() {
        let expected = json!({
            "title": "Draw",
            "needs": {"read": ["a", "b"], "net": ["a.test"]},
            "category": "art",
            "subcategory": "dots",
            "associatedCommands": [{"command": "erase", "description": "Takes it back"}],
            "dangerous": true,
            "prerequisites": ["prepare"],
            "rerun": false,
            "rerunWithDifferentParameters": true,
            "timeoutSeconds": 5,
            "retries": 2,
            "configSchema": {"type": "object", "properties": {"size": {"type": "integer", "format": "int32"}}},
            "card": "<p></p>",
        });
        assert_eq!(json!(OneToolPerCrate::manifest()), expected);
        assert_eq!(OneToolPerCrate::input_schema()["properties"], json!({}));
    }

    #[test]
    fn render_gives_content_blocks() {
        assert_eq!(
            OneToolPerCrate::RENDER("{}", "1").unwrap(),
            r#"[{"type":"text","text":"1"},{"type":"image","mimeType":"image/png","data":"cG5n"}]"#
        );
    }
}
