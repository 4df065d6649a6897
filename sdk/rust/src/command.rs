//! Commands that a person granted.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::bindings::standard::toolcell::tool::host;
use crate::{Failure, Result};

/// A request to run a granted command, outside the sandbox.
///
/// ```no_run
/// let output = toolcell_sdk::Command::named("deploy").slot("target", "staging").run()?;
/// # Ok::<(), toolcell_sdk::Failure>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Command(Value);

/// How a command ended.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
pub struct Output {
    /// The exit status, or none if a signal ended the command.
    pub status: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Command {
    /// The command granted under this name.
    pub fn named(name: &str) -> Self {
        Self(json!({"name": name, "slots": {}}))
    }

    /// The granted command that this whole command line fits.
    pub fn argv(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(json!({"argv": words.into_iter().map(Into::into).collect::<Vec<String>>()}))
    }

    /// Fills one slot of a named command.
    pub fn slot(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0["slots"][name] = value.into();
        self
    }

    /// Runs the command and waits for it. It fails, as `denied`, only if the command did not run.
    pub fn run(&self) -> Result<Output> {
        let output = host::run_command(&self.0.to_string()).map_err(|reason| Failure::new("denied", reason))?;
        Ok(serde_json::from_str(&output)?)
    }
}

impl Output {
    /// Whether the exit status was 0.
    pub fn success(&self) -> bool {
        self.status == Some(0)
    }
}
