//! Protocol-neutral messages. Stored conversations hold their JSON form.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Api, Usage};

/// A tool, as offered to a model.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolDef {
    /// The tool's name.
    pub name: String,
    /// The description that the model reads.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: Arc<Map<String, Value>>,
}

/// One turn of a conversation.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// The user's words, and the pictures that go with them.
    User(String, Vec<Image>),
    /// The model's reply.
    Assistant(Reply),
    /// The results of all the calls in the preceding reply.
    Results(Vec<ToolResult>),
}

impl Message {
    /// Call this on every message after any change to earlier messages, the system prompt or the tools. Anthropic's
    /// signature on reasoning covers all that precedes it, so the service rejects it after a change.
    pub fn drop_signed_reasoning(&mut self) {
        if let Self::Assistant(reply) = self {
            reply.origin.take_if(|(api, _)| *api == Api::Messages);
        }
    }
}

/// A model's reply.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Reply {
    /// The text, without reasoning.
    pub text: String,
    /// The tool calls, in order.
    pub calls: Vec<ToolCall>,
    /// Why the reply ended.
    pub stop: Stop,
    /// The tokens that the request used.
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

/// The result of a [`ToolCall`].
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
    /// The reply hit the token limit. Its calls may be cut short, and must not run.
    Truncated,
    /// The service paused a long turn. Send the conversation again.
    Paused,
    /// The service refused to answer.
    Refused,
}

/// An update while a reply streams.
#[derive(Debug)]
pub enum Progress<'a> {
    /// More of the text.
    Text(&'a str),
    /// More of the reasoning.
    Reasoning(&'a str),
    /// The attempt failed for this reason, so its output must be discarded. The next starts after this wait.
    Retry(&'a str, Duration),
}
