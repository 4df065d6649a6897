//! Call rules and memory, for each conversation.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::digest::Digest;
use crate::base::error::{CallError, ErrorKind};
use crate::base::ledger::Ledger;
use crate::base::text::join;
use crate::catalog::Tool;

/// Editors keep one connection across many chats, so a pause this long starts a new conversation.
pub(super) const IDLE_EXPIRY: Duration = Duration::from_secs(30 * 60);
const MAX_CONVERSATIONS: usize = 10_000;
const SWEEP_EVERY: usize = 64;
const MAX_INPUTS_REMEMBERED: usize = 10_000;

#[derive(Default)]
pub(super) struct Conversations(Mutex<HashMap<Arc<str>, LastUsed>>);

type LastUsed = (Instant, Arc<Conversation>);

#[derive(Default)]
pub(super) struct Conversation(pub Mutex<Past>);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Past {
    tools: HashMap<String, Runs>,
    memories: HashMap<String, Memory>,
}

#[derive(Default, Serialize, Deserialize)]
struct Runs {
    has_succeeded: bool,
    /// Of the calls done or under way, kept only for a tool with a rule about running again.
    inputs: Vec<Digest>,
}

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    json: Option<Arc<str>>,
    /// A call is about to replace it.
    #[serde(skip)]
    is_claimed: bool,
}

impl Conversations {
    pub fn get(&self, id: &Arc<str>) -> Arc<Conversation> {
        self.get_at(id, Instant::now())
    }

    fn get_at(&self, id: &Arc<str>, now: Instant) -> Arc<Conversation> {
        let mut all = self.0.lock();
        if let Some((last_used, conversation)) = all.get_mut(id).filter(|(last_used, _)| now - *last_used < IDLE_EXPIRY)
        {
            *last_used = now;
            return conversation.clone();
        }
        if all.len().is_multiple_of(SWEEP_EVERY) {
            all.retain(|_, (last_used, _)| now - *last_used < IDLE_EXPIRY);
        }
        if all.len() >= MAX_CONVERSATIONS {
            let mut times: Vec<Instant> = all.values().map(|(last_used, _)| *last_used).collect();
            let (_, cutoff, _) = times.select_nth_unstable(MAX_CONVERSATIONS / 4);
            all.retain(|_, (last_used, _)| last_used > cutoff);
        }
        all.entry(id.clone()).insert_entry((now, Arc::default())).get().1.clone()
    }
}

/// A call's place in its conversation. Unless the call succeeded or acted on the world, it leaves no trace.
pub(super) struct Seat {
    conversation: Arc<Conversation>,
    tool: Arc<Tool>,
    input: Option<Digest>,
    /// Whose memory the tool shares.
    family: String,
    /// The memory as the call found it.
    pub memory: Option<Arc<str>>,
    has_claimed: bool,
    ledger: Arc<Ledger>,
}

pub(super) fn has_call_rules(tool: &Tool) -> bool {
    !tool.definition.manifest.prerequisites.is_empty() || limits_reruns(tool)
}

fn limits_reruns(tool: &Tool) -> bool {
    !(tool.definition.manifest.rerun && tool.definition.manifest.rerun_with_different_parameters)
}

impl Conversation {
    /// Applies the tool's call rules. The call counts at once, so that two in parallel cannot both be first.
    pub fn enter(
        self: Arc<Self>,
        tool: &Arc<Tool>,
        family: String,
        input: &Value,
        ledger: Arc<Ledger>,
    ) -> Result<Seat, CallError> {
        let (name, manifest) = (&tool.name, &tool.definition.manifest);
        let refuse = |message: String| Err(ErrorKind::Denied.because(message));
        let mut past = self.0.lock();
        let missing: Vec<_> = manifest
            .prerequisites
            .iter()
            .filter(|needed| !past.tools.get(*needed).is_some_and(|runs| runs.has_succeeded))
            .collect();
        if !missing.is_empty() {
            return refuse(format!(
                "{name} may run only after {} has succeeded in this conversation; call that first",
                join(missing, " and ")
            ));
        }
        let input = limits_reruns(tool).then(|| {
            let mut canonical = input.clone();
            canonical.sort_all_objects();
            Digest::of(canonical.to_string())
        });
        if let Some(input) = input {
            let earlier = &mut past.tools.entry(name.clone()).or_default().inputs;
            if !manifest.rerun && earlier.contains(&input) {
                return refuse(format!(
                    "{name} has already run with this input in this conversation, and may not again; use that result"
                ));
            }
            if !manifest.rerun_with_different_parameters && earlier.iter().any(|other| *other != input) {
                return refuse(format!(
                    "{name} has already run in this conversation, and may not again with another input"
                ));
            }
            if earlier.len() >= MAX_INPUTS_REMEMBERED {
                return refuse(format!(
                    "{name} has run {MAX_INPUTS_REMEMBERED} times in this conversation; start a new one"
                ));
            }
            earlier.push(input);
        }
        let memory = past.memories.get(&family).and_then(|memory| memory.json.clone());
        drop(past);
        Ok(Seat { conversation: self, tool: tool.clone(), input, family, memory, has_claimed: false, ledger })
    }
}

impl Seat {
    /// Reserves the right to replace the memory. False if another call has replaced it, or is about to.
    pub fn claim_memory(&mut self) -> bool {
        let mut past = self.conversation.0.lock();
        let memory = past.memories.entry(self.family.clone()).or_default();
        self.has_claimed = !memory.is_claimed && memory.json == self.memory;
        memory.is_claimed |= self.has_claimed;
        self.has_claimed
    }

    /// Readies it for another attempt, which finds the memory as it is now.
    pub fn start_over(&mut self) {
        if let Some(memory) = self.conversation.0.lock().memories.get_mut(&self.family) {
            if std::mem::take(&mut self.has_claimed) {
                memory.is_claimed = false;
            }
            self.memory = memory.json.clone();
        }
    }

    pub fn succeed(mut self, memory: Option<Arc<str>>) {
        let mut past = self.conversation.0.lock();
        past.tools.entry(self.tool.name.clone()).or_default().has_succeeded = true;
        if memory.is_some() {
            past.memories.entry(self.family.clone()).or_default().json = memory;
        }
        self.input = None;
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.start_over();
        let Some(input) = self.input.filter(|_| !self.ledger.has_acted()) else { return };
        if let Some(Runs { inputs, .. }) = self.conversation.0.lock().tools.get_mut(&self.tool.name)
            && let Some(position) = inputs.iter().position(|earlier| *earlier == input)
        {
            inputs.swap_remove(position);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conversation_lasts_while_it_is_used_and_no_longer() {
        let (all, id, start) = (Conversations::default(), Arc::from("chat"), Instant::now());
        let first = all.get_at(&id, start);
        assert!(Arc::ptr_eq(&first, &all.get_at(&id, start + IDLE_EXPIRY * 2 / 3)));
        assert!(Arc::ptr_eq(&first, &all.get_at(&id, start + IDLE_EXPIRY * 4 / 3)));
        assert!(!Arc::ptr_eq(&first, &all.get_at(&id, start + IDLE_EXPIRY * 3)));
    }
}
