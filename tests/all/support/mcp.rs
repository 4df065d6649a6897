//! A plain MCP client on stdio, for what the official ones hide.

use std::io::{BufRead, BufReader, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::{BINARY, Fixture};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Era {
    Legacy,
    Modern,
}

pub const ERAS: [Era; 2] = [Era::Legacy, Era::Modern];

pub struct Client {
    pub child: Child,
    era: Era,
    capabilities: Value,
    incoming: Receiver<Value>,
    /// Received, and not yet asked for.
    pub unread: Vec<Value>,
    last_id: u64,
}

impl Fixture {
    pub fn serve(&self) -> Client {
        self.serve_as(Era::Legacy, json!({}))
    }

    pub fn serve_as(&self, era: Era, capabilities: Value) -> Client {
        let mut child = self.program(BINARY).arg("serve").spawn().unwrap();
        // As some clients do.
        drop(child.stderr.take());
        let (stdout, (sender, incoming)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let mut client =
            Client { child, era, capabilities: capabilities.clone(), incoming, unread: Vec::new(), last_id: 0 };
        if era == Era::Legacy {
            let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": { "name": "test", "version": "1" } });
            assert_eq!(client.request("initialize", hello)["result"]["protocolVersion"], "2025-11-25");
            client.send(json!({ "method": "notifications/initialized" }));
        }
        client
    }
}

impl Client {
    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_line(&message.to_string());
    }

    pub fn send_line(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// Sends a request, and returns its id.
    pub fn begin(&mut self, method: &str, mut params: Value) -> u64 {
        if self.era == Era::Modern {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = self.capabilities.clone();
        }
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    #[track_caller]
    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(position) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(position);
            }
            let message = self.incoming.recv_timeout(Duration::from_secs(120));
            self.unread.push(message.unwrap_or_else(|error| panic!("{error}, having got only {:#?}", self.unread)));
        }
    }

    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    pub fn message(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.response(id)
    }

    pub fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }

    pub fn names(&mut self) -> Vec<String> {
        self.tools().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
    }

    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": name, "arguments": arguments }))["result"].take()
    }

    #[track_caller]
    pub fn steps(&mut self, steps: Value) -> Value {
        self.call("probe", json!({ "steps": steps }))
    }

    /// Starts the probe, and returns once it has reached a `["progress", 1]` step.
    pub fn begin_until_progress(&mut self, name: &str, steps: Value) -> u64 {
        let token = self.last_id + 1;
        let id = self.begin(
            "tools/call",
            json!({ "name": name, "arguments": { "steps": steps }, "_meta": { "progressToken": token } }),
        );
        self.wait_for(|message| message["params"]["progressToken"] == token);
        id
    }

    pub fn cancel(&mut self, id: u64) {
        self.send(json!({ "method": "notifications/cancelled", "params": { "requestId": id } }));
    }

    pub fn subscribe(&mut self) {
        if self.era == Era::Modern {
            self.begin("subscriptions/listen", json!({ "notifications": { "toolsListChanged": true } }));
            self.message("notifications/subscriptions/acknowledged");
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[track_caller]
pub fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result:#}"))
}

/// The probe's answers, from a result that must be a success.
#[track_caller]
pub fn answers(result: &Value) -> Value {
    assert_eq!(result["isError"], false, "{result:#}");
    serde_json::from_str(text(result)).unwrap()
}

#[track_caller]
pub fn assert_error(result: &Value, kind: &str, saying: &str) {
    let is_expected = result["isError"] == true
        && text(result).starts_with(&format!("Error ({kind}"))
        && text(result).contains(saying);
    assert!(is_expected, "expected {kind} with {saying:?}: {result:#}");
}
