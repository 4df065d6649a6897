//! Takes making and dropping instances off the path between a request and its reply.
//!
//! After a reply, the used instance is dropped and an unused one is made for the next call. A spare
//! has run only its start functions, with nothing granted.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::FutureExt;
use parking_lot::Mutex;

use super::Program;
use super::instance::Instance;
use crate::base::limits::{Limit, Limits};

const MAX_SPARES: usize = 16;
const MAX_RETIRED: usize = 8;
/// One failure may only mean that the machine was busy.
const MAX_FAILED_SPARES: u8 = 3;
/// The pool slots that this module may hold.
pub const MAX_HELD: usize = MAX_SPARES + MAX_RETIRED;

#[derive(Default)]
pub struct Spares {
    /// The most recently made is last.
    unused: Mutex<VecDeque<Box<Instance>>>,
    /// One for each used instance that waits to be dropped and replaced.
    retired: Arc<()>,
}

impl Spares {
    pub fn take(&self, program: &Arc<Program>, limits: &Limits) -> Option<Box<Instance>> {
        let mut unused = self.unused.lock();
        let position = unused.iter().rposition(|spare| Arc::ptr_eq(&spare.program, program))?;
        unused.remove(position).filter(|spare| spare.store.data().meter.used <= limits.amount(Limit::MemoryMib))
    }

    pub fn retire(self: &Arc<Self>, used: Box<Instance>, limits: Limits) {
        let place = self.retired.clone();
        if Arc::strong_count(&place) > MAX_RETIRED + 1 {
            return;
        }
        let spares = self.clone();
        tokio::spawn(async move {
            // This resumes once the thread has nothing else to run, so after the reply has left.
            tokio::task::yield_now().await;
            let program = used.program.clone();
            drop(used);
            spares.replenish(&program, &limits);
            drop(place);
        });
    }

    fn replenish(&self, program: &Arc<Program>, limits: &Limits) {
        // A tool that renders uses two instances for each call.
        let wanted = 1 + usize::from(program.render.is_some());
        let held = self.unused.lock().iter().filter(|spare| Arc::ptr_eq(&spare.program, program)).count();
        if held >= wanted || program.failed_spares.load(Relaxed) >= MAX_FAILED_SPARES {
            return;
        }
        let _ticking = program.sandbox.clock.keep_ticking();
        let mut spare = Instance::new(program, limits);
        // Start functions that sleep or compute for long would pause here, and are given up on.
        if !matches!(spare.start().now_or_never(), Some(Ok(_))) || spare.store.data().asked_too_early {
            program.failed_spares.fetch_add(1, Relaxed);
            return;
        }
        program.failed_spares.store(0, Relaxed);
        let mut unused = self.unused.lock();
        let evicted = (unused.len() == MAX_SPARES).then(|| unused.pop_front());
        unused.push_back(spare);
        drop((unused, evicted));
    }

    pub fn clear(&self) {
        self.unused.lock().clear();
    }
}
