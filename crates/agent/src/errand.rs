//! A small job with a few tools, which ends in one of some given words.

use deskhand_model::{Message, Model};
use deskhand_toolbox::{Output, Prompt, Toolbox, abridge};

use crate::conversation::Record;
use crate::{Agent, Conversation, Halt};

/// Does what `brief` asks, in at most `max_turns`. Returns the one of `verdicts` that the answer
/// starts with, and the rest of it.
pub async fn errand(
    model: &Model,
    toolbox: &Toolbox,
    instructions: Prompt,
    brief: Output,
    max_turns: u32,
    verdicts: &[&'static str],
) -> Result<(&'static str, String), String> {
    let mut conversation = Conversation::default();
    let mut agent = Agent::new(model, None, toolbox, &[], &mut conversation);
    agent.system = toolbox.prompts().get(instructions).into();
    agent.hear(brief);
    while agent.turns < max_turns {
        let reply = agent.ask_model().await.map_err(|Halt(_, why)| why)?;
        if reply.calls.is_empty() {
            if let Some(verdict) = verdict(&reply.text, verdicts) {
                return Ok(verdict);
            }
            let reminder =
                format!("Use a tool, or start your reply with one of: {}.", verdicts.join(", "));
            agent.keep(Record::Message(Message::User(reminder, Vec::new())));
        }
        for call in &reply.calls {
            if agent.answer(call, reply.stop).await > 0 {
                return Err(format!(
                    "it repeated a call, with the same result: {}",
                    abridge(&call.arguments, 200)
                ));
            }
        }
    }
    Err(format!("it had not finished after {max_turns} model calls."))
}

/// The verdict that starts a line of `answer`. Models reason first, and set it in bold.
fn verdict(answer: &str, verdicts: &[&'static str]) -> Option<(&'static str, String)> {
    answer.lines().rev().find_map(|line| {
        let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (verdict, rest) =
            verdicts.iter().find_map(|&word| Some((word, line.strip_prefix(word)?)))?;
        Some((verdict, rest.trim_start_matches(|c| "*`:：.。,，-— ".contains(c)).into()))
    })
}
