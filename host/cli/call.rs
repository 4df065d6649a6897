//! `toolcell call`

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Map;
use toolcell::{Asking, Call, Content, ErrorKind, Logs, Outcome, Progress, Project, Step, os};

use super::Reported;
use super::input::Input;
use super::terminal::{ask_whole, can_ask, say, show_exactly, show_json};

/// Call a tool
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell call greet name=world
  toolcell call repo_search '{\"pattern\": \"TODO\", \"max_results\": 20}'
  toolcell call write_file - --dry-run < input.json")]
pub struct Args {
    /// A tool, as `toolcell list` shows it
    name: String,
    /// One JSON object, `-` to read it from standard input, or key=value pairs
    input: Vec<String>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    /// Print the diff; change no file, send no request and run no command
    #[arg(long)]
    dry_run: bool,
    /// Share memory and call rules with the other calls that name this ID, until they pause for 30 minutes
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Confirm this call without being asked. It grants nothing
    #[arg(long, short)]
    yes: bool,
}

impl Args {
    pub async fn run(self, project: &Project) -> Result<()> {
        let input = Input::parse(&self.input)?;
        let input = match project.inspect(&self.name).await {
            Ok(listed) => input.into_value(&listed.tool.portable_input().schema),
            // The call itself reports that, in the form that was asked for.
            Err(_) => input.into_value(&Map::new()),
        };
        let (stop, bar) = (os::stop_signal()?, ProgressBar::no_length());
        let shown_bar = bar.clone();
        let kept = self.conversation.as_deref().map(|id| project.keep_conversation(id)).transpose()?;
        let mut call = Call::new(self.name, input)
            .by_client("toolcell call")
            .leaving_questions(!can_ask() && !self.yes)
            .dry_run(self.dry_run)
            .confirmed(self.yes)
            .asking(if can_ask() && !self.yes { Asking::Grants } else { Asking::Nothing })
            .cancelled_by(stop.clone())
            .on_progress(move |progress| draw(&shown_bar, progress));

        if let Some(id) = self.conversation {
            call = call.in_conversation(id);
        }

        let mut step = project.start(call).await;
        let outcome = loop {
            bar.finish_and_clear();
            match step {
                Step::Done(outcome) => break outcome,
                Step::Ask(question) => {
                    let text = question.text().to_owned();
                    let answer = stop.run_until_cancelled(tokio::task::spawn_blocking(move || ask_whole(&text))).await;
                    step = question.answer(answer.transpose()?.flatten()).await;
                }
            }
        };
        if self.json { show_json(&outcome.to_json()) } else { print(&outcome) }?;
        if let Some(kept) = kept {
            kept.save()?;
        }
        outcome.result.map(drop).map_err(|_| Reported.into())
    }
}

fn draw(bar: &ProgressBar, Progress { done, total, message, .. }: Progress) {
    const STEPS: u64 = 1000;
    let template = if total.is_some() { "{bar:30} {percent:>3}% {wide_msg}" } else { "{spinner} {wide_msg}" };
    if bar.is_finished() {
        bar.reset();
    }
    bar.set_style(ProgressStyle::with_template(template).expect("the template is fixed"));
    bar.set_length(STEPS);
    bar.set_position(total.map_or(0, |total| (done / total * STEPS as f64) as u64));
    bar.set_message(message.unwrap_or_else(|| done.to_string()));
}

fn print(outcome: &Outcome) -> Result<()> {
    let logs = &outcome.logs;
    // A trap's message quotes the end of standard error already.
    let has_crashed = outcome.result.as_ref().is_err_and(|error| error.kind == ErrorKind::Trap);
    let is_quoted = has_crashed && logs.stderr.len() <= Logs::LAST_WORDS_BYTES;
    let stderr = if is_quoted { "" } else { &logs.stderr };
    for line in [&logs.stdout, stderr].into_iter().filter(|log| !log.trim().is_empty()).flat_map(str::lines) {
        say(format!("[{}] {line}", outcome.tool));
    }
    if logs.truncated {
        say(format!("[{}] (it printed more than is kept)", outcome.tool));
    }
    for block in outcome.own_content() {
        let text = match block {
            Content::Text { text } => text,
            Content::Link(link) => format!("[link to {}: {}]", link.name, link.uri),
            Content::Resource { resource } => {
                resource.text.unwrap_or_else(|| format!("[{}: use --json for its data]", resource.uri))
            }
            Content::Image { mime_type, .. } | Content::Audio { mime_type, .. } => {
                format!("[{mime_type}: use --json for its data]")
            }
            _ => continue,
        };
        // In a dry run, the diff is the result.
        if outcome.result.is_ok() && outcome.diff.is_none() { show_exactly(&text)? } else { say(text) }
    }
    for note in outcome.notes() {
        say(note);
    }
    match &outcome.diff {
        Some(diff) if diff.is_empty() => say("It would have changed no file."),
        Some(diff) => show_exactly(diff)?,
        None => {}
    }
    Ok(())
}
