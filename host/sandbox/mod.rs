//! Runs guest code: the engine, its limits, and one module for each capability a guest can import.
//! No other folder uses wasmtime's types.

mod clock;
mod config;
mod engine;
mod environment;
mod filesystem;
mod function_cache;
mod host;
mod http;
mod instance;
mod linker;
mod logs;
mod memory;
mod program;
mod sockets;
mod spares;
mod state;
mod suite;
mod typed;

use std::path::Path;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use wasmtime::Engine;
use wasmtime::component::Linker;

pub use engine::Layout;
pub use filesystem::Views;
pub use instance::{Cutoff, Finished};
pub use logs::Logs;
pub use program::{Outlook, Program, TOOL, Texts, Unusable};
pub use state::{Capabilities, ProgressSink};
pub use typed::{Export, Function, Signature};

use crate::base::error::{CallError, Error, ErrorKind, Result};
use crate::base::limits::MAX_RUNNING_CALLS;
use clock::Clock;
use function_cache::FunctionCache;
use spares::Spares;
use state::InstanceState;

/// Calls that may wait for a turn. One more is refused at once.
const MAX_WAITING_CALLS: usize = 512;

/// Instances that may be kept alive between calls.
pub const MAX_KEPT_ALIVE: usize = 32;

pub struct Sandbox {
    engine: Engine,
    layout: Layout,
    functions: Option<Arc<FunctionCache>>,
    linker: OnceLock<Linker<InstanceState>>,
    clock: Arc<Clock>,
    spares: Arc<Spares>,
    idlers: Arc<Mutex<Vec<Weak<dyn Idler>>>>,
    running: Semaphore,
    waiting: Semaphore,
    kept_alive: Semaphore,
}

/// Holds programs, and can do without them for a while.
pub trait Idler: Send + Sync {
    /// Runs once no guest has run for a while. The pool frees a program's memory images only with the program.
    fn drop_programs(&self);
}

/// The right to hold one instance.
pub struct Turn {
    _permit: SemaphorePermit<'static>,
    _own: Option<OwnedSemaphorePermit>,
    /// The call stood in the queue, so what it was admitted with may be out of date.
    pub waited: bool,
}

/// The right to keep one instance between calls, and that instance once it has run.
pub struct KeptInstance {
    instance: Mutex<Option<Box<instance::Instance>>>,
    _permit: SemaphorePermit<'static>,
}

static SHARED: OnceLock<Result<Sandbox, String>> = OnceLock::new();

impl Sandbox {
    /// The process's one sandbox: its instance pool reserves a terabyte of address space.
    pub fn shared() -> Result<&'static Self> {
        let slots = MAX_RUNNING_CALLS + spares::MAX_HELD + MAX_KEPT_ALIVE;
        Self::start(|| Self::new(Layout::Pooled, slots, None).or_else(|_| Self::new(Layout::Compact, slots, None)))
    }

    /// The sandbox of a compiler process, whose code must suit the host that started it.
    /// It shares compiled functions with other such processes through the file `functions`.
    pub fn for_compiling(layout: Layout, functions: Option<&Path>) -> Result<&'static Self> {
        Self::start(|| Self::new(layout, 2, functions.map(|path| Arc::new(FunctionCache::at(path)))))
    }

    fn start(build: impl FnOnce() -> wasmtime::Result<Self>) -> Result<&'static Self> {
        let sandbox =
            SHARED.get_or_init(|| build().map_err(|error| format!("cannot start the WebAssembly engine: {error:#}")));
        sandbox.as_ref().map_err(|cause| Error::System(cause.clone()))
    }

    fn new(layout: Layout, slots: usize, functions: Option<Arc<FunctionCache>>) -> wasmtime::Result<Self> {
        let engine = engine::build(layout, slots as u32, functions.clone())?;
        let (spares, idlers) = (Arc::<Spares>::default(), Arc::<Mutex<Vec<Weak<dyn Idler>>>>::default());
        let (idle_spares, own_idlers) = (spares.clone(), idlers.clone());
        let on_idle = move || {
            idle_spares.clear();
            own_idlers.lock().iter().filter_map(Weak::upgrade).for_each(|idler| idler.drop_programs());
        };
        Ok(Self {
            clock: Clock::start(engine.clone(), on_idle)?,
            idlers,
            linker: OnceLock::new(),
            running: Semaphore::new(MAX_RUNNING_CALLS),
            waiting: Semaphore::new(MAX_WAITING_CALLS),
            kept_alive: Semaphore::new(MAX_KEPT_ALIVE),
            engine,
            layout,
            functions,
            spares,
        })
    }

    pub fn tell_when_idle(&self, idler: Weak<dyn Idler>) {
        let mut idlers = self.idlers.lock();
        idlers.retain(|idler| idler.strong_count() > 0);
        idlers.push(idler);
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Differs between engines that cannot load each other's code.
    pub fn code_key(&self) -> u64 {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.engine.precompile_compatibility_hash())
    }

    /// `None` if as many instances are kept as may be.
    pub fn room_to_keep(&'static self) -> Option<KeptInstance> {
        Some(KeptInstance { instance: Mutex::default(), _permit: self.kept_alive.try_acquire().ok()? })
    }

    /// Waits in the queue for a turn. `own` also bounds the calls of one tool.
    pub async fn turn(&'static self, own: Option<&Arc<Semaphore>>) -> Result<Turn, CallError> {
        if own.is_none()
            && let Ok(permit) = self.running.try_acquire()
        {
            return Ok(Turn { _permit: permit, _own: None, waited: false });
        }
        let full = || {
            ErrorKind::Limit.because(format!(
                "toolcell is overloaded: {MAX_WAITING_CALLS} calls are waiting already. Try again shortly"
            ))
        };
        let _place = self.waiting.try_acquire().map_err(|_| full())?;
        let own = match own {
            Some(own) => own.clone().acquire_owned().await.ok(),
            None => None,
        };
        Ok(Turn { _permit: self.running.acquire().await.map_err(|_| full())?, _own: own, waited: true })
    }
}
