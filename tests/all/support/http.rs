//! `toolcell serve --http`, and requests to it written out by hand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value, json};

use super::{BINARY, Fixture, eventually};

pub const TOKEN: &str = "test-token";

pub struct Server {
    pub child: Child,
    pub address: String,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub head: String,
    /// The body's JSON, or that of its last event.
    pub body: Value,
}

impl Fixture {
    pub fn serve_http_unready(&self, flags: &[&str]) -> Server {
        let mut child = self
            .program(BINARY)
            .args(["serve", "--http", "0"])
            .args(flags)
            .env("TOOLCELL_TOKEN", TOKEN)
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let first = lines.next().unwrap().unwrap();
        std::thread::spawn(move || lines.count());
        let address = first
            .strip_prefix("Serving MCP at http://")
            .and_then(|rest| rest.strip_suffix("/mcp"))
            .expect(&first)
            .into();
        Server { child, address }
    }

    pub fn serve_http(&self) -> Server {
        let server = self.serve_http_unready(&[]);
        eventually("the server was ready", || server.send("GET /health", &[], "").status == 200);
        server
    }
}

impl Server {
    /// `headers` replace the usual ones, and an empty value leaves one out.
    pub fn begin(&self, line: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let (authorization, length) = (format!("Bearer {TOKEN}"), body.len().to_string());
        let usual = [
            ("host", self.address.as_str()),
            ("authorization", &authorization),
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
            ("content-length", &length),
        ];
        let all = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name)).chain(headers);
        let head: String =
            all.filter(|(_, value)| !value.is_empty()).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = TcpStream::connect(&self.address).unwrap();
        // With HTTP/1.0 the body is not chunked, and ends with the connection. It may be refused unread.
        let _ = stream.write_all(format!("{line} HTTP/1.0\r\n{head}\r\n{body}").as_bytes());
        stream
    }

    pub fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        reply(self.begin(line, headers, body))
    }

    /// Begins a `tools/call` of the era without sessions, from a client that has elicitation.
    pub fn begin_call(&self, mut params: Value) -> TcpStream {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({ "elicitation": {} });
        let headers = [
            ("mcp-protocol-version", "2026-07-28"),
            ("mcp-method", "tools/call"),
            ("mcp-name", params["name"].as_str().unwrap()),
        ];
        self.begin(
            "POST /mcp",
            &headers,
            &json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }).to_string(),
        )
    }

    pub fn call(&self, params: Value) -> Value {
        reply(self.begin_call(params)).body["result"].take()
    }

    pub fn open_session(&self) -> String {
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
        let head = self
            .send(
                "POST /mcp",
                &[],
                &json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello }).to_string(),
            )
            .head;
        let session = head.lines().find_map(|line| line.strip_prefix("mcp-session-id: ")).unwrap().to_owned();
        self.send(
            "POST /mcp",
            &[("mcp-session-id", &session)],
            r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
        );
        session
    }

    pub fn begin_in_session(&self, session: &str, params: Value) -> TcpStream {
        let request = json!({ "jsonrpc": "2.0", "id": fastrand::u32(1..), "method": "tools/call", "params": params });
        self.begin(
            "POST /mcp",
            &[("mcp-session-id", session), ("mcp-protocol-version", "2025-11-25")],
            &request.to_string(),
        )
    }
}

pub fn reply(mut stream: TcpStream) -> Reply {
    let mut bytes = Vec::new();
    let _ = stream.read_to_end(&mut bytes);
    let text = String::from_utf8(bytes).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap_or_else(|| panic!("no response: {text:?}"));
    let json = body.lines().rev().find_map(|line| line.strip_prefix("data: ")).unwrap_or(body);
    Reply {
        status: head[9..12].parse().unwrap(),
        head: head.into(),
        body: serde_json::from_str(json).unwrap_or_default(),
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
