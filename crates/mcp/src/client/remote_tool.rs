//! Adapts a server's tool to the toolbox's `DynTool`.

use std::sync::Arc;

use async_trait::async_trait;
use deskhand_toolbox::{Call, Code, Detail, DynTool, Output, Spec, ToolError, abridge, effect};
use rmcp::model::{CallToolRequestParams, ContentBlock};
use serde_json::Value;

use super::connection::ClientSession;
use super::{ListedTool, Server, content, schema};

pub(super) struct RemoteTool {
    pub server: Arc<Server>,
    pub listed: Arc<ListedTool>,
}

impl Server {
    /// Waits until the server is up, and returns its tool that it calls `name`.
    pub async fn tool(self: &Arc<Self>, name: &str) -> Result<Arc<dyn DynTool>, ToolError> {
        self.ensure_connected().await?;
        let tools = &self.catalogue().tools;
        let Some(listed) = tools.iter().find(|listed| listed.tool.name == name).cloned() else {
            let names = tools.iter().map(|listed| &*listed.tool.name).collect::<Vec<_>>();
            let (server, names) = (self.name(), abridge(&names.join(", "), 600));
            let message = format!("The MCP server {server} has no tool `{name}`. It has: {names}.");
            return Err(ToolError::new(Code::NotFound, message));
        };
        Ok(Arc::new(RemoteTool { server: self.clone(), listed }))
    }
}

#[async_trait]
impl DynTool for RemoteTool {
    fn spec(&self) -> Spec {
        self.listed.spec.clone()
    }

    fn summarise(&self, arguments: &Value) -> String {
        abridge(&arguments.to_string(), 200)
    }

    async fn invoke(&self, arguments: &Value, call: &Call<'_>) -> Result<Output, ToolError> {
        // The listed definition may be cached from an earlier run, and the gate must judge the current definition.
        self.server.ensure_connected().await?;
        let (catalogue, name) = (self.server.catalogue(), &self.listed.spec.name);
        let gone = || ToolError::new(Code::NotFound, format!("The server no longer has `{name}`."));
        let tool =
            &catalogue.tools.iter().find(|now| now.spec.name == *name).ok_or_else(gone)?.tool;
        let arguments =
            schema::checked(&tool.schema_as_json_value(), arguments).map_err(|faults| {
                ToolError::new(
                    Code::InvalidArgs,
                    format!("Wrong arguments for `{name}`: {faults}. Nothing was sent."),
                )
            })?;
        let permit = call
            .permit(effect::Remote {
                server: self.server.name().into(),
                tool: tool.name.to_string(),
                arguments,
                read_only: self.server.definition.only_reads(tool),
            })
            .await?;
        let arguments = permit.arguments.as_object().cloned().unwrap_or_default();
        let request = &CallToolRequestParams::new(permit.tool.clone()).with_arguments(arguments);
        let send = |session: Arc<ClientSession>| async move {
            session.service.call_tool(request.clone()).await
        };
        let result = self.server.request(call, send).await?;
        self.server.await_announced_tools().await;

        let output = output_of(result.content, result.structured_content.as_ref(), call);
        if result.is_error == Some(true) {
            return Err(ToolError::new(Code::ActionFailed, output.text));
        }
        let masked = |json: &Value| {
            let mut json = json.clone();
            call.toolbox().events().secrets().mask_json(&mut json);
            Arc::new(json)
        };
        call.report(Detail::Remote {
            server: permit.server.clone(),
            tool: permit.tool.clone(),
            read_only: permit.read_only,
            arguments: masked(&permit.arguments),
            data: result.structured_content.as_ref().map(masked),
        });
        Ok(Output { data: result.structured_content.map(Box::new), ..output })
    }
}

/// The result for a model. The structured `data` is appended, unless a block of text repeats it.
fn output_of(blocks: Vec<ContentBlock>, data: Option<&Value>, call: &Call<'_>) -> Output {
    let is_in_text = |data: &Value| {
        blocks.iter().filter_map(|block| block.as_text()).any(|block| repeats(&block.text, data))
    };
    let more = data.filter(|data| !is_in_text(data));
    let mut output = content::to_output(blocks, call);
    if let Some(data) = more {
        output.text = format!("{}\n{data}", output.text).trim_start().into();
    }
    if output.text.is_empty() {
        output.text = deskhand_toolbox::EMPTY_RESULT.into();
    }
    output
}

/// Whether `text` only repeats `data`. SDKs wrap a result that is not an object in an object with a single key.
fn repeats(text: &str, data: &Value) -> bool {
    let parsed = serde_json::from_str::<Value>(text).ok();
    let only = data
        .as_object()
        .filter(|fields| fields.len() == 1)
        .and_then(|fields| fields.values().next());
    [data].into_iter().chain(only).any(|value| value == text || Some(value) == parsed.as_ref())
}
