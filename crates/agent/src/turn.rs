//! One turn: sends a request to the model, and runs the calls in its reply.

use deskhand_model::{ModelError, Progress, Reply, Request, Stop, ToolCall, ToolDef, ToolResult};
use deskhand_toolbox::{
    CallReport, Code, Detail, Event, Outcome, Spec, ToolError, ToolKind, fingerprint, tr,
};

use crate::conversation::Record;
use crate::{Agent, Halt, failure, loops, tokens, usage_with_cost};

/// How often a request that turns out too large is shortened and sent again.
const MAX_OVERFLOWS: u32 = 5;
/// A longer result is condensed by the small model.
const CONDENSED_BYTES: usize = 10_000;
/// Only these tools' results are condensed. The model needs the exact text of the others.
const CONDENSED_KINDS: [ToolKind; 3] = [ToolKind::Execute, ToolKind::Poll, ToolKind::Remote];

impl Agent<'_> {
    /// Gets the model's next reply, and adds it to the conversation.
    pub(crate) async fn ask_model(&mut self) -> Result<Reply, Halt> {
        let (turn, mut overflows) = (self.budget.add_turn(), 0);
        let reply = loop {
            self.refresh_setting();
            self.compact_if_needed(false).await;
            match self.request(turn).await {
                Err(error @ ModelError::Overflow(_))
                    if overflows < MAX_OVERFLOWS && self.narrow_context(&error) =>
                {
                    overflows += 1;
                }
                reply => break reply.map_err(|error| self.halt(&error))?,
            }
        };
        let usage = usage_with_cost(self.model, reply.usage);
        self.budget.add_usage(usage);
        self.add_record(Record::Message(deskhand_model::Message::Assistant(reply.clone())));
        let (text, calls) = (reply.text.clone(), reply.calls.len());
        self.toolbox.events().emit(Event::TurnFinished { turn, text, calls, usage });
        Ok(reply)
    }

    /// Lowers the known size of the context after `overflow`. Returns whether a shorter request is possible.
    fn narrow_context(&self, overflow: &ModelError) -> bool {
        let stated = overflow.context_tokens().filter(|&size| size < self.model.context_tokens());
        let can_shorten = stated.is_some() || self.conversation.messages.len() > 1;
        if can_shorten {
            self.model.narrow_context(stated.unwrap_or(self.context_used() * 9 / 10));
        }
        can_shorten
    }

    async fn request(&self, turn: u32) -> Result<Reply, ModelError> {
        let events = self.toolbox.events();
        events.emit(Event::TurnStarted {
            turn,
            context_used: self.context_used(),
            context_tokens: self.model.context_tokens(),
        });
        let mut report = |progress: Progress<'_>| match progress {
            Progress::Text("") | Progress::Reasoning("") => {}
            Progress::Text(_) | Progress::Reasoning(_) if self.is_sub_agent => {}
            Progress::Text(delta) => events.emit(Event::Text { delta: delta.into() }),
            Progress::Reasoning(delta) => events.emit(Event::Reasoning { delta: delta.into() }),
            Progress::Retry(reason, wait) => events
                .emit(Event::Retry { reason: reason.into(), wait_ms: wait.as_millis() as u64 }),
        };
        let request = Request {
            system: &self.system,
            tools: &self.tools,
            messages: &self.conversation.messages,
        };
        self.model.complete(request, &mut report).await
    }

    /// Brings the system prompt and the tools up to date with the servers, and with the size of the context.
    pub(crate) fn refresh_setting(&mut self) {
        let context_tokens = self.model.context_tokens();
        self.toolbox.fit_to_context(context_tokens);
        let define = |Spec { name, description, schema, .. }| ToolDef { name, description, schema };
        let tools: Vec<_> = self.toolbox.specs().into_iter().map(define).collect();
        if (&tools, context_tokens) == (&self.tools, self.fitted_to) {
            return;
        }
        let (system, is_cut) = self.prompt.text(context_tokens);
        let setting = fingerprint(format!("{system}{tools:?}"));
        self.overhead = tokens::overhead(&system, &tools);
        (self.system, self.fitted_to, self.tools) = (system, context_tokens, tools);
        if setting == self.conversation.setting {
            return;
        }
        self.add_record(Record::Setting(setting));
        if is_cut && !self.is_sub_agent {
            self.toolbox.events().notice(tr!(
                "The model gets only the start of your longer instructions, since its context holds {context_tokens} tokens. Shorten them, or give the model a larger context.",
                context_tokens
            ));
        }
    }

    fn halt(&self, error: &ModelError) -> Halt {
        let outcome =
            if error.is_misconfiguration() { Outcome::Misconfigured } else { Outcome::Failed };
        let endpoint = self.model.endpoint();
        let origin = endpoint.base_url.origin().ascii_serialization();
        Halt(outcome, format!("{} at {origin}: {error}.", endpoint.model))
    }

    /// Runs `call`, unless `stop` shows that its reply was truncated, and adds the result to the conversation. Returns
    /// how often the call has been repeated with the same result.
    pub(crate) async fn handle_call(&mut self, call: &ToolCall, stop: Stop) -> u32 {
        let report = match stop {
            Stop::Truncated => self.skip_truncated(call),
            _ => self.toolbox.call_for_model(&call.id, &call.name, &call.arguments).await,
        };
        self.completion.note(&call.name, &report);
        let CallReport { kind, result, details, notes } = report;
        let mut result = match result {
            Ok(output) => {
                let (text, images) = self.for_model(output);
                ToolResult { call_id: call.id.clone(), text, images, is_error: false }
            }
            Err(error) if stop == Stop::Truncated => failure(call, error.message),
            Err(error) => failure(call, error.to_string()),
        };
        let repeats = self.loops.note(call, kind, &result);
        if result.text.len() > CONDENSED_BYTES
            && CONDENSED_KINDS.contains(&kind)
            && let Some(short) = self.condense(call, &result.text).await
        {
            result.text = short + &notes;
        }
        if repeats >= loops::WARN_AT {
            result.text += "\n[You have made this same call before, with this same result. Try another way, or stop and say what blocks you.]";
        }
        for detail in details.into_iter().filter(|_| repeats == 0) {
            match detail {
                Detail::Plan { text } => self.add_record(Record::Plan(text)),
                Detail::Finding { text } => self.add_record(Record::Finding(text)),
                _ => {}
            }
        }
        self.add_record(Record::Result(result));
        repeats
    }

    /// Fails a call from a truncated reply. Its arguments may still parse, and would then write half a file.
    fn skip_truncated(&self, call: &ToolCall) -> CallReport {
        self.toolbox
            .events()
            .notice(format!("The model's reply was cut short, so `{}` did not run.", call.name));
        let why = "Your reply hit its length limit, so this call did not run. Send smaller calls.";
        CallReport {
            kind: self.toolbox.kind_of(&call.name),
            result: Err(ToolError::new(Code::InvalidArgs, why)),
            details: Vec::new(),
            notes: String::new(),
        }
    }
}
