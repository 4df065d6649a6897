//! One request and its response, over `wasi:http`.

use url::{Position, Url};
use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    ErrorCode, Fields, IncomingResponse, Method, OutgoingBody, OutgoingRequest, Scheme, http_error_code,
};
use wasip2::io::streams::StreamError;

use super::{Request, Response, origin};
use crate::{Failure, Result};

/// The most that `blocking-write-and-flush` takes at once.
const WRITE_CHUNK: usize = 4096;
const READ_CHUNK: u64 = 64 << 10;

pub(super) fn exchange(request: &Request) -> Result<Response> {
    let failed = |code| describe(&request.url, code);
    let outgoing = head(request)?;
    let body = outgoing.body().expect("the body is taken once");
    // The request starts first, or a body larger than the host's buffer would wait for ever.
    let pending = outgoing_handler::handle(outgoing, None).map_err(failed)?;
    // If this breaks off, the response says why: a refusal, or a server that answered early.
    let _ = write_body(body, &request.body);
    pending.subscribe().block();
    let incoming = pending.get().and_then(Result::ok).expect("the response is ready and taken once");
    let incoming = incoming.map_err(failed)?;

    let headers = incoming.headers().entries().into_iter();
    Ok(Response {
        status: incoming.status(),
        url: request.url.clone(),
        headers: headers.map(|(name, value)| (name, String::from_utf8_lossy(&value).into())).collect(),
        body: read_body(&incoming, request)?,
    })
}

fn head(request: &Request) -> Result<OutgoingRequest> {
    let invalid = |part: &str| Failure::new("invalid_request", format!("the request's {part} is not allowed"));
    let headers = Fields::new();
    let set =
        |name: &str, value: &str| headers.set(name, &[value.into()]).map_err(|_| invalid(&format!("header `{name}`")));
    for (name, value) in &request.headers {
        set(name, value)?;
    }
    if !request.body.is_empty() || matches!(request.method.as_str(), "POST" | "PUT" | "PATCH") {
        set("content-length", &request.body.len().to_string())?;
    }

    let url = &request.url;
    let scheme = if url.scheme() == "https" { Scheme::Https } else { Scheme::Http };
    let head = OutgoingRequest::new(headers);
    head.set_method(&method(&request.method)).map_err(|()| invalid("method"))?;
    head.set_scheme(Some(&scheme)).map_err(|()| invalid("scheme"))?;
    head.set_authority(Some(url.authority())).map_err(|()| invalid("host"))?;
    head.set_path_with_query(Some(&url[Position::BeforePath..Position::AfterQuery])).map_err(|()| invalid("path"))?;
    Ok(head)
}

fn method(name: &str) -> Method {
    match name {
        "GET" => Method::Get,
        "HEAD" => Method::Head,
        "POST" => Method::Post,
        "PUT" => Method::Put,
        "PATCH" => Method::Patch,
        "DELETE" => Method::Delete,
        "OPTIONS" => Method::Options,
        other => Method::Other(other.to_owned()),
    }
}

fn write_body(body: OutgoingBody, bytes: &[u8]) -> Option<()> {
    if !bytes.is_empty() {
        let stream = body.write().ok()?;
        for chunk in bytes.chunks(WRITE_CHUNK) {
            stream.blocking_write_and_flush(chunk).ok()?;
        }
    }
    OutgoingBody::finish(body, None).ok()
}

fn read_body(response: &IncomingResponse, request: &Request) -> Result<Vec<u8>> {
    let body = response.consume().expect("the body is taken once");
    let stream = body.stream().expect("the stream is taken once");
    let mut bytes = Vec::new();
    loop {
        match stream.blocking_read(READ_CHUNK) {
            Ok(chunk) if bytes.len() + chunk.len() > request.max_body => {
                let message = format!("{} sent more than {} bytes", origin(&request.url), request.max_body);
                return Err(Failure::new("too_large", message));
            }
            Ok(chunk) => bytes.extend_from_slice(&chunk),
            Err(StreamError::Closed) => return Ok(bytes),
            Err(StreamError::LastOperationFailed(error)) => {
                let code =
                    http_error_code(&error).unwrap_or_else(|| ErrorCode::InternalError(Some(error.to_debug_string())));
                return Err(describe(&request.url, code));
            }
        }
    }
}

fn describe(url: &Url, error: ErrorCode) -> Failure {
    use ErrorCode::*;
    let (code, reason) = match error {
        HttpRequestDenied => ("denied", "this tool has not been allowed to make it".into()),
        DestinationIpProhibited => ("denied", "this tool may not reach that address".into()),
        HttpResponseBodySize(_) => ("too_large", "the response is over the host's limit".into()),
        DnsError(_) | DnsTimeout | DestinationNotFound => ("network", "the name did not resolve".into()),
        ConnectionRefused => ("network", "the connection was refused".into()),
        ConnectionTerminated | HttpResponseIncomplete => ("network", "the connection ended early".into()),
        ConnectionTimeout | ConnectionReadTimeout | ConnectionWriteTimeout | HttpResponseTimeout => {
            ("network", "it timed out".into())
        }
        TlsCertificateError => ("network", "the server's certificate is not trusted".into()),
        InternalError(Some(reason)) => ("network", reason),
        other => ("network", format!("{other:?}")),
    };
    Failure::new(code, format!("the request to {} failed: {reason}", origin(url)))
}
