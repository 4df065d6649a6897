//! `toolcell connect`

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolcell::Project;
use toolcell::serve::{Client, Connection};

use super::terminal::{say, show};

/// Add this project's server to an agent client's config
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell connect claude-code
  toolcell connect codex --print")]
pub struct Args {
    #[arg(value_parser = client())]
    client: Client,
    /// Only show what would be added
    #[arg(long)]
    print: bool,
}

fn client() -> impl TypedValueParser<Value = Client> {
    let named = |name: String| Client::ALL.into_iter().find(|client| client.name() == name).ok_or("no such client");
    PossibleValuesParser::new(Client::ALL.map(Client::name)).try_map(named)
}

impl Args {
    pub fn run(self, project: &Project) -> Result<()> {
        let connection = Connection::new(self.client, project.places(), &std::env::current_exe()?)?;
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
