//! The command line: parse, call the library, print.

mod access;
mod allow;
mod author;
mod call;
mod changes;
mod connect;
mod doctor;
mod here;
mod import;
mod input;
mod inspect;
mod list;
mod log;
mod pending;
mod revoke;
mod secret;
mod serve;
mod share;
mod terminal;
mod ui;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use tokio::runtime::Builder;
use toolcell::{Operator, Project, os};

use here::Here;
use terminal::{say, show};

/// Runs AI-agent tools from tools/*.wasm, each call in a fresh sandbox
#[derive(Parser)]
#[command(name = "toolcell", version, max_term_width = 100)]
#[command(after_help = "Examples:
  toolcell new hello --lang ts
  toolcell build
  toolcell call hello name=world
  toolcell connect claude-code

Exit status: 0 done, 1 the call or action failed, 2 wrong usage.")]
struct Cli {
    #[command(flatten)]
    named: here::Named,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[expect(clippy::large_enum_variant, reason = "a process parses one")]
enum Command {
    #[command(flatten)]
    InProject(InProject),
    Doctor(doctor::Args),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Examples:
  toolcell completions bash > ~/.local/share/bash-completion/completions/toolcell
  toolcell completions zsh > ~/.zfunc/_toolcell
  toolcell completions fish > ~/.config/fish/completions/toolcell.fish")]
    Completions {
        shell: Shell,
    },
    /// Print the JSON Schema of toolcell.toml, for editors
    #[command(after_help = "Examples:
  toolcell schema > toolcell.schema.json")]
    Schema,
}

#[derive(Subcommand)]
enum InProject {
    List(list::Args),
    Inspect(inspect::Args),
    Call(call::Args),
    Allow(Box<allow::Args>),
    Revoke(revoke::Args),
    Pending(pending::PendingArgs),
    Answer(pending::AnswerArgs),
    Serve(serve::Args),
    Connect(connect::Args),
    Import(import::Args),
    Ui(ui::Args),
    Log(log::Args),
    Diff(changes::DiffArgs),
    Undo(changes::UndoArgs),
    Redo(changes::RedoArgs),
    Secret(Scoped<secret::Args>),
    New(author::NewArgs),
    /// Build tools/NAME/ into tools/NAME.wasm. A Rust tool's build scripts run outside the sandbox
    #[command(after_help = "Examples:
  toolcell build
  toolcell build hello")]
    Build(author::SourceArgs),
    /// Build a tool, and run the cases in its tests.json on a scratch workspace
    #[command(after_help = "Examples:
  toolcell test hello")]
    Test(author::SourceArgs),
    /// Build and test again whenever a source file is saved
    #[command(after_help = "Examples:
  toolcell dev hello")]
    Dev(author::SourceArgs),
    Add(Scoped<share::AddArgs>),
    Sync(Scoped<share::SyncArgs>),
    Update(Scoped<share::UpdateArgs>),
    Remove(Scoped<share::RemoveArgs>),
    Publish(share::PublishArgs),
}

// A command that can be for the person's own tools. A doc comment here would replace the command's help.
#[derive(clap::Args)]
struct Scoped<T: clap::Args> {
    #[command(flatten)]
    args: T,
    /// For the tools and secrets that you have in every project
    #[arg(long, global = true)]
    user: bool,
}

/// A mistake in the command line that only shows after parsing it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// A failure that has been printed already.
#[derive(Debug, thiserror::Error)]
#[error("failed")]
struct Reported;

pub fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else {
        return ExitCode::SUCCESS;
    };
    if !error.is::<Reported>() {
        say(format!("error: {error:#}"));
    }
    ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
}

fn run(Cli { mut named, command }: Cli) -> Result<()> {
    os::raise_open_file_limit();
    if matches!(&command, Command::InProject(InProject::Serve(args)) if args.http.is_none()) {
        named.follow_client_into_worktree();
    }
    let options = match &command {
        Command::InProject(command) if command.is_for_user_tools() => named.user_options()?,
        _ => named.options(),
    };
    let options = options.on_notice(|text| say(text));
    match command {
        Command::InProject(command) => {
            let project = options.open()?;
            run_in(&project, &named.here(project.places()), command)
        }
        Command::Doctor(args) => Builder::new_current_thread().enable_all().build()?.block_on(args.run(options)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "toolcell", &mut script);
            show(String::from_utf8(script)?)
        }
        Command::Schema => show(format!("{:#}", toolcell::settings_schema())),
    }
}

fn run_in(project: &Project, here: &Here<'_>, command: InProject) -> Result<()> {
    let may_offer = !matches!(command, InProject::Serve(_)) && !command.is_for_user_tools();
    if may_offer && (terminal::can_ask() || matches!(command, InProject::List(_))) {
        here::offer_former_data(&Operator::new(project))?;
    }
    // With one client, a second thread would only add hops.
    let has_many_clients = matches!(&command, InProject::Serve(args) if args.http.is_some());
    let runtime = if has_many_clients { Builder::new_multi_thread() } else { Builder::new_current_thread() }
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(command.run(project, here));
    project.wait_for_commits();
    // A thread that reads a terminal would never end.
    runtime.shutdown_timeout(std::time::Duration::from_millis(200));
    project.flush_history();
    outcome
}

impl InProject {
    fn is_for_user_tools(&self) -> bool {
        match self {
            Self::Secret(Scoped { user, .. })
            | Self::Add(Scoped { user, .. })
            | Self::Sync(Scoped { user, .. })
            | Self::Update(Scoped { user, .. })
            | Self::Remove(Scoped { user, .. }) => *user,
            _ => false,
        }
    }

    async fn run(self, project: &Project, here: &Here<'_>) -> Result<()> {
        let operator = &Operator::new(project);
        match self {
            Self::List(args) => args.run(project).await,
            Self::Inspect(args) => args.run(project).await,
            Self::Call(args) => args.run(project).await,
            Self::Allow(args) => args.run(operator, here).await,
            Self::Revoke(args) => args.run(operator, here),
            Self::Pending(args) => args.run(operator).await,
            Self::Answer(args) => args.run(operator).await,
            Self::Serve(args) => args.run(project).await,
            Self::Connect(args) => args.run(project).await,
            Self::Import(args) => args.run(project).await,
            Self::Ui(args) => args.run(project).await,
            Self::Log(args) => args.run(operator, here),
            Self::Diff(args) => args.run(operator),
            Self::Undo(args) => args.run(operator),
            Self::Redo(args) => args.run(operator),
            Self::Secret(scoped) => scoped.args.run(operator),
            Self::New(args) => args.run(project),
            Self::Build(args) => args.build(project, false).await,
            Self::Test(args) => args.build(project, true).await,
            Self::Dev(args) => args.dev(project).await,
            Self::Add(scoped) => scoped.args.run(project).await,
            Self::Sync(scoped) => scoped.args.run(project).await,
            Self::Update(scoped) => scoped.args.run(project).await,
            Self::Remove(scoped) => scoped.args.run(project),
            Self::Publish(args) => args.run(project).await,
        }
    }
}
