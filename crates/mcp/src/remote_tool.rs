//! A server's tool, as one of ours.

use std::sync::Arc;

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use deskhand_toolbox::{
    Call, Code, DynTool, EffectKind, Image, Output, Spec, ToolError, abridge, effect,
};
use rmcp::ServiceError;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock, ResourceContents, Tool};
use serde_json::Value;

use crate::client::Link;
use crate::schema;

/// What every model service takes. One picture that it rejects would fail each later request.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MAX_IMAGE_BYTES: usize = 3_500_000;

pub(crate) struct RemoteTool {
    pub link: Arc<Link>,
    pub tool: Tool,
}

#[async_trait]
impl DynTool for RemoteTool {
    fn spec(&self) -> Spec {
        Spec {
            name: schema::portable_name(&self.link.name, &self.tool.name),
            description: self.tool.description.as_deref().unwrap_or_default().into(),
            schema: schema::portable_schema(&self.tool.input_schema),
            effects: &[EffectKind::Remote],
        }
    }

    fn summarise(&self, arguments: &Value) -> String {
        abridge(&arguments.to_string(), 200)
    }

    async fn invoke(&self, arguments: &Value, call: &Call<'_>) -> Result<Output, ToolError> {
        let permit = call
            .permit(effect::Remote {
                server: self.link.name.clone(),
                tool: self.tool.name.to_string(),
                arguments: arguments.clone(),
                read_only: self.tool.annotations.as_ref().and_then(|hints| hints.read_only_hint)
                    == Some(true),
            })
            .await?;
        let arguments = permit.arguments.as_object().cloned().unwrap_or_default();
        let request = CallToolRequestParams::new(permit.tool.clone()).with_arguments(arguments);
        let result = self.link.service.call_tool(request).await.map_err(|error| {
            let server = &self.link.name;
            ToolError::new(
                Code::ActionFailed,
                match error {
                    ServiceError::McpError(error) => {
                        format!("The server {server} refused the call: {}", error.message)
                    }
                    error => format!(
                        "The server {server} failed ({error}), and the call may have run{}",
                        self.link.stderr.quoted()
                    ),
                },
            )
        })?;
        let is_error = result.is_error == Some(true);
        let output = to_output(result);
        if is_error { Err(ToolError::new(Code::ActionFailed, output.text)) } else { Ok(output) }
    }
}

fn to_output(result: CallToolResult) -> Output {
    let mut images = Vec::new();
    let mut parts = Vec::new();
    for block in result.content {
        parts.push(match block {
            ContentBlock::Text(text) => text.text,
            ContentBlock::Image(image) => match STANDARD.decode(&image.data) {
                Ok(bytes) if bytes.len() <= MAX_IMAGE_BYTES && IMAGE_TYPES.contains(&image.mime_type.as_str()) => {
                    images.push(Image { media_type: image.mime_type, bytes });
                    "[A picture.]".into()
                }
                _ => format!("[A picture ({}) that is damaged, too large or of a kind that models do not take.]", image.mime_type),
            },
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { text, .. } => text,
                _ => "[A binary resource, left out.]".into(),
            },
            ContentBlock::ResourceLink(link) => format!("[{}: {}]", link.name, link.uri),
            _ => "[Content that is neither text nor a picture, left out.]".into(),
        });
    }
    if parts.is_empty() {
        parts.push(
            result
                .structured_content
                .map_or("[The result is empty.]".into(), |value| value.to_string()),
        );
    }
    Output { text: parts.join("\n"), images }
}
