//! The event stream that feeds the terminal, `--json` and the trace.

mod envelope;
mod listeners;
mod privacy;
#[cfg(test)]
mod tests;

use std::ops::AddAssign;
use std::path::PathBuf;
use std::sync::Arc;

use deskhand_step::Step;
pub use envelope::{CallId, Envelope};
pub use listeners::Events;
pub use privacy::{REDACTED, without_text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Answer, Code, Delivery, Detail, Question, ToolKind, localize};

/// Something that happened. Its JSON form is public: `docs/events.md` describes each field.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(strum::EnumCount))]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(missing_docs, reason = "the fields are documented once, with the JSON form")]
pub enum Event {
    /// A task began.
    TaskStarted { task: String, model: String, conversation: String },
    /// A message that the user typed during the task was passed on to the model.
    Steered { text: String },
    /// The model has written its plan.
    Plan { plan: String },
    /// The conversation was shortened. `from` and `to` are its estimated sizes in tokens.
    Compacted { from: u64, to: u64 },
    /// A request went to the model.
    TurnStarted { turn: u32, context_used: u64, context_tokens: u64 },
    /// A piece of the model's text.
    Text { delta: String },
    /// A piece of the model's reasoning.
    Reasoning { delta: String },
    /// The request failed and is sent again. Discard the text and reasoning that this turn has streamed so far.
    Retry { reason: String, wait_ms: u64 },
    /// The model's reply is complete.
    TurnFinished { turn: u32, text: String, calls: usize, usage: Tokens },
    /// A tool was called.
    CallStarted {
        id: String,
        tool: String,
        #[serde(default)]
        kind: ToolKind,
        summary: String,
        arguments: Value,
        /// Whether the tool may type into an app, so that its arguments may hold a password.
        #[serde(skip)]
        operates: bool,
        #[serde(skip)]
        caller: Arc<str>,
    },
    /// A call is about to run one of its steps.
    Step { id: String, number: usize, step: Step },
    /// A desktop step ended.
    Acted { step: Step, ok: bool, window: String, before: Option<Shot>, after: Option<Shot> },
    /// A long call reports its progress.
    Progress { id: String, text: String },
    /// A command that a call waits for has printed more. A piece need not end with a line.
    Output { id: String, text: String },
    /// A call wrote a file.
    FileChanged { id: String, path: String, diff: String },
    /// A call ended.
    CallFinished {
        id: String,
        ok: bool,
        text: String,
        images: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        code: Option<Code>,
        #[serde(skip_serializing_if = "Option::is_none")]
        delivery: Option<Delivery>,
        elapsed_ms: u64,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        details: Vec<Detail>,
    },
    /// A script begins a row of its data.
    ScriptRow {
        row: u64,
        /// How many of this run's `total` rows have ended.
        #[serde(default)]
        ended: u64,
        #[serde(default)]
        total: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seconds_left: Option<u64>,
    },
    /// A row of a script's data ended.
    ScriptRowFinished { row: u64, status: RowStatus },
    /// A script is about to run one of its steps.
    ScriptStep { at: String, words: String, hint: Option<String> },
    /// A script's step ended.
    ScriptStepFinished { at: String, ok: bool, text: String, elapsed_ms: u64 },
    /// A script ended.
    ScriptFinished { outcome: Outcome, text: String },
    /// A picture was saved that shows why a step failed.
    Picture { title: String, path: PathBuf },
    /// The user is being asked.
    Question(Question),
    /// The user answered.
    Answered { answer: Answer },
    /// A file is being downloaded.
    Download { name: String, bytes: u64, total: u64 },
    /// A message for the user that does not interrupt the work.
    Notice { text: String },
    /// A task ended, with the model's answer or the reason why there is none.
    TaskFinished {
        outcome: Outcome,
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
        turns: u32,
        usage: Tokens,
    },
}

impl Event {
    /// Puts what Deskhand itself says in this event into the user's language. A front end does that before it shows one.
    #[must_use]
    pub fn localized(mut self) -> Self {
        match &mut self {
            Self::CallFinished { ok: false, text, .. }
            | Self::Notice { text }
            | Self::Progress { text, .. }
            | Self::Retry { reason: text, .. }
            | Self::ScriptFinished { text, .. }
            | Self::ScriptStepFinished { text, .. }
            | Self::TaskFinished { reason: Some(text), .. } => *text = localize(text),
            // A task that is done, or that has a reason, ends with the model's own words.
            Self::TaskFinished { outcome, text, .. } if *outcome != Outcome::Done => {
                *text = localize(text);
            }
            _ => {}
        }
        self
    }
}

/// A screenshot in the trace's folder.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Shot {
    /// The file name.
    pub file: String,
    /// The size of the captured area, in screen pixels.
    pub size: [i32; 2],
    /// The step's target within that area: left, top, width and height.
    pub target: Option<[i32; 4]>,
}

/// How a task or a script ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The work was done.
    Done,
    /// The work was not done, or the model could not be reached.
    Failed,
    /// The settings are wrong.
    Misconfigured,
    /// The task ran out of turns, time, tokens or money, or kept repeating a call.
    Limit,
    /// The user stopped the work.
    Stopped,
}

/// How an attempt to enter a row of a table ended.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum RowStatus {
    /// Deskhand was stopped or killed during the row.
    Interrupted,
    /// The app holds the row.
    Done,
    /// It stopped before the app could store the row.
    Failed,
    /// It went wrong after the app may have stored the row.
    Check,
    /// The script chose to leave it out.
    Skipped,
}

impl RowStatus {
    /// Whether the app certainly lacks the row, so that the next run takes it again.
    pub fn runs_again(self) -> bool {
        matches!(self, Self::Failed | Self::Skipped)
    }

    /// Whether only the user can tell if the app holds the row.
    pub fn is_unsure(self) -> bool {
        matches!(self, Self::Interrupted | Self::Check)
    }
}

/// Token usage and its cost.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    /// The cost, if the settings give the model's price.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// All input tokens, cached or not.
    pub input: u64,
    /// The part of the input that came from the service's cache.
    pub cached: u64,
    /// The tokens that the model generated.
    pub output: u64,
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.cost = self.cost.into_iter().chain(other.cost).reduce(|sum, more| sum + more);
        self.input = self.input.saturating_add(other.input);
        self.cached = self.cached.saturating_add(other.cached);
        self.output = self.output.saturating_add(other.output);
    }
}
