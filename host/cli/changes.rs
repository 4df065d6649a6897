//! `toolcell diff` and `toolcell undo`

use anyhow::Result;
use toolcell::text::join;
use toolcell::{Commit, Operator};

use super::log::local_time;
use super::terminal::{say, show, show_exactly};

/// Show what a call changed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell diff
  toolcell diff 3b90")]
pub struct DiffArgs {
    /// The call's ID from `toolcell log`, or its start [default: the last call whose changes stand]
    id: Option<String>,
}

/// Reverse what a call changed, unless that would destroy a later edit
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell undo
  toolcell undo 3b90")]
pub struct UndoArgs {
    /// The call's ID from `toolcell log`, or its start [default: the last call whose changes stand]
    id: Option<String>,
}

fn name(commit: &Commit) -> String {
    format!("call {} ({}, {})", commit.author.id, commit.author.tool, local_time(commit.time))
}

impl DiffArgs {
    pub fn run(self, operator: &Operator) -> Result<()> {
        let (commit, changes) = operator.changes(self.id.as_deref())?;
        say(format!("The changes of {}{}:", name(&commit), if commit.stands { "" } else { ", since undone" }));
        show_exactly(&changes.diff())
    }
}

impl UndoArgs {
    pub fn run(self, operator: &Operator) -> Result<()> {
        let commit = operator.undo(self.id.as_deref())?;
        show(format!("Undid {}, which had:\n  {}", name(&commit), join(&commit.changed, "\n  ")))
    }
}
