//! The forms that the API's answers take.

use std::convert::Infallible;

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tokio::sync::mpsc::{Sender, channel};
use tokio_util::sync::CancellationToken;

use crate::serve::http::gate::refusal;
use crate::{CallError, Error, ErrorKind};

const MAX_UNSENT_LINES: usize = 16;

pub type Reply<T = Json<Value>> = Result<T, Refused>;

pub struct Refused(StatusCode, String);

impl Refused {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self(status, message.to_string())
    }
}

impl From<Error> for Refused {
    fn from(error: Error) -> Self {
        let is_ours = matches!(error, Error::Io { .. });
        Self::new(if is_ours { StatusCode::INTERNAL_SERVER_ERROR } else { StatusCode::BAD_REQUEST }, error)
    }
}

impl From<CallError> for Refused {
    fn from(CallError { kind, message, .. }: CallError) -> Self {
        Self(if kind == ErrorKind::UnknownTool { StatusCode::NOT_FOUND } else { StatusCode::BAD_REQUEST }, message)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        refusal(self.0, &self.1)
    }
}

/// A response with a line of JSON for each value sent. `ended` is cancelled when its reader leaves.
pub fn lines(ended: CancellationToken) -> (Sender<Value>, Response) {
    let (sender, receiver) = channel::<Value>(MAX_UNSENT_LINES);
    let lines = futures_util::stream::unfold((receiver, ended.drop_guard()), |mut state| async {
        let line = format!("{}\n", state.0.recv().await?);
        Some((Ok::<_, Infallible>(line), state))
    });
    (sender, ([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response())
}
