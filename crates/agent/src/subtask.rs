//! Runs a short subtask with a few tools, which ends when the model answers with one of the given verdicts.

use deskhand_model::{Message, Model};
use deskhand_toolbox::{Output, Prompt, Toolbox, abridge};

use crate::conversation::Record;
use crate::{Agent, Conversation, Halt};

/// Has the model do what `brief` asks, in at most `max_turns`. Returns the verdict, which is one of `verdicts`, and the
/// rest of its line.
pub async fn run_subtask(
    model: &Model,
    toolbox: &Toolbox,
    instructions: Prompt,
    brief: Output,
    max_turns: u32,
    verdicts: &[&'static str],
) -> Result<(&'static str, String), String> {
    let mut conversation = Conversation::default();
    let mut agent = Agent::new(model, None, toolbox, &[], &mut conversation);
    agent.prompt.instructions = toolbox.prompts().get(instructions).into();
    agent.add_user_message(brief);
    for _ in 0..max_turns {
        let reply = agent.ask_model().await.map_err(|Halt(_, why)| why)?;
        if reply.calls.is_empty() {
            if let Some(verdict) = verdict(&reply.text, verdicts) {
                return Ok(verdict);
            }
            let reminder =
                format!("Use a tool, or start your reply with one of: {}.", verdicts.join(", "));
            agent.add_record(Record::Message(Message::User(reminder, Vec::new())));
        }
        for call in &reply.calls {
            if agent.handle_call(call, reply.stop).await > 0 {
                return Err(format!(
                    "it repeated a call, with the same result: {}",
                    abridge(&call.arguments, 200)
                ));
            }
        }
    }
    Err(format!("it had not finished after {max_turns} model calls."))
}

/// Finds the last line of `answer` that starts with a verdict. Models often reason first, and put the verdict in bold.
fn verdict(answer: &str, verdicts: &[&'static str]) -> Option<(&'static str, String)> {
    answer.lines().rev().find_map(|line| {
        let line = line.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (verdict, rest) =
            verdicts.iter().find_map(|&word| Some((word, line.strip_prefix(word)?)))?;
        Some((verdict, rest.trim_start_matches(|c| "*`:：.。,，-— ".contains(c)).into()))
    })
}
