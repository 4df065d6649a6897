//! The Wasm OCI artifact layout: a config of its own type, and the component as the one layer.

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
/// What tools pushed before the layout was agreed.
const OLDER_LAYERS: [&str; 2] =
    ["application/vnd.wasm.content.layer.v1+wasm", "application/vnd.module.wasm.content.layer.v1+wasm"];

/// The component that a tag or a manifest's digest leads to.
pub async fn pull(reference: &Reference, max_bytes: u64, progress: &OnProgress) -> Result<Vec<u8>> {
    let foreign =
        || Error::invalid("it is no Wasm artifact, which has one layer of type application/wasm; check the name");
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
    let mut layers = manifest.layers().iter().filter(|layer| {
        let media_type = layer.media_type().as_ref();
        media_type == LAYER || OLDER_LAYERS.contains(&media_type)
    });
    match (layers.next(), layers.next()) {
        (Some(layer), None) if layer.size() > max_bytes => Err(too_large(max_bytes)),
        (Some(layer), None) => repository.blob(sha256(layer.digest().as_ref())?, max_bytes, progress).await,
        _ => Err(foreign()),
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
    upload.await.map_err(|error| Error::invalid(format!("cannot publish to oci://{reference}: {error}")))?;
    Ok(Digest::of(manifest))
}

fn tag(reference: &Reference) -> &str {
    reference.tag().unwrap_or("latest")
}
