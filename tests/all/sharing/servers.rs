//! A real registry and scripted web servers, all on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use tempfile::TempDir;

use crate::support::eventually;

pub const LOGIN: &str = "tester:open-sesame";
/// The same, as the registry stores it.
const PASSWORD_FILE: &str = "tester:$2b$04$lRN6SqZW/BD0KOyA7Qp4PeNHg07fHTjtGCy0w7GkxG4QWizUUWaeS\n";

pub struct Registry {
    /// `127.0.0.1:PORT`
    pub host: String,
    pub dir: TempDir,
    child: Child,
}

impl Registry {
    pub fn start(wants_login: bool) -> Self {
        let dir = TempDir::new().unwrap();
        let mut config = String::from("version: 0.1\nhttp: { addr: '127.0.0.1:0' }\n");
        config += &format!("storage: {{ filesystem: {{ rootdirectory: {:?} }} }}\n", dir.path());
        if wants_login {
            config += "auth: { htpasswd: { realm: test, path: passwords } }\n";
        }
        fs::write(dir.path().join("passwords"), PASSWORD_FILE).unwrap();
        fs::write(dir.path().join("config.yml"), config).unwrap();
        let log = dir.path().join("log");
        let child = Command::new("docker-registry")
            .args(["serve", "config.yml"])
            .current_dir(&dir)
            .stdout(Stdio::null())
            .stderr(fs::File::create(&log).unwrap())
            .spawn()
            .expect("docker-registry, from Debian's package of that name");
        let mut registry = Self { host: String::new(), dir, child };
        eventually("the registry listens", || {
            let log = fs::read_to_string(&log).unwrap();
            assert!(registry.child.try_wait().unwrap().is_none(), "{log}");
            let host = log.split_once("listening on ").and_then(|(_, rest)| rest.split_once('"'));
            host.map(|(host, _)| registry.host = host.into()).is_some()
        });
        registry
    }

    pub fn at(&self, name: &str) -> String {
        format!("oci://{}/team/{name}", self.host)
    }

    /// Where it stores a manifest or blob.
    pub fn blob(&self, digest: &str) -> std::path::PathBuf {
        let hex = digest.rsplit(':').next().unwrap().trim();
        self.dir.path().join(format!("docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Answers each request with the bytes that a function makes of it.
pub struct Scripted {
    pub host: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Scripted {
    pub fn start(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { host: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = server.requests.clone();
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (mut reader, mut request) = (BufReader::new(&socket), String::new());
                // A TLS handshake starts with no letter.
                if !reader.fill_buf().is_ok_and(|start| start.first().is_some_and(u8::is_ascii_uppercase)) {
                    continue;
                }
                while !request.ends_with("\r\n\r\n") && reader.read_line(&mut request).unwrap() > 0 {}
                let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                reader.take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
                requests.lock().unwrap().push(request.clone());
                let _ = (&socket).write_all(&answer(&request));
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    /// All that it was sent.
    pub fn heard(&self) -> String {
        self.requests.lock().unwrap().concat()
    }
}

pub fn response(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head =
        format!("HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {}\r\n\r\n", body.as_ref().len());
    [head.as_bytes(), body.as_ref()].concat()
}
