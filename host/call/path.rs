//! The order of a call's steps.

use super::admit::{Admitted, Failed, NotAdmitted, admit};
use super::commit::{Committed, commit};
use super::confirm::{NotCleared, clear};
use super::produce::{Produced, produce};
use super::question::{Question, Step, Topic};
use super::received::Received;
use super::rerun::rerun_or_give_up;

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

async fn attempt(admitted: Admitted) -> Result<Committed, Interruption> {
    let produced = produce(admitted).await?;
    let produced = clear(produced).await?;
    Ok(commit(produced).await?)
}

/// Starts a call, or starts it over after an answer.
pub(super) async fn start(received: Received) -> Step {
    match run(received).await {
        Ok(Committed(outcome)) => Step::Done(outcome),
        Err(step) => step,
    }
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
                let text = format!("{review}\nAllow this from now on?");
                Question::ask(Topic::Grants(received, review), text)
            }
            NotAdmitted::NeedsConfirmation(received, text) => Question::ask(Topic::Call(received), text),
        }
    }
}

impl From<NotCleared> for Interruption {
    fn from(reason: NotCleared) -> Self {
        Self::Stopped(match reason {
            NotCleared::Ended(outcome) => Step::Done(outcome),
            NotCleared::NeedsConfirmation(produced, text) => Question::ask(Topic::Changes(produced), text),
        })
    }
}
