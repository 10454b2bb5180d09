//! Keeping secrets and typed text out of events.

use deskhand_step::{Action, Step};
use serde_json::Value;

use super::Event;
use crate::{Detail, Secrets};

/// The placeholder for typed text, which may be a secret.
pub const REDACTED: &str = "…";
/// The arguments in which desktop tools take text.
const TEXT_ARGUMENTS: [&str; 3] = ["value", "text", "params"];

/// `step` with the text that it enters replaced by a placeholder.
pub fn without_text(mut step: Step) -> Step {
    let is_private = step.action.enters_text() || matches!(step.action, Action::Clipboard(_));
    if let Some(text) = step.action.text_mut().filter(|_| is_private) {
        *text = REDACTED.into();
    }
    step
}

/// Redacts the text in `arguments`, and returns whether there was any outside a list of steps.
fn redact_text(arguments: &mut Value) -> bool {
    let Value::Object(fields) = arguments else {
        *arguments = REDACTED.into();
        return true;
    };
    let is_other_verb = fields
        .get("do")
        .and_then(Value::as_str)
        .is_some_and(|verb| !["set", "type", "clipboard"].contains(&verb));
    let mut had_text = false;
    for (key, field) in fields {
        match field {
            _ if !is_other_verb && TEXT_ARGUMENTS.contains(&key.as_str()) => {
                (*field, had_text) = (REDACTED.into(), true)
            }
            Value::Array(steps) => steps
                .iter_mut()
                .filter(|step| step.is_object())
                .for_each(|step| _ = redact_text(step)),
            Value::Object(_) => had_text |= redact_text(field),
            _ => {}
        }
    }
    had_text
}

fn text_of(step: &mut Step) -> Option<&mut String> {
    match &mut step.action {
        Action::Open(what) => Some(what),
        action => action.text_mut(),
    }
}

fn text_of_detail(detail: &mut Detail) -> Option<&mut String> {
    match detail {
        Detail::File { diff: text, .. }
        | Detail::Value { text, .. }
        | Detail::Plan { text }
        | Detail::Finding { text } => Some(text),
        Detail::Command { .. } | Detail::Remote { .. } | Detail::Outcome { .. } => None,
    }
}

impl Event {
    /// A copy of the event that is safe to store. Typed text may be a password until the step has found its field, so
    /// only [`Event::Acted`], which comes after that, keeps the text.
    pub fn to_store(&self) -> Self {
        let mut event = self.clone();
        match &mut event {
            Self::CallStarted { summary, arguments, operates: true, .. } => {
                let had_text = redact_text(arguments);
                if had_text {
                    summary.clear();
                }
            }
            Self::Step { step, .. } => *step = without_text(step.clone()),
            Self::Question(question) if question.on_desktop => question.detail.clear(),
            _ => {}
        }
        event
    }

    /// Masks the secrets in every text of the event.
    pub(super) fn mask(&mut self, secrets: &Secrets) {
        let texts = match self {
            Self::TaskStarted { task: text, .. }
            | Self::Steered { text }
            | Self::Plan { plan: text }
            | Self::Text { delta: text }
            | Self::Reasoning { delta: text }
            | Self::Retry { reason: text, .. }
            | Self::TurnFinished { text, .. }
            | Self::Progress { text, .. }
            | Self::Output { text, .. }
            | Self::FileChanged { diff: text, .. }
            | Self::ScriptStepFinished { text, .. }
            | Self::ScriptFinished { text, .. }
            | Self::Picture { title: text, .. }
            | Self::Notice { text } => vec![text],
            Self::TaskFinished { text, reason, .. } => reason.iter_mut().chain([text]).collect(),
            Self::CallFinished { text, details, .. } => {
                details.iter_mut().filter_map(text_of_detail).chain([text]).collect()
            }
            Self::CallStarted { summary, arguments, .. } => {
                secrets.mask_json(arguments);
                vec![summary]
            }
            Self::Step { step, .. } => Vec::from_iter(text_of(step)),
            Self::Acted { step, window, .. } => text_of(step).into_iter().chain([window]).collect(),
            Self::ScriptStep { words, hint, .. } => hint.iter_mut().chain([words]).collect(),
            Self::Question(question) => vec![&mut question.title, &mut question.detail],
            Self::Compacted { .. }
            | Self::TurnStarted { .. }
            | Self::ScriptRow { .. }
            | Self::ScriptRowFinished { .. }
            | Self::Answered { .. }
            | Self::Download { .. } => Vec::new(),
        };
        texts.into_iter().for_each(|text| *text = secrets.masked(text));
    }
}
