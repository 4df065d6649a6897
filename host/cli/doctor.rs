//! `toolcell doctor`

use anyhow::Result;
use serde_json::json;
use toolcell::Options;
use toolcell::doctor::{Finding, Level, examine};
use toolcell::text::one_line;

use super::Reported;
use super::terminal::{show, show_json, table};

/// Look for what keeps this project from working, and say how to mend it
#[derive(clap::Args)]
#[command(after_help = "It exits with 1 if it finds a problem.

Examples:
  toolcell doctor
  toolcell doctor --json")]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub async fn run(self, options: Options) -> Result<()> {
        let findings = examine(options, &std::env::current_exe()?).await;
        if self.json {
            show_json(&json!({ "findings": findings }))?;
        } else {
            show(table(&findings.iter().map(row).collect::<Vec<_>>()))?;
        }
        if findings.iter().any(|finding| finding.level == Level::Problem) { Err(Reported.into()) } else { Ok(()) }
    }
}

fn row(Finding { level, subject, message, .. }: &Finding) -> [String; 3] {
    let level = match level {
        Level::Ok => "ok",
        Level::Note => "note",
        Level::Problem => "PROBLEM",
    };
    [level.into(), one_line(subject, 80), one_line(message, 2000)]
}
