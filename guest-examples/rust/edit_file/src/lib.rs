use std::fs;

use toolcell_sdk::text::{BOM, count, is_binary};
use toolcell_sdk::{Context, Failure, Result, WorkspacePath, tool};

/// Replaces exact text in a file. The text must occur once, unless `replace_all` is set. The file
/// keeps its own line ends, so plain newlines in `old` and `new` always work.
#[tool(title = "Edit a file", category = "files", needs(write = "."))]
fn edit_file(
    /// The file, relative to the workspace.
    path: WorkspacePath,
    /// The text to replace, with its exact spaces and indentation.
    #[schemars(length(min = 1))]
    old: String,
    /// The text to put in its place.
    new: String,
    /// Replaces every occurrence.
    #[default]
    replace_all: bool,
) -> Result<String> {
    path.require_file()?;
    let text = match String::from_utf8(fs::read(&path).context(&path)?) {
        Ok(text) if !is_binary(text.as_bytes()) => text,
        _ => {
            return Err(Failure::new("binary_file", format!("{path}: it is not UTF-8 text")));
        }
    };
    let (edited, replaced) = edit(&text, &old, &new, replace_all).context(&path)?;
    fs::write(&path, edited).context(&path)?;
    Ok(format!("Replaced {} in {path}.", count(replaced, "occurrence")))
}

/// Matches with every line end taken as LF, and leaves all bytes outside the matches as they are.
fn edit(text: &str, old: &str, new: &str, replace_all: bool) -> Result<(String, usize)> {
    let plain = |text: &str| text.strip_prefix(BOM).unwrap_or(text).replace("\r\n", "\n");
    let (old, new, haystack) = (plain(old), plain(new), plain(text));
    if old.is_empty() || old == new {
        return Err(Failure::new("invalid_input", "`old` must not be empty, nor the same as `new`"));
    }
    let starts = find(&haystack, &old, replace_all)?;

    let body = text.strip_prefix(BOM).unwrap_or(text);
    // Where in `haystack` each LF is that lost its CR.
    let crlfs: Vec<_> = body.match_indices("\r\n").enumerate().map(|(lost, (at, _))| at - lost).collect();
    let line_ends: Vec<_> = haystack.match_indices('\n').map(|(at, _)| at).collect();
    let in_text = |at| text.len() - body.len() + at + crlfs.partition_point(|&end| end < at);
    let new_with_crlf = new.replace('\n', "\r\n");

    let mut edited = String::with_capacity(text.len());
    let mut copied = 0;
    for &start in &starts {
        // In a file that mixes line ends, new lines follow the line where the match starts.
        let line_end = line_ends.get(line_ends.partition_point(|&end| end < start)).or(line_ends.last());
        let crlf = line_end.is_some_and(|end| crlfs.binary_search(end).is_ok());
        edited += &text[copied..in_text(start)];
        edited += if crlf { &new_with_crlf } else { &new };
        copied = in_text(start + old.len());
    }
    Ok((edited + &text[copied..], starts.len()))
}

fn find(text: &str, old: &str, all: bool) -> Result<Vec<usize>> {
    let line = |at: usize| text[..at].matches('\n').count() + 1;
    let Some(first) = text.find(old) else {
        let squeeze = |text: &str| text.replace(char::is_whitespace, "");
        let hint = if !old.trim().is_empty() && squeeze(text).contains(&squeeze(old)) {
            "it is there with other spaces, indentation or line breaks, so copy those exactly"
        } else {
            "read the file again and copy the text exactly"
        };
        return Err(Failure::new("no_match", format!("`old` was not found; {hint}")));
    };
    if all {
        return Ok(text.match_indices(old).map(|(at, _)| at).collect());
    }
    // A second occurrence may overlap the first.
    let next = text.ceil_char_boundary(first + 1);
    match text[next..].find(old) {
        None => Ok(vec![first]),
        Some(distance) => {
            let message = format!(
                "`old` occurs more than once, first on lines {} and {}; \
                 add the text around it, or pass replace_all=true",
                line(first),
                line(next + distance),
            );
            Err(Failure::new("not_unique", message))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_the_mark_are_kept() {
        for (text, old, new, expected) in [
            ("a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"),
            ("\u{feff}a\r\nb\r\nc", "a\nb", "x\ny\nz", "\u{feff}x\r\ny\r\nz\r\nc"),
            ("a\r\nb", "b", "b\nc", "a\r\nb\r\nc"),
            ("a\r\nb\r\n", "\nb\n", "", "a"),
            ("a\r\nb\nc\r\n", "b", "x\ny", "a\r\nx\ny\nc\r\n"),
        ] {
            assert_eq!(edit(text, old, new, false).unwrap(), (expected.into(), 1));
        }
    }

    #[test]
    fn a_repeated_text_needs_replace_all() {
        let failure = edit("é\n\né", "é", "b", false).unwrap_err();
        assert!(failure.code == "not_unique" && failure.message.contains("lines 1 and 3"));
        assert_eq!(edit("aaa", "aa", "b", false).unwrap_err().code, "not_unique");
        assert_eq!(edit("a\r\na", "a", "b", true).unwrap(), ("b\r\nb".into(), 2));
    }

    #[test]
    fn a_miss_gives_a_hint() {
        assert!(edit("\tif a", "  if a", "", false).unwrap_err().message.contains("indentation"));
        assert_eq!(edit("a", "b", "c", true).unwrap_err().code, "no_match");
    }
}
