//! `toolcell import`

use anyhow::{Result, anyhow, bail};
use toolcell::install::{self, Candidate};
use toolcell::serve::{Client, Found, find_servers, replace_servers};
use toolcell::text::{join, one_line};
use toolcell::{Grant, NetRule, Operator, Options, Placement, Project, Secret, VarName};

use super::allow::list_again;
use super::connect::client;
use super::input::variable;
use super::share::with_bar;
use super::terminal::{ask_about, ask_for_text, can_ask, say, show};

/// Move an agent client's npx and uvx servers into the sandbox, and their keys into secrets
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell import claude-code
  toolcell import cursor --host GITHUB_TOKEN=api.github.com --yes")]
pub struct Args {
    #[arg(value_parser = client())]
    client: Client,
    /// Where a key may be sent. On a terminal, you are asked for any that this leaves out
    #[arg(long, value_name = "VAR=HOST", value_parser = binding)]
    host: Vec<(VarName, NetRule)>,
    /// Do it without being asked
    #[arg(long, short)]
    yes: bool,
}

fn binding(word: &str) -> Result<(VarName, NetRule), String> {
    let (name, host) = variable(word)?;
    Ok((name, host.parse()?))
}

/// A server that is ready to take its entry's place.
struct Move<'a> {
    found: &'a Found,
    candidate: Candidate,
    secrets: Vec<(VarName, Secret)>,
    /// Keeps its file and its secrets: this project, or that of the person's own tools.
    home: &'a Project,
}

impl Args {
    pub async fn run(self, project: &Project) -> Result<()> {
        let binary = std::env::current_exe()?;
        let all = find_servers(self.client, project, &binary)?;
        if all.is_empty() {
            bail!("{} has no other MCP server, here or for all your projects", self.client.name());
        }
        let users = Options::for_user_tools().on_notice(|text| say(text)).open()?;
        let (mut moves, mut left) = (Vec::<Move<'_>>::new(), Vec::new());
        let mut leave =
            |found: &Found, cause: anyhow::Error| left.push(format!("{}: {cause:#}", one_line(&found.name, 80)));
        for found in &all {
            match self.prepare(found, if found.is_user_wide { &users } else { project }, &moves).await {
                Ok(ready) => moves.push(ready),
                Err(cause) => leave(found, cause),
            }
        }
        let mut moved = Vec::new();
        if !moves.is_empty() {
            self.ask(&moves)?;
        }
        for ready in &moves {
            match ready.carry_out(project).await {
                Ok(()) => moved.push(ready.found),
                Err(cause) => leave(ready.found, cause),
            }
        }
        if !left.is_empty() {
            say(format!("\nThese stay as they are, outside the sandbox:\n  - {}", left.join("\n  - ")));
        }
        if moved.is_empty() {
            bail!("no server was moved");
        }
        let backups = replace_servers(self.client, project, &binary, &moved)?;
        show(format!("Moved into the sandbox: {}", join(moved.iter().map(|found| one_line(&found.name, 80)), ", ")))?;
        say(format!(
            "The old config, with its keys, is kept as {}.",
            join(backups.iter().map(|path| path.display()), " and ")
        ));
        say("`toolcell allow` offers what else they ask for. Then restart the client.");
        Ok(())
    }

    async fn prepare<'a>(&self, found: &'a Found, home: &'a Project, others: &[Move<'_>]) -> Result<Move<'a>> {
        let plan = found.plan.as_ref().map_err(|cause| anyhow!("{cause}"))?;
        let name = found.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let name = name.trim_matches(['-', '_']);
        if others.iter().any(|other| other.candidate.name().eq_ignore_ascii_case(name)) {
            bail!("another server has its name");
        }
        if let Some((key, _)) = plan.keys.iter().find(|(key, _)| !can_ask() && self.hosts_of(key).is_empty()) {
            bail!("its key {key} is bound to no host; name one with --host {key}=HOST");
        }
        let candidate = with_bar(async |bar| install::add(home, &plan.origin, Some(name), None, bar).await).await?;
        let (stored, mut secrets) = (Operator::new(home).secrets()?, Vec::new());
        for (key, source) in &plan.keys {
            let secret = Secret::new(source.clone(), self.bind(key, &candidate)?, Placement::default())?;
            let rivals = others.iter().flat_map(|other| &other.secrets).map(|(name, secret)| (name, secret));
            match stored.iter().chain(rivals).find(|(name, _)| *name == key) {
                _ if secret.value().is_none() => bail!("its key {key} has no value in this shell"),
                Some((_, old)) if old.value() != secret.value() || old.hosts != secret.hosts => {
                    bail!("there is a secret {key} already, with another value or other hosts")
                }
                old => secrets.push((key.clone(), old.map_or(secret, |(_, old)| old.clone()))),
            }
        }
        Ok(Move { found, candidate, secrets, home })
    }

    fn hosts_of(&self, key: &VarName) -> Vec<NetRule> {
        self.host.iter().filter(|(name, _)| name == key).map(|(_, host)| host.clone()).collect()
    }

    /// Only what a person types binds a key to a host, so Enter alone accepts nothing.
    fn bind(&self, key: &VarName, candidate: &Candidate) -> Result<Vec<NetRule>> {
        if let hosts @ [_, ..] = &self.hosts_of(key)[..] {
            return Ok(hosts.to_vec());
        }
        if !candidate.hosts().is_empty() {
            say(format!("The code of {} names {}.", candidate.name(), candidate.hosts().join(", ")));
        }
        let typed = ask_for_text(&format!(
            "Type the hosts that {key} may be sent to, or nothing to leave {}:",
            candidate.name()
        ));
        let hosts = typed.iter().flat_map(|line| line.split([' ', ','])).filter(|word| !word.is_empty());
        let hosts: Vec<NetRule> =
            hosts.map(str::parse).collect::<Result<_, _>>().map_err(|cause| anyhow!("{cause}"))?;
        if hosts.is_empty() {
            bail!("its key {key} is bound to no host");
        }
        Ok(hosts)
    }

    fn ask(&self, moves: &[Move<'_>]) -> Result<()> {
        let text = join(moves.iter().map(Move::describe), "\n");
        if self.yes || !can_ask() {
            say(&text);
        }
        if !self.yes && !can_ask() {
            bail!("nothing was changed, because there is no terminal to ask on. Run this on one, or add --yes");
        }
        if !self.yes && ask_about(&text, "Install these, allow that, and replace their entries?") != Some(true) {
            bail!("nothing was changed");
        }
        Ok(())
    }
}

impl Move<'_> {
    fn grants(&self) -> Vec<Grant> {
        let of = |(key, secret): &(VarName, Secret)| {
            let hosts = secret.hosts.iter().cloned().map(Grant::Net);
            std::iter::once(Grant::Secret(key.clone())).chain(hosts).collect::<Vec<_>>()
        };
        let variables = self.candidate.variable_grants();
        let all: toolcell::Grants = self.secrets.iter().flat_map(of).chain(variables).collect();
        all.items()
    }

    fn describe(&self) -> String {
        let (Found { name, file, is_user_wide, .. }, grants) = (self.found, self.grants());
        let scope = if *is_user_wide { "for every project of yours" } else { "for this project" };
        let allowed = if grants.is_empty() { "compute, and nothing else".into() } else { join(grants, "\n  ") };
        let entry = format!("{} in {}, {scope}", one_line(name, 80), file.display());
        format!("{}\nIt takes the place of:\n  {entry}\n\nIt will be allowed to:\n  {allowed}\n", self.candidate)
    }

    async fn carry_out(&self, project: &Project) -> Result<()> {
        let (operator, name) = (Operator::new(project), self.candidate.name());
        self.candidate.install()?;
        for (key, secret) in &self.secrets {
            Operator::new(self.home).set_secret(key, secret.clone())?;
        }
        if !self.grants().is_empty() {
            let review = operator.review(name, Some(self.grants())).await?;
            if review.digest != self.candidate.digest() {
                bail!("another file has the name {name} here");
            }
            operator.approve(&review)?;
        }
        if !list_again(&operator, name).await {
            bail!("{name} is installed, but does not list its tools; remove the entry yourself once it does");
        }
        Ok(())
    }
}
