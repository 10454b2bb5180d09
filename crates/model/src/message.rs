//! A conversation, in no protocol's terms. Its JSON form is what stored conversations hold.

use std::time::Duration;

use base64::Engine;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Api;

/// All that a model is told.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The standing instructions.
    pub system: &'a str,
    /// The tools that it may call.
    pub tools: &'a [ToolDef],
    /// The conversation. Caches and signed reasoning depend on its start: see [`Message::unbind`].
    pub messages: &'a [Message],
}

/// A tool, as offered to a model.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolDef {
    /// Its name.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: Map<String, Value>,
}

/// One turn of a conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// The user's words, and the pictures that go with them.
    User(String, Vec<Image>),
    /// The model's reply.
    Assistant(Reply),
    /// The result of every call in the reply before.
    Results(Vec<ToolResult>),
}

impl Message {
    /// Call this on every message once anything before the newest has changed, the tools included.
    /// Anthropic signs reasoning for all that precedes it, and rejects it in any other company.
    pub fn unbind(&mut self) {
        if let Self::Assistant(reply) = self {
            reply.origin.take_if(|(api, _)| *api == Api::Messages);
        }
    }
}

/// What a model answered.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Reply {
    /// Its words.
    pub text: String,
    /// The tools that it calls, in order.
    pub calls: Vec<ToolCall>,
    /// Why it stopped.
    pub stop: Stop,
    /// What it cost.
    pub usage: Usage,
    /// The reply as the service sent it: content blocks, output items, or one chat message.
    pub(crate) verbatim: Vec<Value>,
    /// The protocol and model that `verbatim` is valid for.
    pub(crate) origin: Option<(Api, String)>,
}

/// A model's request to run a tool.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Ties the result to the call.
    pub id: String,
    /// The tool's name, which may not exist.
    pub name: String,
    /// JSON text, which may be malformed.
    pub arguments: String,
}

/// What came of a [`ToolCall`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ToolResult {
    /// See [`ToolCall::id`].
    pub call_id: String,
    /// The output or the error.
    pub text: String,
    /// Pictures in the output.
    pub images: Vec<Image>,
    /// Whether the call failed.
    pub is_error: bool,
}

/// A picture, encoded once for all the turns that resend it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Image {
    pub(crate) media_type: String,
    pub(crate) base64: String,
}

impl Image {
    /// A picture from a file's content.
    pub fn new(media_type: String, bytes: &[u8]) -> Self {
        Self { media_type, base64: base64::engine::general_purpose::STANDARD.encode(bytes) }
    }

    pub(crate) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

/// Why a reply ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The model finished, with or without calls.
    #[default]
    Complete,
    /// It ran out of room. Its calls may be cut short, and must not run.
    Truncated,
    /// The service paused a long turn. Send the conversation again.
    Paused,
    /// The service refused to answer.
    Refused,
}

/// Tokens counted by the service.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// The whole prompt.
    pub input: u64,
    /// The part of it read from the cache.
    pub cached: u64,
    /// The reply.
    pub output: u64,
}

/// News while a reply is under way.
#[derive(Debug)]
pub enum Progress<'a> {
    /// More of the text.
    Text(&'a str),
    /// More of the reasoning.
    Reasoning(&'a str),
    /// The attempt is void for this reason, and the next starts after a wait.
    Retry(&'a str, Duration),
}
