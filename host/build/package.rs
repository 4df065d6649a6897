//! Finds the file that has a package's code.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::declaration::shown;
use crate::base::error::{Error, Result};
use crate::base::files::read_text;
use crate::base::home::PACKAGE_FILE;

const ENDINGS: [&str; 5] = ["ts", "tsx", "mts", "js", "mjs"];

/// The source in `src/` of the package's main module, or else that module. A clone seldom has it compiled.
/// A server's main module is its program.
pub fn entry(folder: &Path, is_server: bool) -> Result<PathBuf> {
    let file = folder.join(PACKAGE_FILE);
    let fault = |message: String| Error::Invalid(format!("{}: {message}", shown(&file).display()));
    let text = read_text(&file, 1 << 20)?.unwrap_or_default();
    let manifest: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| fault(format!("it is not JSON ({error})")))?;

    let bin = &manifest["bin"];
    let program = bin.as_object().and_then(|programs| programs.values().next()).unwrap_or(bin).as_str();
    let main = program
        .filter(|_| is_server)
        .or(exported(&manifest["exports"]))
        .or(manifest["main"].as_str())
        .unwrap_or("index.js");
    let main = Path::new(main.trim_start_matches("./"));
    if !main.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(fault(format!("its main module {} is not within the package", main.display())));
    }
    let stem = main.file_stem().unwrap_or_default().to_string_lossy();
    let mut candidates: Vec<PathBuf> =
        ENDINGS.iter().map(|ending| PathBuf::from(format!("src/{stem}.{ending}"))).collect();
    candidates.push(main.to_path_buf());
    candidates.push("src/index.ts".into());
    if is_server {
        let usual = ["index", "server", "src/server"];
        candidates.extend(usual.iter().flat_map(|stem| ENDINGS.map(|ending| format!("{stem}.{ending}").into())));
    }
    candidates
        .iter()
        .map(|candidate| folder.join(candidate))
        .find(|candidate| candidate.is_file())
        .ok_or_else(|| fault(format!("the package has neither src/{stem}.ts nor {}", main.display())))
}

/// The file that `exports` gives to an `import` of the package itself.
fn exported(exports: &Value) -> Option<&str> {
    match exports {
        Value::String(file) => Some(file.as_str()),
        Value::Object(table) => [".", "node", "import", "default"].iter().find_map(|key| exported(table.get(*key)?)),
        _ => None,
    }
}
