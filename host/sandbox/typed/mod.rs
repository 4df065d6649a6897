//! Components with ordinary typed exports in place of our contract. Each function is a tool.

mod docs;
mod exports;
mod read;
mod schema;
mod shape;
mod write;

use std::sync::Arc;

use serde_json::Value;
use wasmtime::component::{ComponentExportIndex, Val};

pub use exports::{Export, Signature};

use super::instance::failure;
use super::{Capabilities, Cutoff, Finished, Program, Turn};
use crate::base::error::{CallError, ErrorKind};
use crate::base::limits::{Limit, Limits};
use crate::base::threads::off_thread;
use shape::Shape;

/// Converting a larger input could take long enough to hold up other calls.
const MAX_BYTES_READ_INLINE: usize = 16 << 10;

/// One exported function, ready to be called with JSON.
pub struct Function {
    index: ComponentExportIndex,
    /// A record with a field for each parameter.
    parameters: Shape,
    result: Option<Shape>,
}

impl Function {
    fn arguments(&self, input: &str, limits: &Limits) -> Result<Vec<Val>, CallError> {
        let input: Value = serde_json::from_str(input).map_err(|error| ErrorKind::InvalidInput.because(error))?;
        match read::from_json(&self.parameters, &input, limits.amount(Limit::MemoryMib)) {
            Ok(Val::Record(fields)) => Ok(fields.into_iter().map(|(_, value)| value).collect()),
            Ok(_) => unreachable!("a record's shape gives a record"),
            Err(read::Fault::TooLarge) => Err(limits.exceeded(Limit::MemoryMib, "the input takes too much memory")),
            Err(read::Fault::Misfit { path, expected }) => {
                Err(ErrorKind::InvalidInput.because(format!("`{}` must be {expected}", path.trim_start_matches('.'))))
            }
        }
    }
}

/// The outermost `result` is the call's own success or failure.
fn conclude(returned: Option<Val>, limits: &Limits) -> Result<String, CallError> {
    let json = |value: Option<&Val>| {
        write::to_json(value, limits.amount(Limit::ResultKib))
            .ok_or_else(|| limits.exceeded(Limit::ResultKib, "the tool's result is too large"))
    };
    let error = match &returned {
        Some(Val::Result(Ok(value))) => return json(value.as_deref()),
        Some(Val::Result(Err(error))) => error.as_deref(),
        value => return json(value.as_ref()),
    };
    let (code, detail) = match error {
        Some(Val::Enum(case)) => (case.as_str(), None),
        Some(Val::Variant(case, detail)) => (case.as_str(), detail.as_deref()),
        detail => ("error", detail),
    };
    Err(match detail {
        Some(Val::String(message)) => failure(code, message),
        Some(_) => failure(code, &json(detail)?),
        None => failure(code, &code.replace('-', " ")),
    })
}

impl Program {
    /// Like [`Self::call`], for one function of a typed component.
    pub async fn call_function(
        self: &Arc<Self>,
        function: &Arc<Function>,
        input: String,
        capabilities: Capabilities,
        stop: Cutoff,
        turn: Arc<Turn>,
    ) -> Finished<String> {
        let (limits, own, is_small) = (capabilities.limits, function.clone(), input.len() <= MAX_BYTES_READ_INLINE);
        let read = move || own.arguments(&input, &limits);
        let arguments = match if is_small { read() } else { off_thread(read).await } {
            Ok(arguments) => arguments,
            Err(error) => return Finished::without_running(error),
        };
        let (index, has_result) = (function.index, function.result.is_some());
        let finished = self.run(capabilities, stop, Some(turn), move |instance| {
            Box::pin(async move {
                let function = instance.start().await?.0.get_func(&mut instance.store, index);
                let function = function.ok_or_else(|| wasmtime::format_err!("its export is no function"))?;
                // wasmtime charges each value that it lifts to the store's host-call fuel.
                let mut returned = has_result.then_some(Val::Bool(false));
                function.call_async(&mut instance.store, &arguments, returned.as_mut_slice()).await?;
                Ok(conclude(returned, &limits))
            })
        });
        finished.await.and_then(|concluded| concluded)
    }
}

#[cfg(test)]
mod tests;
