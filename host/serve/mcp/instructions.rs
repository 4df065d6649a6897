//! What a model is told of the server as a whole.

use std::fmt::Write;
use std::time::Duration;

use crate::Project;

const OURS: &str = "These are the tools that the person chose for this project. Each call runs in a sandbox, \
    with only the files and hosts that the person allowed, and changes its files completely or not at all. The person \
    can review and undo each change, so prefer these tools where one fits. Give paths relative to the workspace's \
    root. If a call is refused, pass on the command that its result names, and leave it to the person: do not run it, \
    and do not reach the same files or hosts in another way.";

/// Enough to find the tools in the cache. A client asks only once, but must not be kept from starting.
const WAIT: Duration = Duration::from_millis(500);
/// They are in the model's context on every turn.
const MAX_BYTES: usize = 24 << 10;

/// Ours, and then those of each file that has any.
pub async fn instructions(project: &Project) -> String {
    let listing = match tokio::time::timeout(WAIT, project.list()).await {
        Ok(listing) => listing,
        Err(_) => project.list_ready().await,
    };
    let (mut text, mut told) = (String::from(OURS), Vec::new());
    for tool in listing.tools.iter().map(|listed| &listed.tool) {
        // The tools of one source are files of their own, and all have the same.
        let Some(own) = tool.instructions().filter(|own| !told.contains(own)) else { continue };
        told.push(own);
        let subject = match tool.name == tool.stem {
            true => format!("the tool {}", tool.name),
            false => format!("the tools whose names start with {}_", tool.stem),
        };
        if text.len() + own.len() <= MAX_BYTES {
            let _ = write!(text, "\n\nFrom the author of {subject}:\n> {}", own.replace('\n', "\n> "));
        }
    }
    text
}
