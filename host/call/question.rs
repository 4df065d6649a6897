//! A call that is waiting for a person. It holds no lock and no instance.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::Outcome;
use super::path;
use super::produce::Produced;
use super::received::Received;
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
    text: String,
    asked_at: Instant,
}

impl Question {
    /// After this long, an answer counts as none.
    pub const LIFETIME: Duration = Duration::from_secs(10 * 60);

    pub(super) fn ask(topic: Topic, text: String) -> Step {
        Step::Ask(Box::new(Self { topic, text, asked_at: Instant::now() }))
    }

    /// What to show the person. It is safe to print on a terminal.
    pub fn text(&self) -> &str {
        &self.text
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

    /// Goes on with the call. `None` is no answer: it refuses, and unlike a no is not remembered.
    pub async fn answer(mut self: Box<Self>, answer: Option<bool>) -> Step {
        let answer = answer.filter(|_| !self.has_expired());
        self.topic.received().has_asked = true;
        let received = match (self.topic, answer) {
            (Topic::Grants(received, review), answer) => return answer_about_grants(received, *review, answer).await,
            (Topic::Call(mut received), Some(true)) => {
                received.is_confirmed = true;
                return path::start(received).await;
            }
            (Topic::Changes(produced), Some(true)) => return path::commit_confirmed(produced).await,
            (Topic::Call(received), _) => received,
            (Topic::Changes(produced), _) => produced.admitted.received,
        };
        Step::Done(received.fail(ErrorKind::Denied.because(match answer {
            Some(_) => "the person said no, so no file was changed. Do not try again unless they ask",
            None => "the person did not confirm it, so no file was changed",
        })))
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
