//! Replaces the matches in one file's content.

use regex::bytes::{Regex, RegexBuilder};
use toolcell_sdk::text::BOM;
use toolcell_sdk::{Failure, Result};

pub struct Replacer {
    regex: Regex,
    with_lf: String,
    with_crlf: String,
}

impl Replacer {
    pub fn new(pattern: &str, replacement: &str, literal: bool, ignore_case: bool) -> Result<Self> {
        if pattern.is_empty() {
            return Err(Failure::new("invalid_pattern", "the pattern must not be empty"));
        }
        let mut pattern = pattern.to_owned();
        let mut with_lf = replacement.replace("\r\n", "\n");
        if literal {
            pattern = regex::escape(&pattern.replace("\r\n", "\n")).replace('\n', r"\r?\n");
            with_lf = with_lf.replace('$', "$$");
        }
        let regex =
            RegexBuilder::new(&pattern).case_insensitive(ignore_case).multi_line(true).crlf(true).build().map_err(
                |error| Failure::new("invalid_pattern", format!("{error}\nTo replace plain text, pass literal=true.")),
            )?;
        check_groups(&regex, &with_lf)?;
        Ok(Self { regex, with_crlf: with_lf.replace('\n', "\r\n"), with_lf })
    }

    /// The new content and the number of matches, unless nothing would change. New lines end as
    /// the file's first line does.
    pub fn apply(&self, text: &[u8]) -> Option<(Vec<u8>, usize)> {
        let body = text.strip_prefix(BOM.as_bytes()).unwrap_or(text);
        let first_line = body.split_inclusive(|&byte| byte == b'\n').next()?;
        let replacement = if first_line.ends_with(b"\r\n") { &self.with_crlf } else { &self.with_lf };

        let mut changed = text[..text.len() - body.len()].to_vec();
        let (mut copied, mut replaced) = (0, 0);
        for groups in self.regex.captures_iter(body) {
            let found = groups.get_match();
            // `^` and `$` also match after the last line end, where there is no line.
            if found.start() == body.len() && body.ends_with(b"\n") {
                break;
            }
            changed.extend_from_slice(&body[copied..found.start()]);
            groups.expand(replacement.as_bytes(), &mut changed);
            copied = found.end();
            replaced += 1;
        }
        if replaced == 0 {
            return None;
        }
        changed.extend_from_slice(&body[copied..]);
        (changed != text).then_some((changed, replaced))
    }
}

/// The regex crate expands an unknown group to nothing, so `$1_x` or `$HOME` would delete text.
fn check_groups(regex: &Regex, replacement: &str) -> Result<()> {
    let references = Regex::new(r"\$(?:\$|\{([^}]*)\}|([0-9A-Za-z_]+))")?;
    for reference in references.captures_iter(replacement.as_bytes()) {
        let Some(name) = reference.get(1).or(reference.get(2)) else {
            continue;
        };
        let name = &replacement[name.range()];
        let known = match name.parse::<usize>() {
            Ok(index) => index < regex.captures_len(),
            Err(_) => regex.capture_names().any(|group| group == Some(name)),
        };
        if !known {
            let message = format!(
                "the pattern has no group `{name}`; write `${{1}}` for a group that text follows, \
                 and `$$` for a dollar sign"
            );
            return Err(Failure::new("invalid_replacement", message));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace(pattern: &str, replacement: &str, literal: bool, text: &str) -> Option<String> {
        let replacer = Replacer::new(pattern, replacement, literal, false).unwrap();
        replacer.apply(text.as_bytes()).map(|(bytes, _)| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn groups_expand_unless_the_text_is_literal() {
        assert_eq!(replace(r"(\w)=(?<v>\d)", "${v}_$1$$", false, "a=1 b=2").unwrap(), "1_a$ 2_b$");
        assert_eq!(replace("a.", "$1", true, "ab a.").unwrap(), "ab $1");
        assert_eq!(replace("a", "a", false, "a"), None);
    }

    #[test]
    fn line_ends_and_the_mark_are_kept() {
        assert_eq!(replace("^a$", "x\ny", false, "\u{feff}a\r\nb\r\n").unwrap(), "\u{feff}x\r\ny\r\nb\r\n");
        assert_eq!(replace("a\nb", "c", true, "a\r\nb\r\n").unwrap(), "c\r\n");
        assert_eq!(replace("^", "# ", false, "a\nb\n").unwrap(), "# a\n# b\n");
    }

    #[test]
    fn an_unknown_group_is_refused() {
        for replacement in ["$2", "$1_x", "${name}"] {
            let failure = Replacer::new("(a)", replacement, false, false).err().unwrap();
            assert_eq!(failure.code, "invalid_replacement");
        }
    }
}
