//! `toolcell inspect`

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use toolcell::text::join;
use toolcell::{Limit, ListedTool, Project};

use super::terminal::{show, show_json};

/// Show one tool: its schemas, what it asks for, what it may do, and its limits
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell inspect repo_search
  toolcell inspect repo_search --json")]
pub struct Args {
    /// A tool, or the stem of a file that gives several
    name: String,
    /// Print it as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub async fn run(self, project: &Project) -> Result<()> {
        let tools = project.inspect_all(&self.name).await.map_err(|error| anyhow!(error.message))?;
        match &tools[..] {
            _ if !self.json => show(join(tools.iter().map(describe), "\n")),
            [only] if only.tool.name == self.name => show_json(&to_json(only)),
            _ => show_json(&json!({ "tools": tools.iter().map(to_json).collect::<Vec<_>>() })),
        }
    }
}

fn to_json(listed: &ListedTool) -> Value {
    let (mut fields, portable) = (listed.to_json(), listed.tool.portable_input());
    fields["portableInputSchema"] = json!(portable.schema);
    fields["portableChanges"] = json!(portable.changes);
    fields["limits"] = Limit::all().map(|limit| (limit.to_string(), listed.permit.limits.get(limit))).collect();
    fields
}

fn describe(ListedTool { tool, permit, .. }: &ListedTool) -> String {
    let (definition, manifest) = (&tool.definition, &tool.definition.manifest);
    let schema = |schema: Option<&Value>| schema.map(|schema| format!("{schema:#}")).unwrap_or_default();
    let granted = join(permit.grants.items(), "\n");
    let state = [
        permit.lapsed.then(|| "Its file has changed since you approved it, so the approval has lapsed.".to_owned()),
        permit
            .suspended
            .then(|| "Its config or environment is not as you approved it, so it may not write, send or run.".into()),
        (tool.name != tool.stem).then(|| format!("It shares its grants with all of tools/{}.wasm.", tool.stem)),
        permit.own.then(|| "It is your own, and keeps its grants when it is rebuilt.".into()),
    ];
    let rules = [
        permit.reason_to_confirm(definition).map(|reason| format!("A person confirms each call, because {reason}.")),
        manifest.prerequisites.first().map(|_| format!("It runs only after {}.", manifest.prerequisites.join(" and "))),
        (!manifest.rerun).then(|| "It does not run twice with the same input in a conversation.".into()),
        (!manifest.rerun_with_different_parameters)
            .then(|| "It does not run with a second input in a conversation.".into()),
    ];
    let sections = [
        ("Description".into(), definition.description.clone()),
        ("Instructions for the model".into(), tool.instructions().unwrap_or_default().into()),
        ("Title".into(), manifest.title.clone().unwrap_or_default()),
        ("Category".into(), join(manifest.category.iter().chain(&manifest.subcategory), " / ")),
        (
            "Associated commands".into(),
            join(
                manifest.associated_commands.iter().map(|hint| format!("{}: {}", hint.command, hint.description)),
                "\n",
            ),
        ),
        ("It may".into(), if granted.is_empty() { "compute, and nothing else".into() } else { granted }),
        ("Approval".into(), join(state.iter().flatten(), "\n")),
        (format!("It asks to (see `toolcell allow {}`)", tool.name), join(&permit.pending, "\n")),
        ("Call rules".into(), join(rules.iter().flatten(), "\n")),
        ("Input schema".into(), schema(Some(&definition.input_schema))),
        ("In the input schema that clients are shown".into(), join(&tool.portable_input().changes, "\n")),
        ("Output schema".into(), schema(manifest.output_schema.as_ref())),
        ("Config schema".into(), schema(manifest.config_schema.as_ref())),
        ("Limits".into(), join(Limit::all().map(|limit| format!("{limit} = {}", permit.limits.get(limit))), "\n")),
    ];
    // Every line of a body is indented, so a tool's text cannot pose as a heading of ours.
    let shown = sections
        .iter()
        .filter(|(_, body)| !body.is_empty())
        .map(|(title, body): &(String, String)| format!("\n{title}:\n  {}\n", body.replace('\n', "\n  ")));
    format!("{} ({} KiB, sha256 {})\n{}", tool.name, tool.size.div_ceil(1024), tool.digest, join(shown, ""))
}
