//! The command line: parse, call the library, print.

mod allow;
mod author;
mod call;
mod changes;
mod connect;
mod doctor;
mod input;
mod inspect;
mod list;
mod log;
mod secret;
mod serve;
mod share;
mod terminal;
mod ui;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use tokio::runtime::Builder;
use toolcell::{Operator, Options, Project, os};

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
    /// The directory that holds tools/ and toolcell.toml
    #[arg(long, global = true, value_name = "DIR", default_value = ".", help_heading = "Places")]
    project: PathBuf,
    /// The files that tools work on [default: the project]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Places")]
    workspace: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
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
    Revoke(allow::RevokeArgs),
    Serve(serve::Args),
    Connect(connect::Args),
    Ui(ui::Args),
    Log(log::Args),
    Diff(changes::DiffArgs),
    Undo(changes::UndoArgs),
    Redo(changes::RedoArgs),
    #[command(subcommand)]
    Secret(secret::Args),
    New(author::NewArgs),
    /// Build tools/NAME/ into tools/NAME.wasm. This runs its author's code outside the sandbox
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
    Add(share::AddArgs),
    Sync(share::SyncArgs),
    Update(share::UpdateArgs),
    Remove(share::RemoveArgs),
    Publish(share::PublishArgs),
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

fn run(Cli { project, workspace, command }: Cli) -> Result<()> {
    os::raise_open_file_limit();
    let mut options = Options::new(project).on_notice(|text| say(text));
    if let Some(workspace) = workspace {
        options = options.workspace(workspace);
    }
    match command {
        Command::InProject(command) => run_in(&options.open()?, command),
        Command::Doctor(args) => Builder::new_current_thread().enable_all().build()?.block_on(args.run(options)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "toolcell", &mut script);
            show(String::from_utf8(script)?)
        }
        Command::Schema => show(format!("{:#}", toolcell::settings_schema())),
    }
}

fn run_in(project: &Project, command: InProject) -> Result<()> {
    if let Some(hint) = project.places().misplacement() {
        say(format!("note: {hint}"));
    }
    // With one client, a second thread would only add hops.
    let has_many_clients = matches!(&command, InProject::Serve(args) if args.http.is_some());
    let runtime = if has_many_clients { Builder::new_multi_thread() } else { Builder::new_current_thread() }
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(command.run(project));
    project.wait_for_commits();
    // A thread that reads a terminal would never end.
    runtime.shutdown_timeout(std::time::Duration::from_millis(200));
    project.flush_history();
    outcome
}

impl InProject {
    async fn run(self, project: &Project) -> Result<()> {
        let operator = &Operator::new(project);
        match self {
            Self::List(args) => args.run(project).await,
            Self::Inspect(args) => args.run(project).await,
            Self::Call(args) => args.run(project).await,
            Self::Allow(args) => args.run(operator).await,
            Self::Revoke(args) => args.run(operator),
            Self::Serve(args) => args.run(project).await,
            Self::Connect(args) => args.run(project),
            Self::Ui(args) => args.run(project).await,
            Self::Log(args) => args.run(operator),
            Self::Diff(args) => args.run(operator),
            Self::Undo(args) => args.run(operator),
            Self::Redo(args) => args.run(operator),
            Self::Secret(args) => args.run(operator),
            Self::New(args) => args.run(project),
            Self::Build(args) => args.build(project, false).await,
            Self::Test(args) => args.build(project, true).await,
            Self::Dev(args) => args.dev(project).await,
            Self::Add(args) => args.run(project).await,
            Self::Sync(args) => args.run(project).await,
            Self::Update(args) => args.run(project).await,
            Self::Remove(args) => args.run(project),
            Self::Publish(args) => args.run(project).await,
        }
    }
}
