//! `toolcell ui`

use anyhow::Result;
use toolcell::serve::Console;
use toolcell::{Operator, Project, os};

use super::terminal::{say, show};

/// Open the console in a browser: try tools, review their grants, and see what they did
#[derive(clap::Args)]
#[command(after_help = "The first line printed is the console's address. Whoever has it can grant anything.

Examples:
  toolcell ui
  toolcell ui --port 7300 --no-open")]
pub struct Args {
    /// The port of 127.0.0.1 to listen on [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
    /// Print the address, and start no browser
    #[arg(long)]
    no_open: bool,
}

impl Args {
    pub async fn run(self, project: &Project) -> Result<()> {
        let (stop, console) = (os::stop_signal()?, Console::bind(self.port.unwrap_or(0)).await?);
        show(console.url())?;
        say("The console is at that address, which is for you alone. Ctrl-C stops it.");
        if !self.no_open {
            tokio::spawn(open_browser(console.single_use_url()));
        }
        Ok(console.serve(Operator::new(project), stop).await?)
    }
}

async fn open_browser(url: String) {
    if !os::open_in_browser(&url).await {
        say("No browser could be started; open the address yourself.");
    }
}
