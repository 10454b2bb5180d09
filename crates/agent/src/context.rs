//! Keeping a conversation within the model's context.
//!
//! The conversation is left alone until the context is three quarters full, and is then compacted to under half.
//! Between compactions each request only extends the last, so the service's prompt cache stays valid.

use deskhand_model::{Message, Model, Request, Stop, Usage};
use deskhand_toolbox::{Event, abridge, prompt};

use crate::conversation::Record;
use crate::tokens::{length_within, pictures, size, tokens, truncate_to_tokens};
use crate::{Agent, Conversation};

/// Services lower their size limit for pictures once a request has over twenty.
const MAX_PICTURES: usize = 12;
/// How many of the newest messages keep their pictures and long results.
const RECENT_MESSAGES: usize = 4;
const STUB_CHARS: usize = 200;
/// How many characters of each call and result the summariser gets. User and model text is never truncated.
const TRANSCRIPT_CHARS: usize = 1500;

fn drop_pictures(messages: &mut [Message]) {
    let drop_from = |text: &mut String, images: &mut Vec<_>| {
        text.extend(
            (!std::mem::take(images).is_empty()).then_some("\n[The picture is no longer shown.]"),
        );
    };
    for message in messages {
        match message {
            Message::User(text, images) => drop_from(text, images),
            Message::Results(results) => results
                .iter_mut()
                .for_each(|result| drop_from(&mut result.text, &mut result.images)),
            Message::Assistant(_) => {}
        }
    }
}

/// Truncates each tool result to about `chars` characters. The trace keeps the full text.
fn cut_results(messages: &mut [Message], chars: usize) {
    for message in messages {
        let Message::Results(results) = message else { continue };
        for result in
            results.iter_mut().filter(|result| result.text.chars().count() > chars + STUB_CHARS)
        {
            result.text = format!(
                "{}\n[The rest is dropped. Call again, or `recall` {}.]",
                abridge(&result.text, chars),
                result.call_id
            );
        }
    }
}

fn transcript_of(message: &Message) -> String {
    let short = |text: &str| abridge(text, TRANSCRIPT_CHARS);
    match message {
        Message::User(text, _) => format!("User: {text}\n"),
        Message::Assistant(reply) => {
            let calls = reply
                .calls
                .iter()
                .map(|call| format!("Call: {} {}\n", call.name, short(&call.arguments)));
            (!reply.text.is_empty())
                .then(|| format!("Agent: {}\n", reply.text))
                .into_iter()
                .chain(calls)
                .collect()
        }
        Message::Results(results) => {
            results.iter().map(|result| format!("Result: {}\n", short(&result.text))).collect()
        }
    }
}

impl Agent<'_> {
    /// The tokens in the next request: the estimate, or more if the service's last count implies more.
    pub(crate) fn context_used(&self) -> u64 {
        let messages = &self.conversation.messages;
        let counted = messages.iter().enumerate().rev().find_map(|(at, message)| match message {
            Message::Assistant(reply) => Some(reply.usage.input + size(&messages[at..])),
            _ => None,
        });
        (self.overhead + self.tally.tokens).max(counted.unwrap_or(0))
    }

    /// Compacts the conversation if it is too large, or always with `force`.
    pub(crate) async fn compact_if_needed(&mut self, force: bool) {
        let (from, window, has_vision) =
            (self.context_used(), self.model.context_tokens(), self.model.endpoint().vision);
        let is_full = force || from > window * 3 / 4;
        if !is_full && self.tally.pictures <= if has_vision { MAX_PICTURES } else { 0 } {
            return;
        }
        let (mut messages, overhead) = (self.conversation.messages.to_vec(), self.overhead);
        // Scales the window to the estimate's units, since the estimate may be lower than the service's count.
        let window = window * (overhead + size(&messages)) / from.max(1);
        let room = (window * 3 / 4).saturating_sub(overhead).max(window / 8);
        let old = messages.len().saturating_sub(RECENT_MESSAGES);
        drop_pictures(&mut messages[..old]);
        if !has_vision || messages.iter().map(pictures).sum::<usize>() > MAX_PICTURES {
            drop_pictures(&mut messages);
        }
        let (mut summary, mut findings) =
            (self.conversation.summary.clone(), self.conversation.findings.clone());
        if is_full {
            cut_results(&mut messages[..old], STUB_CHARS);
            if force || size(&messages) > room / 2 {
                // The kept part starts with a reply, so that each call stays with its result.
                let starts = || {
                    (1..messages.len()).filter(|&at| matches!(messages[at], Message::Assistant(_)))
                };
                let kept = starts()
                    .find(|&at| !force && size(&messages[at..]) <= room / 4)
                    .or(starts().next_back())
                    .unwrap_or(0);
                let mut record: Vec<_> =
                    self.conversation.messages[..kept].iter().map(transcript_of).collect();
                while findings.iter().map(|finding| tokens(finding)).sum::<u64>() > room / 4 {
                    record.push(format!("Finding: {}\n", findings.remove(0)));
                }
                if kept > 0 {
                    // If summarising fails, the whole history is sent, and the next turn tries again.
                    let Some(new) = self.summarise(summary, &record.concat(), room / 4).await
                    else {
                        return self.fit_pictures();
                    };
                    summary = new;
                    messages.splice(
                        ..kept,
                        [Message::User(
                            self.summary_message(&summary, &findings, room),
                            Vec::new(),
                        )],
                    );
                }
            }
            let mut chars = deskhand_toolbox::MAX_OUTPUT_BYTES;
            while size(&messages) > room && chars > STUB_CHARS {
                chars = chars * 2 / 3;
                cut_results(&mut messages, chars);
            }
        }
        self.rewrite(messages, summary, findings);
    }

    /// Drops only the pictures that the service would refuse.
    fn fit_pictures(&mut self) {
        let limit = if self.model.endpoint().vision { MAX_PICTURES } else { 0 };
        if self.tally.pictures > limit {
            let Conversation { messages, summary, findings, .. } = &*self.conversation;
            let (mut messages, summary, findings) =
                (messages.to_vec(), summary.clone(), findings.clone());
            drop_pictures(&mut messages);
            self.rewrite(messages, summary, findings);
        }
    }

    fn rewrite(&mut self, mut messages: Vec<Message>, summary: String, findings: Vec<String>) {
        let from = self.context_used();
        for message in &mut messages {
            message.drop_signed_reasoning();
            if let Message::Assistant(reply) = message {
                reply.usage = Usage::default();
            }
        }
        self.add_record(Record::Rewrite { messages, summary, findings });
        self.loops = Default::default();
        self.toolbox.seen_files().clear();
        self.toolbox.events().emit(Event::Compacted { from, to: self.context_used() });
    }

    /// The message that replaces the dropped turns: their summary, the plan, the findings and the user's request.
    fn summary_message(&self, summary: &str, findings: &[String], room: u64) -> String {
        let goals = &self.conversation.goals;
        let goals: Vec<_> = goals
            .iter()
            .map(|goal| truncate_to_tokens(goal, room / 5 / goals.len() as u64))
            .collect();
        let parts = [
            ("Earlier turns were dropped to make room. In short", summary),
            ("Your plan", &self.conversation.plan),
            ("Your findings", &findings.join("\n")),
            ("The user's latest request, in their words", &goals.join("\n")),
        ];
        parts
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(title, text)| format!("{title}:\n{text}\n\n"))
            .collect()
    }

    /// Merges `record` into `summary`, aiming at `limit` tokens. Tries the small model first, then the main one.
    async fn summarise(&mut self, summary: String, record: &str, limit: u64) -> Option<String> {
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
    pub(crate) async fn condense(
        &mut self,
        call: &deskhand_model::ToolCall,
        text: &str,
    ) -> Option<String> {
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
        prompt: deskhand_toolbox::Prompt,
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
