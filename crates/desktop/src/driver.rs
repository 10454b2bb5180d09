//! The engine for front ends that want elements and not text. It passes the same gate.

use std::time::Duration;

use deskhand_platform::{Clipboard, Error, Node, Point, Rect, Scope, Window};
use deskhand_step::{Action, Query, Selector, Step};
use deskhand_toolbox::{Delivery, ToolError};
use deskhand_vision::RgbImage;

use crate::apps::App;
use crate::error::{Failure, Result};
use crate::matching::Found;
use crate::query::Resolved;
use crate::steps::Batch;
use crate::{Gesture, RealInput, Surroundings, View, apps, launch};

/// One turn at the desktop. Dropping it releases every key and button.
pub struct Driver<'a>(pub(crate) Batch<'a>);

/// What came of an action that did not fail.
#[derive(Debug, Clone, Default)]
pub struct Effect {
    /// Whether the real pointer or keyboard was used.
    pub used_real_input: bool,
    /// Whether anything was sent. Nothing is where the element already was as wanted.
    pub sent: bool,
    /// What is worth saying, such as that nothing changed.
    pub note: Option<String>,
}

impl Driver<'_> {
    /// Forbids real input, whatever the settings allow.
    pub fn forbid_real_input(&mut self, forbid: bool) {
        self.0.real_input =
            if forbid { RealInput::Never } else { self.0.engine.settings.real_input };
    }

    /// Sets how long a target is given to appear and become enabled.
    pub fn set_patience(&mut self, limit: Duration) {
        self.0.ready_limit = limit;
    }

    /// Sets the time for each typed character, in place of the one in the settings.
    pub fn set_typing_pace(&mut self, pace: Option<Duration>) {
        self.0.typing_pace = pace.or(self.0.engine.settings.typing_pace);
    }

    /// Where the pointer is.
    pub fn pointer(&self) -> Result<Point, ToolError> {
        Ok(self.0.engine.platform.input.pointer().map_err(Failure::from)?)
    }

    /// A window of the app that `open` would start for `name`, if it runs. Titles do not count.
    pub fn running(&self, name: &str) -> Result<Option<Window>, ToolError> {
        let installed = self.0.engine.platform.apps.installed();
        let meant = launch::meant_by(name, &installed);
        let is_meant = |window: &Window| {
            window.app.iter().any(|own| own.eq_ignore_ascii_case(name))
                || meant.iter().any(|app| apps::belongs_to(window, app))
        };
        Ok(self.windows()?.into_iter().find(is_meant))
    }

    /// The windows that a person would list, front first.
    pub fn windows(&self) -> Result<Vec<Window>, ToolError> {
        Ok(self.0.engine.listed_windows(self.0.call)?)
    }

    /// The front window of the app that `name` means, as `look` understands it.
    pub fn window_of(&self, name: &str) -> Result<Window, ToolError> {
        let app = self.0.engine.find_app(name, self.0.call)?;
        let is_meant =
            |window: &Window| app.owns(window) && app.window.is_none_or(|id| id == window.id);
        Ok(self.windows()?.into_iter().find(is_meant).ok_or(Failure::from(Error::Gone))?)
    }

    /// Each monitor, the primary one first.
    pub fn monitors(&self) -> Result<Vec<Rect>, ToolError> {
        Ok(self.0.engine.platform.screen.monitors().map_err(Failure::from)?)
    }

    /// Checks that the accessibility service answers.
    pub async fn check(&self) -> Result<(), ToolError> {
        Ok(self.0.engine.platform.tree.check().await.map_err(Failure::from)?)
    }

    /// Forgets the app in use, so that a point means whatever is on top there.
    pub fn turn_away(&mut self) {
        self.0.leave();
        self.0.engine.current = None;
    }

    /// Makes `window` the one that steps without a target mean.
    pub async fn turn_to(&mut self, window: &Window) -> Result<(), ToolError> {
        self.0.leave();
        self.0
            .engine
            .turn_to(App { window: Some(window.id), ..App::of(window) }, self.0.call)
            .await?;
        Ok(())
    }

    /// Reads the app of `window`, with that window before its equals.
    pub async fn read(&mut self, window: &Window, scope: Scope) -> Result<View, ToolError> {
        let subject = self
            .0
            .engine
            .turn_to(App { window: Some(window.id), ..App::of(window) }, self.0.call)
            .await?;
        let view = self.0.engine.read_when_ready(&subject).await?;
        Ok(if scope == Scope::default() || !view.surfaces.is_empty() {
            view
        } else {
            self.0.engine.read(&subject, scope).await?
        })
    }

    /// The app as the last action left it.
    pub fn last_view(&self) -> Option<&View> {
        self.0.view().ok()
    }

    /// A query for exactly this element, which may have been read by another process.
    pub fn refer_to(&mut self, pid: u32, node: &Node) -> Query {
        Selector { reference: Some(self.0.engine.refs.of(node, pid)), ..Selector::default() }.into()
    }

    /// What `query` matches in the app of `window` now, each with its window. With a wider `scope`
    /// they hold more than shows.
    pub async fn find(
        &mut self,
        window: &Window,
        query: &Query,
        scope: Scope,
    ) -> Result<Vec<(Window, Node)>, ToolError> {
        let engine = &mut self.0.engine;
        let subject =
            engine.turn_to(App { window: Some(window.id), ..App::of(window) }, self.0.call).await?;
        let mut view = engine.read_when_ready(&subject).await?;
        let Resolved::Matches(mut matches) =
            engine.resolve(&subject, &mut view, query, false).await?
        else {
            return Ok(Vec::new());
        };
        for found in matches.iter_mut().filter(|_| scope != Scope::default()) {
            engine.open_up(found, scope).await?;
        }
        Ok(matches.into_iter().map(|Found { window, node, .. }| (window, node)).collect())
    }

    /// The pixels of `area`, with refused apps painted over.
    pub fn capture(&self, area: Rect) -> Result<RgbImage, ToolError> {
        let screen = self.0.engine.platform.screen.bounds().map_err(Failure::from)?;
        Ok(self
            .0
            .engine
            .capture(area.intersect(screen).ok_or(Failure::from(Error::Gone))?, self.0.call)?)
    }

    /// Uses the clipboard.
    pub async fn clipboard<T>(
        &mut self,
        work: impl FnOnce(&dyn Clipboard) -> Result<T, Error>,
    ) -> Result<T, ToolError> {
        self.begin(Action::Clipboard(None));
        let _permit = self.0.permit_in(vec!["clipboard".into()], None).await?;
        Ok(work(&*self.0.engine.platform.clipboard).map_err(Failure::from)?)
    }

    /// Does what a step with this action does.
    pub async fn act(&mut self, action: Action) -> Result<Effect, ToolError> {
        self.begin(action);
        let done = self.0.run(0).await.map_err(Failure);
        self.effect(done)
    }

    /// Does what no step expresses.
    pub async fn gesture(&mut self, gesture: Gesture) -> Result<Effect, ToolError> {
        self.begin(gesture.as_action());
        let done = self.0.gesture(&gesture).await;
        self.effect(done)
    }

    /// Does what the step `open` does, in other surroundings.
    pub async fn open(
        &mut self,
        what: &str,
        surroundings: &Surroundings,
    ) -> Result<Effect, ToolError> {
        self.begin(Action::Open(what.into()));
        let done = self.0.open(what, surroundings).await;
        self.effect(done)
    }

    fn begin(&mut self, action: Action) {
        self.0.begin(Step { action, optional: false });
    }

    fn effect(&self, done: Result<Option<String>>) -> Result<Effect, ToolError> {
        let delivery = self.0.delivery;
        let note =
            done.map_err(|Failure(error)| ToolError { delivery: Some(delivery), ..error })?;
        Ok(Effect {
            used_real_input: self.0.used_real_input,
            sent: delivery != Delivery::NotDelivered,
            note,
        })
    }
}
