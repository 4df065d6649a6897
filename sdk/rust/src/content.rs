//! What a render function gives the model to read.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value, json};

/// One content block.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Content(Value);

impl Content {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self(json!({"type": "text", "text": text.into()}))
    }

    /// An image, from its raw bytes.
    pub fn image(mime_type: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self(json!({"type": "image", "mimeType": mime_type, "data": BASE64_STANDARD.encode(bytes)}))
    }

    /// A sound, from its raw bytes.
    pub fn audio(mime_type: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self(json!({"type": "audio", "mimeType": mime_type, "data": BASE64_STANDARD.encode(bytes)}))
    }

    /// An embedded text document.
    pub fn text_resource(uri: &str, mime_type: &str, text: impl Into<String>) -> Self {
        Self::resource(json!({"uri": uri, "mimeType": mime_type, "text": text.into()}))
    }

    /// An embedded binary document, from its raw bytes.
    pub fn blob_resource(uri: &str, mime_type: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self::resource(json!({"uri": uri, "mimeType": mime_type, "blob": BASE64_STANDARD.encode(bytes)}))
    }

    fn resource(resource: Value) -> Self {
        Self(json!({"type": "resource", "resource": resource}))
    }
}
