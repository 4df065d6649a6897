//! Keeps results small enough for a model to read.

use std::borrow::Cow;
use std::fmt::{Display, Write};

/// The most bytes that a result should hold. Some clients cut a result at 40,000 characters.
pub const MAX_OUTPUT: usize = 30_000;

/// How much of a file's start [`is_binary`] looks at.
pub const SNIFF_LEN: usize = 8000;

/// The mark that some editors put at the start of a UTF-8 file.
pub const BOM: &str = "\u{feff}";

/// Whether a file that starts with these bytes is binary. As in git, a NUL near the start decides.
pub fn is_binary(start: &[u8]) -> bool {
    memchr::memchr(0, &start[..start.len().min(SNIFF_LEN)]).is_some()
}

/// The first `max` bytes of `text`, with `…` after them if there were more.
pub fn clip(text: &str, max: usize) -> Cow<'_, str> {
    if text.len() <= max {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(max)]).into()
}

/// A number with its noun: `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// One page of a list of lines, for a tool that has an `offset` parameter.
#[derive(Debug)]
pub struct Page {
    text: String,
    offset: usize,
    limit: usize,
    seen: usize,
    cut: bool,
}

impl Page {
    /// A page that skips `offset` lines, then holds up to `limit` lines and [`MAX_OUTPUT`] bytes.
    pub fn new(offset: usize, limit: usize) -> Self {
        Self { text: String::new(), offset, limit, seen: 0, cut: false }
    }

    /// Offers the next line, and returns whether to go on.
    pub fn push(&mut self, line: impl Display) -> bool {
        if !self.cut && self.seen >= self.offset {
            let (before, shown) = (self.text.len(), self.seen - self.offset);
            writeln!(self.text, "{line}").expect("a string takes any text");
            // The first line always stays, or the next page would start at the same place.
            if shown >= self.limit || (shown > 0 && self.text.len() > MAX_OUTPUT) {
                self.text.truncate(before);
                self.cut = true;
            }
        }
        self.seen += usize::from(!self.cut);
        !self.cut
    }

    /// Whether a line did not fit.
    pub fn is_cut(&self) -> bool {
        self.cut
    }

    /// The lines, and how to get the rest if there are more. With none at all, it is `if_empty`.
    pub fn finish(mut self, if_empty: &str) -> String {
        let Self { offset, seen, .. } = self;
        if self.cut {
            let shown = count(seen - offset, "result");
            self.text + &format!("[Cut after {shown}. Narrow the request, or pass offset={seen} for more.]")
        } else if seen == 0 {
            if_empty.to_owned()
        } else if seen <= offset {
            format!("Nothing at offset {offset}: the list has {}.", count(seen, "result"))
        } else {
            self.text.pop();
            self.text
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(offset: usize, limit: usize, lines: &[&str]) -> String {
        let mut page = Page::new(offset, limit);
        lines.iter().all(|line| page.push(line));
        page.finish("none")
    }

    #[test]
    fn a_page_is_cut_only_when_there_is_more() {
        assert_eq!(page(0, 2, &["a", "b"]), "a\nb");
        assert_eq!(page(0, 2, &[]), "none");
        assert_eq!(page(2, 2, &["a", "b"]), "Nothing at offset 2: the list has 2 results.");
        assert_eq!(
            page(1, 1, &["a", "b", "c"]),
            "b\n[Cut after 1 result. Narrow the request, or pass offset=2 for more.]"
        );
    }

    #[test]
    fn a_page_is_bounded_in_bytes() {
        let text = page(0, 1000, &["x".repeat(999).as_str(); 100]);
        assert!(text.ends_with("offset=30 for more.]"));
    }

    #[test]
    fn clipping_keeps_characters_whole() {
        assert_eq!(clip("aéb", 2), "a…");
        assert_eq!(clip("aéb", 4), "aéb");
    }
}
