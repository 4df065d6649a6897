//! One fresh instance, used for one run and never again, unless a person has it kept alive.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::task::coop::unconstrained;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use wasmtime::component::{ComponentExportIndex, ComponentType, Lift, ResourceTableError, TypedFunc};
use wasmtime::{CallHook, Store, Trap, WasmBacktrace};

use super::clock::{Pace, Uninterruptible};
use super::state::{InstanceState, max_handles};
use super::{Capabilities, KeptInstance, Logs, Program, Turn, Views};
use crate::base::error::{CallError, ErrorKind};
use crate::base::limits::{Limit, Limits};
use crate::base::text::{clip, one_line};

const MAX_FAILURE_BYTES: usize = 8 << 10;

/// What ends a run from outside.
#[derive(Clone)]
pub struct Cutoff {
    pub deadline: Instant,
    pub cancel: CancellationToken,
}

/// What a run leaves behind.
pub struct Finished<T> {
    pub result: Result<T, CallError>,
    pub logs: Logs,
    pub views: Views,
    /// The conversation's memory, if the tool replaced it.
    pub memory: Option<Arc<str>>,
    /// Handed back only if the guest returned.
    pub kept: Option<KeptInstance>,
}

impl<T> Finished<T> {
    pub(super) fn without_running(error: CallError) -> Self {
        Self { result: Err(error), logs: Logs::default(), views: Views::default(), memory: None, kept: None }
    }

    pub(super) fn and_then<U>(self, next: impl FnOnce(T) -> Result<U, CallError>) -> Finished<U> {
        let Self { result, logs, views, memory, kept } = self;
        Finished { result: result.and_then(next), logs, views, memory, kept }
    }
}

#[derive(ComponentType, Lift)]
#[component(record)]
pub(super) struct Failure {
    code: String,
    message: String,
}

impl From<Failure> for CallError {
    fn from(Failure { code, message }: Failure) -> Self {
        failure(&code, &message)
    }
}

/// A failure that the tool returned.
pub(super) fn failure(code: &str, message: &str) -> CallError {
    CallError {
        code: Some(one_line(code, 64)).filter(|code| !code.is_empty()),
        ..ErrorKind::Tool.because(clip(message, MAX_FAILURE_BYTES))
    }
}

type Handler = TypedFunc<(String,), (Result<String, Failure>,)>;
type Render = TypedFunc<(String, String), (Result<String, String>,)>;
/// A typed component has no handler.
type Started = (wasmtime::component::Instance, Option<Handler>);

pub struct Instance {
    pub(super) program: Arc<Program>,
    pub(super) store: Store<InstanceState>,
    pace: Arc<Pace>,
    started: Option<Started>,
}

impl Instance {
    pub(super) fn new(program: &Arc<Program>, limits: &Limits) -> Box<Self> {
        let pace = Pace::new(&program.sandbox.clock);
        let mut store = Store::new(&program.sandbox.engine, InstanceState::new(limits));
        store.limiter(|state| &mut state.meter);
        store.set_epoch_deadline(1);
        let own = pace.clone();
        store.epoch_deadline_callback(move |_| Ok(own.on_tick()));
        let own = pace.clone();
        store.call_hook(move |_, hook| if matches!(hook, CallHook::CallingHost) { own.on_host_call() } else { Ok(()) });
        let mut instance = Box::new(Self { program: program.clone(), store, pace, started: None });
        instance.bound_host_memory(limits, 0);
        instance
    }

    /// Bounds the handles that a guest may hold, and what it may hand over at once.
    fn bound_host_memory(&mut self, limits: &Limits, writable_bytes: usize) {
        self.store.set_max_component_handles(2 * max_handles(limits));
        self.store.set_hostcall_fuel(limits.amount(Limit::ResultKib).max(writable_bytes) + (1 << 20));
    }

    /// Runs the start functions, unless that was done for a spare.
    pub(super) async fn start(&mut self) -> wasmtime::Result<Started> {
        if let Some(started) = self.started {
            return Ok(started);
        }
        let instance = self.program.ready.instantiate_async(&mut self.store).await?;
        let handler =
            self.program.handler.map(|export| instance.get_typed_func(&mut self.store, export)).transpose()?;
        Ok(*self.started.insert((instance, handler)))
    }

    pub(super) async fn text(&mut self, export: ComponentExportIndex) -> wasmtime::Result<String> {
        let function = self.start().await?.0.get_typed_func::<(), (String,)>(&mut self.store, export)?;
        Ok(function.call_async(&mut self.store, ()).await?.0)
    }

    pub(super) async fn render_function(&mut self) -> wasmtime::Result<Option<Render>> {
        let instance = self.start().await?.0;
        self.program.render.map(|export| instance.get_typed_func(&mut self.store, export)).transpose()
    }

    fn explain(&self, error: &wasmtime::Error, limits: &Limits) -> CallError {
        let state = self.store.data();
        let cause = error.root_cause().to_string();
        if state.meter.has_refused {
            return limits.exceeded(Limit::MemoryMib, "the tool ran out of memory");
        }
        if error.is::<Uninterruptible>() {
            return ErrorKind::Limit.because(cause);
        }
        // wasmtime has no public types for these two, so its words must do. The tests of limits hold it to them.
        if cause.contains("fuel allocated for hostcalls") {
            return limits.exceeded(Limit::ResultKib, "the tool's result is too large");
        }
        if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) || cause.contains("store handle limit") {
            return limits.exceeded(Limit::OpenFiles, "the tool held too many handles");
        }
        let frames = error.downcast_ref::<WasmBacktrace>().into_iter().flat_map(WasmBacktrace::frames);
        let place =
            frames.filter_map(|frame| frame.func_name()).next().map(|name| format!(" in {}", one_line(name, 120)));
        ErrorKind::Trap.because(match (error.downcast_ref::<Trap>(), state.capture.last_words()) {
            (Some(Trap::StackOverflow), _) => format!("the tool overflowed its stack{}", place.unwrap_or_default()),
            (_, words) if words.is_empty() => {
                format!("the tool crashed{}: {}", place.unwrap_or_default(), clip(&cause, 400))
            }
            (Some(Trap::UnreachableCodeReached), words) => format!("the tool crashed: {words}"),
            (_, words) => format!("the tool crashed: {}. Its last output was: {words}", clip(&cause, 400)),
        })
    }
}

impl Program {
    /// Calls the handler. Its result is JSON text, not yet checked.
    pub async fn call(
        self: &Arc<Self>,
        input: String,
        capabilities: Capabilities,
        stop: Cutoff,
        turn: Arc<Turn>,
    ) -> Finished<String> {
        let finished = self.run(capabilities, stop, Some(turn), |instance| {
            Box::pin(async move {
                let handler =
                    instance.start().await?.1.ok_or_else(|| wasmtime::format_err!("it exports no handler"))?;
                Ok(handler.call_async(&mut instance.store, (input,)).await?.0)
            })
        });
        finished.await.and_then(|returned| Ok(returned?))
    }

    /// Calls `render`, which the program must export.
    pub async fn render(
        self: &Arc<Self>,
        input: String,
        value: String,
        capabilities: Capabilities,
        stop: Cutoff,
        turn: Arc<Turn>,
    ) -> Result<String, CallError> {
        let finished = self.run(capabilities, stop, Some(turn), |instance| {
            Box::pin(async move {
                let render =
                    instance.render_function().await?.ok_or_else(|| wasmtime::format_err!("it exports no render"))?;
                Ok(render.call_async(&mut instance.store, (input, value)).await?.0)
            })
        });
        let failed = |message: String| {
            ErrorKind::InvalidOutput
                .because(format!("the tool could not render its result: {}", clip(&message, MAX_FAILURE_BYTES)))
        };
        finished.await.result?.map_err(failed)
    }

    /// `turn` is held for as long as the instance is, even if the caller stops waiting.
    pub(super) async fn run<T, F>(
        self: &Arc<Self>,
        mut capabilities: Capabilities,
        stop: Cutoff,
        turn: Option<Arc<Turn>>,
        work: F,
    ) -> Finished<T>
    where
        T: Send + 'static,
        F: for<'a> FnOnce(&'a mut Instance) -> BoxFuture<'a, wasmtime::Result<T>> + Send + 'static,
    {
        let (limits, spares) = (capabilities.limits, &self.sandbox.spares);
        let mut kept = capabilities.kept.take();
        let at_hand =
            kept.as_mut().and_then(|kept| kept.instance.get_mut().take()).or_else(|| spares.take(self, &limits));
        let mut instance = at_hand.unwrap_or_else(|| Instance::new(self, &limits));
        let has_files = capabilities.views.workspace.is_some();
        instance.bound_host_memory(&limits, if has_files { limits.amount(Limit::WrittenMib) } else { 0 });
        instance.store.data_mut().attach(capabilities);

        let pace = instance.pace.clone();
        let running = pace.drive(async move {
            let outcome = tokio::select! {
                biased;
                outcome = AssertUnwindSafe(work(&mut instance)).catch_unwind() => outcome.map_err(|_| ErrorKind::Trap.because("the tool made toolcell panic; please report that")),
                () = stop.cancel.cancelled() => Err(ErrorKind::Cancelled.because("the call was cancelled")),
                // A guest that waits in a loop uses up tokio's budget, and a timer would then never fire.
                () = unconstrained(sleep_until(stop.deadline)) => Err(limits.exceeded(Limit::TimeoutSeconds, "the call ran out of time")),
            };
            (outcome, instance, turn)
        });
        let (outcome, mut instance, turn) = running.await;
        let result = outcome.and_then(|returned| returned.map_err(|error| instance.explain(&error, &limits)));
        let state = instance.store.data_mut();
        let (logs, views, memory) = (state.capture.take_logs(), state.detach(), state.new_memory.take());
        let mut kept = kept.filter(|_| result.is_ok());
        match &mut kept {
            Some(kept) => *kept.instance.get_mut() = Some(instance),
            None if turn.is_some() => spares.retire(instance, limits),
            None => {}
        }
        Finished { result, logs, views, memory, kept }
    }
}
