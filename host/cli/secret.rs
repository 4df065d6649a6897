//! `toolcell secret`

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail};
use toolcell::text::join;
use toolcell::{NetRule, Operator, Placement, Secret, SecretSource, VarName};

use super::terminal::{say, show, table};

/// Keep the keys that tools use without seeing them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell secret set GITHUB_TOKEN --host api.github.com
  toolcell secret list
  toolcell secret remove GITHUB_TOKEN")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Store a value for this project, from a prompt or standard input, and bind it to hosts
    #[command(after_help = "Examples:
  toolcell secret set GITHUB_TOKEN --host api.github.com
  toolcell secret set MAPS_KEY --host maps.example.com --query key < key.txt
  toolcell secret set GITHUB_TOKEN --host api.github.com --from-env")]
    Set {
        #[arg(value_name = "VAR")]
        name: VarName,
        /// The only places that the value is ever sent to
        #[arg(long, value_name = "HOST[:PORT]", required = true)]
        host: Vec<NetRule>,
        /// Fill it in in this header, in place of Authorization
        #[arg(long, value_name = "NAME")]
        header: Option<String>,
        /// Fill it in in this query parameter, in place of Authorization
        #[arg(long, value_name = "NAME", conflicts_with = "header")]
        query: Option<String>,
        /// Store no value, and take it from toolcell's own environment at each call [default: VAR]
        #[arg(long, value_name = "VARIABLE", require_equals = true)]
        from_env: Option<Option<VarName>>,
    },
    /// List the secrets and their hosts, without their values
    List,
    /// Remove a secret
    Remove {
        #[arg(value_name = "VAR")]
        name: VarName,
    },
}

impl Args {
    pub fn run(self, operator: &Operator) -> Result<()> {
        match self.command {
            Command::Set { name, host, header, query, from_env } => {
                let source = match from_env {
                    Some(variable) => SecretSource::Environment(variable.unwrap_or_else(|| name.clone())),
                    None => SecretSource::Stored(read_value(&name)?),
                };
                let secret = Secret::new(
                    source,
                    host,
                    header.map(Placement::Header).or(query.map(Placement::Query)).unwrap_or_default(),
                )?;
                let [_, hosts, place] = row(&name, &secret);
                operator.set_secret(&name, secret)?;
                say(format!(
                    "{name} is set. It is sent only to {hosts}, {place}.\nLet a tool use it with `toolcell allow NAME --secret {name}`."
                ));
            }
            Command::List => {
                let rows: Vec<_> = operator.secrets()?.iter().map(|(name, secret)| row(name, secret)).collect();
                if rows.is_empty() {
                    say("This project has no secrets. `toolcell secret set VAR --host HOST` stores one.");
                }
                show(table(&rows))?;
            }
            Command::Remove { name } if operator.remove_secret(&name)? => say(format!("{name} is removed.")),
            Command::Remove { name } if operator.secrets()?.get(&name).is_some() => {
                bail!("you have {name} in every project; `toolcell secret remove --user {name}` removes it")
            }
            Command::Remove { name } => bail!("this project has no secret {name}; `toolcell secret list` shows them"),
        }
        Ok(())
    }
}

fn row(name: &VarName, secret: &Secret) -> [String; 3] {
    let source = match &secret.source {
        SecretSource::Environment(variable) => format!(", from ${variable}"),
        _ => String::new(),
    };
    [name.to_string(), join(&secret.hosts, ", "), format!("in {}{source}", secret.placement)]
}

/// Never from an argument, which other users and the shell's history would see.
fn read_value(name: &VarName) -> Result<String> {
    let value = if io::stdin().is_terminal() {
        rpassword::prompt_password(format!("Value of {name}: "))?
    } else {
        io::read_to_string(io::stdin().take(1 << 20)).context("the value must be UTF-8 text")?
    };
    Ok(value.trim_start_matches('\u{feff}').trim().into())
}
