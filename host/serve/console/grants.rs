//! Reviewing, approving and revoking. An approval counts only for the review that the person saw.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::App;
use super::reply::{Refused, Reply};
use crate::base::threads::off_thread;
use crate::{Digest, Grant, Grants, Operator, Review};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewRequest {
    /// What the person typed, as in `toolcell.toml`. Only this can lift a protection, so the page
    /// never fills it with a tool's words. Without it, the offer is what the tool and that file ask for.
    typed: Option<Value>,
    /// Reviews what is asked for beyond the choices already made.
    #[serde(default)]
    beyond: bool,
    seal: Option<Digest>,
}

impl ReviewRequest {
    /// The review as of now, and its seal, which covers all that is shown and all that would be stored.
    async fn review(self, operator: &Operator, name: &str) -> Reply<(Review, Digest)> {
        let typed = self.typed.map(serde_json::from_value::<Grants>).transpose();
        let typed = typed.map_err(|error| Refused::new(StatusCode::BAD_REQUEST, error))?;
        let review = match self.beyond {
            true => operator.review_beyond(name).await?,
            false => operator.review(name, typed.as_ref().map(Grants::items)).await?,
        };
        let seal = Digest::of(format!("{} {} {review}", review.seal(), review.writes_settings));
        Ok((review, seal))
    }
}

/// Each grant in words, with its kind and the part of those words that names what is granted.
pub fn phrases(grants: &[Grant]) -> Value {
    let phrase = |grant: &Grant| {
        let (kind, subject) = match grant {
            Grant::Read(path) => ("read", path.to_string()),
            Grant::Write(path) => ("write", path.to_string()),
            Grant::Net(rule) => ("net", rule.to_string()),
            Grant::Secret(name) | Grant::RawSecret(name) => ("secret", name.to_string()),
            Grant::Run(rule) => ("run", rule.to_string()),
            Grant::SecretPlace(place) => ("secret", place.secret.to_string()),
            Grant::Store | Grant::KeepAlive | Grant::Only(_) => ("setting", String::new()),
            Grant::Confirm(_) | Grant::Limit(..) | Grant::Config(..) | Grant::Env(..) => ("setting", String::new()),
        };
        json!({ "kind": kind, "subject": subject, "text": grant.to_string() })
    };
    grants.iter().map(phrase).collect()
}

pub async fn review(State(app): App, Path(name): Path<String>, Json(offer): Json<ReviewRequest>) -> Reply {
    let (review, seal) = offer.review(&app.operator, &name).await?;
    // A damaged history is no reason to keep a person from granting.
    let refusals = app.operator.recent_refusals(&name).await.unwrap_or_default();
    Ok(Json(json!({
        "seal": seal,
        "digest": review.digest,
        "offered": phrases(&review.offered),
        "beyond": phrases(&review.beyond),
        "writesSettings": review.writes_settings,
        "differences": review.differences,
        "warnings": review.warnings,
        "refusals": refusals,
    })))
}

pub async fn approve(State(app): App, Path(name): Path<String>, Json(offer): Json<ReviewRequest>) -> Reply {
    let seen = offer.seal;
    let (review, seal) = offer.review(&app.operator, &name).await?;
    if seen != Some(seal) {
        let message = "the tool or what it asks for has changed since you looked, so nothing was granted; look again";
        return Err(Refused::new(StatusCode::CONFLICT, message));
    }
    let operator = app.operator.clone();
    off_thread(move || operator.approve(&review)).await?;
    // A server that still cannot list its tools shows among the problems.
    let _ = app.operator.list_again(&name).await;
    Ok(Json(json!({})))
}

pub async fn revoke(State(app): App, Path(name): Path<String>) -> Reply {
    Ok(Json(json!({ "hadApproval": off_thread(move || app.operator.revoke(&name)).await? })))
}
