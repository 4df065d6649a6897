//! Some clients send `"arguments": null` for a call without any, which rmcp refuses before we see it.

use serde_json::Value;

/// A call without arguments is never longer, so no large message is parsed twice.
pub const MAX_BYTES: usize = 16 << 10;

/// The message without that field, if it is such a call.
pub fn dropped_from(message: &[u8]) -> Option<Vec<u8>> {
    if message.len() > MAX_BYTES || !message.windows(4).any(|word| word == b"null") {
        return None;
    }
    let mut request: Value =
        serde_json::from_slice(message).ok().filter(|request: &Value| request["method"] == "tools/call")?;
    let arguments = request.get_mut("params")?.as_object_mut()?.shift_remove("arguments")?;
    arguments.is_null().then(|| request.to_string().into_bytes())
}
