//! The browser's own pointer and keyboard. Their events are real to the page, and leave the user's devices alone.

use std::sync::Arc;

use async_trait::async_trait;
use deskhand_platform::{
    Button, Clip, ClipKind, Clipboard, Error, Input, Point, PointerEvent, Result, WindowId,
};
use deskhand_step::{Chord, Direction, Key, Modifier, NamedKey};
use deskhand_toolbox::lock;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::client::Client;
use crate::connection::BROWSER;
use crate::state::Dialog;
use crate::{Web, keys};

/// How far a notch of the wheel scrolls, in pixels.
const NOTCH: i32 = 100;
/// A longer text is entered at once, as a paste is, and not key by key.
const MAX_KEYSTROKES: usize = 200;

/// The protocol's name for a button, and its bit in the mask of those that are down.
fn describe(button: Button) -> (&'static str, u8) {
    match button {
        Button::Left => ("left", 1),
        Button::Right => ("right", 2),
        Button::Middle => ("middle", 4),
    }
}

impl Client {
    /// Sends an event to the front tab. It counts as unhandled until the page has run its handlers.
    fn dispatch(self: &Arc<Self>, method: &str, params: Value) -> Result<()> {
        let (id, session) = self.update(|state| {
            let front = state.tabs.first_mut().ok_or(Error::Gone)?;
            front.unhandled += 1;
            Ok::<_, Error>((front.id, front.session.clone()))
        })?;
        let client = self.clone();
        self.connection.send_then(&session, method, params, move |_| {
            client.update(|state| state.tab(id).into_iter().for_each(|tab| tab.unhandled -= 1))
        });
        Ok(())
    }

    fn send_mouse(self: &Arc<Self>, kind: &str, more: Value) -> Result<()> {
        let mut event = {
            let input = &self.state().input;
            let button = if input.buttons & 1 == 0 { "none" } else { "left" };
            json!({"type": kind, "x": input.pointer.x, "y": input.pointer.y, "button": button, "buttons": input.buttons, "modifiers": keys::mask(&input.modifiers)})
        };
        more.as_object().into_iter().flatten().for_each(|(key, value)| event[key] = value.clone());
        self.dispatch("Input.dispatchMouseEvent", event)
    }

    /// Presses or releases `button`. A release drops what is being dragged.
    fn send_button(self: &Arc<Self>, button: Button, is_down: bool) -> Result<()> {
        let (name, bit) = describe(button);
        let count = self.update(|state| {
            let input = &mut state.input;
            input.buttons = if is_down { input.buttons | bit } else { input.buttons & !bit };
            input.clicks = input.clicks.saturating_add(is_down.into());
            input.clicks.max(1)
        });
        if is_down || !self.send_drag(&["drop"])? {
            let kind = if is_down { "mousePressed" } else { "mouseReleased" };
            self.send_mouse(kind, json!({"button": name, "clickCount": count}))?;
        }
        self.state().input.dragged = None;
        Ok(())
    }

    /// Sends `kinds` of drag event if something is being dragged, and says whether it is.
    fn send_drag(self: &Arc<Self>, kinds: &[&str]) -> Result<bool> {
        let Some(data) = self.state().input.dragged.clone() else { return Ok(false) };
        let Point { x, y } = self.state().input.pointer;
        let send = |kind| {
            self.dispatch(
                "Input.dispatchDragEvent",
                json!({"type": kind, "x": x, "y": y, "data": data}),
            )
        };
        kinds.iter().try_for_each(send).map(|()| true)
    }

    fn send_key(self: &Arc<Self>, key: Key, is_down: bool) -> Result<()> {
        let modifiers = self.update(|state| {
            if let Key::Modifier(modifier) = key {
                state.input.modifiers.retain(|held| *held != modifier);
                state.input.modifiers.extend(is_down.then_some(modifier));
            }
            state.input.modifiers.clone()
        });
        self.dispatch("Input.dispatchKeyEvent", keys::event(key, is_down, &modifiers))
    }

    fn press_keys(self: &Arc<Self>, keys: &[Key]) -> Result<()> {
        keys.iter().try_for_each(|&key| self.send_key(key, true))?;
        keys.iter().rev().try_for_each(|&key| self.send_key(key, false))
    }

    /// Enters `text` at the focus, where a line break or a tab is text too.
    pub(crate) fn type_text(self: &Arc<Self>, text: &str) -> Result<()> {
        self.update(|state| state.begin_input(false));
        if text.contains(char::is_control) || text.chars().nth(MAX_KEYSTROKES).is_some() {
            return self.dispatch("Input.insertText", json!({"text": text}));
        }
        // A key carries only a character that one UTF-16 unit holds.
        text.chars().try_for_each(|c| match c.len_utf16() {
            1 => self.press_keys(&[Key::Char(c)]),
            _ => self.dispatch("Input.insertText", json!({"text": c})),
        })
    }

    pub(crate) fn replace_selection(self: &Arc<Self>, text: &str) -> Result<()> {
        if text.is_empty() {
            self.press_keys(&[Key::Named(NamedKey::Backspace)])
        } else {
            self.type_text(text)
        }
    }

    /// Sets whether file dialogs and drags come to us. Between our turns they are the user's.
    fn set_claimed(&self, enabled: bool) {
        let mut state = self.state();
        if std::mem::replace(&mut state.input.is_claimed, enabled) != enabled {
            for session in state.sessions.keys() {
                self.connection.send(
                    session,
                    "Page.setInterceptFileChooserDialog",
                    json!({"enabled": enabled}),
                );
                self.connection.send(
                    session,
                    "Input.setInterceptDrags",
                    json!({"enabled": enabled}),
                );
            }
        }
    }

    /// The dialog that takes the keys for `window`, which is that dialog or its tab.
    fn dialog_at(&self, window: WindowId) -> Result<Option<Dialog>> {
        Ok(self.state().tab(window)?.dialog.clone())
    }

    /// Runs the browser's own command for `chord`, if it has one. Keys that are sent to a page never reach those.
    async fn run_shortcut(&self, chord: &Chord) -> Result<bool> {
        let session = self.state().front()?.session.clone();
        let holds_all =
            |modifiers: &[Modifier]| keys::mask(&chord.modifiers) == keys::mask(modifiers);
        let holds = |modifier| holds_all(&[modifier]);
        // A reload is mostly meant to show an edit, which a cached file would hide.
        let reload = || self.connection.send(&session, "Page.reload", json!({"ignoreCache": true}));
        match chord.key {
            Key::Function(5) => reload(),
            Key::Char('r')
                if holds(Modifier::Mod) || holds_all(&[Modifier::Mod, Modifier::Shift]) =>
            {
                reload()
            }
            Key::Char('w') if holds(Modifier::Mod) => self.close_tab(&session),
            Key::Char('t') if holds(Modifier::Mod) => self.open_tab().await?,
            Key::Named(way @ (NamedKey::Left | NamedKey::Right)) if holds(Modifier::Alt) => {
                let history = self.call(&session, "Page.getNavigationHistory", json!({})).await?;
                let index = history["currentIndex"].as_i64().unwrap_or_default()
                    + if way == NamedKey::Left { -1 } else { 1 };
                if let Some(entry) =
                    usize::try_from(index).ok().and_then(|index| history["entries"].get(index))
                {
                    self.call(
                        &session,
                        "Page.navigateToHistoryEntry",
                        json!({"entryId": entry["id"]}),
                    )
                    .await?;
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Opens an empty tab in front.
    async fn open_tab(&self) -> Result<()> {
        let target =
            self.call(BROWSER, "Target.createTarget", json!({"url": "about:blank"})).await?;
        self.update(|state| state.tabs.sort_by_key(|tab| target["targetId"] != tab.target));
        Ok(())
    }
}

#[async_trait]
impl Input for Web {
    fn claim(&self) -> Result<bool> {
        if let Ok(client) = self.client() {
            client.set_claimed(true);
        }
        Ok(true)
    }

    fn pointer(&self) -> Result<Point> {
        // Until it has been moved, it is on no page.
        let moved = self
            .client()
            .map(|client| client.state().input.pointer)
            .ok()
            .filter(|point| *point != Point::default());
        Ok(moved.unwrap_or(Point { x: -1, y: -1 }))
    }

    fn last_user_input(&self) -> Result<Option<Instant>> {
        Ok(None)
    }

    fn modifier_is_held(&self) -> Result<bool> {
        Ok(false)
    }

    fn is_captured(&self) -> Result<bool> {
        Ok(false)
    }

    fn move_to(&self, point: Point) -> Result<()> {
        let client = self.client()?;
        let is_paused = client.update(|state| {
            state.begin_input(true);
            (state.input.pointer, state.input.clicks) = (point, 0);
            state.is_paused(BROWSER)
        });
        if is_paused || client.send_drag(&["dragEnter", "dragOver"])? {
            Ok(())
        } else {
            client.send_mouse("mouseMoved", Value::Null)
        }
    }

    fn point(&self, _: Option<WindowId>, point: Point, events: &[PointerEvent]) -> Result<()> {
        let client = self.client()?;
        if client.state().is_paused(BROWSER) {
            return Err(Error::Refused(
                "the page shows a dialog, whose buttons are clicked by their names".into(),
            ));
        }
        if client.state().input.pointer != point {
            self.move_to(point)?;
        }
        client.update(|state| state.begin_input(true));
        for &event in events {
            match event {
                PointerEvent::Down(button) => client.send_button(button, true)?,
                PointerEvent::Up(button) => client.send_button(button, false)?,
                PointerEvent::Wheel(direction) => {
                    let (x, y) = match direction {
                        Direction::Up => (0, -NOTCH),
                        Direction::Down => (0, NOTCH),
                        Direction::Left => (-NOTCH, 0),
                        Direction::Right => (NOTCH, 0),
                    };
                    client.send_mouse("mouseWheel", json!({"deltaX": x, "deltaY": y}))?;
                }
            }
        }
        Ok(())
    }

    async fn await_click(&self) -> Result<bool> {
        Ok(true)
    }

    fn key(&self, key: Key, down: bool) -> Result<()> {
        self.client()?.send_key(key, down)
    }

    async fn chord(&self, window: WindowId, chord: &Chord) -> Result<()> {
        let client = self.client()?;
        if let Some(dialog) = client.dialog_at(window)? {
            if let Key::Named(key @ (NamedKey::Enter | NamedKey::Escape)) = chord.key {
                dialog.close(&client, key == NamedKey::Enter);
            }
            return Ok(());
        }
        client.update(|state| state.begin_input(true));
        let is_shortcut = |letter| {
            chord.is_same_as(&Chord { modifiers: vec![Modifier::Mod], key: Key::Char(letter) })
        };
        // What the page copies is pasted by the browser itself.
        lock(&self.0.clip).take_if(|_| is_shortcut('c') || is_shortcut('x'));
        let pasted = lock(&self.0.clip).clone().filter(|_| is_shortcut('v'));
        match pasted {
            Some(text) => client.dispatch("Input.insertText", json!({"text": text})),
            None if client.run_shortcut(chord).await? => Ok(()),
            None => client.press_keys(&chord.keys()),
        }
    }

    fn can_type(&self, _: &str) -> bool {
        true
    }

    async fn type_some(&self, window: WindowId, text: &str) -> Result<usize> {
        let client = self.client()?;
        match client.dialog_at(window)? {
            Some(dialog) => dialog.edit(&client, |answer| answer.push_str(text)),
            None => client.type_text(text)?,
        }
        Ok(text.len())
    }

    fn end_typing(&self) {}

    fn release_all(&self) {
        let Ok(client) = self.client() else { return };
        let (buttons, modifiers) = {
            let input = &client.state().input;
            (input.buttons, input.modifiers.clone())
        };
        // These fail only when the tab has gone, and nothing stays held then.
        modifiers
            .into_iter()
            .for_each(|modifier| _ = client.send_key(Key::Modifier(modifier), false));
        if client.send_drag(&["dragCancel"]) == Ok(false) && buttons != 0 {
            let _ = client.send_mouse("mouseReleased", json!({"buttons": 0}));
        }
        client.update(|state| (state.input.buttons, state.input.dragged) = (0, None));
        client.set_claimed(false);
    }
}

impl Clipboard for Web {
    fn get(&self, kind: ClipKind) -> Result<Option<Clip>> {
        Ok(lock(&self.0.clip).clone().filter(|_| kind == ClipKind::Text).map(Clip::Text))
    }

    fn set(&self, clip: &Clip) -> Result<()> {
        let Clip::Text(text) = clip else { return Err(Error::Unsupported) };
        *lock(&self.0.clip) = Some(text.clone());
        Ok(())
    }

    fn hold(&self, clip: &Clip) -> Result<()> {
        self.set(clip)
    }

    fn clear(&self) -> Result<()> {
        *lock(&self.0.clip) = None;
        Ok(())
    }
}
