//! `set` on a text field or a spin box.

use deskhand_platform::{Node, Request, States};
use deskhand_step::{NamedKey, Role, quote};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit};

use super::StepRunner;
use crate::attempt::StepNote;
use crate::error::{Result, fail};
use crate::input::Alternative;
use crate::messages::is_search_box;
use crate::outline::title;
use crate::settings::RealInput;
use crate::values;
use crate::view::{Found, View};

/// A longer text is not typed again, since no app autocompletes one.
const MAX_RETYPED_BYTES: usize = 200;

/// Refuses a line break for a field that would take it for Enter, or drop it.
pub(super) fn check_lines(field: &Node, text: &str) -> Result<()> {
    match text.contains('\n') && !field.states.contains(States::MULTILINE) {
        true => fail(
            Code::InvalidArgs,
            format!(
                "{} holds one line, and the text has a line break. `key` presses Enter.",
                title(field)
            ),
        ),
        false => Ok(()),
    }
}

/// The length of the first number, in a spin box that holds a date or a time.
fn first_part_of_date(field: &Node) -> Option<usize> {
    let shown = field.value.as_deref().filter(|_| field.role == Role::Incrementor)?;
    shown
        .find(|c: char| !c.is_ascii_digit())
        .filter(|&length| length > 0 && values::parse_number(shown).is_none())
}

impl StepRunner<'_, '_> {
    /// Replaces the text of a field or the number of a spin box, and has the app commit it.
    pub(super) async fn set_text(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
        text: &str,
    ) -> Result<StepNote> {
        check_lines(&field.node, text)?;
        if let Some(length) = first_part_of_date(&field.node)
            && (length == 4) != (text.find(|c: char| !c.is_ascii_digit()) == Some(4))
        {
            let (element, shown) =
                (title(&field.node), field.node.value.as_deref().unwrap_or_default());
            return fail(
                Code::InvalidArgs,
                format!("{element} takes its value in the form of {shown}."),
            );
        }
        let request = match values::parse_number(text) {
            None if field.node.role == Role::Incrementor
                && !text.contains(|c: char| c.is_ascii_digit()) =>
            {
                let element = title(&field.node);
                return fail(
                    Code::InvalidArgs,
                    format!("{element} takes a number, not {}.", quote(text)),
                );
            }
            Some(number) if field.node.role == Role::Incrementor => Request::SetNumber(number),
            _ => Request::SetText(text),
        };
        if !self.input().may_use_real_input() {
            return self.request_text(permit, field, request, text).await;
        }
        let (before, filled) = self.enter_text(permit, field, request, text).await?;
        if let Some(filled) = &filled
            && !self.attempt.is_enter_next()
            && self.follow_suggestions(filled, text, &before).await?
        {
            return self.verifier().check_value(field, text).await;
        }
        // Enter commits the text too, and a search box may forget it when it is left.
        if self.attempt.is_enter_next() {
            return self.verifier().check_value(field, text).await;
        }
        if field.is(States::NEEDS_ENTER) {
            self.input().send_chord(permit, &NamedKey::Enter.into()).await?;
            return self.verifier().check_value(field, text).await;
        }
        let had_it =
            filled.is_some() || shows(self.app.view()?, field, |node| values::holds(node, text));
        if self.app.view()?.dialog_since(&before).is_none()
            && self.app.view()?.node(&field.node.handle).is_some()
        {
            let is_filled = had_it && !text.is_empty();
            if is_filled && self.app.session.fields_left_by_tab.contains(&identity(field)) {
                self.leave_by_tab(permit).await?;
            } else {
                self.input().release_capture(permit).await?;
                self.input().leave_field(permit, field).await?;
                if is_filled {
                    self.refill_if_emptied(permit, field, request, text, &before).await?;
                }
            }
        }
        self.input().remember_set_field(field)?;
        self.verifier().check_committed(field, text, had_it, &before).await
    }

    /// Enters `text` once more and presses Tab, if leaving `field` has emptied it. A field that looks up a record, as
    /// Tryton's do, may do that on Tab alone, and drop its text when the focus leaves in any other way.
    async fn refill_if_emptied(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
        request: Request<'_>,
        text: &str,
        before: &View,
    ) -> Result<()> {
        let is_emptied = |node: &Node| {
            node.role == Role::TextField
                && !node.states.intersects(States::MULTILINE | States::SECURE)
                && node.value.as_deref().is_none_or(str::is_empty)
        };
        // A field may also be empty because the app has taken its text, as into a list of tags. Pages often do that.
        let view = self.app.view()?;
        if field.is_in_page()
            || !shows(view, field, is_emptied)
            || view.dialog_since(before).is_some()
            || view.nodes().any(|node| node.name == text && before.node(&node.handle).is_none())
        {
            return Ok(());
        }
        let empty = self.app.refresh(field).await?;
        self.enter_text(permit, &empty, request, text).await?;
        self.leave_by_tab(permit).await?;
        let view = self.app.view()?;
        let has_helped = view.dialog_since(before).is_some()
            || shows(view, field, |node| values::holds(node, text));
        if has_helped && !field.node.name.is_empty() {
            self.app.session.fields_left_by_tab.insert(identity(field));
        }
        Ok(())
    }

    async fn leave_by_tab(&mut self, permit: &Permit<Operate>) -> Result<()> {
        self.input().send_chord(permit, &NamedKey::Tab.into()).await?;
        self.app.read_after_input().await
    }

    /// Types `text` over that of `field`. Returns the view from before, and the field if it was seen to hold the text
    /// without the view being read again.
    async fn enter_text(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
        request: Request<'_>,
        text: &str,
    ) -> Result<(View, Option<Found>)> {
        // The browser's request gives the focus too, and most of a step's time there goes into reading the page.
        let is_direct = self.app.desktop.browser.is_some()
            && field.node.role == Role::TextField
            && !field.is(States::PICKER)
            && self.attempt.options.real_input != RealInput::Always
            && self.app.check_exposed(field).await.unwrap_or(false);
        match is_direct {
            true => self.input().bring_forward(permit, &field.window).await?,
            false => self.input().give_focus_to_fill(permit, field).await?,
        }
        let before = self.app.view()?.clone();
        if !self.input().try_request(permit, field, request, Alternative::Keyboard).await? {
            if is_direct {
                self.input().give_focus(permit, field).await?;
            }
            match first_part_of_date(&field.node) {
                Some(length) => self.input().type_over_parts(permit, length, text).await?,
                None => {
                    // In a page, Home may give a spin box its least value.
                    let is_one_line = match field.node.role {
                        Role::Incrementor => !field.is_in_page(),
                        role => role == Role::TextField && !field.is(States::MULTILINE),
                    };
                    self.input().type_over(permit, text, is_one_line).await?
                }
            }
        }
        if is_direct {
            self.app.await_idle().await;
            if let Ok(now) = self.app.refresh(field).await
                && values::holds(&now.node, text)
            {
                return Ok((before, Some(now)));
            }
        }
        let is_as_before =
            |node: &Node| node.value == field.node.value && !values::holds(node, text);
        self.app.read_back(|view| !shows(view, field, is_as_before)).await?;
        self.decline_completion(permit, field, text).await?;
        if self.app.view()?.dialog_since(&before).is_none() {
            self.retype_if_cut(permit, field, text).await?;
        }
        Ok((before, None))
    }

    /// Chooses the suggestion that a page offers for just `text`, as a form may need, and returns whether there was one.
    /// A search box is only given the time that its page waits for more keys.
    async fn follow_suggestions(
        &mut self,
        field: &Found,
        text: &str,
        before: &View,
    ) -> Result<bool> {
        if is_search_box(&field.node) {
            let others =
                |view: &View| view.nodes().map(|node| node.name.clone()).collect::<Vec<_>>();
            return self.app.read_back(|view| others(view) != others(before)).await.map(|_| false);
        }
        if !field.is(States::EXPANDED) {
            return Ok(false);
        }
        self.app.reread().await?;
        let is_offer = |node: &Node| node.name == text && before.node(&node.handle).is_none();
        let Ok([offer]) = <[_; 1]>::try_from(self.app.view()?.reachable(is_offer)) else {
            return Ok(false);
        };
        let permit = self.gate().permit_for(&offer).await?;
        self.input().press(&permit, &offer).await.map(|()| true)
    }

    /// Gives a field its text by `request` alone.
    pub(super) async fn request_text(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
        request: Request<'_>,
        text: &str,
    ) -> Result<StepNote> {
        if !self.input().try_request(permit, field, request, Alternative::Nothing).await? {
            self.input().acquire_real_input().await?;
            return Err(deskhand_platform::Error::Unsupported.into());
        }
        // The text is in the field, but the field has not been left.
        self.attempt.is_unproved = true;
        self.input().remember_set_field(field)?;
        self.verifier().check_value(field, text).await
    }

    /// Types the text again, slowly, if keys were lost. An app may select its completion too late for the next key.
    async fn retype_if_cut(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
        text: &str,
    ) -> Result<()> {
        let is_cut = |node: &Node| {
            let is_line = node.role == Role::TextField
                && !node.states.intersects(States::MULTILINE | States::SECURE);
            is_line
                && node.value.as_ref().is_some_and(|now| {
                    !now.is_empty() && now.len() < text.len() && text.starts_with(now)
                })
        };
        if text.len() > MAX_RETYPED_BYTES || !shows(self.app.view()?, field, is_cut) {
            return Ok(());
        }
        let usual = self.attempt.options.typing_pace.replace(self.app.timing.frame * 3);
        let typed = self.input().type_over(permit, text, true).await;
        self.attempt.options.typing_pace = usual;
        typed?;
        self.app.read_back(|view| !shows(view, field, is_cut)).await?;
        self.decline_completion(permit, field, text).await
    }

    /// Deletes the completion that the app has appended to `text`.
    async fn decline_completion(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
        text: &str,
    ) -> Result<()> {
        let is_completed = |node: &Node| {
            let now = node.value.as_deref().unwrap_or_default().to_lowercase();
            !values::holds(node, text)
                && now.len() > text.len()
                && now.starts_with(&text.to_lowercase())
        };
        // The completion is usually selected, and one Delete removes it. Otherwise each Delete removes one character.
        while !text.is_empty() && shows(self.app.view()?, field, is_completed) {
            let length = |node: &Node| node.value.as_ref().map_or(0, String::len);
            let longer = self.app.view()?.node(&field.node.handle).map_or(0, length);
            self.input().send_chord(permit, &NamedKey::Delete.into()).await?;
            if !self.app.read_back(|view| shows(view, field, |node| length(node) < longer)).await? {
                break;
            }
        }
        Ok(())
    }
}

/// What a field is known by when its dialog is opened again: its process, its window's title and its name.
fn identity(field: &Found) -> (u32, String, String) {
    (field.window.pid, field.window.title.clone(), field.node.name.clone())
}

/// Whether `field` shows, and passes `test`.
fn shows(view: &View, field: &Found, test: impl Fn(&Node) -> bool) -> bool {
    view.node(&field.node.handle).is_some_and(test)
}
