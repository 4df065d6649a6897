//! Everything that reaches the person goes through here. Results go to stdout, the rest to stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use toolcell::text::printable;

/// Prints to standard error. Unlike `eprintln!`, it does not panic when the reader has gone.
pub fn say(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(text.to_string().trim_end()));
}

/// Prints a result. A pipe gets it exactly; a terminal gets control characters spelled out.
pub fn show_exactly(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let text = if stdout.is_terminal() { printable(text) } else { text.into() };
    let line_end = if text.ends_with('\n') || text.is_empty() { "" } else { "\n" };
    match write!(stdout, "{text}{line_end}").and_then(|()| stdout.flush()) {
        // The reader has seen enough, as `head` does.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

/// Prints a result that is meant to be read, and so may well reach a terminal through a pager.
pub fn show(text: impl Display) -> Result<()> {
    show_exactly(&printable(&text.to_string()))
}

pub fn show_json(value: &serde_json::Value) -> Result<()> {
    if io::stdout().is_terminal() { show(format!("{value:#}")) } else { show(value) }
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks a yes-or-no question. `None` is no answer, as from a bare Enter.
pub fn ask(question: &str) -> Option<bool> {
    let _ = write!(io::stderr(), "{} [y/N] ", printable(question));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).ok()?;
    match answer.trim().to_lowercase().as_str() {
        "y" | "yes" => Some(true),
        "n" | "no" => Some(false),
        _ => None,
    }
}

/// Lines up all columns but the last.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
