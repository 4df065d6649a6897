//! `toolcell revoke`

use anyhow::{Context, Result, bail};
use toolcell::Operator;
use toolcell::text::{join, one_line};

use super::access::Access;
use super::here::Here;
use super::terminal::say;

/// Take back your approval of a tool, or only the grants that flags name, in running servers too
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell revoke edit_file
  toolcell revoke edit_file --write docs
  toolcell revoke edit_file --shared")]
pub struct Args {
    /// A tool, as `toolcell list` shows it
    name: String,
    #[command(flatten)]
    access: Access,
    /// Also remove the grants from toolcell.toml, and so for the whole team
    #[arg(long)]
    shared: bool,
}

impl Args {
    pub fn run(self, operator: &Operator, here: &Here<'_>) -> Result<()> {
        let (name, grants) = (one_line(&self.name, 80), self.access.grants(here)?);
        // The approval goes first, so that a broken `toolcell.toml` cannot keep a grant alive.
        if !grants.is_empty() {
            let wider = operator.revoke_grants(&self.name, &grants)?;
            say(format!("Taken back from {name}: {}.", join(&grants, "; ")));
            if !wider.is_empty() {
                say(format!("It may still {}, which covers that. Revoke that too to end it.", join(wider, "; ")));
            }
        } else if operator.revoke(&self.name)? {
            say(format!("{name} now has no grants."));
        } else if operator.has_tool(&self.name) {
            say(format!("{name} had no grants in this workspace."));
        } else {
            bail!(
                "there is no tool or approval named \"{name}\", so nothing was revoked; `toolcell list` shows the tools"
            );
        }
        if self.shared {
            let grants = Some(&grants[..]).filter(|grants| !grants.is_empty());
            operator
                .remove_from_settings(&self.name, grants)
                .context("the approval is revoked, but toolcell.toml still asks for it")?;
            say("toolcell.toml no longer asks for that.");
        }
        Ok(())
    }
}
