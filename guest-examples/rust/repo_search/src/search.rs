//! Finds the matching lines of one file. The regex runs over whole buffers, and lines are looked
//! for and counted only around its matches.

use std::borrow::Cow;
use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memrchr};
use regex::bytes::Regex;
use toolcell_sdk::text::{BOM, is_binary};

/// Holds most source files whole.
const BUFFER: usize = 64 << 10;
/// The buffer grows to hold one line, up to this.
const MAX_LINE: usize = 32 << 20;
/// The most of one line that is shown.
const EXCERPT: usize = 300;

pub struct Searcher<'a> {
    regex: &'a Regex,
    buffer: Vec<u8>,
}

impl<'a> Searcher<'a> {
    pub fn new(regex: &'a Regex) -> Self {
        Self { regex, buffer: vec![0; BUFFER] }
    }

    /// Passes each matching line and its number to `on_match`, for as long as that returns true.
    pub fn search(&mut self, mut file: impl Read, mut on_match: impl FnMut(usize, &[u8]) -> bool) -> io::Result<()> {
        let mut filled = fill(&mut file, &mut self.buffer[..BUFFER])?;
        let mut ended = filled < BUFFER;
        if is_binary(&self.buffer[..filled]) {
            return Ok(());
        }
        let mut start = if self.buffer[..filled].starts_with(BOM.as_bytes()) { BOM.len() } else { 0 };
        let mut first_line = 1;
        loop {
            let text = &self.buffer[start..filled];
            let whole = if ended { text.len() } else { memrchr(b'\n', text).map_or(0, |at| at + 1) };
            if !search_lines(self.regex, &text[..whole], first_line, &mut on_match) || ended {
                return Ok(());
            }
            first_line += memchr_iter(b'\n', text).count();

            self.buffer.copy_within(start + whole..filled, 0);
            filled -= start + whole;
            start = 0;
            if filled == self.buffer.len() {
                if filled >= MAX_LINE {
                    return Err(io::Error::other(format!("line {first_line} is too long to search")));
                }
                self.buffer.resize(filled * 2, 0);
            }
            filled += fill(&mut file, &mut self.buffer[filled..])?;
            ended = filled < self.buffer.len();
        }
    }
}

/// Unlike `read_to_end`, this spends no calls on asking for the file's size and position.
fn fill(file: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match file.read(&mut buffer[filled..])? {
            0 => break,
            length => filled += length,
        }
    }
    Ok(filled)
}

fn search_lines(
    regex: &Regex,
    text: &[u8],
    mut number: usize,
    on_match: &mut impl FnMut(usize, &[u8]) -> bool,
) -> bool {
    // Always the start of line `number`.
    let mut at = 0;
    while at < text.len()
        && let Some(found) = regex.find_at(text, at)
    {
        let passed = &text[at..found.start()];
        number += memchr_iter(b'\n', passed).count();
        at += memrchr(b'\n', passed).map_or(0, |end| end + 1);
        // A pattern such as `a\s+b` can match across lines, so each line it touched is tried alone.
        while at <= found.end() && at < text.len() {
            let end = memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
            let line = text[at..end].strip_suffix(b"\r").unwrap_or(&text[at..end]);
            let inside = at <= found.start() && found.end() <= at + line.len();
            if (inside || regex.is_match(line)) && !on_match(number, line) {
                return false;
            }
            at = end + 1;
            number += 1;
        }
    }
    true
}

/// The line, or the part of a long one that is around its first match.
pub fn excerpt<'a>(regex: &Regex, line: &'a [u8]) -> Cow<'a, str> {
    if line.len() <= EXCERPT {
        return String::from_utf8_lossy(line);
    }
    let start = regex.find(line).map_or(0, |found| found.start().saturating_sub(EXCERPT / 3));
    let end = line.len().min(start + EXCERPT);
    let text = String::from_utf8_lossy(&line[start..end]);
    let mark = |cut| if cut { "…" } else { "" };
    // Either cut may have split a character.
    format!("{}{}{}", mark(start > 0), text.trim_matches('\u{fffd}'), mark(end < line.len())).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn search(pattern: &str, text: &str) -> Vec<(usize, String)> {
        let regex = Regex::new(&format!("(?mR){pattern}")).unwrap();
        let mut found = Vec::new();
        let on_match = |number, line: &[u8]| {
            found.push((number, String::from_utf8_lossy(line).into_owned()));
            true
        };
        Searcher::new(&regex).search(text.as_bytes(), on_match).unwrap();
        found
    }

    #[test]
    fn it_agrees_with_a_search_line_by_line() {
        let block = "a b\n\na\nb a b\r\n\r\n  é\nab\n";
        let long = format!("{}{}b\n{block}a", block.repeat(3000), "a".repeat(3 * BUFFER));
        for text in ["", "\n", "a", block, &long] {
            for pattern in ["", "a", "^$", "b$", "^b", r"a\s+b", r"\s", "[^a]+", "a[^x]*é"] {
                let regex = Regex::new(pattern).unwrap();
                let lines = (1..).zip(text.lines().map(String::from));
                let expected: Vec<_> = lines.filter(|(_, line)| regex.is_match(line.as_bytes())).collect();
                assert!(search(pattern, text) == expected, "{pattern:?} in {} bytes", text.len());
            }
        }
    }

    #[test]
    fn binary_files_and_marks_are_passed_over() {
        assert_eq!(search("a", "a\0"), []);
        assert_eq!(search("^a", "\u{feff}a"), [(1, "a".into())]);
    }

    #[test]
    fn a_long_line_is_shown_around_its_match() {
        let line = format!("{0}needle{0}", "€".repeat(500));
        let text = excerpt(&Regex::new("needle").unwrap(), line.as_bytes());
        assert!(text.starts_with("…€") && text.contains("needle") && text.ends_with("€…"));
    }
}
