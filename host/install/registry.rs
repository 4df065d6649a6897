//! One repository of an OCI registry: its manifests and blobs.
//!
//! `oci-client` reads manifests of any size, and lets a registry lead it, and a login, to plain HTTP.

use bytes::Bytes;
use futures_util::StreamExt;
use oci_spec::distribution::Reference;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HeaderValue};
use reqwest::{Body, Method, RequestBuilder, Response, StatusCode};
use serde_json::Value;
use url::Url;

use super::OnProgress;
use super::login::Login;
use super::web::{self, MAX_DOCUMENT_BYTES, Web};
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::text::one_line;
use crate::policy::NetRule;

const UPLOAD_CHUNK_BYTES: usize = 64 << 10;

pub struct Repository {
    web: Web,
    registry: String,
    /// Ends in `/v2/REPOSITORY/`.
    base: Url,
    scope: String,
    authorization: Option<HeaderValue>,
}

impl Repository {
    /// `actions` is what a token is asked for: `pull`, or `pull,push`.
    pub async fn open(reference: &Reference, actions: &str) -> Result<Self> {
        let (web, name) = (Web::default(), reference.repository());
        let url = |scheme: &str, path: &str| {
            Url::parse(&format!("{scheme}://{}/v2/{path}", reference.resolve_registry()))
                .map_err(|error| Error::invalid(format!("the registry's name is no host ({error})")))
        };
        // As Docker does, fall back to plain HTTP on loopback alone.
        let root = url("https", "")?;
        let is_plain =
            NetRule::is_loopback_url(&root) && web.send(Method::HEAD, root, |request, _| request).await.is_err();
        Ok(Self {
            base: url(if is_plain { "http" } else { "https" }, &format!("{name}/"))?,
            registry: reference.registry().into(),
            scope: format!("repository:{name}:{actions}"),
            authorization: None,
            web,
        })
    }

    fn url(&self, path: &str) -> Result<Url> {
        web::step(&self.base, path)
    }

    /// Logs in when the registry asks, and again if a token has expired. No other server is sent
    /// the login, or gets to ask for it.
    async fn send(
        &mut self,
        method: Method,
        url: Url,
        prepare: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        let (site, mut login) = (self.base.origin(), None::<Login>);
        loop {
            let authorize = |request: RequestBuilder, url: &Url| match &self.authorization {
                Some(value) if url.origin() == site => prepare(request).header(AUTHORIZATION, value),
                _ => prepare(request),
            };
            let response = self.web.send(method.clone(), url.clone(), authorize).await?;
            let is_own = response.url().origin() == site;
            match (response.status(), &login) {
                (status, _) if status.is_success() => return Ok(response),
                (StatusCode::UNAUTHORIZED, None) if is_own => {
                    let login = login.insert(Login::find(&self.registry).await);
                    self.authorization = Some(login.answer(&self.web, &response, &self.scope).await?);
                }
                (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Some(login)) if is_own => {
                    return Err(login.refused());
                }
                _ => return Err(failure(response).await),
            }
        }
    }

    /// `version` is a tag, or a digest that the manifest must then have.
    pub async fn manifest(&mut self, version: &str, media_types: &str) -> Result<Vec<u8>> {
        let expected = version.contains(':').then(|| sha256(version)).transpose()?;
        let url = self.url(&format!("manifests/{version}"))?;
        let response = self.send(Method::GET, url, |request| request.header(ACCEPT, media_types)).await?;
        let manifest = web::body(response, MAX_DOCUMENT_BYTES, None).await?;
        expected.map_or(Ok(()), |digest| web::verify(&manifest, digest)).map(|()| manifest)
    }

    pub async fn blob(&mut self, digest: Digest, max_bytes: u64, progress: &OnProgress) -> Result<Vec<u8>> {
        let response = self.send(Method::GET, self.url(&format!("blobs/sha256:{digest}"))?, |request| request).await?;
        let blob = web::body(response, max_bytes, Some(progress)).await?;
        web::verify(&blob, digest).map(|()| blob)
    }

    pub async fn put_blob(&mut self, blob: Bytes, progress: Option<&OnProgress>) -> Result<()> {
        let opened =
            self.send(Method::POST, self.url("blobs/uploads/")?, |request| request.header(CONTENT_LENGTH, 0)).await?;
        let target =
            web::location(&opened).ok_or_else(|| Error::Network("the registry named no place to upload to".into()))?;
        let mut url = web::step(opened.url(), target)?;
        url.query_pairs_mut().append_pair("digest", &format!("sha256:{}", Digest::of(&blob)));
        let upload = |request: RequestBuilder| {
            let request = request.header(CONTENT_TYPE, "application/octet-stream").header(CONTENT_LENGTH, blob.len());
            request.body(reporting(blob.clone(), progress.cloned()))
        };
        self.send(Method::PUT, url, upload).await.map(drop)
    }

    pub async fn put_manifest(&mut self, tag: &str, media_type: &str, manifest: &str) -> Result<()> {
        let upload = |request: RequestBuilder| request.header(CONTENT_TYPE, media_type).body(manifest.to_owned());
        self.send(Method::PUT, self.url(&format!("manifests/{tag}"))?, upload).await.map(drop)
    }
}

/// Parses a digest as registries write it.
pub fn sha256(text: &str) -> Result<Digest> {
    let digest = text.strip_prefix("sha256:").and_then(|hex| hex.parse().ok());
    digest.ok_or_else(|| {
        Error::invalid(format!("{} is no SHA-256 digest, and only those are checked", one_line(text, 80)))
    })
}

fn reporting(blob: Bytes, progress: Option<OnProgress>) -> Body {
    let starts = futures_util::stream::iter((0..blob.len()).step_by(UPLOAD_CHUNK_BYTES));
    Body::wrap_stream(starts.map(move |start| {
        let end = blob.len().min(start + UPLOAD_CHUNK_BYTES);
        if let Some(report) = &progress {
            report(end as u64, Some(blob.len() as u64));
        }
        Ok::<_, std::io::Error>(blob.slice(start..end))
    }))
}

async fn failure(response: Response) -> Error {
    let (status, site) = (response.status(), web::site(response.url()));
    let body = web::body(response, MAX_DOCUMENT_BYTES, None).await.unwrap_or_default();
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let said = body["errors"][0]["message"].as_str().map(|message| format!(" ({})", one_line(message, 200)));
    let remedy = if status.is_client_error() { "check the name and tag, and your access" } else { "try again later" };
    let message = format!("{site} answered {status}{}; {remedy}", said.unwrap_or_default());
    if status == StatusCode::NOT_FOUND { Error::NotFound(message) } else { Error::Network(message) }
}
