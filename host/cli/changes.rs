//! `toolcell diff`, `undo` and `redo`

use anyhow::Result;
use jiff::Timestamp;
use toolcell::text::join;
use toolcell::{Commit, Operator, Reversal, Selection};

use super::log::{local_time, since};
use super::terminal::{say, show, show_exactly};

#[derive(clap::Args)]
struct Calls {
    /// IDs from `toolcell log`, or their starts [default: the last call whose changes stand]
    #[arg(value_name = "ID", conflicts_with_all = ["last", "since", "conversation"])]
    ids: Vec<String>,
    /// The last N calls whose changes stand
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
    /// The calls since a time (2027-01-31T09:00:00Z), a date, or a span ago (30m, 2h, 3d)
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Timestamp>,
    /// The calls of this conversation, as `toolcell log` names it
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
}

impl Calls {
    fn into_selection(self) -> Selection {
        let mut selection = Selection::ids(self.ids);
        selection.last = self.last.map(|count| count as usize);
        selection.since = self.since;
        selection.conversation = self.conversation;
        selection
    }
}

/// Show what calls changed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell diff
  toolcell diff 3b90
  toolcell diff --since 2h")]
pub struct DiffArgs {
    #[command(flatten)]
    calls: Calls,
}

/// Reverse what calls changed, all or nothing, and keep any later edit
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell undo
  toolcell undo 3b90 7c1d
  toolcell undo --last 3 --dry-run")]
pub struct UndoArgs {
    #[command(flatten)]
    calls: Calls,
    /// Print the diff, and change no file
    #[arg(long)]
    dry_run: bool,
}

/// Reverse the last undo
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell redo")]
pub struct RedoArgs {
    /// Print the diff, and change no file
    #[arg(long)]
    dry_run: bool,
}

fn name(commit: &Commit) -> String {
    format!("call {} ({}, {})", commit.author.id, commit.author.tool, local_time(commit.time))
}

impl DiffArgs {
    pub fn run(self, operator: &Operator) -> Result<()> {
        let (commits, changes) = operator.changes(&self.calls.into_selection())?;
        for commit in &commits {
            say(format!("The changes of {}{}:", name(commit), if commit.stands { "" } else { ", since undone" }));
        }
        show_exactly(&changes.diff())
    }
}

impl UndoArgs {
    pub fn run(self, operator: &Operator) -> Result<()> {
        let reversal = operator.undo(&self.calls.into_selection(), self.dry_run)?;
        if self.dry_run { preview("undo", &reversal) } else { report("Undid", &reversal) }?;
        if !reversal.already_back.is_empty() {
            say(format!(
                "These had their old content already, so their calls can be undone again if the changes come back:\n  {}",
                join(reversal.already_back.iter().map(|path| format!("{path:?}")), "\n  ")
            ));
        }
        Ok(())
    }
}

impl RedoArgs {
    pub fn run(self, operator: &Operator) -> Result<()> {
        let reversal = operator.redo(self.dry_run)?;
        if self.dry_run { preview("redo", &reversal) } else { report("Redid", &reversal) }
    }
}

fn preview(verb: &str, reversal: &Reversal) -> Result<()> {
    for commit in &reversal.calls {
        say(format!("This would {verb} {}.", name(commit)));
    }
    show_exactly(&reversal.changes.diff())
}

fn report(verb: &str, reversal: &Reversal) -> Result<()> {
    if reversal.calls.is_empty() {
        return show(format!("{verb} these changes:\n  {}", join(reversal.changes.summary(), "\n  ")));
    }
    for commit in &reversal.calls {
        show(format!("{verb} {}, which had:\n  {}", name(commit), join(&commit.changed, "\n  ")))?;
    }
    Ok(())
}
