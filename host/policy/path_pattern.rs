//! A path or glob that a grant names.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

use crate::base::text::{has_invisible_or_line_break, serialize_as_text};

/// Matching keeps one bit for each position in the pattern.
const MAX_SEGMENTS: usize = 63;
const MAX_BYTES: usize = 1024;

/// A path relative to the workspace, with `*`, `?`, `{a,b}` and `**`. It covers what is below it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PathPattern {
    /// Normalised, and empty for the whole workspace.
    text: String,
    segments: Vec<Segment>,
}

#[derive(Clone, Debug)]
enum Segment {
    Name(String),
    /// Compiled on first use, since a matcher is large and most patterns are only ever listed.
    Glob(Glob, OnceLock<GlobMatcher>),
    AnyDepth,
}

/// How a pattern relates to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Outside,
    /// Not covered, but a directory of this name could hold something that is.
    OnTheWay,
    Covered,
}

impl PathPattern {
    /// `path` is normalised and relative; the workspace itself is the empty string.
    pub(crate) fn reach(&self, path: &str) -> Reach {
        let end = 1 << self.segments.len();
        let mut positions = self.skipping_any_depth(1);
        for name in path.split_terminator('/') {
            if positions & end != 0 || positions == 0 {
                break;
            }
            let mut next = 0;
            for (at, segment) in self.segments.iter().enumerate().filter(|(at, _)| positions >> at & 1 == 1) {
                next |= match segment {
                    Segment::AnyDepth => 1 << at,
                    Segment::Name(wanted) => u64::from(wanted == name) << (at + 1),
                    Segment::Glob(glob, matcher) => {
                        u64::from(matcher.get_or_init(|| glob.compile_matcher()).is_match(name)) << (at + 1)
                    }
                };
            }
            positions = self.skipping_any_depth(next);
        }
        match positions {
            0 => Reach::Outside,
            _ if positions & end != 0 => Reach::Covered,
            _ => Reach::OnTheWay,
        }
    }

    fn skipping_any_depth(&self, mut positions: u64) -> u64 {
        for (at, segment) in self.segments.iter().enumerate() {
            if matches!(segment, Segment::AnyDepth) {
                positions |= (positions >> at & 1) << (at + 1);
            }
        }
        positions
    }

    /// The path, if the pattern has no wildcard.
    pub(crate) fn literal(&self) -> Option<&str> {
        self.segments.iter().all(|segment| matches!(segment, Segment::Name(_))).then_some(&self.text)
    }

    /// Whether everything that `other` covers is surely covered by this pattern.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self == other || self.reach(&other.fixed_names().collect::<Vec<_>>().join("/")) == Reach::Covered
    }

    /// The names ahead of the first wildcard.
    pub(crate) fn fixed_names(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().map_while(|segment| match segment {
            Segment::Name(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

impl PartialEq for PathPattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for PathPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text.as_str() {
            "" => f.write_str("."),
            // By itself, that would be read back as a home directory.
            text if text.starts_with('~') => write!(f, "./{text}"),
            text => f.write_str(text),
        }
    }
}

impl FromStr for PathPattern {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let names: Vec<&str> = typed.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        if typed.len() > MAX_BYTES || names.len() > MAX_SEGMENTS {
            return Err(format!("a path may have up to {MAX_BYTES} bytes and {MAX_SEGMENTS} parts"));
        }
        if typed.is_empty() || has_invisible_or_line_break(typed) {
            return Err(format!("{typed:?} is not a path; the whole workspace is \".\""));
        }
        if typed.starts_with(['/', '~']) || names.contains(&"..") {
            return Err(format!("{typed:?} is not inside the workspace; give a relative path without `..`"));
        }
        let segments = names.iter().map(|name| segment(name)).collect::<Result<_, _>>();
        let segments = segments.map_err(|error| format!("{typed:?} is not a usable glob: {}", error.kind()))?;
        Ok(Self { text: names.join("/"), segments })
    }
}

fn segment(name: &str) -> Result<Segment, globset::Error> {
    if name == "**" {
        return Ok(Segment::AnyDepth);
    }
    if !name.contains(['*', '?', '{']) {
        return Ok(Segment::Name(name.into()));
    }
    // Brackets are far more often part of a name, as in `app/[id]`, than a character class.
    let glob = name.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    Ok(Segment::Glob(GlobBuilder::new(&glob).backslash_escape(true).build()?, OnceLock::new()))
}

serialize_as_text!(PathPattern);

#[cfg(test)]
mod tests {
    use super::Reach::*;
    use super::*;

    fn pattern(text: &str) -> PathPattern {
        text.parse().unwrap()
    }

    #[test]
    fn a_pattern_covers_what_is_below_it_and_nothing_beside() {
        for (text, path, reach) in [
            (".", "", Covered),
            (".", "a/b", Covered),
            ("./src/", "src/a.rs", Covered),
            ("src", "src2", Outside),
            ("src", "SRC", Outside),
            ("src/a", "src", OnTheWay),
            ("src/a", "", OnTheWay),
            ("*.md", "a.md", Covered),
            ("*.md", "docs/a.md", Outside),
            ("**/*.{md,txt}", "a/b/c.txt", Covered),
            ("**/*.md", "a/b/c.rs", OnTheWay),
            ("app/[id]/*", "app/[id]/x", Covered),
            ("app/[id]*", "app/i", Outside),
        ] {
            assert_eq!(pattern(text).reach(path), reach, "{text} on {path}");
        }
    }

    #[test]
    fn only_a_narrower_pattern_is_covered() {
        assert!(pattern(".").covers(&pattern("**/*.md")));
        assert!(pattern("src").covers(&pattern("src/*.rs")));
        assert!(!pattern("src").covers(&pattern(".")));
        assert!(!pattern("?").covers(&pattern("*")));
    }

    #[test]
    fn a_name_that_starts_with_a_tilde_can_be_stored() {
        assert_eq!(pattern(&pattern("./~lock").to_string()).reach("~lock"), Covered);
    }

    #[test]
    fn a_pattern_cannot_leave_the_workspace() {
        for text in ["/etc", "../x", "a/../../x", "~/x", "", "a\nb", "{a/b,c}"] {
            assert!(text.parse::<PathPattern>().is_err(), "{text:?}");
        }
    }
}
