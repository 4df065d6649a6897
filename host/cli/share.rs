//! `toolcell add`, `sync`, `update`, `remove` and `publish`

use std::sync::Arc;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use toolcell::install::{self, Candidate, Launch, OnProgress, Origin};
use toolcell::text::join;
use toolcell::{Digest, Operator, Project, VarName};

use super::allow::list_again;
use super::input::variable;
use super::terminal::{ask_about, can_ask, say, show};
use super::{Reported, Usage};

/// Install MCP servers from npm or PyPI, or tools from files, URLs or registries. They are pinned. This grants nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell add npm:@modelcontextprotocol/server-filesystem --name fs -- .
  toolcell add pypi:mcp-server-time
  toolcell add npm:tavily-mcp --secret TAVILY_API_KEY
  toolcell add oci://registry.example.com/team/greet:1
  toolcell add https://example.com/greet.wasm ./notes.wasm --yes
  toolcell add --user oci://registry.example.com/team/search:2
  toolcell add ~/Downloads/component.wasm --name notes")]
pub struct AddArgs {
    /// npm:PACKAGE[@VERSION], pypi:PACKAGE[==VERSION], a path, an https:// URL, or oci://REGISTRY/REPOSITORY[:TAG]
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<String>,
    /// Install it as tools/NAME.wasm [default: the last part of SOURCE]
    #[arg(long)]
    name: Option<String>,
    /// Give a server a variable that is no secret
    #[arg(long, value_name = "VAR=VALUE", value_parser = variable)]
    env: Vec<(VarName, String)>,
    /// A key that a server needs. It gets a placeholder, also where an argument has ${VAR}
    #[arg(long, value_name = "VAR")]
    secret: Vec<VarName>,
    #[command(flatten)]
    consent: Consent,
    /// A server's arguments
    #[arg(last = true, value_name = "ARGUMENT")]
    args: Vec<String>,
}

#[derive(clap::Args)]
struct Consent {
    /// Refuse a component with any other SHA-256 digest
    #[arg(long, value_name = "HEX", value_parser = digest)]
    sha256: Option<Digest>,
    /// Install without being asked. It still grants nothing
    #[arg(long, short)]
    yes: bool,
}

fn digest(word: &str) -> Result<Digest, &'static str> {
    word.strip_prefix("sha256:").unwrap_or(word).parse()
}

/// Not left to clap, which would repeat a password in the word.
fn origin(word: &str) -> Result<Origin, Usage> {
    word.parse().map_err(|cause| Usage(format!("that address cannot be used: {cause}")))
}

impl AddArgs {
    pub async fn run(self, project: &Project) -> Result<()> {
        let launch = Launch { args: self.args, variables: self.env.into_iter().collect(), secrets: self.secret };
        let is_for_one = self.name.is_some() || self.consent.sha256.is_some() || launch != Launch::default();
        if self.sources.len() > 1 && is_for_one {
            let message = "--name and --sha256 are for one source, as are a server's settings; add that one by itself";
            return Err(Usage(message.into()).into());
        }
        let launched =
            |word: &String| origin(word)?.launched_with(launch.clone()).map_err(|error| Usage(error.to_string()));
        let origins: Vec<Origin> = self.sources.iter().map(launched).collect::<Result<_, _>>()?;
        let mut candidates: Vec<Candidate> = Vec::new();
        for origin in &origins {
            let (name, sha256) = (self.name.as_deref(), self.consent.sha256);
            let candidate = with_bar(async |bar| install::add(project, origin, name, sha256, bar).await).await?;
            if candidates.iter().any(|other| other.name().eq_ignore_ascii_case(candidate.name())) {
                bail!(
                    "two sources would be {}, so nothing was installed; add one by itself with --name",
                    candidate.name()
                );
            }
            candidates.push(candidate);
        }
        self.consent.install(project, &candidates).await?;
        approve_variables(&Operator::new(project), &candidates[0]).await
    }
}

/// The person has just typed them. Unless they are approved, a later grant to act would not count.
async fn approve_variables(operator: &Operator, candidate: &Candidate) -> Result<()> {
    let typed = candidate.variable_grants();
    if !typed.is_empty() {
        operator.approve(&operator.review(candidate.name(), Some(typed)).await?)?;
    }
    Ok(())
}

impl Consent {
    async fn install(&self, project: &Project, candidates: &[Candidate]) -> Result<()> {
        let (names, text) = (join(candidates.iter().map(Candidate::name), ", "), join(candidates, "\n"));
        let were = if candidates.len() == 1 { "was" } else { "were" };
        if self.yes || !can_ask() {
            say(&text);
        }
        if !self.yes && !can_ask() {
            bail!(
                "{names} {were} not installed, because there is no terminal to ask on. Run this on one, or add --yes"
            );
        }
        if !self.yes && ask_about(&text, "Install this?") != Some(true) {
            bail!("{names} {were} not installed");
        }
        for candidate in candidates {
            candidate.install()?;
            show(match project.places().holds_user_tools() {
                true => format!("{} is installed for every project of yours", candidate.name()),
                false => format!("tools/{}.wasm is installed, and pinned in toolcell.toml", candidate.name()),
            })?;
        }
        advise(project, &candidates.iter().map(|candidate| candidate.name().into()).collect::<Vec<_>>()).await;
        Ok(())
    }
}

async fn advise(project: &Project, names: &[String]) {
    let mut tools = Vec::new();
    for name in names {
        tools.extend(project.inspect_all(name).await.unwrap_or_default());
    }
    super::list::warn_of_names(&tools);
    let command = match names {
        [name] => format!("toolcell allow {name}"),
        _ => "toolcell allow".into(),
    };
    if tools.iter().any(|listed| listed.permit.lapsed) {
        say(format!("Your approval was for other bytes, so it has lapsed. `{command}` renews it."));
    } else if tools.iter().any(|listed| listed.permit.unanswered) {
        say(format!("Nothing was granted. `{command}` shows what is asked for."));
    }
}

/// Fetch the tools that toolcell.toml pins, by their digests. This grants nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell sync
  toolcell sync greet --force")]
pub struct SyncArgs {
    /// [default: every pinned tool]
    name: Option<String>,
    /// Also replace a file that toolcell did not install
    #[arg(long)]
    force: bool,
}

impl SyncArgs {
    pub async fn run(self, project: &Project) -> Result<()> {
        let mut restored = Vec::new();
        let outcome = for_each_pin(project, self.name, async |name| {
            if !with_bar(async |bar| install::sync(project, name, self.force, bar).await).await? {
                return show(format!("{name} matches its pin"));
            }
            restored.push(name.to_owned());
            show(format!("{name} was restored"))
        })
        .await;
        advise(project, &restored).await;
        outcome
    }
}

/// Fetch a pinned tool anew, show what changed, and ask. Its approval lapses with its bytes
#[derive(clap::Args)]
#[command(mut_arg("sha256", |sha256| sha256.requires("name")))]
#[command(after_help = "Examples:
  toolcell update
  toolcell update greet oci://registry.example.com/team/greet:2")]
pub struct UpdateArgs {
    /// [default: every pinned tool]
    name: Option<String>,
    /// Where to fetch it from now on, such as another tag [default: its origin]
    source: Option<String>,
    #[command(flatten)]
    consent: Consent,
}

impl UpdateArgs {
    pub async fn run(self, project: &Project) -> Result<()> {
        let (source, sha256) = (self.source.as_deref().map(origin).transpose()?, self.consent.sha256);
        for_each_pin(project, self.name, async |name| {
            match with_bar(async |bar| install::update(project, name, source.as_ref(), sha256, bar).await).await? {
                Some(candidate) => self.consent.install(project, &[candidate]).await,
                None => {
                    list_again(&Operator::new(project), name).await;
                    show(format!("{name} is up to date"))
                }
            }
        })
        .await
    }
}

/// One tool's failure does not hold up the others.
async fn for_each_pin(
    project: &Project,
    only: Option<String>,
    mut work: impl AsyncFnMut(&str) -> Result<()>,
) -> Result<()> {
    let names = only.map_or_else(|| install::pinned(project), |name| Ok(vec![name]))?;
    if names.is_empty() {
        say("toolcell.toml pins no tools. `toolcell add SOURCE` installs one.");
    }
    let mut all_passed = true;
    for name in names {
        all_passed &= work(&name).await.inspect_err(|error| say(format!("error: {error:#}"))).is_ok();
    }
    if all_passed { Ok(()) } else { Err(Reported.into()) }
}

/// Delete tools/NAME.wasm with its pin, config and grants
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell remove greet")]
pub struct RemoveArgs {
    /// A tool, as `toolcell list` shows it
    name: String,
}

impl RemoveArgs {
    pub fn run(self, project: &Project) -> Result<()> {
        install::remove(project, &self.name)?;
        show(format!("{} is removed, with its pin and grants", self.name))
    }
}

/// Push a tool to a registry, with your Docker login
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell publish greet oci://registry.example.com/team/greet:1")]
pub struct PublishArgs {
    /// A tool, as `toolcell list` shows it
    name: String,
    /// oci://REGISTRY/REPOSITORY[:TAG]
    target: String,
}

impl PublishArgs {
    pub async fn run(self, project: &Project) -> Result<()> {
        let target = origin(&self.target)?;
        let published = with_bar(async |bar| install::publish(project, &self.name, &target, bar).await).await?;
        show(&published.origin)?;
        say(format!("Others can install it with `toolcell add {target} --sha256 {}`.", published.sha256));
        Ok(())
    }
}

/// The bar is drawn only on a terminal, and is gone afterwards.
pub async fn with_bar<T>(work: impl AsyncFnOnce(&OnProgress) -> T) -> T {
    let style = ProgressStyle::with_template("{bar:30} {bytes} {msg}").expect("the template is fixed");
    let bar = ProgressBar::no_length().with_style(style);
    let shown = bar.clone();
    let progress: OnProgress = Arc::new(move |done, total| {
        if let Some(total) = total.filter(|total| shown.length() != Some(*total)) {
            shown.set_length(total);
            shown.set_message(format!("of {}", indicatif::HumanBytes(total)));
        }
        shown.set_position(done);
    });
    let outcome = work(&progress).await;
    bar.finish_and_clear();
    outcome
}
