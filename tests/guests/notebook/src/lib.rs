//! A suite that keeps things: in its store, and in memory.

/// Keeps notes.
#[toolcell_sdk::suite(needs(store, keep_alive), instructions = "Add a note\nbefore you read one.")]
mod notebook {
    use std::io::Write;
    use std::sync::Mutex;
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::{env, fs};

    use toolcell_sdk::{Content, Failure, Result, Value};

    static COUNT: AtomicU32 = AtomicU32::new(0);
    static HELD: Mutex<Option<fs::File>> = Mutex::new(None);

    fn notes() -> String {
        format!("{}/.env", env::var("HOME").unwrap_or("/.toolcell-store".into()))
    }

    /// Adds a note, and perhaps copies all notes into the workspace.
    #[tool(title = "Add")]
    fn add(text: String, copy_to: Option<String>, #[default] fail: bool) -> Result<()> {
        let all = fs::read_to_string(notes()).unwrap_or_default() + &text + "\n";
        fs::write(notes(), &all)?;
        copy_to.map_or(Ok(()), |path| fs::write(path, &all))?;
        if fail { Err(Failure::new("asked_to", "it was told to fail")) } else { Ok(()) }
    }

    /// Reads a file of the store.
    #[tool(render = shouted)]
    fn read(path: Option<String>) -> Result<String> {
        Ok(fs::read_to_string(path.unwrap_or_else(notes))?)
    }

    fn shouted(_: &Value, text: String) -> Vec<Content> {
        vec![Content::text(text.to_uppercase())]
    }

    /// Counts its own calls.
    #[tool]
    fn count(#[default] fail: bool) -> Result<u32> {
        let count = COUNT.fetch_add(1, Ordering::Relaxed) + 1;
        if fail { Err(Failure::new("asked_to", "it was told to fail")) } else { Ok(count) }
    }

    /// Opens a file, writes to the one that the last call opened, and says whether that worked.
    #[tool]
    fn hold(path: String) -> Result<bool> {
        let old = HELD.lock().unwrap().replace(fs::File::create(path)?);
        Ok(old.is_some_and(|mut old| old.write_all(b"stale").is_ok()))
    }
}
