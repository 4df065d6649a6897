//! What the model reads of a result.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

/// One block of a tool's rendered result. Binary data is base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Content {
    Text {
        text: String,
    },
    Image {
        data: String,
        mime_type: String,
    },
    Audio {
        data: String,
        mime_type: String,
    },
    Resource {
        resource: Resource,
    },
    /// Points to a document without holding it.
    #[serde(rename = "resource_link")]
    Link(Link),
}

/// The address of a document, with what a tool says of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Link {
    pub uri: String,
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
}

/// A document embedded in a result. It has either `text` or `blob`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Resource {
    pub uri: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blob: Option<String>,
}

impl Content {
    /// Clients reject a whole result over one malformed block, so these are caught here.
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let binary = match self {
            Self::Text { .. } => None,
            Self::Image { data, .. } | Self::Audio { data, .. } => Some(data),
            Self::Resource { resource } if resource.text.is_some() == resource.blob.is_some() => {
                return Err("a resource needs either `text` or `blob`");
            }
            Self::Resource { resource: Resource { uri, .. } } | Self::Link(Link { uri, .. })
                if url::Url::parse(uri).is_err() =>
            {
                return Err("a resource's `uri` must be an absolute URI");
            }
            Self::Resource { resource } => resource.blob.as_ref(),
            Self::Link(_) => None,
        };
        match binary.map(|data| BASE64_STANDARD.decode(data)) {
            Some(Err(_)) => Err("binary content must be base64"),
            _ => Ok(()),
        }
    }
}

/// How far a running call has come, in the tool's own units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    pub done: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}
