//! Names and describes the functions of a typed component.

use std::sync::Arc;

use super::Ready;
use super::describe::{Contents, Offered, description};
use crate::base::manifest::{Definition, Manifest};
use crate::base::text::one_line;
use crate::sandbox::{Export, Program, Signature, TOOL, Unusable};

/// Types refer to each other and schemas spell them out, so a small file can describe itself at any length.
const MAX_BYTES: usize = 4 << 20;

pub fn contents(program: &Arc<Program>, wasm: &[u8]) -> Result<Contents, Unusable> {
    let (mut usable, mut notes) = (Vec::new(), Vec::new());
    for (export, signature) in program.signatures(wasm)? {
        match signature.map_err(String::from).and_then(|signature| definition(program, &export, signature)) {
            Ok(definition) => usable.push((export, definition)),
            Err(cause) => notes.push(format!("its function {export} is no tool, because it {cause}")),
        }
    }
    let short_names: Vec<String> = usable.iter().map(|(export, _)| portable(&export.function)).collect();
    let mut functions = Vec::<Offered>::new();
    for ((export, definition), short) in usable.into_iter().zip(&short_names) {
        let is_shared = short_names.iter().filter(|other| *other == short).count() > 1;
        let interface = export.interface().filter(|_| is_shared);
        let suffix = interface.map_or_else(|| short.clone(), |interface| format!("{}_{short}", portable(interface)));
        if let Some(other) = functions.iter().find(|other| other.suffix == suffix) {
            notes.push(format!("its function {export} is no tool, because its name collides with {}", other.export));
            continue;
        }
        if interface.is_some() {
            notes.push(format!("its function {export} collides with another, so its tool's name ends in _{suffix}"));
        }
        functions.push(Offered { suffix, export, definition });
    }
    let is_too_long = serde_json::to_vec(&(&functions, &notes)).is_ok_and(|json| json.len() > MAX_BYTES);
    match notes.first() {
        _ if is_too_long => {
            Err(Unusable::for_good(format!("its schemas have over {} MiB in all; split it up", MAX_BYTES >> 20)))
        }
        _ if !functions.is_empty() => Ok(Contents::Typed { functions, notes }),
        Some(note) => Err(Unusable::for_good(format!("{note}; export a function that takes and returns plain values"))),
        None => Err(Unusable::for_good(format!(
            "it does not export {TOOL}, nor a function of its own; build it with a toolcell SDK or against wit/tool.wit, or copy it again if it was cut off"
        ))),
    }
}

fn portable(wit_name: &str) -> String {
    wit_name.to_ascii_lowercase().replace('-', "_")
}

/// The error completes "it …".
fn definition(program: &Arc<Program>, export: &Export, signature: Signature) -> Result<Definition, String> {
    let Signature { docs, input_schema, output_schema } = signature;
    let docs = docs.map(|docs| description(&docs)).filter(|docs| !docs.is_empty());
    let definition = Definition {
        description: docs.unwrap_or_else(|| format!("Calls the function {export}.")),
        input_schema,
        manifest: Manifest { output_schema, render: false, ..Manifest::default() },
    };
    let unfit = |unusable: Unusable| format!("has types that are too complex ({})", one_line(&unusable.message, 200));
    Ready::new(program.clone(), Some(export), &definition).map_err(unfit)?;
    Ok(definition)
}
