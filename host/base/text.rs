//! Keeps a stranger's text from acting on a terminal or hiding from a reader.

use std::borrow::Cow;
use std::fmt::{Display, Write};

/// Control characters, and those that reorder text or carry it unseen.
fn is_invisible(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}')
}

/// Spells out invisible characters as `\uXXXX`, which leaves JSON text valid. Line ends stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if is_invisible(c) && !text[at..].starts_with("\r\n") {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(shown, "\\u{unit:04x}");
            }
        } else {
            shown.push(c);
        }
    }
    shown.into()
}

/// [`printable`] on one line of bounded length, so that the text cannot pose as lines of ours.
pub fn one_line(text: &str, max_bytes: usize) -> String {
    printable(&clip(text, max_bytes).replace(['\r', '\n', '\t'], " ")).into_owned()
}

pub(crate) fn without_invisible(text: &str) -> String {
    text.replace(is_invisible, "")
}

pub(crate) fn has_invisible_or_line_break(text: &str) -> bool {
    text.contains(|c: char| c.is_control() || is_invisible(c))
}

/// Cuts text to about `max_bytes`, and marks the cut.
pub(crate) fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(max_bytes)]).into()
}

pub(crate) fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// For a text that did not parse: a sentence to add about a slip that parsers do not name, or nothing.
pub fn likely_slip(text: &str) -> String {
    let slip = |line: &str| match line.trim_start_matches([' ', '\t']) {
        line if line.starts_with("```") => Some("a Markdown fence; remove it"),
        line if line.starts_with("//") => Some("a `//` comment, which this format does not have; remove it"),
        line if line.contains(":\u{a0}")
            || line.contains("=\u{a0}")
            || line.contains("\u{a0}=")
            || line.starts_with('\u{a0}') =>
        {
            Some("a no-break space, as in text copied from a web page; type a plain one")
        }
        _ => None,
    };
    match (1..).zip(text.lines()).find_map(|(number, line)| Some((number, slip(line)?))) {
        Some((number, slip)) => format!(". Line {number} has {slip}"),
        None if text.trim().is_empty() => ". It is empty".into(),
        None => String::new(),
    }
}

pub fn join(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The candidate that `typed` is most likely a slip for.
pub(crate) fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = clip(typed, 64).to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &clip(name, 64).to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// Supplies what `#[serde(into = "String", try_from = "String")]` needs from `Display` and `FromStr`.
macro_rules! serialize_as_text {
    ($type:ty) => {
        impl From<$type> for String {
            fn from(value: $type) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $type {
            type Error = <$type as std::str::FromStr>::Err;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }
    };
}
pub(crate) use serialize_as_text;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_spelled_out_and_ordinary_text_is_not() {
        assert_eq!(printable("é\t日本\r\n👩‍💻"), "é\t日本\r\n👩‍💻");
        assert_eq!(printable("\x1b[2Ja\rb\u{202e}"), "\\u001b[2Ja\\u000db\\u202e");
    }

    #[test]
    fn a_slip_is_named_by_its_line_and_ordinary_text_has_none() {
        for (text, expected) in [
            ("a: 1\nb:\u{a0}2", "Line 2 has a no-break"),
            ("```json\n{}", "fence"),
            (" // x", "comment"),
            ("\n", "empty"),
        ] {
            assert!(likely_slip(text).contains(expected), "{text:?}");
        }
        assert_eq!(likely_slip("url: https://a.example\nsize: 1\u{a0}MiB"), "");
    }

    #[test]
    fn printable_json_means_the_same() {
        let value = serde_json::json!("\u{9b}\u{e0041}");
        let shown = printable(&value.to_string()).into_owned();
        assert!(shown.is_ascii());
        assert_eq!(serde_json::from_str::<serde_json::Value>(&shown).unwrap(), value);
    }
}
