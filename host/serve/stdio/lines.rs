//! One message to a line. Unlike rmcp's own transport, this answers a request that it cannot read, and
//! takes no more from a client that does not read its answers.

use std::collections::HashSet;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Once};

use bytes::Bytes;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

use crate::base::notices::Notices;
use crate::serve::MAX_MESSAGE_BYTES;
use crate::serve::mcp::null_arguments;

const MAX_UNSENT_BYTES: usize = 32 << 20;
/// Of each end of a line that is too long, where its id stands.
const END_BYTES: usize = 1024;
const BUFFER_BYTES: usize = 64 << 10;

/// A message, or else the reply to its line, if that has an id to reply to.
type Parsed = Result<ClientJsonRpcMessage, Option<Box<ServerJsonRpcMessage>>>;

pub struct Lines {
    input: BufReader<Pin<Box<dyn AsyncRead + Send>>>,
    line: Vec<u8>,
    is_cut: bool,
    /// The ids of the requests that wait for their reply.
    under_way: HashSet<RequestId>,
    warning: Once,
    notices: Notices,
    input_ended: CancellationToken,
    output: Arc<Output>,
}

struct Output {
    /// With what is left of a line whose sender gave up.
    stream: Mutex<(Pin<Box<dyn AsyncWrite + Send>>, Bytes)>,
    unsent_bytes: watch::Sender<usize>,
    broken: CancellationToken,
}

/// Counts a line until it is sent, or given up on.
struct Unsent(Arc<Output>, usize);

impl Drop for Unsent {
    fn drop(&mut self) {
        self.0.unsent_bytes.send_modify(|bytes| *bytes -= self.1);
    }
}

/// serde skips the other fields without a limit on their depth, and without decoding them.
#[derive(Deserialize)]
struct Envelope {
    id: RequestId,
    method: Option<IgnoredAny>,
}

impl Lines {
    pub fn new(
        input: Pin<Box<dyn AsyncRead + Send>>,
        output: Pin<Box<dyn AsyncWrite + Send>>,
        input_ended: CancellationToken,
        broken: CancellationToken,
        notices: Notices,
    ) -> Self {
        let output = Output { stream: Mutex::new((output, Bytes::new())), unsent_bytes: watch::Sender::new(0), broken };
        let input = BufReader::with_capacity(BUFFER_BYTES, input);
        Self {
            input,
            line: Vec::new(),
            is_cut: false,
            under_way: HashSet::new(),
            warning: Once::new(),
            notices,
            input_ended,
            output: Arc::new(output),
        }
    }

    /// Nothing is lost if this is dropped midway.
    async fn read_line(&mut self) -> Option<()> {
        if *self.output.unsent_bytes.borrow() > MAX_UNSENT_BYTES {
            self.output.unsent_bytes.subscribe().wait_for(|bytes| *bytes <= MAX_UNSENT_BYTES).await.ok()?;
        }
        while !self.line.ends_with(b"\n") {
            if self.line.len() > MAX_MESSAGE_BYTES {
                self.line.drain(END_BYTES..self.line.len() - END_BYTES);
                self.is_cut = true;
            }
            let room = MAX_MESSAGE_BYTES + 1 - self.line.len();
            (&mut self.input)
                .take(room as u64)
                .read_until(b'\n', &mut self.line)
                .await
                .ok()
                .filter(|count| *count > 0)?;
        }
        Some(())
    }

    fn take_message(&mut self) -> Parsed {
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        let message = if std::mem::take(&mut self.is_cut) {
            let cause = format!("the message is over {} MiB; put the data in a file", MAX_MESSAGE_BYTES >> 20);
            let error = ErrorData::invalid_request(cause, None);
            Err(id_at_either_end(line).map(|id| ServerJsonRpcMessage::error(error, Some(id)).into()))
        } else {
            let mended = null_arguments::dropped_from(line);
            serde_json::from_slice(mended.as_deref().unwrap_or(line)).or_else(|error| unreadable(line, &error))
        };
        self.line.clear();
        self.line.shrink_to(BUFFER_BYTES);
        message.and_then(|message| self.unless_id_is_in_use(message))
    }

    /// rmcp would run both requests, and reply to one.
    fn unless_id_is_in_use(&mut self, message: ClientJsonRpcMessage) -> Parsed {
        match &message {
            JsonRpcMessage::Request(request) if !self.under_way.insert(request.id.clone()) => {
                let error = ErrorData::invalid_request("a request with this id is still under way; use a new id", None);
                return Err(Some(ServerJsonRpcMessage::error(error, Some(request.id.clone())).into()));
            }
            // A cancelled request gets no reply.
            JsonRpcMessage::Notification(note) => {
                if let ClientNotification::CancelledNotification(cancelled) = &note.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.under_way.remove(id);
                }
            }
            _ => {}
        }
        Ok(message)
    }

    fn write(&self, message: &ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + use<> {
        let mut line = serde_json::to_vec(message).expect("a message is plain data");
        line.push(b'\n');
        self.output.unsent_bytes.send_modify(|bytes| *bytes += line.len());
        let unsent = Unsent(self.output.clone(), line.len());
        async move { unsent.0.write(line.into()).await.inspect_err(|_| unsent.0.broken.cancel()) }
    }
}

/// A request gets an error, and a response to one of ours becomes one.
fn unreadable(line: &[u8], cause: &serde_json::Error) -> Parsed {
    let Envelope { id, method } = serde_json::from_slice(line).map_err(|_| None)?;
    let error = if cause.is_data() {
        ErrorData::invalid_request("the message does not have the fields that MCP gives it", None)
    } else {
        ErrorData::parse_error(format!("the message cannot be read: {cause}"), None)
    };
    match method {
        Some(_) => Err(Some(ServerJsonRpcMessage::error(error, Some(id)).into())),
        None => Ok(ClientJsonRpcMessage::error(error, Some(id))),
    }
}

fn id_at_either_end(line: &[u8]) -> Option<RequestId> {
    let [start, end] = [&line[..END_BYTES], &line[line.len() - END_BYTES..]].map(String::from_utf8_lossy);
    let before_params = start.split_once(r#""params""#).map(|(fields, _)| format!(r#"{fields}"":0}}"#));
    let after_params = end.rsplit_once(r#""id""#).map(|(_, rest)| format!(r#"{{"id"{rest}"#));
    let mut candidates = before_params.into_iter().chain(after_params);
    candidates.find_map(|fields| serde_json::from_str(&fields).ok().map(|Envelope { id, .. }| id))
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let replied_to = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        if let Some(id) = replied_to {
            self.under_way.remove(id);
        }
        self.write(&message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.read_line().await.is_some() {
            match self.take_message() {
                Ok(message) => return Some(message),
                Err(Some(reply)) => {
                    tokio::spawn(self.write(&reply));
                }
                Err(None) => self
                    .warning
                    .call_once(|| self.notices.tell("toolcell: lines that are no JSON-RPC messages are ignored")),
            }
        }
        self.input_ended.cancel();
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        // A client that has stopped reading must not keep the server from ending.
        tokio::time::timeout(std::time::Duration::from_secs(1), self.output.write(Bytes::new())).await?
    }
}

impl Output {
    async fn write(&self, line: Bytes) -> io::Result<()> {
        let (stream, rest) = &mut *self.stream.lock().await;
        stream.write_all_buf(rest).await?;
        *rest = line;
        stream.write_all_buf(rest).await?;
        *rest = Bytes::new();
        stream.flush().await
    }
}
