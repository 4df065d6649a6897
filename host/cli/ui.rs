//! `toolcell ui`

use std::env;
use std::process::Stdio;

use anyhow::Result;
use tokio::process::Command;
use toolcell::Project;
use toolcell::serve::Console;

use super::stop_signal;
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
        let (stop, console) = (stop_signal()?, Console::bind(self.port.unwrap_or(0)).await?);
        show(console.url())?;
        say("The console is at that address, which is for you alone. Ctrl-C stops it.");
        if !self.no_open {
            tokio::spawn(open_browser(console.single_use_url()));
        }
        Ok(console.serve(project.clone(), stop).await?)
    }
}

async fn open_browser(url: String) {
    let usual = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
    let program = env::var_os("BROWSER").filter(|program| !program.is_empty()).unwrap_or_else(|| usual.into());
    let mut browser = Command::new(program);
    // In a group of its own, so that Ctrl-C does not close it.
    browser.arg(url).process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if !browser.status().await.is_ok_and(|status| status.success()) {
        say("No browser could be started; open the address yourself.");
    }
}
