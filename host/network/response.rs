//! Hands a response to the tool: decompressed, counted, and with no secret in it.

use std::io;
use std::sync::Arc;

use async_compression::tokio::bufread::{GzipDecoder, ZlibDecoder};
use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt, future};
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use http::{HeaderMap, HeaderValue};
use http_body::Frame;
use http_body_util::StreamBody;
use tokio_util::io::{ReaderStream, StreamReader};

use super::outbound::classify;
use super::scrub::Replacement;
use super::{NetError, Outbound, Scrubber};

/// The encodings that [`decoded`] undoes.
pub const ACCEPTED_ENCODINGS: &str = "gzip, deflate";
/// A body up to this size is scrubbed whole, so that its new length can be stated.
const MAX_BYTES_MEASURED: u64 = 1 << 20;
const DECODED_CHUNK_BYTES: usize = 64 << 10;

pub type ResponseBody = StreamBody<BoxStream<'static, Result<Frame<Bytes>, NetError>>>;
type Chunks = BoxStream<'static, Result<Bytes, NetError>>;

/// The error says why the response is withheld.
pub(super) async fn for_tool(
    response: reqwest::Response,
    scrubber: Arc<Scrubber>,
    outbound: Arc<Outbound>,
) -> Result<http::Response<ResponseBody>, &'static str> {
    let (status, mut headers) = (response.status(), response.headers().clone());
    // The answer to HEAD states a length and an encoding, but has no body.
    let has_body = response.content_length() != Some(0);
    let mut chunks: Chunks = response.bytes_stream().map_err(|error| classify(&error)).boxed();
    if has_body {
        chunks = decoded(chunks, &mut headers);
    }
    chunks = chunks.and_then(move |chunk| future::ready(outbound.charge_bytes(chunk.len()).map(|()| chunk))).boxed();
    chunks = until_first_error(chunks);
    if !scrubber.is_empty() {
        headers = scrubbed_headers(&headers, &scrubber);
        if has_body {
            chunks = scrubbed_body(chunks, &mut headers, scrubber).await?;
        }
    }
    let frames = chunks.try_filter(|chunk| future::ready(!chunk.is_empty())).map_ok(Frame::data);
    let mut response = http::Response::new(StreamBody::new(frames.boxed()));
    *response.status_mut() = status;
    *response.headers_mut() = headers;
    Ok(response)
}

fn decoded(chunks: Chunks, headers: &mut HeaderMap) -> Chunks {
    let encodings: Vec<Vec<u8>> =
        headers.get_all(CONTENT_ENCODING).iter().map(|value| value.as_bytes().to_ascii_lowercase()).collect();
    let is_gzip = match encodings.join(&b',').as_slice() {
        b"gzip" | b"x-gzip" => true,
        b"deflate" => false,
        _ => return chunks,
    };
    headers.remove(CONTENT_ENCODING);
    headers.remove(CONTENT_LENGTH);
    let reader = StreamReader::new(chunks.map_err(io::Error::other));
    // A body may be several compressed streams, one after another.
    let plain = if is_gzip {
        let mut decoder = GzipDecoder::new(reader);
        decoder.multiple_members(true);
        ReaderStream::with_capacity(decoder, DECODED_CHUNK_BYTES).boxed()
    } else {
        let mut decoder = ZlibDecoder::new(reader);
        decoder.multiple_members(true);
        ReaderStream::with_capacity(decoder, DECODED_CHUNK_BYTES).boxed()
    };
    let damaged = |_| NetError::Other("the response's compressed body is damaged or cut short".into());
    plain.map_err(move |error| error.downcast().unwrap_or_else(damaged)).boxed()
}

fn until_first_error(chunks: Chunks) -> Chunks {
    let stream = stream::unfold(Some(chunks), |chunks| async {
        let mut chunks = chunks?;
        let chunk = chunks.next().await?;
        let rest = chunk.is_ok().then_some(chunks);
        Some((chunk, rest))
    });
    stream.fuse().boxed()
}

fn scrubbed_headers(headers: &HeaderMap, scrubber: &Scrubber) -> HeaderMap {
    let mut clean = HeaderMap::new();
    for (name, value) in headers.iter().filter(|(name, _)| !scrubber.finds_in_name(name.as_str())) {
        if let Ok(value) = HeaderValue::from_bytes(&scrubber.bytes(value.as_bytes(), Replacement::Placeholder)) {
            clean.append(name, value);
        }
    }
    clean
}

/// A stated length stays true: a short body is measured again, and in a long one each secret keeps its length.
async fn scrubbed_body(
    chunks: Chunks,
    headers: &mut HeaderMap,
    scrubber: Arc<Scrubber>,
) -> Result<Chunks, &'static str> {
    if headers.get_all(CONTENT_ENCODING).iter().any(|encoding| encoding != "identity") {
        return Err("the response has an encoding in which a secret could not be found");
    }
    let length = headers.get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    Ok(match length {
        None => scrubbed(chunks, scrubber, Replacement::Placeholder),
        Some(length) if length > MAX_BYTES_MEASURED => scrubbed(chunks, scrubber, Replacement::SameLength),
        Some(_) => {
            let all: Vec<_> = scrubbed(chunks, scrubber, Replacement::Placeholder).collect().await;
            if all.iter().all(Result::is_ok) {
                headers.insert(CONTENT_LENGTH, all.iter().flatten().map(Bytes::len).sum::<usize>().into());
            }
            stream::iter(all).boxed()
        }
    })
}

fn scrubbed(chunks: Chunks, scrubber: Arc<Scrubber>, replacement: Replacement) -> Chunks {
    let mut held_back = Vec::new();
    let with_end = chunks.map(Some).chain(stream::once(async { None }));
    let clean = with_end.map(move |chunk| match chunk {
        Some(chunk) => {
            held_back.extend_from_slice(&chunk?);
            Ok(scrubber.drain(&mut held_back, replacement).into())
        }
        None => Ok(scrubber.bytes(&held_back, replacement).into()),
    });
    // What was held back when an error came may be most of a secret.
    until_first_error(clean.boxed())
}
