//! The Wasm OCI artifact layout: a config of its own type, and the component as the one layer.

use std::collections::BTreeSet;

use bytes::Bytes;
use oci_spec::distribution::Reference;
use oci_spec::image::{Arch, ImageIndex, ImageManifest};
use serde_json::json;

use super::OnProgress;
use super::registry::{Repository, sha256};
use super::web::too_large;
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::outline::Outline;
use crate::base::text::one_line;
use crate::policy::Component;

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const INDEX: &str = "application/vnd.oci.image.index.v1+json";
const CONFIG: &str = "application/vnd.wasm.config.v0+json";
const LAYER: &str = "application/wasm";
/// What other tools push a component as.
const OTHER_LAYERS: [&str; 4] = [
    "application/vnd.wasm.content.layer.v1+wasm",
    "application/vnd.module.wasm.content.layer.v1+wasm",
    "application/vnd.wasm.component.v1",
    "application/vnd.bytecodealliance.wasm.component.layer.v0+wasm",
];
/// What Wassette reads a component's permissions from.
const POLICY_LAYERS: [&str; 4] =
    ["application/vnd.wasm.policy.v1+yaml", "application/vnd.wassette.policy+yaml", "application/x-yaml", "text/yaml"];

/// A component, and what a person should know of how it came.
pub struct Fetched {
    pub wasm: Vec<u8>,
    pub notes: Vec<String>,
}

impl From<Vec<u8>> for Fetched {
    fn from(wasm: Vec<u8>) -> Self {
        Self { wasm, notes: Vec::new() }
    }
}

/// The component that a tag or a manifest's digest leads to.
pub async fn pull(reference: &Reference, max_bytes: u64, progress: &OnProgress) -> Result<Fetched> {
    let foreign = || {
        Error::BadComponent(
            "it is no Wasm artifact, which has one layer of type application/wasm; check the name".into(),
        )
    };
    let mut repository = Repository::open(reference, "pull").await?;
    let version = reference.digest().unwrap_or_else(|| tag(reference));
    let mut manifest = repository.manifest(version, &format!("{MANIFEST}, {INDEX}")).await?;
    if let Ok(index) = serde_json::from_slice::<ImageIndex>(&manifest) {
        let entries = index.manifests().iter().filter_map(|entry| Some((entry, entry.platform().as_ref()?)));
        let for_wasm = entries.filter(|(_, platform)| *platform.architecture() == Arch::Wasm);
        let entry = for_wasm.min_by_key(|(_, platform)| platform.os().to_string() != "wasip2").map(|(entry, _)| entry);
        manifest = repository.manifest(entry.ok_or_else(foreign)?.digest().as_ref(), MANIFEST).await?;
    }
    let manifest: ImageManifest = serde_json::from_slice(&manifest).map_err(|_| foreign())?;
    let (components, others): (Vec<_>, Vec<_>) = manifest.layers().iter().partition(|layer| {
        let media_type = layer.media_type().as_ref();
        media_type == LAYER || OTHER_LAYERS.contains(&media_type)
    });
    let wasm = match components[..] {
        [layer] if layer.size() > max_bytes => return Err(too_large(max_bytes)),
        [layer] => repository.blob(sha256(layer.digest().as_ref())?, max_bytes, progress).await?,
        _ => return Err(foreign()),
    };
    let notes: BTreeSet<String> = others.iter().take(10).map(|layer| left_out(layer.media_type().as_ref())).collect();
    Ok(Fetched { wasm, notes: notes.into_iter().collect() })
}

fn left_out(media_type: &str) -> String {
    if POLICY_LAYERS.contains(&media_type) {
        "it comes with a Wassette policy, which toolcell does not apply; grant what it needs with `toolcell allow`"
            .into()
    } else {
        format!("its layer of type {} is left out", one_line(media_type, 100))
    }
}

/// The layer is the component itself, so a pin is all that it takes to find it.
pub async fn pull_layer(
    reference: &Reference,
    digest: Digest,
    max_bytes: u64,
    progress: &OnProgress,
) -> Result<Vec<u8>> {
    Repository::open(reference, "pull").await?.blob(digest, max_bytes, progress).await
}

/// Returns the manifest's digest.
pub async fn push(reference: &Reference, tool: &Component<'_>, wasm: Vec<u8>, progress: &OnProgress) -> Result<Digest> {
    let Outline { imports, exports, .. } = Outline::of(&wasm);
    let layer_digest = format!("sha256:{}", tool.digest);
    let config = json!({
        "created": format!("{:.0}", jiff::Timestamp::now()),
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [layer_digest],
        "component": { "exports": exports, "imports": imports },
    })
    .to_string();
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": MANIFEST,
        "config": { "mediaType": CONFIG, "digest": format!("sha256:{}", Digest::of(&config)), "size": config.len() },
        "layers": [{
            "mediaType": LAYER,
            "digest": layer_digest,
            "size": wasm.len(),
            "annotations": { "org.opencontainers.image.title": format!("{}.wasm", tool.name) },
        }],
        "annotations": { "org.opencontainers.image.description": one_line(&tool.definition.description, 500) },
    })
    .to_string();
    let upload = async {
        let mut repository = Repository::open(reference, "pull,push").await?;
        repository.put_blob(Bytes::from(config), None).await?;
        repository.put_blob(Bytes::from(wasm), Some(progress)).await?;
        // Last, so that the tag never leads to half an artifact.
        repository.put_manifest(tag(reference), MANIFEST, &manifest).await
    };
    upload.await.map_err(|error| error.within(format!("cannot publish to oci://{reference}")))?;
    Ok(Digest::of(manifest))
}

fn tag(reference: &Reference) -> &str {
    reference.tag().unwrap_or("latest")
}
