//! A compiled component: making one, loading one, and asking it to describe itself.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use wasmtime::component::{Component, ComponentExportIndex, InstancePre};

use super::state::InstanceState;
use super::suite::SUITE;
use super::{Capabilities, Cutoff, Sandbox, linker};
use crate::base::error::ErrorKind;
use crate::base::limits::{Limit, Limits};
use crate::base::os::Errno;
use crate::base::outline::{Outline, is_cut_off};
use crate::base::text::one_line;

pub const TOOL: &str = "toolcell:tool/tool@0.1.0";
const WASI_3: &str =
    "it uses WASI 0.3 (async functions, streams or futures), which toolcell does not run; rebuild it for wasm32-wasip2";
const DESCRIBE_TIME: Duration = Duration::from_secs(5);

/// Why a file is no usable tool, with the remedy.
#[derive(Clone, Debug)]
pub struct Unusable {
    pub message: String,
    pub outlook: Outlook,
}

/// Whether the same bytes might pass another time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outlook {
    Never,
    /// They met a limit on time or memory. A busy machine may be to blame, but trying costs much.
    Perhaps,
    /// The cause lies elsewhere.
    Likely,
}

impl Unusable {
    pub fn for_good(message: impl Into<String>) -> Self {
        Self { message: message.into(), outlook: Outlook::Never }
    }

    pub fn for_now(message: impl ToString) -> Self {
        Self { message: message.to_string(), outlook: Outlook::Likely }
    }

    pub fn over_a_limit(message: impl Into<String>) -> Self {
        Self { message: message.into(), outlook: Outlook::Perhaps }
    }
}

pub struct Program {
    pub(super) sandbox: &'static Sandbox,
    pub(super) ready: InstancePre<InstanceState>,
    /// `None` in a component with typed exports in place of our contract.
    pub(super) handler: Option<ComponentExportIndex>,
    pub(super) render: Option<ComponentExportIndex>,
    /// The `call` of a suite.
    pub(super) suite: Option<ComponentExportIndex>,
    /// How many spares in a row were no use, because the start functions are slow or use the host.
    pub(super) failed_spares: AtomicU8,
}

/// The texts that a tool's describing exports return.
pub struct Texts {
    pub description: String,
    pub input_schema: String,
    pub manifest: Option<String>,
    pub has_render: bool,
}

fn detail(error: &wasmtime::Error) -> String {
    one_line(&format!("{error:#}"), 400)
}

impl Sandbox {
    /// Can take any amount of time and memory, so it belongs in a child process.
    pub fn compile(&self, wasm: &[u8]) -> Result<Vec<u8>, Unusable> {
        let compiled = self.engine.precompile_component(wasm);
        if let Some(functions) = &self.functions {
            functions.save();
        }
        compiled.map_err(|error| {
            let missing = error.downcast_ref::<wasmparser::Error>().and_then(wasmparser::Error::missing_wasm_feature);
            Unusable::for_good(if is_cut_off(wasm) {
                "it is cut off; copy or download it again, or delete and rebuild it".into()
            } else if missing.is_some_and(|features| features.cm_async())
                || Outline::of(wasm).imports.into_iter().any(is_wasi_3)
            {
                WASI_3.into()
            } else {
                format!("it is not a valid WASI 0.2 component ({}); rebuild it for wasm32-wasip2", detail(&error))
            })
        })
    }

    /// `path` must hold what [`Self::compile`] returned, and lie in the user's private cache.
    pub fn load(&'static self, path: &Path) -> Result<Arc<Program>, Unusable> {
        // SAFETY: the cache is writable by this user alone and out of every tool's reach, its files
        // are never rewritten in place, and the caller has checked this one's stamp.
        #[allow(unsafe_code)]
        let component = unsafe { Component::deserialize_file(&self.engine, path) }.map_err(|error| {
            let detail = detail(&error);
            // Short of a failure of the system, only the pool refuses code that this engine has compiled.
            if error.chain().any(|cause| cause.is::<std::io::Error>() || cause.is::<Errno>()) {
                Unusable::for_now(format!("its compiled code cannot be loaded ({detail}); check the cache's disk"))
            } else {
                Unusable::for_good(format!(
                    "it has more memories, tables or instances than a tool may ({detail}); rebuild it with fewer"
                ))
            }
        })?;
        let (ty, handler) = (component.component_type(), export(&component, TOOL, "handler"));
        if handler.is_none()
            && let Some((other, _)) = ty.exports(&self.engine).find(|(name, _)| name.starts_with("toolcell:tool/tool"))
        {
            return Err(Unusable::for_good(format!(
                "it exports {}, but not the `handler` of {TOOL}; build it against wit/tool.wit, or upgrade toolcell",
                one_line(other, 80)
            )));
        }
        let linker = self.linker.get_or_init(|| linker::build(&self.engine).expect("each import is defined once"));
        let ready = linker.instantiate_pre(&component).map_err(|error| {
            if ty.imports(&self.engine).any(|(name, _)| is_wasi_3(name)) {
                return Unusable::for_good(WASI_3);
            }
            Unusable::for_good(format!("it imports something that toolcell does not offer ({}); rebuild it with only WASI 0.2 and toolcell's host interface", detail(&error)))
        })?;
        let render = export(&component, "toolcell:tool/render@0.1.0", "render");
        let suite = export(&component, SUITE, "call");
        Ok(Arc::new(Program { sandbox: self, ready, handler, render, suite, failed_spares: 0.into() }))
    }
}

fn is_wasi_3(import: &str) -> bool {
    import.starts_with("wasi:") && import.contains("@0.3.")
}

pub(super) fn export(component: &Component, interface: &str, function: &str) -> Option<ComponentExportIndex> {
    component.get_export_index(Some(&component.get_export_index(None, interface)?), function)
}

impl Program {
    /// Whether it exports our contract. If not, [`Self::signatures`] says what it offers.
    pub fn has_contract(&self) -> bool {
        self.handler.is_some()
    }

    /// Runs the describing exports, with nothing granted.
    pub async fn describe(self: &Arc<Self>) -> Result<Texts, Unusable> {
        let component = self.ready.component();
        let missing = |name| Unusable::for_good(format!("it does not export `{name}`; build it against wit/tool.wit"));
        let description = export(component, TOOL, "description").ok_or_else(|| missing("description"))?;
        let input_schema = export(component, TOOL, "input-schema").ok_or_else(|| missing("input-schema"))?;
        let manifest = export(component, "toolcell:tool/manifest@0.1.0", "manifest");
        let has_render = self.render.is_some();

        let mut limits = Limits::default();
        limits.set(Limit::TimeoutSeconds, DESCRIBE_TIME.as_secs());
        let stop = Cutoff { deadline: Instant::now() + DESCRIBE_TIME, cancel: CancellationToken::new() };
        let finished = self.run(Capabilities { limits, ..Capabilities::default() }, stop, None, move |instance| {
            Box::pin(async move {
                instance.render_function().await?;
                let description = instance.text(description).await?;
                let input_schema = instance.text(input_schema).await?;
                let manifest = match manifest {
                    Some(manifest) => Some(instance.text(manifest).await?),
                    None => None,
                };
                Ok(Texts { description, input_schema, manifest, has_render })
            })
        });
        finished.await.result.map_err(|error| Unusable {
            message: format!("it could not describe itself: {}; mend and rebuild it", one_line(error.cause(), 600)),
            outlook: if error.kind == ErrorKind::Limit { Outlook::Perhaps } else { Outlook::Never },
        })
    }
}
