//! Waits for the app to settle, and reads it again.

use deskhand_platform::{Error, Node, Point, States, Window, WindowId};
use deskhand_toolbox::Code;
use tokio::time::{Instant, sleep};

use super::Observer;
use crate::error::{Failure, Result, fail};
use crate::outline::title;
use crate::view::{Found, View};

/// An app that changes all the time, such as a clock, never holds still for a whole read.
const MAX_REREADS: usize = 3;

impl Observer<'_> {
    pub(crate) async fn reread(&mut self) -> Result<()> {
        match &mut self.observed {
            Some(observed) => observed.read(&mut self.session).await,
            None => Ok(()),
        }
    }

    /// Waits for the app to change and settle, or for a short while, and reads it again.
    pub(crate) async fn await_change(&mut self, deadline: Instant) -> Result<()> {
        let Some(observed) = &mut self.observed else { return Ok(()) };
        // An app that is read all the time has little time left for the work that is awaited.
        let pause = self.timing.reread.max(observed.read_time.min(self.timing.slow_read) * 3);
        match observed.activity.changed(deadline.min(Instant::now() + pause)).await {
            true => self.read_settled().await,
            false => self.reread().await,
        }
    }

    /// Waits for the app to settle, and leaves the view as it is.
    pub(crate) async fn await_idle(&mut self) {
        if let Some(observed) = &mut self.observed {
            observed.activity.settled(Instant::now() + self.timing.settle).await;
        }
    }

    /// Waits until the app has the answer to each request that the last input led to. Returns whether it had to wait.
    pub(crate) async fn await_answers(&mut self) -> Result<bool> {
        let (start, mut has_waited) = (Instant::now(), false);
        while let Some(request) = self.observed.as_ref().and_then(|app| app.activity.open_request())
        {
            if start.elapsed() >= self.timing.expect {
                let seconds = self.timing.expect.as_secs();
                return fail(
                    Code::Timeout,
                    format!(
                        "After {seconds} s the page still waits for {request}, so what it shows may not be final. Wait for the result with `expect` first, or give it more time."
                    ),
                );
            }
            sleep(self.timing.poll).await;
            has_waited = true;
        }
        Ok(has_waited)
    }

    /// Reads the app once it has its answers and has settled.
    pub(crate) async fn read_answered(&mut self) -> Result<()> {
        self.read_settled().await?;
        for _ in 0..MAX_REREADS {
            if !self.await_answers().await? {
                break;
            }
            self.read_settled().await?;
        }
        Ok(())
    }

    /// When the app has had its time to react to the last input, unless that has passed.
    pub(crate) fn reaction_due(&self) -> Option<Instant> {
        Some(self.session.acted_at? + self.timing.reaction).filter(|due| *due > Instant::now())
    }

    /// Reads the app once it has settled, and again if it changed during the read.
    pub(crate) async fn read_settled(&mut self) -> Result<()> {
        let deadline = Instant::now() + self.timing.settle;
        for _ in 0..MAX_REREADS {
            let Some(observed) = &mut self.observed else { break };
            observed.activity.settled(deadline).await;
            for backend in &self.desktop.backends {
                backend.settle(&observed.view, deadline).await?;
            }
            observed.read(&mut self.session).await?;
            if !observed.activity.changed(Instant::now()).await {
                break;
            }
        }
        Ok(())
    }

    /// Lets the app settle, and reads it until `done` holds or it has had its time to react.
    pub(crate) async fn read_back(&mut self, done: impl Fn(&View) -> bool) -> Result<bool> {
        self.read_settled().await?;
        let deadline = Instant::now() + self.timing.reaction;
        while (!done(self.view()?) || self.view()?.is_mid_click()) && Instant::now() < deadline {
            self.await_change(deadline).await?;
        }
        Ok(done(self.view()?))
    }

    /// Reads the app once it has settled, and has run the action of any button that was pressed.
    pub(crate) async fn read_after_input(&mut self) -> Result<()> {
        self.read_back(|_| true).await.map(drop)
    }

    /// Waits until `found` passes `test`, on screen or not. Returns whether it passed, and its latest state.
    pub(crate) async fn await_element(
        &mut self,
        found: &Found,
        test: impl Fn(&Node) -> bool,
    ) -> Result<(bool, Node)> {
        let deadline = Instant::now() + self.timing.reaction;
        loop {
            let now = match self.view()?.node(&found.node.handle) {
                Some(node) => node.clone(),
                None => match self.refresh(found).await {
                    Err(Failure(error)) if error.code == Code::StaleRef => {
                        let element = title(&found.node);
                        return fail(
                            Code::ActionFailed,
                            format!(
                                "{element} went away before it could be read back. Look again."
                            ),
                        );
                    }
                    fresh => fresh?.node,
                },
            };
            if test(&now) || Instant::now() >= deadline {
                return Ok((test(&now), now));
            }
            self.await_change(deadline).await?;
        }
    }

    /// Waits until the app of `windows` has read all that was sent to them.
    pub(crate) async fn await_responsive(&self, windows: &[WindowId]) -> Result<()> {
        match self.desktop.platform.windows.lagging(windows, self.timing.reading).await?[..] {
            [] => Ok(()),
            _ => Err(Error::Unresponsive.into()),
        }
    }

    /// Waits for the window system until `done` holds of `window`, or of its absence.
    pub(crate) async fn await_window(
        &self,
        window: &Window,
        mut done: impl FnMut(Option<&Window>) -> bool,
    ) -> Result<bool> {
        let start = Instant::now();
        loop {
            let holds = done(
                self.desktop.platform.windows.list()?.iter().find(|other| other.id == window.id),
            );
            if holds || start.elapsed() > self.timing.window {
                return Ok(holds);
            }
            sleep(self.timing.poll / 5).await;
        }
    }

    /// Returns `found` with its current states, bounds and value. Its children are not read again.
    pub(crate) async fn refresh(&self, found: &Found) -> Result<Found> {
        let mut fresh = found.clone();
        let windows = self.desktop.windows_of(&self.observed()?.permitted.app)?;
        fresh.window =
            windows.into_iter().find(|window| window.id == found.window.id).ok_or(Error::Gone)?;
        if found.ancestors.is_empty() {
            fresh.node.bounds = Some(fresh.window.bounds);
            return Ok(fresh);
        }
        let node = self.desktop.backend_of(found).refresh(&fresh, self.view()?).await?;
        (fresh.node.states, fresh.node.bounds, fresh.node.value) =
            (node.states, node.bounds, node.value);
        Ok(fresh)
    }

    /// Moves the view's focus to `field`, if that now has it, is where it was, and no window has come or gone. This
    /// reads only the field, so the caller must read the app after its input. Returns whether the focus was moved.
    pub(crate) async fn follow_focus_to(&mut self, field: &Found) -> Result<bool> {
        let Ok(now) = self.refresh(field).await else { return Ok(false) };
        let (observed, handle) = (self.observed()?, &field.node.handle);
        let windows = self.desktop.windows_of(&observed.permitted.app)?;
        let is_known = |window: &Window| observed.view.pane(window.id).is_some();
        let is_as_read = windows.len() == observed.view.panes.len()
            && windows.iter().all(is_known)
            && observed.view.node(handle).is_some_and(|old| old.bounds == now.node.bounds);
        let moves = is_as_read && now.is(States::FOCUSED);
        if let Some(observed) = self.observed.as_mut().filter(|_| moves) {
            observed.view.move_focus(field.window.id, handle);
        }
        Ok(moves)
    }

    /// Starts reading the pixels of a canvas at `point`, since only they can show what the pointer did.
    pub(crate) async fn open_canvas_at(&mut self, point: Point) -> Result<()> {
        let is_hit = |canvas: &Node| canvas.is_at(point);
        match &self.observed {
            Some(observed) if self.session.open_canvases(&observed.view, is_hit) => {
                self.reread().await
            }
            _ => Ok(()),
        }
    }

    /// Waits until `window` has stopped moving. A window manager reports a new state before its animation ends.
    pub(crate) async fn await_window_at_rest(&self, window: &Window) -> Result<()> {
        let (mut last, mut since) = (None, Instant::now());
        let is_at_rest = |now: Option<&Window>| {
            let bounds = now.map(|now| now.bounds);
            if std::mem::replace(&mut last, bounds) != bounds {
                since = Instant::now();
            }
            since.elapsed() >= self.timing.scroll_pause
        };
        self.await_window(window, is_at_rest).await.map(drop)
    }
}
