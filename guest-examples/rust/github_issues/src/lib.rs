use toolcell_sdk::http::{Request, Response};
use toolcell_sdk::text::clip;
use toolcell_sdk::{Failure, Result, Value, config, data, tool};

#[data]
struct Config {
    /// The API's address. For GitHub Enterprise Server, `https://HOST/api/v3`.
    #[serde(default = "public_api")]
    api_url: String,
}

fn public_api() -> String {
    "https://api.github.com".into()
}

#[data]
#[serde(rename_all = "lowercase")]
enum State {
    Open,
    Closed,
    All,
}

#[data]
struct Issues {
    issues: Vec<Issue>,
    /// The `page` to ask for next, or null after the last.
    next_page: Option<u32>,
}

#[data]
struct Issue {
    number: u64,
    title: String,
    state: String,
    author: String,
    /// The first five labels.
    labels: Vec<String>,
    comments: u64,
    updated_at: String,
    url: String,
}

/// Lists a GitHub repository's issues, newest first. Pull requests are left out, so a page may hold
/// fewer than `limit` issues even though more follow.
#[tool(
    title = "List GitHub issues",
    category = "web",
    config = Config,
    needs(net = "GET api.github.com/repos", secrets = "GITHUB_TOKEN"),
)]
fn github_issues(
    /// The repository, as `owner/name`.
    repo: String,
    /// Which issues to list.
    #[default(State::Open)]
    state: State,
    /// The size of a page.
    #[default(20)]
    #[schemars(range(min = 1, max = 50))]
    limit: usize,
    /// The page to return.
    #[default(1)]
    #[schemars(range(min = 1))]
    page: u32,
) -> Result<Issues> {
    if !is_repo_name(&repo) {
        return Err(Failure::new("invalid_repo", "`repo` must be `owner/name`, such as `rust-lang/cargo`"));
    }
    let Config { api_url } = config()?;
    let state = match state {
        State::Open => "open",
        State::Closed => "closed",
        State::All => "all",
    };
    let mut request = Request::get(&format!("{}/repos/{repo}/issues", api_url.trim_end_matches('/')))?
        .query("state", state)
        .query("per_page", limit)
        .query("page", page)
        .header("accept", "application/vnd.github+json")
        .header("user-agent", "toolcell-github-issues");
    // Public repositories need no token.
    let token = std::env::var("GITHUB_TOKEN").ok();
    if let Some(token) = &token {
        request = request.bearer(token);
    }

    let response = check(request.send()?, &repo, token.is_some())?;
    let items: Vec<Value> = response.json()?;
    let more = response.header("link").is_some_and(|links| links.contains("rel=\"next\""));
    Ok(Issues {
        issues: items.iter().filter_map(issue).take(limit).collect(),
        next_page: page.checked_add(1).filter(|_| more),
    })
}

/// The name becomes part of a URL, and must not lead to another endpoint.
fn is_repo_name(repo: &str) -> bool {
    let is_part = |part: &str| {
        !matches!(part, "" | "." | "..") && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    repo.split_once('/').is_some_and(|(owner, name)| is_part(owner) && is_part(name))
}

fn check(response: Response, repo: &str, has_token: bool) -> Result<Response> {
    let exhausted = response.header("x-ratelimit-remaining") == Some("0");
    let (code, problem) = match (response.status, exhausted) {
        (401, _) => ("unauthorized", "GitHub wants a valid GITHUB_TOKEN".to_owned()),
        (404, _) => ("not_found", format!("{repo} does not exist, or is private")),
        (403, true) | (429, _) => ("rate_limited", "GitHub's rate limit is used up".to_owned()),
        _ => return response.error_for_status(),
    };
    let hint = if has_token { "" } else { "; this tool has not been granted the secret GITHUB_TOKEN" };
    Err(Failure::new(code, problem + hint))
}

fn issue(item: &Value) -> Option<Issue> {
    if !item["pull_request"].is_null() {
        return None;
    }
    let text = |value: &Value, max| clip(value.as_str().unwrap_or(""), max).into_owned();
    let labels = item["labels"].as_array().into_iter().flatten();
    Some(Issue {
        number: item["number"].as_u64()?,
        title: text(&item["title"], 160),
        state: text(&item["state"], 10),
        author: text(&item["user"]["login"], 40),
        labels: labels.take(5).map(|label| text(&label["name"], 30)).collect(),
        comments: item["comments"].as_u64().unwrap_or(0),
        updated_at: text(&item["updated_at"], 30),
        url: text(&item["html_url"], 200),
    })
}

#[cfg(test)]
mod tests {
    use toolcell_sdk::json;

    use super::*;

    #[test]
    fn a_name_cannot_leave_its_endpoint() {
        assert!(is_repo_name("rust-lang/docs.rs"));
        for repo in ["a", "a/", "../user", "a/b/c", "a/b?x", "a/%2e%2e"] {
            assert!(!is_repo_name(repo), "{repo}");
        }
    }

    #[test]
    fn pull_requests_are_left_out() {
        assert!(issue(&json!({"number": 1, "pull_request": {}})).is_none());
        let found = issue(&json!({"number": 2, "user": null, "labels": [{"name": "bug"}]})).unwrap();
        assert_eq!((found.number, found.labels), (2, vec!["bug".to_owned()]));
    }
}
