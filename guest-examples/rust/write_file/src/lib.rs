use std::fs;
use std::io::ErrorKind;

use toolcell_sdk::text::count;
use toolcell_sdk::{Context, Result, WorkspacePath, tool};

/// Creates a file, with any missing folders above it, or replaces all of its content.
#[tool(title = "Write a file", category = "files", needs(write = "."))]
fn write_file(
    /// The file, relative to the workspace.
    path: WorkspacePath,
    /// The file's whole content.
    content: String,
) -> Result<String> {
    path.require_file()?;
    // Folders are made only when missing: a grant may cover the file and not its folder.
    match (fs::write(&path, &content), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(&folder).context(&folder)?;
            fs::write(&path, &content).context(&path)?;
        }
        (written, _) => written.context(&path)?,
    }
    Ok(format!("Wrote {} to {path}.", count(content.len(), "byte")))
}
