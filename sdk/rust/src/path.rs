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
/// It is made from a relative path, or from the host's absolute path of something in the workspace,
/// and displays as a relative path. The default is the workspace's root.
///
/// Where `TOOLCELL_WORKSPACE` is unset (the tool has no file grant, or runs in another host), any
/// path is used as given, and it is for the host to refuse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkspacePath {
    full: String,
    /// Where the displayed part of `full` starts.
    shown: usize,
}

impl WorkspacePath {
    /// Fails, as `outside_workspace`, for an absolute path that is not in the workspace.
    pub fn new(path: &str) -> Result<Self> {
        Self::within(std::env::var("TOOLCELL_WORKSPACE").ok().as_deref(), path)
    }

    fn within(workspace: Option<&str>, path: &str) -> Result<Self> {
        let mut parts = components(path);
        let absolute = path.starts_with('/');
        let prefix = match workspace {
            Some(workspace) if absolute && !components(workspace).all(|part| parts.next() == Some(part)) => {
                let message = format!("{path} is outside the workspace; give a path relative to {workspace}");
                return Err(Failure::new("outside_workspace", message));
            }
            Some(_) => ROOT,
            None if absolute => "/",
            None => "",
        };
        // `..` stays, since only the host knows which parts are links.
        let full = prefix.to_owned() + &parts.collect::<Vec<_>>().join("/");
        Ok(Self { full, shown: workspace.map_or(0, |_| ROOT.len()) })
    }

    /// The path as it is displayed: relative to the workspace, and `.` for its root.
    pub fn as_str(&self) -> &str {
        match self.relative() {
            "" => ".",
            path => path,
        }
    }

    /// Like `as_str`, but empty for the root.
    pub(crate) fn relative(&self) -> &str {
        &self.full[self.shown..]
    }

    /// The path of `name` in this folder. Unlike `Path::join`, a leading `/` does not start over.
    #[must_use]
    pub fn join(&self, name: &str) -> Self {
        let mut full = String::with_capacity(self.full.len() + 1 + name.len());
        full.push_str(&self.full);
        for part in components(name) {
            if !full.is_empty() && !full.ends_with('/') {
                full.push('/');
            }
            full.push_str(part);
        }
        Self { full, shown: self.shown }
    }

    /// The path without its last part, or none for the root.
    pub fn parent(&self) -> Option<Self> {
        let parent = Path::new(self.relative()).parent()?.as_os_str().len();
        Some(Self { full: self.full[..self.shown + parent].to_owned(), shown: self.shown })
    }
}

fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "."))
}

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

    #[test]
    fn paths_are_shown_relative_and_opened_below_the_root() {
        for (workspace, given, shown, opened) in [
            (Some("/app"), "app/x", "app/x", "/.toolcell-root/app/x"),
            (Some("/app"), "/app/x", "x", "/.toolcell-root/x"),
            (Some("/app"), "/app", ".", "/.toolcell-root"),
            (Some("/app"), "./a//b/", "a/b", "/.toolcell-root/a/b"),
            (Some("/app"), "/app/../x", "../x", "/.toolcell-root/../x"),
            (Some("/"), "/x", "x", "/.toolcell-root/x"),
            (None, "/data/x", "/data/x", "/data/x"),
            (None, "x", "x", "x"),
            (None, ".", ".", "."),
        ] {
            let path = WorkspacePath::within(workspace, given).unwrap();
            assert_eq!((path.as_str(), path.as_ref().to_str().unwrap()), (shown, opened));
        }
    }

    #[test]
    fn other_absolute_paths_are_refused() {
        for given in ["/other/x", "/application/x", "/"] {
            let failure = WorkspacePath::within(Some("/app"), given).unwrap_err();
            assert_eq!(failure.code, "outside_workspace");
        }
    }

    #[test]
    fn parents_end_at_the_root() {
        for workspace in [Some("/app"), None] {
            let file = WorkspacePath::within(workspace, ".").unwrap().join("a/b");
            let chain = std::iter::successors(Some(file), WorkspacePath::parent);
            assert_eq!(chain.map(|path| path.to_string()).collect::<Vec<_>>(), ["a/b", "a", "."]);
        }
    }
}
