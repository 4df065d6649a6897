//! `toolcell connect`

use anyhow::Result;
use toolcell::Project;
use toolcell::serve::{Client, Connection};

use super::terminal::{say, show};

/// Add this project's server to an agent client's config
#[derive(clap::Args)]
pub struct Args {
    client: Name,
    /// Only show what would be added
    #[arg(long)]
    print: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Name {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
    Gemini,
}

impl Args {
    pub fn run(self, project: &Project) -> Result<()> {
        let client = match self.client {
            Name::ClaudeCode => Client::ClaudeCode,
            Name::ClaudeDesktop => Client::ClaudeDesktop,
            Name::Cursor => Client::Cursor,
            Name::Vscode => Client::VsCode,
            Name::Codex => Client::Codex,
            Name::Gemini => Client::Gemini,
        };
        let connection = Connection::new(client, project.places(), &std::env::current_exe()?)?;
        if self.print {
            say(format!("For {}:", connection.path.display()));
            return show(connection.snippet()?);
        }
        connection.write()?;
        say(format!(
            "The server `toolcell` is now in {}. Restart the client, or reload its servers.",
            connection.path.display()
        ));
        Ok(())
    }
}
