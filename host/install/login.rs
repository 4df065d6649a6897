//! Answers a registry's challenge with the user's Docker credentials for that registry.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use docker_credential::{CredentialRetrievalError, DockerCredential};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Method, Response};
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::web::{self, MAX_DOCUMENT_BYTES, Web};
use crate::base::error::{Error, Result};
use crate::base::text::one_line;
use crate::base::threads::off_thread;

const DOCKER_HUB: &str = "docker.io";
/// What `docker login` files that registry under.
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";

pub struct Login {
    registry: String,
    /// Public repositories need none, so a lack only matters once the registry refuses.
    credential: Result<DockerCredential, CredentialRetrievalError>,
}

impl Login {
    /// May run the credential helper that the user's Docker config names.
    pub async fn find(registry: &str) -> Self {
        let key = if registry == DOCKER_HUB { DOCKER_HUB_KEY } else { registry }.to_owned();
        Self {
            registry: registry.into(),
            credential: off_thread(move || docker_credential::get_credential(&key)).await,
        }
    }

    pub fn refused(&self) -> Error {
        // A helper's output is not quoted, since it may hold the secret.
        let cause = match &self.credential {
            Ok(_) => "the registry refused your login, or it has no access to this repository".into(),
            Err(CredentialRetrievalError::HelperFailure { helper, .. }) => {
                format!("the registry wants a login, and {} gave none", one_line(helper, 80))
            }
            Err(CredentialRetrievalError::HelperCommunicationError) => {
                "the registry wants a login, and the credential helper in Docker's config.json cannot be run".into()
            }
            Err(_) => String::from("the registry wants a login, and Docker's config.json has no usable one for it"),
        };
        Error::Login(format!("{cause}; check the name, or run `docker login {}`", self.registry))
    }

    /// The `Authorization` to try next. `challenged` must come from the registry itself.
    pub async fn answer(&self, web: &Web, challenged: &Response, scope: &str) -> Result<HeaderValue> {
        let headers = challenged.headers().get_all(WWW_AUTHENTICATE).into_iter();
        let bearer = (headers.filter_map(|header| http_auth::parse_challenges(header.to_str().ok()?).ok()).flatten())
            .find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"));
        let Some(bearer) = bearer else { return self.basic().ok_or_else(|| self.refused()) };
        let parameter = |wanted: &str| {
            bearer
                .params
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
                .map(|(_, value)| value.to_unescaped())
        };
        let realm = parameter("realm").ok_or_else(|| Error::Network("the registry names no token service".into()))?;
        self.token(web, web::step(challenged.url(), &realm)?, parameter("service"), scope).await
    }

    fn basic(&self) -> Option<HeaderValue> {
        let Ok(DockerCredential::UsernamePassword(user, password)) = &self.credential else { return None };
        secret_header(format!("Basic {}", STANDARD.encode(format!("{user}:{password}"))))
    }

    async fn token(&self, web: &Web, mut realm: Url, service: Option<String>, scope: &str) -> Result<HeaderValue> {
        let mut fields = vec![("scope", scope)];
        fields.extend(service.as_deref().map(|service| ("service", service)));
        let response = if let Ok(DockerCredential::IdentityToken(token)) = &self.credential {
            fields.extend([("grant_type", "refresh_token"), ("client_id", "toolcell"), ("refresh_token", token)]);
            let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
            web.send(Method::POST, realm, |request, _| {
                request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form.clone())
            })
            .await?
        } else {
            realm.query_pairs_mut().extend_pairs(fields);
            let site = realm.origin();
            web.send(Method::GET, realm, |request, url| match self.basic().filter(|_| url.origin() == site) {
                Some(basic) => request.header(AUTHORIZATION, basic),
                None => request,
            })
            .await?
        };
        match response.status() {
            status if status.is_success() => {}
            status if status.is_client_error() => return Err(self.refused()),
            status => return Err(Error::Network(format!("the registry's token service answered {status}; try again"))),
        }
        let answer: Value =
            serde_json::from_slice(&web::body(response, MAX_DOCUMENT_BYTES, None).await?).unwrap_or_default();
        let token = answer["token"].as_str().or_else(|| answer["access_token"].as_str());
        token
            .and_then(|token| secret_header(format!("Bearer {token}")))
            .ok_or_else(|| Error::Network("the registry's token service gave no token; try again".into()))
    }
}

fn secret_header(text: String) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}
