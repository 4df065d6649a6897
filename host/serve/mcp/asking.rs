//! Puts a call's questions to the person at the client, through elicitation.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, ElicitationSchema,
    InputRequest, InputRequiredResult,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use crate::base::digest::random_hex;
use crate::{Digest, Question};

const KEY: &str = "toolcell";
const FIELD: &str = "allow";
/// Beyond this, the oldest lapses.
const MAX_OPEN: usize = 32;

pub fn can_ask(context: &RequestContext<RoleServer>) -> bool {
    let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    // A client that names no mode has the form.
    elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

/// Some clients accept a form without fields by themselves, and one picks true where there is no default.
fn form(question: &Question) -> ElicitRequestParams {
    let title = if question.is_about_grants() { "Allow this from now on" } else { "Run it once" };
    let schema = json!({
        "type": "object",
        "properties": { FIELD: { "type": "boolean", "title": title, "default": false } },
        "required": [FIELD],
    });
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.brief().unwrap_or_default().into(),
        requested_schema: ElicitationSchema::deserialize(schema).expect("the form is fixed"),
    }
}

/// Some clients decline every form by themselves, so that is no person's no.
fn yes_or_no(result: &ElicitResult) -> Option<bool> {
    result.content.as_ref().filter(|_| result.action == ElicitationAction::Accept)?.get(FIELD)?.as_bool()
}

/// With a handshake, the server sends a request of its own and waits.
pub async fn ask_now(question: &Question, context: &RequestContext<RoleServer>) -> Option<bool> {
    let asking = context.peer.create_elicitation_with_timeout(form(question), Some(Question::LIFETIME));
    yes_or_no(&context.ct.run_until_cancelled(asking).await?.ok()?)
}

/// Stands for a request's tool and arguments.
pub fn binding(request: &CallToolRequestParams) -> Digest {
    let mut call = json!([request.name, request.arguments.clone().unwrap_or_default()]);
    call.sort_all_objects();
    Digest::of(call.to_string())
}

/// Without a handshake, the client repeats its call with the answer, and the question waits here.
#[derive(Default)]
pub struct OpenQuestions(Arc<Mutex<VecDeque<Open>>>);

struct Open {
    /// Unguessable and good once, so the client holds nothing that it could alter or replay.
    ticket: String,
    binding: Digest,
    question: Box<Question>,
    _expiry: AbortOnDropHandle<()>,
}

impl OpenQuestions {
    pub fn hold(&self, question: Box<Question>, binding: Digest) -> InputRequiredResult {
        let ticket = random_hex::<24>();
        let request = InputRequest::Elicitation(ElicitRequest::new(form(&question)));
        let expiry = AbortOnDropHandle::new(tokio::spawn(expire(Arc::downgrade(&self.0))));
        let mut open = self.0.lock();
        if open.len() == MAX_OPEN {
            open.pop_front();
        }
        open.push_back(Open { ticket: ticket.clone(), binding, question, _expiry: expiry });
        InputRequiredResult::new(Some([(KEY.into(), request)].into()), Some(ticket))
    }

    /// The question, and the request's answer to it if it has one.
    pub fn take(
        &self,
        ticket: &str,
        request: &CallToolRequestParams,
    ) -> Result<(Box<Question>, Option<Option<bool>>), ErrorData> {
        let (binding, mut open) = (binding(request), self.0.lock());
        let position = open.iter().position(|open| open.ticket == ticket && open.binding == binding);
        let Open { question, .. } = position.and_then(|position| open.remove(position)).ok_or_else(|| {
            ErrorData::invalid_params(
                "this requestState has expired, has been used, or is for another call; call again without it",
                None,
            )
        })?;
        let response =
            request.input_responses.as_ref().and_then(|responses| ElicitResult::deserialize(responses.get(KEY)?).ok());
        Ok((question, response.as_ref().map(yes_or_no)))
    }
}

async fn expire(open: Weak<Mutex<VecDeque<Open>>>) {
    tokio::time::sleep(Question::LIFETIME).await;
    if let Some(open) = open.upgrade() {
        open.lock().retain(|open| !open.question.has_expired());
    }
}
