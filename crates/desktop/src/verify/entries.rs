//! Verifies that a control holds the value that was entered.

use deskhand_platform::{Handle, Node, Rect, States};
use deskhand_step::{Role, quote};
use deskhand_toolbox::{Code, abridge};
use deskhand_vision::{RgbImage, changes};

use super::Verifier;
use crate::attempt::StepNote;
use crate::error::{Failure, Result, fail};
use crate::lookalike::seems_to_hold;
use crate::outline::title;
use crate::values::{has_key_characters, holds, is_reformatted};
use crate::view::{Found, View};

/// How far a text may reach beyond its changed pixels, sideways and up. Letters that it shares with the old
/// text have not changed.
const TEXT_MARGIN: (i32, i32) = (120, 6);

/// Whether `field` holds a password, and does not even tell its length.
fn is_unreadable(field: &Node) -> bool {
    field.states.contains(States::SECURE) && field.value.is_none()
}

impl Verifier<'_, '_> {
    /// Lets the app settle, and fails unless `found` then holds `wanted`.
    pub(crate) async fn check_value(&mut self, found: &Found, wanted: &str) -> Result<StepNote> {
        self.app.read_after_input().await?;
        self.compare_value(found, wanted).await
    }

    /// Fails unless `found` holds `wanted`. The app must have settled.
    async fn compare_value(&mut self, found: &Found, wanted: &str) -> Result<StepNote> {
        let is_formatted =
            |node: &Node| node.value.as_ref().is_some_and(|shown| is_reformatted(shown, wanted));
        let doubt =
            self.compare(found, wanted, |node| holds(node, wanted) || is_formatted(node)).await?;
        let now = self.app.view()?.node(&found.node.handle).filter(|node| !holds(node, wanted));
        Ok(now
            .and_then(|node| node.value.as_deref())
            .map(|shown| format!("the app shows it as {}.", quote(shown)))
            .or(doubt))
    }

    /// Lets the app settle, and fails unless `found` then passes `test`, which says whether it holds `wanted`.
    pub(crate) async fn check(
        &mut self,
        found: &Found,
        wanted: &str,
        test: impl Fn(&Node) -> bool,
    ) -> Result<StepNote> {
        self.app.read_after_input().await?;
        self.compare(found, wanted, test).await
    }

    async fn compare(
        &mut self,
        found: &Found,
        wanted: &str,
        test: impl Fn(&Node) -> bool,
    ) -> Result<StepNote> {
        let is_settled = |node: &Node| test(node) || is_unreadable(node);
        let (took, now) = self.app.await_element(found, is_settled).await?;
        self.attempt.detect_password(now.states);
        if is_unreadable(&now) {
            return Ok(self.note_unreadable());
        }
        let shown = |text: &str| quote(&abridge(text, 200));
        let message = match now.states.contains(States::SECURE) {
            _ if took => return Ok(None),
            true => format!("{} did not take the whole password.", title(&now)),
            false => format!(
                "{} holds {}, not {}. The app refused or changed the value.",
                title(&now),
                shown(now.value.as_deref().unwrap_or_default()),
                shown(wanted)
            ),
        };
        fail(Code::ActionFailed, message)
    }

    fn note_unreadable(&mut self) -> StepNote {
        self.attempt.is_unverified = true;
        Some("entered, but unverified: the app tells nothing of a password.".into())
    }

    /// Lets the app settle, and fails unless `dropdown` then shows `name`.
    pub(crate) async fn check_choice(&mut self, dropdown: &Found, name: &str) -> Result<StepNote> {
        self.app.read_after_input().await?;
        // Some dropdowns only draw their choice.
        let drawn = self.app.view()?.find(&dropdown.node.handle);
        if let Some(drawn) =
            drawn.filter(|now| now.node.value.is_none() && dropdown.node.value.is_none())
            && !self.app.await_element(dropdown, |node| node.value.is_some()).await?.0
        {
            if self.app.text_at(&drawn).await?.is_some_and(|shown| seems_to_hold(&shown, name)) {
                return Ok(Some("the dropdown shows it, as read from pixels.".into()));
            }
            self.attempt.is_unverified = true;
            return Ok(Some(
                "unverified: it was clicked, but the dropdown does not tell its choice.".into(),
            ));
        }
        self.compare(dropdown, name, |node| node.value.as_deref() == Some(name)).await
    }

    /// Checks a field after the focus has left it and the app has settled. `had_it` says whether it showed
    /// `text` before.
    pub(crate) async fn check_committed(
        &mut self,
        field: &Found,
        text: &str,
        had_it: bool,
        before: &View,
    ) -> Result<StepNote> {
        if let Some(dialog) = self.app.view()?.dialog_since(before) {
            let dialog = title(&dialog.root);
            return Ok(Some(format!(
                "entered, but the app then opened {dialog}, and may not keep the value."
            )));
        }
        // An editor in a list or a title closes when it is left, and its text then shows in its place.
        let is_in_place = |node: &Node| {
            node.name == text
                && node
                    .bounds
                    .zip(field.node.bounds)
                    .is_some_and(|(new, old)| new.intersect(old).is_some())
        };
        let view = self.app.view()?;
        if view.node(&field.node.handle).is_none() && view.nodes().any(is_in_place) {
            return Ok(None);
        }
        let is_there = view.node(&field.node.handle).is_some();
        self.compare_value(field, text).await.map_err(|Failure(mut error)| {
            if had_it && is_there {
                error.message += " That happened when the field was left. If only Enter confirms it, put `key enter` right after this step.";
            }
            Failure(error)
        })
    }

    /// Fails unless `text` arrives in `field`. Returns a note if the field's text is unchanged.
    pub(crate) async fn check_typed(&mut self, field: &Node, text: &str) -> Result<StepNote> {
        // Apps turn * into × and straighten quotes, but letters that differ were lost on the way.
        let letters = |text: &str| {
            text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
        };
        let has_arrived = |node: &Node| match node.value.as_deref().unwrap_or_default() {
            _ if node.states.contains(States::TRUNCATED) => true,
            now if node.states.contains(States::SECURE) => {
                now.chars().count() >= text.chars().count()
            }
            now if has_key_characters(text) => now.contains(text),
            now => letters(now).contains(&letters(text)),
        };
        let is_done = |now: &Node| now.value != field.value && has_arrived(now);
        self.app.read_back(|view| view.node(&field.handle).is_none_or(is_done)).await?;
        let Some(now) = self.app.view()?.node(&field.handle).cloned() else { return Ok(None) };
        self.attempt.detect_password(now.states);
        if is_unreadable(&now) {
            return Ok(self.note_unreadable());
        }
        // A terminal on a page takes its keys through a hidden field, and shows them elsewhere.
        let view = self.app.view()?;
        let is_shown = self
            .app
            .session
            .before_input
            .iter()
            .flat_map(|before| view.messages_since(before))
            .any(|new| new.name.contains(text));
        if !has_arrived(&now)
            && is_shown
            && view.find(&now.handle).is_some_and(|field| field.is_in_page())
        {
            self.attempt.is_unverified = true;
            return Ok(Some(
                "sent, but unverified: the field does not hold the text, though the page shows it."
                    .into(),
            ));
        }
        if !has_arrived(&now) {
            let (field, now) = (title(field), quote(&abridge(&now.value.unwrap_or_default(), 200)));
            return fail(
                Code::ActionFailed,
                format!(
                    "{field} holds {now}, without the typed text. The app refused or changed it."
                ),
            );
        }
        Ok((now.value == field.value).then(|| "sent, but the field's text is as before.".into()))
    }

    /// Returns a note if text that went to no known field shows nowhere. `before` is the window's picture from
    /// before the typing, by which a field that the app does not describe is found.
    pub(crate) async fn check_text_shown(
        &mut self,
        text: &str,
        before: Option<(Rect, RgbImage)>,
    ) -> Result<StepNote> {
        let bare = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
        let texts = self
            .app
            .view()?
            .nodes()
            .flat_map(|node| [Some(&node.name), node.value.as_ref()])
            .flatten();
        let shows = texts.map(|shown| bare(shown)).collect::<String>().contains(&bare(text))
            || self
                .text_where_changed(before)
                .await?
                .is_some_and(|read| seems_to_hold(&read, text));
        self.attempt.is_unverified |= !shows;
        Ok((!shows).then(|| "sent, but unverified: the text could not be read back.".into()))
    }

    /// Reads the part of the front window that looks different from `before`.
    async fn text_where_changed(&self, before: Option<(Rect, RgbImage)>) -> Result<Option<String>> {
        let (Some((area, old)), Some(front)) = (before, self.app.view()?.front()) else {
            return Ok(None);
        };
        let changed = changes(&old, &self.app.desktop.platform.screen.capture(area)?);
        let changed =
            changed.into_iter().reduce(Rect::union).map(|place| place.shift(area.x, area.y));
        let bounds =
            changed.and_then(|place| place.grow(TEXT_MARGIN.0, TEXT_MARGIN.1).intersect(area));
        let place = Node::new(Handle("typed text".into()), Role::TextField, String::new());
        self.app.text_at(&Found::root_of(front).child(Node { bounds, ..place })).await
    }
}
