//! How a server's package is written. npm and uv would take much else for a path, a URL or a repository.

use std::fmt;

use crate::build::server::Package;
use crate::policy::Registry;

/// These say nothing in a tool's name.
const FILLER_WORDS: [&str; 3] = ["mcp", "server", "modelcontextprotocol"];
const ARCHIVE_ENDINGS: [&str; 8] = [".tgz", ".tar", ".gz", ".whl", ".zip", ".bz2", ".xz", ".zst"];

/// `text` is what follows the registry's prefix.
pub(super) fn parse(registry: Registry, text: &str) -> Result<Package, String> {
    let (text, program) = text.split_once('#').map_or((text, None), |(text, program)| (text, Some(program)));
    let (parts, form) = match registry {
        Registry::Npm => (npm_parts(text), "npm:NAME or npm:@SCOPE/NAME@1.2.3"),
        Registry::PyPi => (pypi_parts(text), "pypi:NAME, pypi:NAME==1.2.3 or pypi:NAME[EXTRA]"),
    };
    match parts.filter(|_| program.is_none_or(is_word)) {
        Some((name, wanted)) => Ok(Package { registry, name: name.into(), wanted, program: program.map(String::from) }),
        None => Err(format!("a package in the registry is written like {form}")),
    }
}

fn npm_parts(text: &str) -> Option<(&str, Option<String>)> {
    let (name, wanted) = match text.rsplit_once('@') {
        Some((name, wanted)) if !name.is_empty() => (name, Some(wanted)),
        _ => (text, None),
    };
    let is_name = match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
        Some((scope, own)) => is_word(scope) && is_word(own),
        None => is_word(name),
    };
    let is_sound = is_name && wanted.is_none_or(|wanted| is_version(wanted, "-+.^~<>=*| "));
    is_sound.then(|| (name, wanted.map(String::from)))
}

/// The name keeps its extras, and the version its operator. `NAME@VERSION` is how uvx writes it.
fn pypi_parts(text: &str) -> Option<(&str, Option<String>)> {
    let (name, wanted) = text.split_at(text.find(['=', '<', '>', '~', '!', '@']).unwrap_or(text.len()));
    let wanted = match wanted {
        "" | "@latest" => None,
        _ => Some(wanted.strip_prefix('@').map_or_else(|| wanted.to_owned(), |version| format!("=={version}"))),
    };
    let (own, extras) = name.strip_suffix(']').and_then(|name| name.split_once('[')).unwrap_or((name, "none"));
    let is_name = is_word(own) && !is_an_archive(own) && extras.split(',').all(is_word);
    let is_sound = is_name && wanted.as_deref().is_none_or(|wanted| is_version(wanted, "+.~<>=!*,"));
    is_sound.then_some((name, wanted))
}

fn is_word(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.len() <= 214
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn is_version(wanted: &str, signs: &str) -> bool {
    (1..=100).contains(&wanted.len())
        && !wanted.starts_with('.')
        && !is_an_archive(wanted)
        && wanted.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

fn is_an_archive(text: &str) -> bool {
    ARCHIVE_ENDINGS.iter().any(|ending| text.ends_with(ending))
}

impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.registry.prefix(), self.name)?;
        let sign = if self.registry == Registry::Npm { "@" } else { "" };
        self.wanted.as_ref().map_or(Ok(()), |wanted| write!(f, "{sign}{wanted}"))?;
        self.program.as_ref().map_or(Ok(()), |program| write!(f, "#{program}"))
    }
}

/// `@modelcontextprotocol/server-filesystem` gives `filesystem`, and `@stripe/mcp` gives `stripe`.
pub(super) fn usual_name(package: &Package) -> String {
    let telling = |part: &str| {
        let words = part.split(['@', '-', '_', '.']).filter(|word| !word.is_empty() && !FILLER_WORDS.contains(word));
        Some(words.collect::<Vec<_>>().join("-")).filter(|name| !name.is_empty())
    };
    let name = package.name.split('[').next().unwrap_or_default();
    name.rsplit('/').find_map(telling).unwrap_or_else(|| "server".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Package, String> {
        let (registry, text) = Registry::split(text).unwrap();
        parse(registry, text)
    }

    #[test]
    fn a_package_is_a_name_in_the_registry_and_nothing_else() {
        for (text, name) in [
            ("npm:@modelcontextprotocol/server-filesystem", "filesystem"),
            ("npm:@stripe/mcp@^0.3", "stripe"),
            ("npm:tavily-mcp@latest#tavily-mcp", "tavily"),
            ("npm:mcp", "server"),
            ("pypi:mcp-server-time", "time"),
            ("pypi:awslabs.aws-documentation-mcp-server==1.2.3", "awslabs-aws-documentation"),
            ("pypi:notes_mcp[pdf,cli]>=1,<2#notes", "notes"),
        ] {
            let package = parsed(text).unwrap();
            assert_eq!((package.to_string(), usual_name(&package)), (text.into(), name.into()));
        }
        for text in ["", "../x", "a/b", "a@file:../b", "a@github:b/c", "a@npm:b", "a@b.tgz", "a@..", "-g", "a#../b"] {
            assert!(parsed(&format!("npm:{text}")).is_err(), "{text}");
        }
        for text in ["", "./x", "a@https://b/c", "a.whl", "a==1\n-e .", "a;b", "a[b", "a[]", "-e", "a==1 --hash=x"] {
            assert!(parsed(&format!("pypi:{text}")).is_err(), "{text}");
        }
    }

    #[test]
    fn a_version_may_be_written_as_for_uvx() {
        assert_eq!(parsed("pypi:a@1.2").unwrap().to_string(), "pypi:a==1.2");
        assert_eq!(parsed("pypi:a@latest").unwrap().to_string(), "pypi:a");
    }
}
