//! `toolcell list`

use anyhow::Result;
use serde_json::json;
use toolcell::serve::{ModelApi, definition};
use toolcell::text::{join, one_line};
use toolcell::{ListedTool, Permit, Project};

use super::terminal::{say, show, show_json, table};

/// List the tools, and what is wrong with any broken file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell list
  toolcell list --format anthropic")]
pub struct Args {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
    /// Print the tools as definitions for this model API's `tools`
    #[arg(long, conflicts_with = "json")]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Openai,
    Anthropic,
}

impl Args {
    pub async fn run(self, project: &Project) -> Result<()> {
        let listing = project.list().await;
        if self.json {
            return show_json(
                &json!({ "tools": listing.tools.iter().map(ListedTool::to_json).collect::<Vec<_>>(), "problems": listing.problems }),
            );
        }
        let definitions = |api| listing.tools.iter().map(|listed| definition(&listed.tool, api)).collect();
        match self.format {
            Some(Format::Openai) => show_json(&definitions(ModelApi::OpenAi)),
            Some(Format::Anthropic) => show_json(&definitions(ModelApi::Anthropic)),
            None => show(table(&listing.tools.iter().map(row).collect::<Vec<_>>())),
        }?;
        for problem in &listing.problems {
            say(format!("{}: {}", one_line(&problem.file, 200), problem.message));
        }
        if listing.tools.is_empty() && listing.problems.is_empty() {
            say(format!("There are no tools yet. Drop a .wasm component into {}.", project.places().tools().display()));
        } else if listing.tools.iter().any(|listed| !listed.permit.pending.is_empty()) {
            say("`toolcell allow NAME` shows what a tool asks for, and lets you grant it.");
        }
        Ok(())
    }
}

fn row(ListedTool { tool, permit, .. }: &ListedTool) -> [String; 3] {
    let manifest = &tool.definition.manifest;
    let category = join(manifest.category.iter().chain(&manifest.subcategory), "/");
    let first_paragraph = tool.definition.description.split("\n\n").next().unwrap_or_default();
    let summary = one_line(first_paragraph.split_inclusive(". ").next().unwrap_or_default().trim(), 80);
    [tool.name.clone(), access(permit), if category.is_empty() { summary } else { format!("[{category}] {summary}") }]
}

fn access(permit: &Permit) -> String {
    let grants = &permit.grants;
    let held = [
        ("read", !grants.read.is_empty()),
        ("write", !grants.write.is_empty()),
        ("net", !grants.net.is_empty()),
        ("run", !grants.run.is_empty()),
        ("(lapsed)", permit.lapsed),
        ("(asks)", !permit.lapsed && !permit.pending.is_empty()),
    ];
    let words = join(held.iter().filter(|(_, is_held)| *is_held).map(|(word, _)| word), " ");
    if words.is_empty() { "-".into() } else { words }
}
