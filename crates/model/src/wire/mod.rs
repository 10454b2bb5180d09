//! The three protocols, with no I/O.
//!
//! Events are read as loose JSON. Servers that imitate a protocol leave fields out, add their own
//! and send events that nobody documents; only the absence of a last event is a failure.

mod chat;
mod history;
mod messages;
mod responses;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

pub(crate) use chat::reasoning_wanted_by;
pub(crate) use history::restore_tool_names;
use serde_json::{Map, Value};

use crate::error::message_of;
use crate::request::{Dialect, Encoded};
use crate::{
    Api, Endpoint, History, Image, Message, ModelError, Progress, Reply, Request, Stop, ToolCall,
    ToolDef, prompted,
};

pub(crate) type Sink<'a> = dyn FnMut(Progress<'_>) + Send + 'a;

/// Builds a request's JSON body. The conversation comes last in it, and is spliced in as bytes.
pub(crate) fn encode(
    endpoint: &Endpoint,
    request: Request<'_>,
    dialect: &Dialect,
    cache_key: &str,
) -> Vec<u8> {
    let renamed = |tool: &ToolDef| ToolDef { name: history::wire_name(&tool.name), ..tool.clone() };
    let tools: Vec<_> = request.tools.iter().map(renamed).collect();
    let request = Request { tools: &tools, ..request };
    let (mut fields, list, first) = match endpoint.api {
        Api::Chat => (chat::fields(endpoint, request), "messages", Some(chat::system(request))),
        Api::Responses => (responses::fields(endpoint, request, cache_key), "input", None),
        Api::Messages => (messages::fields(endpoint, request), "messages", None),
    };
    if let Some(fields) = fields.as_object_mut() {
        // Some services reject a null, or an empty list of tools.
        fields.retain(|_, value| {
            !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty())
        });
        endpoint.omit.iter().for_each(|path| omit(fields, path));
        merge(fields, &endpoint.body);
        fields.shift_remove(list);
        fields.insert(list.into(), Value::Array(Vec::new()));
    }
    let mut body = fields.to_string().into_bytes();
    body.truncate(body.len() - "]}".len());
    write_items(&mut body, first);
    write_history(&mut body, endpoint, request.messages, dialect);
    body.pop_if(|last| *last == b',');
    body.extend(b"]}");
    body
}

/// Appends the items for `history` to `body`, and encodes only those that no earlier request held.
fn write_history(body: &mut Vec<u8>, endpoint: &Endpoint, history: &History, dialect: &Dialect) {
    let mut done = history.encoded();
    let fresh =
        |is_thinking| Encoded { dialect: Some(dialect.clone()), is_thinking, ..Encoded::default() };
    if done.dialect.as_ref() != Some(dialect) {
        *done = fresh(false);
    }
    if !done.is_thinking && chat::has_reasoning(endpoint, &history[done.messages..]) {
        *done = fresh(true);
    }
    let is_thinking = done.is_thinking && !dialect.is_prompted;
    let items = |messages: &[Message], renamed_calls: &mut usize| {
        let as_text = dialect.is_prompted.then(|| prompted::messages(messages));
        let messages =
            history::portable(as_text.as_deref().unwrap_or(messages), endpoint, renamed_calls);
        match endpoint.api {
            Api::Chat => chat::items(endpoint, &messages, dialect.wants_reasoning, is_thinking),
            Api::Responses => responses::items(endpoint, &messages),
            Api::Messages => messages::items(endpoint, &messages),
        }
    };
    // What follows the last reply may still grow, and needs that reply for the ids of its calls.
    let is_reply = |message: &Message| matches!(message, Message::Assistant(_));
    let last_reply = history.iter().rposition(is_reply).unwrap_or(0);
    let settled = items(&history[done.messages..last_reply], &mut done.renamed_calls);
    write_items(&mut done.json, settled);
    done.messages = last_reply;
    let mut open = Vec::new();
    write_items(&mut open, items(&history[last_reply..], &mut done.renamed_calls.clone()));
    body.reserve(done.json.len() + open.len() + 1);
    body.extend_from_slice(&done.json);
    body.extend_from_slice(&open);
}

fn write_items(json: &mut Vec<u8>, items: impl IntoIterator<Item = Value>) {
    for item in items {
        json.extend_from_slice(item.to_string().as_bytes());
        json.push(b',');
    }
}

/// Removes the field at `path`, such as `reasoning.summary`. A name without a dot is also removed from nested objects.
fn omit(fields: &mut Map<String, Value>, path: &str) {
    let (outer, rest) =
        path.split_once('.').map_or((None, path), |(outer, rest)| (Some(outer), rest));
    fields.shift_remove(path);
    for (_, inner) in fields.iter_mut().filter(|(key, _)| outer.is_none_or(|outer| outer == *key)) {
        if let Value::Object(inner) = inner {
            omit(inner, rest);
        }
    }
}

fn merge(fields: &mut Map<String, Value>, more: &Map<String, Value>) {
    for (key, value) in more {
        match (fields.get_mut(key), value) {
            (Some(Value::Object(inner)), Value::Object(more)) => merge(inner, more),
            _ => drop(fields.insert(key.clone(), value.clone())),
        }
    }
}

/// Maps a service's finish reason to a [`Stop`]. An unknown reason is an error, never a success.
fn stop_for(reason: &str) -> Result<Stop, ModelError> {
    let words = || format!("the reply ended with the reason {reason:?}");
    match reason.to_lowercase().as_str() {
        "stop" | "tool_calls" | "function_call" | "end_turn" | "tool_use" | "stop_sequence"
        | "eos" | "eos_token" | "complete" => Ok(Stop::Complete),
        "length" | "max_tokens" | "max_output_tokens" | "model_length" => Ok(Stop::Truncated),
        "pause_turn" => Ok(Stop::Paused),
        "content_filter"
        | "refusal"
        | "sensitive"
        | "safety"
        | "recitation"
        | "prohibited_content"
        | "guardrail_intervened" => Ok(Stop::Refused),
        "model_context_window_exceeded" => Err(ModelError::Overflow(words())),
        "error"
        | "network_error"
        | "insufficient_system_resource"
        | "aborted"
        | "abort"
        | "schema_enforcement_failed"
        | "malformed_function_call" => Err(ModelError::Busy(words())),
        _ => Err(ModelError::Rejected(words())),
    }
}

/// A message's content: a plain string, which every server accepts, or with images a text part of type `kind` followed
/// by the image parts.
fn content(text: &str, kind: &str, images: &[Image], picture: fn(&Image) -> Value) -> Value {
    match images {
        [] => text.into(),
        _ => [serde_json::json!({"type": kind, "text": text})]
            .into_iter()
            .chain(images.iter().map(picture))
            .collect(),
    }
}

/// One protocol's state while its stream is read.
trait Stream: Send {
    /// Takes one event, and breaks after the last.
    fn feed(
        &mut self,
        event: &Value,
        progress: &mut Sink<'_>,
    ) -> Result<ControlFlow<()>, ModelError>;

    /// The reply, if the stream got far enough to have one.
    fn finish(self: Box<Self>, saw_end: bool) -> Option<Reply>;
}

pub(crate) struct Decoder {
    stream: Box<dyn Stream>,
    origin: (Api, String),
    saw_end: bool,
}

impl Decoder {
    pub(crate) fn new(endpoint: &Endpoint) -> Self {
        let stream: Box<dyn Stream> = match endpoint.api {
            Api::Chat => Box::<chat::ChatStream>::default(),
            Api::Responses => Box::<responses::ResponsesStream>::default(),
            Api::Messages => Box::<messages::MessagesStream>::default(),
        };
        Self { stream, origin: (endpoint.api, endpoint.model.clone()), saw_end: false }
    }

    /// Takes one event's data, and breaks after the last.
    pub(crate) fn feed(
        &mut self,
        data: &str,
        progress: &mut Sink<'_>,
    ) -> Result<ControlFlow<()>, ModelError> {
        let flow = match data.trim() {
            "" => ControlFlow::Continue(()),
            "[DONE]" => ControlFlow::Break(()),
            json => {
                let event: Value = serde_json::from_str(json).map_err(|_| {
                    ModelError::Interrupted(format!(
                        "an event is not JSON: {}",
                        message_of(&json.into())
                    ))
                })?;
                if !event["error"].is_null() || event["type"] == "error" {
                    return Err(ModelError::from_event(&event));
                }
                self.stream.feed(&event, progress)?
            }
        };
        self.saw_end = flow.is_break();
        Ok(flow)
    }

    pub(crate) fn finish(self) -> Result<Reply, ModelError> {
        let reply = self.stream.finish(self.saw_end);
        let reply =
            reply.ok_or_else(|| ModelError::Interrupted("the stream ended early".into()))?;
        Ok(Reply { origin: Some(self.origin), ..reply })
    }
}

impl Reply {
    /// The reply as the service sent it, if it came from this endpoint's protocol and model.
    fn verbatim_for(&self, endpoint: &Endpoint) -> Option<&[Value]> {
        let (api, model) = self.origin.as_ref()?;
        (*api == endpoint.api && *model == endpoint.model).then_some(&self.verbatim)
    }
}

impl ToolCall {
    /// Reads a call whose id may be missing, and whose arguments may be text or an object.
    pub(crate) fn read(id: &Value, name: &Value, arguments: &Value) -> Self {
        let id = id.as_str().filter(|id| !id.is_empty());
        Self {
            id: id.map_or_else(|| format!("call_{:012x}", fastrand::u64(..) >> 16), String::from),
            name: text(name).into(),
            arguments: match arguments {
                Value::Null | Value::String(_) => text(arguments).into(),
                object => object.to_string(),
            },
        }
    }

    /// The arguments as an object. Servers parse the history too, so malformed ones, sent back,
    /// would fail every later request; the call's result quotes them instead.
    fn input(&self) -> Map<String, Value> {
        serde_json::from_str(&self.arguments).unwrap_or_default()
    }

    /// Like [`Self::input`], but as text. Valid arguments are kept byte for byte.
    pub(crate) fn input_text(&self) -> &str {
        if self.input().is_empty() { "{}" } else { &self.arguments }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Adds `more` to the text under `key`.
fn append(object: &mut Map<String, Value>, key: &str, more: &str) {
    match object.get_mut(key) {
        Some(Value::String(text)) => text.push_str(more),
        _ => drop(object.insert(key.into(), more.into())),
    }
}
