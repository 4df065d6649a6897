//! What toolcell has to tell a person outside any result. The library prints nothing itself.

use std::fmt::Display;
use std::sync::Arc;

type Receiver = dyn Fn(&str) + Send + Sync;

/// By default they go nowhere.
#[derive(Clone, Default)]
pub struct Notices(Option<Arc<Receiver>>);

impl Notices {
    pub fn to(receiver: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(receiver)))
    }

    pub fn tell(&self, text: impl Display) {
        if let Some(receiver) = &self.0 {
            receiver(&text.to_string());
        }
    }
}
