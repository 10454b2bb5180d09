//! The user's input on a page, as the page's script reports it.

use std::time::Instant;

use deskhand_platform::{
    Button, Error, Handle, HotkeyEvent, InputEvent, Listener, Point, Result, UserInput, Window,
};
use deskhand_step::{Chord, Direction, Key, Modifier, Role};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::element::handle_of;
use crate::state::{Document, State};
use crate::{Web, keys, script};

/// An event as `page/listen.js` gives it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PageEvent {
    r#type: String,
    button: Option<i8>,
    x: Option<i32>,
    y: Option<i32>,
    key: String,
    held: Vec<String>,
    covered: Vec<String>,
}

impl PageEvent {
    fn point(&self, corner: Point) -> Point {
        Point { x: corner.x + self.x.unwrap_or_default(), y: corner.y + self.y.unwrap_or_default() }
    }

    fn inputs(self, corner: Point) -> Vec<UserInput> {
        let point = self.point(corner);
        let modifiers: Vec<Modifier> =
            self.held.iter().filter_map(|name| name.parse().ok()).collect();
        let button = match self.button {
            Some(1) => Button::Middle,
            Some(2) => Button::Right,
            _ => Button::Left,
        };
        let is_shortcut = modifiers.iter().any(|modifier| *modifier != Modifier::Shift);
        match self.r#type.as_str() {
            "pointerdown" => vec![UserInput::Press(button, point, modifiers)],
            "pointerup" | "dragend" => vec![UserInput::Release(button, point)],
            "wheel" => vec![UserInput::Wheel(
                if self.key == "up" { Direction::Up } else { Direction::Down },
                point,
            )],
            "text" => self.key.chars().map(UserInput::Character).collect(),
            _ if let (Ok(character), false) = (self.key.parse(), is_shortcut) => {
                vec![UserInput::Character(character)]
            }
            _ => {
                let named = keys::NAMED
                    .iter()
                    .find(|(_, name, _)| *name == self.key)
                    .map(|(key, ..)| Key::Named(*key));
                let other = self
                    .key
                    .parse::<Chord>()
                    .ok()
                    .map(|chord| chord.key)
                    .filter(|key| !matches!(key, Key::Modifier(_)));
                named
                    .or(other)
                    .map(|key| UserInput::Chord(Chord { modifiers, key }))
                    .into_iter()
                    .collect()
            }
        }
    }
}

/// Passes on an event from `document`. Its tab is the one in use.
pub(crate) fn report(state: &mut State, pid: u32, document: &Document, event: &Value) {
    let Some(&id) = state.sessions.get(&document.session) else { return };
    let event = PageEvent::deserialize(event).unwrap_or_default();
    if event.r#type == "pointermove" {
        state.input.pointer = event.point(document.corner);
        return;
    }
    state.bring_forward(id);
    let window = state.front().ok().map(|tab| tab.window(state, pid));
    let covered: Vec<_> = event.covered.iter().map(|key| handle_of(document.number, key)).collect();
    send(state, window, &covered, event.inputs(document.corner));
}

/// Passes on the user's answer to the dialog of `session`, as a click on its button.
pub(crate) fn report_answer(state: &mut State, pid: u32, session: &str, accepts: bool) {
    let tab = state.tabs.iter().find(|tab| state.sessions.get(session) == Some(&tab.id));
    let Some((dialog, window)) =
        tab.and_then(|tab| tab.dialog.as_ref().zip(tab.dialog_window(state, pid)))
    else {
        return;
    };
    let mut buttons = dialog.root(window.bounds).children;
    buttons.retain(|part| part.role == Role::Button);
    let button = if accepts { buttons.first() } else { buttons.last() };
    let point = button.and_then(|button| button.bounds).unwrap_or_default().centre();
    send(
        state,
        Some(window),
        &[],
        vec![
            UserInput::Press(Button::Left, point, Vec::new()),
            UserInput::Release(Button::Left, point),
        ],
    );
}

fn send(state: &mut State, window: Option<Window>, covered: &[Handle], inputs: Vec<UserInput>) {
    for input in inputs {
        let event = InputEvent {
            at: Instant::now(),
            window: window.clone(),
            covered: covered.into(),
            input,
        };
        state.listener.take_if(|listener| listener.send(event).is_err());
    }
}

impl Listener for Web {
    fn listen(&self, _: &Chord) -> Result<UnboundedReceiver<InputEvent>> {
        let (client, (sender, receiver)) = (self.client()?, unbounded_channel());
        let mut state = client.state();
        state.listener = Some(sender);
        state.documents.values().for_each(|document| script::send(&client, document, "listen"));
        Ok(receiver)
    }

    fn hotkeys(&self, _: &[Chord]) -> Result<UnboundedReceiver<HotkeyEvent>> {
        Err(Error::Unsupported)
    }
}
