//! `toolcell connect`

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolcell::Project;
use toolcell::serve::{Client, Connection};

use super::list::say_problems;
use super::terminal::{ask, can_ask, say, show};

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
    /// Replace an entry that serves another project, without being asked
    #[arg(long, short)]
    yes: bool,
}

pub fn client() -> impl TypedValueParser<Value = Client> {
    let named = |name: String| Client::ALL.into_iter().find(|client| client.name() == name).ok_or("no such client");
    PossibleValuesParser::new(Client::ALL.map(Client::name)).try_map(named)
}

impl Args {
    pub async fn run(self, project: &Project) -> Result<()> {
        let connection = Connection::new(self.client, project, &std::env::current_exe()?)?;
        let path = connection.path.display();
        if self.print {
            say(format!("For {path}:"));
            return show(connection.snippet()?);
        }
        if let Some(concern) = connection.concern()?.filter(|_| !self.yes) {
            let is_agreed =
                can_ask() && ask(&format!("In {path}, {concern}.\nWrite the entry for this project?")) == Some(true);
            if !is_agreed {
                bail!("{path} is left as it is, because {concern}. Add --yes to write it all the same");
            }
        }
        // Some clients wait only a second for the list, and never ask for it again.
        say_problems(&project.list().await);
        connection.write()?;
        say(format!("The server `toolcell` is now in {path}. Restart the client, or reload its servers."));
        for note in connection.notes() {
            say(format!("{note}."));
        }
        Ok(())
    }
}
