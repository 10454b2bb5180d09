//! The server that the official conformance suite examines. `scripts/conformance` runs it.
//!
//! The loopback server, the transport, the handshake and every tool that a toolbox can express are Deskhand's own. The
//! suite also needs features that Deskhand never serves, such as resources, prompts and sampling. Those are written
//! here as plain JSON, and test only that `rmcp` carries them.

#![expect(deprecated, reason = "the suite still examines logging and sampling")]

use std::time::Duration;

use async_trait::async_trait;
use base64::prelude::*;
use deskhand_mcp::server::{ElicitationAsker, ToolboxServer, mcp_route, relay_progress};
use deskhand_net::{LoopbackServer, Token};
use deskhand_toolbox::{
    Call, Code, DynTool, Events, Gate, Image, Output, Rules, Spec, ToolError, ToolKind, Toolbox,
    User, Workspace,
};
use rmcp::model::*;
use rmcp::service::{RequestContext, RoleServer};
use rmcp::{ErrorData, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const OWN_TOOLS: [&str; 5] = [
    "test_simple_text",
    "test_image_content",
    "test_error_handling",
    "test_tool_with_progress",
    "test_logging_tool",
];
const OTHER_TOOLS: [&str; 18] = [
    "test_audio_content",
    "test_embedded_resource",
    "test_multiple_content_types",
    "test_tool_with_logging",
    "test_sampling",
    "test_elicitation",
    "test_elicitation_sep1034_defaults",
    "test_elicitation_sep1330_enums",
    "test_missing_capability",
    "test_streaming_elicitation",
    "test_input_required_result_elicitation",
    "test_input_required_result_sampling",
    "test_input_required_result_list_roots",
    "test_input_required_result_request_state",
    "test_input_required_result_multiple_inputs",
    "test_input_required_result_multi_round",
    "test_input_required_result_tampered_state",
    "test_input_required_result_capabilities",
];
const PROMPTS: [&str; 5] = [
    "test_simple_prompt",
    "test_prompt_with_arguments",
    "test_prompt_with_embedded_resource",
    "test_prompt_with_image",
    "test_input_required_result_prompt",
];

type Context = RequestContext<RoleServer>;
type Answer<T> = Result<T, ErrorData>;

fn png() -> Vec<u8> {
    deskhand_vision::to_png(&deskhand_vision::RgbImage::new(1, 1)).unwrap_or_default()
}

struct FixtureTool(&'static str);

#[async_trait]
impl DynTool for FixtureTool {
    fn spec(&self) -> Spec {
        let schema = serde_json::Map::from_iter([("type".into(), "object".into())]).into();
        Spec {
            name: self.0.into(),
            description: "A fixture.".into(),
            schema,
            kind: ToolKind::Other,
            effects: &[],
        }
    }

    fn summarise(&self, _: &Value) -> String {
        String::new()
    }

    async fn invoke(&self, _: &Value, call: &Call<'_>) -> Result<Output, ToolError> {
        match self.0 {
            "test_error_handling" => {
                return Err(ToolError::new(Code::ActionFailed, "It fails on purpose."));
            }
            "test_image_content" => {
                return Ok(Output::new(
                    "A dot.".into(),
                    [Image { media_type: "image/png".into(), bytes: png() }],
                ));
            }
            "test_tool_with_progress" => ["begun", "half way", "done"]
                .into_iter()
                .for_each(|words| call.progress(words.into())),
            _ => {}
        }
        Ok("It ran.".to_owned().into())
    }
}

fn typed<T: DeserializeOwned>(json: Value) -> Answer<T> {
    serde_json::from_value(json).map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

fn text(words: impl Into<String>) -> Value {
    json!({"type": "text", "text": words.into()})
}

fn picture() -> Value {
    json!({"type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(png())})
}

fn embedded(uri: &Value) -> Value {
    json!({"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "Embedded."}})
}

fn form(properties: Value) -> Value {
    json!({"method": "elicitation/create", "params": {"message": "Fill this in.", "requestedSchema": {"type": "object", "properties": properties}}})
}

fn sampling() -> Value {
    json!({"method": "sampling/createMessage", "params": {"messages": [{"role": "user", "content": text("Say something.")}], "maxTokens": 100}})
}

/// Returns the request that `tool` sends to the client during a call, in the older protocol revisions.
fn question(tool: &str) -> Option<Value> {
    let titled = json!([{"const": "value1", "title": "One"}, {"const": "value2", "title": "Two"}]);
    Some(match tool {
        "test_sampling" => sampling(),
        "test_elicitation" => {
            form(json!({"username": {"type": "string"}, "email": {"type": "string"}}))
        }
        "test_elicitation_sep1034_defaults" => form(json!({
            "name": {"type": "string", "default": "John Doe"},
            "age": {"type": "integer", "default": 30},
            "score": {"type": "number", "default": 95.5},
            "status": {"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
            "verified": {"type": "boolean", "default": true},
        })),
        "test_elicitation_sep1330_enums" => form(json!({
            "untitledSingle": {"type": "string", "enum": ["option1", "option2"]},
            "titledSingle": {"type": "string", "oneOf": titled},
            "legacyEnum": {"type": "string", "enum": ["opt1", "opt2"], "enumNames": ["One", "Two"]},
            "untitledMulti": {"type": "array", "items": {"type": "string", "enum": ["option1", "option2"]}},
            "titledMulti": {"type": "array", "items": {"anyOf": titled}},
        })),
        _ => return None,
    })
}

/// Returns the rounds of input that `tool` asks for between calls, in the newest protocol revision.
fn rounds(tool: &str, client: &ClientCapabilities) -> Vec<Value> {
    let name = form(json!({"name": {"type": "string"}}));
    let roots = json!({"method": "roots/list", "params": {}});
    match tool.trim_start_matches("test_input_required_result_") {
        "elicitation" | "test_streaming_elicitation" => vec![json!({"user_name": name})],
        "sampling" => vec![json!({"capital_question": sampling()})],
        "list_roots" => vec![json!({"client_roots": roots})],
        "request_state" | "tampered_state" => {
            vec![json!({"confirm": form(json!({"ok": {"type": "boolean"}}))})]
        }
        "multiple_inputs" => {
            vec![json!({"user_name": name, "greeting": sampling(), "client_roots": roots})]
        }
        "multi_round" => vec![
            json!({"step1": name}),
            json!({"step2": form(json!({"color": {"type": "string"}}))}),
        ],
        "capabilities" if client.sampling.is_some() => vec![json!({"greeting": sampling()})],
        "prompt" => vec![json!({"user_context": form(json!({"context": {"type": "string"}}))})],
        _ => Vec::new(),
    }
}

fn next_round(
    rounds: &[Value],
    state: Option<&str>,
    given: Option<&InputResponses>,
) -> Answer<Option<InputRequiredResult>> {
    let mut round = state
        .map_or(Ok(0), str::parse::<usize>)
        .map_err(|_| ErrorData::invalid_params("Not our state.", None))?;
    let is_given =
        |key: &String| given.and_then(|given| given.get(key)).is_some_and(Value::is_object);
    round += usize::from(
        rounds
            .get(round)
            .and_then(Value::as_object)
            .is_some_and(|asked| asked.keys().all(is_given)),
    );
    rounds
        .get(round)
        .map(|asked| {
            Ok(InputRequiredResult::new(Some(typed(asked.clone())?), Some(round.to_string())))
        })
        .transpose()
}

#[derive(Clone)]
struct Fixtures(ToolboxServer);

impl ServerHandler for Fixtures {
    fn get_info(&self) -> ServerConfig {
        let mut config = self.0.get_info();
        let all = json!({"tools": {}, "prompts": {}, "resources": {"subscribe": true}, "logging": {}, "completions": {}});
        config.capabilities = typed(all).unwrap_or_default();
        config
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Answer<ListToolsResult> {
        let mut list = self.0.list_tools(page, context).await?;
        list.tools.extend(
            OTHER_TOOLS.map(|name| Tool::new(name, "A fixture.", FixtureTool(name).spec().schema)),
        );
        Ok(list)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Answer<CallToolResponse> {
        let (tool, client) = (&*request.name, context.client_capabilities().unwrap_or_default());
        if !OTHER_TOOLS.contains(&tool) {
            return self.0.call_tool(request, context).await;
        }
        if let Some(round) = next_round(
            &rounds(tool, &client),
            request.request_state.as_deref(),
            request.input_responses.as_ref(),
        )? {
            return Ok(round.into());
        }
        let content = match (tool, question(tool)) {
            (_, Some(question)) => {
                vec![text(format!("{:?}", context.peer.send_request(typed(question)?).await))]
            }
            ("test_audio_content", _) => vec![
                json!({"type": "audio", "mimeType": "audio/wav", "data": BASE64_STANDARD.encode("RIFF")}),
            ],
            ("test_embedded_resource", _) => vec![embedded(&"test://embedded".into())],
            ("test_multiple_content_types", _) => {
                vec![text("Three kinds."), picture(), embedded(&"test://embedded".into())]
            }
            ("test_missing_capability", _) if client.sampling.is_none() => {
                return Err(ErrorData::missing_required_client_capability(typed(
                    json!({"sampling": {}}),
                )?));
            }
            ("test_tool_with_logging", _) => {
                for line in ["begun", "half way", "done"] {
                    let _ = context
                        .peer
                        .notify_logging_message(LoggingMessageNotificationParam::new(
                            LoggingLevel::Info,
                            line.into(),
                        ))
                        .await;
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
                vec![text("It logged.")]
            }
            _ => vec![text(format!("state-ok {}", json!(request.input_responses)))],
        };
        Ok(CallToolResult::success(typed(content.into())?).into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListPromptsResult> {
        Ok(ListPromptsResult::with_all_items(
            PROMPTS.map(|name| Prompt::new(name, Some("A fixture."), None)).into(),
        ))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Answer<GetPromptResponse> {
        let rounds = rounds(&request.name, &ClientCapabilities::default());
        if let Some(round) =
            next_round(&rounds, request.request_state.as_deref(), request.input_responses.as_ref())?
        {
            return Ok(round.into());
        }
        let arguments = json!(request.arguments);
        let content = match request.name.as_str() {
            "test_prompt_with_image" => picture(),
            "test_prompt_with_embedded_resource" => embedded(&arguments["resourceUri"]),
            _ => text(format!("A prompt with {arguments}.")),
        };
        Ok(GetPromptResult::new(typed(json!([{"role": "user", "content": content}]))?).into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListResourcesResult> {
        let resources = ["test://static-text", "test://static-binary"]
            .map(|uri| Resource::new(uri, uri).with_description("A fixture."));
        Ok(ListResourcesResult::with_all_items(resources.into()))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListResourceTemplatesResult> {
        Ok(ListResourceTemplatesResult::with_all_items(vec![ResourceTemplate::new(
            "test://template/{id}/data",
            "data",
        )]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Answer<ReadResourceResponse> {
        let contents = match request.uri.as_str() {
            uri @ "test://static-binary" => {
                ResourceContents::blob(BASE64_STANDARD.encode(png()), uri)
                    .with_mime_type("image/png")
            }
            uri if uri == "test://static-text" || uri.starts_with("test://template/") => {
                ResourceContents::text(uri, uri)
            }
            uri => {
                return Err(ErrorData::resource_not_found(
                    "There is none.",
                    Some(json!({"uri": uri})),
                ));
            }
        };
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn subscribe(&self, _: SubscribeRequestParams, _: Context) -> Answer<()> {
        Ok(())
    }

    async fn unsubscribe(&self, _: UnsubscribeRequestParams, _: Context) -> Answer<()> {
        Ok(())
    }

    async fn set_level(&self, _: SetLevelRequestParams, _: Context) -> Answer<()> {
        Ok(())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let events = Events::default().with(relay_progress);
    let rules = Rules::new(&[], Workspace::new(".".as_ref())?, Default::default())?;
    let gate = Gate::new(
        rules,
        User::new([Box::new(ElicitationAsker) as _], events.clone()).into(),
        false,
    );
    let toolbox = Toolbox::new(gate, events, Default::default(), Duration::ZERO)
        .with_only_tools(OWN_TOOLS.map(|name| Box::new(FixtureTool(name)) as _));
    let loopback = LoopbackServer::bind(0, Token::from("fixture")).await?;
    println!("{}/mcp", loopback.url());
    // The suite cannot send a token.
    let with_token = async |mut request: axum::extract::Request| {
        request
            .headers_mut()
            .insert("authorization", axum::http::HeaderValue::from_static("Bearer fixture"));
        request
    };
    let routes = loopback.guard(mcp_route(Fixtures(ToolboxServer::new(toolbox, &[]))));
    Ok(loopback.serve(routes.layer(axum::middleware::map_request(with_token))).await?)
}
