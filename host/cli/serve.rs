//! `toolcell serve`

use std::env;
use std::io::{self, IsTerminal};

use anyhow::{Context, Result, bail};
use tokio::net::{TcpListener, TcpSocket};
use toolcell::serve::{self, HttpOptions, Token};
use toolcell::{Project, os};

use super::terminal::say;

/// Serve the tools to agents: MCP on standard input and output, or over HTTP
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolcell serve
  TOOLCELL_TOKEN=$(openssl rand -hex 32) toolcell serve --http 8765")]
pub struct Args {
    /// Listen on HOST:PORT, or on a PORT of 127.0.0.1. Requests need the bearer token in TOOLCELL_TOKEN
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "8765", value_parser = address)]
    pub http: Option<String>,
    /// Also answer requests addressed to this name, as behind a proxy
    #[arg(long, value_name = "NAME", requires = "http")]
    allow_host: Vec<String>,
}

fn address(typed: &str) -> Result<String, &'static str> {
    let (host, port) = typed.rsplit_once(':').unwrap_or(("", typed));
    let port: u16 = port.parse().map_err(|_| "give a port, or HOST:PORT")?;
    Ok(format!("{}:{port}", if host.is_empty() { "127.0.0.1" } else { host }))
}

impl Args {
    pub async fn run(self, project: &Project) -> Result<()> {
        let stop = os::stop_signal()?;
        let Some(address) = self.http else {
            if io::stdin().is_terminal() {
                say(
                    "Waiting for an MCP client on standard input. An agent starts this command itself; Ctrl-C stops it.",
                );
            }
            return Ok(serve::stdio(project.clone(), stop).await?);
        };
        let mut options = HttpOptions::new(token()?);
        options.hosts = self.allow_host;
        let listener = listen(&address).await.with_context(|| format!("cannot listen on {address}"))?;
        let bound = listener.local_addr()?;
        say(format!("Serving MCP at http://{bound}/mcp"));
        if !bound.ip().is_loopback() {
            say(
                "Other machines can reach this address, and the token crosses the network in the clear; put a TLS proxy in front.",
            );
        }
        Ok(serve::http(project.clone(), listener, options, stop).await?)
    }
}

async fn listen(address: &str) -> io::Result<TcpListener> {
    let address = tokio::net::lookup_host(address).await?.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    // With the usual 128, some of a crowd that connects at once would wait a second to try again.
    socket.listen(4096)
}

fn token() -> Result<Token> {
    match env::var("TOOLCELL_TOKEN") {
        Ok(token) if !token.is_empty() => Ok(Token::new(token.trim()).context("TOOLCELL_TOKEN is unusable")?),
        // Anywhere else, a token that we printed would end up in a log.
        _ if io::stderr().is_terminal() => {
            let (token, text) = Token::random();
            say(format!("TOOLCELL_TOKEN is not set, so this run has its own:\n  Authorization: Bearer {text}"));
            Ok(token)
        }
        _ => bail!(
            "serving HTTP needs a bearer token; set TOOLCELL_TOKEN, for example to the output of `openssl rand -hex 32`"
        ),
    }
}
