//! Cards, which show a result to people, as MCP Apps resources. `console/` builds `result.html`.

use rmcp::model::{CallToolResult, ExtensionCapabilities, MetaObject, ReadResourceResult, Resource, ResourceContents};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::{Map, json};

use crate::base::text::{clip, one_line};
use crate::base::threads::off_thread;
use crate::{ListedTool, Project, Tool};

/// For the tools that have no card of their own, or none that is approved.
pub const BUILT_IN: &str = include_str!("result.html");

const EXTENSION: &str = "io.modelcontextprotocol/ui";
const MIME_TYPE: &str = "text/html;profile=mcp-app";
const BUILT_IN_URI: &str = "ui://toolcell/result.html";
const OWN_URI_START: &str = "ui://toolcell/tools/";
const MAX_DIFF_BYTES: usize = 256 << 10;

pub fn extension() -> ExtensionCapabilities {
    [(EXTENSION.into(), Map::from_iter([("mimeTypes".into(), json!([MIME_TYPE]))]))].into()
}

/// Whether the client declares MCP Apps. Every call asks, so nothing is decoded or copied.
pub fn are_shown(context: &RequestContext<RoleServer>) -> bool {
    match context.meta.get("io.modelcontextprotocol/clientCapabilities") {
        Some(capabilities) => capabilities["extensions"].get(EXTENSION).is_some(),
        None => context.peer.peer_info().is_some_and(|client| {
            client.capabilities.extensions.as_ref().is_some_and(|extensions| extensions.contains_key(EXTENSION))
        }),
    }
}

/// It names the bytes, because clients cache a card by its address.
fn own_uri(tool: &Tool) -> String {
    format!("{OWN_URI_START}{}/{}.html", tool.name, tool.digest.file_name())
}

pub fn uri(listed: &ListedTool) -> String {
    if listed.approved_card().is_some() { own_uri(&listed.tool) } else { BUILT_IN_URI.into() }
}

fn no_outside_domains() -> MetaObject {
    let csp = json!({ "connectDomains": [], "resourceDomains": [], "frameDomains": [], "baseUriDomains": [] });
    Map::from_iter([("ui".into(), json!({ "csp": csp, "prefersBorder": true }))]).into()
}

pub async fn list(project: &Project) -> Vec<Resource> {
    let listing = project.list_ready().await;
    let own = listing.tools.iter().filter(|listed| listed.approved_card().is_some()).map(|listed| &listed.tool);
    [Resource::new(BUILT_IN_URI, "result").with_description("Shows any tool's result.")]
        .into_iter()
        .chain(own.map(|tool| Resource::new(own_uri(tool), &tool.name).with_description("Shows this tool's result.")))
        .map(|resource| resource.with_mime_type(MIME_TYPE).with_meta(no_outside_domains()))
        .collect()
}

pub async fn read(project: &Project, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let html = match uri.strip_prefix(OWN_URI_START).and_then(|rest| rest.split_once('/')) {
        Some((name, _)) => {
            let listed = project.inspect(name).await.ok().filter(|listed| own_uri(&listed.tool) == uri);
            listed.and_then(|listed| listed.approved_card().map(String::from))
        }
        None => (uri == BUILT_IN_URI).then(|| BUILT_IN.into()),
    };
    let html = html.ok_or_else(|| {
        let message = format!("there is no card at {}; list the tools again", one_line(uri, 200));
        ErrorData::resource_not_found(message, Some(json!({ "uri": uri })))
    })?;
    let contents = ResourceContents::text(html, uri).with_mime_type(MIME_TYPE).with_meta(no_outside_domains());
    Ok(ReadResourceResult::new(vec![contents]))
}

/// It goes in `_meta`, which the card reads and the model does not.
pub fn add_diff(result: &mut CallToolResult, diff: &str) {
    result.meta.get_or_insert_default().insert("toolcell/diff".into(), clip(diff, MAX_DIFF_BYTES).into());
}

/// Adds the diff of a call that changed files.
pub async fn add_committed_diff(project: &Project, result: &mut CallToolResult) {
    let Some(id) = result.meta.as_ref().and_then(|meta| meta.get("toolcell/id")?.as_str()).map(String::from) else {
        return;
    };
    let project = project.clone();
    // The call stands, whether or not its card can show this.
    if let Ok(diff) = off_thread(move || project.scrubbed_diff(&id)).await {
        add_diff(result, &diff);
    }
}
