//! What one instance holds on the host's side.

use std::sync::Arc;
use std::time::Instant;

use wasmtime::component::ResourceTable;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

use super::KeptInstance;
use super::filesystem::{Files, Views};
use super::http::Hooks;
use super::logs::Capture;
use super::memory::MemoryMeter;
use crate::base::content::Progress;
use crate::base::ledger::Ledger;
use crate::base::limits::{Limit, Limits};
use crate::command::Commands;
use crate::network::Outbound;

const MAX_RANDOM_BYTES: u64 = 1 << 20;
/// A `fields` resource can be this large, and a guest can hold a table full of them.
const MAX_HEADER_BYTES: usize = 32 << 10;

pub type ProgressSink = Arc<dyn Fn(Progress) + Send + Sync>;

/// All that one run may reach. The default is nothing.
#[derive(Default)]
pub struct Capabilities {
    pub limits: Limits,
    pub ledger: Arc<Ledger>,
    pub environment: Arc<[(String, String)]>,
    /// JSON.
    pub config: Option<Arc<str>>,
    /// JSON: the conversation's memory.
    pub memory: Option<Arc<str>>,
    pub progress: Option<ProgressSink>,
    pub views: Views,
    pub outbound: Option<Arc<Outbound>>,
    pub commands: Option<Commands>,
    /// Set where the run is to use this in place of a fresh instance, and to hand it back.
    pub kept: Option<KeptInstance>,
}

pub struct InstanceState {
    wasi: WasiCtx,
    http: WasiHttpCtx,
    pub table: ResourceTable,
    pub meter: MemoryMeter,
    pub capture: Capture,
    pub files: Files,
    pub hooks: Hooks,
    /// `None` in a spare, until a call begins.
    granted: Option<Capabilities>,
    /// A start function asked for something that only a call can give, so this is no use as a spare.
    pub asked_too_early: bool,
    pub new_memory: Option<Arc<str>>,
    /// The last report passed on: how far, and when.
    pub last_progress: Option<(f64, Instant)>,
    pub has_reported_the_end: bool,
}

impl InstanceState {
    pub fn new(limits: &Limits) -> Self {
        let capture = Capture::default();
        let mut http = WasiHttpCtx::new();
        http.set_field_size_limit(MAX_HEADER_BYTES);
        let mut state = Self {
            wasi: WasiCtx::builder()
                .stdout(capture.clone())
                .stderr(capture.stderr())
                .max_random_size(MAX_RANDOM_BYTES)
                .build(),
            http,
            table: ResourceTable::new(),
            meter: MemoryMeter { limit: 0, used: 0, has_refused: false },
            capture,
            files: Files::default(),
            hooks: Hooks::default(),
            granted: None,
            asked_too_early: false,
            new_memory: None,
            last_progress: None,
            has_reported_the_end: false,
        };
        state.apply(limits);
        state
    }

    fn apply(&mut self, limits: &Limits) {
        self.meter.limit = limits.amount(Limit::MemoryMib);
        self.capture.set_limit(limits.amount(Limit::LogsKib));
        self.table.set_max_capacity(max_handles(limits));
    }

    pub fn attach(&mut self, mut capabilities: Capabilities) {
        self.apply(&capabilities.limits);
        self.files.replace(std::mem::take(&mut capabilities.views));
        self.hooks.outbound = capabilities.outbound.take();
        (self.last_progress, self.has_reported_the_end) = (None, false);
        self.granted = Some(capabilities);
    }

    /// Takes everything away again, before the instance waits to be dropped.
    pub fn detach(&mut self) -> Views {
        self.granted = None;
        if let Some(outbound) = self.hooks.outbound.take() {
            outbound.close();
        }
        self.files.replace(Views::default())
    }

    pub fn granted(&mut self) -> Option<&mut Capabilities> {
        self.asked_too_early |= self.granted.is_none();
        self.granted.as_mut()
    }

    /// Like [`Self::granted`], but ends a call that is bound to fail, rather than let it go on acting.
    pub fn granted_unless_failed(&mut self) -> wasmtime::Result<Option<&mut Capabilities>> {
        match self.granted() {
            Some(granted) if granted.ledger.has_failed() => wasmtime::bail!("the call has already failed"),
            granted => Ok(granted),
        }
    }
}

/// An open file takes a descriptor, a stream each way and their pollables.
pub fn max_handles(limits: &Limits) -> usize {
    1024 + 5 * limits.amount(Limit::OpenFiles)
}

impl WasiView for InstanceState {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

impl WasiHttpView for InstanceState {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        self.hooks.has_failed = self.granted().is_some_and(|granted| granted.ledger.has_failed());
        WasiHttpCtxView { ctx: &mut self.http, table: &mut self.table, hooks: &mut self.hooks }
    }
}
