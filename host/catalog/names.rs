//! Which files in the folder are tools, and under what name.

use std::collections::HashMap;
use std::ffi::OsString;

use super::Problem;
use crate::base::error::{During, Error};
use crate::base::files::if_present;
use crate::base::home::{Places, TOOLS_DIR};

/// The most that every known client and model API takes.
const MAX_NAME_BYTES: usize = 64;
/// What is left of that after `mcp__toolcell__`.
const MAX_PORTABLE_NAME_BYTES: usize = 49;

/// The error says what a name may be.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_usable = name.len() <= MAX_NAME_BYTES
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    is_usable.then_some(()).ok_or_else(|| format!("a tool's name has up to {MAX_NAME_BYTES} ASCII letters, digits, `_` and `-`, and starts with a letter or digit"))
}

/// Why some client or model API will not take a name that is usable here.
pub fn name_warning(name: &str) -> Option<String> {
    let fault = if name.starts_with(|c: char| c.is_ascii_digit()) {
        "starts with a digit, which some model APIs reject".into()
    } else if name.len() > MAX_PORTABLE_NAME_BYTES {
        format!(
            "has over {MAX_PORTABLE_NAME_BYTES} characters, so some clients cut or reject it once they add their prefix"
        )
    } else {
        return None;
    };
    Some(format!("the name {name} {fault}; rename its file"))
}

/// Whether a file with this stem may give a tool of this name: `stem` or `stem_…`, in any letter case.
pub fn covers(stem: &str, name: &str) -> bool {
    name.split_at_checked(stem.len())
        .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(stem) && (rest.is_empty() || rest.starts_with('_')))
}

/// The one file that a tool's name belongs to: that with the longest stem which covers it. Names
/// alone decide this, so no other file is loaded, and none can claim a name by what it exports.
pub fn owner<'a>(name: &str, stems: impl IntoIterator<Item = &'a String>) -> Option<&'a String> {
    stems.into_iter().filter(|stem| covers(stem, name)).max_by_key(|stem| stem.len())
}

/// The entry of the tools folder that has this name in any letter case, or best of all in this one.
pub fn entry_like(places: &Places, wanted: &str) -> Result<Option<String>, Error> {
    let entries = if_present(std::fs::read_dir(places.tools())).during("read", places.tools())?;
    let names = entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    Ok(names.filter(|name| name.eq_ignore_ascii_case(wanted)).max_by_key(|name| name == wanted))
}

/// Refuses to start a file that would differ from another only in letter case.
pub fn require_no_twin(places: &Places, stem: &str) -> Result<(), Error> {
    let file = format!("{stem}.wasm");
    match entry_like(places, &file)?.filter(|found| *found != file) {
        Some(other) => Err(Error::Conflict(format!("{stem} collides with {TOOLS_DIR}/{other}; rename one of them"))),
        None => Ok(()),
    }
}

/// The files' stems in order, and a problem for each `.wasm` file that cannot have one.
pub fn sort_out(files: &[OsString]) -> (Vec<String>, Vec<Problem>) {
    // Editors, copiers and macOS leave dot files beside the real ones.
    let mut files: Vec<_> =
        files.iter().map(|file| file.to_string_lossy()).filter(|file| !file.starts_with('.')).collect();
    // In reverse, so that of two colliding names the lower-case one keeps working.
    files.sort_unstable_by(|a, b| b.cmp(a));
    let (mut taken, mut problems) = (HashMap::<String, &str>::new(), Vec::new());
    for file in &files {
        let Some((name, extension)) =
            file.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("wasm"))
        else {
            continue;
        };
        let message = match (check_name(name), taken.get(&name.to_ascii_lowercase())) {
            _ if extension != "wasm" => "its extension must be `.wasm`, in lower case; rename it".into(),
            (Err(rule), _) => format!("{rule}; rename it"),
            (_, Some(other)) => format!(
                "its name collides with {other}.wasm, since some clients and disks ignore case; rename one of them"
            ),
            (Ok(()), None) => {
                taken.insert(name.to_ascii_lowercase(), name);
                continue;
            }
        };
        problems.push(Problem { file: format!("{TOOLS_DIR}/{file}"), message });
    }
    let mut names: Vec<String> = taken.into_values().map(String::from).collect();
    names.sort_unstable();
    (names, problems)
}
