//! A tool that has been compiled and described.

use std::sync::{Arc, OnceLock};

use super::cache::Compiled;
use super::servers::Variables;
use crate::base::digest::Digest;
use crate::base::manifest::Definition;
use crate::policy::{Component, Grants};
use crate::sandbox::{Export, Function, Program, Unusable};
use crate::schema::{Portable, Schema, Use};

/// One version of a tool. A call that holds it finishes on it, whatever happens to the file.
pub struct Tool {
    pub name: String,
    /// The stem of its file, which grants, config and pins belong to. It differs from `name` for a
    /// tool of a suite or a typed component.
    pub stem: String,
    /// What pins and approvals go by: that of its file, or of what a server was built from.
    pub digest: Digest,
    /// The file's size in bytes.
    pub size: u64,
    pub definition: Definition,
    /// What its manifest asks for.
    pub needs: Grants,
    pub(crate) route: Route,
    pub(super) shared: Arc<Shared>,
    pub(super) ready: Held<Ready>,
    pub(super) portable_input: OnceLock<Portable>,
}

/// How a call reaches a tool within its component.
pub(crate) enum Route {
    Handler,
    Function(Export),
    /// With the name that the suite has for it.
    Suite(String),
    /// It stands for a suite that has not listed its tools, so that the suite can be reviewed. It says why.
    Unlisted(String),
}

/// What the tools of one file have in common.
pub(super) struct Shared {
    pub compiled: Compiled,
    /// One for them all, so that they share spares too.
    pub program: Held<Program>,
    /// A suite or a typed component as a whole, which is what a person approves.
    pub whole: Option<Definition>,
    /// Of the file's bytes.
    pub digest: Digest,
    /// The variables that a suite's list was made with, if it depends on them.
    pub listed_with: Option<Variables>,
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

    fn whole(&self) -> &Definition {
        self.shared.whole.as_ref().unwrap_or(&self.definition)
    }

    pub(crate) fn component(&self) -> Component<'_> {
        Component { name: &self.stem, digest: self.digest, definition: self.whole(), needs: &self.needs }
    }

    /// Advice for the model, which is the same for all the tools of one file.
    pub fn instructions(&self) -> Option<&str> {
        self.whole().manifest.instructions.as_deref()
    }

    /// Whether its file's list of tools may depend on variables and grants, as a server's does.
    pub fn is_of_a_varying_suite(&self) -> bool {
        self.shared.listed_with.is_some()
    }

    pub(crate) fn is_a_server_built_here(&self) -> bool {
        self.digest != self.shared.digest
    }

    /// Why there is no tool to call, if this only stands for a suite that has not listed any.
    pub fn unlisted(&self) -> Option<String> {
        let Route::Unlisted(cause) = &self.route else { return None };
        Some(format!("it has not listed its tools yet: {cause}. `toolcell allow {}` asks it again", self.stem))
    }

    /// Whether the `only` of its file's table, if that has one, names it.
    pub(crate) fn is_offered(&self, grants: &Grants) -> bool {
        grants.only.as_ref().is_none_or(|names| names.iter().any(|name| self.answers_to(name)))
    }

    pub(crate) fn answers_to(&self, name: &str) -> bool {
        let own_name = if let Route::Suite(own_name) = &self.route { own_name } else { &self.name };
        name == self.name || name == own_name || self.name.get(self.stem.len() + 1..) == Some(name)
    }

    pub(super) fn export(&self) -> Option<&Export> {
        if let Route::Function(export) = &self.route { Some(export) } else { None }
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
    /// Set for a function of a typed component.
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
