//! Verifies input that has no expected value, by what it changed in the app and on the screen.

use std::sync::Arc;

use deskhand_platform::{Node, Rect, States, Window};
use deskhand_step::{Role, quote};
use deskhand_vision::changes;
use tokio::time::sleep;

use super::Verifier;
use crate::apps;
use crate::attempt::{ScreenBefore, StepNote};
use crate::error::Result;
use crate::view::{Change, View, descendants};

/// How far a control's glow, its focus ring and our highlight reach beyond it, in pixels.
const CONTROL_MARGIN: i32 = 8;

/// A change no thicker than this is a scroll bar that fades in or out.
const SCROLL_BAR: i32 = 6;

const UNSEEN: &str = "It may have had an effect that no outline shows: check before you repeat it.";

impl Verifier<'_, '_> {
    /// Saves the view, the windows and the pixels from before the step's input, unless they are already saved.
    pub(crate) fn capture_before_input(&mut self) {
        let is_input = !self.attempt.step().action.is_expectation();
        if is_input && !std::mem::replace(&mut self.attempt.has_begun_input, true) {
            self.app.session.before_input = self.app.view().ok().cloned().map(Arc::new);
            self.app.session.toasts.begin_input();
        }
        if self.attempt.screen_before.is_none() {
            let platform = &self.app.desktop.platform;
            let area = self
                .app
                .view()
                .ok()
                .and_then(View::front)
                .filter(|pane| pane.is_described && pane.window.placed);
            // A picture from the browser takes longer than the step, and its pages are read from their source.
            let area = area.filter(|_| self.app.desktop.browser.is_none());
            let area =
                area.and_then(|pane| pane.window.bounds.intersect(platform.screen.bounds().ok()?));
            self.attempt.screen_before = Some(ScreenBefore {
                windows: platform.windows.list().unwrap_or_default(),
                pixels: area.and_then(|area| Some((area, platform.screen.capture(area).ok()?))),
            });
        }
    }

    /// Reads the app after an action that has no expected value. Returns a note if it changed less than `enough`.
    pub(crate) async fn read_back_change(&mut self, enough: Change) -> Result<StepNote> {
        self.read_back_change_since(self.app.view()?.clone(), enough).await
    }

    pub(crate) async fn read_back_change_since(
        &mut self,
        before: View,
        enough: Change,
    ) -> Result<StepNote> {
        self.app
            .read_back(|view| is_blind(&before) || view.change_since(&before) >= enough)
            .await?;
        self.judge_change(before, enough).await
    }

    /// Returns a note if the app, as last read, has changed less than `enough`.
    pub(crate) async fn judge_change(&mut self, before: View, enough: Change) -> Result<StepNote> {
        let change = self.app.view()?.change_since(&before);
        let what = match change {
            Change::Content => return Ok(None),
            _ if is_blind(&before) => {
                return Ok(Some(
                    "sent, but this window cannot be read back. Take a screenshot.".into(),
                ));
            }
            Change::Pixels => return self.describe_repaint(&before),
            change if change >= enough => return Ok(None),
            Change::Layout => "only places and sizes changed",
            Change::Focus => "only the focus moved",
            Change::Nothing => "nothing changed",
        };
        if let Some(effect) = self.effect_beyond_outline(&before).await? {
            return Ok(Some(effect));
        }
        self.attempt.was_idle = change <= Change::Focus;
        let request =
            self.app.desktop.browser.as_ref().and_then(|browser| browser.request_since_input());
        let request =
            request.map(|request| format!(" The page then sent {request}.")).unwrap_or_default();
        Ok(Some(format!("sent, but {what}.{request} {UNSEEN}")))
    }

    /// Describes an effect in another app, or only in this app's pixels.
    async fn effect_beyond_outline(&mut self, before: &View) -> Result<StepNote> {
        let Some(ScreenBefore { windows, pixels }) = self.attempt.screen_before.take() else {
            return Ok(None);
        };
        let is_new =
            |now: &&Window| !windows.iter().any(|old| old.id == now.id && old.title == now.title);
        if let Some(window) = self.app.desktop.listed_windows(self.app.call)?.iter().find(is_new) {
            return Ok(Some(format!(
                "sent. This app shows no change, but {} is new.",
                apps::describe(window)
            )));
        }
        if self.app.view()?.has_open_list() && !before.has_open_list() {
            return Ok(Some("sent. A popup opened, which the app does not describe. Use the arrow keys, or a screenshot.".into()));
        }
        let Some((area, old)) = pixels else { return Ok(None) };
        let screen = &self.app.desktop.platform.screen;
        let now = screen.capture(area)?;
        sleep(self.app.timing.reread).await;
        let on_screen = |place: Rect| place.shift(area.x, area.y);
        // Ignore animations, which change without input, and the controls in use, which change their look.
        let animated = changes(&now, &screen.capture(area)?).into_iter().map(on_screen);
        let view = self.app.view()?;
        let bars = view.nodes().filter(|node| node.role == Role::ProgressBar);
        let used =
            bars.chain(before.focused()).chain(view.focused()).filter(|node| !node.role.is_frame());
        let target = self.attempt.pointed_at;
        let ignored: Vec<_> =
            animated.chain(used.filter_map(|node| node.bounds)).chain(target).collect();
        let is_effect = |place: &Rect| {
            place.width.min(place.height) > SCROLL_BAR
                && ignored
                    .iter()
                    .all(|other| !other.grow(CONTROL_MARGIN, CONTROL_MARGIN).encloses(*place))
        };
        let effect =
            changes(&old, &now).into_iter().map(on_screen).filter(is_effect).reduce(Rect::union);
        // Where a document's own model is read, the outline tells more than a picture would.
        let has_document = view.nodes().any(|node| node.states.contains(States::EXCERPT));
        self.attempt.is_repainted |= effect.is_some() && !has_document;
        Ok(effect
            .map(|place| format!("sent. The outline is as before, but pixels changed in {place}.")))
    }

    /// The note on an action that changed pixels and no text.
    fn describe_repaint(&mut self, before: &View) -> Result<StepNote> {
        self.attempt.is_repainted = true;
        let view = self.app.view()?;
        let area = view.repainted_since(before).into_iter().reduce(Rect::union).unwrap_or_default();
        let distance = |node: &&Node| {
            let (Some(bounds), middle) = (node.bounds, area.centre()) else { return u32::MAX };
            bounds.centre().x.abs_diff(middle.x) + bounds.centre().y.abs_diff(middle.y)
        };
        let there =
            view.pane_at(area.centre()).into_iter().flat_map(|pane| descendants(&pane.root));
        let nearest = there
            .filter(|node| node.states.contains(States::INFERRED_ROLE) && !node.name.is_empty())
            .min_by_key(distance);
        let near =
            nearest.map(|node| format!(", nearest to {}", quote(&node.name))).unwrap_or_default();
        Ok(Some(format!("sent. No text changed, but pixels did, in {area}{near}.")))
    }
}

/// Whether neither a tree nor pixels were read of the front window.
fn is_blind(view: &View) -> bool {
    view.front().is_some_and(|pane| !pane.is_described) && view.surfaces.is_empty()
}
