//! Reads the command lines of npx, uvx and their like.

use std::path::Path;

use crate::base::text::one_line;
use crate::install::Registry;

/// The options of a program that fetches a package and starts it.
struct Runner {
    registry: Registry,
    /// They make no difference to what runs.
    switches: &'static [&'static str],
    /// Each names the package, so that the first word is one of its programs.
    package_options: &'static [&'static str],
    /// Each takes a value, and makes no difference here.
    other_options: &'static [&'static str],
}

const NPX: Runner = Runner {
    registry: Registry::Npm,
    switches: &["-y", "--yes", "-q", "--quiet", "--silent", "--"],
    package_options: &["-p", "--package"],
    other_options: &[],
};

const UVX: Runner = Runner {
    registry: Registry::PyPi,
    switches: &["-q", "--quiet", "--isolated", "--refresh", "--no-cache", "-n", "--native-tls", "--system-certs", "--"],
    package_options: &["--from", "--spec"],
    other_options: &["-p", "--python"],
};

/// The source that the command line starts, such as `npm:NAME#PROGRAM`, and the arguments after it.
pub(super) fn package_of(words: &[String]) -> Result<(String, &[String]), String> {
    let Some(first) = words.first() else { return Err("it runs elsewhere, and is reached by its URL".into()) };
    let program = Path::new(first).file_name().unwrap_or_default().to_string_lossy();
    let next: Vec<&str> = words.iter().skip(1).take(2).map(String::as_str).collect();
    let (runner, mut rest) = match (&*program, &next[..]) {
        ("npx" | "bunx", _) => (NPX, &words[1..]),
        ("pnpm" | "yarn", ["dlx", ..]) => (NPX, &words[2..]),
        ("uvx", _) => (UVX, &words[1..]),
        ("pipx", ["run", ..]) => (UVX, &words[2..]),
        ("uv", ["tool", "run"]) => (UVX, &words[3..]),
        _ => return Err(format!("it is started by {}, not by npx or uvx", one_line(&program, 40))),
    };
    let mut package = None;
    while let [word, after @ ..] = rest {
        rest = after;
        if !word.starts_with('-') {
            let named = package.map_or_else(|| word.clone(), |package| format!("{package}#{word}"));
            return Ok((format!("{}{named}", runner.registry.prefix()), rest));
        }
        if runner.switches.contains(&word.as_str()) {
            continue;
        }
        let (option, attached) = word.split_once('=').map_or((&**word, None), |(option, value)| (option, Some(value)));
        let names_package = runner.package_options.contains(&option) && package.is_none();
        if !names_package && !runner.other_options.contains(&option) {
            return Err(format!("it gives {} the option {}", one_line(&program, 40), one_line(option, 40)));
        }
        let value = attached.or_else(|| rest.split_off_first().map(String::as_str));
        if names_package {
            package = value;
        }
    }
    Err("it names no package".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<String, String> {
        let words: Vec<String> = line.split(' ').map(String::from).collect();
        package_of(&words).map(|(package, args)| format!("{package} {}", args.join(" ")))
    }

    #[test]
    fn a_command_line_gives_its_package_unless_an_option_would_be_lost() {
        for (line, source) in [
            ("npx -y --package=a@1 b -p", "npm:a@1#b -p"),
            ("/bin/uvx a@latest --zone x", "pypi:a@latest --zone x"),
            ("uvx --python 3.12 -q --from a==1 b c", "pypi:a==1#b c"),
            ("uv tool run a c", "pypi:a c"),
            ("pipx run --spec=a b c", "pypi:a#b c"),
        ] {
            assert_eq!(read(line).as_deref(), Ok(source));
        }
        for (line, cause) in [
            ("uvx --with b a", "the option --with"),
            ("uvx --index-url=https://user:key@host a", "the option --index-url"),
            ("npx -p a -p b c", "the option -p"),
            ("uv run a", "started by uv"),
            ("uvx --from", "no package"),
        ] {
            assert!(read(line).is_err_and(|said| said.contains(cause) && !said.contains("key")), "{line}");
        }
    }
}
