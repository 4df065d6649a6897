//! The flags that name what a tool may reach, which `allow` and `revoke` share.

use toolcell::{CommandRule, Grant, NetRule, SecretPlace, VarName};

use super::Usage;
use super::here::Here;

#[derive(clap::Args)]
#[group(id = "access", requires = "name")]
pub struct Access {
    /// Read a path or glob in the workspace, and what is below it
    #[arg(long, value_name = "PATH")]
    read: Vec<String>,
    /// Read and write a path or glob
    #[arg(long, value_name = "PATH")]
    write: Vec<String>,
    /// Send requests to [METHODS ][SCHEME://][*.]HOST[:PORT][/PATH]
    #[arg(long, value_name = "HOST")]
    net: Vec<NetRule>,
    /// Use a secret in requests, without seeing it
    #[arg(long, value_name = "VAR")]
    secret: Vec<VarName>,
    /// See a secret's real value, as signing a request takes
    #[arg(long, value_name = "VAR")]
    raw_secret: Vec<VarName>,
    /// Also fill a secret in here, in requests to its hosts
    #[arg(long, value_name = "VAR=header:NAME|VAR=query:NAME")]
    secret_place: Vec<SecretPlace>,
    /// Keep files in a private folder that lasts, as $HOME
    #[arg(long)]
    store: bool,
    /// Keep one instance for each conversation, for a server that holds data in memory
    #[arg(long)]
    keep_alive: bool,
    /// Run [NAME=]PROGRAM ARG… outside the sandbox. An argument may hold a slot {NAME:TYPE}, where TYPE is int, word, path, text or a|b
    #[arg(long, value_name = "COMMAND")]
    run: Vec<CommandRule>,
}

impl Access {
    pub fn grants(&self, here: &Here<'_>) -> Result<Vec<Grant>, Usage> {
        let mut grants = Vec::new();
        for typed in &self.read {
            grants.push(Grant::Read(here.in_workspace(typed).parse().map_err(Usage)?));
        }
        for typed in &self.write {
            grants.push(Grant::Write(here.in_workspace(typed).parse().map_err(Usage)?));
        }
        grants.extend(self.net.iter().cloned().map(Grant::Net));
        grants.extend(self.secret.iter().cloned().map(Grant::Secret));
        grants.extend(self.raw_secret.iter().cloned().map(Grant::RawSecret));
        grants.extend(self.secret_place.iter().cloned().map(Grant::SecretPlace));
        grants.extend(self.store.then_some(Grant::Store));
        grants.extend(self.keep_alive.then_some(Grant::KeepAlive));
        grants.extend(self.run.iter().cloned().map(Grant::Run));
        Ok(grants)
    }
}
