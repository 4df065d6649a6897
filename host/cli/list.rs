//! `toolcell list`

use anyhow::Result;
use serde_json::json;
use toolcell::serve::{ModelApi, definition};
use toolcell::text::{join, one_line};
use toolcell::{ListedTool, Listing, Project};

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
        say_problems(&listing);
        let is_waiting = listing.tools.iter().any(|listed| listed.permit.unanswered);
        if !listing.missing.is_empty() {
            say(format!(
                "toolcell.toml pins tools that are not here yet: {}. Run `toolcell sync`, and then `toolcell allow`.",
                one_line(&listing.missing.join(", "), 400)
            ));
        } else if listing.tools.is_empty() && listing.problems.is_empty() {
            say(format!("There are no tools yet. Drop a .wasm component into {}.", project.places().tools().display()));
        } else if is_waiting {
            say("`toolcell allow` reviews all that these tools ask for, and `toolcell allow NAME` reviews one.");
        }
        Ok(())
    }
}

pub fn say_problems(listing: &Listing) {
    for problem in &listing.problems {
        say(format!("{}: {}", one_line(&problem.file, 200), problem.message));
    }
    warn_of_names(&listing.tools);
}

pub fn warn_of_names(tools: &[ListedTool]) {
    for warning in tools.iter().filter_map(ListedTool::name_warning) {
        say(format!("warning: {warning}"));
    }
}

fn row(listed: &ListedTool) -> [String; 3] {
    let tool = &listed.tool;
    let manifest = &tool.definition.manifest;
    let category = join(manifest.category.iter().chain(&manifest.subcategory), "/");
    let first_paragraph = tool.definition.description.split("\n\n").next().unwrap_or_default();
    let summary = one_line(first_paragraph.split_inclusive(". ").next().unwrap_or_default().trim(), 80);
    [tool.name.clone(), access(listed), if category.is_empty() { summary } else { format!("[{category}] {summary}") }]
}

fn access(ListedTool { permit, is_user_tool, .. }: &ListedTool) -> String {
    let grants = &permit.grants;
    let held = [
        ("read", !grants.read.is_empty()),
        ("write", !grants.write.is_empty()),
        ("net", !grants.net.is_empty()),
        ("run", !grants.run.is_empty()),
        ("(lapsed)", permit.lapsed),
        ("(asks)", !permit.lapsed && permit.unanswered),
        ("(user)", *is_user_tool),
    ];
    let words = join(held.iter().filter(|(_, is_held)| *is_held).map(|(word, _)| word), " ");
    if words.is_empty() { "-".into() } else { words }
}
