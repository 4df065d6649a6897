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
    match prompt(&format!("{question} [y/N]"))?.as_str() {
        "y" | "yes" => Some(true),
        "n" | "no" => Some(false),
        _ => None,
    }
}

/// Shows `text` a screen at a time, and asks only once all of it was shown.
pub fn ask_about(text: &str, question: &str) -> Option<bool> {
    let text = printable(text.trim_end());
    let lines: Vec<&str> = text.lines().collect();
    let mut screen =
        terminal_size::terminal_size_of(io::stderr()).map(|(width, height)| (width.0.into(), height.0.into()));
    let mut rows_shown = 0;
    for (index, line) in lines.iter().enumerate() {
        if let Some((width, height)) = screen {
            let rows = line.chars().count().div_ceil(width).max(1);
            // Two rows are kept for the question, or for this prompt.
            if rows_shown > 0 && rows_shown + rows + 2 > height {
                let left = lines.len() - index;
                match prompt(&format!("-- {left} more lines: Enter for the next screen, a for all, q to stop --"))?
                    .as_str()
                {
                    "q" => return None,
                    "a" => screen = None,
                    _ => {}
                }
                rows_shown = 0;
            }
            rows_shown += rows;
        }
        let _ = writeln!(io::stderr(), "{line}");
    }
    ask(&format!("\n{question}"))
}

/// [`ask_about`], for a text whose last line is the question.
pub fn ask_whole(text: &str) -> Option<bool> {
    let (body, question) = text.rsplit_once('\n').unwrap_or(("", text));
    ask_about(body, question)
}

/// The line that was typed, in lower case. `None` at the end of the input.
fn prompt(text: &str) -> Option<String> {
    ask_for_text(text).map(|line| line.to_lowercase())
}

pub fn ask_for_text(text: &str) -> Option<String> {
    let _ = write!(io::stderr(), "{} ", printable(text));
    let mut line = String::new();
    (io::stdin().read_line(&mut line).ok()? > 0).then(|| line.trim().into())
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
