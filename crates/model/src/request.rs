//! What a model is asked.

use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Api, Message, ToolDef, ToolResult};

/// The input of one model request.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The system prompt.
    pub system: &'a str,
    /// The tools that the model may call.
    pub tools: &'a [ToolDef],
    /// The conversation. Prompt caches and signed reasoning need an unchanged prefix: see
    /// [`Message::drop_signed_reasoning`].
    pub messages: &'a History,
}

/// The messages of a conversation. Every request repeats them all, so their JSON is kept for as long as messages are
/// only added.
#[derive(Debug, Default)]
pub struct History {
    messages: Vec<Message>,
    encoded: Mutex<Encoded>,
}

/// The JSON of a history's first messages.
#[derive(Debug, Default)]
pub(crate) struct Encoded {
    /// The form that `json` is in.
    pub dialect: Option<Dialect>,
    /// Whether a reply so far came with `reasoning_content`.
    pub is_thinking: bool,
    /// How many messages are encoded.
    pub messages: usize,
    /// How many of their calls were given a new id.
    pub renamed_calls: usize,
    /// The items of the protocol's list, each followed by a comma.
    pub json: Vec<u8>,
}

/// All that the JSON of a message depends on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub api: Api,
    pub model: String,
    /// Whether calls and results are sent as text.
    pub is_prompted: bool,
    /// Whether the service wants `reasoning_content` in the history, once it has complained.
    pub wants_reasoning: Option<bool>,
}

impl History {
    /// Adds a message.
    pub fn push(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// Adds the result of the last reply's next call.
    pub fn push_result(&mut self, result: ToolResult) {
        match self.messages.last_mut() {
            Some(Message::Results(results)) => results.push(result),
            _ => self.messages.push(Message::Results(vec![result])),
        }
    }

    /// The messages, for any other change.
    pub fn edit(&mut self) -> &mut Vec<Message> {
        self.encoded = Mutex::default();
        &mut self.messages
    }

    pub(crate) fn encoded(&self) -> MutexGuard<'_, Encoded> {
        self.encoded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Deref for History {
    type Target = [Message];

    fn deref(&self) -> &[Message] {
        &self.messages
    }
}

impl From<Vec<Message>> for History {
    fn from(messages: Vec<Message>) -> Self {
        Self { messages, ..Self::default() }
    }
}
