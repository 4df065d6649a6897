//! A tool that has been compiled and described.

use std::sync::{Arc, OnceLock};

use super::cache::Compiled;
use crate::base::digest::Digest;
use crate::base::manifest::Definition;
use crate::policy::{Component, Grants};
use crate::sandbox::{Export, Function, Program, Unusable};
use crate::schema::{Portable, Schema, Use};

/// One version of a tool. A call that holds it finishes on it, whatever happens to the file.
pub struct Tool {
    pub name: String,
    /// The stem of its file, which grants, config and pins belong to. It differs from `name` for a
    /// function of a typed component.
    pub stem: String,
    pub digest: Digest,
    /// The file's size in bytes.
    pub size: u64,
    pub definition: Definition,
    /// What its manifest asks for.
    pub needs: Grants,
    pub(super) export: Option<Export>,
    pub(super) shared: Arc<Shared>,
    pub(super) ready: Held<Ready>,
    pub(super) portable_input: OnceLock<Portable>,
}

/// What the tools of one file have in common.
pub(super) struct Shared {
    pub compiled: Compiled,
    /// One for them all, so that they share spares too.
    pub program: Held<Program>,
    /// A typed component as a whole, which is what a person approves.
    pub whole: Option<Definition>,
}

/// Made on first use, and again after it was let go.
pub(super) struct Held<T>(tokio::sync::Mutex<Option<Arc<T>>>);

impl<T> Held<T> {
    pub fn empty() -> Self {
        Self(None.into())
    }

    pub async fn get_or_make(&self, make: impl Future<Output = Result<Arc<T>, Unusable>>) -> Result<Arc<T>, Unusable> {
        let mut held = self.0.lock().await;
        match &*held {
            Some(made) => Ok(made.clone()),
            None => Ok(held.insert(make.await?).clone()),
        }
    }

    fn let_go(&self) {
        let _ = self.0.try_lock().map(|mut held| held.take());
    }
}

impl Tool {
    /// Unmaps its code, once the calls under way have ended. The next call maps it again.
    pub(crate) fn unload(&self) {
        self.ready.let_go();
        self.shared.program.let_go();
    }

    pub(crate) fn component(&self) -> Component<'_> {
        let definition = self.shared.whole.as_ref().unwrap_or(&self.definition);
        Component { name: &self.stem, digest: self.digest, definition, needs: &self.needs }
    }

    /// The input schema as clients are shown it.
    pub fn portable_input(&self) -> &Portable {
        self.portable_input.get_or_init(|| Portable::new(&self.definition.input_schema, Use::Input))
    }

    /// The output schema as clients are shown it, if it has one that they can take.
    pub fn portable_output(&self) -> Option<Portable> {
        let schema = self.definition.manifest.output_schema.as_ref().filter(|schema| schema["type"] == "object")?;
        Some(Portable::new(schema, Use::Output))
    }
}

pub(super) fn needs(definition: &Definition) -> Result<Grants, Unusable> {
    Grants::needed_by(&definition.manifest)
        .map_err(|cause| Unusable::for_good(format!("its manifest has a bad need: {cause}; mend and rebuild it")))
}

/// What calling a tool takes, and listing it does not.
pub struct Ready {
    pub program: Arc<Program>,
    /// `None` for the handler of our contract.
    pub function: Option<Arc<Function>>,
    pub input: Schema,
    pub output: Option<Schema>,
    pub config: Option<Schema>,
}

impl Ready {
    pub(super) fn new(
        program: Arc<Program>,
        export: Option<&Export>,
        definition: &Definition,
    ) -> Result<Self, Unusable> {
        let compile = |which: &str, schema| {
            Schema::compile(schema)
                .map_err(|cause| Unusable::for_good(format!("its {which} schema {cause}; mend and rebuild it")))
        };
        let manifest = &definition.manifest;
        Ok(Self {
            function: export.map(|export| program.function(export).map(Arc::new)).transpose()?,
            program,
            input: compile("input", &definition.input_schema)?,
            output: manifest.output_schema.as_ref().map(|schema| compile("output", schema)).transpose()?,
            config: manifest.config_schema.as_ref().map(|schema| compile("config", schema)).transpose()?,
        })
    }
}
