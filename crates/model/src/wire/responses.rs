//! OpenAI Responses, with nothing stored at the service.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::{Sink, Stream, content, count, list, text};
use crate::{
    Endpoint, Image, Message, ModelError, Progress, Reply, Request, Stop, ToolCall, ToolResult,
    Usage,
};

pub(super) fn items(endpoint: &Endpoint, history: &[Message]) -> Vec<Value> {
    let mut input = Vec::new();
    for message in history {
        match message {
            Message::User(text, images) => input.push(
                json!({"role": "user", "content": content(text, "input_text", images, picture)}),
            ),
            Message::Assistant(reply) => match reply.verbatim_for(endpoint) {
                Some(verbatim) => input.extend_from_slice(verbatim),
                None => input.extend(assistant(reply)),
            },
            Message::Results(results) => input.extend(results.iter().map(call_output)),
        }
    }
    input
}

/// The body, but for the conversation.
pub(super) fn fields(endpoint: &Endpoint, request: Request<'_>, cache_key: &str) -> Value {
    // Without `strict: false`, the service makes every optional argument required.
    let tools = request.tools.iter().map(|tool| {
        json!({
            "type": "function", "name": tool.name, "description": tool.description,
            "parameters": tool.schema, "strict": false,
        })
    });
    json!({
        "model": endpoint.model,
        "instructions": request.system,
        "tools": tools.collect::<Value>(),
        "max_output_tokens": endpoint.max_tokens,
        "reasoning": endpoint.effort.as_ref().map(|effort| json!({"effort": effort, "summary": "auto"})),
        "include": ["reasoning.encrypted_content"],
        "prompt_cache_key": cache_key,
        "store": false,
        "stream": true,
    })
}

fn assistant(reply: &Reply) -> impl Iterator<Item = Value> {
    let words =
        (!reply.text.is_empty()).then(|| json!({"role": "assistant", "content": reply.text}));
    words.into_iter().chain(reply.calls.iter().map(|call| {
        json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.input_text()})
    }))
}

fn picture(image: &Image) -> Value {
    json!({"type": "input_image", "image_url": image.data_url()})
}

fn call_output(result: &ToolResult) -> Value {
    let output = content(&result.text, "input_text", &result.images, picture);
    json!({"type": "function_call_output", "call_id": result.call_id, "output": output})
}

#[derive(Default)]
pub(super) struct ResponsesStream {
    items: Vec<Value>,
    stop: Option<Stop>,
    usage: Usage,
}

impl Stream for ResponsesStream {
    fn feed(
        &mut self,
        event: &Value,
        progress: &mut Sink<'_>,
    ) -> Result<ControlFlow<()>, ModelError> {
        let response = &event["response"];
        match text(&event["type"]).trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => {
                progress(Progress::Text(text(&event["delta"])))
            }
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                progress(Progress::Reasoning(text(&event["delta"])));
            }
            "output_item.done" => self.items.push(event["item"].clone()),
            "failed" => return Err(ModelError::from_event(&response["error"])),
            end @ ("completed" | "incomplete") => {
                if self.items.is_empty() {
                    self.items = list(&response["output"]).to_vec();
                }
                self.stop = Some(match (end, text(&response["incomplete_details"]["reason"])) {
                    ("completed", "") => Stop::Complete,
                    (_, "content_filter") => Stop::Refused,
                    _ => Stop::Truncated,
                });
                let usage = &response["usage"];
                self.usage = Usage {
                    input: count(&usage["input_tokens"]),
                    cached: count(&usage["input_tokens_details"]["cached_tokens"]),
                    output: count(&usage["output_tokens"]),
                };
                return Ok(ControlFlow::Break(()));
            }
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn finish(self: Box<Self>, _: bool) -> Option<Reply> {
        let mut reply = Reply { stop: self.stop?, usage: self.usage, ..Reply::default() };
        for mut item in self.items {
            if item["type"] == "function_call" {
                let call = ToolCall::read(&item["call_id"], &item["name"], &item["arguments"]);
                item["call_id"] = call.id.as_str().into();
                item["arguments"] = call.input_text().into();
                reply.calls.push(call);
            } else if item["type"] == "message" {
                for part in list(&item["content"]) {
                    reply.text.extend([text(&part["text"]), text(&part["refusal"])]);
                    if part["type"] == "refusal" {
                        reply.stop = Stop::Refused;
                    }
                }
            }
            reply.verbatim.push(item);
        }
        Some(reply)
    }
}
