//! `tools/call`.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ProgressNotificationParam};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;
use tokio::sync::mpsc::{Receiver, Sender, channel};

use super::{Server, asking, is_modern, shapes};
use crate::{Asking, Call, ErrorKind, Progress, Step};

/// The `_meta` key under which a caller names its conversation.
const CONVERSATION_KEY: &str = "toolcell/conversation";
/// A client that reads slowly misses reports, rather than have them pile up.
const MAX_UNSENT_REPORTS: usize = 16;

impl Server {
    pub(super) async fn call(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let is_modern = is_modern(&context);
        let (reporter, mut reports) = context.meta.get_progress_token().map(|_| channel(MAX_UNSENT_REPORTS)).unzip();
        // An answer must be for this very call. Only a client without a handshake repeats one.
        let binding = (is_modern && asking::can_ask(&context)).then(|| asking::binding(&request));
        let mut step = match &request.request_state {
            Some(ticket) => {
                let (mut question, answer) = self.shared.questions.take(ticket, &request)?;
                question.resume_with(context.ct.clone(), reporter.map(forward_to));
                match answer {
                    Some(answer) => with_progress(Box::pin(question.answer(answer)), &mut reports, &context).await,
                    None => Step::Ask(question),
                }
            }
            None => {
                let call = self.prepare(request, reporter, &context);
                with_progress(Box::pin(self.shared.project.start(call)), &mut reports, &context).await
            }
        };
        loop {
            step = match (step, binding) {
                (Step::Done(outcome), _) => {
                    return match &outcome.result {
                        Err(error) if error.kind == ErrorKind::UnknownTool => {
                            Err(ErrorData::invalid_params(error.message.clone(), None))
                        }
                        _ => Ok(CallToolResponse::Complete(shapes::result(*outcome, is_modern))),
                    };
                }
                // What a client would show only in part waits in toolcell.
                (Step::Ask(question), _) if question.brief().is_none() => {
                    with_progress(Box::pin(question.answer(None)), &mut reports, &context).await
                }
                (Step::Ask(question), Some(binding)) => {
                    return Ok(CallToolResponse::InputRequired(self.shared.questions.hold(question, binding)));
                }
                (Step::Ask(question), None) => {
                    let answer = if is_modern { None } else { Box::pin(asking::ask_now(&question, &context)).await };
                    with_progress(Box::pin(question.answer(answer)), &mut reports, &context).await
                }
            }
        }
    }

    fn prepare(
        &self,
        request: CallToolRequestParams,
        reporter: Option<Sender<Progress>>,
        context: &RequestContext<RoleServer>,
    ) -> Call {
        let mut call = Call::new(request.name, Value::Object(request.arguments.unwrap_or_default()))
            .cancelled_by(context.ct.clone())
            .by_client(&context.client_info().map_or_else(|| "an MCP client".into(), |client| client.name))
            .leaving_questions(true)
            .asking(if asking::can_ask(context) { self.shared.asking } else { Asking::Nothing });
        if let Some(reporter) = reporter {
            call = call.on_progress(forward_to(reporter));
        }
        // Only with a handshake has rmcp checked that the header names a live session.
        let session = || {
            context
                .extensions
                .get::<http::request::Parts>()
                .filter(|_| !is_modern(context))?
                .headers
                .get("mcp-session-id")?
                .to_str()
                .ok()
        };
        match (
            context.meta.get(CONVERSATION_KEY).and_then(Value::as_str),
            self.conversation.clone().or_else(|| session().map(Arc::from)),
        ) {
            (Some(named), _) => call.in_named_conversation(named),
            (None, Some(own)) => call.in_own_conversation(own),
            (None, None) => call,
        }
    }
}

fn forward_to(reporter: Sender<Progress>) -> impl Fn(Progress) + Send + Sync + 'static {
    move |progress| drop(reporter.try_send(progress))
}

/// Runs `work`, and sends its progress ahead of its result. Large futures are boxed here, since
/// rmcp copies the whole of ours several times for each call.
async fn with_progress(
    work: BoxFuture<'_, Step>,
    reports: &mut Option<Receiver<Progress>>,
    context: &RequestContext<RoleServer>,
) -> Step {
    let (Some(reports), Some(token)) = (reports, context.meta.get_progress_token()) else {
        return work.await;
    };
    let finished = tokio_util::sync::CancellationToken::new();
    let work = async {
        let _guard = finished.drop_guard_ref();
        work.await
    };
    // Apart from the work, so that a slow client cannot keep the call from its deadline.
    let send = async {
        while let Some(Progress { done, total, message }) =
            finished.run_until_cancelled(reports.recv()).await.flatten().or_else(|| reports.try_recv().ok())
        {
            let mut notification = ProgressNotificationParam::new(token.clone(), done);
            notification.total = total;
            notification.message = message;
            let _ = context.peer.notify_progress(notification).await;
        }
    };
    tokio::join!(work, Box::pin(send)).0
}
