//! A tool's outbound HTTP requests, and the secrets that the host adds to them.

mod address;
mod clients;
mod inject;
mod masks;
mod outbound;
mod response;
mod scrub;

use std::sync::Arc;

use parking_lot::Mutex;

pub use address::may_be_public;
pub use inject::placeholder;
pub use masks::Masks;
pub use outbound::{NetError, Outbound};
pub use scrub::Scrubber;

use crate::policy::Snapshot;

/// What all calls in one project share.
#[derive(Default)]
pub struct Network {
    clients: clients::Clients,
    scrubber: Mutex<Option<(Arc<Snapshot>, Arc<Scrubber>)>>,
}

impl Network {
    /// The scrubber for all of a snapshot's secrets, whichever tool they are granted to.
    pub fn scrubber(&self, snapshot: &Arc<Snapshot>) -> Arc<Scrubber> {
        let mut latest = self.scrubber.lock();
        latest.take_if(|(known, _)| !Arc::ptr_eq(known, snapshot));
        latest.get_or_insert_with(|| (snapshot.clone(), Scrubber::new(snapshot.secrets()).into())).1.clone()
    }
}
