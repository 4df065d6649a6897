//! What a component's bytes say of it, without compiling them.

use wasmparser::{BinaryReader, Parser, Payload};

/// The parts that could be read. A damaged file gives those before the damage.
#[derive(Default)]
pub struct Outline<'a> {
    pub imports: Vec<&'a str>,
    pub exports: Vec<&'a str>,
    /// The `package-docs` section, where WIT tools keep doc comments.
    pub docs: Option<&'a [u8]>,
}

/// Whether the file ends within one of its sections.
pub fn is_cut_off(wasm: &[u8]) -> bool {
    const HEADER_BYTES: usize = 8;
    let mut reader = BinaryReader::new(wasm.get(HEADER_BYTES..).unwrap_or_default(), 0);
    while !reader.eof() {
        let size = reader.read_u8().and_then(|_id| reader.read_var_u32());
        match size {
            Ok(size) if reader.read_bytes(size as usize).is_err() => return true,
            Ok(_) => {}
            Err(_) => return reader.eof(),
        }
    }
    false
}

impl<'a> Outline<'a> {
    pub fn of(wasm: &'a [u8]) -> Self {
        let (mut outline, mut depth) = (Self::default(), 0);
        for payload in Parser::new(0).parse_all(wasm).map_while(Result::ok) {
            match payload {
                Payload::Version { .. } => depth += 1,
                Payload::End(_) => depth -= 1,
                Payload::ComponentImportSection(imports) if depth == 1 => {
                    outline.imports.extend(imports.into_iter().map_while(Result::ok).map(|import| import.name.name))
                }
                Payload::ComponentExportSection(exports) if depth == 1 => {
                    outline.exports.extend(exports.into_iter().map_while(Result::ok).map(|export| export.name.name))
                }
                Payload::CustomSection(section) if section.name() == "package-docs" => {
                    outline.docs = Some(section.data())
                }
                _ => {}
            }
        }
        outline
    }
}
