//! `toolcell serve`

use std::io::{self, IsTerminal};

use anyhow::Result;
use toolcell::Project;

use super::stop_signal;
use super::terminal::say;

/// Serve the tools to an agent, as an MCP server on standard input and output
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub async fn run(self, project: &Project) -> Result<()> {
        if io::stdin().is_terminal() {
            say("Waiting for an MCP client on standard input. An agent starts this command itself; Ctrl-C stops it.");
        }
        Ok(toolcell::serve::stdio(project.clone(), stop_signal()?).await?)
    }
}
