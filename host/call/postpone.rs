//! Leaves a call's question waiting, and finds the answer when the same call comes again.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::json;

use super::prepared::Prepared;
use super::produce::{Produced, Product};
use super::received::Received;
use super::waiting::{About, Answer, Asker, Locked, PendingQuestion, Stored};
use super::wording::Wording;
use super::{Outcome, Project, Question};
use crate::base::digest::Digest;
use crate::base::error::{CallError, ErrorKind, Result};
use crate::base::ledger::RefusalKind;
use crate::base::threads::off_thread;
use crate::policy::Wanted;
use crate::workspace::ChangeSet;

/// A finished run whose changes wait for a person, so that a yes commits these very ones.
pub(super) struct Held {
    pub product: Product,
    pub changes: ChangeSet,
    /// The conversation's memory as the run found it.
    pub memory_before: Option<Arc<str>>,
}

/// What has become of the questions that the same call left earlier.
pub(super) enum Earlier {
    Nothing,
    CallConfirmed(String),
    ChangesConfirmed(String, Box<Held>),
    /// With the question's id.
    ChangesUnanswered(String),
    Declined,
}

pub(super) fn binding(Received { project, call, .. }: &Received, prepared: &Prepared) -> Digest {
    let named_conversation = call.conversation.as_deref().filter(|_| !call.has_own_conversation);
    let caller = json!([call.client.as_deref(), named_conversation, call.context, call.memory.as_deref()]);
    let tool = json!([prepared.tool.name, prepared.tool.digest, prepared.permit.grants]);
    let mut all = json!([project.0.places.key(), caller, tool, call.input]);
    all.sort_all_objects();
    Digest::of(all.to_string())
}

/// Runs `act` on the questions, off this thread. Without a binding the call has none.
async fn with_questions<T: Send + 'static>(
    received: &Received,
    act: impl FnOnce(&mut Locked<'_>, &Asker) -> Result<T> + Send + 'static,
) -> Result<Option<T>, CallError> {
    let Some(binding) = received.binding else { return Ok(None) };
    let (waiting, asker) =
        (received.project.0.waiting.clone(), Asker { binding, conversation: received.call.conversation.clone() });
    let outcome = off_thread(move || act(&mut waiting.lock()?, &asker)).await;
    outcome.map(Some).map_err(|error| {
        ErrorKind::Denied.because(format!("a person must confirm this, and the question cannot be kept: {error}"))
    })
}

/// Finding a yes uses it up.
pub(super) async fn earlier(received: &Received) -> Result<Earlier, CallError> {
    let found = with_questions(received, |questions, asker| {
        if let Some(Stored { question, answer, .. }) = questions.find(asker, About::Changes)
            && questions.holds_changes(&question.id)
        {
            return Ok(match answer {
                None => Earlier::ChangesUnanswered(question.id),
                Some(Answer { yes: false, .. }) => Earlier::Declined,
                Some(Answer { by, .. }) => match questions.use_up(&question.id)? {
                    Some(held) => Earlier::ChangesConfirmed(by, Box::new(held)),
                    None => Earlier::Nothing,
                },
            });
        }
        Ok(match questions.find(asker, About::Call) {
            Some(Stored { question, answer: Some(Answer { yes: true, by }), .. }) => {
                questions.remove(&question.id)?;
                Earlier::CallConfirmed(by)
            }
            Some(Stored { answer: Some(_), .. }) => Earlier::Declined,
            _ => Earlier::Nothing,
        })
    });
    Ok(found.await?.unwrap_or(Earlier::Nothing))
}

/// Where the process that held the changes has ended, the tool has run again. An answer counts if they came out the same.
pub(super) async fn answer_about_same_changes(produced: &Produced) -> Result<Option<Answer>, CallError> {
    let changes = produced.changes.clone();
    let found = with_questions(&produced.admitted.received, move |questions, asker| {
        let Some(Stored { question, seal, answer, .. }) = questions.find(asker, About::Changes) else {
            return Ok(None);
        };
        let is_same = seal == Some(changes.digest());
        if !is_same || answer.as_ref().is_some_and(|answer| answer.yes) {
            questions.remove(&question.id)?;
        }
        Ok(answer.filter(|_| is_same))
    });
    Ok(found.await?.flatten())
}

/// For a call that the person has now answered directly.
pub(super) async fn withdraw(received: &Received) {
    let withdrawal = with_questions(received, |questions, asker| {
        questions.find(asker, About::Call).map_or(Ok(()), |stored| questions.remove(&stored.question.id))
    });
    // One that stays behind expires by itself.
    let _ = withdrawal.await;
}

pub(super) async fn leave_call(received: Received, text: String) -> Box<Outcome> {
    leave(received, text, None).await
}

pub(super) async fn leave_changes(Produced { admitted, product, changes }: Produced, text: String) -> Box<Outcome> {
    let memory_before = admitted.seat.as_ref().and_then(|seat| seat.memory.clone());
    leave(admitted.received, text, Some(Held { product, changes, memory_before })).await
}

async fn leave(received: Received, text: String, held: Option<Held>) -> Box<Outcome> {
    let about = if held.is_some() { About::Changes } else { About::Call };
    let question = describe(&received.project, about, &received.call.tool, received.call.client.as_deref());
    let left = with_questions(&received, move |questions, asker| {
        let seal = held.as_ref().map(|held| held.changes.digest());
        match questions.find(asker, about) {
            Some(same) if same.seal == seal => Ok(same.question.id),
            _ => questions.add(Stored { question, binding: asker.binding, seal, answer: None }, &text, asker, held),
        }
    });
    match left.await {
        Ok(Some(id)) => {
            tokio::spawn(received.project.0.waiting.expire_in_time(id.clone()));
            still_waiting(received, about, id)
        }
        Ok(None) => received.fail(ErrorKind::Denied.because("the person did not confirm it, so no file was changed")),
        Err(error) => received.fail(error),
    }
}

pub(super) fn still_waiting(mut received: Received, about: About, id: String) -> Box<Outcome> {
    let what = if about == About::Changes {
        "this tool's changes, so no file was changed yet"
    } else {
        "each call, so it has not run"
    };
    let error = ErrorKind::Denied.because(format!(
        "a person must confirm {what}. Ask the person to run `toolcell answer {id}` in a terminal, or to answer in \
         `toolcell ui`, within {} minutes. After their yes, make this very call again",
        Question::LIFETIME.as_secs() / 60
    ));
    received.report.question = Some(id);
    received.fail(error)
}

pub(super) fn declined() -> CallError {
    ErrorKind::Denied.because("the person said no, so no file was changed. Do not try again unless they ask")
}

pub(super) fn lacked_a_grant(outcome: &Outcome) -> bool {
    outcome.question.is_none() && outcome.refusals.iter().any(|refusal| refusal.kind != RefusalKind::Final)
}

/// Leaves the tool's offer waiting, if nobody has answered it. The outcome names `toolcell allow` in any case.
pub(super) async fn leave_offer(project: &Project, client: Option<&str>, outcome: &mut Outcome) {
    let Some(listed) = project.inspect(&outcome.tool).await.ok().filter(|listed| listed.permit.unanswered) else {
        return;
    };
    let Ok(review) = project.review(&project.0.policy.current(), &listed.tool, Wanted::Offer) else { return };
    let binding = Digest::of(format!("{} {}", project.0.places.key(), review.seal()));
    let stored = Stored {
        question: describe(project, About::Grants, &outcome.tool, client),
        binding,
        seal: Some(review.seal()),
        answer: None,
    };
    let (waiting, asker) = (project.0.waiting.clone(), Asker { binding, conversation: None });
    let left = off_thread(move || {
        let mut questions = waiting.lock()?;
        match questions.find(&asker, About::Grants) {
            Some(same) => Ok(same.question.id),
            None => questions.add(stored, &Wording::of_grants(&review).text, &asker, None),
        }
    });
    outcome.question = left.await.ok();
}

fn describe(project: &Project, about: About, tool: &str, client: Option<&str>) -> PendingQuestion {
    PendingQuestion {
        id: String::new(),
        about,
        tool: tool.into(),
        client: client.map(String::from),
        project: project.0.places.project.clone(),
        workspace: project.0.places.workspace.clone(),
        expires: Timestamp::now() + Question::LIFETIME,
    }
}
