//! `type`, `key` and `clipboard`.

use deskhand_platform::{Clip, ClipKind, Node, Request, States, Window};
use deskhand_step::{Chord, Click, Key, NamedKey, Role, Target, quote};
use deskhand_toolbox::effect::Operate;
use deskhand_toolbox::{Code, Delivery, Permit, abridge};

use super::{Batch, Note, closed};
use crate::error::{Result, fail};
use crate::matching::Found;
use crate::outline::title;
use crate::view::{Change, View, descendants};

impl Batch<'_> {
    pub(super) async fn type_text(&mut self, on: Option<&Target>, text: &str) -> Result<Note> {
        // A closing Enter may submit the text, so it is sent only once that has arrived whole.
        let line = text.strip_suffix('\n');
        // A tab may move the focus to a button, so what follows one is judged afresh.
        let mut pieces = line.unwrap_or(text).split_inclusive('\t');
        let mut note = self.type_keeping_clipboard(on, pieces.next().unwrap_or_default()).await?;
        for piece in pieces {
            note = self.type_keeping_clipboard(None, piece).await?;
        }
        match line {
            Some(_) => self.press_keys(None, &[NamedKey::Enter.into()]).await,
            None => Ok(note),
        }
    }

    async fn type_keeping_clipboard(&mut self, on: Option<&Target>, text: &str) -> Result<Note> {
        let may_paste = !self.engine.platform.input.carries(text);
        let kept = may_paste.then(|| self.engine.platform.clipboard.get(ClipKind::Text).ok());
        let typed = self.type_and_check(on, text).await;
        if let Some(Some(Some(kept))) = kept {
            self.engine.platform.clipboard.set(&kept)?;
        }
        typed
    }

    /// Pastes what keystrokes cannot carry, but for a password, which every app could then read.
    async fn type_or_paste(
        &mut self,
        permit: &Permit<Operate>,
        window: &Window,
        text: &str,
    ) -> Result<()> {
        let focused = self.view()?.focused();
        if self.engine.platform.input.carries(text)
            || focused.is_some_and(|node| node.states.contains(States::SECURE))
        {
            return self.send_text(permit, window, text).await;
        }
        let is_terminal = focused.is_some_and(|node| node.role == Role::Terminal);
        let paste = if is_terminal { "ctrl+shift+v" } else { "ctrl+v" };
        self.engine.platform.clipboard.set(&Clip::Text(text.into()))?;
        self.send_chord(permit, &paste.parse().expect("a chord")).await
    }

    async fn type_and_check(&mut self, on: Option<&Target>, text: &str) -> Result<Note> {
        let window = self.aim_keyboard(on).await?;
        self.note_receiver(self.view()?.focused().map(|node| node.states).unwrap_or_default());
        // A space presses the button that has the focus.
        let presses = |view: &View| {
            text.contains('\n')
                || (text.contains(' ')
                    && view.focused().is_some_and(|node| node.role == Role::Button))
        };
        let permit =
            self.permit_hitting(|view| enter_would_press(view).filter(|_| presses(view))).await?;
        self.bring_forward(&permit, &window).await?;
        let field = self.view()?.focused().filter(|node| node.role == Role::TextField).cloned();
        self.type_or_paste(&permit, &window, text).await?;

        // Enter and Tab may take the text elsewhere, and a long text is not read to its end.
        let is_checkable =
            |field: &Node| !text.contains(['\n', '\t']) && !field.states.contains(States::CUT);
        let Some(field) = field.filter(is_checkable) else {
            return self.read_back_change(Change::Focus).await;
        };
        let value = |view: &View| view.node(&field.handle).and_then(|node| node.value.clone());
        // Apps turn * into × and straighten quotes, but letters that differ were lost on the way.
        let letters = |text: &str| {
            text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
        };
        let arrived = |now: &str| match field.states.contains(States::SECURE) {
            true => now.chars().count() >= text.chars().count(),
            false => letters(now).contains(&letters(text)),
        };
        let is_new = |now: &str| Some(now) != field.value.as_deref();
        self.read_back(|view| value(view).is_none_or(|now| is_new(&now) && arrived(&now))).await?;
        match value(self.view()?) {
            Some(now) if !arrived(&now) => {
                let (field, now) = (title(&field), quote(&abridge(&now, 200)));
                fail(
                    Code::ActionFailed,
                    format!(
                        "{field} holds {now}, without the typed text. An input method may have taken it; use `set`."
                    ),
                )
            }
            Some(now) if !is_new(&now) => {
                Ok(Some("sent, but the field's text is as before.".into()))
            }
            _ => Ok(None),
        }
    }

    pub(super) async fn press_keys(
        &mut self,
        on: Option<&Target>,
        chords: &[Chord],
    ) -> Result<Note> {
        self.aim_keyboard(on).await?;
        let start = self.view()?.clone();
        let mut note = None;
        for (index, chord) in chords.iter().enumerate() {
            let presses = may_press(chord);
            // A form may enable its default button only a moment after its fields are filled.
            let is_ready = |view: &View| {
                default_button(view).is_none_or(|button| !button.states.contains(States::DISABLED))
            };
            if presses && !is_ready(self.view()?) {
                self.read_back(is_ready).await?;
            }
            let permit =
                self.permit_hitting(|view| enter_would_press(view).filter(|_| presses)).await?;
            self.bring_forward(&permit, &self.front_window()?).await?;
            self.send_chord(&permit, chord).await?;
            if index + 1 < chords.len() {
                self.read_back(|_| true).await?;
            } else {
                note = self.read_back_change(Change::Focus).await?;
            }
        }
        Ok(note
            .filter(|_| self.view().is_ok_and(|view| view.change_since(&start) == Change::Nothing)))
    }

    pub(super) async fn clipboard(&mut self, text: Option<&str>) -> Result<Note> {
        let _permit = self.permit_in(vec!["clipboard".into()]).await?;
        let clipboard = &self.engine.platform.clipboard;
        let Some(text) = text else {
            return Ok(Some(match clipboard.get(ClipKind::Text)? {
                Some(Clip::Text(text)) => format!("it holds {}.", quote(&abridge(&text, 5000))),
                _ => "it holds no text.".into(),
            }));
        };
        let clip = Clip::Text(text.into());
        clipboard.set(&clip)?;
        self.attempt.delivery = Delivery::DeliveredUnverified;
        match clipboard.get(ClipKind::Text)? == Some(clip) {
            true => Ok(Some("it holds the text.".into())),
            false => fail(
                Code::ActionFailed,
                "Another program replaced the clipboard's content at once. Try again.",
            ),
        }
    }

    pub(super) fn front_window(&self) -> Result<Window> {
        let scene = self.scene()?;
        scene
            .view
            .front()
            .map_or_else(|| closed(&scene.subject.app), |pane| Ok(pane.window.clone()))
    }

    /// Puts the keyboard where the step wants it, and returns the window that has it.
    async fn aim_keyboard(&mut self, on: Option<&Target>) -> Result<Window> {
        self.need_real_input().await?;
        match on {
            Some(Target::Element(query)) => {
                let (found, permit) = self.approach(query, false).await?;
                self.give_focus(&permit, &found).await?;
                self.engine.current = self.scene.as_mut().map(|scene| {
                    scene.subject.app.window = Some(found.window.id);
                    scene.subject.app.clone()
                });
                self.reread().await?;
            }
            Some(point) => {
                let (point, permit) = self.point_at(point, true).await?;
                self.click_at(&permit, point, Click::Single).await?;
                self.read_back(|_| true).await?;
            }
            None => {
                self.prepare().await?;
                let (permit, front) = (self.permit(None).await?, self.front_window()?);
                self.bring_forward(&permit, &front).await?;
                let is_here = |field: &Found| {
                    field.window.id == front.id
                        && self.view().is_ok_and(|view| view.node(&field.node.handle).is_some())
                };
                if let Some(field) = self.engine.last_set.clone().filter(is_here) {
                    self.give_focus(&permit, &field).await?;
                }
            }
        }
        self.engine.last_set = None;
        self.front_window()
    }

    /// Gives `found` the keyboard, and fails unless it has it.
    pub(super) async fn give_focus(
        &mut self,
        permit: &Permit<Operate>,
        found: &Found,
    ) -> Result<()> {
        self.need_real_input().await?;
        self.bring_forward(permit, &found.window).await?;
        let has_focus =
            |node: &Node| descendants(node).any(|inner| inner.states.contains(States::FOCUSED));
        if found.trail.is_empty() || self.view()?.node(&found.node.handle).is_some_and(has_focus) {
            return Ok(());
        }
        if self.request(permit, found, Request::Focus).await? {
            self.read_back(|_| true).await?;
            if has_focus(&self.refresh(found).await?.node)
                || self.await_element(found, has_focus).await?.0
            {
                return Ok(());
            }
        }
        let is_pixels = found.is(States::PIXELS);
        if is_pixels && found.node.role != Role::TextField {
            self.permit(Some(&found.node.name)).await?;
        }
        // A click on anything else would also press it.
        if is_pixels
            || matches!(
                found.node.role,
                Role::TextField
                    | Role::Incrementor
                    | Role::Cell
                    | Role::Terminal
                    | Role::Canvas
                    | Role::Document
            )
        {
            let (delivery, point) = (self.attempt.delivery, self.aim(permit, found).await?);
            self.click_at(permit, point, Click::Single).await?;
            self.attempt.delivery = delivery;
            self.read_back(|_| true).await?;
            let elsewhere =
                self.view()?.focused().is_some_and(|node| node.handle != found.node.handle);
            if is_pixels
                || !elsewhere
                || has_focus(&self.refresh(found).await?.node)
                || self.await_element(found, has_focus).await?.0
            {
                return Ok(());
            }
        }
        fail(
            Code::ActionFailed,
            format!("{} did not take the keyboard, so no key was sent.", title(&found.node)),
        )
    }
}

/// Whether `chord` presses the button that has the focus.
pub(super) fn may_press(chord: &Chord) -> bool {
    matches!(chord.key, Key::Named(NamedKey::Enter | NamedKey::Space))
}

/// The name of the button or item that Enter would press now.
pub(super) fn enter_would_press(view: &View) -> Option<String> {
    let item = view
        .nodes()
        .filter(|node| node.role == Role::MenuItem && node.states.contains(States::SELECTED))
        .last();
    let focused = view
        .focused()
        .filter(|node| matches!(node.role, Role::Button | Role::Link | Role::MenuItem));
    item.or(focused).or(default_button(view)).map(|node| node.name.clone())
}

fn default_button(view: &View) -> Option<&Node> {
    descendants(&view.front()?.root).find(|node| node.states.contains(States::DEFAULT))
}
