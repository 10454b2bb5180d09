//! Makes a target reachable by the pointer: its window in front, and the target in view, at rest and uncovered.

use std::time::Duration;

use deskhand_platform::{Cover, Point, Rect, Request, States, Window, WindowId, WindowKind};
use deskhand_step::{Modifier, Role, WindowChange};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};
use tokio::time::{Instant, sleep};

use super::InputSender;
use crate::error::{Result, fail};
use crate::observer::covered_by;
use crate::outline::title;
use crate::view::{Found, View};
use crate::{apps, trigger};

const OUT_OF_VIEW: &str = "cannot be brought into view; scroll to it";

/// A point that the pointer is to act at, and what must be there when it does.
#[derive(Clone)]
pub(crate) struct AimPoint {
    pub point: Point,
    /// The window that was on top at the point, if the system reports it.
    pub top: Option<WindowId>,
    pub hit_target: HitTarget,
    /// The modifiers that are down during a click there.
    pub modifiers: Vec<Modifier>,
}

/// What must be under the pointer when it acts.
#[derive(Clone)]
pub(crate) enum HitTarget {
    Element(Box<Found>),
    /// Whatever this window, or an open menu of its app, shows at the point.
    Window(Window),
    Anything,
}

impl AimPoint {
    pub(crate) fn new(point: Point, top: Option<WindowId>, hit_target: HitTarget) -> Self {
        Self { point, top, hit_target, modifiers: Vec::new() }
    }

    /// The same point, for a click with `modifiers` held.
    pub(crate) fn holding(self, modifiers: &[Modifier]) -> Self {
        Self { modifiers: modifiers.to_vec(), ..self }
    }

    /// The element that is aimed at, if the target is an element.
    pub(crate) fn element(&self) -> Option<&Found> {
        match &self.hit_target {
            HitTarget::Element(found) => Some(found),
            _ => None,
        }
    }

    /// The bounds of the element, or else the one pixel at the point.
    pub(super) fn area(&self) -> Rect {
        self.element().and_then(|found| found.node.bounds).unwrap_or(self.point.into())
    }
}

impl InputSender<'_, '_> {
    /// Activates `window` and raises it.
    pub(crate) async fn bring_forward(
        &mut self,
        _: &Permit<Operate>,
        window: &Window,
    ) -> Result<()> {
        self.turn.claim().await?;
        if !apps::is_listed(window) {
            return Ok(());
        }
        self.attempt.keyboard_window = Some(window.clone());
        let chosen = self.app.permitted().ok().and_then(|permitted| permitted.app.window);
        if chosen.is_some_and(|chosen| chosen != window.id) {
            self.app.choose_window(None);
        }
        let windows = self.app.desktop.platform.windows.list()?;
        // Raising a window would close its open menu, which has the input already.
        let has_menu =
            windows.iter().any(|other| other.kind == WindowKind::Popup && other.pid == window.pid);
        let is_active = windows.iter().any(|other| other.id == window.id && other.active);
        let front = windows.iter().find(|other| apps::is_listed(other) && !other.minimized);
        if is_active && (has_menu || front.is_some_and(|front| front.id == window.id)) {
            return Ok(());
        }
        self.app.desktop.platform.windows.activate(window)?;
        let is_there = |now: Option<&Window>| now.is_some_and(|now| now.active && !now.minimized);
        if !self.app.await_window(window, is_there).await? {
            let window = apps::describe(window);
            return fail(
                Code::ActionFailed,
                format!("{window} did not come to the front. Look for what holds the focus."),
            );
        }
        self.app.await_responsive(&[window.id]).await?;
        // What activation changes is not the effect of the input that follows.
        self.app.read_after_input().await
    }

    /// Activates and raises the app's front window.
    pub(crate) async fn bring_front_window_forward(
        &mut self,
        permit: &Permit<Operate>,
    ) -> Result<()> {
        self.bring_forward(permit, &self.app.front_window()?).await
    }

    /// Makes `found` reachable by the pointer, and puts the pointer on it.
    pub(crate) async fn aim(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
    ) -> Result<AimPoint> {
        crate::error::require_position(&found.window)?;
        self.acquire_real_input().await?;
        self.bring_forward(permit, &found.window).await?;
        // A click on the control that opened a popup is meant to close the popup, so it is left open for that.
        let shows_items = found.node.children.iter().any(|item| {
            matches!(item.role, Role::MenuItem | Role::Option) && item.bounds.is_some()
        });
        if !found.is_in_popup() && !shows_items && !found.is(States::EXPANDED) {
            Box::pin(self.release_capture(permit)).await?;
        }
        let found = &Box::pin(self.open_parent_menus(permit, found)).await?;
        let mut start = Instant::now();
        let mut last = self.app.view()?.node(&found.node.handle).and_then(|node| node.bounds);
        let (mut moved, mut has_revealed) = (start, false);
        loop {
            let now = self.app.refresh(found).await?;
            let is_late = start.elapsed() > self.app.timing.window;
            let bounds = now.node.bounds.filter(|_| !now.is(States::OFFSCREEN));
            let is_at_rest =
                bounds == last && (!has_revealed || moved.elapsed() > self.app.timing.scroll_pause);
            let trouble = match self.app.shown_part(&now)? {
                Some(shown) if is_at_rest => match self.point_on(&now, shown).await? {
                    Ok(aim) => return Ok(aim),
                    Err(trouble) => trouble,
                },
                Some(_) => "keeps moving".into(),
                None => OUT_OF_VIEW.into(),
            };
            // Scrolling also brings an element out from under a fixed header.
            let may_be_scrolled_away = is_at_rest || self.app.shown_part(&now)?.is_none();
            if may_be_scrolled_away && !std::mem::replace(&mut has_revealed, true) {
                self.reveal(permit, found).await?;
                self.app.check_same(found)?;
                start = Instant::now();
            } else if is_late {
                return fail(Code::ActionFailed, format!("{} {trouble}.", title(&found.node)));
            } else {
                sleep(self.app.timing.frame).await;
            }
            if std::mem::replace(&mut last, bounds) != bounds {
                moved = Instant::now();
            }
        }
    }

    /// Puts the pointer on `found`. The inner error says why a click there would not reach it yet.
    async fn point_on(&mut self, found: &Found, shown: Rect) -> Result<Result<AimPoint, String>> {
        let (desktop, is_in_popup) = (self.app.desktop.clone(), found.is_in_popup());
        let Some(shown) = self.app.drawn_part(found, shown).await? else {
            return Ok(Err(OUT_OF_VIEW.into()));
        };
        let backend = desktop.backend_of(found);
        let area = backend.click_area(found, shown);
        let point = self.turn.point_in(area);
        let has_stayed = self.turn.is_still_on(found)?;
        if found.window.kind == WindowKind::Popup && found.is(States::INFERRED_ROLE) {
            // An old toolkit closes a menu if the pointer leaves its title for any place but the menu's edge.
            let (Point { x, y }, menu) =
                (desktop.platform.input.pointer()?, found.window.bounds.grow(-3, -3));
            let entry =
                Point { x: x.min(menu.right()).max(menu.x), y: y.min(menu.bottom()).max(menu.y) };
            desktop.platform.input.move_to(entry)?;
        }
        desktop.platform.input.move_to(point)?;
        if !is_in_popup && self.app.view()?.has_popup_at(point) {
            // A tooltip from the pointer's last position closes once the pointer has left.
            self.app.read_back(|view| !view.has_popup_at(point)).await?;
        }
        let top = self.app.check_uncovered(&found.window, point, is_in_popup)?;
        let aim = |point| AimPoint::new(point, Some(top), HitTarget::Element(found.clone().into()));
        if is_in_popup {
            return Ok(Ok(aim(point)));
        }
        // An app may move things as the pointer arrives, or only then learn where they are.
        desktop.platform.windows.lagging(&[found.window.id], self.app.timing.reading).await?;
        let hover = if has_stayed { Duration::ZERO } else { self.app.timing.hover };
        let (cover, ()) = tokio::join!(backend.cover(found, point), sleep(hover));
        if self.app.refresh(found).await?.node.bounds != found.node.bounds {
            return Ok(Err("keeps moving".into()));
        }
        let Cover::Certain(name) = cover? else {
            self.app.open_canvas_at(point).await?;
            return Ok(Ok(aim(point)));
        };
        // The middle of a link that runs over two lines is not on it, and a cover may be partial.
        for (x, y) in [(10.0, 80.0), (90.0, 20.0)] {
            let point = area.at_percent(x, y);
            if !matches!(backend.cover(found, point).await?, Cover::Certain(_)) {
                return Ok(Ok(aim(point)));
            }
        }
        Ok(Err(covered_by(&name)))
    }

    /// Aims at `found`. The middle of a row or a group may be a button, and the gate is then asked about that button.
    pub(crate) async fn aim_to_press(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
    ) -> Result<AimPoint> {
        let aim = self.aim(permit, found).await?;
        let hit = |view: &View| trigger::at(view, aim.point);
        if !found.node.children.is_empty()
            && hit(self.app.view()?).is_some_and(|hit| hit.name != found.node.name)
        {
            self.gate().permit_hitting(hit).await?;
        }
        Ok(aim)
    }

    /// Aims at what `window` shows at `point`.
    pub(crate) async fn aim_at_point(
        &mut self,
        permit: &Permit<Operate>,
        window: Option<Window>,
        point: Point,
    ) -> Result<AimPoint> {
        let Some(window) = window else {
            return Ok(AimPoint::new(point, None, HitTarget::Anything));
        };
        self.bring_forward(permit, &window).await?;
        let top = Some(self.app.check_uncovered(&window, point, true)?);
        Ok(AimPoint::new(point, top, HitTarget::Window(window)))
    }

    /// Repeats every check that the pointer reaches the target of `aim`, as is needed after the user interferes.
    pub(super) async fn aim_again(
        &mut self,
        permit: &Permit<Operate>,
        aim: AimPoint,
    ) -> Result<AimPoint> {
        let before = self.app.view()?.clone();
        self.app.reread().await?;
        match aim.hit_target {
            HitTarget::Element(found) => {
                self.app.check_same(&found)?;
                let found = self
                    .app
                    .check_ready(self.app.refresh(&found).await?, &self.attempt.step().action)?;
                Box::pin(self.aim(permit, &found)).await
            }
            HitTarget::Window(window) => {
                let is_in_place = self
                    .app
                    .view()?
                    .pane(window.id)
                    .is_some_and(|now| now.window.bounds == window.bounds);
                if !is_in_place || before.name_at(aim.point) != self.app.view()?.name_at(aim.point)
                {
                    return fail(
                        Code::StaleRef,
                        format!("What is at {} has changed meanwhile. Look again.", aim.point),
                    );
                }
                self.aim_at_point(permit, Some(window), aim.point).await
            }
            HitTarget::Anything => Ok(aim),
        }
    }

    /// Moves the window of `found` if that lies beyond an edge of the screen, as a dialog's end may when it grows.
    async fn move_onto_screen(&mut self, found: &Found) -> Result<()> {
        const MARGIN: i32 = 40;
        let (now, screen) =
            (self.app.refresh(found).await?, self.app.desktop.platform.screen.bounds()?);
        let (window, bounds) =
            (&now.window, now.node.bounds.filter(|_| now.window.placed && !now.is_in_popup()));
        let Some(place) = bounds
            .filter(|place| window.bounds.encloses(*place) && place.intersect(screen).is_none())
        else {
            return Ok(());
        };
        let by = |start: i32, end: i32, low: i32, high: i32| {
            (low + MARGIN - start).max(0) + (high - MARGIN - end).min(0)
        };
        let x = window.bounds.x + by(place.x, place.right(), screen.x, screen.right());
        let y = window.bounds.y + by(place.y, place.bottom(), screen.y, screen.bottom());
        let change = WindowChange::Place { size: None, corner: Some((x, y)) };
        self.app.desktop.platform.windows.change(window, change)?;
        self.app.await_window_at_rest(window).await
    }

    /// Scrolls `found` into view: by a request, else by giving it the focus, else with the wheel.
    pub(crate) async fn reveal(&mut self, permit: &Permit<Operate>, found: &Found) -> Result<()> {
        self.move_onto_screen(found).await?;
        // Where a toolkit cannot scroll on request, it still scrolls to what takes the focus.
        let is_asked = self.request(permit, found, Request::Reveal).await?
            || (self.app.shown_part(found)?.is_none()
                && self.request(permit, found, Request::Focus).await?);
        // A range or a stretch of text is in no view, wherever it is.
        if found.node.role == Role::Text || found.is(States::SHEET) {
            return self.app.read_settled().await;
        }
        let shows = |view: &View| view.node(&found.node.handle).is_some();
        self.app.read_back(|view| !is_asked || shows(view)).await?;
        if !shows(self.app.view()?) && self.can_point_at(found) {
            Box::pin(self.wheel_to(permit, found)).await?;
        }
        Ok(())
    }
}
