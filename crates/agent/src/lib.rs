//! The loop: ask the model, run the tools that it calls, and repeat until it answers.
//!
//! The agent gets its tools as a [`Toolbox`] and knows none of them. It prints nothing: all that
//! it has to tell, its ending included, is an [`Event`].

mod errand;
mod limits;

use deskhand_model::{
    Image, Message, Model, ModelError, Progress, Reply, Request, Stop, ToolCall, ToolDef,
    ToolResult,
};
use deskhand_toolbox::{Event, Outcome, Spec, Tokens, Toolbox};
use limits::Budget;
pub use limits::Limits;

const SYSTEM_PROMPT: &str = include_str!("../prompts/system.md");

/// A model at work with a toolbox.
pub struct Agent<'a> {
    model: &'a Model,
    toolbox: &'a Toolbox,
    system: String,
    tools: Vec<ToolDef>,
    history: Vec<Message>,
    turns: u32,
    usage: Tokens,
}

/// Why a task ended without an answer.
struct Halt(Outcome, String);

impl<'a> Agent<'a> {
    /// An agent that is told the `notes`, such as why a tool is missing.
    pub fn new(model: &'a Model, toolbox: &'a Toolbox, notes: &[String]) -> Self {
        let workspace = toolbox.workspace().root();
        let place = format!("System: {}. Workspace: {}", std::env::consts::OS, workspace.display());

        Self {
            model,
            toolbox,
            system: [&[SYSTEM_PROMPT.into(), place], notes].concat().join("\n"),
            tools: Vec::new(),
            history: Vec::new(),
            turns: 0,
            usage: Tokens::default(),
        }
    }

    /// Does `task`, unless `stop` comes first.
    pub async fn run(
        mut self,
        task: &str,
        limits: Limits,
        stop: impl Future<Output = ()>,
    ) -> Outcome {
        let events = self.toolbox.events();
        events.emit(Event::TaskStarted {
            task: task.into(),
            model: self.model.endpoint().model.clone(),
        });
        self.history.push(Message::User(task.into(), Vec::new()));
        let (outcome, text) = tokio::select! {
            ended = self.work(Budget::new(limits, self.toolbox.user())) => match ended {
                Ok(answer) => (Outcome::Done, answer),
                Err(Halt(outcome, why)) => (outcome, why),
            },
            () = stop => (Outcome::Stopped, "Stopped.".into()),
        };
        events.emit(Event::TaskFinished { outcome, text, turns: self.turns, usage: self.usage });
        outcome
    }

    async fn work(&mut self, mut budget: Budget<'_>) -> Result<String, Halt> {
        loop {
            budget.allow_turn(self.turns).await?;
            let reply = budget.timed(self.ask_model()).await??;
            self.history.push(Message::Assistant(reply.clone()));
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
                (Stop::Complete, true) if reply.text.trim().is_empty() => {
                    return failed(
                        "The model ended without an answer. Try again, or use another model.",
                    );
                }
                (Stop::Complete, true) => return Ok(reply.text),
                (Stop::Paused, true) => {}
                (stop, false) => {
                    let mut results = Vec::new();
                    for call in &reply.calls {
                        results.push(match stop {
                            Stop::Truncated => self.skip_truncated(call),
                            _ => budget.timed(self.run_call(call)).await?,
                        });
                    }
                    self.history.push(Message::Results(results));
                }
            }
        }
    }

    async fn ask_model(&mut self) -> Result<Reply, Halt> {
        let events = self.toolbox.events();
        self.refresh_tools();
        self.turns += 1;
        events.emit(Event::TurnStarted { turn: self.turns });
        let request = Request { system: &self.system, tools: &self.tools, messages: &self.history };
        let mut report = |progress: Progress<'_>| match progress {
            Progress::Text("") | Progress::Reasoning("") => {}
            Progress::Text(delta) => events.emit(Event::Text { delta: delta.into() }),
            Progress::Reasoning(delta) => events.emit(Event::Reasoning { delta: delta.into() }),
            Progress::Retry(error, wait) => {
                events.emit(Event::Retry {
                    reason: error.to_string(),
                    wait_ms: wait.as_millis() as u64,
                });
            }
        };
        let reply =
            self.model.complete(request, &mut report).await.map_err(|error| self.halt(&error))?;
        let usage = Tokens {
            input: reply.usage.input,
            cached: reply.usage.cached,
            output: reply.usage.output,
        };
        self.usage += usage;
        let (turn, text, calls) = (self.turns, reply.text.clone(), reply.calls.len());
        events.emit(Event::TurnFinished { turn, text, calls, usage });
        Ok(reply)
    }

    fn refresh_tools(&mut self) {
        let define = |Spec { name, description, schema, .. }| ToolDef { name, description, schema };
        let tools: Vec<_> = self.toolbox.specs().into_iter().map(define).collect();
        if tools != self.tools {
            self.tools = tools;
            self.history.iter_mut().for_each(Message::unbind);
        }
    }

    fn halt(&self, error: &ModelError) -> Halt {
        let outcome =
            if error.is_misconfiguration() { Outcome::Misconfigured } else { Outcome::Failed };
        let endpoint = self.model.endpoint();
        let origin = endpoint.base_url.origin().ascii_serialization();
        Halt(outcome, format!("{} at {origin}: {error}.", endpoint.model))
    }

    async fn run_call(&self, call: &ToolCall) -> ToolResult {
        let mut output = match self.toolbox.call(&call.id, &call.name, &call.arguments).await {
            Ok(output) => output,
            Err(error) => return failure(call, error.to_string()),
        };
        if !output.images.is_empty() && !self.model.endpoint().vision {
            output.images.clear();
            output.text.push_str("\n[The picture is left out: this model is set up as text-only.]");
        }
        let images =
            output.images.into_iter().map(|image| Image::new(image.media_type, &image.bytes));
        ToolResult {
            call_id: call.id.clone(),
            text: output.text,
            images: images.collect(),
            is_error: false,
        }
    }

    /// A cut call may still parse, and then write half a file.
    fn skip_truncated(&self, call: &ToolCall) -> ToolResult {
        self.toolbox
            .events()
            .notice(format!("The model's reply was cut short, so `{}` did not run.", call.name));
        failure(
            call,
            "Your reply hit its length limit, so this call did not run. Send smaller calls.".into(),
        )
    }
}

fn failure(call: &ToolCall, text: String) -> ToolResult {
    ToolResult { call_id: call.id.clone(), text, images: Vec::new(), is_error: true }
}
