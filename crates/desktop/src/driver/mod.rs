//! The entry point for running steps. The `act` tool, scripts and the compatibility layers all use a [`Driver`].

mod clipboard;
mod content;
mod doctor;
mod elements;
mod screen;
mod windows;

use std::sync::Arc;
use std::time::Duration;

pub use clipboard::{ClipSource, hold_clipboard};
use deskhand_platform::Handle;
use deskhand_step::{Chord, Key, Modifier, Step};
use deskhand_toolbox::{Call, Delivery, ToolError};
pub use elements::{StoredElement, uniqueness};
use tokio::sync::OwnedMutexGuard;

use crate::attempt::{Attempt, Options, StepNote};
use crate::error::Failure;
use crate::input::InputTurn;
use crate::observer::Observer;
use crate::recorded_step::StepObserver;
use crate::session::Session;
use crate::settings::RealInput;
use crate::steps::{Gesture, StepRunner};
use crate::view::View;

/// One caller's exclusive access to the desktop. Dropping it releases every key and button.
pub struct Driver<'a> {
    pub(crate) app: Observer<'a>,
    turn: InputTurn,
    options: Options,
}

/// The result of an action that succeeded.
#[derive(Debug, Clone, Default)]
pub struct Receipt {
    /// Whether the real pointer or keyboard was used.
    pub used_real_input: bool,
    /// Whether any input was sent. None is sent if the element was already in the wanted state.
    pub sent: bool,
    /// Whether something was sent, and nothing at all changed.
    pub was_idle: bool,
    /// Whether the input may not have had its effect. The note says why.
    pub is_unverified: bool,
    /// Whether the app's pixels changed but none of its texts did.
    pub is_repainted: bool,
    /// The element that the target resolved to.
    pub element: Option<Handle>,
    /// A remark for the caller, such as that nothing changed.
    pub note: Option<String>,
}

impl<'a> Driver<'a> {
    /// Waits until no other caller's steps run.
    pub(crate) async fn new(session: OwnedMutexGuard<Session>, call: &'a Call<'a>) -> Self {
        let desktop = session.desktop.clone();
        let options = Options {
            intent: String::new(),
            real_input: desktop.settings.real_input,
            typing_pace: desktop.settings.typing_pace,
            takes_descriptions: true,
            shows_highlight: desktop.settings.outline,
            next: None,
            exports: None,
            app_log: None,
        };
        Self { turn: InputTurn::take(desktop).await, app: Observer::new(session, call), options }
    }

    /// Forbids real input, whatever the settings allow.
    pub fn forbid_real_input(&mut self, forbid: bool) {
        self.options.real_input =
            if forbid { RealInput::Never } else { self.app.desktop.settings.real_input };
    }

    /// Whether steps may use the real pointer and keyboard.
    pub fn allows_real_input(&self) -> bool {
        self.options.real_input != RealInput::Never
    }

    /// Turns the highlight around each target on or off, whatever the settings say.
    pub fn set_highlight(&mut self, shows: bool) {
        self.options.shows_highlight = shows;
    }

    /// Waits until the user has had time to see the last highlight, which vanishes when this process exits.
    pub async fn await_highlight_end(&self) {
        if self.app.desktop.screen.highlight.is_shown() {
            tokio::time::sleep(self.app.timing.highlight).await;
        }
    }

    /// Sets how long a target is given to appear and become enabled.
    pub fn set_ready_timeout(&mut self, limit: Duration) {
        self.app.timing.ready = limit;
    }

    /// Sets how long `expect` and `expect_gone` wait.
    pub fn set_expect_limit(&mut self, limit: Duration) {
        self.app.timing.expect = limit;
    }

    /// Sets the time for each typed character, in place of the one in the settings.
    pub fn set_typing_pace(&mut self, pace: Option<Duration>) {
        self.options.typing_pace = pace.or(self.app.desktop.settings.typing_pace);
    }

    /// Keeps the vision model from guessing at a name that matches nothing.
    pub fn forbid_descriptions(&mut self) {
        self.options.takes_descriptions = false;
    }

    /// Sets the purpose of the next actions, which the gate reads.
    pub fn set_intent(&mut self, intent: &str) {
        self.options.intent = intent.into();
    }

    /// Sets the step that follows the next one. `set` needs it, because it leaves its field unless Enter follows.
    pub fn set_following(&mut self, step: Option<Step>) {
        self.options.next = step;
    }

    /// Has the apps that `open` starts write their standard error to `log`.
    pub fn log_apps_to(&mut self, log: Arc<std::fs::File>) {
        self.options.app_log = Some(log);
    }

    /// The name of the app in use.
    pub fn app(&self) -> Option<&str> {
        Some(&self.app.session.current.as_ref()?.names[0])
    }

    /// Returns a current view of the app in use.
    pub async fn view(&mut self) -> Result<&View, ToolError> {
        self.app.prepare().await?;
        Ok(self.app.view()?)
    }

    /// The outline of the app in use, with refs that later steps can name.
    pub async fn outline(&mut self) -> Result<String, ToolError> {
        let (view, app) = (self.view().await?.clone(), self.app.permitted()?.app.clone());
        let permitted = self.app.session.select_app(app, self.app.call).await?;
        Ok(self.app.session.report_outline(&permitted, &view))
    }

    /// Checks that the accessibility service answers.
    pub async fn check(&self) -> Result<(), ToolError> {
        Ok(self.app.desktop.platform.tree.check().await.map_err(Failure::from)?)
    }

    /// The app as the last action left it.
    pub fn last_view(&self) -> Option<&View> {
        self.app.view().ok()
    }

    /// The app as it was just before the last input.
    pub fn view_before_input(&self) -> Option<Arc<View>> {
        self.app.session.before_input.clone()
    }

    /// Waits for the app to change, for a short while at most, and reads it again.
    pub async fn await_change(&mut self, deadline: std::time::Instant) -> Result<(), ToolError> {
        Ok(self.app.await_change(deadline.into()).await?)
    }

    /// Lets other Deskhand processes use the pointer and keyboard, until the next step needs them.
    pub fn release_input(&self) {
        self.app.desktop.platform.input.unlock();
    }

    /// Runs a step.
    pub async fn act(&mut self, step: impl Into<Step>) -> Result<Receipt, ToolError> {
        self.run(step.into(), None).await
    }

    /// Performs an action that the step language cannot express.
    pub async fn gesture(&mut self, gesture: Gesture) -> Result<Receipt, ToolError> {
        self.run(gesture.as_action().into(), Some(&gesture)).await
    }

    /// Presses or releases `modifiers`. They stay down for the steps that follow, until the driver is dropped.
    pub async fn hold(&mut self, modifiers: &[Modifier], down: bool) -> Result<(), ToolError> {
        if let [first @ .., last] = modifiers {
            let chord = Chord { modifiers: first.to_vec(), key: Key::Modifier(*last) };
            self.gesture(Gesture::Keys(chord, down)).await?;
        }
        Ok(())
    }

    async fn run(&mut self, step: Step, gesture: Option<&Gesture>) -> Result<Receipt, ToolError> {
        let mut attempt = self.attempt(step);
        let note = self.runner(&mut attempt).run(gesture).await?;
        Ok(receipt(attempt, note))
    }

    /// Runs the step at `index` of a call's `steps`, and reports it to `observer`.
    pub(crate) async fn act_recorded(
        &mut self,
        steps: Arc<[Step]>,
        index: usize,
        observer: &StepObserver,
    ) -> Result<Receipt, ToolError> {
        let mut attempt = Attempt::new(steps, index, self.options.clone());
        let note = self.runner(&mut attempt).run_recorded(observer).await?;
        Ok(receipt(attempt, note))
    }

    fn attempt(&self, step: Step) -> Attempt {
        Attempt::new([step].into(), 0, self.options.clone())
    }

    fn runner<'r>(&'r mut self, attempt: &'r mut Attempt) -> StepRunner<'r, 'a> {
        StepRunner { app: &mut self.app, attempt, turn: &mut self.turn }
    }
}

fn receipt(attempt: Attempt, note: StepNote) -> Receipt {
    Receipt {
        used_real_input: attempt.used_real_input,
        sent: attempt.delivery != Delivery::NotDelivered,
        was_idle: attempt.was_idle,
        is_unverified: attempt.is_unverified || attempt.is_unproved,
        is_repainted: attempt.is_repainted,
        element: attempt.element,
        note,
    }
}
