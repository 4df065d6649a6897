//! Takes making and dropping instances off the path between a request and its reply.
//!
//! After a reply, the used instance is dropped and an unused one is made for the next call. A spare
//! has run only its start functions, with nothing granted.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Program;
use super::instance::Instance;
use crate::base::limits::{Limit, Limits};

const MAX_SPARES: usize = 16;
const MAX_RETIRED: usize = 8;
/// The pool slots that this module may hold.
pub const MAX_HELD: usize = MAX_SPARES + MAX_RETIRED;
/// One failure may only mean that the machine was busy.
const MAX_FAILED_SPARES: u8 = 3;

/// A call that starts this soon after the last tidying has probably had to wait for it.
const BACK_TO_BACK: Duration = Duration::from_micros(400);
/// Enough to bridge the time that the janitor takes to wake.
const SPARES_BACK_TO_BACK: usize = 6;
/// Large instances take longer to make than to use, so more of them in either queue would only hold memory.
const QUEUE_BYTES: usize = 64 << 20;

pub struct Spares {
    /// The most recently made is last.
    unused: Mutex<VecDeque<Box<Instance>>>,
    /// Room for the used instances that wait to be dropped and replaced.
    room_for_retired: Arc<Semaphore>,
    last_tidied: Mutex<Option<Instant>>,
    /// As of the last call's start.
    is_hurried: AtomicBool,
    /// A thread that tidies while the caller's only thread serves the next call, if there is a core for it.
    janitor: OnceLock<Option<Sender<(Retired, Handle)>>>,
}

struct Retired {
    used: Box<Instance>,
    limits: Limits,
    _place: OwnedSemaphorePermit,
}

/// How many instances like `used` a queue may hold.
fn queue_length(used: &Instance, most: usize) -> usize {
    (QUEUE_BYTES / (used.store.data().meter.used + 1)).clamp(2, most)
}

impl Default for Spares {
    fn default() -> Self {
        Self {
            unused: Mutex::default(),
            room_for_retired: Arc::new(Semaphore::new(MAX_RETIRED)),
            last_tidied: Mutex::default(),
            is_hurried: AtomicBool::default(),
            janitor: OnceLock::new(),
        }
    }
}

impl Spares {
    pub fn take(&self, program: &Arc<Program>, limits: &Limits) -> Option<Box<Instance>> {
        self.is_hurried.store(self.last_tidied.lock().is_some_and(|last| last.elapsed() < BACK_TO_BACK), Relaxed);
        let mut unused = self.unused.lock();
        let position = unused.iter().rposition(|spare| Arc::ptr_eq(&spare.program, program))?;
        unused.remove(position).filter(|spare| spare.store.data().meter.used <= limits.amount(Limit::MemoryMib))
    }

    pub fn retire(self: &Arc<Self>, used: Box<Instance>, limits: Limits) {
        let waiting = MAX_RETIRED - self.room_for_retired.available_permits();
        let place = self.room_for_retired.clone().try_acquire_owned().ok();
        let Some(place) = place.filter(|_| waiting < queue_length(&used, MAX_RETIRED)) else {
            drop(used);
            self.note_tidied();
            return;
        };
        let retired = Retired { used, limits, _place: place };
        self.note_tidied();
        let (spares, runtime) = (self.clone(), Handle::current());
        if self.is_hurried.load(Relaxed)
            && runtime.runtime_flavor() == RuntimeFlavor::CurrentThread
            && let Some(janitor) = self.janitor()
        {
            let _ = janitor.send((retired, runtime));
            return;
        }
        runtime.spawn(async move {
            // This resumes once the thread has nothing else to run, so after the reply has left. The
            // spare is then in this core's cache.
            tokio::task::yield_now().await;
            spares.tidy(retired, 1);
            spares.note_tidied();
        });
    }

    fn note_tidied(&self) {
        *self.last_tidied.lock() = Some(Instant::now());
    }

    fn janitor(self: &Arc<Self>) -> Option<&Sender<(Retired, Handle)>> {
        let start = || {
            std::thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
            let (spares, (sender, work)) = (self.clone(), channel::<(Retired, Handle)>());
            let janitor = move || {
                for (retired, runtime) in work {
                    let _context = runtime.enter();
                    let calls_ahead = queue_length(&retired.used, SPARES_BACK_TO_BACK);
                    spares.tidy(retired, calls_ahead);
                }
            };
            std::thread::Builder::new().name("toolcell-janitor".into()).spawn(janitor).ok().map(|_| sender)
        };
        self.janitor.get_or_init(start).as_ref()
    }

    fn tidy(&self, Retired { used, limits, _place }: Retired, calls_ahead: usize) {
        let program = used.program.clone();
        drop(used);
        // A tool that renders uses two instances for each call.
        let wanted = calls_ahead + usize::from(program.render.is_some());
        // Making two for one lets the stock grow.
        for _ in 0..calls_ahead.min(2) {
            let held = self.unused.lock().iter().filter(|spare| Arc::ptr_eq(&spare.program, &program)).count();
            if held < wanted && program.failed_spares.load(Relaxed) < MAX_FAILED_SPARES {
                self.make(&program, &limits);
            }
        }
    }

    fn make(&self, program: &Arc<Program>, limits: &Limits) {
        let _ticking = program.sandbox.clock.keep_ticking();
        let mut spare = Instance::new(program, limits);
        // Start functions that sleep or compute for long would pause here, and are given up on.
        if !matches!(spare.start().now_or_never(), Some(Ok(_))) || spare.store.data().asked_too_early {
            program.failed_spares.fetch_add(1, Relaxed);
            return;
        }
        program.failed_spares.store(0, Relaxed);
        let mut unused = self.unused.lock();
        // A program that only its spares still hold belongs to a file that was replaced or removed.
        let oldest_is_orphaned = unused.front().is_some_and(|oldest| {
            let spares = unused.iter().filter(|spare| Arc::ptr_eq(&spare.program, &oldest.program));
            spares.count() == Arc::strong_count(&oldest.program)
        });
        let evicted = (oldest_is_orphaned || unused.len() == MAX_SPARES).then(|| unused.pop_front());
        unused.push_back(spare);
        drop((unused, evicted));
    }

    pub fn clear(&self) {
        self.unused.lock().clear();
    }
}
