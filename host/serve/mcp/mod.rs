//! MCP, in both eras: with a handshake (to 2025-11-25) and without (from 2026-07-28).

mod asking;
mod calling;
mod instructions;
pub mod null_arguments;
mod shapes;
mod tool_list;

use std::sync::Arc;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, DiscoverResult, Implementation, InitializeRequestParams, InitializeResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams,
    ReadResourceResponse, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::cards;
use crate::{Asking, Project, Result};
use asking::OpenQuestions;
use instructions::instructions;
pub(super) use shapes::result;
use tool_list::ToolList;

/// One client's view of a project.
pub struct Server {
    shared: Arc<Shared>,
    /// The conversation of a call that names none.
    conversation: Option<Arc<str>>,
    /// Ends with the session.
    notifier: Mutex<Option<AbortOnDropHandle<()>>>,
}

struct Shared {
    project: Project,
    tools: ToolList,
    questions: OpenQuestions,
    calls: TaskTracker,
    /// The most that a client with elicitation is trusted to answer.
    asking: Asking,
    /// Ends the requests that would otherwise last for good.
    closing: CancellationToken,
}

impl Server {
    pub fn new(project: Project, asking: Asking, closing: CancellationToken) -> Result<Self> {
        let shared = Shared {
            tools: ToolList::follow(&project)?,
            questions: OpenQuestions::default(),
            calls: TaskTracker::new(),
            project,
            asking,
            closing,
        };
        Ok(Self { shared: Arc::new(shared), conversation: None, notifier: Mutex::default() })
    }

    /// Cheap, since HTTP makes one for each request without a session.
    pub fn for_another_client(&self) -> Self {
        Self { shared: self.shared.clone(), conversation: None, notifier: Mutex::default() }
    }

    pub fn calls(&self) -> &TaskTracker {
        &self.shared.calls
    }

    /// Makes this server's calls one conversation, unless they name their own.
    pub fn with_own_conversation(self) -> Self {
        Self { conversation: Some(crate::base::digest::random_hex::<16>().into()), ..self }
    }
}

fn implementation() -> Implementation {
    Implementation::new("toolcell", env!("CARGO_PKG_VERSION"))
}

fn is_modern(context: &RequestContext<RoleServer>) -> bool {
    context.meta.protocol_version().is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        ServerConfig::new(capabilities.enable_resources().enable_extensions_with(cards::extension()).build())
            .with_server_info(implementation())
    }

    async fn initialize(
        &self,
        request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        let result = self.negotiate_initialize(&request)?;
        context.peer.set_peer_info(request);
        Ok(result.with_instructions(Box::pin(instructions(&self.shared.project)).await))
    }

    async fn discover(&self, _: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        let info = self.get_info().with_instructions(Box::pin(instructions(&self.shared.project)).await);
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if request.is_some_and(|request| request.cursor.is_some()) {
            return Err(ErrorData::invalid_params("the list has one page; send no cursor", None));
        }
        Ok(ListToolsResult::with_all_items(Box::pin(self.shared.tools.current(cards::are_shown(&context))).await))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(Box::pin(cards::list(&self.shared.project)).await))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        Box::pin(cards::read(&self.shared.project, &request.uri)).await.map(Into::into)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let _under_way = self.shared.calls.token();
        let shows_cards = cards::are_shown(&context);
        let mut response = self.call(request, context).await;
        if shows_cards && let Ok(CallToolResponse::Complete(result)) = &mut response {
            Box::pin(cards::add_committed_diff(&self.shared.project, result)).await;
        }
        response
    }

    /// Clients with a handshake are told of changes unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = self.shared.tools.changes();
        let forward = async move {
            while changes.changed().await.is_ok() && context.peer.notify_tool_list_changed().await.is_ok() {}
        };
        *self.notifier.lock() = Some(AbortOnDropHandle::new(tokio::spawn(forward)));
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.shared.tools.changes();
        let is_wanted = context.accepted().tools_list_changed == Some(true);
        let forward = async {
            while changes.changed().await.is_ok()
                && (!is_wanted || context.sink().notify_tool_list_changed().await.is_ok())
            {}
        };
        tokio::select! {
            () = Box::pin(forward) => {}
            () = context.cancelled() => {}
            () = self.shared.closing.cancelled() => {}
        }
        Ok(())
    }
}
