//! Estimates how many tokens texts and messages take.

use deskhand_model::{Message, ToolDef, ToolResult};
use deskhand_toolbox::abridge;

const PICTURE_TOKENS: u64 = 1600;

/// Estimates the tokens in `text`, erring high. A Chinese character is about one token, as are three bytes of code.
pub(crate) fn tokens(text: &str) -> u64 {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    (ascii * 2 / 7 + (text.len() - ascii) / 3) as u64 + 4
}

/// The start of `text`, within `limit` tokens.
pub(crate) fn truncate_to_tokens(text: &str, limit: u64) -> String {
    match tokens(text) {
        all if all <= limit => text.into(),
        all => abridge(text, (text.chars().count() as u64 * limit / all) as usize),
    }
}

/// How many bytes of `text` fit in `limit` tokens. The cut is at a line end if possible, and is never at zero.
pub(crate) fn length_within(text: &str, limit: u64) -> usize {
    // No token is counted as fewer than three bytes.
    let start = &text[..text.ceil_char_boundary(limit.max(1) as usize * 3)];
    start.rfind('\n').filter(|_| start.len() < text.len()).map_or(start.len(), |end| end + 1)
}

pub(crate) fn pictures(message: &Message) -> usize {
    match message {
        Message::User(_, images) => images.len(),
        Message::Assistant(_) => 0,
        Message::Results(results) => results.iter().map(|result| result.images.len()).sum(),
    }
}

pub(crate) fn size(messages: &[Message]) -> u64 {
    let words = |message: &Message| match message {
        Message::User(text, _) => tokens(text),
        Message::Assistant(reply) => {
            tokens(&reply.text)
                + reply.calls.iter().map(|call| tokens(&call.arguments) + 20).sum::<u64>()
        }
        Message::Results(results) => results.iter().map(result_tokens).sum(),
    };
    messages.iter().map(|message| words(message) + pictures(message) as u64 * PICTURE_TOKENS).sum()
}

fn result_tokens(result: &ToolResult) -> u64 {
    tokens(&result.text) + 10
}

/// The tokens that every request starts with.
pub(crate) fn overhead(system: &str, tools: &[ToolDef]) -> u64 {
    let tools = tools.iter().map(|tool| {
        tokens(&tool.description) + tokens(&serde_json::json!(tool.schema).to_string()) + 10
    });
    tokens(system) + tools.sum::<u64>()
}

/// The running size of a conversation, so that a turn need not measure all of it again.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub tokens: u64,
    pub pictures: usize,
}

impl Tally {
    pub(crate) fn of(messages: &[Message]) -> Self {
        let mut tally = Self::default();
        messages.iter().for_each(|message| tally.add(message));
        tally
    }

    pub(crate) fn add(&mut self, message: &Message) {
        self.tokens += size(std::slice::from_ref(message));
        self.pictures += pictures(message);
    }

    pub(crate) fn add_result(&mut self, result: &ToolResult) {
        self.tokens += result_tokens(result) + result.images.len() as u64 * PICTURE_TOKENS;
        self.pictures += result.images.len();
    }
}
