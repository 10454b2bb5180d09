//! Has a model shorten texts: the turns that compaction drops, and the long output of a tool.

use deskhand_model::{Message, Model, Request, Stop, ToolCall};
use deskhand_toolbox::{Prompt, abridge, prompt};

use crate::Agent;
use crate::tokens::{length_within, tokens};

impl Agent<'_> {
    /// Merges `record` into `summary`, aiming at `limit` tokens. Tries the small model first, then the main one.
    pub(crate) async fn summarise(
        &mut self,
        summary: String,
        record: &str,
        limit: u64,
    ) -> Option<String> {
        for model in self.small_model.into_iter().chain([self.model]) {
            match self.summarise_with(model, summary.clone(), record).await {
                // The model shortens an overlong summary, because truncating it would lose its last facts.
                Some(long) if tokens(&long) > limit => {
                    let brief = format!("Earlier notes, to be made half as long:\n{long}");
                    return Some(
                        self.ask_for_text(model, prompt!("summary"), brief).await.unwrap_or(long),
                    );
                }
                Some(new) => return Some(new),
                None => {}
            }
        }
        None
    }

    /// Merges `record` into `summary` with `model`, in pieces that fit that model's context.
    async fn summarise_with(
        &mut self,
        model: &Model,
        mut summary: String,
        mut record: &str,
    ) -> Option<String> {
        while !record.is_empty() {
            let (piece, rest) = record.split_at(length_within(record, model.context_tokens() / 2));
            let brief = format!("Earlier notes:\n{summary}\n\nWhat happened next:\n{piece}");
            (summary, record) = (self.ask_for_text(model, prompt!("summary"), brief).await?, rest);
        }
        Some(summary)
    }

    /// Has the small model shorten a tool's output, and adds the path of a file with the original.
    pub(crate) async fn condense(&mut self, call: &ToolCall, text: &str) -> Option<String> {
        let model =
            self.small_model.filter(|model| tokens(text) < model.context_tokens() * 2 / 3)?;
        let task = abridge(&self.conversation.goals.join("\n"), 1000);
        let brief = format!(
            "The task: {task}\nThe call: {} {}\nIts output:\n{text}",
            call.name,
            abridge(&call.arguments, 500)
        );
        let short = self
            .ask_for_text(model, prompt!("condense"), brief)
            .await
            .filter(|short| short.len() < text.len() / 2)?;
        let whole = self.toolbox.spool().keep(text.as_bytes()).ok()?;
        Some(format!(
            "{}\n[Condensed by a small model. `read` {} for the original.]\n{short}",
            abridge(text.lines().next()?, 200),
            whole.display()
        ))
    }

    async fn ask_for_text(
        &mut self,
        model: &Model,
        prompt: Prompt,
        brief: String,
    ) -> Option<String> {
        let request = Request {
            system: self.toolbox.prompts().get(prompt),
            tools: &[],
            messages: &vec![Message::User(brief, Vec::new())].into(),
        };
        let reply = model.complete(request, &mut |_| {}).await;
        let failed = |error: &_| {
            self.toolbox
                .events()
                .notice(format!("{} could not shorten a text: {error}.", model.endpoint().model))
        };
        let reply = reply.inspect_err(failed).ok()?;
        self.budget.add_usage(crate::usage_with_cost(model, reply.usage));
        Some(reply.text.trim().to_owned())
            .filter(|text| !text.is_empty() && reply.stop == Stop::Complete)
    }
}
