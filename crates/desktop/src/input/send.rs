//! Sends real input, so that it reaches its target and nothing else.
//!
//! Just before each click, shortcut or piece of text, the step waits for the user to be idle. If the user did
//! anything, or the system says that another window would get the input, the target is checked again.

use deskhand_platform::{
    Button, Error, Handle, PointerEvent, States, Window, WindowId, WindowKind,
};
use deskhand_step::{Chord, Click, Role};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Delivery, Permit};
use tokio::time::sleep;

use super::InputSender;
use super::aim::AimPoint;
use super::turn::HeldModifiers;
use crate::apps;
use crate::error::{Failure, Result, fail};
use crate::view::{Found, View};

/// How often one input may be interrupted before its step gives up.
const MAX_INTERRUPTIONS: usize = 4;

impl InputSender<'_, '_> {
    /// Clicks `found` once with the real pointer.
    pub(crate) async fn click(&mut self, permit: &Permit<Operate>, found: &Found) -> Result<()> {
        let aim = self.aim(permit, found).await?;
        self.click_at(permit, aim, Click::Single).await.map(drop)
    }

    pub(crate) async fn click_at(
        &mut self,
        permit: &Permit<Operate>,
        aim: AimPoint,
        kind: Click,
    ) -> Result<AimPoint> {
        let button = if kind == Click::Right { Button::Right } else { Button::Left };
        self.press_at(permit, aim, button, if kind == Click::Double { 2 } else { 1 }).await
    }

    /// Clicks `count` times, and returns the point that was clicked, which changes if the target has moved.
    pub(crate) async fn press_at(
        &mut self,
        permit: &Permit<Operate>,
        aim: AimPoint,
        button: Button,
        count: u8,
    ) -> Result<AimPoint> {
        let click = [PointerEvent::Down(button), PointerEvent::Up(button)];
        // A toolkit may ask for the modifiers only as it handles the click, so they stay down until then.
        let (aim, _held) = self.send_with_modifiers(permit, aim, &click).await?;
        self.app.session.last_set = None;
        self.turn.remember_clicked(aim.element());
        self.turn.finish_click(aim.point).await?;
        for _ in 1..count {
            sleep(self.app.timing.between_clicks).await;
            self.turn.device(permit).point(aim.top, aim.point, &click)?;
            self.turn.finish_click(aim.point).await?;
        }
        self.app.session.is_in_input_box = aim.element().is_some_and(|found| {
            found.is(States::FOCUS_UNKNOWN) && found.node.role == Role::TextField
        });
        self.await_input_handled().await?;
        // A toolkit may ask where the pointer is only as it handles the click.
        if self.turn.has_user_acted()? {
            let doubt =
                "unverified: someone used the mouse or keyboard as the app handled the click.";
            (self.attempt.remark, self.attempt.is_unverified) = (Some(doubt.into()), true);
        }
        Ok(aim)
    }

    /// Sends `events` at `aim`, and aims again if the user or another window interferes. Returns the point used.
    pub(crate) async fn send_pointer(
        &mut self,
        permit: &Permit<Operate>,
        aim: AimPoint,
        events: &[PointerEvent],
    ) -> Result<AimPoint> {
        Ok(self.send_with_modifiers(permit, aim, events).await?.0)
    }

    /// The modifiers go down only after the last check, so that they change none of the input that aiming takes.
    async fn send_with_modifiers(
        &mut self,
        permit: &Permit<Operate>,
        mut aim: AimPoint,
        events: &[PointerEvent],
    ) -> Result<(AimPoint, HeldModifiers)> {
        let modifiers = aim.modifiers.clone();
        for _ in 0..MAX_INTERRUPTIONS {
            if matches!(events, [PointerEvent::Down(_), ..]) {
                self.turn.await_next_click(aim.point).await;
            }
            let mut is_disturbed = self.turn.yield_to_user().await?;
            if !is_disturbed && self.app.view().is_ok_and(|view| view.has_surface_at(aim.point)) {
                // What lights up under the pointer is not the effect of the input.
                self.app.desktop.platform.input.move_to(aim.point)?;
                self.app.read_settled().await?;
                is_disturbed = self.turn.yield_to_user().await?;
            }
            if !is_disturbed && self.is_still_on_top(&aim)? {
                self.verifier().capture_before_input();
                tracing::debug!(point = %aim.point, ?events, "pointer");
                let held = self.turn.hold(permit, &modifiers)?;
                match self.turn.device(permit).point(aim.top, aim.point, events) {
                    Err(Error::Interrupted) => {}
                    sent => {
                        self.attempt.delivery =
                            self.attempt.delivery.max(Delivery::DeliveryUncertain);
                        self.attempt.pointed_at = Some(aim.area());
                        return Ok(sent.map(|()| (aim, held))?);
                    }
                }
            }
            self.attempt.screen_before = None;
            aim = self.aim_again(permit, aim).await?;
        }
        Err(Error::Interrupted.into())
    }

    pub(crate) async fn send_chord(
        &mut self,
        permit: &Permit<Operate>,
        chord: &Chord,
    ) -> Result<()> {
        self.check_unreserved(chord)?;
        self.send_keys(permit, Keys::Chord(chord)).await?;
        self.await_input_handled().await
    }

    /// Refuses the keys by which the user stops Deskhand and answers it.
    pub(crate) fn check_unreserved(&self, chord: &Chord) -> Result<()> {
        // The key for "no" approves nothing, and apps have it as a shortcut of their own.
        let [yes, _] = crate::question::answer_keys();
        match chord.is_same_as(&yes) || chord.is_same_as(&self.app.desktop.settings.stop_key) {
            true => fail(
                Code::PolicyDenied,
                format!(
                    "{chord} is kept for the user, to stop or approve Deskhand. Use the app's menu."
                ),
            ),
            false => Ok(()),
        }
    }

    /// Types `text` as keystrokes, in which a line break is Enter and a tab is Tab.
    pub(crate) async fn send_text(&mut self, permit: &Permit<Operate>, text: &str) -> Result<()> {
        // Other control characters would be keys that the gate has not seen, as a lone CR is Enter.
        let text = text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
        let mut rest = text.as_str();
        let sent = self.send_pieces(permit, &mut rest).await;
        self.app.desktop.platform.input.end_typing();
        sent.map_err(|Failure(mut error)| {
            let (all, left) = (text.chars().count(), rest.chars().count());
            if left < all {
                error.message +=
                    &format!(" The first {} of {all} characters were typed.", all - left);
            }
            Failure(error)
        })
    }

    async fn send_pieces(&mut self, permit: &Permit<Operate>, rest: &mut &str) -> Result<()> {
        let field = self.app.view()?.focused().filter(|node| {
            node.role == Role::TextField && !node.states.contains(States::PARAGRAPH)
        });
        let field = field.and_then(|field| self.app.view().ok()?.find(&field.handle));
        while let Some(first) = rest.chars().next() {
            let pace = self.attempt.options.typing_pace;
            let piece = if pace.is_some() { &rest[..first.len_utf8()] } else { *rest };
            *rest = &rest[self.send_keys(permit, Keys::Text(piece)).await?..];
            self.attempt.delivery = Delivery::DeliveredUnverified;
            if let Some(pace) = pace {
                sleep(pace).await;
            }
            if let Some(field) = field.as_ref().filter(|_| !rest.is_empty())
                && !self.app.refresh(field).await?.is(States::FOCUSED)
            {
                // Another window may have taken the focus, and the step's window can then be activated again.
                self.regain_keyboard(permit).await?;
            }
        }
        Ok(())
    }

    /// Sends a shortcut or the start of a text. Returns how many bytes of the text that was.
    async fn send_keys(&mut self, permit: &Permit<Operate>, keys: Keys<'_>) -> Result<usize> {
        for _ in 0..MAX_INTERRUPTIONS {
            self.verifier().capture_before_input();
            if !self.turn.yield_to_user().await? && !self.is_keyboard_elsewhere()? {
                let (device, window) = (self.turn.device(permit), self.keyboard_window()?.id);
                let sent = match keys {
                    Keys::Chord(chord) => device.chord(window, chord).await.map(|()| 0),
                    Keys::Text(text) => device.type_some(window, text).await,
                };
                if sent != Err(Error::Interrupted) {
                    self.attempt.delivery = self.attempt.delivery.max(Delivery::DeliveryUncertain);
                    return Ok(sent?);
                }
                sleep(self.app.timing.frame).await;
            }
            self.regain_keyboard(permit).await?;
        }
        Err(Error::Interrupted.into())
    }

    /// Brings the step's window forward again, and fails unless keys then go where they did before.
    async fn regain_keyboard(&mut self, permit: &Permit<Operate>) -> Result<()> {
        let window = self.keyboard_window()?;
        let before = focus_in(self.app.view()?, window.id);
        // If the app does not report its focus, the user may have moved it with a click in this window.
        let is_unknowable = before.is_none() && self.attempt.pointed_at.is_some();
        let known: Vec<_> = self.app.view()?.panes.iter().map(|pane| pane.window.id).collect();
        self.app.reread().await?;
        let is_new = |pane: &&crate::Pane| !known.contains(&pane.window.id);
        let why = if let Some(new) = self.app.view()?.front().filter(is_new) {
            format!("{} opened, and took the keyboard.", apps::describe(&new.window))
        } else if is_unknowable {
            "Someone used the desktop, and this app does not tell where its focus is now.".into()
        } else {
            self.bring_forward(permit, &window).await?;
            if self.app.read_back(|view| focus_in(view, window.id) == before).await? {
                return Ok(());
            }
            "The focus has moved to another element.".into()
        };
        fail(Code::ActionFailed, format!("{why} No more keys were sent."))
    }

    /// Whether the window that was aimed at is still on top. Not every platform can check that as it sends.
    fn is_still_on_top(&self, aim: &AimPoint) -> Result<bool> {
        let Some(top) = aim.top else { return Ok(true) };
        let windows = &self.app.desktop.platform.windows;
        Ok(windows.at(aim.point, &windows.list()?)?.is_some_and(|now| now.id == top))
    }

    /// Whether another window is active in place of this step's. Some platforms also check that as they send.
    fn is_keyboard_elsewhere(&self) -> Result<bool> {
        let (own, mut active) =
            (self.keyboard_window()?.id, self.app.desktop.platform.windows.list()?);
        active.retain(|window| window.active && window.kind != WindowKind::Popup);
        Ok(!active.is_empty() && active.iter().all(|window| window.id != own))
    }

    /// The window that this step's keys are for.
    fn keyboard_window(&self) -> Result<Window> {
        self.attempt.keyboard_window.clone().map_or_else(|| self.app.front_window(), Ok)
    }

    /// Waits until the app has read the real input sent so far.
    pub(crate) async fn await_input_handled(&mut self) -> Result<()> {
        let front: Vec<_> =
            self.app.view()?.front().map(|pane| pane.window.id).into_iter().collect();
        self.app.await_responsive(&front).await?;
        self.attempt.delivery = Delivery::DeliveredUnverified;
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Keys<'a> {
    Chord(&'a Chord),
    Text(&'a str),
}

fn focus_in(view: &View, window: WindowId) -> Option<Handle> {
    Some(view.pane(window)?.focused()?.handle.clone())
}
