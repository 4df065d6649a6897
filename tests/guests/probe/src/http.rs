//! One request over bare `wasi:http`, with nothing tidied up on the way.

use serde_json::{Value, json};
use wasip2::http::outgoing_handler::handle;
use wasip2::http::types::{Fields, Method, OutgoingBody, OutgoingRequest, Scheme};
use wasip2::io::streams::StreamError;

/// Takes `{url, method, headers, body}`, and answers `{status, headers, body}` or `"error: …"`.
/// With `"reversed"`, the body comes back backwards, which shows what the tool itself was given.
pub fn send(spec: &Value) -> Value {
    exchange(spec).unwrap_or_else(|error| format!("error: {error}").into())
}

fn exchange(spec: &Value) -> Result<Value, String> {
    let (scheme, rest) = spec["url"].as_str().unwrap().split_once("://").unwrap();
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let headers = spec["headers"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.clone(), value.as_str().unwrap().into()));
    let request =
        OutgoingRequest::new(Fields::from_list(&headers.collect::<Vec<_>>()).map_err(|error| error.to_string())?);
    request.set_method(&Method::Other(spec["method"].as_str().unwrap_or("GET").into())).unwrap();
    request.set_scheme(Some(&if scheme == "https" { Scheme::Https } else { Scheme::Http })).unwrap();
    request.set_authority(Some(authority)).map_err(|()| "bad authority")?;
    request.set_path_with_query(Some(path)).unwrap();
    let body = request.body().unwrap();
    let pending = handle(request, None).map_err(|error| error.to_string())?;
    let stream = body.write().unwrap();
    for chunk in spec["body"].as_str().unwrap_or_default().as_bytes().chunks(4096) {
        let _ = stream.blocking_write_and_flush(chunk);
    }
    drop(stream);
    let _ = OutgoingBody::finish(body, None);

    pending.subscribe().block();
    let response = pending.get().unwrap().unwrap().map_err(|error| error.to_string())?;
    let incoming = response.consume().unwrap();
    let (stream, mut bytes) = (incoming.stream().unwrap(), Vec::new());
    loop {
        match stream.blocking_read(1 << 16) {
            Ok(chunk) => bytes.extend(chunk),
            Err(StreamError::Closed) => break,
            Err(StreamError::LastOperationFailed(_)) => return Err("the body broke off".into()),
        }
    }
    let mut headers: Vec<u8> = response
        .headers()
        .entries()
        .into_iter()
        .flat_map(|(name, value)| [name.as_bytes(), b": ", &value, b"\n"].concat())
        .collect();
    if spec["reversed"] == true {
        bytes.reverse();
        headers.reverse();
    }
    Ok(
        json!({ "status": response.status(), "headers": String::from_utf8_lossy(&headers), "body": String::from_utf8_lossy(&bytes) }),
    )
}
