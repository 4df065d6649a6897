//! Captures a guest's standard output and error. Writing never fails or waits, whatever is kept.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

const WRITE_PERMIT: usize = 64 << 10;

/// What a tool printed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Logs {
    pub stdout: String,
    pub stderr: String,
    /// It printed more than was kept.
    pub truncated: bool,
}

impl Logs {
    /// A panic's message comes last, so a trap's error quotes this much of the end of standard error.
    pub const LAST_WORDS_BYTES: usize = 2048;
}

#[derive(Default)]
struct Captured {
    streams: [Vec<u8>; 2],
    last_words: Vec<u8>,
    limit: usize,
    truncated: bool,
}

#[derive(Clone, Default)]
pub struct Capture {
    captured: Arc<Mutex<Captured>>,
    is_stderr: bool,
}

impl Capture {
    pub fn stderr(&self) -> Self {
        Self { is_stderr: true, ..self.clone() }
    }

    /// The limit is on both streams together.
    pub fn set_limit(&self, bytes: usize) {
        self.captured.lock().limit = bytes;
    }

    pub fn last_words(&self) -> String {
        let captured = self.captured.lock();
        let text = String::from_utf8_lossy(&captured.last_words);
        // Rust's hint does not apply: a tool gets no such variable.
        text.lines().filter(|line| !line.contains("RUST_BACKTRACE")).collect::<Vec<_>>().join("\n").trim().into()
    }

    pub fn take_logs(&self) -> Logs {
        let captured = std::mem::take(&mut *self.captured.lock());
        let [stdout, stderr] = captured.streams.each_ref().map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Logs { stdout, stderr, truncated: captured.truncated }
    }
}

impl IsTerminal for Capture {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Capture {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3 uses this, and it is not linked.
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

impl OutputStream for Capture {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let captured = &mut *self.captured.lock();
        let room = captured.limit.saturating_sub(captured.streams.iter().map(Vec::len).sum());
        captured.truncated |= bytes.len() > room;
        captured.streams[usize::from(self.is_stderr)].extend_from_slice(&bytes[..bytes.len().min(room)]);
        if self.is_stderr {
            captured.last_words.extend_from_slice(&bytes[bytes.len().saturating_sub(Logs::LAST_WORDS_BYTES)..]);
            captured.last_words.drain(..captured.last_words.len().saturating_sub(Logs::LAST_WORDS_BYTES));
        }
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(WRITE_PERMIT)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Capture {
    async fn ready(&mut self) {}
}
