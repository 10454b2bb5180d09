//! Chooses between a back end's request and real input.
//!
//! A request takes the place of real input only where it is proved to have the same effect. Where
//! there can be no real input, an unproved one is sent, and the step is reported as unverified.

use deskhand_platform::{Error, Fidelity, Request, States};
use deskhand_step::{Click, NamedKey, Role};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Delivery, Permit, ToolError};

use super::InputSender;
use crate::error::{Result, fail};
use crate::outline::title;
use crate::settings::RealInput;
use crate::view::Found;

/// The real input that would do the same as a request.
#[derive(Clone, Copy)]
pub(crate) enum Alternative {
    Pointer,
    Keyboard,
    /// Deskhand has no way to do it with real input.
    Nothing,
}

/// Fails because the step needs real input, which is forbidden.
fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(ToolError { needs_real_input: true, ..ToolError::new(Code::PolicyDenied, message) }.into())
}

impl InputSender<'_, '_> {
    /// The browser's pointer and keyboard are not the user's, so nothing forbids them.
    pub(crate) fn may_use_real_input(&self) -> bool {
        self.attempt.options.real_input != RealInput::Never || self.app.desktop.browser.is_some()
    }

    pub(crate) fn can_point_at(&self, found: &Found) -> bool {
        self.may_use_real_input() && found.window.placed
    }

    /// Waits until the pointer and keyboard are free, or fails if real input is forbidden. Every use of them
    /// starts here.
    pub(crate) async fn acquire_real_input(&mut self) -> Result<()> {
        self.attempt.used_real_input = true;
        if !self.may_use_real_input() {
            return refuse("This needs the real pointer or keyboard, and real_input is \"never\".");
        }
        self.turn.claim().await?;
        if self.turn.yield_to_user().await? {
            self.app.reread().await?;
        }
        Ok(())
    }

    /// Clicks `found` once, by a request or with real input.
    pub(crate) async fn press(&mut self, permit: &Permit<Operate>, found: &Found) -> Result<()> {
        self.app.session.last_set = None;
        let found = &match found.node.role == Role::MenuItem && self.can_point_at(found) {
            true => self.open_parent_menus(permit, found).await?,
            false => found.clone(),
        };
        let request = match found.node.role {
            Role::TextField | Role::Incrementor | Role::Row => Request::Focus,
            Role::Cell if !found.is(States::CHECKABLE) => Request::Focus,
            Role::ListItem | Role::TreeItem | Role::Option | Role::Tab => Request::Select,
            _ => Request::Press,
        };
        // Where the pointer cannot be aimed, the space bar still does what a click does.
        let takes_space =
            matches!(found.node.role, Role::Button | Role::Checkbox | Role::RadioButton);
        if takes_space && self.may_use_real_input() && !self.can_point_at(found) {
            let fidelity = self.app.desktop.backend_of(found).fidelity(found, request).await;
            if matches!(fidelity, Fidelity::Differs(_)) {
                self.give_focus(permit, found).await?;
                return self.send_chord(permit, &NamedKey::Space.into()).await;
            }
        }
        if self.try_request(permit, found, request, Alternative::Pointer).await? {
            self.attempt.delivery = Delivery::DeliveredUnverified;
            return Ok(());
        }
        let aim = self.aim_to_press(permit, found).await?;
        self.click_at(permit, aim, Click::Single).await.map(drop)
    }

    /// Sends `request` if that is the right way to act. If this returns false, real input must follow.
    pub(crate) async fn try_request(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
        request: Request<'_>,
        alternative: Alternative,
    ) -> Result<bool> {
        let fidelity = self.app.desktop.backend_of(found).fidelity(found, request).await;
        let has_real_input = match alternative {
            _ if fidelity == Fidelity::Required => false,
            // Most parts of a document have no one place that a click would suit.
            Alternative::Pointer if fidelity == Fidelity::Proved && found.is_in_document() => false,
            Alternative::Pointer => self.can_point_at(found),
            Alternative::Keyboard => self.may_use_real_input(),
            Alternative::Nothing => false,
        };
        match fidelity {
            _ if has_real_input && !self.prefers_request(found, fidelity, alternative)? => {
                return Ok(false);
            }
            Fidelity::Differs(why) => {
                let element = title(&found.node);
                let message =
                    |lack| format!("{element} needs real input, and {lack}. By a request, {why}.");
                return match self.may_use_real_input() {
                    true => fail(
                        Code::PlatformNotSupported,
                        message("this desktop does not tell where its window is"),
                    ),
                    false => refuse(message("real_input is \"never\"")),
                };
            }
            _ => {}
        }
        let is_hidden = found.is(States::OFFSCREEN) || found.openers().next().is_some();
        if !is_hidden
            && !self.app.check_exposed(found).await?
            && has_real_input
            && matches!(alternative, Alternative::Pointer)
        {
            return Ok(false);
        }
        self.verifier().capture_before_input();
        let is_sent = self.request(permit, found, request).await?;
        self.attempt.is_unproved |= is_sent && fidelity == Fidelity::Unproved;
        Ok(is_sent)
    }

    /// Whether a request may be used although there is real input.
    fn prefers_request(
        &self,
        found: &Found,
        fidelity: Fidelity,
        alternative: Alternative,
    ) -> Result<bool> {
        let view = self.app.view()?;
        let would_do_more = match alternative {
            // A click would also close an open menu, or take the focus from a field and so commit its text.
            Alternative::Pointer if found.node.role == Role::MenuItem => {
                view.has_open_list() && (found.node.bounds.is_some() || found.is(States::OFFSCREEN))
            }
            Alternative::Pointer => {
                view.has_open_list() || view.focused().is_some_and(|node| node.role.takes_text())
            }
            _ => false,
        };
        Ok(fidelity == Fidelity::Proved
            && self.attempt.options.real_input != RealInput::Always
            && !would_do_more)
    }

    /// Sends a request, and returns whether the element accepted it.
    pub(crate) async fn request(
        &mut self,
        _: &Permit<Operate>,
        found: &Found,
        request: Request<'_>,
    ) -> Result<bool> {
        let done = self.app.desktop.backend_of(found).perform(found, request).await;
        tracing::debug!(element = title(&found.node), ?done, "request");
        let is_input = !matches!(
            request,
            Request::Focus
                | Request::Leave
                | Request::Reveal
                | Request::ScrollForward
                | Request::ScrollToStart
        );
        match done {
            Ok(()) if is_input => self.attempt.delivery = Delivery::DeliveredUnverified,
            Ok(()) => {}
            Err(Error::Unsupported) => return Ok(false),
            Err(error) => {
                if is_input && !matches!(error, Error::Gone | Error::Refused(_)) {
                    self.attempt.delivery = self.attempt.delivery.max(Delivery::DeliveryUncertain);
                }
                if matches!(error, Error::Failed(_)) {
                    // The report must show what the request did before it failed.
                    self.app.read_settled().await.ok();
                }
                return Err(error.into());
            }
        }
        Ok(true)
    }
}
