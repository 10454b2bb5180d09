//! Sending input. Every request and press takes a permit. Moving the pointer and letting go take none.

use std::time::{Duration, Instant};

use deskhand_platform::{Button, Error, Input, Point, Request, States, Window, WindowKind};
use deskhand_step::{Chord, Click, Role};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Delivery, Permit};

use super::Batch;
use crate::engine::TICK;
use crate::error::{Result, fail};
use crate::matching::Found;
use crate::outline::title;
use crate::{RealInput, apps};

/// How long the window system gets to act on a request, and an element to come to rest.
pub(super) const WINDOW_LIMIT: Duration = Duration::from_secs(3);
/// How long an app gets to read its input.
const READ_LIMIT: Duration = Duration::from_secs(5);
/// How long another Deskhand gets to finish with the pointer and keyboard.
const TURN_LIMIT: Duration = Duration::from_secs(60);
/// GTK holds a move of the pointer back until its next frame, and announces nothing then.
const MOTION_DELAY: Duration = Duration::from_millis(40);
/// Two clicks at one point within this time would be taken for a double click.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(450);
/// GTK and Qt may take two clicks in one millisecond for a single one.
const BETWEEN_CLICKS: Duration = Duration::from_millis(20);
/// A scroll is animated, and on a busy machine stands still between its frames.
const GLIDE: Duration = Duration::from_millis(250);

impl Batch<'_> {
    pub(super) fn prefers_requests(&self) -> bool {
        self.real_input != RealInput::Always
    }

    pub(super) fn may_use_real_input(&self) -> bool {
        self.real_input != RealInput::Never
    }

    /// The pointer and keyboard, to press with.
    pub(super) fn input(&self, _: &Permit<Operate>) -> &dyn Input {
        &*self.engine.platform.input
    }

    /// Every use of the pointer or keyboard starts here.
    pub(super) async fn need_real_input(&mut self) -> Result<()> {
        self.used_real_input = true;
        match self.may_use_real_input() {
            true => self.take_turn().await,
            false => fail(
                Code::PolicyDenied,
                "This needs the real pointer or keyboard, and real_input is \"never\".",
            ),
        }
    }

    /// Waits until no other Deskhand uses the pointer, the keyboard or the focus. They are then ours
    /// for the rest of the batch.
    pub(super) async fn take_turn(&self) -> Result<()> {
        let start = Instant::now();
        while !self.engine.platform.input.claim()? {
            if start.elapsed() > TURN_LIMIT {
                return fail(
                    Code::Timeout,
                    "Another Deskhand is using the pointer and keyboard. Try again when it is done.",
                );
            }
            tokio::time::sleep(TICK).await;
        }
        Ok(())
    }

    /// Sends an accessibility request, and says whether the element took it.
    pub(super) async fn request(
        &mut self,
        _: &Permit<Operate>,
        found: &Found,
        request: Request<'_>,
    ) -> Result<bool> {
        if found.is(States::PIXELS) {
            return Ok(false);
        }
        let done =
            self.engine.platform.tree.perform(&found.window, &found.node.handle, request).await;
        tracing::debug!(element = title(&found.node), ?done, "request");
        let is_input = !matches!(request, Request::Focus | Request::Reveal);
        match done {
            Ok(()) if is_input => self.attempt.delivery = Delivery::DeliveredUnverified,
            Ok(()) => {}
            Err(Error::Unsupported) => return Ok(false),
            Err(error) => {
                if is_input && error != Error::Gone {
                    self.attempt.delivery = self.attempt.delivery.max(Delivery::DeliveryUncertain);
                }
                return Err(error.into());
            }
        }
        Ok(true)
    }

    /// Waits for the window system until `done` holds of `window`, or of its absence.
    pub(super) async fn await_window(
        &self,
        window: &Window,
        done: impl Fn(Option<&Window>) -> bool,
    ) -> Result<bool> {
        let start = Instant::now();
        loop {
            let holds = done(
                self.engine.platform.windows.list()?.iter().find(|other| other.id == window.id),
            );
            if holds || start.elapsed() > WINDOW_LIMIT {
                return Ok(holds);
            }
            tokio::time::sleep(TICK / 5).await;
        }
    }

    /// Gives `window` the keyboard, and the place in front.
    pub(super) async fn bring_forward(
        &mut self,
        _: &Permit<Operate>,
        window: &Window,
    ) -> Result<()> {
        self.take_turn().await?;
        let windows = self.engine.platform.windows.list()?;
        // Raising a window would close its open menu, which has the input already.
        let has_menu =
            windows.iter().any(|other| other.kind == WindowKind::Popup && other.pid == window.pid);
        let is_active = windows.iter().any(|other| other.id == window.id && other.active);
        if window.kind == WindowKind::Popup || (has_menu && is_active) {
            return Ok(());
        }
        if is_active
            && windows
                .iter()
                .find(|other| apps::is_listed(other))
                .is_some_and(|front| front.id == window.id)
        {
            return Ok(());
        }
        self.engine.platform.windows.activate(window)?;
        if !self
            .await_window(window, |now| now.is_some_and(|now| now.active && !now.minimized))
            .await?
        {
            return fail(
                Code::ActionFailed,
                format!(
                    "{} did not come to the front. Look for what holds the focus.",
                    apps::describe(window)
                ),
            );
        }
        if !self.engine.platform.windows.lagging(&[window.id], READ_LIMIT).await?.is_empty() {
            return Err(Error::Unresponsive.into());
        }
        // What activation changes is not the effect of the input that follows.
        self.read_back(|_| true).await.map(drop)
    }

    /// Makes `found` reachable by the pointer, and returns the point at which it is.
    pub(super) async fn aim(&mut self, permit: &Permit<Operate>, found: &Found) -> Result<Point> {
        crate::error::need_place(&found.window)?;
        self.need_real_input().await?;
        self.bring_forward(permit, &found.window).await?;
        if found.is(States::OFFSCREEN) {
            for menu in found.openers() {
                self.open_menu(permit, &menu).await?;
            }
        }
        let screen = self.engine.platform.screen.bounds()?;
        let in_menu = found.openers().next().is_some();
        let (start, mut revealed, mut has_pointed) = (Instant::now(), false, false);
        let mut last = self.view()?.node(&found.node.handle).and_then(|node| node.bounds);
        let mut moved = start;
        loop {
            let now = self.refresh(found).await?;
            // A menu may reach beyond its window. Anything else is cut off by what scrolls it.
            let clips = found
                .trail
                .iter()
                .filter(|outer| !in_menu && outer.role.scrolls())
                .filter_map(|outer| outer.bounds);
            let clips = clips.chain([screen]).chain((!in_menu).then_some(now.window.bounds));
            let bounds = now.node.bounds.filter(|_| !now.is(States::OFFSCREEN));
            match clips.fold(bounds, |shown, clip| shown?.intersect(clip)) {
                Some(shown) if bounds == last && (!revealed || moved.elapsed() > GLIDE) => {
                    let point = pointer_spot(&now, shown);
                    if !in_menu && self.view()?.popups > 0 {
                        // A tooltip from the last place goes when the pointer leaves that.
                        self.engine.platform.input.move_to(point)?;
                        self.read_back(|view| view.popups == 0).await?;
                    }
                    self.check_uncovered(&now.window, point, in_menu)?;
                    if in_menu || has_pointed || self.stays_under_pointer(&now, point).await? {
                        self.open_canvas_at(point).await?;
                        return Ok(point);
                    }
                    has_pointed = true;
                }
                None if !std::mem::replace(&mut revealed, true) => {
                    self.reveal(permit, found).await?
                }
                shown if start.elapsed() > WINDOW_LIMIT => {
                    let why = if shown.is_some() {
                        "keeps moving"
                    } else {
                        "cannot be brought into view; scroll to it"
                    };
                    return fail(Code::ActionFailed, format!("{} {why}.", title(&found.node)));
                }
                _ => tokio::time::sleep(TICK * 2).await,
            }
            if std::mem::replace(&mut last, bounds) != bounds {
                moved = Instant::now();
            }
        }
    }

    pub(super) async fn reveal(&mut self, permit: &Permit<Operate>, found: &Found) -> Result<()> {
        // Where a toolkit cannot scroll on request, it still scrolls to what takes the focus.
        if !self.request(permit, found, Request::Reveal).await? {
            self.request(permit, found, Request::Focus).await?;
        }
        self.read_back(|view| view.node(&found.node.handle).is_some()).await.map(drop)
    }

    pub(super) fn check_uncovered(
        &self,
        window: &Window,
        point: Point,
        may_be_popup: bool,
    ) -> Result<()> {
        let windows = self.engine.platform.windows.list()?;
        match self.engine.platform.windows.at(point, &windows)? {
            Some(top) if top.id == window.id => Ok(()),
            Some(top) if top.kind == WindowKind::Popup && top.pid == window.pid => {
                match may_be_popup {
                    true => Ok(()),
                    false => fail(
                        Code::ActionFailed,
                        "An open menu or tooltip covers the target. Press escape first.",
                    ),
                }
            }
            Some(top) if self.call.rules().check_app(&top.app).is_ok() => fail(
                Code::ActionFailed,
                format!("{} covers the target. Close or move one of the two.", apps::describe(top)),
            ),
            _ => fail(Code::ActionFailed, "Something else covers the target. Move its window."),
        }
    }

    pub(super) async fn click_at(
        &mut self,
        permit: &Permit<Operate>,
        point: Point,
        kind: Click,
    ) -> Result<()> {
        let button = if kind == Click::Right { Button::Right } else { Button::Left };
        self.press_at(permit, point, button, if kind == Click::Double { 2 } else { 1 }).await
    }

    pub(super) async fn press_at(
        &mut self,
        permit: &Permit<Operate>,
        point: Point,
        button: Button,
        count: u8,
    ) -> Result<()> {
        self.await_free_modifiers().await?;
        if let Some((time, place)) = self.engine.last_click {
            let is_near = place.x.abs_diff(point.x) < 8 && place.y.abs_diff(point.y) < 8;
            let least = if is_near { DOUBLE_CLICK_TIME } else { Duration::ZERO };
            tokio::time::sleep_until(
                (time + self.engine.settings.click_interval.max(least)).into(),
            )
            .await;
        }
        tracing::debug!(%point, ?button, count, "click");
        self.engine.platform.input.move_to(point)?;
        if self
            .view()
            .is_ok_and(|view| view.surfaces.iter().any(|surface| surface.area.contains(point)))
        {
            // What lights up under the pointer is not the effect of the click.
            self.read_settled().await?;
        }
        self.attempt.delivery = self.attempt.delivery.max(Delivery::DeliveryUncertain);
        let input = self.input(permit);
        for click in 0..count {
            if click > 0 {
                tokio::time::sleep(BETWEEN_CLICKS).await;
            }
            input.button(button, true)?;
            input.button(button, false)?;
        }
        self.engine.last_click = Some((Instant::now(), point));
        self.engine.last_set = None;
        self.await_reading().await
    }

    pub(super) async fn send_chord(
        &mut self,
        permit: &Permit<Operate>,
        chord: &Chord,
    ) -> Result<()> {
        self.await_free_modifiers().await?;
        self.check_unreserved(chord)?;
        let keys = chord.keys();
        self.attempt.delivery = self.attempt.delivery.max(Delivery::DeliveryUncertain);
        let input = self.input(permit);
        keys.iter().try_for_each(|&key| input.key(key, true))?;
        keys.iter().rev().try_for_each(|&key| input.key(key, false))?;
        self.await_reading().await
    }

    pub(super) async fn send_text(
        &mut self,
        permit: &Permit<Operate>,
        window: &Window,
        text: &str,
    ) -> Result<()> {
        self.await_free_modifiers().await?;
        self.attempt.delivery = self.attempt.delivery.max(Delivery::DeliveryUncertain);
        let pace = self.typing_pace;
        // Other control characters would be keys that the gate has not seen, as a lone CR is Enter.
        let text = text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
        self.input(permit).type_text(window.id, &text, pace).await?;
        self.attempt.delivery = Delivery::DeliveredUnverified;
        Ok(())
    }

    /// LibreOffice has its places wrong by a menu bar's height, until the pointer comes over it.
    async fn stays_under_pointer(&mut self, found: &Found, point: Point) -> Result<bool> {
        if found.is(States::PIXELS) {
            return Ok(true);
        }
        self.engine.platform.input.move_to(point)?;
        self.engine.platform.windows.lagging(&[found.window.id], READ_LIMIT).await?;
        tokio::time::sleep(MOTION_DELAY).await;
        Ok(self.refresh(found).await?.node.bounds == found.node.bounds)
    }

    /// Waits until the app has read the real input sent so far.
    pub(super) async fn await_reading(&mut self) -> Result<()> {
        let front: Vec<_> = self.view()?.front().map(|pane| pane.window.id).into_iter().collect();
        if !self.engine.platform.windows.lagging(&front, READ_LIMIT).await?.is_empty() {
            return Err(Error::Unresponsive.into());
        }
        self.attempt.delivery = Delivery::DeliveredUnverified;
        Ok(())
    }

    async fn await_free_modifiers(&mut self) -> Result<()> {
        let start = Instant::now();
        while self.engine.platform.input.modifier_is_held()? {
            if start.elapsed() > WINDOW_LIMIT {
                return fail(
                    Code::ActionFailed,
                    "Someone is holding Ctrl, Shift or Alt, which would change the input. Try again.",
                );
            }
            tokio::time::sleep(TICK).await;
        }
        Ok(())
    }
}

fn pointer_spot(found: &Found, shown: deskhand_platform::Rect) -> Point {
    // The box of a checkbox, or of a table's cell, is at its start. The rest may take no click.
    let is_box = match found.node.role {
        Role::Cell => {
            found.node.name.is_empty() && !found.is(States::CHECKABLE) || found.is(States::CHECKED)
        }
        role => matches!(role, Role::Checkbox | Role::RadioButton),
    };
    // A sign before a drawn label, such as a tree's arrow, is often a control of its own.
    if found.is(States::PIXELS)
        && found.node.name.starts_with(|c: char| !c.is_alphanumeric())
        && shown.width > shown.height * 2
    {
        return Point { x: shown.centre().x + shown.height / 2, ..shown.centre() };
    }
    match is_box && !found.is(States::PIXELS) && shown.width > shown.height * 2 {
        true => Point { x: shown.x + shown.height / 2, ..shown.centre() },
        false => shown.centre(),
    }
}
