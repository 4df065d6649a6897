//! The words of a question: whole, and where that is possible, short enough for any client's dialog.

use serde_json::Value;

use super::prepared::Prepared;
use super::received::Received;
use crate::base::text::{join, one_line, printable};
use crate::policy::Review;
use crate::workspace::FileChange;

/// The least that a client shows whole, in a terminal of 80 columns.
const MAX_BRIEF_LINES: usize = 4;
const MAX_BRIEF_COLUMNS: usize = 72;

pub(super) struct Wording {
    pub text: String,
    /// It leaves out nothing that a yes would grant or do.
    pub brief: Option<String>,
}

impl Wording {
    pub fn of_grants(review: &Review) -> Self {
        Self { text: format!("{review}\nAllow this from now on?"), brief: if_it_fits(&review.brief()) }
    }

    pub fn of_call(received: &Received, prepared: &Prepared, reason: &str) -> Self {
        let (tool, rules) = (&prepared.tool.name, &prepared.permit.grants.run);
        let mut input = received.call.input.clone();
        if let Some(masks) = &received.report.masks {
            masks.json(&mut input);
        }
        let arguments = || input.as_object().into_iter().flatten();
        let commands = || rules.iter().map(|rule| format!("It may run the command {rule}"));

        let whole = arguments().map(|(name, value)| format!("\n  {} = {}", label(name), spelled_out(value)));
        let text = format!(
            "{tool} needs your confirmation, because {reason}.{}{}\nRun it?",
            join(whole, ""),
            join(commands().map(|line| format!("\n{line}")), "")
        );

        let short: Vec<String> =
            arguments().map(|(name, value)| format!("{} = {}", label(name), printable(&value.to_string()))).collect();
        let on_one_line = match short.is_empty() {
            true => vec![format!("Run {tool}")],
            false => vec![format!("Run {tool} with {}", short.join(", "))],
        };
        let one_by_one = [vec![format!("Run {tool} with")], short].concat();
        let brief = [on_one_line, one_by_one].into_iter().find_map(|mut lines| {
            lines.extend(commands());
            let with_reason = [lines.clone(), vec![format!("You are asked because {reason}.")]].concat();
            if_it_fits(&with_reason).or_else(|| if_it_fits(&lines))
        });
        Self { text, brief }
    }

    pub fn of_changes(tool: &str, changed: &[FileChange], diff: &str) -> Self {
        let text =
            format!("{tool} has these changes ready:\n  {}\n\n{}\nMake them?", join(changed, "\n  "), printable(diff));
        Self { text, brief: None }
    }
}

/// A name that could pass for more than one argument is quoted.
fn label(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
    if is_plain { name.into() } else { one_line(&Value::from(name).to_string(), usize::MAX) }
}

/// Each line of a long text is marked, so that none can pose as one of ours.
fn spelled_out(value: &Value) -> String {
    match value.as_str().filter(|text| text.contains('\n')) {
        Some(text) => join(text.split('\n').map(|line| format!("\n    | {}", printable(line))), ""),
        None => printable(&value.to_string()).into(),
    }
}

fn if_it_fits(lines: &[String]) -> Option<String> {
    // Any character beyond ASCII may be a wide one.
    let columns = |line: &String| line.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum::<usize>();
    let is_short = |line: &String| columns(line) <= MAX_BRIEF_COLUMNS && !line.contains(char::is_control);
    (lines.len() <= MAX_BRIEF_LINES && lines.iter().all(is_short)).then(|| lines.join("\n"))
}
