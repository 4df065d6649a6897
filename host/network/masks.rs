//! Keeps secrets out of what one call gives back, even where the tool has cut one short.
//!
//! Parts of a secret are masked only in a call that was shown all of it. In any other call, whether a
//! text gets masked would tell a tool that it has guessed a part right.

use std::collections::BTreeSet;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use parking_lot::Mutex;
use serde_json::Value;

use super::Scrubber;

/// This many characters of a secret in a row are masked. The public prefixes of keys are shorter.
const PART_LENGTH: usize = 16;

#[derive(Default)]
pub struct Masks {
    scrubber: Arc<Scrubber>,
    shown: Mutex<Shown>,
}

#[derive(Default)]
struct Shown {
    /// The placeholders of the secrets that the tool was shown.
    placeholders: BTreeSet<String>,
    /// For each of those, a finder of its parts. Most calls never need one.
    finders: Option<Vec<(AhoCorasick, String)>>,
}

impl Masks {
    pub fn new(scrubber: Arc<Scrubber>) -> Self {
        Self { scrubber, shown: Mutex::default() }
    }

    pub fn is_for(&self, scrubber: &Arc<Scrubber>) -> bool {
        Arc::ptr_eq(&self.scrubber, scrubber)
    }

    pub fn longest_secret(&self) -> usize {
        self.scrubber.forms.iter().map(String::len).max().unwrap_or(0)
    }

    /// Takes note of the secrets in something that the tool is shown.
    pub fn saw(&self, bytes: &[u8]) {
        for placeholder in self.scrubber.found_in(bytes) {
            let mut shown = self.shown.lock();
            if !shown.placeholders.contains(placeholder) {
                shown.placeholders.insert(placeholder.clone());
                shown.finders = None;
            }
        }
    }

    /// Returns whether there was a secret in it.
    pub fn text(&self, text: &mut String) -> bool {
        let mut was_found = self.scrubber.text(text);
        let Shown { placeholders, finders } = &mut *self.shown.lock();
        let build =
            || placeholders.iter().map(|placeholder| (self.part_finder(placeholder), placeholder.clone())).collect();
        for (finder, placeholder) in finders.get_or_insert_with(build) {
            was_found |= mask_parts(text, finder, placeholder);
        }
        was_found
    }

    /// Returns whether there was a secret in it.
    pub fn json(&self, value: &mut Value) -> bool {
        let mut was_found = false;
        match value {
            Value::String(text) => was_found = self.text(text),
            Value::Array(items) => {
                for item in items {
                    was_found |= self.json(item);
                }
            }
            Value::Object(fields) => {
                for (mut key, mut field) in std::mem::take(fields) {
                    was_found |= self.text(&mut key);
                    was_found |= self.json(&mut field);
                    fields.insert(key, field);
                }
            }
            Value::Number(number) => {
                let mut text = number.to_string();
                was_found = self.text(&mut text);
                if was_found {
                    *value = text.into();
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
        was_found
    }

    fn part_finder(&self, placeholder: &str) -> AhoCorasick {
        let mut parts = BTreeSet::new();
        for (form, _) in
            self.scrubber.forms.iter().zip(&self.scrubber.placeholders).filter(|(_, its)| *its == placeholder)
        {
            let bounds: Vec<usize> = form.char_indices().map(|(at, _)| at).chain([form.len()]).collect();
            parts.extend(bounds.windows(PART_LENGTH + 1).map(|window| &form[window[0]..window[PART_LENGTH]]));
        }
        AhoCorasick::new(parts).expect("secrets are bounded in size")
    }
}

/// Parts that overlap become one placeholder.
fn mask_parts(text: &mut String, finder: &AhoCorasick, placeholder: &str) -> bool {
    let (mut masked, mut done) = (String::new(), 0);
    for part in finder.find_overlapping_iter(text.as_str()) {
        if part.start() >= done {
            masked.push_str(&text[done..part.start()]);
            masked.push_str(placeholder);
        }
        done = part.end();
    }
    if done > 0 {
        masked.push_str(&text[done..]);
        *text = masked;
    }
    done > 0
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: &str = "sk-live-é0123456789abcdefghijklmnopqrstu";

    fn masked(shown: &str, text: &str) -> String {
        let masks = Masks::new(Arc::new(Scrubber::of([(KEY.into(), "<>".into())].into_iter())));
        masks.saw(shown.as_bytes());
        let mut text = text.to_owned();
        masks.text(&mut text);
        text
    }

    #[test]
    fn any_long_part_is_masked_but_only_in_a_call_that_was_shown_the_whole() {
        let letters: Vec<char> = KEY.chars().collect();
        for start in 0..letters.len() {
            for end in start + 1..letters.len() {
                let text = format!("[{}]", String::from_iter(&letters[start..end]));
                assert_eq!(masked(KEY, &text), if end - start >= PART_LENGTH { "[<>]" } else { &text });
                assert_eq!(masked(&text, &text), text);
            }
        }
    }
}
