//! Reads the app that steps work in. This part sends no input.

mod checks;
mod plug_ins;
mod settle;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use checks::{check_enabled, covered_by};
use deskhand_platform::{Activity, Error, Rect, Scope, Window, WindowId};
use deskhand_step::Query;
use deskhand_toolbox::{Call, Code};
use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::apps::App;
use crate::error::{Result, fail};
use crate::session::{PermittedApp, Resolved, Session};
use crate::shared::Shared;
use crate::timing::Timing;
use crate::view::{Found, Pane, View};

/// Keeps a current view of the app in use, for as long as one caller has its turn.
pub(crate) struct Observer<'a> {
    pub desktop: Arc<Shared>,
    pub session: OwnedMutexGuard<Session>,
    pub call: &'a Call<'a>,
    pub timing: Timing,
    /// The app that the call names, until a step needs it. An `open` may come first.
    pub named_app: Option<String>,
    /// The trace's screenshot from after the last step, which also serves as the one before the next step.
    pub last_shot: Option<(Instant, (Rect, String))>,
    observed: Option<ObservedApp>,
    /// Whether the view that the current step starts from is to be saved in `start_view`.
    wants_start_view: bool,
    start_view: Option<View>,
    /// What changed in apps that the steps have left.
    earlier_changes: Vec<String>,
}

/// The app that steps work in, with its latest view.
struct ObservedApp {
    permitted: PermittedApp,
    activity: Box<dyn Activity>,
    view: View,
    read_at: Instant,
    /// How long the app took to describe itself for the view.
    read_time: Duration,
}

impl ObservedApp {
    async fn read(&mut self, session: &mut Session) -> Result<()> {
        let start = Instant::now();
        let mut view = session.read_when_ready(&self.permitted).await?;
        // A window that has just opened takes the keyboard from the one that was chosen.
        let is_new = |pane: &Pane| pane.window.active && self.view.pane(pane.window.id).is_none();
        if self.permitted.app.window.is_some()
            && !self.view.panes.is_empty()
            && view.panes.iter().any(is_new)
        {
            self.choose_window(None, session);
            view = session.read_when_ready(&self.permitted).await?;
        }
        self.read_time = if view.surfaces.is_empty() { start.elapsed() } else { Duration::ZERO };
        (self.view, self.read_at) = (view, Instant::now());
        Ok(())
    }

    /// Whether a step may act on the view. A new view would hold parts as old as its read is long, so it is little
    /// better than one that is no older than that, and of which the app has announced no change.
    async fn is_fresh(&mut self, timing: &Timing) -> bool {
        let age = self.read_at.elapsed();
        age < timing.fresh
            || (age < self.read_time.min(timing.slow_read)
                && !self.activity.changed(Instant::now()).await)
    }

    fn choose_window(&mut self, window: Option<WindowId>, session: &mut Session) {
        self.permitted.app.window = window;
        session.current = Some(self.permitted.app.clone());
    }
}

impl<'a> Observer<'a> {
    pub(crate) fn new(session: OwnedMutexGuard<Session>, call: &'a Call<'a>) -> Self {
        Self {
            desktop: session.desktop.clone(),
            timing: session.desktop.timing,
            session,
            call,
            named_app: None,
            last_shot: None,
            observed: None,
            wants_start_view: false,
            start_view: None,
            earlier_changes: Vec::new(),
        }
    }

    /// Returns every change since the outlines that the caller last received.
    pub(crate) fn changes(&mut self) -> Vec<String> {
        self.leave();
        std::mem::take(&mut self.earlier_changes)
    }

    /// Stops working in the current app, and saves its changes for the report.
    pub(crate) fn leave(&mut self) {
        if let Some(observed) = self.observed.take() {
            self.earlier_changes
                .extend(self.session.report_changes(&observed.permitted, &observed.view));
        }
    }

    /// Selects `app` as the app that steps work in, and reads it.
    pub(crate) async fn enter(&mut self, app: App) -> Result<()> {
        self.named_app = None;
        if self.observed.as_ref().is_some_and(|observed| observed.permitted.app.pid != app.pid) {
            self.leave();
        }
        let permitted = self.session.select_app(app, self.call).await?;
        self.use_desktop(self.session.desktop.clone());
        let Some(window) = self.desktop.windows_of(&permitted.app)?.into_iter().next() else {
            return closed(&permitted.app);
        };
        // An app that has just started gets its tree, and so its events, during this read.
        let scope = Scope { may_reuse: true, ..Scope::default() };
        let view = self.session.read_scope_when_ready(&permitted, scope).await?;
        let activity = self.desktop.platform.tree.watch(&window).await?;
        let (read_at, read_time) = (Instant::now(), Duration::ZERO);
        self.observed = Some(ObservedApp { permitted, activity, view, read_at, read_time });
        Ok(())
    }

    /// Works on `desktop` from now on.
    pub(crate) fn use_desktop(&mut self, desktop: Arc<Shared>) {
        if !Arc::ptr_eq(&self.desktop, &desktop) {
            self.leave();
            let Timing { ready, expect, .. } = self.timing;
            (self.timing, self.last_shot) = (Timing { ready, expect, ..desktop.timing }, None);
        }
        (self.session.desktop, self.desktop) = (desktop.clone(), desktop);
    }

    /// Turns to the desktop of the app that the next step would work in, so that it takes no other's pointer.
    pub(crate) fn anticipate_desktop(&mut self) {
        if self.observed.is_none()
            && let Ok(Some(app)) =
                self.session.named_or_current(self.named_app.as_deref(), self.call)
        {
            self.use_desktop(self.session.desktops.of(&app).clone());
        }
    }

    /// Makes sure that there is an app to work in, and that its view is current.
    pub(crate) async fn prepare(&mut self) -> Result<()> {
        self.ensure_current().await?;
        self.keep_start_view();
        Ok(())
    }

    async fn ensure_current(&mut self) -> Result<()> {
        match &mut self.observed {
            Some(observed) => match observed.is_fresh(&self.timing).await {
                true => Ok(()),
                false => self.reread().await,
            },
            None => {
                let app = match (
                    self.session.named_or_current(self.named_app.as_deref(), self.call)?,
                    &self.session.current,
                ) {
                    (Some(app), _) => app,
                    // Keys meant for an app that has closed must not go to whatever is in front now.
                    (None, Some(gone)) => return closed(gone),
                    (None, None) => self.session.desktops.active_app()?,
                };
                self.enter(app).await
            }
        }
    }

    /// Arms the corner that stops desktop work. Work in the browser leaves the pointer to the user.
    pub(crate) fn note_activity(&self) {
        if self.desktop.browser.is_none() {
            self.call.toolbox().stop_signal().note_desktop_activity();
        }
    }

    fn observed(&self) -> Result<&ObservedApp> {
        self.observed
            .as_ref()
            .map_or_else(|| fail(Code::AppNotFound, "No app is in use. Name one, or open one."), Ok)
    }

    /// The app that steps work in. It fails if no app is selected.
    pub(crate) fn permitted(&self) -> Result<&PermittedApp> {
        Ok(&self.observed()?.permitted)
    }

    pub(crate) fn view(&self) -> Result<&View> {
        Ok(&self.observed()?.view)
    }

    pub(crate) fn front_window(&self) -> Result<Window> {
        let observed = self.observed()?;
        observed
            .view
            .front()
            .map_or_else(|| closed(&observed.permitted.app), |pane| Ok(pane.window.clone()))
    }

    /// When the view was read, which tells one read from another.
    pub(crate) fn read_at(&self) -> Result<Instant> {
        Ok(self.observed()?.read_at)
    }

    /// Sets the window that keys go to. Without one, they go to the app's active window.
    pub(crate) fn choose_window(&mut self, window: Option<WindowId>) {
        if let Some(observed) = &mut self.observed {
            observed.choose_window(window, &mut self.session);
        }
    }

    /// Asks for the next step's first view to be saved, for [`Self::take_start_view`].
    pub(crate) fn want_start_view(&mut self) {
        (self.wants_start_view, self.start_view) = (true, None);
    }

    /// Keeps the present view as the step's first, if one is wanted and none is kept yet.
    pub(crate) fn keep_start_view(&mut self) {
        if self.wants_start_view && self.start_view.is_none() {
            self.start_view = self.view().ok().cloned();
        }
    }

    pub(crate) fn take_start_view(&mut self) -> Option<View> {
        self.wants_start_view = false;
        self.start_view.take()
    }

    /// Returns the matches of `query` in the view. `wants_field` prefers elements that take a value.
    pub(crate) async fn resolve(&mut self, query: &Query, wants_field: bool) -> Result<Resolved> {
        let observed = self.observed.as_mut().ok_or(Error::Gone)?;
        self.session.resolve(&observed.permitted, &mut observed.view, query, wants_field).await
    }

    /// The text that any back end sees at the place of `found`.
    pub(crate) async fn text_at(&self, found: &Found) -> Result<Option<String>> {
        for backend in &self.desktop.backends {
            if let Some(text) = backend.text_at(found).await? {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }

    /// Returns the one match of `query`, or an error that lists the ambiguous matches or the nearest misses.
    pub(crate) fn only(&mut self, query: &Query, resolved: Resolved) -> Result<Found> {
        match &self.observed {
            Some(observed) if observed.view.panes.is_empty() => closed(&observed.permitted.app),
            Some(observed) => self.session.only(&observed.permitted, query, resolved),
            None => fail(Code::AppNotFound, "No app is in use."),
        }
    }
}

fn closed<T>(app: &App) -> Result<T> {
    fail(
        Code::WindowNotFound,
        format!("{} has no window any more. Open it again, or name another `app`.", app.names[0]),
    )
}
