//! Serves the toolbox: as MCP over standard streams, or on loopback as MCP and as plain JSON.

mod bridge;
mod caller;
mod clients;

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use axum::extract::ConnectInfo;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
pub use bridge::as_json;
use caller::{CallUpdate, RunningCall};
pub use caller::{ElicitationAsker, relay_progress};
use clients::Clients;
use deskhand_net::Token;
use deskhand_toolbox::{Code, EffectKind, Output, Question, Spec, ToolError, Toolbox, lock};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ElicitRequest,
    ElicitRequestParams, ElicitationSchema, InputRequest, InputRequiredResult, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::{RequestContext, RoleServer, ServerInitializeError};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::sync::oneshot;

/// Serves a toolbox over MCP. For questions to reach the client, the toolbox's user must be [`ElicitationAsker`].
#[derive(Clone)]
pub struct ToolboxServer {
    toolbox: Toolbox,
    notes: Arc<str>,
    clients: Clients,
    /// Calls that are suspended while a client of the newest revision puts their question to its user. Each call is
    /// resumed, never run again.
    parked: Arc<Mutex<HashMap<String, ParkedCall>>>,
}

struct ParkedCall {
    running_call: RunningCall,
    question: Question,
    answer: oneshot::Sender<bool>,
}

const APPROVAL: &str = "approval";

impl ToolboxServer {
    /// `notes` reach the client as the server's instructions. They say why tools are missing.
    pub fn new(toolbox: Toolbox, notes: &[String]) -> Self {
        Self {
            toolbox,
            notes: notes.join("\n").into(),
            clients: Clients::default(),
            parked: Arc::default(),
        }
    }

    /// Serves on standard input and output, until the client leaves.
    pub async fn on_stdio(self) -> Result<(), String> {
        match self.serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| error.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Returns the routes for `/mcp` and for the JSON bridge.
    pub fn routes(self) -> axum::Router {
        bridge::routes(self.clone()).merge(mcp_route(self))
    }

    /// Identifies the HTTP client behind a request: by its session if it has one, or else by its name and process.
    async fn caller_of(&self, context: &RequestContext<RoleServer>) -> String {
        let request = context.extensions.get::<axum::http::request::Parts>();
        let peer = request.and_then(|request| request.extensions.get::<ConnectInfo<SocketAddr>>());
        match (request.and_then(|request| request.headers.get("mcp-session-id")), peer) {
            (Some(session), _) => format!("session {session:?}"),
            (None, Some(peer)) => {
                let name = context.client_info().map(|client| client.name);
                self.clients.identify(&format!("client {name:?}"), peer.0).await
            }
            (None, None) => String::new(),
        }
    }

    /// Starts or resumes the call for `request`. Also returns the call's question if that is still unanswered.
    fn start_or_resume(
        &self,
        request: CallToolRequestParams,
        id: String,
        caller: &str,
        can_ask: bool,
    ) -> Result<(RunningCall, Option<CallUpdate>), ErrorData> {
        let Some(state) = &request.request_state else {
            let arguments = Value::from(request.arguments.unwrap_or_default()).to_string();
            return Ok((
                RunningCall::start(
                    self.toolbox.clone().for_caller(caller),
                    id,
                    request.name.into(),
                    arguments,
                    can_ask,
                ),
                None,
            ));
        };
        let parked = lock(&self.parked).remove(state);
        let ParkedCall { running_call, question, answer } = parked.ok_or_else(|| {
            ErrorData::invalid_params(
                "No call waits under this requestState. Look before you call again.",
                None,
            )
        })?;
        Ok(match request.input_responses.as_ref().and_then(|responses| responses.get(APPROVAL)) {
            Some(response) => {
                let _ = answer.send(response["action"] == "accept");
                (running_call, None)
            }
            None => (running_call, Some(CallUpdate::Question(question, answer))),
        })
    }

    fn park(&self, parked: ParkedCall) -> Result<CallToolResponse, ErrorData> {
        let state =
            Token::random().map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let form = InputRequest::Elicitation(ElicitRequest::new(form(&parked.question)));
        let mut all = lock(&self.parked);
        all.retain(|_, parked| !parked.running_call.is_stale());
        all.insert(state.expose().into(), parked);
        Ok(InputRequiredResult::new(
            Some([(APPROVAL.into(), form)].into()),
            Some(state.expose().into()),
        )
        .into())
    }

    fn reply(&self, result: Result<Output, ToolError>) -> Result<CallToolResult, ErrorData> {
        match result {
            Ok(Output { text, images, data }) => {
                let images = images.into_iter().map(|image| {
                    ContentBlock::image(STANDARD.encode(image.bytes), image.media_type)
                });
                let text = data.as_ref().map_or(text, |data| data.to_string());
                let mut result = CallToolResult::success(
                    [ContentBlock::text(text)].into_iter().chain(images).collect(),
                );
                result.structured_content = data.map(|data| *data);
                Ok(result)
            }
            Err(ToolError { data: Some(data), .. }) => Ok(CallToolResult::structured_error(*data)),
            Err(ToolError { code: Code::UnknownTool, message, .. }) => {
                Err(ErrorData::invalid_params(
                    format!("{message} {}", self.notes).trim_end().to_owned(),
                    None,
                ))
            }
            Err(error) => Ok(CallToolResult::error(vec![ContentBlock::text(error.to_string())])),
        }
    }
}

/// Serves `handler` at `/mcp` over Streamable HTTP, with no authentication. Put the route behind a
/// [`deskhand_net::LoopbackServer`].
pub fn mcp_route(handler: impl ServerHandler + Clone) -> axum::Router {
    let sessions = Arc::new(LocalSessionManager::default());
    let config = StreamableHttpServerConfig::default();
    let service = StreamableHttpService::new(move || Ok(handler.clone()), sessions, config);
    axum::Router::new().route_service("/mcp", service)
}

fn listing(spec: Spec) -> Tool {
    let only_reads =
        spec.effects.iter().all(|effect| matches!(effect, EffectKind::Read | EffectKind::Look));
    Tool::new(spec.name, spec.description, spec.schema)
        .with_annotations(ToolAnnotations::new().read_only(only_reads))
}

/// Builds a form with no fields. Accepting the form means yes.
fn form(question: &Question) -> ElicitRequestParams {
    ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: format!("{}\n{}", question.title, question.detail).trim_end().into(),
        requested_schema: ElicitationSchema::new(Default::default()),
    }
}

impl ServerHandler for ToolboxServer {
    fn get_info(&self) -> ServerConfig {
        let mut config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(crate::implementation());
        config.instructions = Some(self.notes.to_string()).filter(|notes| !notes.is_empty());
        config
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.toolbox.specs().into_iter().map(listing).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let can_ask = context
            .client_capabilities()
            .and_then(|all| all.elicitation)
            .is_some_and(|asks| asks.supports_form());
        let is_legacy = context.protocol_version().is_none_or(|revision| revision.has_initialize());
        let (mut running_call, mut unanswered) = self.start_or_resume(
            request,
            context.id.to_string(),
            &self.caller_of(&context).await,
            can_ask,
        )?;
        let attend = async {
            let mut reported = 0.0;
            loop {
                let update = match unanswered.take() {
                    Some(update) => update,
                    None => running_call.next().await,
                };
                match update {
                    CallUpdate::Done(result) => return self.reply(result).map(Into::into),
                    CallUpdate::Progress(message) => {
                        let Some(token) = context.meta.get_progress_token() else { continue };
                        reported += 1.0;
                        let progress =
                            ProgressNotificationParam::new(token, reported).with_message(message);
                        let _ = context.peer.notify_progress(progress).await;
                    }
                    CallUpdate::Question(question, mut answer) if is_legacy => tokio::select! {
                        asked = context.peer.create_elicitation(form(&question)) => {
                            let _ = answer.send(asked.is_ok_and(|given| given.action == rmcp::model::ElicitationAction::Accept));
                        }
                        () = answer.closed() => {}
                    },
                    CallUpdate::Question(question, answer) => {
                        return self.park(ParkedCall { running_call, question, answer });
                    }
                }
            }
        };
        let attended = context.ct.run_until_cancelled(attend).await;
        attended.unwrap_or_else(|| Err(ErrorData::internal_error("The call was cancelled.", None)))
    }
}
