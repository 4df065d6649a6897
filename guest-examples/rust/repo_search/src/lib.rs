mod search;

use std::fs::File;

use regex::bytes::RegexBuilder;
use toolcell_sdk::text::Page;
use toolcell_sdk::walk::{Entry, Kind, Options, Walk, skipped_note};
use toolcell_sdk::{Context, Failure, Result, WorkspacePath, tool};

use search::{Searcher, excerpt};

/// Searches files for a regular expression, and returns each matching line as `path:line:text`.
/// It leaves out binary files, links, `.git` and what `.gitignore` excludes.
#[tool(title = "Search files", category = "files", needs(read = "."))]
fn repo_search(
    /// A regular expression that matches within one line. No look-around or backreferences.
    pattern: String,
    /// The folder or file to search, relative to the workspace.
    #[default]
    path: WorkspacePath,
    /// Searches only files that match, such as `*.rs` or `src/**/*.{ts,tsx}`. A leading `!` excludes.
    glob: Option<String>,
    /// Matches letters in either case.
    #[default]
    ignore_case: bool,
    /// Takes the pattern as plain text.
    #[default]
    literal: bool,
    /// Returns only the paths of the files that match.
    #[default]
    files_only: bool,
    /// Also searches what `.gitignore` excludes.
    #[default]
    include_ignored: bool,
    /// The most results to return.
    #[default(200)]
    #[schemars(range(min = 1))]
    max_results: usize,
    /// Results to skip, to go on after a list that was cut.
    #[default]
    offset: usize,
) -> Result<String> {
    let pattern = if literal { regex::escape(&pattern) } else { pattern };
    let regex = RegexBuilder::new(&pattern).case_insensitive(ignore_case).multi_line(true).crlf(true).build().map_err(
        |error| Failure::new("invalid_pattern", format!("{error}\nTo search for plain text, pass literal=true.")),
    )?;

    let mut searcher = Searcher::new(&regex);
    let mut page = Page::new(offset, max_results);
    let mut skipped = Vec::new();
    for entry in Walk::new(&path, Options { glob: glob.as_deref(), include_ignored, depth: None })? {
        let searched = entry.and_then(|Entry { path, kind }| {
            if kind != Kind::File {
                return Ok(());
            }
            let file = File::open(&path).context(&path)?;
            let on_match = |number, line: &[u8]| {
                if files_only {
                    page.push(&path);
                    return false;
                }
                page.push(format_args!("{path}:{number}:{}", excerpt(&regex, line)))
            };
            searcher.search(file, on_match).context(&path)
        });
        skipped.extend(searched.err());
        if page.is_cut() {
            break;
        }
    }
    Ok(page.finish("No matches.") + &skipped_note(&skipped))
}
