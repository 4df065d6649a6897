//! Interrupts running guests, and moves one that keeps computing to a thread of its own.
//!
//! A call starts on its caller's thread, since most end sooner than a hop to another would take.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::task::Poll;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use wasmtime::{Engine, UpdateDeadline};

use crate::base::threads::off_thread;

const TICK: Duration = Duration::from_millis(1);
/// At least one whole tick.
const TICKS_ON_CALLERS_THREAD: u64 = 2;
/// The clock runs on for a moment after a call, so that calls in quick succession need not wake it.
const RUN_ON_FOR: Duration = Duration::from_millis(100);
/// Compiled code looks at the clock at each call of its own and in each loop, so it never gets near this.
const MAX_TICKS_UNSEEN: u64 = 16;
const IDLE_AFTER: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct Clock {
    ticks: AtomicU64,
    guests: AtomicUsize,
    was_used: AtomicBool,
    is_parked: AtomicBool,
    thread: Mutex<Option<Thread>>,
}

/// Keeps the clock ticking.
pub struct Ticking(Arc<Clock>);

impl Drop for Ticking {
    fn drop(&mut self) {
        self.0.guests.fetch_sub(1, SeqCst);
    }
}

impl Clock {
    /// `on_idle` runs once no guest has run for a while. After that the thread uses no CPU at all.
    pub fn start(engine: Engine, on_idle: impl Fn() + Send + 'static) -> std::io::Result<Arc<Self>> {
        let clock = Arc::<Self>::default();
        let own = clock.clone();
        let thread = thread::Builder::new().name("toolcell-clock".into()).spawn(move || {
            loop {
                own.park(&on_idle);
                let mut last_used = Instant::now();
                while last_used.elapsed() < RUN_ON_FOR {
                    thread::sleep(TICK);
                    own.ticks.fetch_add(1, SeqCst);
                    engine.increment_epoch();
                    if own.was_used.swap(false, SeqCst) || own.guests.load(SeqCst) > 0 {
                        last_used = Instant::now();
                    }
                }
            }
        })?;
        *clock.thread.lock() = Some(thread.thread().clone());
        Ok(clock)
    }

    fn park(&self, on_idle: &impl Fn()) {
        self.is_parked.store(true, SeqCst);
        let since = Instant::now();
        while !self.was_used.load(SeqCst) && self.guests.load(SeqCst) == 0 {
            match IDLE_AFTER.checked_sub(since.elapsed()) {
                Some(left) => thread::park_timeout(left),
                None => {
                    on_idle();
                    thread::park();
                }
            }
        }
        self.is_parked.store(false, SeqCst);
    }

    pub fn keep_ticking(self: &Arc<Self>) -> Ticking {
        self.guests.fetch_add(1, SeqCst);
        self.was_used.store(true, SeqCst);
        if self.is_parked.load(SeqCst)
            && let Some(thread) = &*self.thread.lock()
        {
            thread.unpark();
        }
        Ticking(self.clone())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the tool kept the host busy in a way that no deadline could interrupt; rebuild it with an ordinary compiler")]
pub struct Uninterruptible;

/// How long one instance has been computing without a pause.
pub struct Pace {
    clock: Arc<Clock>,
    resumed_at: AtomicU64,
    is_slow: AtomicBool,
    last_host_call_at: AtomicU64,
    /// Host calls that each began in a new tick, since the guest last looked at the clock.
    ticks_unseen: AtomicU64,
}

impl Pace {
    pub fn new(clock: &Arc<Clock>) -> Arc<Self> {
        let now = clock.ticks.load(SeqCst);
        Arc::new(Self {
            resumed_at: now.into(),
            last_host_call_at: now.into(),
            ticks_unseen: 0.into(),
            clock: clock.clone(),
            is_slow: false.into(),
        })
    }

    /// What a guest does at each tick. Yielding lets a deadline or a cancel through.
    pub fn on_tick(&self) -> UpdateDeadline {
        self.ticks_unseen.store(0, Relaxed);
        if self.clock.ticks.load(SeqCst) < self.resumed_at.load(SeqCst) + TICKS_ON_CALLERS_THREAD {
            return UpdateDeadline::Continue(1);
        }
        if self.is_slow.swap(true, SeqCst) {
            // It has its own thread by now, and a quick call may be waiting for this core.
            thread::yield_now();
        }
        UpdateDeadline::Yield(1)
    }

    /// wasmtime looks at the clock neither before nor after a host call, so a guest could chain them without end.
    pub fn on_host_call(&self) -> wasmtime::Result<()> {
        let now = self.clock.ticks.load(Relaxed);
        if self.last_host_call_at.load(Relaxed) != now {
            self.last_host_call_at.store(now, Relaxed);
            if self.ticks_unseen.fetch_add(1, Relaxed) >= MAX_TICKS_UNSEEN {
                return Err(Uninterruptible.into());
            }
        }
        Ok(())
    }

    /// Runs `work`, which runs the instance that this is the pace of.
    pub async fn drive<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> T {
        let _ticking = self.clock.keep_ticking();
        self.is_slow.store(false, SeqCst);
        let mut work = Box::pin(work);
        let on_this_thread = poll_fn(|context| {
            self.resumed_at.store(self.clock.ticks.load(SeqCst), SeqCst);
            match work.as_mut().poll(context) {
                Poll::Pending if self.is_slow.load(SeqCst) => Poll::Ready(None),
                other => other.map(Some),
            }
        });
        if let Some(output) = on_this_thread.await {
            return output;
        }
        let abandoned = CancellationToken::new();
        let _abandon_on_drop = abandoned.clone().drop_guard();
        let (runtime, ticking) = (tokio::runtime::Handle::current(), self.clock.keep_ticking());
        let output = off_thread(move || {
            let _ticking = ticking;
            runtime.block_on(abandoned.run_until_cancelled(work))
        });
        output.await.expect("only dropping this future abandons the work")
    }
}
