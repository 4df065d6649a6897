//! Many clients over HTTP, each with one connection and one call at a time.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use test_artifacts::component;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::Setup;
use crate::calls::GREETING;
use crate::hosts::{Arena, params, resident_mib, wassette_params};
use crate::measure::{medians, timed};
use crate::report::print_row;

struct Target {
    child: Child,
    address: String,
    request: Arc<[u8]>,
}

impl Target {
    fn start(command: impl FnOnce(&str) -> Option<Command>, params: &str) -> Option<Self> {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let child = command(&address)?
            .env("TOOLCELL_TOKEN", "bench")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut params: Value = serde_json::from_str(params).unwrap();
        params["_meta"] = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
        let body = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }).to_string();
        let request = format!(
            "POST /mcp HTTP/1.1\r\nhost: {address}\r\nauthorization: Bearer bench\r\ncontent-type: application/json\r\n\
             accept: application/json, text/event-stream\r\nmcp-protocol-version: 2026-07-28\r\nmcp-method: tools/call\r\n\
             mcp-name: {}\r\ncontent-length: {}\r\n\r\n{body}",
            params["name"].as_str().unwrap(),
            body.len()
        );
        let (target, started) = (Self { child, address, request: request.into_bytes().into() }, Instant::now());
        while target.drive(1, 1).is_err() {
            assert!(
                started.elapsed() < Duration::from_secs(60),
                "the server did not come up: {:?}",
                target.drive(1, 1)
            );
            std::thread::sleep(Duration::from_millis(100));
        }
        Some(target)
    }

    /// Makes `calls` calls in all. Any wrong answer is an error.
    fn drive(&self, clients: usize, calls: isize) -> std::io::Result<()> {
        let left = Arc::new(AtomicIsize::new(calls));
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let all: JoinSet<_> =
                (0..clients).map(|_| client(self.address.clone(), self.request.clone(), left.clone())).collect();
            all.join_all().await.into_iter().collect()
        })
    }
}

async fn client(address: String, request: Arc<[u8]>, left: Arc<AtomicIsize>) -> std::io::Result<()> {
    let (mut stream, mut response) = (TcpStream::connect(address).await?, Vec::with_capacity(4096));
    stream.set_nodelay(true)?;
    while left.fetch_sub(1, Ordering::Relaxed) > 0 {
        stream.write_all(&request).await?;
        response.clear();
        // A body is one JSON object, or chunks of events.
        while !response.ends_with(b"}") && !response.ends_with(b"\r\n0\r\n\r\n") {
            if stream.read_buf(&mut response).await? == 0 {
                return Err(std::io::ErrorKind::UnexpectedEof.into());
            }
        }
        let text = String::from_utf8_lossy(&response);
        if !text.contains(GREETING) {
            return Err(std::io::Error::other(text));
        }
    }
    Ok(())
}

impl Drop for Target {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn load(setup: &Setup) {
    let (arena, input) = (Arena::new(setup, &component("greet")), json!({ "name": "world" }));
    let ours = Target::start(|address| Some(arena.toolcell(&["serve", "--http", address])), &params(&input)).unwrap();
    // Its default is an event stream; toolcell answers these calls as plain JSON.
    let theirs = Target::start(
        |address| arena.wassette(&["serve", "--streamable-http", "--json-response=true", "--bind-address", address]),
        &wassette_params(&input),
    );
    for clients in [1, 16, 256] {
        const CALLS: isize = 4000;
        let mut contenders: Vec<_> = [&ours]
            .into_iter()
            .chain(&theirs)
            .map(|target| Box::new(move || timed(|| target.drive(clients, CALLS).unwrap()).0) as _)
            .collect();
        let rates: Vec<f64> =
            medians(3, &mut contenders).iter().map(|time| CALLS as f64 / time.as_secs_f64()).collect();
        let peer = rates.get(1).map(|peer| ("Wassette", format!("{peer:.0}/s"), rates[0] / peer));
        print_row(&format!("`greet` over HTTP, {clients} at once"), &format!("{:.0}/s", rates[0]), peer);
    }
    let resident = [(); 5].map(|()| ours.drive(16, 25_000).map(|()| resident_mib(&ours.child).to_string()).unwrap());
    print_row("resident MiB, every 25,000 calls", &resident.join(", "), None);
}
