//! The agent loop: ask the model, run the tools that it calls, and repeat until it answers.
//!
//! The agent gets its tools as a [`Toolbox`], and defines only those in [`memory`]. It prints nothing, and reports
//! everything, including the task's end, as an [`Event`]. All state that outlasts a task is in the [`Conversation`], so
//! a task is stopped by dropping its future, and the next task continues from there.

mod completion;
mod context;
mod conversation;
mod limits;
mod loops;
pub mod memory;
mod prompt;
mod sub_agent;
mod subtask;
mod summaries;
mod tokens;
mod turn;

use std::sync::{Arc, Mutex};

use completion::CompletionTracker;
use conversation::Record;
pub use conversation::{Conversation, Conversations, Listing, ModelName, RewindPoint};
use deskhand_model::{Image, Message, Model, Stop, ToolCall, ToolDef, ToolResult, Usage};
use deskhand_toolbox::{
    Answer, Event, Events, Outcome, Output, Question, Tokens, Toolbox, abridge, lock, tr,
};
pub use limits::Limits;
use limits::{Budget, Spent, Timer};
use loops::LoopDetector;
use prompt::{SystemPrompt, situation};
pub use subtask::run_subtask;
use tokens::Tally;

/// How many empty replies in a row the model is asked to follow up.
const MAX_EMPTY_REPLIES: u32 = 2;

/// Queues the messages that the user types while a task runs. The model gets them before its next turn.
#[derive(Clone, Default)]
pub struct Inbox(Arc<Mutex<Vec<String>>>);

impl Inbox {
    /// Adds a message.
    pub fn send(&self, text: String) {
        lock(&self.0).push(text);
    }

    /// Removes and returns the queued messages.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0))
    }
}

/// Runs one task with a model and a toolbox.
pub struct Agent<'a> {
    model: &'a Model,
    small_model: Option<&'a Model>,
    toolbox: &'a Toolbox,
    conversation: &'a mut Conversation,
    prompt: SystemPrompt,
    /// The text of `prompt`.
    system: String,
    /// The size of context that `system` was fitted to.
    fitted_to: u64,
    tools: Vec<ToolDef>,
    /// The tokens in `system` and `tools`.
    overhead: u64,
    tally: Tally,
    loops: LoopDetector,
    completion: CompletionTracker,
    budget: Arc<Budget>,
    /// Whether this is a sub-agent, whose words are for another agent and not for the user.
    is_sub_agent: bool,
}

/// Why a task ended without an answer.
struct Halt(Outcome, String);

/// How a task ended.
#[derive(Debug, Clone)]
pub struct Ending {
    /// The outcome that is reported to programs.
    pub outcome: Outcome,
    /// The answer, or why there is none.
    pub text: String,
    /// Why the model's last reply ended, if the task ended with that reply.
    pub last_reply: Option<Stop>,
}

impl<'a> Agent<'a> {
    /// Creates an agent. `notes`, such as a project's rules, join the system prompt. `small_model` writes summaries.
    pub fn new(
        model: &'a Model,
        small_model: Option<&'a Model>,
        toolbox: &'a Toolbox,
        notes: &[String],
        conversation: &'a mut Conversation,
    ) -> Self {
        let first = conversation.situations.as_ref().map(|known| known.in_prompt.clone());
        let first = first.unwrap_or_else(|| situation(toolbox));
        let mut agent = Self {
            model,
            small_model,
            toolbox,
            prompt: SystemPrompt::new(toolbox.prompts(), toolbox.workspace().root(), &first, notes),
            system: String::new(),
            fitted_to: 0,
            tools: Vec::new(),
            overhead: 0,
            tally: Tally::default(),
            conversation,
            loops: LoopDetector::default(),
            completion: CompletionTracker::default(),
            budget: Arc::default(),
            is_sub_agent: false,
        };
        agent.answer_open_calls();
        agent.tally = Tally::of(&agent.conversation.messages);
        agent
    }

    /// Runs `task` until it ends or `stop` resolves. `attached` holds the files and images that came with it.
    pub async fn run(
        mut self,
        task: &str,
        attached: Output,
        inbox: &Inbox,
        limits: Limits,
        stop: impl Future<Output = ()>,
    ) -> Ending {
        self.begin(task, attached);
        let mut timer = Timer::new(limits.task_timeout, self.toolbox.user());
        let turns = self.as_parent(limits).scope(self.run_turns(limits, inbox));
        let (outcome, text) = tokio::select! {
            // `stop` is polled first, so that a stopped task cannot start another call.
            biased;
            () = stop => (Outcome::Stopped, tr!("Stopped.")),
            ended = timer.timed(turns) => match ended.flatten() {
                Ok(answer) => (Outcome::Done, answer),
                Err(Halt(outcome, why)) => (outcome, why),
            },
        };
        self.end(outcome, text)
    }

    /// Announces the task, and adds it to the conversation.
    fn begin(&mut self, task: &str, attached: Output) {
        let events = self.toolbox.events();
        events.emit(Event::TaskStarted {
            task: task.into(),
            model: self.model.endpoint().model.clone(),
            conversation: self.conversation.id.clone(),
        });
        self.add_record(Record::Task { sent_at: std::time::SystemTime::now() });
        self.add_record(Record::Goal {
            text: events.masked(task),
            is_new: self.conversation.is_answered,
        });
        let news = self.news().unwrap_or_default();
        self.add_user_message(Output {
            text: format!("{task}\n\n{}{news}", attached.text).trim_end().into(),
            ..attached
        });
    }

    /// Decides whether a task with an answer counts as done, and announces its end.
    fn end(&mut self, outcome: Outcome, text: String) -> Ending {
        let is_answered = outcome == Outcome::Done;
        let mut reason = None;
        if is_answered {
            self.add_record(Record::Answered);
            let unstored = || tr!("The conversation could not be stored.");
            reason = self
                .completion
                .reason()
                .or_else(|| (!self.conversation.is_stored()).then(unstored));
        }
        let outcome = if reason.is_some() { Outcome::Failed } else { outcome };
        let last_reply = match self.conversation.messages.last() {
            Some(Message::Assistant(reply)) if is_answered || reply.stop == Stop::Refused => {
                Some(reply.stop)
            }
            _ => None,
        };
        self.answer_open_calls();
        let events = self.toolbox.events();
        let ending = Ending { outcome, text: events.masked(&text), last_reply };
        let Spent { turns, usage, .. } = self.budget.spent();
        events.emit(Event::TaskFinished { outcome, text, reason, turns, usage });
        ending
    }

    /// Replaces all but the last turn with a summary.
    pub async fn compact(mut self) {
        self.refresh_setting();
        self.compact_if_needed(true).await;
    }

    async fn run_turns(&mut self, limits: Limits, inbox: &Inbox) -> Result<String, Halt> {
        let (mut answer, mut empty_replies) = (None, 0);
        loop {
            let steering = inbox.take();
            if let Some(answer) = answer.take().filter(|_| steering.is_empty()) {
                return Ok(answer);
            }
            steering.into_iter().for_each(|text| self.steer(&text));
            self.budget.allow_turn(limits, self.toolbox.user()).await?;
            let reply = self.ask_model().await?;
            let is_empty = reply.calls.is_empty() && reply.text.trim().is_empty();
            empty_replies = if is_empty { empty_replies + 1 } else { 0 };
            let failed = |why: &str| {
                Err(Halt(Outcome::Failed, format!("{why} {}", reply.text).trim().into()))
            };
            match (reply.stop, reply.calls.is_empty()) {
                (Stop::Refused, _) => return failed("The model's service refused to answer."),
                (Stop::Truncated, true) => {
                    return failed(
                        "The model's answer was cut short; raise max_tokens in its settings.",
                    );
                }
                (Stop::Complete, true) if is_empty && empty_replies <= MAX_EMPTY_REPLIES => {
                    let reminder =
                        "[Your reply was empty. Call the next tool, or give your answer.]";
                    self.add_record(Record::Message(Message::User(reminder.into(), Vec::new())));
                }
                (Stop::Complete, true) if is_empty => {
                    return failed(
                        "The model ended without an answer. Try again, or use another model.",
                    );
                }
                (Stop::Complete, true) => answer = Some(reply.text),
                (Stop::Paused, true) => {}
                (stop, false) => {
                    for call in &reply.calls {
                        if self.handle_call(call, stop).await >= loops::STOP_AT {
                            self.ask_about_loop(call).await?;
                        }
                    }
                }
            }
        }
    }

    async fn ask_about_loop(&mut self, call: &ToolCall) -> Result<(), Halt> {
        let what = format!("{} {}", call.name, abridge(&call.arguments, 300));
        let title = tr!("The model keeps repeating a step, with the same result. Go on?");
        if self.toolbox.user().ask(Question::new(title, &what)).await != Some(Answer::Once) {
            let why = tr!(
                "The task is unfinished: the model kept repeating {what}, with the same result. What should it try instead?",
                what
            );
            return Err(Halt(Outcome::Limit, why));
        }
        self.loops = Default::default();
        Ok(())
    }

    /// A remark on a situation that has changed. It goes with the task, since a new system prompt would void the
    /// service's cache.
    fn news(&mut self) -> Option<String> {
        let now = situation(self.toolbox);
        let told = self.conversation.situations.as_ref().map(|known| known.latest.clone());
        if told.as_ref() == Some(&now) {
            return None;
        }
        self.add_record(Record::Situation(now.clone()));
        told.map(|_| format!("\n[{now}]"))
    }

    fn steer(&mut self, text: &str) {
        let text = self.toolbox.events().masked(text);
        self.toolbox.events().emit(Event::Steered { text: text.clone() });
        self.completion = Default::default();
        self.add_record(Record::Goal { text: text.clone(), is_new: false });
        self.add_user_message(text.into());
    }

    /// Adds a message from the user.
    fn add_user_message(&mut self, words: Output) {
        let (text, images) = self.for_model(words);
        self.add_record(Record::Message(Message::User(
            self.toolbox.events().masked(&text),
            images,
        )));
    }

    /// The text and the pictures of an output, as this model can take them.
    fn for_model(&self, Output { mut text, mut images, .. }: Output) -> (String, Vec<Image>) {
        if !self.model.endpoint().vision && !images.is_empty() {
            text += "\n[The picture is left out: this model is set up as text-only.]";
            images.clear();
        }
        let images = images.into_iter().map(|image| Image::new(image.media_type, &image.bytes));
        (text, images.collect())
    }

    fn answer_open_calls(&mut self) {
        let stored =
            self.conversation.answer_open_calls(|id| self.toolbox.take_interrupted_output(id));
        warn_if_not_stored(stored, self.toolbox.events());
    }

    fn add_record(&mut self, record: Record) {
        match &record {
            Record::Message(message) => self.tally.add(message),
            Record::Result(result) => self.tally.add_result(result),
            Record::Rewrite { messages, .. } => self.tally = Tally::of(messages),
            _ => {}
        }
        let stored = self.conversation.push(record);
        warn_if_not_stored(stored, self.toolbox.events());
    }
}

/// Tells the user if a change to a conversation has failed to be `stored`.
pub fn warn_if_not_stored(stored: std::io::Result<()>, events: &Events) {
    if let Err(error) = stored {
        events.notice(format!(
            "This conversation is no longer stored ({error}). Check the disk, or set DESKHAND_HOME."
        ));
    }
}

fn usage_with_cost(model: &Model, usage: Usage) -> Tokens {
    let Usage { input, cached, output } = usage;
    Tokens { input, cached, output, cost: model.endpoint().price.map(|price| price.of(usage)) }
}

fn failure(call: &ToolCall, text: String) -> ToolResult {
    ToolResult { call_id: call.id.clone(), text, images: Vec::new(), is_error: true }
}
