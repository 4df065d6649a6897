//! Answering the questions that calls have left waiting.

use super::Operator;
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::call::{About, Answer, PendingQuestion, no_such_question};
use crate::policy::Review;

impl Operator {
    /// The questions that wait in this project and in its other checkouts, oldest first.
    pub async fn pending(&self) -> Result<Vec<PendingQuestion>> {
        let projects: Vec<_> =
            self.parts().places.in_all_checkouts().into_iter().map(|places| places.project).collect();
        let mut all = self.parts().waiting.all()?;
        all.retain(|stored| stored.answer.is_none() && projects.contains(&stored.question.project));
        let mut pending = Vec::new();
        for stored in all {
            let question = stored.question;
            if question.about != About::Grants || self.open_offer(&question, stored.seal).await.is_some() {
                pending.push(question);
            }
        }
        Ok(pending)
    }

    /// One of [`Self::pending`], with its whole text. That is safe to print on a terminal.
    pub async fn pending_question(&self, id: &str) -> Result<(PendingQuestion, String)> {
        let question =
            self.pending().await?.into_iter().find(|question| question.id == id).ok_or_else(no_such_question)?;
        Ok((question, self.parts().waiting.lock()?.text(id)?))
    }

    /// Records a person's answer to the whole text. `by` says for the history where they gave it.
    pub async fn answer(&self, id: &str, yes: bool, by: &str) -> Result<()> {
        let stored = self.parts().waiting.lock()?.get(id)?.clone();
        if stored.question.about != About::Grants {
            return self.parts().waiting.lock()?.set_answer(id, Answer { yes, by: by.into() });
        }
        let (operator, review) = self.open_offer(&stored.question, stored.seal).await.ok_or_else(no_such_question)?;
        self.parts().waiting.lock()?.remove(id)?;
        if yes { operator.approve(&review) } else { operator.decline(&review) }
    }

    /// The offer that a question is about, unless it has changed or was answered in another way.
    async fn open_offer(&self, question: &PendingQuestion, seal: Option<Digest>) -> Option<(Self, Review)> {
        let places = self.project().places();
        let operator = if (&places.project, &places.workspace) == (&question.project, &question.workspace) {
            self.clone()
        } else {
            Self::new(&self.project().beside(&question.project, &question.workspace).ok()?)
        };
        let is_unanswered = operator.project().inspect(&question.tool).await.ok()?.permit.unanswered;
        let review = operator.review(&question.tool, None).await.ok()?;
        (is_unanswered && Some(review.seal()) == seal).then_some((operator, review))
    }
}
