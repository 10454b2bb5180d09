//! The toolbox, served.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use deskhand_toolbox::{Code, EffectKind, Spec, Toolbox};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, RoleServer, ServerInitializeError};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use serde_json::Value;

/// Serves `toolbox` on standard input and output, until the client leaves or `stop` comes.
///
/// `notes` say why tools are missing. They reach the client as the server's instructions.
pub async fn serve_stdio(
    toolbox: Toolbox,
    notes: &[String],
    stop: impl Future<Output = ()>,
) -> Result<(), String> {
    let served = Served { toolbox, notes: notes.join("\n") };
    let session = async {
        match served.serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| error.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.to_string()),
        }
    };
    tokio::select! {
        ended = session => ended,
        () = stop => Ok(()),
    }
}

struct Served {
    toolbox: Toolbox,
    notes: String,
}

fn listing(spec: &Spec) -> Tool {
    let only_reads =
        spec.effects.iter().all(|effect| matches!(effect, EffectKind::Read | EffectKind::Look));
    Tool::new(spec.name.clone(), spec.description.clone(), spec.schema.clone())
        .with_annotations(ToolAnnotations::new().read_only(only_reads))
}

impl ServerHandler for Served {
    fn get_info(&self) -> ServerConfig {
        let mut config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(crate::implementation());
        config.instructions = Some(self.notes.clone()).filter(|notes| !notes.is_empty());
        config
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.toolbox.specs().map(listing).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (id, arguments) = (
            context.id.to_string(),
            Value::from(request.arguments.unwrap_or_default()).to_string(),
        );
        let call =
            context.ct.run_until_cancelled(self.toolbox.call(&id, &request.name, &arguments));
        let result = match call
            .await
            .ok_or_else(|| ErrorData::internal_error("The call was cancelled.", None))?
        {
            Ok(output) => {
                let images = output.images.into_iter().map(|image| {
                    ContentBlock::image(STANDARD.encode(image.bytes), image.media_type)
                });
                CallToolResult::success(
                    [ContentBlock::text(output.text)].into_iter().chain(images).collect(),
                )
            }
            Err(error) if error.code == Code::UnknownTool => {
                return Err(ErrorData::invalid_params(
                    format!("{} {}", error.message, self.notes).trim_end().to_owned(),
                    None,
                ));
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        };
        Ok(result.into())
    }
}
