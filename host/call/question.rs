//! A call that is waiting for a person. It holds no lock and no instance.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::Outcome;
use super::attempt::Produced;
use super::run::Run;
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

pub(super) enum Subject {
    Grants(Box<Review>),
    Call,
    /// The tool has run, and these are its very changes.
    Changes(Box<Produced>),
}

/// A yes-or-no question for a person. It is bound to one tool's bytes, one input and one diff, and
/// answering uses it up.
pub struct Question {
    pub(super) run: Run,
    pub(super) subject: Subject,
    pub(super) text: String,
    pub(super) asked_at: Instant,
}

impl Question {
    /// After this long, an answer counts as none.
    pub const LIFETIME: Duration = Duration::from_secs(10 * 60);

    /// What to show the person. It is safe to print on a terminal.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it asks for grants, which last, rather than about this one call.
    pub fn is_about_grants(&self) -> bool {
        matches!(self.subject, Subject::Grants(_))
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
        self.run.call.cancel = cancel;
        self.run.call.progress = on_progress.map(|report| Arc::new(report) as _);
    }

    /// Goes on with the call. `None` is no answer: it refuses, and unlike a no is not remembered.
    pub async fn answer(self: Box<Self>, answer: Option<bool>) -> Step {
        let answer = answer.filter(|_| !self.has_expired());
        let Self { mut run, subject, .. } = *self;
        match (subject, answer) {
            (Subject::Grants(review), answer) => {
                // An answer about bytes that are gone must not replace an approval of the new ones.
                let tool = run.project.0.catalog.get(&run.call.tool).await;
                let answer = answer.filter(|_| tool.is_ok_and(|tool| tool.digest == review.digest));
                let policy = run.project.0.policy.clone();
                match off_thread(move || answer.map_or(Ok(()), |yes| policy.answer(&review, yes))).await {
                    Ok(()) => run.proceed().await,
                    Err(error) => {
                        run.fail(ErrorKind::Denied.because(format!("the answer could not be stored: {error}")))
                    }
                }
            }
            (Subject::Call, Some(true)) => {
                run.is_confirmed = true;
                run.proceed().await
            }
            (Subject::Changes(produced), Some(true)) => run.commit(*produced).await,
            (_, Some(false)) => run.fail(
                ErrorKind::Denied
                    .because("the person said no, so no file was changed. Do not try again unless they ask"),
            ),
            (_, None) => run.fail(ErrorKind::Denied.because("the person did not confirm it, so no file was changed")),
        }
    }
}
