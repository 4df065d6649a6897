//! What a tool was lately refused, and granting just that.

use url::Url;

use super::Operator;
use crate::base::error::Result;
use crate::base::ledger::{Action, Refusal};
use crate::history::{Entry, Filter};
use crate::network::may_be_public;
use crate::policy::{Grant, NetRule, PathPattern, Review, Wanted};

const MAX_LISTED: usize = 10;
/// Each is a question of its own, and a tool can cause any number.
const MAX_OFFERED: usize = 3;

impl Operator {
    /// What the tools of one file were refused in their last calls and still would be, without repeats.
    pub async fn recent_refusals(&self, name: &str) -> Result<Vec<Refusal>> {
        let listed = self.project().inspect_all(name).await?.remove(0);
        let granted = listed.permit.grants.items();
        let mut entries: Vec<Entry> = Vec::new();
        for tool in self.parts().catalog.siblings(name) {
            entries.extend(self.history(&Filter { tool: Some(tool), refused: true, ..Filter::default() })?);
        }
        entries.retain(|entry| entry.digest == Some(listed.tool.digest));
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.time));
        let mut distinct = Vec::new();
        for refusal in entries.into_iter().flat_map(|entry| entry.refusals) {
            let is_granted_now = self.grant_for(&refusal).is_some_and(|grant| grant.is_within(&granted));
            if distinct.len() < MAX_LISTED && !is_granted_now && !distinct.contains(&refusal) {
                distinct.push(refusal);
            }
        }
        Ok(distinct)
    }

    /// Offers the grant that would have allowed each of the latest refusals, unless it was declined before.
    ///
    /// The tool chose these, so each must be put to the person by itself.
    pub async fn review_refusals(&self, name: &str) -> Result<Vec<Review>> {
        let mut reviews: Vec<Review> = Vec::new();
        for grant in self.recent_refusals(name).await?.iter().filter_map(|refusal| self.grant_for(refusal)) {
            let mut review = self.review_of(name, Wanted::Refused(grant.clone())).await?;
            if let Grant::Read(path) | Grant::Write(path) = &grant
                && self.parts().places.workspace.join(path.to_string()).is_dir()
            {
                review.warnings.push(format!("{path} is a folder, so this covers everything below it."));
            }
            let is_new = !reviews.iter().any(|other| grant.is_within(&other.offered));
            if is_new && reviews.len() < MAX_OFFERED && !self.parts().policy.current().has_declined(&review, &grant) {
                reviews.push(review);
            }
        }
        Ok(reviews)
    }

    /// One literal path that is not protected, one public host and method, one place for a secret, or the store.
    fn grant_for(&self, refusal: &Refusal) -> Option<Grant> {
        let path = || {
            let pattern: PathPattern = refusal.target.parse().ok()?;
            (pattern.literal() == Some(&refusal.target)).then_some(pattern)
        };
        let grant = match refusal.action {
            _ if let Some(place) = &refusal.secret_place => Grant::SecretPlace(place.parse().ok()?),
            _ if !refusal.lacks_only_a_grant() => return None,
            Action::Read | Action::List => Grant::Read(path()?),
            Action::Write => Grant::Write(path()?),
            Action::Request => Grant::Net(rule_for(&refusal.target)?),
            Action::Store => Grant::Store,
            _ => return None,
        };
        self.parts().workspace.remark_on(&grant, false).is_none().then_some(grant)
    }
}

/// `request` is a method and a URL.
fn rule_for(request: &str) -> Option<NetRule> {
    let (method, url) = request.split_once(' ')?;
    let url = Url::parse(url).ok().filter(|url| url.scheme() == "https" && may_be_public(url))?;
    let host = url.host_str().filter(|host| !host.contains('*'))?;
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{method} {host}{port}").parse().ok().filter(|_| !method.contains(','))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only text is compared: nothing is looked up or connected to.
    #[test]
    fn a_refused_request_is_offered_as_one_public_host_and_method() {
        assert_eq!(rule_for("POST https://api.example.com:8443/v1").unwrap().to_string(), "POST api.example.com:8443");
        for url in [
            "http://example.com/",
            "https://localhost/",
            "https://10.0.0.1/",
            "https://db.internal/",
            "https://db/",
            "https://*.example.com/",
        ] {
            assert_eq!(rule_for(&format!("GET {url}")), None, "{url}");
        }
    }
}
