mod replacer;

use std::fs::{self, File};
use std::io::{self, Read};

use toolcell_sdk::text::{MAX_OUTPUT, SNIFF_LEN, count, is_binary};
use toolcell_sdk::walk::{Entry, Kind, Options, Walk};
use toolcell_sdk::{Context, Failure, Result, WorkspacePath, tool};

use replacer::Replacer;

/// Replaces every match of a regular expression in many files, in all of them or in none. It leaves
/// out binary files, links, `.git` and what `.gitignore` excludes.
#[tool(title = "Replace in files", category = "files", needs(write = "."))]
fn replace_in_files(
    /// A regular expression, which may span lines. `^` and `$` match at each line.
    pattern: String,
    /// The new text. `${1}` or `${name}` stands for a group, and `$$` for a dollar sign.
    replacement: String,
    /// The folder or file to change, relative to the workspace.
    #[default]
    path: WorkspacePath,
    /// Changes only files that match, such as `*.rs` or `src/**/*.{ts,tsx}`. A leading `!` excludes.
    glob: Option<String>,
    /// Matches letters in either case.
    #[default]
    ignore_case: bool,
    /// Takes the pattern and the replacement as plain text.
    #[default]
    literal: bool,
) -> Result<String> {
    let replacer = Replacer::new(&pattern, &replacement, literal, ignore_case)?;
    let (mut total, mut files, mut unlisted) = (0, 0, 0);
    let mut list = String::new();
    for entry in Walk::new(&path, Options { glob: glob.as_deref(), ..Options::default() })? {
        let Entry { path, kind: Kind::File } = entry? else {
            continue;
        };
        let Some(text) = read_text(&path).context(&path)? else {
            continue;
        };
        let Some((changed, replaced)) = replacer.apply(&text) else {
            continue;
        };
        fs::write(&path, changed).context(&path)?;
        total += replaced;
        files += 1;
        // The host lists the changed files too, so leave it room.
        if list.len() < MAX_OUTPUT / 3 {
            list += &format!("\n{path}: {replaced}");
        } else {
            unlisted += 1;
        }
    }
    if files == 0 {
        let message = format!("nothing in {path} matches the pattern and differs from the replacement");
        return Err(Failure::new("no_match", message));
    }
    if unlisted > 0 {
        list += &format!("\n[The list is cut; {} also changed.]", count(unlisted, "other file"));
    }
    Ok(format!("Made {} in {}.{list}", count(total, "replacement"), count(files, "file")))
}

/// A binary file is read no further than it takes to tell.
fn read_text(path: &WorkspacePath) -> io::Result<Option<Vec<u8>>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::with_capacity(SNIFF_LEN);
    if file.by_ref().take(SNIFF_LEN as u64).read_to_end(&mut bytes)? == SNIFF_LEN && !is_binary(&bytes) {
        file.read_to_end(&mut bytes)?;
    }
    Ok((!is_binary(&bytes)).then_some(bytes))
}
