//! `toolcell allow`

use anyhow::{Result, anyhow, bail};
use serde_json::Value;
use toolcell::text::{join, one_line};
use toolcell::{Confirm, Digest, Grant, Limit, Operator, Review};

use super::Usage;
use super::access::Access;
use super::here::Here;
use super::input::{json_or_text, pair, variable};
use super::terminal::{ask_about, can_ask, say, show};

/// Grant a tool access. With no flags, offers what it and toolcell.toml ask for
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell allow
  toolcell allow repo_search
  toolcell allow edit_file --write src --write '**/*.md' --yes
  toolcell allow github_issues --net api.github.com --secret GITHUB_TOKEN
  toolcell allow deploy_run --run 'deploy=./deploy.sh {target:staging|prod}'")]
pub struct Args {
    /// A tool, as `toolcell list` shows it [default: every tool that waits for an answer]
    name: Option<String>,
    #[command(flatten)]
    access: Access,
    /// When to ask: never, before each call, or before its diff is committed
    #[arg(long, requires = "name", value_name = "never|call|diff", value_parser = confirm)]
    confirm: Option<Confirm>,
    /// Change a limit; `toolcell inspect` lists them
    #[arg(long, requires = "name", value_name = "NAME=VALUE", value_parser = limit)]
    limit: Vec<Grant>,
    /// Set a config value. VALUE is JSON, or else text
    #[arg(long, requires = "name", value_name = "KEY=VALUE", value_parser = config)]
    config: Vec<Grant>,
    /// Set an environment variable that is no secret
    #[arg(long, requires = "name", value_name = "VAR=VALUE", value_parser = env)]
    env: Vec<Grant>,
    /// Mark the tool as your own, so that it keeps its grants when rebuilt from its source folder
    #[arg(long, requires = "name")]
    dev: bool,
    /// Say no to what the tool asks for, so that no call asks again
    #[arg(long, requires = "name", conflicts_with_all = ["access", "confirm", "limit", "config", "env", "dev", "yes"])]
    decline: bool,
    /// Print the digest of the review that a fresh clone gets, for --accept
    #[arg(long, conflicts_with_all = ["name", "accept"])]
    digest: bool,
    /// Approve that review without being asked, if it has this digest
    #[arg(long, value_name = "DIGEST", conflicts_with = "name")]
    accept: Option<Digest>,
    /// Approve what these flags spell out, without being asked
    #[arg(long, short)]
    yes: bool,
}

fn confirm(word: &str) -> Result<Confirm, &'static str> {
    serde_json::from_value(Value::from(word)).map_err(|_| "it is never, call or diff")
}

fn limit(word: &str) -> Result<Grant, String> {
    let (key, value) = pair(word)?;
    let limit: Limit = key.parse()?;
    Ok(Grant::Limit(limit, limit.check(value.parse().map_err(|_| format!("{key} is a whole number"))?)?))
}

fn config(word: &str) -> Result<Grant, String> {
    pair(word).map(|(key, value)| Grant::Config(key, json_or_text(&value)))
}

fn env(word: &str) -> Result<Grant, String> {
    variable(word).map(|(name, value)| Grant::Env(name, value))
}

impl Args {
    pub async fn run(self, operator: &Operator, here: &Here<'_>) -> Result<()> {
        let mut typed = self.access.grants(here)?;
        typed.extend(self.confirm.map(Grant::Confirm));
        typed.extend([self.limit, self.config, self.env].concat());
        if self.yes && typed.is_empty() && !self.dev {
            let name = self.name.map(|name| format!(" {}", one_line(&name, 80))).unwrap_or_default();
            let message = format!(
                "--yes approves only what flags spell out, never what a tool or a file asks for. Run `toolcell allow{name}` to see that, or add flags such as --read PATH"
            );
            return Err(Usage(message).into());
        }
        let Some(name) = &self.name else {
            return match self.accept {
                Some(digest) => accept(operator, digest).await,
                None if self.digest => print_digest(operator).await,
                None => allow_all(operator).await,
            };
        };
        if self.decline {
            return decline(operator, name).await;
        }
        if typed.is_empty() && !self.dev {
            return allow_step_by_step(operator, name).await;
        }
        let mut review = operator.review(name, (self.yes || !typed.is_empty()).then_some(typed)).await?;
        if self.dev {
            review.own_source = Some(operator.source_of(name)?);
        }
        if self.yes {
            say(&review);
        } else if answer(&review.to_string(), "Allow this?")? != Some(true) {
            bail!("nothing was granted");
        }
        approve(operator, &review).await
    }
}

fn answer(text: &str, question: &str) -> Result<Option<bool>> {
    if !can_ask() {
        say(text);
        bail!(
            "nothing was granted, because there is no terminal to ask on. Run this on one, or spell the grants out as flags and add --yes"
        );
    }
    Ok(ask_about(text, question))
}

async fn approve(operator: &Operator, review: &Review) -> Result<()> {
    operator.approve(review)?;
    let name = &review.tool;
    let tools = operator.project().inspect_all(name).await.map_err(|error| anyhow!(error.message))?;
    if tools.iter().any(|listed| listed.permit.suspended) {
        bail!(
            "that is approved, but {name} may not write, send or run yet: its config or variables in toolcell.toml are not as you approved them. \
             Run `toolcell allow {name}` to review them, or spell new ones out with --config and --env"
        );
    }
    say(match review.writes_settings {
        _ if tools.iter().any(|listed| listed.is_user_tool) => {
            "\nAllowed. Paths and commands count for this project only."
        }
        true => "\nAllowed, and written to toolcell.toml.",
        false => "\nAllowed. toolcell.toml is unchanged.",
    });
    list_again(operator, name).await;
    Ok(())
}

/// A server may have other tools once it has a key or the network. Returns whether it has any.
pub async fn list_again(operator: &Operator, name: &str) -> bool {
    let listed = match operator.list_again(name).await {
        Ok(Some(listed)) => listed,
        Ok(None) => return true,
        Err(error) => {
            say(format!("{error}."));
            return false;
        }
    };
    let section = |title: &str, lines: String| {
        if !lines.is_empty() {
            say(format!("\n{title}\n  - {lines}"));
        }
    };
    let new = listed.new.iter().map(|tool| format!("{}: {}", tool.name, one_line(&tool.definition.description, 72)));
    section("To list its tools, it sent:", join(&listed.sent, "\n  - "));
    section("It now has these tools:", join(new, "\n  - "));
    section("It no longer has:", listed.gone.join("\n  - "));
    if let Some(cause) = &listed.unlisted {
        say(format!("\n{name}: {cause}."));
        section("It was refused this, which a flag such as --net HOST allows:", join(&listed.refusals, "\n  - "));
    }
    listed.unlisted.is_none()
}

/// Asks about the offer, then about each recent refusal, and last about all else that the tool wants.
async fn allow_step_by_step(operator: &Operator, name: &str) -> Result<()> {
    // A damaged history is no reason to keep a person from granting.
    let refusals = operator.recent_refusals(name).await.unwrap_or_default();
    if !refusals.is_empty() {
        say(format!("In earlier calls it was refused to:\n  - {}\n", join(refusals, "\n  - ")));
    }
    let mut answers = Vec::new();
    let offer = operator.review(name, None).await?;
    if !offer.is_empty() {
        answers.push(settle(operator, &offer, "Allow this?").await?);
    }
    for review in operator.review_refusals(name).await.unwrap_or_default() {
        answers.push(settle(operator, &review, "It was refused this in a call. Allow it?").await?);
    }
    let beyond = operator.review_beyond(name).await?;
    // Whoever said no to the offer does not want more than it.
    if !beyond.offered.is_empty() && (offer.is_empty() || answers[0]) {
        answers.push(settle(operator, &beyond, "This is more than was chosen for it. Allow it too?").await?);
    }
    if answers.is_empty() {
        list_again(operator, name).await;
        say(format!(
            "{offer}\nIt asks for nothing more. To grant more, use flags such as --read PATH; `toolcell allow --help` lists them."
        ));
    } else if !answers.contains(&true) {
        bail!("nothing was granted");
    }
    Ok(())
}

/// Returns whether it was approved.
async fn settle(operator: &Operator, review: &Review, question: &str) -> Result<bool> {
    let answer = answer(&review.to_string(), question)?;
    match answer {
        Some(true) => approve(operator, review).await?,
        Some(false) => operator.decline(review)?,
        None => {}
    }
    Ok(answer == Some(true))
}

async fn decline(operator: &Operator, name: &str) -> Result<()> {
    operator.decline(&operator.review(name, None).await?)?;
    for review in operator.review_refusals(name).await.unwrap_or_default() {
        operator.decline(&review)?;
    }
    let name = one_line(name, 80);
    say(format!(
        "{name} keeps the grants that it has, and no call will ask for more. `toolcell allow {name}` still offers them."
    ));
    Ok(())
}

async fn allow_all(operator: &Operator) -> Result<()> {
    let all = operator.review_waiting().await?;
    if !operator.project().list().await.missing.is_empty() {
        say("Some tools that toolcell.toml pins are not here yet; `toolcell sync` fetches them.");
    }
    if all.reviews.is_empty() {
        say("No tool is waiting for an answer. `toolcell allow NAME` shows one tool's grants.");
        return Ok(());
    }
    if !can_ask() {
        say(&all);
        bail!(
            "nothing was granted, because there is no terminal to ask on. Run this on one, or use --accept with what `toolcell allow --digest` prints"
        );
    }
    if ask_about(&all.to_string(), "Allow all of this?") != Some(true) {
        bail!("nothing was granted; `toolcell allow NAME` reviews one tool");
    }
    approve_all(operator, &all.reviews).await
}

async fn print_digest(operator: &Operator) -> Result<()> {
    let all = operator.review_afresh().await?;
    say(if all.reviews.is_empty() { "No tool of this project asks for anything.".into() } else { all.to_string() });
    show(all.digest())
}

async fn accept(operator: &Operator, digest: Digest) -> Result<()> {
    let all = operator.review_afresh().await?;
    say(&all);
    if all.digest() != digest {
        bail!(
            "nothing was granted, because this review has another digest: a tool or its grants have changed. Look at it again with `toolcell allow --digest`"
        );
    }
    approve_all(operator, &all.reviews).await
}

async fn approve_all(operator: &Operator, reviews: &[Review]) -> Result<()> {
    for review in reviews {
        operator.approve(review)?;
        list_again(operator, &review.tool).await;
    }
    let names = join(reviews.iter().map(|review| &review.tool), ", ");
    say(if names.is_empty() { "No tool asks for anything.".into() } else { format!("\nAllowed: {names}.") });
    Ok(())
}
