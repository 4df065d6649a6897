//! An MCP client that adds as little time of its own as it can.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::measure::timed;

#[derive(Clone, Copy)]
pub enum Streams {
    /// As Node starts its children.
    Sockets,
    /// As Python does.
    Pipes,
}

pub struct Session {
    pub child: Child,
    input: File,
    output: BufReader<File>,
    last_id: u64,
}

impl Session {
    pub fn start(mut command: Command, streams: Streams) -> Self {
        let pair = || -> (OwnedFd, OwnedFd) {
            match streams {
                Streams::Sockets => UnixStream::pair().map(|(read, write)| (read.into(), write.into())).unwrap(),
                Streams::Pipes => std::io::pipe().map(|(read, write)| (read.into(), write.into())).unwrap(),
            }
        };
        let ((stdin, input), (output, stdout)) = (pair(), pair());
        let child = command.stdin(stdin).stdout(stdout).stderr(Stdio::null()).spawn().unwrap();
        drop(command);
        let mut session =
            Self { child, input: input.into(), output: BufReader::with_capacity(1 << 16, output.into()), last_id: 0 };
        session.request("initialize", &json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } }).to_string());
        session.input.write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n").unwrap();
        session
    }

    pub fn send(&mut self, method: &str, params: &str) {
        self.last_id += 1;
        let request =
            format!("{{\"jsonrpc\":\"2.0\",\"id\":{},\"method\":\"{method}\",\"params\":{params}}}\n", self.last_id);
        self.input.write_all(request.as_bytes()).unwrap();
    }

    pub fn cancel_last(&mut self) {
        let cancel =
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": self.last_id } });
        self.input.write_all(format!("{cancel}\n").as_bytes()).unwrap();
    }

    /// The time from writing the request to having read the response, and that response unparsed.
    pub fn request(&mut self, method: &str, params: &str) -> (Duration, String) {
        timed(|| {
            self.send(method, params);
            let mut line = String::new();
            while line.is_empty() || line[..line.floor_char_boundary(64)].contains("\"method\"") {
                line.clear();
                assert_ne!(self.output.read_line(&mut line).unwrap(), 0, "the server has gone");
            }
            line
        })
    }

    pub fn tools(&mut self) -> Vec<Value> {
        let listed: Value = serde_json::from_str(&self.request("tools/list", "{}").1).unwrap();
        listed["result"]["tools"].as_array().unwrap().clone()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
