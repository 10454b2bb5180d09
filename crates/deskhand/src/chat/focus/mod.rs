//! Decides who gets each key: the draft, an open question, or a picker.

mod picker;
mod question;
#[cfg(test)]
mod tests;

use std::time::Instant;

use deskhand_session::{Choices, Op, QuestionId};
use picker::Picker;
pub use question::Asked;
use question::OpenQuestion;

use crate::terminal::Size;

/// The keys that a question or a picker tells apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Enter,
    Tab,
    Escape,
    Up,
    Down,
    Other,
}

/// What the line editor is to do with a key.
#[derive(Debug, PartialEq, Eq)]
pub enum Route {
    /// Act on it as usual, after inserting the key that was held back, if any.
    Edit(Option<char>),
    /// Pass the input to [`Focus::submit`], and not to the history, since it may be a password.
    Submit,
    /// Nothing.
    Taken,
}

/// A change that the line editor is to make to its text.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct InputChange {
    pub clears: bool,
    /// The text to put before what is there.
    pub text: String,
}

#[derive(Default)]
pub struct Focus {
    /// The input's text, as it was last drawn.
    input: String,
    has_undrawn_keys: bool,
    question: Option<OpenQuestion>,
    picker: Option<Picker>,
    /// Whether the input was empty when the picker opened, so that its text is only a filter.
    is_filter: bool,
    /// The draft that makes way for the open question.
    set_aside: String,
    change: Option<InputChange>,
    /// An answer or a choice that is still to be sent, and its words.
    decision: Option<(Op, String)>,
}

impl Focus {
    fn is_input_empty(&self) -> bool {
        match &self.change {
            Some(change) if !change.text.is_empty() => false,
            Some(change) if change.clears => true,
            _ => self.input.is_empty() && !self.has_undrawn_keys,
        }
    }

    /// Notes the text that the line editor is drawing.
    pub fn set_input(&mut self, text: &str) {
        (self.input, self.has_undrawn_keys) = (text.into(), false);
        self.picker.iter_mut().for_each(|picker| picker.set_filter(text));
    }

    /// Has the line editor put `text` before its own.
    pub fn restore(&mut self, text: &str) {
        if !text.is_empty() {
            self.change.get_or_insert_default().text += text;
        }
    }

    fn clear_input(&mut self) {
        self.change.get_or_insert_default().clears = true;
    }

    pub fn has_change(&self) -> bool {
        self.change.is_some()
    }

    pub fn take_change(&mut self) -> Option<InputChange> {
        // The text is unknown until it is drawn again.
        self.change.take().inspect(|_| self.has_undrawn_keys = true)
    }

    pub fn take_decision(&mut self) -> Option<(Op, String)> {
        self.decision.take()
    }

    pub fn ask(&mut self, id: QuestionId, asked: Asked) {
        self.picker = None;
        self.question = Some(OpenQuestion::new(id, asked, !self.is_input_empty()));
    }

    /// Drops the open question, with what was typed only for it, and brings back the draft.
    pub fn close_question(&mut self) {
        if self.question.take().is_some_and(|question| question.owns_input()) {
            self.clear_input();
        }
        let draft = std::mem::take(&mut self.set_aside);
        self.restore(&draft);
    }

    pub fn offer(&mut self, choices: Choices) {
        (self.picker, self.is_filter) = (Some(Picker::new(choices)), self.is_input_empty());
    }

    pub fn hides_input(&self) -> bool {
        self.question.as_ref().is_some_and(OpenQuestion::hides_input)
    }

    pub fn is_asking(&self) -> bool {
        self.question.is_some()
    }

    pub fn route(&mut self, key: Key, now: Instant) -> Route {
        let route = match self.question.is_some() {
            true => self.route_for_question(key, now),
            false => self.route_for_picker(key),
        };
        self.has_undrawn_keys |= route != Route::Taken;
        route
    }

    fn route_for_question(&mut self, key: Key, now: Instant) -> Route {
        let is_input_empty = self.is_input_empty();
        let Some(question) = &mut self.question else { return Route::Edit(None) };
        match (key, question.release()) {
            (Key::Enter, Some(held)) => _ = self.submit(&held.to_string()),
            (Key::Enter, None) if question.has_input() => return Route::Submit,
            (Key::Char(key), None) if is_input_empty && question.hold(key, now) => {}
            (Key::Tab, None) if question.take_input() => {
                self.set_aside += &self.input;
                self.clear_input();
            }
            (_, held) => {
                question.note_typing(now);
                return Route::Edit(held);
            }
        }
        Route::Taken
    }

    fn route_for_picker(&mut self, key: Key) -> Route {
        let Some(picker) = &mut self.picker else { return Route::Edit(None) };
        match key {
            Key::Up => picker.select(-1),
            Key::Down => picker.select(1),
            Key::Enter => return Route::Submit,
            Key::Escape => {
                self.picker = None;
                if self.is_filter {
                    self.clear_input();
                }
            }
            _ => return Route::Edit(None),
        }
        Route::Taken
    }

    /// Answers the question with `line`, or picks by it. Returns false if `line` is a message or a command instead.
    pub fn submit(&mut self, line: &str) -> bool {
        // The question that `line` was typed for has just closed.
        if self.change.as_ref().is_some_and(|change| change.clears) {
            return true;
        }
        self.decision = match self.picker.take() {
            Some(mut picker) => {
                picker.set_filter(line);
                let choice = picker.selection();
                choice.map(|choice| (Op::Command(choice.command.clone()), choice.label.clone()))
            }
            None => self.question.as_ref().and_then(|question| question.answer(line)),
        };
        if self.decision.is_some() {
            self.question = None;
            self.close_question();
        }
        self.decision.is_some()
    }

    /// Notes that no key is waiting to be read at `now`. Returns whether the rows have changed.
    pub fn tick(&mut self, now: Instant) -> bool {
        let is_input_empty = self.is_input_empty();
        let Some(question) = &mut self.question else { return false };
        let before = question.stage();
        match question.tick(now, is_input_empty) {
            Some(key) => self.submit(&key.to_string()),
            None => question.stage() != before,
        }
    }

    /// The rows above the input.
    pub fn draw(&self, size: Size) -> String {
        match (&self.question, &self.picker) {
            (Some(question), _) => question.draw(&self.input, size.width),
            (_, Some(picker)) => picker.draw(size),
            _ => String::new(),
        }
    }
}
