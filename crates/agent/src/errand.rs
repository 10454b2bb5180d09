//! A small job with a few tools, which ends in one of some given words.

use deskhand_model::{Image, Message};
use deskhand_toolbox::{Output, abridge};

use crate::{Agent, Halt};

impl Agent<'_> {
    /// Does what `brief` asks, in at most `max_turns`. Returns the one of `verdicts` that the
    /// answer starts with, and the rest of it.
    pub async fn errand(
        mut self,
        instructions: &str,
        brief: Output,
        max_turns: u32,
        verdicts: &[&'static str],
    ) -> Result<(&'static str, String), String> {
        self.system = instructions.into();
        let images = brief.images.into_iter().filter(|_| self.model.endpoint().vision);
        let images = images.map(|image| Image::new(image.media_type, &image.bytes)).collect();
        self.history.push(Message::User(brief.text, images));
        let mut made = Vec::new();
        while self.turns < max_turns {
            let reply = self.ask_model().await.map_err(|Halt(_, why)| why)?;
            self.history.push(Message::Assistant(reply.clone()));
            if reply.calls.is_empty() {
                if let Some(verdict) = verdict(&reply.text, verdicts) {
                    return Ok(verdict);
                }
                let reminder = format!(
                    "Use a tool, or start your reply with one of: {}.",
                    verdicts.join(", ")
                );
                self.history.push(Message::User(reminder, Vec::new()));
                continue;
            }
            let mut results = Vec::new();
            for call in &reply.calls {
                let result = match reply.stop {
                    deskhand_model::Stop::Truncated => self.skip_truncated(call),
                    _ => self.run_call(call).await,
                };
                let deed = (call.name.clone(), call.arguments.clone(), result.text.clone());
                if made.contains(&deed) {
                    let call = abridge(&call.arguments, 200);
                    return Err(format!("it repeated a call, with the same result: {call}"));
                }
                made.push(deed);
                results.push(result);
            }
            self.history.push(Message::Results(results));
        }
        Err(format!("it had not finished after {max_turns} model calls."))
    }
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
