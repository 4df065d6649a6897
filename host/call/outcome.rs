//! What a call came to, for a program and for a model.

use std::fmt::Write;
use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::base::content::Content;
use crate::base::error::CallError;
use crate::base::ledger::{Refusal, RefusalKind, Sent};
use crate::sandbox::Logs;
use crate::workspace::FileChange;

/// The most that a note lists of one kind of thing.
const MAX_NOTED: usize = 20;

/// The end of a call, good or bad.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The call's name in the history.
    pub id: String,
    pub tool: String,
    pub result: Result<Value, CallError>,
    /// The tool's own content blocks, such as what its `render` made of the value.
    pub rendered: Option<Vec<Content>>,
    /// False where those blocks are to take the value's place.
    pub shows_value: bool,
    /// The files that were changed, or in a dry run would have been.
    pub changed: Vec<FileChange>,
    /// In a dry run, the changes as a unified diff.
    pub diff: Option<String>,
    /// What the tool was refused, whether or not it minded. `more_refusals` counts the rest.
    pub refusals: Vec<Refusal>,
    pub more_refusals: u64,
    /// Requests and commands, which stand even if the call failed.
    pub sent: Vec<Sent>,
    /// The memory as the call left it, if it replaced it.
    pub memory: Option<Map<String, Value>>,
    /// Anything else that the model should know about the result.
    pub remarks: Vec<&'static str>,
    /// The id of a question that the call has left waiting for a person.
    pub question: Option<String>,
    pub logs: Logs,
    pub duration: Duration,
}

impl Outcome {
    /// What was refused and what to do about it, if anything was.
    pub fn refusal_note(&self) -> Option<String> {
        let is_news = |refusal: &&Refusal| self.result.is_err() || refusal.kind != RefusalKind::Routine;
        let refusals: Vec<&Refusal> = self.refusals.iter().filter(is_news).collect();
        let mut note = list("toolcell refused to let the tool:", &refusals, self.more_refusals as usize)?;
        // The paths are the tool's choice, so none of them goes into a command that a person might paste.
        let advice = if self.more_refusals == 0 && refusals.iter().all(|refusal| refusal.kind == RefusalKind::Final) {
            "No grant allows that, so find another way. The person can see the refusals with"
        } else {
            "If it should be allowed, ask the person to run"
        };
        let _ = write!(note, "\n{advice} `toolcell allow {}`.", self.tool);
        if let Some(id) = &self.question {
            let _ = write!(note, " A question about this call waits at `toolcell answer {id}`.");
        }
        Some(note)
    }

    /// What the host has to add to the tool's own result.
    pub fn notes(&self) -> Vec<String> {
        let changes = if self.diff.is_some() { "It would have:" } else { "Files:" };
        let sent = self.result.is_err().then(|| list("Before it failed, the call had already sent:", &self.sent, 0));
        let lists = [list(changes, &self.changed, 0), self.refusal_note(), sent.flatten()];
        lists.into_iter().flatten().chain(self.remarks.iter().map(|remark| (*remark).into())).collect()
    }

    /// The tool's result without the host's notes. A string is shown as plain text.
    pub fn own_content(&self) -> Vec<Content> {
        let text = match (&self.result, &self.rendered) {
            (Ok(_), Some(rendered)) => return rendered.clone(),
            (Ok(Value::String(text)), None) => text.clone(),
            (Ok(value), None) => value.to_string(),
            (Err(CallError { kind, message, code: Some(code), .. }), _) if code != kind.as_str() => {
                format!("Error ({}, {code}): {message}", kind.as_str())
            }
            (Err(CallError { kind, message, .. }), _) => format!("Error ({}): {message}", kind.as_str()),
        };
        vec![Content::Text { text }]
    }

    /// All that the model should read.
    pub fn content(&self) -> Vec<Content> {
        let (mut content, notes) = (self.own_content(), self.notes());
        match content.first_mut() {
            _ if notes.is_empty() => {}
            // Some clients show only the first block of an error.
            Some(Content::Text { text }) if self.result.is_err() => *text = format!("{text}\n\n{}", notes.join("\n\n")),
            _ => content.push(Content::Text { text: notes.join("\n\n") }),
        }
        content
    }

    /// Each text that a tool could have put a secret in, but for the value and its rendering.
    pub(super) fn texts_from_the_tool(&mut self) -> impl Iterator<Item = &mut String> {
        let error =
            self.result.as_mut().err().into_iter().flat_map(|error| error.code.iter_mut().chain([&mut error.message]));
        let sent = self.sent.iter_mut().flat_map(Sent::texts_mut);
        error
            .chain(sent)
            .chain(self.refusals.iter_mut().map(|refusal| &mut refusal.target))
            .chain(self.changed.iter_mut().map(|change| &mut change.path))
            .chain(&mut self.diff)
            .chain([&mut self.logs.stdout, &mut self.logs.stderr])
    }

    /// The form that `toolcell call --json` prints. Empty fields are left out.
    pub fn to_json(&self) -> Value {
        let mut fields = Map::from_iter([("ok".into(), self.result.is_ok().into())]);
        match &self.result {
            Ok(value) => fields.insert("value".into(), value.clone()),
            Err(error) => fields.insert("error".into(), json!(error)),
        };
        let optional = [
            ("id", json!(self.id)),
            ("content", json!(self.rendered)),
            ("changed", json!(self.changed)),
            ("diff", json!(self.diff)),
            ("refusals", json!(self.refusals)),
            ("sent", json!(self.sent)),
            ("question", json!(self.question)),
            ("notes", json!(self.notes())),
            ("logs", json!((self.logs != Logs::default()).then_some(&self.logs))),
        ];
        let has_content = |value: &Value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty());
        fields.extend(
            optional.into_iter().filter(|(_, value)| has_content(value)).map(|(key, value)| (key.into(), value)),
        );
        fields.into()
    }
}

fn list(title: &str, items: &[impl std::fmt::Display], more: usize) -> Option<String> {
    items.first()?;
    let mut text = String::from(title);
    for item in items.iter().take(MAX_NOTED) {
        let _ = write!(text, "\n- {item}");
    }
    if let unlisted @ 1.. = more + items.len().saturating_sub(MAX_NOTED) {
        let _ = write!(text, "\n- and {unlisted} more");
    }
    Some(text)
}
