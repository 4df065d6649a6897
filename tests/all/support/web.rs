//! HTTP servers on loopback, plain or with TLS, that do as each path says and remember what they got.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use flate2::write::{GzEncoder, ZlibEncoder};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub struct Web {
    /// `127.0.0.1:PORT`
    pub host: String,
    scheme: &'static str,
    /// The certificate to trust, in PEM.
    pub certificate: String,
    seen: Arc<Seen>,
}

#[derive(Default)]
struct Seen {
    requests: Mutex<Vec<String>>,
    connections: AtomicUsize,
    is_open: Mutex<bool>,
}

impl Web {
    pub fn plain() -> Self {
        Self::start(None, String::new())
    }

    pub fn tls() -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into(), "localhost".into()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        let config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![made.cert.der().clone()], key.into())
            .unwrap();
        Self::start(Some(Arc::new(config)), made.cert.pem())
    }

    fn start(tls: Option<Arc<ServerConfig>>, certificate: String) -> Self {
        let (listener, seen) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Seen>::default());
        let web = Self {
            host: listener.local_addr().unwrap().to_string(),
            scheme: if tls.is_some() { "https" } else { "http" },
            certificate,
            seen: seen.clone(),
        };
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                seen.connections.fetch_add(1, Ordering::SeqCst);
                socket.set_nodelay(true).unwrap();
                let (tls, seen) = (tls.clone(), seen.clone());
                thread::spawn(move || match tls {
                    Some(config) => converse(StreamOwned::new(ServerConnection::new(config).unwrap(), socket), &seen),
                    None => converse(socket, &seen),
                });
            }
        });
        web
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}://{}{path}", self.scheme, self.host)
    }

    /// Each request as it arrived, head and body.
    pub fn requests(&self) -> Vec<String> {
        self.seen.requests.lock().unwrap().clone()
    }

    pub fn connections(&self) -> usize {
        self.seen.connections.load(Ordering::SeqCst)
    }

    /// Lets the requests for `/gate` be answered.
    pub fn open_gate(&self) {
        *self.seen.is_open.lock().unwrap() = true;
    }
}

fn converse(stream: impl Read + Write, seen: &Seen) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let mut request = String::new();
        while !request.ends_with("\r\n\r\n") {
            if reader.read_line(&mut request)? == 0 {
                return Ok(());
            }
        }
        let length = header(&request, "content-length").parse().unwrap_or(0);
        reader.by_ref().take(length).read_to_string(&mut request)?;
        seen.requests.lock().unwrap().push(request.clone());
        respond(reader.get_mut(), &request, seen)?;
    }
}

fn header<'a>(request: &'a str, name: &str) -> &'a str {
    request
        .lines()
        .filter_map(|line| line.split_once(": "))
        .find(|(found, _)| found.eq_ignore_ascii_case(name))
        .map_or("", |(_, value)| value)
}

fn respond(out: &mut impl Write, request: &str, seen: &Seen) -> io::Result<()> {
    let target = request.split(' ').nth(1).unwrap();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut whole = |status: u16, headers: &str, body: &[u8]| {
        out.write_all(
            &[format!("HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\n\r\n", body.len()).as_bytes(), body]
                .concat(),
        )?;
        out.flush()
    };
    let gzipped = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).and_then(|()| encoder.finish())
    };
    match path {
        "/echo" => whole(200, &format!("x-echo: {}\r\n", header(request, "authorization")), request.as_bytes()),
        "/echo-gzip" => whole(200, "content-encoding: gzip\r\n", &gzipped(request.as_bytes())?),
        "/echo-unknown-encoding" => whole(200, "content-encoding: zstd\r\n", request.as_bytes()),
        "/two-members" => whole(200, "content-encoding: gzip\r\n", &[gzipped(b"one ")?, gzipped(b"two")?].concat()),
        "/cut-member" => whole(200, "content-encoding: gzip\r\n", &[&gzipped(b"one ")?, &gzipped(b"two")?[..12]].concat()),
        "/deflated" => {
            let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
            whole(200, "content-encoding: deflate\r\n", &encoder.write_all(b"one").and_then(|()| encoder.finish())?)
        }
        "/echo-long" => whole(200, "", (request.to_owned() + &".".repeat(1 << 20)).as_bytes()),
        "/bomb" => whole(200, "content-encoding: gzip\r\n", &gzipped(&vec![0; 8 << 20])?),
        "/redirect" => whole(302, &format!("location: {query}\r\n"), b""),
        "/page" => whole(200, "content-type: text/html\r\n", b"<html><script>x()</script><p>Hello <b>page</b></p></html>"),
        "/flaky" => whole(if seen.requests.lock().unwrap().len() < 3 { 503 } else { 200 }, "", b""),
        "/repos/octo/demo/issues" if header(request, "authorization") == "Bearer sk-live-0123456789" => whole(
            200,
            "content-type: application/json\r\n",
            br#"[{"number":7,"title":"It leaks","state":"open","html_url":"https://example.com/7","labels":[],"comments":0,"user":{"login":"octo"},"created_at":"2027-01-01T00:00:00Z","updated_at":"2027-01-01T00:00:00Z"}]"#,
        ),
        "/repos/octo/demo/issues" => whole(401, "", b"{}"),
        "/gate" => {
            while !*seen.is_open.lock().unwrap() {
                thread::sleep(Duration::from_millis(5));
            }
            whole(200, "", b"")
        }
        "/echo-bytewise" | "/flood" => {
            out.write_all(b"HTTP/1.1 200 X\r\ntransfer-encoding: chunked\r\n\r\n")?;
            let flood = std::iter::repeat_n(&[b'x'; 1 << 16][..], if path == "/flood" { 4096 } else { 0 });
            for chunk in request.as_bytes().chunks(1).chain(flood).chain([&[][..]]) {
                out.write_all(&[format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat())?;
                out.flush()?;
            }
            Ok(())
        }
        _ => whole(200, "", b"fine"),
    }
}
