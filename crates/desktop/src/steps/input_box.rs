//! `set` on a box that reports neither its focus nor its selection, so that only its pixels can be checked.

use deskhand_platform::{Error, Node, Point};
use deskhand_step::{Chord, Click, Key, Modifier, NamedKey, Query, quote};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Permit, abridge};
use deskhand_vision::RgbImage;
use tokio::time::Instant;

use super::StepRunner;
use super::text::check_lines;
use crate::attempt::StepNote;
use crate::error::{Result, fail};
use crate::input::AimPoint;
use crate::lookalike::{box_shows, looks_like};
use crate::matching::{Search, named, select};
use crate::outline::title;
use crate::session::Resolved;
use crate::view::{Found, Surface};

/// A box taller than this, in pixels, may hold several lines.
const MAX_ONE_LINE_HEIGHT: i32 = 48;

impl StepRunner<'_, '_> {
    /// Fills an input box, or chooses from the list that a click on it opens.
    pub(super) async fn set_box(
        &mut self,
        permit: &Permit<Operate>,
        query: &Query,
        field: &Found,
        value: &str,
    ) -> Result<StepNote> {
        if value.contains('\n')
            && field.node.bounds.is_none_or(|bounds| bounds.height <= MAX_ONE_LINE_HEIGHT)
        {
            check_lines(&field.node, value)?;
        }
        let popups = self.app.view()?.popups.len();
        self.input().click(permit, field).await?;
        self.app.read_after_input().await?;
        let bounds = field.node.bounds.unwrap_or_default();
        let mut selected = None;
        if self.app.view()?.popups.len() > popups {
            self.choose_in_popup(query, value).await?;
        } else {
            // Ctrl+A does not select all in every toolkit.
            let range_modifiers: Vec<_> = (bounds.height > MAX_ONE_LINE_HEIGHT)
                .then_some(Modifier::Ctrl)
                .into_iter()
                .collect();
            for (key, more) in
                [(NamedKey::End, [].as_slice()), (NamedKey::Home, &[Modifier::Shift])]
            {
                self.input()
                    .send_chord(
                        permit,
                        &Chord {
                            modifiers: [&range_modifiers, more].concat(),
                            key: Key::Named(key),
                        },
                    )
                    .await?;
            }
            // Passwords of one length look alike, so the change is detected against a picture of the selected text.
            let before = self.capture_box(field)?;
            self.app
                .desktop
                .screen
                .await_stillness(before.area, Instant::now() + self.app.timing.selecting)
                .await?;
            selected = Some(self.capture_box(field)?);
            self.input().replace_selection(permit, value).await?;
            if !self.attempt.is_enter_next() && !self.attempt.is_secret {
                self.leave_box(permit, field, value, range_modifiers).await?;
                self.input().remember_set_field(field)?;
            }
        }
        self.app.read_after_input().await?;
        let text_of = |node: &Node| node.value.clone().unwrap_or_default();
        let old = text_of(&field.node);
        // Once filled, a column of boxes can look like a table. The value is then a text in the place of its box.
        let is_value_in_place = |node: &Node| {
            node.bounds.is_some_and(|place| bounds.contains(place.centre()))
                && box_shows(node.value.as_ref().unwrap_or(&node.name), value, &old)
        };
        let view = self.app.view()?;
        if !value.is_empty()
            && view.node(&field.node.handle).is_none()
            && view.nodes().any(is_value_in_place)
        {
            return Ok(None);
        }
        let (took, now) =
            self.app.await_element(field, |node| box_shows(&text_of(node), value, &old)).await?;
        let shown = now.value.unwrap_or_default();
        let typed = self.capture_box(field)?;
        let is_repainted = selected.is_some_and(|before| !typed.changes_since(&before).is_empty());
        // The first character of a text that overflows its box is cut through.
        let tail: String = shown.chars().skip(1).collect();
        let is_its_end =
            value.char_indices().any(|(at, _)| at > 0 && looks_like(&tail, &value[at..]));
        match () {
            () if took => Ok(None),
            () if is_repainted && !shown.contains(char::is_alphanumeric) && !value.is_empty() => {
                self.attempt.is_password = true;
                Ok(Some("typed, but the box shows no letters, as for a password, so it cannot be checked.".into()))
            }
            () if is_its_end && shown.chars().count() as i32 * bounds.height >= bounds.width => {
                Ok(Some("typed; the box shows only the end of it, and that is right.".into()))
            }
            () => fail(
                Code::ActionFailed,
                format!(
                    "{} reads {}, not {}. The app refused or reshaped it, or OCR misread it.",
                    title(&field.node),
                    quote(&abridge(&shown, 200)),
                    quote(&abridge(value, 200))
                ),
            ),
        }
    }

    /// The pixels within the border of `field`.
    fn capture_box(&self, field: &Found) -> Result<Surface> {
        let inside = field.node.bounds.unwrap_or_default().grow(-3, -3);
        let surface =
            self.app.desktop.screen.surface(&field.node.handle, inside, &field.window, None)?;
        Ok(surface.ok_or(Error::Gone)?.0)
    }

    /// Leaves `field` with Tab, which commits its `text`. A box of several lines needs `modifiers` for that.
    ///
    /// Some boxes take Tab as a character, which OCR cannot see. Only the caret shows it, by moving on. The text is then
    /// typed once more, and the box keeps the focus.
    async fn leave_box(
        &mut self,
        permit: &Permit<Operate>,
        field: &Found,
        text: &str,
        modifiers: Vec<Modifier>,
    ) -> Result<()> {
        let timing = self.app.timing;
        let at_rest = async |runner: &Self| {
            let area = runner.capture_box(field)?.area;
            runner
                .app
                .desktop
                .screen
                .await_stillness(area, Instant::now() + timing.selecting)
                .await?;
            runner.capture_box(field)
        };
        let typed = at_rest(self).await?;
        let is_one_line = modifiers.is_empty();
        self.input()
            .send_chord(permit, &Chord { modifiers, key: Key::Named(NamedKey::Tab) })
            .await?;
        if !is_one_line || !has_caret_moved(&typed.picture, &at_rest(self).await?.picture) {
            return Ok(());
        }
        self.app.read_after_input().await?;
        let shown = self.app.view()?.node(&field.node.handle).and_then(|now| now.value.clone());
        if self.app.view()?.has_open_list()
            || !shown.is_some_and(|shown| box_shows(&shown, text, ""))
        {
            return Ok(());
        }
        // Such a box may know neither End nor selecting. A click near its end, short of any arrow there, is beyond the tab.
        let aim = self.input().aim(permit, field).await?;
        let x = aim.point.x.max(typed.area.right() - typed.area.height * 2);
        self.input()
            .click_at(permit, AimPoint { point: Point { x, ..aim.point }, ..aim }, Click::Single)
            .await?;
        self.input().send_chord(permit, &NamedKey::End.into()).await?;
        for _ in 0..=text.chars().count() {
            self.input().send_chord(permit, &NamedKey::Backspace.into()).await?;
        }
        self.input().insert_text(permit, text).await
    }

    async fn choose_in_popup(&mut self, query: &Query, value: &str) -> Result<()> {
        let wanted = named(value);
        let lists: Vec<_> = self
            .app
            .view()?
            .panes
            .iter()
            .filter(|pane| pane.is_popup())
            .map(Found::root_of)
            .collect();
        let choices = select(&wanted, &lists, Search::default(), &self.app.session.refs);
        let resolved = Resolved::of(choices, &wanted, lists);
        let choice = self.app.only(&query.clone().then(wanted), resolved);
        if choice.is_err() {
            self.input().close_menus(1).await?;
        }
        let choice = choice?;
        let permit = self.gate().permit_for(&choice).await?;
        self.input().click(&permit, &choice).await
    }
}

/// Whether two pictures of a box differ as they do when a caret has gone from one place and come at another.
fn has_caret_moved(before: &RgbImage, after: &RgbImage) -> bool {
    let (width, height) = before.dimensions();
    let differs = |&x: &u32| {
        (0..height).any(|y| Some(before.get_pixel(x, y)) != after.get_pixel_checked(x, y))
    };
    let columns: Vec<_> = (0..width).filter(differs).collect();
    let gaps = columns.array_windows().filter(|[left, right]| *right - *left > 1).count();
    gaps == 1 && columns.len() <= height as usize * 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caret_that_has_only_gone_or_a_new_colour_is_no_move() {
        let with_caret =
            |at: u32| RgbImage::from_fn(200, 16, |x, _| [if x == at { 0 } else { 255 }; 3].into());
        assert!(has_caret_moved(&with_caret(40), &with_caret(64)));
        assert!(!has_caret_moved(&with_caret(40), &with_caret(999)));
        assert!(!has_caret_moved(&with_caret(40), &RgbImage::from_pixel(200, 16, [200; 3].into())));
    }
}
