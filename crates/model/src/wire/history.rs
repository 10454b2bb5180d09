//! Making a conversation acceptable to any service, whichever wrote its earlier turns.

use std::collections::HashMap;

use crate::{Endpoint, Message, Reply, Stop, ToolDef};

const MAX_NAME_BYTES: usize = 64;

/// A tool's name as it is sent. Gemini takes none that starts with a digit or a dash.
pub(super) fn wire_name(name: &str) -> String {
    match name.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        true => format!(
            "_{}",
            &name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES - 1))..]
        ),
        false => name.into(),
    }
}

/// Maps the tool names in `reply` from their [`wire_name`] back to their names in `tools`.
pub(crate) fn restore_tool_names(mut reply: Reply, tools: &[ToolDef]) -> Reply {
    for call in &mut reply.calls {
        if let Some(tool) = tools.iter().find(|tool| wire_name(&tool.name) == call.name) {
            call.name.clone_from(&tool.name);
        }
    }
    reply
}

/// `messages` without the empty replies, which some services reject. The calls of other models get ids of nine letters
/// and digits, the only form that every service accepts. `count` numbers those ids.
pub(super) fn portable(
    messages: &[Message],
    endpoint: &Endpoint,
    count: &mut usize,
) -> Vec<Message> {
    let mut messages = messages.to_vec();
    let mut renamed = HashMap::<String, Vec<String>>::new();
    for message in &mut messages {
        match message {
            Message::Assistant(reply) => {
                renamed.clear();
                let is_foreign = reply.verbatim_for(endpoint).is_none();
                for call in reply.calls.iter_mut().filter(|_| is_foreign) {
                    *count += 1;
                    let old = std::mem::replace(&mut call.id, format!("call{count:05}"));
                    renamed.entry(old).or_default().insert(0, call.id.clone());
                    call.name = wire_name(&call.name);
                }
            }
            Message::Results(results) => {
                for result in results {
                    if let Some(id) = renamed.get_mut(&result.call_id).and_then(Vec::pop) {
                        result.call_id = id;
                    }
                }
            }
            Message::User(..) => {}
        }
    }
    messages.retain(|message| match message {
        Message::Assistant(Reply { text, calls, stop, .. }) => {
            !text.trim().is_empty() || !calls.is_empty() || *stop == Stop::Paused
        }
        _ => true,
    });
    messages
}
