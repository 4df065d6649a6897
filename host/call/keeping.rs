//! The instances that a person has let stay alive, one for each conversation and file. Where a source
//! gave several files that have the same grants, they share one.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::Parts;
use super::conversation::IDLE_EXPIRY;
use super::prepared::Prepared;
use crate::base::error::{CallError, ErrorKind};
use crate::sandbox::{KeptInstance, MAX_KEPT_ALIVE};

const MAX_SLOTS: usize = 10_000;

pub(super) const STARTED_AFRESH: &str =
    "The tool started afresh, and has forgotten the earlier calls of this conversation.";
pub(super) const NO_CONVERSATION: &str = "This call is in no conversation, so the tool will not remember it.";

type Key = (Arc<str>, String);
type SharedSlot = Arc<tokio::sync::Mutex<Slot>>;

#[derive(Default)]
pub(super) struct Keeper(Mutex<HashMap<Key, SharedSlot>>);

#[derive(Default)]
struct Slot {
    idle: Option<Idle>,
    was_used: bool,
}

struct Idle {
    instance: KeptInstance,
    /// What it first ran under.
    prepared: Arc<Prepared>,
    since: Instant,
    _expiry: AbortOnDropHandle<()>,
}

/// One call's hold on its conversation's instance. Unless the call ends with [`Self::keep`], the instance goes.
pub(super) struct Lease {
    slot: OwnedMutexGuard<Slot>,
    /// Away while the tool runs.
    pub instance: Option<KeptInstance>,
    /// What the instance first ran under.
    maker: Arc<Prepared>,
    /// There was an instance, and it is gone.
    pub has_forgotten: bool,
}

impl Keeper {
    /// Waits for the conversation's earlier calls to the same file.
    pub async fn lease(
        &self,
        parts: &Parts,
        conversation: &Arc<str>,
        prepared: &Arc<Prepared>,
    ) -> Result<Lease, CallError> {
        let (sandbox, manifest) = (parts.sandbox, &prepared.tool.definition.manifest);
        let owner = if manifest.name_in_source.is_some() { &prepared.family } else { &prepared.tool.stem };
        let mut slot = self.slot((conversation.clone(), owner.clone())).lock_owned().await;
        if let Some(Idle { instance, prepared: maker, .. }) = slot.idle.take()
            && may_serve(parts, &maker, prepared).await
        {
            return Ok(Lease { slot, instance: Some(instance), maker, has_forgotten: false });
        }
        let room = sandbox.room_to_keep().or_else(|| {
            self.drop_the_oldest();
            sandbox.room_to_keep()
        });
        let full =
            || ErrorKind::Limit.because(format!("{MAX_KEPT_ALIVE} instances are being kept alive. Try again shortly"));
        Ok(Lease {
            has_forgotten: slot.was_used,
            slot,
            maker: prepared.clone(),
            instance: Some(room.ok_or_else(full)?),
        })
    }

    /// Whether an instance of this file is alive, and so needs its code to stay as it is mapped.
    pub fn holds(&self, stem: &str) -> bool {
        let is_of_it = |idle: &Idle| idle.prepared.tool.stem == stem;
        self.0.lock().values().any(|slot| slot.try_lock().map_or(true, |slot| slot.idle.as_ref().is_some_and(is_of_it)))
    }

    fn slot(&self, key: Key) -> SharedSlot {
        let mut slots = self.0.lock();
        if slots.len() >= MAX_SLOTS {
            slots.retain(|_, slot| !slot.try_lock().is_ok_and(|slot| slot.idle.is_none()));
        }
        slots.entry(key).or_default().clone()
    }

    fn drop_the_oldest(&self) {
        let slots = self.0.lock();
        let idle = slots.values().filter_map(|slot| slot.try_lock().ok()).filter(|slot| slot.idle.is_some());
        if let Some(mut oldest) = idle.min_by_key(|slot| slot.idle.as_ref().map(|idle| idle.since)) {
            oldest.idle = None;
        }
    }
}

/// An instance may hold what other grants let it read, and what other settings or code made of it.
async fn may_serve(parts: &Parts, maker: &Prepared, now: &Prepared) -> bool {
    let Ok((tool, ready)) = parts.catalog.ready(&maker.tool.name).await else { return false };
    let is_same_code = tool.stem != now.tool.stem || Arc::ptr_eq(&ready.program, &now.ready.program);
    is_same_code
        && Arc::ptr_eq(&ready.program, &maker.ready.program)
        && maker.permit.grants == now.permit.grants
        && maker.environment == now.environment
}

impl Lease {
    pub fn keep(mut self) {
        let Some(instance) = self.instance else { return };
        let slot = Arc::downgrade(OwnedMutexGuard::mutex(&self.slot));
        let expiry = tokio::spawn(async move {
            tokio::time::sleep(IDLE_EXPIRY).await;
            if let Some(slot) = slot.upgrade() {
                slot.lock().await.idle = None;
            }
        });
        let _expiry = AbortOnDropHandle::new(expiry);
        self.slot.idle = Some(Idle { instance, prepared: self.maker, since: Instant::now(), _expiry });
        self.slot.was_used = true;
    }
}
