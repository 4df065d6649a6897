//! A call that is waiting for a person. It holds no lock and no instance.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::Outcome;
use super::produce::Produced;
use super::received::Received;
use super::wording::Wording;
use super::{path, postpone};
use crate::base::content::Progress;
use crate::base::error::ErrorKind;
use crate::base::threads::off_thread;
use crate::policy::Review;

/// Where [`Project::start`](super::Project::start) or [`Question::answer`] has got to.
#[must_use]
pub enum Step {
    Done(Box<Outcome>),
    Ask(Box<Question>),
}

/// What is asked, with the call as far as it has come.
pub(super) enum Topic {
    Grants(Received, Box<Review>),
    Call(Received),
    /// The tool has run, and these are its very changes.
    Changes(Produced),
}

impl Topic {
    fn received(&mut self) -> &mut Received {
        match self {
            Self::Grants(received, _) | Self::Call(received) => received,
            Self::Changes(produced) => &mut produced.admitted.received,
        }
    }
}

/// A yes-or-no question for a person. It is bound to one tool's bytes, one input and one diff, and
/// answering uses it up.
pub struct Question {
    topic: Topic,
    wording: Wording,
    asked_at: Instant,
}

impl Question {
    /// After this long, an answer counts as none.
    pub const LIFETIME: Duration = Duration::from_secs(10 * 60);

    pub(super) fn ask(topic: Topic, wording: Wording) -> Step {
        Step::Ask(Box::new(Self { topic, wording, asked_at: Instant::now() }))
    }

    /// What to show the person, whole. It is safe to print on a terminal, and may be as long as a diff.
    pub fn text(&self) -> &str {
        &self.wording.text
    }

    /// The same in at most four short lines, if all that a yes would grant or do fits in those.
    pub fn brief(&self) -> Option<&str> {
        self.wording.brief.as_deref()
    }

    /// Whether it asks for grants, which last, rather than about this one call.
    pub fn is_about_grants(&self) -> bool {
        matches!(self.topic, Topic::Grants(..))
    }

    pub fn has_expired(&self) -> bool {
        self.asked_at.elapsed() >= Self::LIFETIME
    }

    /// Replaces the call's token and its receiver of progress, where the answer arrives in a new request.
    pub fn resume_with(
        &mut self,
        cancel: CancellationToken,
        on_progress: Option<impl Fn(Progress) + Send + Sync + 'static>,
    ) {
        let call = &mut self.topic.received().call;
        call.cancel = cancel;
        call.progress = on_progress.map(|report| Arc::new(report) as _);
    }

    /// Goes on with the call. `None` is no answer, and unlike a no is not remembered. It refuses the
    /// call, whose question then waits if [`Call::leaving_questions`](super::Call::leaving_questions) says so.
    pub async fn answer(mut self: Box<Self>, answer: Option<bool>) -> Step {
        let answer = answer.filter(|_| !self.has_expired());
        let is_about_grants = self.is_about_grants();
        let received = self.topic.received();
        received.has_asked |= answer.is_some();
        if answer.is_some() && !is_about_grants {
            postpone::withdraw(received).await;
        }
        if answer == Some(true) && !is_about_grants {
            received.confirm(received.call.client.as_deref().unwrap_or("the embedding program").to_owned());
        }
        match (self.topic, answer) {
            (Topic::Grants(received, review), answer) => answer_about_grants(received, *review, answer).await,
            (Topic::Call(received), Some(true)) => path::start(received).await,
            (Topic::Changes(produced), Some(true)) => path::commit_confirmed(produced).await,
            (Topic::Call(received), Some(false)) => Step::Done(received.fail(postpone::declined())),
            (Topic::Changes(produced), Some(false)) => {
                Step::Done(produced.admitted.received.fail(postpone::declined()))
            }
            (topic, None) => Step::Done(Self { topic, ..*self }.leave().await),
        }
    }

    pub(super) async fn leave(self) -> Box<Outcome> {
        match self.topic {
            Topic::Grants(received, _) | Topic::Call(received) => {
                postpone::leave_call(received, self.wording.text).await
            }
            Topic::Changes(produced) => postpone::leave_changes(produced, self.wording.text).await,
        }
    }
}

async fn answer_about_grants(received: Received, review: Review, answer: Option<bool>) -> Step {
    // An answer about bytes that are gone must not replace an approval of the new ones.
    let tool = received.project.0.catalog.get(&received.call.tool).await;
    if let Some(yes) = answer.filter(|_| tool.is_ok_and(|tool| tool.digest == review.digest)) {
        let policy = received.project.0.policy.clone();
        if let Err(error) = off_thread(move || policy.answer(&review, yes)).await {
            return Step::Done(
                received.fail(ErrorKind::Denied.because(format!("the answer could not be stored: {error}"))),
            );
        }
    }
    path::start(received).await
}
