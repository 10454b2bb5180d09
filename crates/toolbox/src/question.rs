//! A question for the user, and its answer.

use serde::{Deserialize, Serialize};

/// An approval prompt.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Question {
    /// The question, in one line.
    pub title: String,
    /// The diff, command or steps to be approved.
    pub detail: String,
    /// The scope of the answer "always", if that answer is offered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub always: Option<String>,
    /// The file that would change, for a front end that draws its own diffs.
    #[serde(skip)]
    pub change: Option<std::sync::Arc<crate::Change>>,
    /// Whether the question comes during desktop steps, when switching to the terminal would close an open menu.
    #[serde(skip)]
    pub on_desktop: bool,
}

impl Question {
    /// A question that takes yes or no.
    pub fn new(title: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            detail: detail.into(),
            always: None,
            change: None,
            on_desktop: false,
        }
    }
}

/// The user's decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// Yes, this time.
    Once,
    /// Yes, and to all else in the scope of [`Question::always`].
    Always,
    /// No.
    No,
}

/// An answer, with what the user said about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decision {
    /// The answer.
    pub answer: Answer,
    /// Why the answer is no, or what to do instead, for the model.
    pub reason: Option<String>,
}

impl Decision {
    /// A no, for `reason` unless that is blank.
    pub fn refusal(reason: &str) -> Self {
        let reason = Some(reason.trim()).filter(|reason| !reason.is_empty());
        Self { answer: Answer::No, reason: reason.map(Into::into) }
    }
}

impl From<Answer> for Decision {
    fn from(answer: Answer) -> Self {
        Self { answer, reason: None }
    }
}
