//! Keeping a conversation within the model's context.
//!
//! The conversation is left alone until the context is three quarters full, and is then compacted to under half.
//! Between compactions each request only extends the last, so the service's prompt cache stays valid.

use deskhand_model::{Message, Usage};
use deskhand_toolbox::{Event, MAX_OUTPUT_BYTES, abridge};

use crate::conversation::Record;
use crate::tokens::{pictures, size, tokens, truncate_to_tokens};
use crate::{Agent, Conversation};

/// Services lower their size limit for pictures once a request has over twenty.
const MAX_PICTURES: usize = 12;
/// How many of the newest messages keep their pictures and long results.
const RECENT_MESSAGES: usize = 4;
const STUB_CHARS: usize = 200;
/// How many characters of each call and result the summariser gets. User and model text is never truncated.
const TRANSCRIPT_CHARS: usize = 1500;

/// The parts of a conversation that compaction replaces.
struct Compacted {
    messages: Vec<Message>,
    summary: String,
    findings: Vec<String>,
}

impl Compacted {
    fn copy_of(conversation: &Conversation) -> Self {
        Self {
            messages: conversation.messages.to_vec(),
            summary: conversation.summary.clone(),
            findings: conversation.findings.clone(),
        }
    }
}

fn drop_pictures(messages: &mut [Message]) {
    let drop_from = |text: &mut String, images: &mut Vec<_>| {
        if !std::mem::take(images).is_empty() {
            text.push_str("\n[The picture is no longer shown.]");
        }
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

/// Truncates the results further and further, until `messages` fit in `room` tokens or only stubs are left.
fn cut_results_to_fit(messages: &mut [Message], room: u64) {
    let mut chars = MAX_OUTPUT_BYTES;
    while size(messages) > room && chars > STUB_CHARS {
        chars = chars * 2 / 3;
        cut_results(messages, chars);
    }
}

/// Where the longest end of `messages` starts that fits in `room` tokens, or else the last turn. It starts with a reply,
/// so that each call stays with its result.
fn start_of_kept(messages: &[Message], room: Option<u64>) -> usize {
    let starts = || (1..messages.len()).filter(|&at| matches!(messages[at], Message::Assistant(_)));
    let fitting = room.and_then(|room| starts().find(|&at| size(&messages[at..]) <= room));
    fitting.or(starts().next_back()).unwrap_or(0)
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
        let used = self.context_used();
        let is_full = force || used > self.model.context_tokens() * 3 / 4;
        if !is_full && self.tally.pictures <= self.max_pictures() {
            return;
        }
        let room = self.room_for_messages(used);
        let mut new = Compacted::copy_of(self.conversation);
        let old = new.messages.len().saturating_sub(RECENT_MESSAGES);
        drop_pictures(&mut new.messages[..old]);
        if new.messages.iter().map(pictures).sum::<usize>() > self.max_pictures() {
            drop_pictures(&mut new.messages);
        }
        if is_full {
            cut_results(&mut new.messages[..old], STUB_CHARS);
            if force || size(&new.messages) > room / 2 {
                let kept = start_of_kept(&new.messages, (!force).then_some(room / 4));
                // If summarising fails, the whole history is sent, and the next turn tries again.
                let Some(summarised) = self.summarise_before(kept, new, room).await else {
                    return self.fit_pictures();
                };
                new = summarised;
            }
            cut_results_to_fit(&mut new.messages, room);
        }
        self.rewrite(new);
    }

    fn max_pictures(&self) -> usize {
        if self.model.endpoint().vision { MAX_PICTURES } else { 0 }
    }

    /// How many tokens the messages may take, by the estimate, when the next request would take `used`.
    fn room_for_messages(&self, used: u64) -> u64 {
        // The window is scaled to the estimate's units, since the estimate may be lower than the service's count.
        let estimate = self.overhead + size(&self.conversation.messages);
        let window = self.model.context_tokens() * estimate / used.max(1);
        (window * 3 / 4).saturating_sub(self.overhead).max(window / 8)
    }

    /// Replaces the messages before the index `kept`, and the oldest of too many findings, with a summary.
    async fn summarise_before(
        &mut self,
        kept: usize,
        compacted: Compacted,
        room: u64,
    ) -> Option<Compacted> {
        let Compacted { mut messages, mut summary, mut findings } = compacted;
        let mut record: String =
            self.conversation.messages[..kept].iter().map(transcript_of).collect();
        while findings.iter().map(|finding| tokens(finding)).sum::<u64>() > room / 4 {
            record += &format!("Finding: {}\n", findings.remove(0));
        }
        if kept > 0 {
            summary = self.summarise(summary, &record, room / 4).await?;
            let text = self.summary_message(&summary, &findings, room);
            messages.splice(..kept, [Message::User(text, Vec::new())]);
        }
        Some(Compacted { messages, summary, findings })
    }

    /// Drops only the pictures that the service would refuse.
    fn fit_pictures(&mut self) {
        if self.tally.pictures > self.max_pictures() {
            let mut new = Compacted::copy_of(self.conversation);
            drop_pictures(&mut new.messages);
            self.rewrite(new);
        }
    }

    fn rewrite(&mut self, Compacted { mut messages, summary, findings }: Compacted) {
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
}
