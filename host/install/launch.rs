//! How a server is started. All of it goes into `toolcell.toml`, so none of it may be a key.

use std::collections::BTreeMap;

use url::Url;

use crate::base::error::{Error, Result};
use crate::base::keys::names_a_key;
use crate::base::text::one_line;
use crate::network::placeholder;
use crate::policy::VarName;

/// A server's arguments and environment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    /// `${VAR}` stands for the placeholder of one of `secrets`.
    pub args: Vec<String>,
    pub variables: BTreeMap<VarName, String>,
    /// What it asks for. This grants nothing.
    pub secrets: Vec<VarName>,
}

/// Whether a variable's value is a key, going by its name. Some such variables name the file that has one.
pub fn is_a_key(name: &str, value: &str) -> bool {
    names_a_key(name) && !value.ends_with(".json") && !["/", "./", "~/"].iter().any(|start| value.starts_with(start))
}

/// Whether a key is part of `value`, as in a URL with a password or a list of headers.
pub fn holds_a_key(value: &str) -> bool {
    let has_login = |url: Url| url.password().is_some() || url.query_pairs().any(|(name, _)| names_a_key(&name));
    !value.contains("${") && (Url::parse(value).is_ok_and(has_login) || value.contains("Bearer "))
}

/// The position of each argument that is a key or ends in one, with its flag and the key itself.
pub fn keys_among(args: &[String]) -> Vec<(usize, &str, &str)> {
    let mut found = Vec::new();
    for (index, word) in args.iter().enumerate() {
        let (position, flag, value) = match (word.split_once('='), args.get(index + 1)) {
            (Some((flag, value)), _) => (index, flag, value),
            (None, Some(next)) if word.starts_with("--") && !next.starts_with('-') => (index + 1, &**word, &**next),
            (None, _) => continue,
        };
        if is_a_key(flag, value) && !value.contains("${") {
            found.push((position, flag, value));
        }
    }
    found
}

impl Launch {
    pub(super) fn checked(self) -> Result<Self> {
        let refuse = |what: String, remedy: &str| {
            Err(Error::Unsafe(format!("{what} looks like a key, and would end up in toolcell.toml; {remedy}")))
        };
        let in_an_argument = "add --secret VAR, and write '${VAR}' in its place";
        if let Some((_, flag, _)) = keys_among(&self.args).first() {
            return refuse(format!("the value of {}", one_line(flag, 80)), in_an_argument);
        }
        if let Some(position) = self.args.iter().position(|word| holds_a_key(word)) {
            return refuse(format!("part of argument {}", position + 1), in_an_argument);
        }
        match self.variables.iter().find(|(name, value)| is_a_key(name.as_str(), value) || holds_a_key(value)) {
            Some((name, _)) => refuse(format!("the value of {name}"), &format!("use --secret {name}")),
            None => Ok(self),
        }
    }

    /// The arguments as the server gets them.
    pub(super) fn filled_in_args(&self) -> Vec<String> {
        let fill = |word: String, name: &VarName| word.replace(&format!("${{{name}}}"), &placeholder(name));
        self.args.iter().map(|word| self.secrets.iter().fold(word.clone(), fill)).collect()
    }
}
