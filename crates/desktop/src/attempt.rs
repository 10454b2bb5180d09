//! The state of one running step, shared by the parts of the engine.

use std::sync::Arc;
use std::time::Duration;

use deskhand_platform::{Handle, Rect, States, Window};
use deskhand_step::{Action, NamedKey, Query, Step, Target};
use deskhand_toolbox::Delivery;
use deskhand_vision::RgbImage;

use crate::export::Exports;
use crate::naming::NamedTarget;
use crate::settings::RealInput;
use crate::view::Found;

/// An optional remark for the caller about a step that ran.
pub(crate) type StepNote = Option<String>;

/// The note on a step whose target was in the wanted state, so that nothing was sent.
pub(crate) const ALREADY_SO: &str = "it already was.";

/// The options that a caller may set for its steps.
#[derive(Clone)]
pub(crate) struct Options {
    /// The purpose of the steps, which the gate reads.
    pub intent: String,
    pub real_input: RealInput,
    pub typing_pace: Option<Duration>,
    /// Whether a name that matches nothing is given to the vision model as a description.
    pub takes_descriptions: bool,
    pub shows_highlight: bool,
    /// The step that follows the last one given, for a caller that runs one at a time.
    pub next: Option<Step>,
    /// Where exported rows are collected, for a caller that writes them itself. Without it they are written at once.
    pub exports: Option<Exports>,
    /// The file that gets the standard error of the apps that `open` starts.
    pub app_log: Option<Arc<std::fs::File>>,
}

/// One run of one step.
pub(crate) struct Attempt {
    /// All steps of the call, which the gate shows to the user. `index` is this step's position among them.
    pub steps: Arc<[Step]>,
    pub index: usize,
    pub options: Options,
    /// How far the step's input got.
    pub delivery: Delivery,
    pub used_real_input: bool,
    /// Whether input was sent and nothing changed.
    pub was_idle: bool,
    /// Whether the step changed the app's pixels but none of its texts.
    pub is_repainted: bool,
    /// Whether a request replaced real input without being proved to have the same effect.
    pub is_unproved: bool,
    /// Whether the input may have had no effect, for any other reason.
    pub is_unverified: bool,
    /// Tells the caller of anything unexpected in how the target was found or the input was disturbed.
    pub remark: StepNote,

    /// The element that the first target resolved to.
    pub element: Option<Handle>,
    /// The targets that were found by a slow search, so that it is not repeated.
    pub described: Vec<(Query, Found)>,
    /// The resolved targets, if the step is being recorded.
    pub targets: Option<Vec<ResolvedTarget>>,

    /// The window that the step last gave the keyboard to.
    pub keyboard_window: Option<Window>,
    /// The bounds of the element or point that the pointer acted on.
    pub pointed_at: Option<Rect>,
    /// Whether the view from before the step's input has been saved.
    pub has_begun_input: bool,
    pub screen_before: Option<ScreenBefore>,

    /// Whether the step's text is one of the user's secrets.
    pub is_secret: bool,
    /// Whether the step's text went into a password field, or into a box that turned out to hide it.
    pub is_password: bool,
    /// The area and file name of the trace's screenshot from before the step.
    pub shot_before: Option<(Rect, String)>,
    pub target_area: Option<Rect>,
}

/// A target as the caller wrote it, the form in which a script should store it, and its element.
pub(crate) struct ResolvedTarget {
    pub target: Target,
    pub named: NamedTarget,
    pub found: Option<Found>,
}

/// The screen just before a step's input, used to detect effects that no outline shows.
pub(crate) struct ScreenBefore {
    pub windows: Vec<Window>,
    pub pixels: Option<(Rect, RgbImage)>,
}

impl Attempt {
    pub(crate) fn new(steps: Arc<[Step]>, index: usize, options: Options) -> Self {
        Self {
            steps,
            index,
            options,
            delivery: Delivery::NotDelivered,
            used_real_input: false,
            was_idle: false,
            is_repainted: false,
            is_unproved: false,
            is_unverified: false,
            remark: None,
            element: None,
            described: Vec::new(),
            targets: None,
            keyboard_window: None,
            pointed_at: None,
            has_begun_input: false,
            screen_before: None,
            is_secret: false,
            is_password: false,
            shot_before: None,
            target_area: None,
        }
    }

    pub(crate) fn step(&self) -> &Step {
        &self.steps[self.index]
    }

    /// Marks the step's text as a password if `states`, those of the receiving field, say so.
    pub(crate) fn detect_password(&mut self, states: States) {
        self.is_password |= states.contains(States::SECURE);
    }

    /// Takes the input since the step had got as far as `delivery` to be none of its own. Opening a parent or scrolling
    /// only leads to the target, and what it changes is not the step's effect.
    pub(crate) fn discount_input(&mut self, delivery: Delivery) {
        (self.delivery, self.screen_before) = (delivery, None);
    }

    /// How long the step waits for its target. An optional step does not wait.
    pub(crate) fn timeout(&self, usual: Duration) -> Duration {
        if self.step().optional { Duration::ZERO } else { usual }
    }

    /// Whether the next step presses Enter wherever this one leaves the focus.
    pub(crate) fn is_enter_next(&self) -> bool {
        let next = self.steps.get(self.index + 1).or(self.options.next.as_ref());
        let own = self.step().action.targets();
        matches!(next.map(|step| &step.action), Some(Action::Key(on, chords))
            if on.as_ref().is_none_or(|on| own.contains(on)) && chords.first() == Some(&NamedKey::Enter.into()))
    }
}
