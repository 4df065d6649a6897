//! Hands a response to the tool: counted, and with no secret in it.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::HeaderValue;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use http_body::Frame;
use http_body_util::StreamBody;

use super::outbound::classify;
use super::{NetError, Outbound, Scrubber};

pub type ResponseBody = StreamBody<stream::BoxStream<'static, Result<Frame<Bytes>, NetError>>>;

/// The error says why the response is withheld.
pub(super) fn for_tool(
    response: reqwest::Response,
    scrubber: Arc<Scrubber>,
    outbound: Arc<Outbound>,
) -> Result<http::Response<ResponseBody>, &'static str> {
    let mut head = http::Response::new(());
    *head.status_mut() = response.status();
    for (name, value) in response.headers() {
        if !scrubber.is_empty() && name == CONTENT_ENCODING && value != "identity" {
            return Err("the response has an encoding in which a secret could not be found");
        }
        // Scrubbing can change the body's length.
        let is_dropped = scrubber.finds_in_name(name.as_str()) || (!scrubber.is_empty() && name == CONTENT_LENGTH);
        if let (false, Ok(clean)) = (is_dropped, HeaderValue::from_bytes(&scrubber.bytes(value.as_bytes()))) {
            head.headers_mut().append(name, clean);
        }
    }

    let mut held_back = Vec::new();
    let chunks = response.bytes_stream().map(Some).chain(stream::once(async { None }));
    let frames = chunks.map(move |chunk| {
        let Some(chunk) = chunk else {
            return Ok(Bytes::from(scrubber.bytes(&held_back)));
        };
        let chunk = chunk.map_err(|error| classify(&error))?;
        outbound.charge_bytes(chunk.len())?;
        if scrubber.is_empty() {
            return Ok(chunk);
        }
        held_back.extend_from_slice(&chunk);
        Ok(scrubber.drain(&mut held_back).into())
    });
    // After an error the stream ends, without what was held back: it may be most of a secret.
    let frames = frames.scan(false, |has_failed, frame| {
        std::future::ready((!std::mem::replace(has_failed, frame.is_err())).then_some(frame))
    });
    let frames = frames.filter(|frame| std::future::ready(!frame.as_ref().is_ok_and(Bytes::is_empty)));
    Ok(head.map(|()| StreamBody::new(frames.map(|frame| frame.map(Frame::data)).boxed())))
}
