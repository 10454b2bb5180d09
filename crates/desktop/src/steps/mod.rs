//! Runs a step. Each verb locates its target, gets a permit, sends its input once, and verifies the effect.

mod cells;
mod choice;
mod click;
mod condition;
mod drag;
mod drawn_rows;
mod dropdown;
mod expand;
mod expect;
mod export;
mod field_group;
mod gesture;
mod hover;
mod input_box;
mod keyboard;
mod login;
mod passage;
mod range;
mod record;
mod rows;
mod scroll;
mod select;
mod set;
mod text;
mod upload;
mod web;
mod windows;

use deskhand_step::{Action, ActionKind, Target};
use deskhand_toolbox::{Code, Delivery, ToolError};
pub use gesture::Gesture;
pub use windows::LaunchOptions;

use crate::attempt::{Attempt, StepNote};
use crate::error::{Failure, Result};
use crate::gate::Gate;
use crate::input::{InputSender, InputTurn};
use crate::locate::Locator;
use crate::observer::Observer;
use crate::verify::Verifier;

/// Runs one step. The verbs are its methods, and use the locator, the gate, the input sender and the verifier.
pub(crate) struct StepRunner<'r, 'a> {
    pub app: &'r mut Observer<'a>,
    pub attempt: &'r mut Attempt,
    pub turn: &'r mut InputTurn,
}

const MAX_RETRIES: usize = 3;
const UNPROVED: &str = "unverified: it was sent as an accessibility request, which the app may not handle as it does real input.";

impl<'a> StepRunner<'_, 'a> {
    /// Runs the step, or the gesture that it stands for. Every action of every caller passes here.
    pub(crate) async fn run(&mut self, gesture: Option<&Gesture>) -> Result<StepNote, ToolError> {
        let step = self.attempt.step().clone();
        self.app.anticipate_desktop();
        self.turn.follow(&self.app.desktop);
        self.app.note_activity();
        let done = match gesture {
            Some(gesture) => Box::pin(self.perform_gesture(gesture)).await,
            None => Box::pin(self.perform_on_fresh_target(&step.action)).await,
        };
        let delivery = self.attempt.delivery;
        if delivery != Delivery::NotDelivered || step.action.kind() == ActionKind::Window {
            self.app.session.acted_at = Some(tokio::time::Instant::now());
        }
        if step.action.kind() != ActionKind::Window {
            // A failure here would hide what the step did, and the next step meets it again.
            self.app.follow_plug_in().await.ok();
        }
        let ran = match done {
            Err(Failure(error))
                if step.optional
                    && delivery == Delivery::NotDelivered
                    && is_absence(error.code) =>
            {
                Ok(Some("skipped, since its target is absent.".into()))
            }
            Ok(note) => {
                let unproved = self.attempt.is_unproved.then(|| UNPROVED.into());
                let notes = self.attempt.remark.take().into_iter().chain(note).chain(unproved);
                Ok(notes.reduce(|first, second| format!("{first} Also, {second}")))
            }
            Err(Failure(error)) => Err(ToolError { delivery: Some(delivery), ..error }),
        };
        self.attempt.emit_end(self.app, ran.is_ok());
        ran
    }

    /// A page may replace an element between its being found and its being reached. Nothing was sent then, so the
    /// target is looked for again.
    async fn perform_on_fresh_target(&mut self, action: &Action) -> Result<StepNote> {
        let mut retries = if self.app.desktop.browser.is_some() { 0..MAX_RETRIES } else { 0..0 };
        loop {
            let has_ref = |target: &Target| matches!(target, Target::Element(query) if query.innermost().reference.is_some());
            match self.perform(action).await {
                Err(Failure(error))
                    if error.code == Code::StaleRef
                        && self.attempt.delivery == Delivery::NotDelivered
                        && !action.targets().iter().any(has_ref)
                        && retries.next().is_some() =>
                {
                    self.app.read_settled().await?
                }
                done => return done,
            }
        }
    }

    async fn perform(&mut self, action: &Action) -> Result<StepNote> {
        match action {
            Action::Open(what) if let Some(address) = web::address_in(what) => {
                self.open_page(&address).await
            }
            Action::Eval(source) => self.evaluate(source).await,
            Action::Open(what) => self.open(what, &LaunchOptions::default()).await,
            Action::Focus(app) => self.focus(app).await,
            Action::Close(app) => self.close(app.as_deref()).await,
            Action::Window(change) => self.change_window(*change).await,
            Action::Clipboard(text) => self.clipboard(text.as_deref()).await,
            Action::Click(kind, on, held) => self.click(*kind, on, held).await,
            Action::Select(from, to) => self.select(from, to.as_ref()).await,
            Action::Expand(on) => self.expand(on, true).await,
            Action::Collapse(on) => self.expand(on, false).await,
            Action::Hover(on) => self.hover(on).await,
            Action::Set(on, value) => self.set(on, value).await,
            Action::Type(on, text) => self.type_text(on.as_ref(), text).await,
            Action::Key(on, chords) => self.press_keys(on.as_ref(), chords).await,
            Action::Scroll(on, direction, notches) => {
                self.scroll(on.as_ref(), *direction, *notches).await
            }
            Action::Drag(from, to) => self.drag(from, to).await,
            Action::Expect(on, value) => self.expect(on, value.as_deref()).await,
            Action::ExpectNew(on, value) => self.expect_new(on, value.as_deref()).await,
            Action::ExpectGone(on, value) => self.expect_gone(on, value.as_deref()).await,
            Action::Export(on, file) => self.export(on, file).await,
            Action::Wait(time) => self.wait(*time).await,
            Action::Secret(on, name) => self.enter_secret(on, name).await,
            Action::Handover(what) => self.hand_over(what).await,
        }
    }

    fn locator(&mut self) -> Locator<'_, 'a> {
        Locator { app: self.app, attempt: self.attempt, turn: self.turn }
    }

    fn gate(&mut self) -> Gate<'_, 'a> {
        Gate { app: self.app, attempt: self.attempt }
    }

    fn input(&mut self) -> InputSender<'_, 'a> {
        self.turn.follow(&self.app.desktop);
        InputSender { app: self.app, attempt: self.attempt, turn: self.turn }
    }

    fn verifier(&mut self) -> Verifier<'_, 'a> {
        Verifier { app: self.app, attempt: self.attempt }
    }
}

fn is_absence(code: Code) -> bool {
    matches!(
        code,
        Code::ElementNotFound | Code::StaleRef | Code::AppNotFound | Code::WindowNotFound
    )
}
