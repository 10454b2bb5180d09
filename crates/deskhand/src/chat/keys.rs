//! What each key does.

use std::time::Instant;

use crossterm::event::{Event, KeyEvent};
use reedline::{
    EditCommand, EditMode, Emacs, KeyCode, KeyModifiers, PromptEditMode, ReedlineEvent,
    ReedlineRawEvent,
};

use super::focus::{Key, Route};
use super::paste::Pastes;
use super::screen::Screen;

/// The name of the menu of completions.
pub const MENU: &str = "completions";

/// The keys that the line editor hands back to the chat.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
pub enum HostCommand {
    Escape,
    /// Enter, while a question or a picker has the input.
    Submit,
    Paste,
    NextMode,
}

impl From<HostCommand> for ReedlineEvent {
    fn from(command: HostCommand) -> Self {
        Self::ExecuteHostCommand(command.to_string())
    }
}

pub struct KeyHandler {
    usual: Emacs,
    screen: Screen,
    pastes: Pastes,
}

impl KeyHandler {
    pub fn new(screen: Screen, pastes: Pastes) -> Self {
        use KeyModifiers as With;
        use ReedlineEvent::{Edit, Esc, Menu, MenuNext, UntilFound};
        let newline = Edit(vec![EditCommand::InsertNewline]);
        let mut keys = reedline::default_emacs_keybindings();
        for (modifier, key, event) in [
            (With::NONE, KeyCode::Tab, UntilFound(vec![Menu(MENU.into()), MenuNext])),
            (With::SHIFT, KeyCode::BackTab, HostCommand::NextMode.into()),
            (With::NONE, KeyCode::Esc, UntilFound(vec![Esc, HostCommand::Escape.into()])),
            (With::CONTROL, KeyCode::Char('j'), newline.clone()),
            (With::ALT, KeyCode::Enter, newline.clone()),
            (With::SHIFT, KeyCode::Enter, newline),
            (With::CONTROL, KeyCode::Char('v'), HostCommand::Paste.into()),
            // Windows Terminal keeps Ctrl+V for itself.
            (With::ALT, KeyCode::Char('v'), HostCommand::Paste.into()),
        ] {
            keys.add_binding(modifier, key, event);
        }
        Self { usual: Emacs::new(keys), screen, pastes }
    }

    fn usual_meaning(&mut self, event: Event) -> ReedlineEvent {
        match event {
            Event::Paste(text) => {
                let text = self.pastes.fold(&text.replace("\r\n", "\n").replace('\r', "\n"));
                ReedlineEvent::Edit(vec![EditCommand::InsertString(text)])
            }
            event => {
                event.try_into().map_or(ReedlineEvent::None, |event| self.usual.parse_event(event))
            }
        }
    }
}

/// The key that `event` is, or `None` if it is no typing, such as a change of the window's size.
fn key_of(event: &Event) -> Option<Key> {
    let KeyEvent { code, modifiers, .. } = match event {
        Event::Key(key) => *key,
        Event::Paste(_) => return Some(Key::Other),
        _ => return None,
    };
    Some(match (modifiers, code) {
        (KeyModifiers::NONE | KeyModifiers::SHIFT, KeyCode::Char(key)) => Key::Char(key),
        (KeyModifiers::NONE, KeyCode::Enter) => Key::Enter,
        (KeyModifiers::NONE, KeyCode::Tab) => Key::Tab,
        (KeyModifiers::NONE, KeyCode::Esc) => Key::Escape,
        (KeyModifiers::NONE, KeyCode::Up) | (KeyModifiers::CONTROL, KeyCode::Char('p')) => Key::Up,
        (KeyModifiers::NONE, KeyCode::Down) | (KeyModifiers::CONTROL, KeyCode::Char('n')) => {
            Key::Down
        }
        _ => Key::Other,
    })
}

impl EditMode for KeyHandler {
    fn parse_event(&mut self, event: ReedlineRawEvent) -> ReedlineEvent {
        use ReedlineEvent::{Edit, Esc, MenuAccept, Multiple, UntilFound};
        let event = Event::from(event);
        let route = |key| self.screen.change(|state| state.focus.route(key, Instant::now()));
        match key_of(&event).map(route) {
            None | Some(Route::Edit(None)) => self.usual_meaning(event),
            Some(Route::Edit(Some(held))) => {
                Multiple(vec![Edit(vec![EditCommand::InsertChar(held)]), self.usual_meaning(event)])
            }
            Some(Route::Submit) => UntilFound(vec![MenuAccept, HostCommand::Submit.into()]),
            // This closes the menu of completions, if it is open.
            Some(Route::Taken) => Esc,
        }
    }

    fn edit_mode(&self) -> PromptEditMode {
        self.usual.edit_mode()
    }
}
