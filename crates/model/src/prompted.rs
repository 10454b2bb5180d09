//! Sends tools, calls and results as plain text, for models and servers without native tool calls.

use serde_json::json;

use crate::text_calls::{CLOSE, OPEN};
use crate::{Message, Reply, Request, ToolCall, ToolDef, ToolResult};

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
                let calls: String = reply.calls.iter().map(call_text).collect();
                let text = format!("{}{calls}", reply.text).trim().into();
                messages.push(Message::Assistant(Reply { text, ..Reply::default() }));
                continue;
            }
            Message::User(text, images) => (format!("{text}\n\n{}", CUE.trim()), images.clone()),
            Message::Results(results) => {
                let texts: Vec<_> = results.iter().map(result_text).collect();
                (
                    texts.join("\n"),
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

fn call_text(call: &ToolCall) -> String {
    let (name, arguments) = (json!(call.name), call.input_text());
    format!("\n{OPEN}\n{{\"name\": {name}, \"arguments\": {arguments}}}\n{CLOSE}")
}

/// The closing tag is escaped, so that a result cannot end its own block and pose as the user.
fn result_text(result: &ToolResult) -> String {
    let text = result.text.replace("</tool_result", "<\\/tool_result");
    format!("<tool_result>\n{text}\n</tool_result>")
}
