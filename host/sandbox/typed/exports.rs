//! Finds the functions that a component exports, and describes each.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wasmtime::component::types::{ComponentFunc, ComponentItem};

use super::Function;
use super::docs::{Docs, TypeDocs, short_name};
use super::schema::{Side, schema};
use super::shape::{self, Shape, Unmapped};
use crate::base::outline::Outline;
use crate::base::text::one_line;
use crate::sandbox::{Program, Unusable};

/// Every tool is in the model's context on every turn.
const MAX_FUNCTIONS: usize = 256;

/// Where a function is in its component.
#[derive(Clone, Serialize, Deserialize)]
pub struct Export {
    /// `None` where the world exports the function itself.
    interface: Option<String>,
    pub function: String,
}

impl Export {
    /// Without its package and version.
    pub fn interface(&self) -> Option<&str> {
        self.interface.as_deref().map(short_name)
    }

    /// Entry points that a toolchain adds for itself or for another kind of host.
    fn is_plumbing(&self) -> bool {
        match (self.interface.as_deref(), self.function.as_str()) {
            (Some("exports"), "init") | (None, "wizer-initialize") => true,
            (interface, _) => interface.is_some_and(|name| name.starts_with("wasi:") || name.starts_with("toolcell:")),
        }
    }
}

impl fmt::Display for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.interface().map_or(Ok(()), |interface| write!(f, "{}.", one_line(interface, 80)))?;
        f.write_str(&one_line(&self.function, 80))
    }
}

/// What a function's types and docs say of it.
pub struct Signature {
    pub docs: Option<String>,
    pub input_schema: Value,
    pub output_schema: Option<Value>,
}

type Described = (Export, Result<Signature, Unmapped>);

impl Program {
    /// Each exported function, in order. `wasm` is what the program was compiled from.
    pub fn signatures(&self, wasm: &[u8]) -> Result<Vec<Described>, Unusable> {
        let (engine, component) = (&self.sandbox.engine, self.ready.component().component_type());
        let docs = Docs::parse(Outline::of(wasm).docs);
        let (mut functions, mut types) = (Vec::new(), TypeDocs::default());
        let exports = component.exports(engine).map(|export| (export, true));
        for ((name, item), is_export) in exports.chain(component.imports(engine).map(|import| (import, false))) {
            let members: Vec<_> = match &item.ty {
                ComponentItem::ComponentInstance(instance) => {
                    instance.exports(engine).map(|(member, item)| (Some(name), member, item.ty)).collect()
                }
                item => vec![(None, name, item.clone())],
            };
            for (interface, name, item) in members {
                match item {
                    ComponentItem::ComponentFunc(ty) if is_export => {
                        functions.push((Export { interface: interface.map(String::from), function: name.into() }, ty))
                    }
                    ComponentItem::Type(ty) => types.0.extend(docs.members(interface, name).map(|docs| (ty, docs))),
                    _ => {}
                }
            }
        }
        functions.retain(|(export, _)| !export.is_plumbing());
        if functions.len() > MAX_FUNCTIONS {
            return Err(Unusable::for_good(format!("it exports over {MAX_FUNCTIONS} functions; split it up")));
        }
        let describe = |(export, ty): (Export, ComponentFunc)| {
            let docs = docs.function(export.interface.as_deref(), &export.function);
            // Only a resource's constructor and methods have such names.
            let shapes =
                if export.function.starts_with('[') { Err(shape::RESOURCE) } else { shape::of_function(&ty, &types) };
            (export, shapes.map(|(parameters, result)| signature(docs, &parameters, result.as_ref())))
        };
        Ok(functions.into_iter().map(describe).collect())
    }

    /// Looks up one of [`Self::signatures`].
    pub fn function(&self, export: &Export) -> Result<Function, Unusable> {
        let find = || {
            let component = self.ready.component();
            let interface = export.interface.as_deref().and_then(|name| component.get_export_index(None, name));
            let (ComponentItem::ComponentFunc(ty), index) =
                component.get_export(interface.as_ref(), export.function.as_str())?
            else {
                return None;
            };
            let (parameters, result) = shape::of_function(&ty, &TypeDocs::default()).ok()?;
            Some(Function { index, parameters, result })
        };
        find().ok_or_else(|| Unusable::for_now(format!("its compiled code lacks {export}; empty toolcell's cache")))
    }
}

fn signature(docs: Option<&str>, parameters: &Shape, result: Option<&Shape>) -> Signature {
    let value = match result {
        Some(Shape::Result(ok, _)) => ok.as_deref(),
        other => other,
    };
    Signature {
        docs: docs.map(String::from),
        input_schema: schema(parameters, Side::Input),
        output_schema: value.map(|shape| schema(shape, Side::Output)),
    }
}
