//! Paths in the workspace, as agents pass them.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Failure, Result};

/// The host never mistakes a path below this for one of its own absolute paths.
const ROOT: &str = "/.toolcell-root/";

/// A path in the workspace. Take it as a parameter, and pass it to `std::fs`.
///
/// It is made from a relative path, or from the host's absolute path or `file:` URL of something in
/// the workspace, and displays as a relative path. The default is the workspace's root. A trailing
/// slash is not displayed, but `std::fs` gets it, so such a path never opens a file.
///
/// Where `TOOLCELL_WORKSPACE` is unset (the tool has no file grant, or runs in another host), an
/// absolute path is used as given, and it is for the host to refuse.
#[derive(Clone, Debug)]
pub struct WorkspacePath {
    full: String,
    /// Where the displayed part of `full` starts.
    shown: usize,
}

impl WorkspacePath {
    /// Fails, as `denied`, for an absolute path that is not in the workspace. Fails, as
    /// `invalid_input`, for what only looks like a relative path: `~/a`, `$HOME/a`, `C:\a` or a URL.
    /// After `./` those are ordinary names.
    pub fn new(path: &str) -> Result<Self> {
        let Ok(workspace) = std::env::var("TOOLCELL_WORKSPACE") else {
            return Self::within(&[], path);
        };
        let aliases = std::env::var("TOOLCELL_WORKSPACE_ALIASES").unwrap_or_default();
        let mut roots = vec![workspace.as_str()];
        roots.extend(aliases.split('\n').filter(|alias| alias.starts_with('/')));
        Self::within(&roots, path)
    }

    /// `roots` are the workspace's paths on the host, with the real one first.
    fn within(roots: &[&str], given: &str) -> Result<Self> {
        let path = if is_file_url(given) { path_of_file_url(given)? } else { given.to_owned() };
        if let Some(cause) = misreading(&path) {
            let message = format!(
                "{given} {cause}; give a path relative to the workspace, or ./{given} if that name exists in it"
            );
            return Err(Failure::new("invalid_input", message));
        }
        let absolute = path.starts_with('/');
        let Some(workspace) = roots.first() else {
            let start = if absolute { "/" } else { "" };
            return Ok(Self::from_full(start.to_owned(), 0).join(&path));
        };
        let root = Self::from_full(ROOT.to_owned(), ROOT.len());
        if !absolute {
            return Ok(root.join(&path));
        }
        // The longest root leaves the shortest rest.
        match roots.iter().filter_map(|root| below(root, &path)).min_by_key(|rest| rest.len()) {
            Some(rest) => Ok(root.join(rest)),
            None => {
                let message = format!("{given} is outside the workspace; give a path relative to {workspace}");
                Err(Failure::new("denied", message))
            }
        }
    }

    /// A name such as `~` gets a `./`, so that what is displayed can be passed back.
    fn from_full(mut full: String, shown: usize) -> Self {
        if misreading(&full[shown..]).is_some() {
            full.insert_str(shown, "./");
        }
        Self { full, shown }
    }

    /// Fails, as `is_a_folder`, if the path is empty, is the root or ends in a slash. Call it where a
    /// file is meant, for a clearer message than that of `std::fs`. It does not look at the disk.
    pub fn require_file(&self) -> Result<()> {
        let message = if self.relative().is_empty() {
            "the path is empty or names the workspace itself; give a file's path, such as notes/a.txt".to_owned()
        } else if self.full.ends_with('/') {
            format!("{self}/ ends in a slash, so it names a folder; add a file's name, or drop the slash")
        } else {
            return Ok(());
        };
        Err(Failure::new("is_a_folder", message))
    }

    /// The path as it is displayed: relative to the workspace, and `.` for its root.
    pub fn as_str(&self) -> &str {
        match &self.full[self.shown..] {
            "" => ".",
            "/" => "/",
            path => path.trim_end_matches('/'),
        }
    }

    /// Like `as_str`, but empty for the root, and never with a leading `./`.
    pub(crate) fn relative(&self) -> &str {
        match self.as_str() {
            "." => "",
            path => path.strip_prefix("./").unwrap_or(path),
        }
    }

    /// The path of `name` in this folder. Unlike `Path::join`, a leading `/` does not start over.
    #[must_use]
    pub fn join(&self, name: &str) -> Self {
        let mut full = String::with_capacity(self.full.len() + 1 + name.len());
        full.push_str(&self.full);
        // `..` stays, since only the host knows which parts are links.
        for part in components(name) {
            end_with_slash(&mut full);
            full.push_str(part);
        }
        if name.ends_with('/') || name.ends_with("/.") {
            end_with_slash(&mut full);
        }
        Self::from_full(full, self.shown)
    }

    /// The path without its last part, or none for the root.
    pub fn parent(&self) -> Option<Self> {
        let parent = Path::new(self.relative()).parent()?.to_str()?;
        Some(Self::from_full(self.full[..self.shown].to_owned() + parent, self.shown))
    }
}

fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "."))
}

fn end_with_slash(path: &mut String) {
    if !path.is_empty() && !path.ends_with('/') {
        path.push('/');
    }
}

/// What follows `root` in `path`, if `path` starts with all of its components.
fn below<'a>(root: &str, path: &'a str) -> Option<&'a str> {
    let mut rest = path;
    for wanted in components(root) {
        let mut part = "";
        while matches!(part, "" | ".") && !rest.is_empty() {
            (part, rest) = rest.split_once('/').unwrap_or((rest, ""));
        }
        if part != wanted {
            return None;
        }
    }
    Some(rest)
}

/// Why the sender of `path` is unlikely to mean a name in the workspace.
fn misreading(path: &str) -> Option<&'static str> {
    let first = path.split(['/', '\\']).next().unwrap_or(path);
    let rest = &path[first.len()..];
    let scheme = first.strip_suffix(':').filter(|scheme| is_word(scheme, "+.-"));
    let user = first.strip_prefix('~').filter(|user| is_word(user, "._-"));
    if first == "~" || (user.is_some() && !rest.is_empty()) {
        Some("starts at a home folder, and ~ is not expanded")
    } else if is_variable(first) {
        Some("starts with a variable, and variables are not expanded")
    } else if scheme.is_some_and(|drive| drive.len() == 1) || path.starts_with(r"\\") {
        Some("is a Windows path")
    } else if (scheme.is_some() && rest.starts_with("//")) || is_file_url(path) {
        Some("is a URL, not a path")
    } else {
        None
    }
}

/// `$HOME`, `${name}`, `$env:Name` or `%Name%`. Web frameworks have folders such as `$id`.
fn is_variable(name: &str) -> bool {
    let between = |start, end| name.strip_prefix(start).and_then(|rest: &str| rest.strip_suffix(end));
    let capitals = between("$", "").filter(|name| !name.contains(|c: char| c.is_ascii_lowercase()));
    let forms = [capitals, between("${", "}"), between("$env:", ""), between("%", "%")];
    forms.into_iter().flatten().any(|name| is_word(name, "_"))
}

/// A letter, and then letters, digits or any of `others`.
fn is_word(text: &str, others: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

fn is_file_url(text: &str) -> bool {
    text.get(.."file:/".len()).is_some_and(|start| start.eq_ignore_ascii_case("file:/"))
}

fn path_of_file_url(url: &str) -> Result<String> {
    let refused = |cause| {
        Failure::new("invalid_input", format!("{url} is a file URL {cause}; give a path relative to the workspace"))
    };
    let mut path = &url["file:".len()..];
    if let Some(rest) = path.strip_prefix("//") {
        let (host, after_host) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if !(host.is_empty() || host.eq_ignore_ascii_case("localhost")) || after_host.is_empty() {
            return Err(refused("without an absolute path on this host"));
        }
        path = after_host;
    }
    // Dropping that part could name another file.
    if path.contains(['?', '#']) {
        return Err(refused("with a query or a fragment"));
    }
    percent_decode(path).ok_or_else(|| refused("with a broken percent escape"))
}

fn percent_decode(text: &str) -> Option<String> {
    let mut bytes = text.bytes();
    let mut decoded = Vec::new();
    while let Some(byte) = bytes.next() {
        if byte == b'%' {
            let high = char::from(bytes.next()?).to_digit(16)?;
            let low = char::from(bytes.next()?).to_digit(16)?;
            decoded.push((high * 16 + low) as u8);
        } else {
            decoded.push(byte);
        }
    }
    String::from_utf8(decoded).ok()
}

/// As with `Path`, a trailing slash makes no difference here.
impl PartialEq for WorkspacePath {
    fn eq(&self, other: &Self) -> bool {
        self.relative() == other.relative()
    }
}

impl Eq for WorkspacePath {}

impl Default for WorkspacePath {
    fn default() -> Self {
        Self::new(".").expect("a relative path is accepted")
    }
}

impl TryFrom<&str> for WorkspacePath {
    type Error = Failure;

    fn try_from(path: &str) -> Result<Self> {
        Self::new(path)
    }
}

impl AsRef<Path> for WorkspacePath {
    fn as_ref(&self) -> &Path {
        Path::new(match self.full.as_str() {
            "" => ".",
            ROOT => ROOT.trim_end_matches('/'),
            full => full,
        })
    }
}

impl fmt::Display for WorkspacePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl Serialize for WorkspacePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for WorkspacePath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl JsonSchema for WorkspacePath {
    fn schema_name() -> Cow<'static, str> {
        "WorkspacePath".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string"})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const APP: &[&str] = &["/app"];
    const UNSET: &[&str] = &[];

    fn path(given: &str) -> WorkspacePath {
        WorkspacePath::within(APP, given).unwrap()
    }

    #[test]
    fn paths_are_shown_relative_and_opened_below_the_root() {
        for (roots, given, shown, opened) in [
            (APP, "app/x", "app/x", "/.toolcell-root/app/x"),
            (APP, "/app/x", "x", "/.toolcell-root/x"),
            (APP, "//./app//x", "x", "/.toolcell-root/x"),
            (APP, "/app", ".", "/.toolcell-root"),
            (APP, "/app/", ".", "/.toolcell-root"),
            (APP, "", ".", "/.toolcell-root"),
            (APP, "./a//b/", "a/b", "/.toolcell-root/a/b/"),
            (APP, "/app/a/.", "a", "/.toolcell-root/a/"),
            (APP, "/app/../x", "../x", "/.toolcell-root/../x"),
            (&["/"], "/x", "x", "/.toolcell-root/x"),
            (UNSET, "/data/x", "/data/x", "/data/x"),
            (UNSET, "/", "/", "/"),
            (UNSET, "x", "x", "x"),
            (UNSET, "x/", "x", "x/"),
            (UNSET, "./", ".", "."),
        ] {
            let path = WorkspacePath::within(roots, given).unwrap();
            assert_eq!((path.as_str(), path.as_ref().to_str().unwrap()), (shown, opened));
        }
    }

    #[test]
    fn other_absolute_paths_are_refused() {
        for given in ["/other/x", "/application/x", "/", "file:///other/x"] {
            assert_eq!(WorkspacePath::within(APP, given).unwrap_err().code, "denied");
        }
    }

    #[test]
    fn the_longest_alias_wins() {
        let roots = ["/app", "/home/link", "/app/sub/up"];
        for (given, shown) in [("/home/link/x", "x"), ("/app/sub/up/x", "x"), ("/app/sub/upper", "sub/upper")] {
            assert_eq!(WorkspacePath::within(&roots, given).unwrap().as_str(), shown);
        }
        for given in ["/home/linked/x", "/home"] {
            assert_eq!(WorkspacePath::within(&roots, given).unwrap_err().code, "denied");
        }
    }

    #[test]
    fn what_only_looks_relative_needs_a_leading_dot() {
        for (given, cause) in [
            ("~", "home folder"),
            ("~/notes/a.txt", "home folder"),
            (r"~\a.txt", "home folder"),
            ("~ann/a.txt", "home folder"),
            ("$HOME", "variable"),
            ("$HOME/a.txt", "variable"),
            ("${HOME}/a.txt", "variable"),
            (r"$env:UserProfile\a.txt", "variable"),
            (r"%USERPROFILE%\a.txt", "variable"),
            (r"C:\a.txt", "Windows"),
            ("c:/a.txt", "Windows"),
            (r"\\server\a.txt", "Windows"),
            ("https://example.com/a.txt", "URL"),
        ] {
            for roots in [APP, UNSET] {
                let Failure { code, message } = WorkspacePath::within(roots, given).unwrap_err();
                assert_eq!(code, "invalid_input");
                assert!(message.contains(cause) && message.contains(&format!("./{given}")), "{message}");
                let named = WorkspacePath::within(roots, &format!("./{given}")).unwrap();
                assert_eq!(named.relative(), given.replace("//", "/"));
                assert_eq!(WorkspacePath::within(roots, named.as_str()).unwrap(), named);
            }
        }
    }

    #[test]
    fn names_that_resemble_those_are_ordinary() {
        for given in ["~$lock.docx", "~draft", "a:b.txt", "a/~/b", "a/$HOME", "$id/a.tsx", "100%/a", "a%20b", "file:a"]
        {
            assert_eq!(path(given).as_str(), given);
        }
    }

    #[test]
    fn a_file_url_is_decoded() {
        for given in ["file:///app/%C3%A9%20%23", "FILE://localhost/app/é %23", "file:/app/é %23"] {
            assert_eq!(path(given).as_str(), "é #");
        }
        for (given, cause) in [
            ("file://src/a.txt", "absolute path"),
            ("file://", "absolute path"),
            ("file:///app/c#/a.cs", "fragment"),
            ("file:///app/100%", "escape"),
            ("file:///app/%ff", "escape"),
        ] {
            assert!(WorkspacePath::within(APP, given).unwrap_err().message.contains(cause), "{given}");
        }
    }

    #[test]
    fn a_file_has_a_name_and_no_trailing_slash() {
        assert_eq!(path("notes/").join("a.txt").require_file(), Ok(()));
        for (given, cause) in [("", "empty"), ("/app", "workspace itself"), ("notes/", "notes/ ends in a slash")] {
            let Failure { code, message } = path(given).require_file().unwrap_err();
            assert!(code == "is_a_folder" && message.contains(cause), "{message}");
        }
    }

    #[test]
    fn parents_end_at_the_root() {
        for roots in [APP, UNSET] {
            for (name, expected) in [("a/b", "a/b a ."), ("a/b/", "a/b a ."), ("~/b", "./~/b ./~ .")] {
                let file = WorkspacePath::within(roots, ".").unwrap().join(name);
                let chain = std::iter::successors(Some(file), WorkspacePath::parent);
                assert_eq!(chain.map(|path| path.to_string()).collect::<Vec<_>>().join(" "), expected);
            }
        }
    }
}
