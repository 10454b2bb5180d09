//! Anthropic Messages.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use serde_json::{Map, Value, json};

use super::{Sink, Stream, append, content, count, list, stop_for, text};
use crate::{
    Endpoint, Image, Message, ModelError, Progress, Reply, Request, Stop, ToolCall, ToolResult,
    Usage,
};

/// The default for `max_tokens`, which this protocol requires.
const MAX_TOKENS: u32 = 32_000;

pub(super) fn items(endpoint: &Endpoint, history: &[Message]) -> Vec<Value> {
    let messages = history.iter().filter_map(|message| {
        let (role, content) = match message {
            Message::User(text, images) => (
                "user",
                [json!({"type": "text", "text": text})]
                    .into_iter()
                    .chain(images.iter().map(picture))
                    .collect(),
            ),
            Message::Assistant(reply) => (
                "assistant",
                reply.verbatim_for(endpoint).map_or_else(|| assistant(reply), <[_]>::to_vec),
            ),
            Message::Results(results) => ("user", results.iter().map(tool_result).collect()),
        };
        (!content.is_empty()).then(|| json!({"role": role, "content": content}))
    });
    messages.collect()
}

/// The body, but for the conversation.
pub(super) fn fields(endpoint: &Endpoint, request: Request<'_>) -> Value {
    let tools = request.tools.iter().map(|tool| {
        json!({"name": tool.name, "description": tool.description, "input_schema": tool.schema})
    });
    let thinking = match (endpoint.thinking_budget, &endpoint.effort) {
        (Some(budget), _) => json!({"type": "enabled", "budget_tokens": budget}),
        (None, Some(_)) => json!({"type": "adaptive"}),
        (None, None) => Value::Null,
    };
    json!({
        "model": endpoint.model,
        "system": request.system,
        "tools": tools.collect::<Value>(),
        "max_tokens": endpoint.max_tokens.unwrap_or(MAX_TOKENS),
        "thinking": thinking,
        "output_config": endpoint.effort.as_ref().map(|effort| json!({"effort": effort})),
        "cache_control": {"type": "ephemeral"},
        "stream": true,
    })
}

fn assistant(reply: &Reply) -> Vec<Value> {
    let words =
        (!reply.text.trim().is_empty()).then(|| json!({"type": "text", "text": reply.text}));
    words.into_iter().chain(reply.calls.iter().map(tool_use)).collect()
}

fn tool_use(call: &ToolCall) -> Value {
    json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.input()})
}

fn picture(image: &Image) -> Value {
    json!({"type": "image", "source": {
        "type": "base64", "media_type": image.media_type, "data": image.base64,
    }})
}

fn tool_result(result: &ToolResult) -> Value {
    let images = if result.is_error { &[] } else { result.images.as_slice() };
    let content = content(&result.text, "text", images, picture);
    json!({"type": "tool_result", "tool_use_id": result.call_id, "content": content, "is_error": result.is_error})
}

#[derive(Default)]
pub(super) struct MessagesStream {
    blocks: BTreeMap<u64, Map<String, Value>>,
    stop: Stop,
    /// The token counts. They arrive at the start of the stream, and some are updated at its end.
    usage: Map<String, Value>,
}

impl MessagesStream {
    fn note_stop(&mut self, fields: &Value) -> Result<(), ModelError> {
        if let Some(reason) = fields["stop_reason"].as_str().filter(|reason| !reason.is_empty()) {
            self.stop = stop_for(reason)?;
        }
        Ok(())
    }

    fn count_tokens(&mut self, usage: &Value) {
        let counters = usage.as_object().into_iter().flatten().filter(|(_, value)| value.is_u64());
        self.usage.extend(counters.map(|(key, value)| (key.clone(), value.clone())));
    }
}

impl Stream for MessagesStream {
    fn feed(
        &mut self,
        event: &Value,
        progress: &mut Sink<'_>,
    ) -> Result<ControlFlow<()>, ModelError> {
        let (index, delta) = (count(&event["index"]), &event["delta"]);
        match text(&event["type"]) {
            "message_start" => {
                let message = &event["message"];
                self.count_tokens(&message["usage"]);
                self.note_stop(message)?;
                // The first event may already hold the whole reply.
                self.blocks.extend(
                    (0..).zip(
                        list(&message["content"]).iter().filter_map(Value::as_object).cloned(),
                    ),
                );
            }
            "content_block_start" => {
                self.blocks
                    .insert(index, event["content_block"].as_object().cloned().unwrap_or_default());
            }
            "content_block_delta" => {
                for key in ["text", "thinking", "signature", "partial_json"] {
                    let (Some(block), Some(more)) =
                        (self.blocks.get_mut(&index), delta[key].as_str())
                    else {
                        continue;
                    };
                    append(block, key, more);
                }
                progress(Progress::Reasoning(text(&delta["thinking"])));
                progress(Progress::Text(text(&delta["text"])));
            }
            "message_delta" => {
                self.count_tokens(&event["usage"]);
                self.note_stop(delta)?;
            }
            "message_stop" => return Ok(ControlFlow::Break(())),
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn finish(self: Box<Self>, saw_end: bool) -> Option<Reply> {
        let tokens = |key| self.usage.get(key).map_or(0, count);
        let cached = tokens("cache_read_input_tokens");
        let fresh = tokens("input_tokens").saturating_add(tokens("cache_creation_input_tokens"));
        let usage =
            Usage { input: fresh.saturating_add(cached), cached, output: tokens("output_tokens") };
        let mut reply = Reply { stop: self.stop, usage, ..Reply::default() };
        for mut block in self.blocks.into_values().map(Value::Object) {
            match text(&block["type"]) {
                "tool_use" => {
                    let streamed = !text(&block["partial_json"]).is_empty();
                    let arguments = &block[if streamed { "partial_json" } else { "input" }];
                    let call = ToolCall::read(&block["id"], &block["name"], arguments);
                    reply.verbatim.push(tool_use(&call));
                    reply.calls.push(call);
                }
                // The service sends blank text blocks, but rejects them in the history.
                "text" if text(&block["text"]).trim().is_empty() => {
                    reply.text.push_str(text(&block["text"]))
                }
                _ => {
                    reply.text.push_str(text(&block["text"]));
                    // The input of a tool that the service runs itself goes back as an object.
                    if let Some(streamed) =
                        block.as_object_mut().and_then(|block| block.shift_remove("partial_json"))
                    {
                        block["input"] = serde_json::from_str(text(&streamed)).unwrap_or(json!({}));
                    }
                    reply.verbatim.push(block);
                }
            }
        }
        saw_end.then_some(reply)
    }
}
