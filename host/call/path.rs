//! The order of a call's steps.

use super::admit::{Admitted, Failed, NotAdmitted, admit};
use super::commit::{Committed, commit};
use super::confirm::{NotCleared, clear};
use super::produce::{Produced, produce};
use super::question::{Question, Step, Topic};
use super::received::Received;
use super::rerun::rerun_or_give_up;
use super::wording::Wording;
use super::{About, Asking, postpone};

async fn run(received: Received) -> Result<Committed, Step> {
    let mut admitted = admit(received).await?;
    loop {
        match Box::pin(attempt(admitted)).await {
            Ok(committed) => return Ok(committed),
            Err(Interruption::Failed(failed)) => {
                admitted = Box::pin(rerun_or_give_up(failed)).await.map_err(Step::Done)?
            }
            Err(Interruption::Stopped(step)) => return Err(step),
        }
    }
}

async fn attempt(mut admitted: Admitted) -> Result<Committed, Interruption> {
    let produced = match admitted.confirmed_run.take() {
        Some(held) => Produced::resumed(admitted, *held),
        None => clear(produce(admitted).await?).await?,
    };
    Ok(commit(produced).await?)
}

/// Starts a call, or starts it over after an answer.
pub(super) async fn start(received: Received) -> Step {
    let cannot_ask = received.call.asking == Asking::Nothing;
    let leaver = received.call.leaves_questions.then(|| (received.project.clone(), received.call.client.clone()));
    let mut outcome = match run(received).await {
        Ok(Committed(outcome)) | Err(Step::Done(outcome)) => outcome,
        Err(Step::Ask(question)) if cannot_ask => Box::pin(question.leave()).await,
        Err(question) => return question,
    };
    if let Some((project, client)) = leaver.filter(|_| postpone::lacked_a_grant(&outcome)) {
        Box::pin(postpone::leave_offer(&project, client.as_deref(), &mut outcome)).await;
    }
    Step::Done(outcome)
}

/// Commits the very changes that a person has confirmed. The tool never runs again.
pub(super) async fn commit_confirmed(produced: Produced) -> Step {
    match commit(produced).await {
        Ok(Committed(outcome)) => Step::Done(outcome),
        Err(failed) => Step::Done(failed.give_up()),
    }
}

enum Interruption {
    /// The call may get another attempt.
    Failed(Failed),
    Stopped(Step),
}

impl From<Failed> for Interruption {
    fn from(failed: Failed) -> Self {
        Self::Failed(failed)
    }
}

impl From<NotAdmitted> for Step {
    fn from(reason: NotAdmitted) -> Self {
        match reason {
            NotAdmitted::Refused(received, error) => Self::Done(received.fail(error)),
            NotAdmitted::NeedsGrants(received, review) => {
                let wording = Wording::of_grants(&review);
                Question::ask(Topic::Grants(received, review), wording)
            }
            NotAdmitted::NeedsConfirmation(received, wording) => Question::ask(Topic::Call(received), wording),
            NotAdmitted::StillWaiting(received, id) => {
                Self::Done(postpone::still_waiting(received, About::Changes, id))
            }
        }
    }
}

impl From<NotCleared> for Interruption {
    fn from(reason: NotCleared) -> Self {
        Self::Stopped(match reason {
            NotCleared::Ended(outcome) => Step::Done(outcome),
            NotCleared::NeedsConfirmation(produced, wording) => Question::ask(Topic::Changes(*produced), wording),
        })
    }
}
