//! Starts a new tool from a template or an example.

use std::fs;
use std::path::PathBuf;

use toml_edit::{DocumentMut, Item, Table, value};

use super::languages::{SDK_FOLDER, vendor_sdk};
use super::{Language, embedded};
use crate::Project;
use crate::base::error::{During, Error, Result};
use crate::base::home::TOOLS_DIR;
use crate::base::text::join;
use crate::catalog::{check_name, file_of, require_no_twin};

/// What a new tool starts from.
pub enum Start<'a> {
    Template(Language),
    Example(&'a str),
}

/// The examples that the binary carries.
pub fn examples() -> Vec<(&'static str, Language)> {
    let of = |language: Language| {
        embedded::below(&format!("examples/{}", language.folder()))
            .filter_map(|(path, _)| Some((path.split_once('/')?.0, language)))
            .collect::<Vec<_>>()
    };
    let mut all: Vec<_> = Language::ALL.into_iter().flat_map(of).collect();
    all.dedup();
    all
}

/// Creates `tools/NAME/`, and marks the tool as the person's own. Returns the files to edit.
pub fn create(project: &Project, name: &str, start: Start<'_>) -> Result<Vec<PathBuf>> {
    check_name(name).map_err(Error::Invalid)?;
    let (language, origin, old_name) = match start {
        Start::Template(language) => (language, format!("sdk/{}/template", language.folder()), "__NAME__"),
        Start::Example(wanted) => {
            let unknown = || {
                Error::NotFound(format!(
                    "there is no example {wanted:?}; they are {}",
                    join(examples().iter().map(|(name, _)| name), ", ")
                ))
            };
            let (example, language) =
                examples().into_iter().find(|(example, _)| *example == wanted).ok_or_else(unknown)?;
            (language, format!("examples/{}/{example}", language.folder()), example)
        }
    };
    let tools = project.places().tools_to_change()?;
    let folder = tools.join(name);
    if let Some(taken) = [format!("{TOOLS_DIR}/{name}"), file_of(name)]
        .into_iter()
        .find(|path| project.places().project.join(path).symlink_metadata().is_ok())
    {
        return Err(Error::Conflict(format!("{taken} exists already; choose another name")));
    }

    require_no_twin(project.places(), name)?;

    // What lets an editor find the types, where the starting point has no file of that name.
    let for_editors: Vec<_> = match language {
        Language::Rust => vendor_sdk(&tools).map(|()| vec![(".gitignore", &b"/target\n"[..])])?,
        Language::TypeScript => embedded::below("sdk/typescript/types")
            .filter(|(path, _)| path.ends_with(".d.ts"))
            .chain(embedded::below("sdk/typescript/template").filter(|(path, _)| *path == "tsconfig.json"))
            .collect(),
        Language::Python => embedded::below("sdk/python/types").collect(),
    };
    for_editors.iter().try_for_each(|(path, bytes)| embedded::write(&folder.join(path), bytes))?;
    let mut written = Vec::new();
    for (path, bytes) in embedded::below(&origin) {
        let renamed = match (path, str::from_utf8(bytes)) {
            ("Cargo.toml", Ok(text)) => standalone_manifest(text, name).into(),
            ("tool.yml", Ok(text)) => {
                text.replacen(&format!("name: {old_name}\n"), &format!("name: {name:?}\n"), 1).into()
            }
            (_, Ok(text)) => text.replace("__NAME__", name).into(),
            _ => bytes.to_vec(),
        };
        embedded::write(&folder.join(path), &renamed)?;
        written.push(PathBuf::from(TOOLS_DIR).join(name).join(path));
    }
    project.policy().mark_own(name, &fs::canonicalize(&folder).during("open", &folder)?)?;
    Ok(written)
}

fn standalone_manifest(text: &str, name: &str) -> String {
    let mut manifest: DocumentMut = text.parse().expect("our own manifests are valid");
    // Cargo takes no name that starts with a digit.
    manifest["package"]["name"] =
        value(if name.starts_with(|c: char| c.is_ascii_digit()) { format!("tool_{name}") } else { name.into() });
    manifest["dependencies"]["toolcell-sdk"]["path"] = value(format!("../{SDK_FOLDER}"));
    manifest["dependencies"]["toolcell-sdk"].as_inline_table_mut().map(toml_edit::InlineTable::fmt);
    let mut workspace = Table::new();
    workspace.decor_mut().set_prefix("\n# It stands apart from any workspace around it.\n");
    manifest["workspace"] = Item::Table(workspace);
    format!("{manifest}\n[profile.release]\nlto = true\nstrip = \"debuginfo\"\n")
}
