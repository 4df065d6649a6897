//! Accepts connections, and closes those that stall. Opening one takes no token.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::serve::Listener;
use futures_util::{StreamExt, stream};
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

/// More wait in the system's queue.
const MAX_CONNECTIONS: u32 = 8192;
/// For a request's headers, and between two parts of its body. It also ends an idle connection, so it
/// is longer than clients keep one in their pools.
const LONGEST_SILENCE: Duration = Duration::from_secs(120);

/// Serves until `stop` is cancelled, and then until the requests under way have been answered.
pub async fn serve(listener: TcpListener, router: Router, stop: CancellationToken) {
    serve_with(listener, router, stop, LONGEST_SILENCE).await;
}

async fn serve_with(mut listener: TcpListener, router: Router, stop: CancellationToken, patience: Duration) {
    let room = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
    let mut next = async || (room.clone().acquire_owned().await, Listener::accept(&mut listener).await.0);
    while let Some((place, socket)) = stop.run_until_cancelled(next()).await {
        let connection = converse(socket, router.clone(), stop.clone(), patience);
        tokio::spawn(async move {
            connection.await;
            drop(place);
        });
    }
    drop(listener);
    let _ = room.acquire_many(MAX_CONNECTIONS).await;
}

async fn converse(socket: TcpStream, router: Router, stop: CancellationToken, patience: Duration) {
    let _ = socket.set_nodelay(true);
    let (routes, was_used) = (TowerToHyperService::new(router), AtomicBool::new(false));
    let service = service_fn(|request: Request<Incoming>| {
        was_used.store(true, Relaxed);
        routes.call(request.map(|body| impatient(body, patience)))
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(patience);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(socket), service));
    // hyper would wait for the first request of a connection that has not sent one.
    if stop.run_until_cancelled(connection.as_mut()).await.is_none() && was_used.load(Relaxed) {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

fn impatient(body: Incoming, patience: Duration) -> Body {
    let parts = stream::unfold(Body::new(body).into_data_stream(), move |mut parts| async move {
        let part = match tokio::time::timeout(patience, parts.next()).await {
            Ok(part) => part?.map_err(io::Error::other),
            Err(_) => Err(io::ErrorKind::TimedOut.into()),
        };
        Some((part, parts))
    });
    Body::from_stream(parts.fuse())
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn a_whole_request_is_answered_and_a_stalled_one_is_closed() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (address, router) = (listener.local_addr().unwrap(), Router::new().fallback(async |body: String| body));
        tokio::spawn(serve_with(listener, router, CancellationToken::new(), Duration::from_millis(300)));
        let whole = "POST / HTTP/1.1\r\nhost: a\r\ncontent-length: 4\r\n\r\necho";
        for (length, status) in [(whole.len(), "HTTP/1.1 200"), (whole.len() - 1, "HTTP/1.1 400"), (20, ""), (0, "")] {
            let (mut socket, mut response) = (TcpStream::connect(address).await.unwrap(), String::new());
            socket.write_all(&whole.as_bytes()[..length]).await.unwrap();
            socket.read_to_string(&mut response).await.unwrap();
            assert_eq!(&response[..response.len().min(12)], status, "{length}");
        }
    }
}
