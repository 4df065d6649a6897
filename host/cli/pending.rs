//! `toolcell pending` and `toolcell answer`

use anyhow::{Result, bail};
use serde_json::json;
use toolcell::{About, Operator, PendingQuestion};

use super::log::local_time;
use super::terminal::{ask_whole, can_ask, say, show, show_json, table};

/// List the questions that calls have left waiting for you
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell pending
  toolcell pending --json")]
pub struct PendingArgs {
    /// Print the questions as JSON
    #[arg(long)]
    json: bool,
}

impl PendingArgs {
    pub async fn run(self, operator: &Operator) -> Result<()> {
        let questions = operator.pending().await?;
        if self.json {
            return show_json(&json!({ "questions": questions }));
        }
        let row = |question: &PendingQuestion| {
            [question.id.clone(), deed(question), origin(question), format!("until {}", local_time(question.expires))]
        };
        show(table(&questions.iter().map(row).collect::<Vec<_>>()))?;
        say(if questions.is_empty() {
            "No question is waiting."
        } else {
            "`toolcell answer ID` shows one whole, and takes your answer."
        });
        Ok(())
    }
}

fn deed(question: &PendingQuestion) -> String {
    match question.about {
        About::Grants => format!("grant {} what it asks for", question.tool),
        About::Changes => format!("make the changes of {}", question.tool),
        _ => format!("run {}", question.tool),
    }
}

fn origin(question: &PendingQuestion) -> String {
    format!("from {} in {}", question.client.as_deref().unwrap_or("a program"), question.workspace.display())
}

/// Show a waiting question whole, and answer it. This takes a terminal
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell answer 3fa85f64")]
pub struct AnswerArgs {
    /// A question, as `toolcell pending` lists it
    id: String,
}

impl AnswerArgs {
    pub async fn run(self, operator: &Operator) -> Result<()> {
        if !can_ask() {
            bail!("only a person can answer, and there is no terminal here. Run this on one, or use `toolcell ui`");
        }
        let (question, text) = operator.pending_question(&self.id).await?;

        let Some(yes) = ask_whole(&format!("Asked {}.\n\n{text}", origin(&question))) else {
            bail!("it is not answered, and goes on waiting");
        };
        operator.answer(&self.id, yes, "toolcell answer").await?;
        say(match (yes, question.about) {
            (true, About::Grants) => "Allowed. The agent can call again.",
            (true, _) => "Confirmed. When the agent makes the same call again, it goes through once.",
            (false, _) => "Declined.",
        });
        Ok(())
    }
}
