//! `toolcell allow` and `toolcell revoke`

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;
use toolcell::text::{join, one_line};
use toolcell::{CommandRule, Confirm, Grant, Limit, NetRule, Operator, PathPattern, Places, VarName};

use super::Usage;
use super::input::{json_or_text, pair};
use super::terminal::{ask, can_ask, say};

/// Grant a tool access. With no flags, offers what the tool and toolcell.toml ask for
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell allow repo_search
  toolcell allow edit_file --write src --write '**/*.md' --yes
  toolcell allow github_issues --net api.github.com --secret GITHUB_TOKEN
  toolcell allow deploy_run --run 'deploy=./deploy.sh {target:staging|prod}'")]
pub struct Args {
    /// A tool, as `toolcell list` shows it
    name: String,
    /// Read a path or glob in the workspace, and what is below it
    #[arg(long, value_name = "PATH")]
    read: Vec<String>,
    /// Read and write a path or glob
    #[arg(long, value_name = "PATH")]
    write: Vec<String>,
    /// Send requests to [METHODS ][SCHEME://][*.]HOST[:PORT][/PATH]
    #[arg(long, value_name = "HOST")]
    net: Vec<NetRule>,
    /// Use a secret in requests, without seeing it
    #[arg(long, value_name = "VAR")]
    secret: Vec<VarName>,
    /// See a secret's real value, as signing a request takes
    #[arg(long, value_name = "VAR")]
    raw_secret: Vec<VarName>,
    /// Run [NAME=]PROGRAM ARG… outside the sandbox. An argument may hold a slot {NAME:TYPE}, where TYPE is int, word, path, text or a|b
    #[arg(long, value_name = "COMMAND")]
    run: Vec<CommandRule>,
    /// When to ask: never, before each call, or before its diff is committed
    #[arg(long, value_name = "never|call|diff", value_parser = confirm)]
    confirm: Option<Confirm>,
    /// Change a limit; `toolcell inspect` lists them
    #[arg(long, value_name = "NAME=VALUE", value_parser = limit)]
    limit: Vec<Grant>,
    /// Set a config value. VALUE is JSON, or else text
    #[arg(long, value_name = "KEY=VALUE", value_parser = config)]
    config: Vec<Grant>,
    /// Set an environment variable that is no secret
    #[arg(long, value_name = "VAR=VALUE", value_parser = env)]
    env: Vec<Grant>,
    /// Mark the tool as your own, so that it keeps its grants when rebuilt from its source folder
    #[arg(long)]
    dev: bool,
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
    let (name, value) = pair(word)?;
    Ok(Grant::Env(name.parse()?, value))
}

/// Shells complete absolute paths, so one inside the workspace is taken too.
fn pattern(typed: &str, places: &Places) -> Result<PathPattern, Usage> {
    let inside = places.within_workspace(Path::new(typed)).and_then(Path::to_str);
    inside.map_or(typed, |inside| if inside.is_empty() { "." } else { inside }).parse().map_err(Usage)
}

impl Args {
    fn grants(&self, places: &Places) -> Result<Vec<Grant>, Usage> {
        let paths = |typed: &[String], grant: fn(PathPattern) -> Grant| {
            typed.iter().map(|typed| pattern(typed, places).map(grant)).collect::<Result<Vec<_>, _>>()
        };
        Ok((paths(&self.read, Grant::Read)?.into_iter())
            .chain(paths(&self.write, Grant::Write)?)
            .chain(self.net.iter().cloned().map(Grant::Net))
            .chain(self.secret.iter().cloned().map(Grant::Secret))
            .chain(self.raw_secret.iter().cloned().map(Grant::RawSecret))
            .chain(self.run.iter().cloned().map(Grant::Run))
            .chain(self.confirm.map(Grant::Confirm))
            .chain([&self.limit, &self.config, &self.env].into_iter().flatten().cloned())
            .collect())
    }

    pub async fn run(self, operator: &Operator) -> Result<()> {
        let typed = self.grants(operator.project().places())?;
        let name = one_line(&self.name, 80);
        if self.yes && typed.is_empty() && !self.dev {
            let message = format!(
                "--yes approves only what flags spell out, never what a tool or a file asks for. Run `toolcell allow {name}` to see that, or add flags such as --read PATH"
            );
            return Err(Usage(message).into());
        }
        let mut review = operator.review(&self.name, (self.yes || !typed.is_empty()).then_some(typed)).await?;
        if self.dev {
            review.own_source = Some(operator.source_of(&self.name)?);
        }
        // A damaged history is no reason to keep a person from granting.
        let refusals = if self.yes { Vec::new() } else { operator.recent_refusals(&self.name).unwrap_or_default() };
        // Ahead of the offer, so that nobody takes them for part of it.
        let past = (!refusals.is_empty())
            .then(|| format!("In earlier calls it was refused to:\n  - {}\n\n", join(refusals, "\n  - ")));
        say(format!("{}{review}", past.unwrap_or_default()));
        if !self.yes {
            if review.offered.is_empty() && !review.releases_card && !self.dev {
                say(
                    "\nIt asks for nothing more. To grant more, use flags such as --read PATH; `toolcell allow --help` lists them.",
                );
                return Ok(());
            }
            if !can_ask() {
                bail!(
                    "nothing was granted, because there is no terminal to ask on. Run this on one, or spell the grants out as flags and add --yes"
                );
            }
            if ask("\nAllow this?") != Some(true) {
                bail!("nothing was granted");
            }
        }
        operator.approve(&review)?;
        let tools = operator.project().inspect_all(&self.name).await.map_err(|error| anyhow!(error.message))?;
        if tools.iter().any(|listed| listed.permit.suspended) {
            bail!(
                "that is approved, but {name} may not write, send or run yet: its config or variables in toolcell.toml are not as you approved them. \
                 Run `toolcell allow {name}` to review them, or spell new ones out with --config and --env"
            );
        }
        say("\nAllowed, and written to toolcell.toml.");
        Ok(())
    }
}

/// Take back all that a tool was granted, in running servers too
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell revoke edit_file")]
pub struct RevokeArgs {
    /// A tool, as `toolcell list` shows it
    name: String,
}

impl RevokeArgs {
    pub fn run(self, operator: &Operator) -> Result<()> {
        let name = one_line(&self.name, 80);
        if operator.revoke(&self.name)? {
            say(format!("{name} now has no grants."));
        } else if operator.project().places().tools().join(format!("{}.wasm", operator.stem_of(&self.name))).exists() {
            say(format!("{name} had no grants in this workspace."));
        } else {
            bail!(
                "there is no tool or approval named \"{name}\", so nothing was revoked; `toolcell list` shows the tools"
            );
        }
        Ok(())
    }
}
