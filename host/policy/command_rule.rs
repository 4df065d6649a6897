//! A command that a grant names: a fixed program and arguments, with typed slots.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::text::{clip, has_invisible_or_line_break, join, serialize_as_text};

const MAX_RULE_BYTES: usize = 2048;
const MAX_VALUE_BYTES: usize = 4096;

/// `[NAME=]PROGRAM ARG…`, where an argument may hold one slot, such as `{target:staging|prod}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct CommandRule {
    name: String,
    line: String,
    program: String,
    arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
enum Argument {
    Fixed(String),
    Slot { before: String, name: String, kind: SlotKind, after: String },
}

#[derive(Clone, Debug, PartialEq)]
enum SlotKind {
    OneOf(Vec<String>),
    Int,
    Word,
    Path,
    Text,
}

impl SlotKind {
    fn check(&self, value: &str) -> Result<(), String> {
        // `-` and `+` start options, and many programs read more arguments from `@file`.
        let is_plain = !value.is_empty() && value.len() <= MAX_VALUE_BYTES && !value.starts_with(['-', '+', '@']);
        let is_word =
            |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "_.-:".contains(c)) && word != "..";
        let (fits, wanted) = match self {
            Self::OneOf(choices) if choices.iter().any(|choice| choice == value) => return Ok(()),
            Self::OneOf(choices) => return Err(format!("must be one of {}", choices.join(", "))),
            Self::Int => (value.bytes().all(|byte| byte.is_ascii_digit()), "digits"),
            Self::Word => (is_word(value), "letters, digits and `_.-:`"),
            Self::Path => (
                !value.starts_with(['/', '~'])
                    && !value.split('/').any(|name| name == "..")
                    && !has_invisible_or_line_break(value),
                "a relative path without `..`",
            ),
            Self::Text => (!value.contains('\0'), "text"),
        };
        if fits && is_plain {
            Ok(())
        } else {
            Err(format!("must be {wanted}, up to {MAX_VALUE_BYTES} bytes, not starting with -, + or @"))
        }
    }
}

impl CommandRule {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What may name a file, of the program and all that the rule spells out, with each choice of a slot.
    pub(crate) fn possible_files(&self) -> impl Iterator<Item = String> {
        let arguments = self.arguments.iter().flat_map(|argument| match argument {
            Argument::Fixed(word) => vec![word.clone()],
            Argument::Slot { before, kind: SlotKind::OneOf(choices), after, .. } => {
                choices.iter().map(|choice| format!("{before}{choice}{after}")).collect()
            }
            Argument::Slot { .. } => Vec::new(),
        });
        let words = std::iter::once(self.program.clone()).chain(arguments);
        words.map(|word| word.split_once('=').map_or(word.as_str(), |(_, value)| value).into())
    }

    /// What the path slots name with these values: each by itself, and with the text around it.
    pub(crate) fn paths_in(&self, values: &BTreeMap<String, String>) -> Vec<String> {
        let paths = self.arguments.iter().filter_map(|argument| match argument {
            Argument::Slot { before, name, kind: SlotKind::Path, after } => {
                let (value, before) = (values.get(name)?, before.rsplit('=').next()?);
                Some([value.clone(), format!("{before}{value}{after}")])
            }
            _ => None,
        });
        paths.flatten().collect()
    }

    fn slots(&self) -> impl Iterator<Item = &String> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Slot { name, .. } => Some(name),
            Argument::Fixed(_) => None,
        })
    }

    /// The whole command line, with every slot checked and filled.
    pub(crate) fn fill(&self, values: &BTreeMap<String, String>) -> Result<Vec<String>, String> {
        if let Some(unknown) = values.keys().find(|key| !self.slots().any(|name| name == *key)) {
            let known = join(self.slots(), ", ");
            return Err(format!("it has no slot {:?}; its slots are: {known}", clip(unknown, 64)));
        }
        let arguments = self.arguments.iter().map(|argument| match argument {
            Argument::Fixed(word) => Ok(word.clone()),
            Argument::Slot { before, name, kind, after } => {
                let value = values.get(name).ok_or_else(|| format!("the slot `{name}` needs a value"))?;
                kind.check(value).map_err(|cause| format!("the slot `{name}` {cause}"))?;
                Ok(format!("{before}{value}{after}"))
            }
        });
        std::iter::once(Ok(self.program.clone())).chain(arguments).collect()
    }

    /// The slot values that would give `argv`, if it has this command's shape. They are unchecked.
    pub(crate) fn slots_of(&self, argv: &[String]) -> Option<BTreeMap<String, String>> {
        let (program, given) = argv.split_first()?;
        if *program != self.program || given.len() != self.arguments.len() {
            return None;
        }
        let mut values = BTreeMap::new();
        for (argument, word) in self.arguments.iter().zip(given) {
            let fits = match argument {
                Argument::Fixed(fixed) => fixed == word,
                Argument::Slot { before, name, after, .. } => {
                    let value = word.strip_prefix(before)?.strip_suffix(after)?;
                    values.insert(name.clone(), value.to_owned()).is_none_or(|earlier| earlier == value)
                }
            };
            if !fits {
                return None;
            }
        }
        Some(values)
    }
}

impl fmt::Display for CommandRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.line)
    }
}

impl FromStr for CommandRule {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        parse(typed.trim()).map_err(|cause| {
            format!(
                "{:?} is not a usable command: {cause}. Write it like 'deploy=./deploy.sh {{target:staging|prod}}'",
                clip(typed, 200)
            )
        })
    }
}

fn is_name(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

fn parse(typed: &str) -> Result<CommandRule, &'static str> {
    if typed.len() > MAX_RULE_BYTES || has_invisible_or_line_break(typed) {
        return Err("it must be one short line");
    }
    let (name, line) = typed.split_once('=').filter(|(name, _)| is_name(name)).unzip();
    let line = line.unwrap_or(typed).trim();
    let words = shlex::split(line).ok_or("a quote is not closed")?;
    let (program, rest) = words.split_first().ok_or("it names no program")?;
    if words.iter().any(|word| ["|", "||", "&&", ";", "&", ">", ">>", "<"].contains(&word.as_str())) {
        return Err("there is no shell, so put pipes and redirections in a script");
    }
    if program.contains('{') {
        return Err("the program cannot be a slot");
    }
    let name = name.or_else(|| Path::new(program).file_stem()?.to_str()).filter(|name| is_name(name));
    Ok(CommandRule {
        name: name.ok_or("it needs a name")?.into(),
        line: line.into(),
        program: program.clone(),
        arguments: rest.iter().map(|word| argument(word)).collect::<Result<_, _>>()?,
    })
}

fn argument(word: &str) -> Result<Argument, &'static str> {
    let Some((before, rest)) = word.split_once('{') else {
        return Ok(Argument::Fixed(word.into()));
    };
    let (slot, after) = rest
        .split_once('}')
        .filter(|(_, after)| !after.contains('{'))
        .ok_or("an argument holds one whole slot at most")?;
    let (name, kind) = slot.split_once(':').filter(|(name, _)| is_name(name)).ok_or("a slot is {NAME:TYPE}")?;
    let kind = match kind {
        "int" => SlotKind::Int,
        "word" => SlotKind::Word,
        "path" => SlotKind::Path,
        "text" => SlotKind::Text,
        _ if kind.contains('|') => SlotKind::OneOf(kind.split('|').map(String::from).collect()),
        _ => return Err("a slot's type is int, word, path, text, or choices such as a|b"),
    };
    if matches!(before, "-" | "--") && !matches!(kind, SlotKind::OneOf(_)) {
        return Err("a slot cannot be an option's name");
    }
    Ok(Argument::Slot { before: before.into(), name: name.into(), kind, after: after.into() })
}

serialize_as_text!(CommandRule);

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(rule: &str, value: &str) -> Result<Vec<String>, String> {
        rule.parse::<CommandRule>().unwrap().fill(&[("x".into(), value.into())].into())
    }

    #[test]
    fn each_slot_type_takes_its_values_and_no_option() {
        for (kind, allowed, refused) in [
            ("a|b", "b", "c"),
            ("int", "12", "-1"),
            ("word", "v1.2-rc", "a b"),
            ("word", "a", "--force"),
            ("path", "src/a b.rs", "src/../../x"),
            ("path", "a", "/etc"),
            ("text", "a; $(b)", "-rf"),
            ("text", "a@b", "@file"),
        ] {
            let rule = format!("run 'one arg' {{x:{kind}}}");
            assert_eq!(fill(&rule, allowed).unwrap(), ["run", "one arg", allowed]);
            assert!(fill(&rule, refused).is_err(), "{kind} took {refused}");
        }
    }

    #[test]
    fn a_command_line_maps_back_to_its_slots() {
        let rule: CommandRule = "./deploy.sh --to={x:word}".parse().unwrap();
        assert_eq!(rule.name(), "deploy");
        assert_eq!(rule.slots_of(&["./deploy.sh".into(), "--to=prod".into()]).unwrap()["x"], "prod");
        assert_eq!(rule.slots_of(&["./deploy.sh".into(), "--from=prod".into()]), None);
    }

    #[test]
    fn a_rule_that_leaves_too_much_open_is_refused() {
        for text in ["", "{p:word} x", "a --{x:word}", "a {x}", "a {x:any}", "a | b", "a 'b"] {
            assert!(text.parse::<CommandRule>().is_err(), "{text:?}");
        }
    }
}
