//! The files that `console/` builds, and the policies that a browser holds them to.

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::Response;
use axum::routing::get;

const HTML: &str = "text/html; charset=utf-8";

/// No inline script, no markup from strings, and no frame around it.
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; \
    frame-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/// A card inherits this from the frame around it. Only an embedder's `frame-src` can keep a frame
/// from navigating itself, and that is why there are two.
const FRAME_POLICY: &str = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; \
    style-src 'unsafe-inline'; img-src data:; media-src data:; font-src data:; frame-src 'none'; form-action 'none'; \
    base-uri 'none'; webrtc 'block'; frame-ancestors 'self'";

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let file = |kind: &'static str, bytes: &'static [u8]| get(async move || ([(CONTENT_TYPE, kind)], bytes));
    let frame = async || {
        let headers = [
            ("content-type", HTML),
            ("content-security-policy", FRAME_POLICY),
            // Where it is known, this also stops what no content policy does: WebRTC and early connections.
            ("connection-allowlist", "()"),
        ];
        (headers, include_bytes!("built/frame.html").as_slice())
    };
    Router::new()
        .route("/", file(HTML, include_bytes!("built/index.html")))
        .route("/page.js", file("text/javascript; charset=utf-8", include_bytes!("built/page.js")))
        .route("/page.css", file("text/css; charset=utf-8", include_bytes!("built/page.css")))
        .route("/frame", get(frame))
}

pub async fn protect(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.entry(CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(PAGE_POLICY));
    for (name, value) in [
        ("cache-control", "no-store"),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
        ("x-dns-prefetch-control", "off"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}
