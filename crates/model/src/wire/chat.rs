//! Chat Completions, and the dialects of the services that imitate it.

use std::ops::ControlFlow;

use serde_json::{Map, Value, json};

use super::{Sink, Stream, append, content, count, list, stop_for, text};
use crate::{
    Endpoint, Image, Message, ModelError, Progress, Reply, Request, Stop, ToolCall, ToolResult,
    Usage,
};

/// The fields that carry reasoning: the first from DeepSeek, Qwen and llama.cpp, the second from Ollama and OpenRouter.
const REASONING: [&str; 2] = ["reasoning_content", "reasoning"];

/// Whether `error` asks for reasoning in the history, or forbids it. Thinking models of DeepSeek and
/// Kimi want it also on the turns of another model, and strict services reject the field.
pub(crate) fn reasoning_wanted_by(error: &ModelError) -> Option<bool> {
    let ModelError::Rejected(words) = error else { return None };
    let words = words.to_lowercase();
    words
        .contains(REASONING[0])
        .then(|| ["missing", "must be passed", "required"].iter().any(|sign| words.contains(sign)))
}

/// Whether this endpoint sent one of `messages` with `reasoning_content`.
pub(super) fn has_reasoning(endpoint: &Endpoint, messages: &[Message]) -> bool {
    let replies = messages.iter().filter_map(|message| match message {
        Message::Assistant(reply) => reply.verbatim_for(endpoint),
        _ => None,
    });
    replies.flatten().any(|message| message[REASONING[0]].is_string())
}

pub(super) fn system(request: Request<'_>) -> Value {
    json!({"role": "system", "content": request.system})
}

/// `wants_reasoning` comes from [`reasoning_wanted_by`], and `is_thinking` from [`has_reasoning`].
pub(super) fn items(
    endpoint: &Endpoint,
    history: &[Message],
    wants_reasoning: Option<bool>,
    is_thinking: bool,
) -> Vec<Value> {
    let mut messages = Vec::new();
    for message in history {
        match message {
            Message::User(text, images) => messages
                .push(json!({"role": "user", "content": content(text, "text", images, picture)})),
            Message::Assistant(reply) => match reply.verbatim_for(endpoint) {
                Some(verbatim) => messages.extend_from_slice(verbatim),
                None => messages.push(assistant(reply)),
            },
            Message::Results(results) => messages.extend(tool_messages(results)),
        }
    }
    let replies = messages.iter_mut().filter(|message| message["role"] == "assistant");
    for reply in replies.filter_map(Value::as_object_mut) {
        let has_some = reply.get(REASONING[0]).is_some_and(|reasoning| reasoning != "");
        match wants_reasoning {
            Some(false) => drop(reply.shift_remove(REASONING[0])),
            // Kimi treats an empty string as a missing field.
            Some(true) if !has_some => drop(reply.insert(REASONING[0].into(), " ".into())),
            // DeepSeek wants the field on every assistant turn once it is thinking, also where it sent none.
            None if is_thinking => append(reply, REASONING[0], ""),
            _ => {}
        }
    }
    messages
}

/// The body, but for the conversation.
pub(super) fn fields(endpoint: &Endpoint, request: Request<'_>) -> Value {
    // Through OpenRouter, Claude caches a prompt only when asked to.
    let is_claude = endpoint.model.trim_start_matches('~').starts_with("anthropic/");
    let tools = request.tools.iter().map(|tool| {
        json!({"type": "function", "function": {
            "name": tool.name, "description": tool.description, "parameters": tool.schema,
        }})
    });
    json!({
        "model": endpoint.model,
        "tools": tools.collect::<Value>(),
        "max_tokens": endpoint.max_tokens,
        "reasoning_effort": endpoint.effort,
        "cache_control": is_claude.then(|| json!({"type": "ephemeral"})),
        "stream": true,
        "stream_options": {"include_usage": true},
    })
}

fn assistant(reply: &Reply) -> Value {
    let mut message = json!({"role": "assistant", "content": reply.text});
    if !reply.calls.is_empty() {
        let calls = reply.calls.iter().map(|call| {
            json!({"id": call.id, "type": "function", "function": {
                "name": call.name, "arguments": call.input_text(),
            }})
        });
        message["tool_calls"] = calls.collect();
    }
    message
}

fn picture(image: &Image) -> Value {
    json!({"type": "image_url", "image_url": {"url": image.data_url()}})
}

/// A `tool` message holds only text, so the pictures follow the results in one user message.
fn tool_messages(results: &[ToolResult]) -> Vec<Value> {
    let mut messages = Vec::new();
    let mut pictures = Vec::new();
    for result in results {
        messages
            .push(json!({"role": "tool", "tool_call_id": result.call_id, "content": result.text}));
        for image in &result.images {
            pictures
                .push(json!({"type": "text", "text": format!("Picture from {}:", result.call_id)}));
            pictures.push(picture(image));
        }
    }
    if !pictures.is_empty() {
        messages.push(json!({"role": "user", "content": pictures}));
    }
    messages
}

#[derive(Default)]
pub(super) struct ChatStream {
    text: String,
    /// Fields of the message that are sent back unchanged in the history.
    echo: Map<String, Value>,
    details: Vec<Map<String, Value>>,
    calls: Vec<PartialCall>,
    stop: Option<Stop>,
    has_refused: bool,
    usage: Usage,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    /// Gemini's thought signature.
    extra_content: Option<Value>,
}

impl ChatStream {
    fn merge_call(&mut self, delta: &Value) {
        let (index, id) = (delta["index"].as_u64(), text(&delta["id"]));
        let name = text(&delta["function"]["name"]);
        // Some servers omit the index, and some give every call index 0.
        let continues = |call: &PartialCall| match (index, id) {
            (None, "") => name.is_empty(),
            (None, id) => call.id == id,
            (index, id) => {
                call.index == index && (id.is_empty() || name.is_empty() || call.id == id)
            }
        };
        let at = self.calls.iter().rposition(continues).unwrap_or_else(|| {
            self.calls.push(PartialCall { index, id: id.into(), ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[at];
        if call.name != name {
            call.name.push_str(name);
        }
        match &delta["function"]["arguments"] {
            object @ Value::Object(_) => call.arguments = object.to_string(),
            piece => call.arguments.push_str(text(piece)),
        }
        if !delta["extra_content"].is_null() {
            call.extra_content = Some(delta["extra_content"].clone());
        }
    }

    /// OpenRouter streams one block of reasoning as many entries, and signs the joined text.
    fn merge_detail(&mut self, piece: &Map<String, Value>) {
        let same = |block: &&mut Map<_, _>| {
            !piece.contains_key("data")
                && ["type", "index"].iter().all(|&key| block.get(key) == piece.get(key))
        };
        let Some(block) = self.details.last_mut().filter(same) else {
            return self.details.push(piece.clone());
        };
        for (key, value) in piece.iter().filter(|(_, value)| !value.is_null() && *value != "") {
            match key.as_str() {
                "text" | "summary" => append(block, key, text(value)),
                _ => drop(block.insert(key.clone(), value.clone())),
            }
        }
    }
}

impl Stream for ChatStream {
    fn feed(
        &mut self,
        chunk: &Value,
        progress: &mut Sink<'_>,
    ) -> Result<ControlFlow<()>, ModelError> {
        if let usage @ Value::Object(_) = &chunk["usage"] {
            let cached = count(&usage["prompt_tokens_details"]["cached_tokens"]);
            self.usage = Usage {
                input: count(&usage["prompt_tokens"]),
                cached: cached.max(count(&usage["prompt_cache_hit_tokens"])),
                output: count(&usage["completion_tokens"]),
            };
        }
        // Where several replies were asked for, the first is taken.
        let choice = list(&chunk["choices"]).iter().find(|choice| count(&choice["index"]) == 0);
        let choice = choice.unwrap_or(&Value::Null);
        let delta = &choice["delta"];
        if let Some((key, more)) =
            REASONING.iter().find_map(|key| Some((key, delta[key].as_str()?)))
        {
            append(&mut self.echo, key, more);
            progress(Progress::Reasoning(more));
        }
        // Mistral's content is a list of parts, among which is its reasoning.
        let parts = list(&delta["content"]);
        for thought in parts.iter().flat_map(|part| list(&part["thinking"])) {
            progress(Progress::Reasoning(text(&thought["text"])));
        }
        for more in [&delta["content"], &delta["refusal"]]
            .into_iter()
            .chain(parts.iter().map(|part| &part["text"]))
        {
            self.text.push_str(text(more));
            progress(Progress::Text(text(more)));
        }
        self.has_refused |= !text(&delta["refusal"]).is_empty();
        for piece in list(&delta["reasoning_details"]).iter().filter_map(Value::as_object) {
            self.merge_detail(piece);
        }
        list(&delta["tool_calls"]).iter().for_each(|call| self.merge_call(call));
        if let Some(reason) = choice["finish_reason"].as_str().filter(|reason| !reason.is_empty()) {
            // A closing chunk may repeat the end as a plain "stop".
            self.stop =
                self.stop.filter(|&stop| stop != Stop::Complete).or(Some(stop_for(reason)?));
        }
        Ok(ControlFlow::Continue(()))
    }

    fn finish(self: Box<Self>, saw_end: bool) -> Option<Reply> {
        let stop = self.stop.or(saw_end.then_some(Stop::Complete))?;
        let stop = if self.has_refused { Stop::Refused } else { stop };
        let calls = self
            .calls
            .iter()
            .map(|call| ToolCall::read(&json!(call.id), &json!(call.name), &json!(call.arguments)));
        let mut reply = Reply {
            text: self.text,
            calls: calls.collect(),
            stop,
            usage: self.usage,
            ..Reply::default()
        };
        let mut message = assistant(&reply);
        for (key, value) in self.echo {
            message[key] = value;
        }
        if !self.details.is_empty() {
            message["reasoning_details"] = json!(self.details);
        }
        for (at, call) in self.calls.into_iter().enumerate() {
            if let Some(extra) = call.extra_content {
                message["tool_calls"][at]["extra_content"] = extra;
            }
        }
        reply.verbatim.push(message);
        Some(reply)
    }
}
