//! Logs the steps and calls of a session, so that they can be saved as a script.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use deskhand_desktop::{RecordedStep, StepObserver, StepRelevance};
use deskhand_toolbox::{Detail, Event, MASK, ToolKind, lock};
use serde_json::Value;

use crate::format::{Hint, ToolCall, template};

/// Beyond this many entries, nothing more is logged and saving is refused.
pub(super) const MAX_ENTRIES: usize = 5000;

/// Programs that only look, which is how a model finds its way and no part of the task.
const ONLY_LOOK: &[&str] = &[
    "ls", "dir", "cat", "head", "tail", "pwd", "which", "file", "stat", "wc", "grep", "rg", "echo",
    "cd",
];

/// One logged action.
#[derive(Debug, Clone)]
pub(crate) enum Entry {
    Step(RecordedStep),
    Hint(Hint),
    /// A command, or a call of a tool.
    Call(Called),
    /// The description of an action that may have had an effect, but that no hint can repeat.
    Unscriptable(String),
}

/// A command or a call that has succeeded.
#[derive(Debug, Clone)]
pub(crate) struct Called {
    pub request: Request,
    /// Whether it changed nothing, so that a script needs it only for its answer.
    pub only_reads: bool,
    pub answer: String,
    /// The answer as JSON, if the tool gave that beside its text.
    pub data: Option<Arc<Value>>,
}

/// What was sent, with no placeholders.
#[derive(Debug, Clone)]
pub(crate) enum Request {
    Command(String),
    Tool(ToolCall),
}

impl Entry {
    fn call(request: Request, only_reads: bool) -> Self {
        Self::Call(Called { request, only_reads, answer: String::new(), data: None })
    }

    fn tool_call(server: Option<&String>, tool: &str, arguments: &Value, only_reads: bool) -> Self {
        if arguments.to_string().contains(MASK) && !only_reads {
            return Self::Unscriptable(format!("{tool}, which was given a secret"));
        }
        let arguments = arguments.as_object().cloned().unwrap_or_default();
        let call = ToolCall { result: None, server: server.cloned(), tool: tool.into(), arguments };
        Self::call(Request::Tool(call), only_reads)
    }

    pub(super) fn as_step(&self) -> Option<&RecordedStep> {
        match self {
            Self::Step(recorded) => Some(recorded),
            _ => None,
        }
    }

    /// Whether a script must repeat it to do the task.
    pub(super) fn is_repeated(&self) -> bool {
        !matches!(self, Self::Unscriptable(_) | Self::Call(Called { only_reads: true, .. }))
    }
}

/// Each caller's actions, in order, with those of its sub-agents.
#[derive(Default)]
pub struct StepLog(Mutex<State>);

#[derive(Default)]
struct State {
    task: String,
    entries: HashMap<String, Vec<Entry>>,
    /// Whose each call under way is, and what it will have done if it succeeds.
    open: HashMap<String, (Arc<str>, Entry)>,
}

impl State {
    fn of(&mut self, caller: &str) -> &mut Vec<Entry> {
        self.entries.entry(deskhand_toolbox::principal_of(caller).into()).or_default()
    }

    fn push(&mut self, caller: &str, entry: Entry) {
        let entries = self.of(caller);
        if entries.len() < MAX_ENTRIES {
            entries.push(entry);
        }
    }
}

impl StepLog {
    /// Returns the observer through which the desktop logs its steps.
    pub fn observer(self: &Arc<Self>) -> StepObserver {
        let step_log = self.clone();
        Arc::new(move |caller, recorded| {
            let entry = match recorded.relevance {
                StepRelevance::Failed => Entry::Unscriptable(format!(
                    "{}, which failed after its input had arrived",
                    recorded.step
                )),
                _ => Entry::Step(recorded),
            };
            lock(&step_log.0).push(caller, entry);
        })
    }

    /// Logs the task, and the tool calls that are not desktop steps.
    pub fn on_event(&self, event: &Event) {
        match event {
            Event::TaskStarted { task, .. } => lock(&self.0).task.clone_from(task),
            Event::CallStarted { id, caller, tool, kind, summary, arguments, .. } => {
                if let Some(entry) = entry_for(*kind, tool, summary, arguments) {
                    lock(&self.0).open.insert(id.clone(), (caller.clone(), entry));
                }
            }
            Event::CallFinished { id, ok, text, details, .. } => {
                let mut state = lock(&self.0);
                if let Some((caller, mut entry)) = state.open.remove(id).filter(|_| *ok) {
                    let mut structure = None;
                    if let Some(Detail::Remote { server, tool, read_only, arguments, data }) =
                        details.last()
                    {
                        entry = Entry::tool_call(Some(server), tool, arguments, *read_only);
                        structure.clone_from(data);
                    }
                    if let Entry::Call(called) = &mut entry {
                        (called.answer, called.data) = (text.clone(), structure);
                    }
                    state.push(&caller, entry);
                }
            }
            _ => {}
        }
    }

    /// Empties the log.
    pub fn clear(&self) {
        *lock(&self.0) = State::default();
    }

    pub(crate) fn len(&self, caller: &str) -> usize {
        lock(&self.0).of(caller).len()
    }

    pub(crate) fn contents(&self, caller: &str) -> (String, Vec<Entry>) {
        let mut state = lock(&self.0);
        (state.task.clone(), state.of(caller).clone())
    }

    pub(crate) fn take_since(&self, caller: &str, start: usize) -> Vec<Entry> {
        let mut state = lock(&self.0);
        let entries = state.of(caller);
        entries.split_off(start.min(entries.len()))
    }

    /// Replaces the entries from index `start` on with `run`, the hint for the script that they were done for.
    pub(crate) fn replace_since(&self, caller: &str, start: usize, run: Option<Hint>) {
        if let Some(run) = run {
            self.take_since(caller, start);
            lock(&self.0).push(caller, Entry::Hint(run));
        }
    }
}

fn entry_for(kind: ToolKind, tool: &str, summary: &str, arguments: &Value) -> Option<Entry> {
    let text = |name: &str| arguments[name].as_str().filter(|text| !text.is_empty());
    match kind {
        ToolKind::Execute if arguments["background"] != true => {
            let command = text("command")?;
            Some(Entry::call(Request::Command(command.into()), only_looks(command)))
        }
        ToolKind::Edit | ToolKind::Read if ToolCall::BUILT_IN.contains(&tool) => {
            Some(Entry::tool_call(None, tool, arguments, kind == ToolKind::Read))
        }
        ToolKind::Look => Some(Entry::Hint(Hint::Screenshot(template::escape(text("path")?)))),
        // These report their own steps, or change nothing.
        ToolKind::Operate
        | ToolKind::Delegate
        | ToolKind::Read
        | ToolKind::Search
        | ToolKind::Poll
        | ToolKind::Think => None,
        _ => Some(Entry::Unscriptable(format!("{tool} {summary}"))),
    }
}

fn only_looks(command: &str) -> bool {
    let mut programs =
        command.split(['|', '&', ';', '\n']).filter_map(|part| part.split_whitespace().next());
    !command.contains(['>', '`', '(']) && programs.all(|program| ONLY_LOOK.contains(&program))
}
