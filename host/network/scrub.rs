//! Replaces secrets with their placeholders in whatever a tool, a model or the history would see.

use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use percent_encoding::utf8_percent_encode;
use serde_json::Value;

use super::inject::{NOT_UNRESERVED, placeholder};
use crate::policy::Secrets;

/// What takes a secret's place.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Replacement {
    Placeholder,
    /// The placeholder, cut or padded to the secret's length.
    SameLength,
}

#[derive(Default)]
pub struct Scrubber {
    /// `None` where the project has no secrets.
    finder: Option<AhoCorasick>,
    /// Each secret in each of its encodings, and at the same position its placeholder.
    pub(super) forms: Vec<String>,
    pub(super) placeholders: Vec<String>,
}

impl Scrubber {
    pub fn new(secrets: &Secrets) -> Self {
        Self::of(secrets.iter().filter_map(|(name, secret)| Some((secret.value()?, placeholder(name)))))
    }

    pub(super) fn of(values: impl Iterator<Item = (String, String)>) -> Self {
        let pairs = values
            .flat_map(|(value, placeholder)| forms(&value).into_iter().map(move |form| (form, placeholder.clone())));
        let (forms, placeholders): (Vec<_>, Vec<_>) = pairs.unzip();
        let build = || AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&forms);
        let finder = (!forms.is_empty()).then(|| build().expect("secrets are bounded in size"));
        Self { finder, forms, placeholders }
    }

    pub fn is_empty(&self) -> bool {
        self.finder.is_none()
    }

    /// A header's name arrives in lower case.
    pub(super) fn finds_in_name(&self, name: &str) -> bool {
        self.forms.iter().any(|form| form.len() <= name.len() && name.contains(&form.to_ascii_lowercase()))
    }

    pub(super) fn bytes(&self, bytes: &[u8], replacement: Replacement) -> Vec<u8> {
        let Some(finder) = &self.finder else { return bytes.into() };
        let mut clean = Vec::with_capacity(bytes.len());
        finder.replace_all_with_bytes(bytes, &mut clean, |found, secret, clean| {
            let start = clean.len();
            clean.extend_from_slice(self.placeholders[found.pattern()].as_bytes());
            if replacement == Replacement::SameLength {
                clean.resize(start + secret.len(), b'-');
            }
            true
        });
        clean
    }

    /// The placeholder of each secret that is in `bytes`.
    pub(super) fn found_in<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = &'a String> {
        self.finder
            .iter()
            .flat_map(move |finder| finder.find_iter(bytes))
            .map(|found| &self.placeholders[found.pattern()])
    }

    /// Returns whether there was a secret in it.
    pub fn text(&self, text: &mut String) -> bool {
        let Some(finder) = self.finder.as_ref().filter(|finder| finder.is_match(text.as_str())) else { return false };
        *text = finder.replace_all(text, &self.placeholders);
        true
    }

    /// Takes from the front of a stream's `buffer` all that no later byte can turn into a secret.
    ///
    /// How much stays must not depend on how like a secret it is, or a server could try out guesses.
    pub(super) fn drain(&self, buffer: &mut Vec<u8>, replacement: Replacement) -> Vec<u8> {
        let longest = self.forms.iter().map(String::len).max().unwrap_or(1);
        let mut safe = buffer.len().saturating_sub(longest - 1);
        // Whole lines can go at once, as a stream of events needs.
        if !self.forms.iter().any(|form| form.contains('\n')) {
            safe += buffer[safe..].iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        }
        if let Some(straddling) =
            self.finder.iter().flat_map(|finder| finder.find_iter(&buffer[..])).find(|found| found.end() > safe)
        {
            safe = safe.min(straddling.start());
        }
        let clean = self.bytes(&buffer[..safe], replacement);
        buffer.drain(..safe);
        clean
    }
}

/// The ways in which a server commonly echoes a value.
fn forms(value: &str) -> Vec<String> {
    let json = Value::from(value).to_string();
    let json = &json[1..json.len() - 1];
    let in_url = utf8_percent_encode(value, NOT_UNRESERVED).to_string();
    let lower_escape = |part: &str| part[..2].to_ascii_lowercase() + &part[2..];
    let in_url_lower =
        in_url.split('%').enumerate().map(|(index, part)| if index == 0 { part.into() } else { lower_escape(part) });
    let in_url_lower = in_url_lower.collect::<Vec<String>>().join("%");
    let mut forms =
        vec![in_url_lower, value.into(), json.into(), json.replace('/', "\\/"), in_url.replace("%20", "+"), in_url];
    // Within a longer text, the base64 of a value depends on where in a group of three it starts.
    for lead in 0..3 {
        let padded = [&[0; 2][..lead], value.as_bytes()].concat();
        let own_digits = (lead * 8).div_ceil(6)..padded.len() * 8 / 6;
        forms.extend(
            [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD]
                .map(|engine| engine.encode(&padded)[own_digits.clone()].to_owned()),
        );
    }
    forms.sort_unstable();
    forms.dedup();
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrubber(values: &[&str]) -> Scrubber {
        Scrubber::of(values.iter().map(|value| ((*value).into(), "<>".into())))
    }

    #[test]
    fn encoded_echoes_are_found_and_other_text_is_not() {
        let scrubber = scrubber(&["a/b+c d\"e"]);
        let basic = |user: &str| BASE64_STANDARD_NO_PAD.encode(format!("{user}:a/b+c d\"e"));
        for echo in [
            "a/b+c d\"e".into(),
            r#"a\/b+c d\"e"#.into(),
            "a%2fb%2bc%20d%22e".into(),
            basic(""),
            basic("u"),
            basic("us"),
        ] {
            assert!(scrubber.text(&mut echo.clone()), "{echo}");
        }
        assert!(!scrubber.text(&mut "a/b+c d".into()) && !scrubber.text(&mut "A/B+C D\"E".into()));
    }

    #[test]
    fn what_is_held_back_tells_nothing_about_a_guess() {
        let passed = |text: &str| scrubber(&["sk-12345"]).drain(&mut text.into(), Replacement::Placeholder).len();
        assert_eq!(passed("some text, and then sk-12"), passed("some text, and then sk-99"));
        assert_eq!(passed("data: 1\n\nsk"), "data: 1\n\n".len());
    }

    #[test]
    fn a_stream_is_scrubbed_alike_wherever_it_is_cut() {
        let scrubber = scrubber(&["abcabc", "abcabcdef", "defabd"]);
        let mut rng = fastrand::Rng::with_seed(11);
        for _ in 0..2000 {
            let text: String = (0..12).map(|_| ["abc", "def", "abd", "x", "\n"][rng.usize(..5)]).collect();
            let (mut buffer, mut out) = (Vec::new(), Vec::new());
            for chunk in text.as_bytes().chunks(rng.usize(1..9)) {
                buffer.extend(chunk);
                out.extend(scrubber.drain(&mut buffer, Replacement::Placeholder));
            }
            out.extend(scrubber.bytes(&buffer, Replacement::Placeholder));
            assert_eq!(
                String::from_utf8(out),
                String::from_utf8(scrubber.bytes(text.as_bytes(), Replacement::Placeholder)),
                "{text}"
            );
        }
    }
}
