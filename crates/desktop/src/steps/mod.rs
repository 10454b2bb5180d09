//! Running steps. Each one finds its target, gets a permit, acts once, waits and reads back.

mod cells;
mod click;
mod expect;
mod gesture;
mod hands;
mod keyboard;
mod locate;
mod login;
mod permits;
mod pixels;
mod pointer;
mod set;
mod showing;
mod windows;
mod witness;

pub use gesture::Gesture;
pub use windows::Surroundings;

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_platform::Activity;
use deskhand_step::{Action, Query, Step};
use deskhand_toolbox::{Call, Code, Delivery, ToolError};

use tokio::sync::MutexGuard;

use crate::RealInput;
use crate::apps::App;
use crate::engine::{Engine, Subject};
use crate::error::{Failure, Result, fail};
use crate::matching::Found;
use crate::view::{Change, View};

/// How long a target is given to appear and become enabled.
const READY_LIMIT: Duration = Duration::from_secs(3);
/// How long `expect` and `expect_gone` wait.
const EXPECT_LIMIT: Duration = Duration::from_secs(10);
/// How long an app that has shown no reaction is given to show one. GTK 4 takes 250 ms to fire a
/// button, and Chromium publishes changes in batches.
const PATIENCE: Duration = Duration::from_millis(700);
/// How long an app that keeps working is waited for before it is read anyway.
const SETTLE_LIMIT: Duration = Duration::from_millis(1500);
/// How often an app is read while it announces nothing, since not every change is announced.
const REREAD: Duration = Duration::from_millis(100);
/// An app that changes all the time, such as a clock, never holds still for a whole read.
const MAX_REREADS: usize = 3;
/// A view older than this, as after a question or a pause, is not acted on.
const FRESH: Duration = Duration::from_millis(50);

const UNSEEN: &str = "It may have had an effect that no outline shows: check before you repeat it.";

/// What is worth saying of a step that ran.
type Note = Option<String>;

/// The steps of one call.
pub(crate) struct Batch<'a> {
    pub engine: MutexGuard<'a, Engine>,
    pub call: &'a Call<'a>,
    pub real_input: RealInput,
    pub ready_limit: Duration,
    pub expect_limit: Duration,
    pub typing_pace: Option<Duration>,
    /// Whether the vision model is asked for a name that matches nothing.
    pub takes_descriptions: bool,
    pub used_real_input: bool,
    pub shows_outline: bool,
    showing: showing::Showing,
    /// Only while the current step has a witness.
    testimony: Option<witness::Testimony>,
    pub intent: String,
    /// The app that the call names, until a step needs it. An `open` may come first.
    named_app: Option<String>,
    steps: Arc<[Step]>,
    index: usize,
    scene: Option<Scene>,
    pub attempt: Attempt,
    /// Whether a step changed pixels and no text.
    is_repainted: bool,
    /// What changed in apps that the batch has left.
    earlier_changes: Vec<String>,
}

/// How the current step is going.
#[derive(Default)]
pub(crate) struct Attempt {
    /// How far its input got.
    pub delivery: Delivery,
    /// Whether it was sent, and nothing changed.
    pub was_idle: bool,
    /// Whether it typed into a box that hides its text.
    was_masked: bool,
    /// How its target was found, where the caller could not assume it.
    remark: Note,
    /// What the vision model has pointed out for it.
    described: Vec<(Query, Found)>,
}

/// The app being worked in.
struct Scene {
    subject: Subject,
    activity: Box<dyn Activity>,
    view: View,
    read_at: Instant,
}

impl Scene {
    async fn read(&mut self, engine: &mut Engine) -> Result<()> {
        self.view = engine.read_when_ready(&self.subject).await?;
        self.read_at = Instant::now();
        Ok(())
    }
}

/// However a batch ends, by failure or by Ctrl+C, no key or button stays down.
impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.engine.platform.input.release_all();
    }
}

impl<'a> Batch<'a> {
    pub(crate) fn new(
        engine: MutexGuard<'a, Engine>,
        call: &'a Call<'a>,
        intent: String,
        named_app: Option<String>,
        steps: Arc<[Step]>,
    ) -> Self {
        Self {
            real_input: engine.settings.real_input,
            ready_limit: READY_LIMIT,
            typing_pace: engine.settings.typing_pace,
            expect_limit: EXPECT_LIMIT,
            takes_descriptions: true,
            used_real_input: false,
            shows_outline: engine.settings.outline,
            showing: Default::default(),
            testimony: None,
            engine,
            call,
            intent,
            named_app,
            steps,
            index: 0,
            scene: None,
            attempt: Attempt::default(),
            is_repainted: false,
            earlier_changes: Vec::new(),
        }
    }

    /// Makes `step` the whole batch, for a caller that decides on one step at a time.
    pub(crate) fn begin(&mut self, step: Step) {
        (self.steps, self.index, self.attempt) = ([step].into(), 0, Attempt::default());
        self.used_real_input = false;
        self.showing.forget_step();
    }

    /// Runs the step at `index`.
    pub(crate) async fn run(&mut self, index: usize) -> Result<Note, ToolError> {
        (self.index, self.attempt) = (index, Attempt::default());
        let step = self.steps[index].clone();
        let is_absence =
            |code| matches!(code, Code::ElementNotFound | Code::StaleRef | Code::AppNotFound);
        self.call.toolbox().brake().note_hands_on();
        let ran = match self.perform(&step.action).await {
            Err(Failure(error))
                if step.optional
                    && self.attempt.delivery == Delivery::NotDelivered
                    && is_absence(error.code) =>
            {
                Ok(Some("skipped, since its target is absent.".into()))
            }
            Ok(note) => Ok(self
                .attempt
                .remark
                .take()
                .into_iter()
                .chain(note)
                .reduce(|first, second| format!("{first} It was {second}"))),
            Err(Failure(error)) => {
                Err(ToolError { delivery: Some(self.attempt.delivery), ..error })
            }
        };
        self.show_end(step, ran.is_ok());
        ran
    }

    async fn perform(&mut self, action: &Action) -> Result<Note> {
        match action {
            Action::Open(what) => self.open(what, &Surroundings::default()).await,
            Action::Focus(app) => self.focus(app).await,
            Action::Close(app) => self.close(app.as_deref()).await,
            Action::Window(change) => self.change_window(*change).await,
            Action::Clipboard(text) => self.clipboard(text.as_deref()).await,
            Action::Click(kind, on) => self.click(*kind, on).await,
            Action::Hover(on) => self.hover(on).await,
            Action::Set(on, value) => self.set(on, value).await,
            Action::Type(on, text) => self.type_text(on.as_ref(), text).await,
            Action::Key(on, chords) => self.press_keys(on.as_ref(), chords).await,
            Action::Scroll(on, direction, notches) => {
                self.scroll(on.as_ref(), *direction, *notches).await
            }
            Action::Drag(from, to) => self.drag(from, to).await,
            Action::Expect(on, value) => self.expect(on, value.as_deref()).await,
            Action::ExpectGone(on, value) => self.expect_gone(on, value.as_deref()).await,
            Action::Wait(time) => self.wait(*time).await,
            Action::Secret(on, name) => self.enter_secret(on, name).await,
            Action::Handover(what) => self.hand_over(what).await,
        }
    }

    /// All that differs from what the caller knew before the batch.
    pub(crate) fn changes(&mut self) -> Vec<String> {
        self.leave();
        std::mem::take(&mut self.earlier_changes)
    }

    pub(crate) fn leave(&mut self) {
        if let Some(scene) = self.scene.take() {
            self.earlier_changes.extend(self.engine.tell_changes(&scene.subject, &scene.view));
        }
    }

    /// Makes `app` the one being worked in, and reads it.
    pub(crate) async fn enter(&mut self, app: App) -> Result<()> {
        self.named_app = None;
        if self.scene.as_ref().is_some_and(|scene| scene.subject.app.pid != app.pid) {
            self.leave();
        }
        let subject = self.engine.turn_to(app, self.call).await?;
        let Some(window) = self.engine.windows_of(&subject.app)?.into_iter().next() else {
            return closed(&subject.app);
        };
        // An app that has just started gets its tree, and so its events, during this read.
        let view = self.engine.read_when_ready(&subject).await?;
        let activity = self.engine.platform.tree.watch(&window).await?;
        self.scene = Some(Scene { subject, activity, view, read_at: Instant::now() });
        Ok(())
    }

    /// Makes sure that there is an app to work in, and that its view is current.
    pub(crate) async fn prepare(&mut self) -> Result<()> {
        self.freshen().await?;
        self.note_scene();
        Ok(())
    }

    async fn freshen(&mut self) -> Result<()> {
        match &self.scene {
            Some(scene) if scene.read_at.elapsed() < FRESH => Ok(()),
            Some(_) => self.reread().await,
            None => {
                let app = match (
                    self.engine.named_or_current(self.named_app.as_deref(), self.call)?,
                    &self.engine.current,
                ) {
                    (Some(app), _) => app,
                    // Keys meant for an app that has closed must not go to whatever is in front now.
                    (None, Some(gone)) => return closed(gone),
                    (None, None) => self.engine.active_app()?,
                };
                self.enter(app).await
            }
        }
    }

    fn scene(&self) -> Result<&Scene> {
        self.scene
            .as_ref()
            .map_or_else(|| fail(Code::AppNotFound, "No app is in use. Name one, or open one."), Ok)
    }

    pub(crate) fn subject(&self) -> Result<&Subject> {
        Ok(&self.scene()?.subject)
    }

    pub(crate) fn view(&self) -> Result<&View> {
        Ok(&self.scene()?.view)
    }

    async fn reread(&mut self) -> Result<()> {
        match &mut self.scene {
            Some(scene) => scene.read(&mut self.engine).await,
            None => Ok(()),
        }
    }

    /// Waits for the app to change and settle, or for a short while, and reads it again.
    async fn await_news(&mut self, deadline: Instant) -> Result<()> {
        let Some(scene) = &mut self.scene else { return Ok(()) };
        match scene.activity.changed(deadline.min(Instant::now() + REREAD)).await {
            true => self.read_settled().await,
            false => self.reread().await,
        }
    }

    /// Reads the app once it has settled, and again if it changed during the read.
    async fn read_settled(&mut self) -> Result<()> {
        let deadline = Instant::now() + SETTLE_LIMIT;
        for _ in 0..MAX_REREADS {
            let Some(scene) = &mut self.scene else { break };
            scene.activity.settled(deadline).await;
            self.engine.await_still(&scene.view, deadline).await?;
            scene.read(&mut self.engine).await?;
            if !scene.activity.changed(Instant::now()).await {
                break;
            }
        }
        Ok(())
    }

    /// After input: lets the app settle, and reads it until `done` holds or patience runs out.
    async fn read_back(&mut self, done: impl Fn(&View) -> bool) -> Result<bool> {
        self.read_settled().await?;
        let deadline = Instant::now() + PATIENCE;
        while (!done(self.view()?) || self.view()?.is_mid_click()) && Instant::now() < deadline {
            self.await_news(deadline).await?;
        }
        Ok(done(self.view()?))
    }

    /// Reads back an action that has no set outcome, and says so if it changed less than `enough`.
    async fn read_back_change(&mut self, enough: Change) -> Result<Note> {
        let before = self.view()?.clone();
        let is_blind =
            before.front().is_some_and(|pane| !pane.has_tree) && before.surfaces.is_empty();
        self.read_back(|view| is_blind || view.change_since(&before) >= enough).await?;
        let change = self.view()?.change_since(&before);
        self.attempt.was_idle = change == Change::Nothing && !is_blind;
        Ok(match change {
            Change::Content => None,
            _ if is_blind => {
                Some("sent, but this window cannot be read back. Take a screenshot.".into())
            }
            Change::Pixels => self.note_repaint(&before)?,
            change if change >= enough => None,
            Change::Layout => Some(format!("sent, but only places and sizes changed. {UNSEEN}")),
            Change::Focus => Some(format!("sent, but only the focus moved. {UNSEEN}")),
            Change::Nothing => Some(format!("sent, but nothing changed. {UNSEEN}")),
        })
    }
}

fn closed<T>(app: &App) -> Result<T> {
    fail(
        Code::WindowNotFound,
        format!("{} has no window any more. Open it again, or name another `app`.", app.names[0]),
    )
}
