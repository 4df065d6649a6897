//! `toolcell:tool/host`: config, progress, conversation memory and commands.

use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use wasmtime::component::Linker;

use super::state::InstanceState;
use crate::base::content::Progress;
use crate::base::text::one_line;

const MAX_MEMORY_BYTES: usize = 64 << 10;
const MAX_PROGRESS_MESSAGE_BYTES: usize = 200;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(25);

pub fn link(linker: &mut Linker<InstanceState>) -> wasmtime::Result<()> {
    let mut host = linker.instance("toolcell:tool/host@0.1.0")?;
    host.func_wrap("config", |mut store, (): ()| {
        Ok((store.data_mut().granted().and_then(|granted| granted.config.as_deref()).unwrap_or("{}").to_owned(),))
    })?;
    host.func_wrap("progress", |mut store, (done, total, message): (f64, Option<f64>, Option<String>)| {
        report(store.data_mut(), Progress { done, total: total.filter(|total| total.is_finite()), message });
        Ok(())
    })?;
    host.func_wrap("get-memory", |mut store, (): ()| {
        let state = store.data_mut();
        let memory = state.new_memory.clone().or_else(|| state.granted()?.memory.clone());
        Ok((memory.as_deref().unwrap_or("{}").to_owned(),))
    })?;
    host.func_wrap("set-memory", |mut store, (memory,): (String,)| {
        if memory.len() > MAX_MEMORY_BYTES || serde_json::from_str::<Map<String, Value>>(&memory).is_err() {
            return Ok((Err(format!("memory must be a JSON object of at most {} KiB", MAX_MEMORY_BYTES >> 10)),));
        }
        store.data_mut().new_memory = Some(memory.into());
        Ok((Ok(()),))
    })?;
    host.func_wrap("end-start-up", |mut store, (): ()| {
        if let Some(granted) = store.data_mut().granted() {
            granted.ledger.end_start_up();
        }
        Ok(())
    })?;
    host.func_wrap_async("run-command", |mut store, (request,): (String,)| {
        Box::new(async move {
            Ok((match store.data_mut().granted_unless_failed()?.and_then(|granted| granted.commands.as_mut()) {
                Some(commands) => commands.run(&request).await,
                None => Err("only a tool's handler can run commands".into()),
            },))
        })
    })
}

fn report(state: &mut InstanceState, mut progress: Progress) {
    let Some(sink) = state.granted().and_then(|granted| granted.progress.clone()) else { return };
    let (last_done, last_time) = state.last_progress.unzip();
    // Only the report that reaches the total is exempt from thinning, or a moving total would flood.
    let is_final = progress.total.is_some_and(|total| progress.done >= total) && !state.has_reported_the_end;
    let is_due = is_final || last_time.is_none_or(|time| time.elapsed() >= PROGRESS_INTERVAL);
    if is_due && progress.done.is_finite() && last_done.is_none_or(|last| progress.done > last) {
        state.has_reported_the_end |= is_final;
        state.last_progress = Some((progress.done, Instant::now()));
        progress.message = progress.message.map(|message| one_line(&message, MAX_PROGRESS_MESSAGE_BYTES));
        sink(progress);
    }
}
