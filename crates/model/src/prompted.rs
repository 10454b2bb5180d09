//! Sends tools, calls and results as plain text, for models and servers without native tool calls.

use serde_json::json;

use crate::text_calls::{CLOSE, OPEN};
use crate::{Message, Reply, Request, ToolCall, ToolDef};

/// Follows each of the user's messages. By then a small model has lost sight of its tools, and says that it cannot act.
const CUE: &str = include_str!("../prompts/cue.md");

/// The system prompt, with the `instructions` on how to call a tool, and the tools.
pub(crate) fn system(request: Request<'_>, instructions: &str) -> String {
    let describe = |tool: &ToolDef| {
        format!("\n\n{}: {}\nArguments: {}", tool.name, tool.description, json!(tool.schema))
    };
    format!(
        "{}\n\n{}{}",
        request.system,
        instructions.trim(),
        request.tools.iter().map(describe).collect::<String>()
    )
}

/// `history`, with its calls and results as text.
pub(crate) fn messages(history: &[Message]) -> Vec<Message> {
    let mut messages = Vec::new();
    for message in history {
        let (text, mut images) = match message {
            Message::Assistant(reply) => {
                let call = |call: &ToolCall| {
                    format!(
                        "\n{OPEN}\n{{\"name\": {}, \"arguments\": {}}}\n{CLOSE}",
                        json!(call.name),
                        call.input_text()
                    )
                };
                let text = (reply.text.clone() + &reply.calls.iter().map(call).collect::<String>())
                    .trim()
                    .into();
                messages.push(Message::Assistant(Reply { text, ..Reply::default() }));
                continue;
            }
            Message::User(text, images) => (format!("{text}\n\n{}", CUE.trim()), images.clone()),
            Message::Results(results) => {
                // The closing tag is escaped, so that a result cannot end its own block and pose as the user.
                let texts = results.iter().map(|result| {
                    format!(
                        "<tool_result>\n{}\n</tool_result>",
                        result.text.replace("</tool_result", "<\\/tool_result")
                    )
                });
                (
                    texts.collect::<Vec<_>>().join("\n"),
                    results.iter().flat_map(|result| result.images.clone()).collect(),
                )
            }
        };
        // Many chat templates require alternating roles, so consecutive user messages are joined.
        match messages.last_mut() {
            Some(Message::User(before, pictures)) => {
                *before += &format!("\n\n{text}");
                pictures.append(&mut images);
            }
            _ => messages.push(Message::User(text, images)),
        }
    }
    messages
}
