//! Gives an element the keyboard focus, and takes it away again so that the app commits what was entered.

use deskhand_platform::{Node, Request, States};
use deskhand_step::{Chord, Click, Key, Modifier, NamedKey, Role};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};

use super::InputSender;
use crate::error::{Result, fail};
use crate::outline::title;
use crate::view::{Found, View, has_focus};

/// A button this near to a field, in pixels, may be part of it, as the one that opens a calendar is.
const OWN_BUTTON_DISTANCE: i32 = 48;

/// What is read to see that the focus has moved.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reread {
    App,
    Field,
}

impl InputSender<'_, '_> {
    /// Gives `found` the keyboard focus, and fails unless it then has the focus.
    pub(crate) async fn give_focus(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
    ) -> Result<()> {
        self.move_focus(permit, found, Reread::App).await
    }

    /// Gives the focus to a field whose text is about to be replaced, after which the app is read anyway.
    pub(crate) async fn give_focus_to_fill(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
    ) -> Result<()> {
        // A page moves its focus only after it has answered.
        let is_plain = !field.is_in_page() && !field.is_in_document();
        self.move_focus(permit, field, if is_plain { Reread::Field } else { Reread::App }).await
    }

    async fn move_focus(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
        reread: Reread,
    ) -> Result<()> {
        self.app.session.last_set = None;
        self.acquire_real_input().await?;
        self.bring_forward(permit, &found.window).await?;
        if found.ancestors.is_empty()
            || self.app.view()?.node(&found.node.handle).is_some_and(has_focus)
        {
            return Ok(());
        }
        if !found.is_in_popup() {
            self.release_capture(permit).await?;
        }
        let hides_focus = found.is(States::FOCUS_UNKNOWN);
        // A click on anything else would also press it.
        let takes_click = self.can_point_at(found)
            && (hides_focus
                || found.node.role.takes_text()
                || matches!(
                    found.node.role,
                    Role::Cell | Role::Slider | Role::Terminal | Role::Canvas | Role::Document
                ));
        // A request would also reach an element under an overlay. Aiming a click detects the overlay.
        let is_exposed = found.node.states.intersects(States::SHEET | States::PARAGRAPH)
            || self.app.check_exposed(found).await.unwrap_or(false);
        if (is_exposed && !found.is(States::PICKER) || !takes_click)
            && self.request_focus(permit, found, reread).await?
        {
            return Ok(());
        }
        if takes_click {
            if found.is(States::INFERRED_ROLE) && found.node.role != Role::TextField {
                self.gate().permit_for(found).await?;
            }
            let (delivery, aim) = (self.attempt.delivery, self.aim(permit, found).await?);
            self.click_at(permit, aim, Click::Single).await?;
            self.attempt.delivery = delivery;
            self.app.read_after_input().await?;
            // A dropdown may report the focus of its field as its own.
            let dropdown = found.ancestors.last().filter(|outer| outer.role == Role::Combobox);
            let view = self.app.view()?;
            if dropdown.and_then(|outer| view.node(&outer.handle)).is_some_and(has_focus) {
                return Ok(());
            }
            let tells_focus = found.is(States::FOCUSABLE) && found.node.role.takes_text();
            if hides_focus
                || (!tells_focus && self.app.view()?.focused().is_none())
                || has_focus(&self.app.refresh(found).await?.node)
                || self.app.await_element(found, has_focus).await?.0
            {
                return Ok(());
            }
        }
        let element = title(&found.node);
        fail(
            Code::ActionFailed,
            format!("{element} did not take the keyboard, so no key was sent."),
        )
    }

    /// Remembers `field`, so that a later step's keys go to it although the focus has left it.
    pub(crate) fn remember_set_field(&mut self, field: &Found) -> Result<()> {
        let focused = self.app.view()?.focused().map(|node| node.handle.clone());
        self.app.session.last_set = Some((field.clone(), focused));
        Ok(())
    }

    /// Gives the focus back to the field that was last set, unless anyone has moved it since.
    pub(crate) async fn return_to_last_set(&mut self, permit: &Permit<Operate>) -> Result<()> {
        let Some((field, focused)) = self.app.session.last_set.take() else { return Ok(()) };
        let view = self.app.view()?;
        let is_as_left = view.front().is_some_and(|front| front.window.id == field.window.id)
            && view.focused().map(|node| &node.handle) == focused.as_ref()
            && view.node(&field.node.handle).is_some()
            && view.blocker_of(&field).is_none();
        if is_as_left { self.give_focus(permit, &field).await } else { Ok(()) }
    }

    async fn request_focus(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
        reread: Reread,
    ) -> Result<bool> {
        if !self.request(permit, found, Request::Focus).await? {
            return Ok(false);
        }
        if reread == Reread::Field && self.app.follow_focus_to(found).await? {
            return Ok(true);
        }
        let shows_it = |view: &View| view.node(&found.node.handle).is_some_and(has_focus);
        // Most apps have moved the focus by the time they answer, and then need no time to settle.
        self.app.reread().await?;
        if !shows_it(self.app.view()?) {
            self.app.read_settled().await?;
        }
        Ok(shows_it(self.app.view()?)
            || has_focus(&self.app.refresh(found).await?.node)
            || self.app.await_element(found, has_focus).await?.0)
    }

    /// Moves the focus out of `field`, since many take their value only then. Enter would do that too,
    /// but may submit a form. Tab comes second, since it may also accept a completion.
    /// The app has settled after whatever this sent.
    pub(crate) async fn leave_field(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
    ) -> Result<()> {
        let has_left = |view: &View| !view.node(&field.node.handle).is_some_and(has_focus);
        if self.request(permit, field, Request::Leave).await? {
            return self.app.read_settled().await;
        }
        let others = neighbours(self.app.view()?, field);
        if let Some(other) = others.first()
            && self.request(permit, other, Request::Focus).await?
            && self.app.read_back(has_left).await?
        {
            return Ok(());
        }
        let modifiers = match others.iter().find(|other| other.node.role.takes_text()) {
            _ if !field.is(States::MULTILINE) => Vec::new(),
            // Tab would be part of the text.
            Some(other) if self.can_point_at(other) => {
                self.give_focus(permit, other).await?;
                return self.app.read_settled().await;
            }
            // With no other control to move to, the app cannot be waiting for the field to be left. Ctrl+Tab
            // may switch tabs.
            _ if others.is_empty()
                || self.app.view()?.nodes().any(|node| node.role == Role::Tab) =>
            {
                return Ok(());
            }
            _ => vec![Modifier::Ctrl],
        };
        self.send_chord(permit, &Chord { modifiers, key: Key::Named(NamedKey::Tab) }).await?;
        self.app.read_after_input().await
    }
}

/// The controls that could take the focus from `field` and do nothing more, the best first.
fn neighbours(view: &View, field: &Found) -> Vec<Found> {
    let is_boundary =
        |node: &&Node| node.role == Role::WebArea || node.states.contains(States::MODAL);
    let around =
        field.ancestors.iter().rfind(is_boundary).and_then(|outer| view.find(&outer.handle));
    let Some(around) = around.or_else(|| view.pane(field.window.id).map(Found::root_of)) else {
        return Vec::new();
    };
    let own = view.node(&field.node.handle).and_then(|node| node.bounds).unwrap_or_default();
    // A field may open a list or a calendar as it gets the focus, and a button does not.
    let rank = |node: &Node| {
        let bounds = node.bounds?;
        let is_usable = node.states.contains(States::FOCUSABLE)
            && !node.states.intersects(States::DISABLED | States::OFFSCREEN | States::PARAGRAPH)
            && node.handle != field.node.handle;
        let is_button = matches!(node.role, Role::Button | Role::Checkbox)
            && bounds.intersect(own.grow(OWN_BUTTON_DISTANCE, 0)).is_none();
        (is_usable && (is_button || node.role.takes_text()))
            .then_some((!is_button, bounds.centre().y.abs_diff(own.centre().y)))
    };
    let mut ranked = around.search(&rank);
    // Giving the focus to these would select a row, or go to a column's header.
    ranked.retain(|(_, other)| {
        !other
            .ancestors
            .iter()
            .any(|outer| matches!(outer.role, Role::Table | Role::Tree | Role::List))
    });
    // The field's own calendar would stay open.
    let is_other_dialog = |outer: &Node| {
        outer.role == Role::Dialog && field.ancestors.iter().all(|own| own.handle != outer.handle)
    };
    ranked.retain(|(_, other)| !other.ancestors.iter().any(is_other_dialog));
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, other)| other).collect()
}
