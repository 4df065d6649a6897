//! `toolcell:tool/suite`: several tools behind two functions.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::instance::Failure;
use super::program::export;
use super::{Capabilities, Cutoff, Finished, Outlook, Program, Turn, Unusable};
use crate::base::error::ErrorKind;
use crate::base::limits::Limit;
use crate::base::text::clip;

pub(super) const SUITE: &str = "toolcell:tool/suite@0.1.0";
/// A server starts in this time, perhaps twice, and may ask a host for its list.
const DESCRIBE_TIME: Duration = Duration::from_secs(30);
const MAX_DESCRIPTION_KIB: u64 = 8 << 10;

impl Program {
    pub fn is_suite(&self) -> bool {
        self.suite.is_some()
    }

    /// The result is JSON text, not yet checked.
    pub async fn describe_suite(self: &Arc<Self>, mut capabilities: Capabilities) -> Result<String, Unusable> {
        let describe = export(self.ready.component(), SUITE, "describe")
            .ok_or_else(|| Unusable::for_good("it does not export `describe`; build it against wit/tool.wit"))?;
        capabilities.limits.set(Limit::TimeoutSeconds, DESCRIBE_TIME.as_secs());
        capabilities.limits.set(Limit::ResultKib, MAX_DESCRIPTION_KIB);
        let stop = Cutoff { deadline: Instant::now() + DESCRIBE_TIME, cancel: CancellationToken::new() };
        let finished = self.run(capabilities, stop, None, move |instance| {
            Box::pin(async move {
                let started = instance.start().await?.0;
                let describe =
                    started.get_typed_func::<(), (Result<String, String>,)>(&mut instance.store, describe)?;
                Ok(describe.call_async(&mut instance.store, ()).await?.0)
            })
        });
        let failed = |cause: &str, outlook| Unusable {
            message: format!("it could not list its tools: {}", clip(cause, 2000)),
            outlook,
        };
        match finished.await.result {
            Ok(returned) => returned.map_err(|cause| failed(&cause, Outlook::Never)),
            Err(error) if error.kind == ErrorKind::Limit => Err(failed(error.cause(), Outlook::Perhaps)),
            Err(error) => Err(failed(error.cause(), Outlook::Never)),
        }
    }

    /// Like [`Self::call`], for the tool of a suite that calls itself `name`.
    pub async fn call_in_suite(
        self: &Arc<Self>,
        name: String,
        input: String,
        capabilities: Capabilities,
        stop: Cutoff,
        turn: Arc<Turn>,
    ) -> Finished<String> {
        let finished = self.run(capabilities, stop, Some(turn), |instance| {
            Box::pin(async move {
                let call = instance.program.suite.ok_or_else(|| wasmtime::format_err!("it exports no suite"))?;
                let started = instance.start().await?.0;
                let call = started
                    .get_typed_func::<(String, String), (Result<String, Failure>,)>(&mut instance.store, call)?;
                Ok(call.call_async(&mut instance.store, (name, input)).await?.0)
            })
        });
        finished.await.and_then(|returned| Ok(returned?))
    }
}
