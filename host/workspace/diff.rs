//! Shows changes as a unified diff.

use std::fmt::Write;
use std::time::{Duration, Instant};

use similar::TextDiff;

use super::changes::{Change, ChangeSet, FileChange, PathState};
use crate::base::text::{has_invisible_or_line_break, one_line};

/// After this the diff is still right, but no longer the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(2);

/// Comparing takes some fifty bytes for each line, and nobody reads a longer diff.
const MAX_LINES: usize = 500_000;

impl ChangeSet {
    /// Every old and new content.
    pub(crate) fn contents(&self) -> impl Iterator<Item = &[u8]> {
        self.changes
            .iter()
            .flat_map(|change| [change.before.bytes(), change.after.bytes()])
            .flatten()
            .map(|bytes| &bytes[..])
    }

    /// The text is the files' own, so pass it through `printable` before it reaches a terminal.
    pub fn diff(&self) -> String {
        let deadline = Instant::now() + SEARCH_TIME;
        let mut out = String::new();
        for Change { path, before, after, .. } in &self.changes {
            let label = |side: &str, state: &PathState| match state {
                _ if !state.is_leaf() => "/dev/null".into(),
                _ if has_invisible_or_line_break(path) => format!("{:?}", format!("{side}/{path}")),
                _ => format!("{side}/{path}"),
            };
            let summary = FileChange::new(path, before, after);
            if let Some(change) = mode_change(before, after) {
                let _ = writeln!(out, "# mode of {}: {change}", one_line(path, 300));
            }
            let _ = match (text(before), text(after)) {
                (Some(old), Some(new))
                    if old.matches(['\n', '\r']).chain(new.matches(['\n', '\r'])).nth(MAX_LINES).is_some() =>
                {
                    writeln!(out, "# {summary} (too long to compare, from {} to {} bytes)", old.len(), new.len())
                }
                (Some(old), Some(new)) if old != new => {
                    let diff = TextDiff::configure().deadline(deadline).diff_lines(old, new);
                    write!(out, "{}", diff.unified_diff().header(&label("a", before), &label("b", after)))
                }
                (Some(_), Some(_)) => writeln!(out, "# {summary}"),
                _ => {
                    let size = |state: &PathState| state.bytes().map_or(0, |bytes| bytes.len());
                    writeln!(out, "# {summary} (binary, from {} to {} bytes)", size(before), size(after))
                }
            };
        }
        out
    }
}

/// Says nothing of a new file with a usual mode.
fn mode_change(before: &PathState, after: &PathState) -> Option<String> {
    let PathState::File { mode: Some(new), .. } = after else { return None };
    match before {
        PathState::File { mode: Some(old), .. } => (old != new).then(|| format!("from {old:03o} to {new:03o}")),
        _ => (![0o644, 0o664].contains(new)).then(|| format!("{new:03o}")),
    }
}

/// The bytes as text, unless they are binary or too long to compare.
pub(super) fn comparable_text(bytes: &bytes::Bytes) -> Option<&str> {
    plain_text(bytes).filter(|text| text.matches(['\n', '\r']).nth(MAX_LINES).is_none())
}

fn plain_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

fn text(state: &PathState) -> Option<&str> {
    match state {
        PathState::File { bytes, .. } => plain_text(bytes),
        PathState::Link { target } => Some(target),
        PathState::Absent | PathState::Dir { .. } => Some(""),
    }
}
