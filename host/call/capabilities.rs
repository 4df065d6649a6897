//! All that one attempt at a call may reach.

use std::sync::Arc;

use super::admit::Admitted;
use super::received::Received;
use crate::base::content::Progress;
use crate::base::error::{CallError, ErrorKind};
use crate::base::ledger::{Announce, Sent};
use crate::base::threads::off_thread;
use crate::command::Commands;
use crate::history::Entry;
use crate::network::{Masks, Outbound};
use crate::sandbox::{Capabilities, ProgressSink, Views};
use crate::workspace::{Lookout, Transaction, View};

const CONTEXT_VARIABLE: &str = "TOOLCELL_CONTEXT";

/// `store` is the transaction on the tool's store, if it has one.
pub(super) async fn capabilities(
    admitted: &Admitted,
    transaction: &Transaction,
    store: Option<&Transaction>,
) -> Result<Capabilities, CallError> {
    let Admitted { received, prepared, seat, .. } = admitted;
    let Received { project, call, report, .. } = received;
    let (parts, permit, ledger) = (&project.0, &prepared.permit, &report.ledger);
    let grants = &permit.grants;
    if (grants.has_files() || !grants.run.is_empty()) && parts.workspace.journal.is_pending() {
        let (workspace, cancel) = (parts.workspace.clone(), call.cancel.clone());
        let recovery = off_thread(move || workspace.journal.recover_unless(&|| cancel.is_cancelled()));
        received.unless_cancelled(recovery).await?.map_err(|error| ErrorKind::Conflict.because(error))?;
    }
    if !grants.net.is_empty() || !grants.run.is_empty() {
        ledger.announce_to(history_announcer(received));
    }
    let rules = parts.workspace.rules_without_blocking(permit, &prepared.snapshot).await;
    let lookout = report.masks.clone().map(|masks| masks as Arc<dyn Lookout>);
    let store = store.zip(admitted.store_turn.as_ref()).map(|(transaction, turn)| {
        let rules = turn.store.open_rules(permit.limits);
        View::new(transaction, &prepared.tool.name, rules, ledger.clone(), lookout.clone())
    });
    let live = project.live_permit(prepared);
    let outbound = Outbound::new(parts.network.clone(), permit.clone(), live.clone(), ledger.clone(), call.dry_run);
    Ok(Capabilities {
        limits: permit.limits,
        environment: match &call.context {
            Some(context) => {
                let others = prepared.environment.iter().filter(|(name, _)| name != CONTEXT_VARIABLE).cloned();
                others.chain([(CONTEXT_VARIABLE.into(), context.clone())]).collect()
            }
            None => prepared.environment.clone(),
        },
        config: Some(prepared.config.clone()),
        memory: call.memory.clone().or_else(|| seat.as_ref()?.memory.clone()),
        progress: masked_progress(received),
        views: Views {
            workspace: Some(View::new(transaction, &prepared.tool.name, rules, ledger.clone(), lookout)),
            store,
        },
        kept: None,
        outbound: Some(Arc::new(outbound)),
        commands: Some(Commands {
            workspace: parts.workspace.clone(),
            network: parts.network.clone(),
            helper: parts.helper.clone(),
            permit: permit.clone(),
            live,
            ledger: ledger.clone(),
            dry_run: call.dry_run,
            started: 0,
        }),
        ledger: ledger.clone(),
    })
}

fn masked_progress(received: &Received) -> Option<ProgressSink> {
    let (report, masks) = (received.call.progress.clone()?, received.report.masks.clone());
    Some(Arc::new(move |mut progress: Progress| {
        if let (Some(masks), Some(message)) = (&masks, &mut progress.message) {
            masks.text(message);
        }
        report(progress);
    }))
}

/// Puts the call into the history before it acts, so that it is there even if toolcell is killed.
fn history_announcer(received: &Received) -> Announce {
    let (project, entry) = (received.project.clone(), received.first_entry());
    let (row, masks) = (received.report.row.clone(), received.report.masks.clone());
    Arc::new(move |mut sent: Vec<Sent>| {
        if let Some(masks) = &masks {
            for text in sent.iter_mut().flat_map(Sent::texts_mut) {
                masks.text(text);
            }
        }
        project.0.history.record_now(Entry { sent, ..entry.clone() }, row.clone());
    })
}

impl Lookout for Masks {
    fn margin(&self) -> usize {
        self.longest_secret()
    }

    fn saw(&self, bytes: &[u8]) {
        Self::saw(self, bytes);
    }
}
