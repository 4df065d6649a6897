//! Checks what a tool returned, and makes it safe to pass on.

use serde_json::Value;

use crate::base::content::Content;
use crate::base::error::{CallError, ErrorKind};
use crate::base::text::{clip, join};
use crate::network::Masks;

/// Splits a suite's result into its value, if it has one, and its content blocks.
pub(super) fn parts_of_a_suites(result: Value) -> Result<(Option<Value>, Option<Value>), CallError> {
    match result {
        Value::Object(mut fields) if fields.contains_key("value") || fields.contains_key("content") => {
            Ok((fields.remove("value"), fields.remove("content")))
        }
        _ => Err(ErrorKind::InvalidOutput.because("the tool's result is no object with a `value` or a `content`")),
    }
}

pub(super) fn content_blocks(mut blocks: Value, masks: Option<&Masks>) -> Result<Vec<Content>, CallError> {
    if let Some(masks) = masks {
        masks.json(&mut blocks);
    }
    let malformed = |cause: &str| {
        ErrorKind::InvalidOutput.because(format!("the tool rendered a malformed content block: {}", clip(cause, 300)))
    };
    let blocks: Vec<Content> = serde_json::from_value(blocks).map_err(|error| malformed(&error.to_string()))?;
    blocks.iter().try_for_each(Content::check).map_err(malformed)?;
    Ok(blocks)
}

/// The value of a result that has only content blocks, which are not yet checked.
pub(super) fn text_of(blocks: Option<&Value>) -> Value {
    let blocks = blocks.and_then(Value::as_array).into_iter().flatten();
    join(blocks.filter_map(|block| block["text"].as_str()), "\n").into()
}
