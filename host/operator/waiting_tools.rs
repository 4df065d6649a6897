//! One review of all the tools that wait for a first answer.

use std::fmt;

use super::Operator;
use crate::base::digest::Digest;
use crate::base::error::{Error, Result};
use crate::base::text::{join, one_line};
use crate::policy::{Review, Snapshot, Wanted};

/// The offers of several tools, to be answered together.
#[derive(Clone)]
#[non_exhaustive]
pub struct Reviews {
    pub reviews: Vec<Review>,
}

impl Reviews {
    pub fn digest(&self) -> Digest {
        Digest::of(join(self.reviews.iter().map(Review::seal), "\n"))
    }
}

impl fmt::Display for Reviews {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&join(&self.reviews, "\n"))
    }
}

impl Operator {
    /// Reviews each tool whose offer this person has neither approved nor declined.
    pub async fn review_waiting(&self) -> Result<Reviews> {
        self.review_all(&self.parts().policy.current(), true).await
    }

    /// What [`Self::review_waiting`] gives in a fresh clone on a fresh machine, whatever is approved on this one.
    pub async fn review_afresh(&self) -> Result<Reviews> {
        let listing = self.project().list().await;
        let is_usable =
            |stem: &String| listing.tools.iter().chain(&listing.unlisted).any(|listed| listed.tool.stem == *stem);
        if let Some(stem) = self.parts().policy.read_pins()?.into_keys().find(|stem| !is_usable(stem)) {
            let stem = one_line(&stem, 80);
            return Err(Error::NotFound(format!(
                "{stem} is pinned, but missing or unusable; run `toolcell sync` first"
            )));
        }
        let mut all = self.review_all(&self.parts().policy.current().without_approvals(), false).await?;
        for review in &mut all.reviews {
            review.writes_settings = false;
        }
        Ok(all)
    }

    async fn review_all(&self, snapshot: &Snapshot, with_user_tools: bool) -> Result<Reviews> {
        if let Some(problem) = snapshot.problem() {
            return Err(Error::Settings(problem.into()));
        }
        let mut reviews: Vec<Review> = Vec::new();
        let listing = self.project().list().await;
        for listed in listing.tools.iter().chain(&listing.unlisted) {
            let tool = &listed.tool;
            let is_new = !reviews.iter().any(|review| review.tool == tool.stem);
            if is_new && (with_user_tools || !listed.is_user_tool) && snapshot.permit(&tool.component())?.unanswered {
                reviews.push(self.project().review(snapshot, tool, Wanted::Offer)?);
            }
        }
        Ok(Reviews { reviews })
    }
}
