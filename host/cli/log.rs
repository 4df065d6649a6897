//! `toolcell log`

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use serde_json::json;
use toolcell::text::{join, one_line};
use toolcell::{Entry, Filter, Operator};

use super::here::Here;
use super::terminal::{say, show, show_json};

/// Details of one kind that are shown under a call; `--json` has them all.
const MAX_DETAILS: usize = 5;

/// Show past calls, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell log --changed --since 2h
  toolcell log --path src/main.rs --json")]
pub struct Args {
    /// Only calls to this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only calls since a time (2027-01-31T09:00:00Z), a date, or a span ago (30m, 2h, 3d)
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Timestamp>,
    /// Only calls that read or changed this path, or something below it
    #[arg(long)]
    path: Option<String>,
    /// Only calls in this conversation
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Only calls that failed
    #[arg(long)]
    failed: bool,
    /// Only calls that changed files
    #[arg(long)]
    changed: bool,
    /// Only calls that were refused something
    #[arg(long)]
    refused: bool,
    /// How many calls to show
    #[arg(long, short = 'n', value_name = "COUNT", default_value_t = Filter::default().limit)]
    limit: usize,
    /// Print the calls as JSON
    #[arg(long)]
    json: bool,
    /// Forget every call in this project and workspace; none can be undone afterwards
    #[arg(long, conflicts_with_all = ["tool", "since", "path", "conversation", "failed", "changed", "refused", "limit", "json"])]
    purge: bool,
}

pub fn since(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>().ok()?).ok();
    let local = || text.parse::<jiff::civil::DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok();
    text.parse()
        .ok()
        .or_else(|| Some(ago().or_else(local)?.timestamp()))
        .ok_or("give a span like 2h, a date like 2027-01-31, or a time with its offset")
}

pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

impl Args {
    pub fn run(self, operator: &Operator, here: &Here<'_>) -> Result<()> {
        if self.purge {
            operator.purge_history()?;
            say("The history is empty.");
            return Ok(());
        }
        let mut filter = Filter::default();
        filter.tool = self.tool;
        filter.since = self.since;
        filter.path = self.path.map(|path| here.in_workspace(&path));
        filter.conversation = self.conversation;
        filter.limit = self.limit;
        filter.failed = self.failed;
        filter.changed = self.changed;
        filter.refused = self.refused;

        let entries = operator.history(&filter)?;
        if self.json {
            return show_json(&json!({ "calls": entries }));
        }
        if entries.is_empty() {
            say("No calls were found.");
        }
        show(join(entries.iter().map(describe), ""))
    }
}

fn describe(entry: &Entry) -> String {
    fn details(lines: impl ExactSizeIterator<Item = String>) -> String {
        let rest = lines.len().checked_sub(MAX_DETAILS).filter(|rest| *rest > 0).map(|rest| format!("and {rest} more"));
        lines.take(MAX_DETAILS).chain(rest).map(|line| format!("    {line}\n")).collect()
    }
    let outcome = match entry.error {
        Some(kind) => kind.as_str(),
        None if entry.unfinished => "unfinished",
        None if entry.undone => "undone",
        None if entry.dry_run => "dry run",
        None => "ok",
    };
    let read = match (entry.read.as_slice(), entry.more_reads) {
        ([], _) => None,
        (few, 0) if few.len() <= 3 => Some(format!("read {}", join(few.iter().map(|path| one_line(path, 100)), ", "))),
        (first, more) => Some(format!("read {} paths", first.len() as u64 + more)),
    };
    let caller =
        [("from", &entry.client), ("in conversation", &entry.conversation), ("confirmed by", &entry.confirmed_by)];
    let caller = caller.iter().filter_map(|(words, name)| Some(format!("{words} {}", one_line(name.as_ref()?, 100))));
    let caller = Some(join(caller, ", ")).filter(|line| !line.is_empty());
    let milliseconds = entry.duration_micros as f64 / 1000.0;
    [
        format!("{}  {}  {}  {outcome}  {milliseconds:.1} ms\n", entry.id, local_time(entry.time), entry.tool),
        details(caller.into_iter()),
        details(read.into_iter()),
        details(entry.changed.iter().map(ToString::to_string)),
        details(entry.sent.iter().map(|sent| format!("sent {sent}"))),
        details(entry.refusals.iter().map(|refusal| format!("refused to {refusal}"))),
    ]
    .concat()
}
