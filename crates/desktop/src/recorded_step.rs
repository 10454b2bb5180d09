//! A step that ran, in a form that can be replayed.

use std::sync::Arc;

use deskhand_step::{Action, NamedKey, Step, normalise};

use crate::messages::Confirmation;

/// Called with the caller's name for each step that completed or may have had an effect.
pub type StepObserver = Arc<dyn Fn(&str, RecordedStep) + Send + Sync>;

/// A step that a caller or the user did. Its targets hold no ref and no screen point.
#[derive(Debug, Clone)]
pub struct RecordedStep {
    /// The step.
    pub step: Step,
    /// The app that the step ran in, if any.
    pub app: Option<String>,
    /// The purpose that the caller gave. It is empty for a step that the user did.
    pub intent: String,
    /// The name of the element that the step acted on. It may be empty.
    pub subject: String,
    /// Whether its text is a password.
    pub is_secret: bool,
    /// Whether the app put a minus before the number that the user typed, as for an expense.
    pub was_negated: bool,
    /// The PNG files that its `image=` targets name.
    pub pictures: Vec<(String, Vec<u8>)>,
    /// A PNG that shows people what it acted on.
    pub preview: Option<Vec<u8>>,
    /// What the step contributed to the task.
    pub relevance: StepRelevance,
    /// Whether the app then showed that it had saved a form.
    pub commits: bool,
}

/// What a step contributed to the task, as far as the screen shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StepRelevance {
    /// The step hit no control and changed nothing.
    Missed,
    /// The step opened a menu or a dialog.
    Opened,
    /// The step entered or awaited something that a Cancel would undo.
    Prepared,
    /// The step cancelled a menu or a dialog.
    BackedOut,
    /// The step may have had any effect.
    Acted,
    /// The step failed after its input had arrived.
    Failed,
}

impl RecordedStep {
    pub(crate) fn new(step: impl Into<Step>, app: Option<String>) -> Self {
        Self {
            step: step.into(),
            app,
            intent: String::new(),
            subject: String::new(),
            is_secret: false,
            was_negated: false,
            pictures: Vec::new(),
            preview: None,
            relevance: StepRelevance::Acted,
            commits: false,
        }
    }

    /// Whether the step could save a form, and not only leave or empty one, or search.
    pub(crate) fn may_save(&self) -> bool {
        const HARMLESS: [&str; 16] = [
            "cancel", "close", "clear", "reset", "back", "search", "find", "filter", "取消",
            "关闭", "清空", "重置", "返回", "搜索", "查询", "筛选",
        ];
        let is_escape = matches!(&self.step.action, Action::Key(_, keys) if keys.contains(&NamedKey::Escape.into()));
        self.step.action.may_submit()
            && !is_escape
            && !HARMLESS.contains(&normalise(&self.subject).as_str())
    }

    /// Marks the step as one that saved a form, and returns a step that waits for the same confirmation.
    pub(crate) fn confirm(&mut self, confirmation: Confirmation) -> Option<Self> {
        self.commits = true;
        let (Confirmation::Shown(action) | Confirmation::Cleared(action)) = confirmation else {
            return None;
        };
        Some(Self {
            intent: self.intent.clone(),
            relevance: StepRelevance::Prepared,
            ..Self::new(action, self.app.clone())
        })
    }
}
