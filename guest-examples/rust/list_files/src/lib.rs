use toolcell_sdk::text::Page;
use toolcell_sdk::walk::{Kind, Options, Walk, skipped_note};
use toolcell_sdk::{Result, WorkspacePath, tool};

/// Lists the files below a folder, one path a line, in name order. It leaves out `.git` and what
/// `.gitignore` excludes, and does not follow links.
#[tool(title = "List files", category = "files", needs(read = "."))]
fn list_files(
    /// The folder, relative to the workspace.
    #[default]
    path: WorkspacePath,
    /// Lists only what matches, such as `*.rs` or `src/**/*.{ts,tsx}`. A leading `!` excludes.
    glob: Option<String>,
    /// How many levels to list; 1 is the folder itself. Folders at the last level end in `/`.
    #[schemars(range(min = 1))]
    depth: Option<usize>,
    /// Also lists what `.gitignore` excludes.
    #[default]
    include_ignored: bool,
    /// The most paths to return.
    #[default(500)]
    #[schemars(range(min = 1))]
    max_results: usize,
    /// Paths to skip, to go on after a result that was cut.
    #[default]
    offset: usize,
) -> Result<String> {
    let mut page = Page::new(offset, max_results);
    let mut skipped = Vec::new();
    for entry in Walk::new(&path, Options { glob: glob.as_deref(), include_ignored, depth })? {
        match entry {
            Ok(entry) => {
                let mark = if entry.kind == Kind::Folder { "/" } else { "" };
                if !page.push(format_args!("{}{mark}", entry.path)) {
                    break;
                }
            }
            Err(failure) => skipped.push(failure),
        }
    }
    Ok(page.finish("No files.") + &skipped_note(&skipped))
}
