//! Actions, and what the gate, scripts and traces need to know of each.

use std::time::Duration;

use crate::{Chord, Click, Direction, Modifier, Query, Target, WindowChange};

/// A verb with just the arguments that it takes.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Starts an app, or opens a file or a URL.
    Open(String),
    /// Brings an app or window forward.
    Focus(String),
    /// Closes an app or window; with none named, the current window.
    Close(Option<String>),
    /// Moves, sizes, hides or shows the current window.
    Window(WindowChange),
    /// Puts text on the clipboard, or reports what is there.
    Clipboard(Option<String>),
    /// Clicks, with these modifiers held.
    Click(Click, Target, Vec<Modifier>),
    /// Selects a row, a range or a text, and extends the selection to the second target if there is one.
    Select(Query, Option<Query>),
    /// Opens a tree's row, an expander, a menu or a dropdown, unless it is open.
    Expand(Query),
    /// Closes such an element, unless it is closed.
    Collapse(Query),
    /// Rests the pointer on the target.
    Hover(Target),
    /// Gives an element a value.
    Set(Query, String),
    /// Types text, into the target or wherever the focus is.
    Type(Option<Target>, String),
    /// Presses keys, on the target or wherever the focus is.
    Key(Option<Target>, Vec<Chord>),
    /// Turns the wheel by some notches, over the target or the window.
    Scroll(Option<Target>, Direction, u32),
    /// Drags the first target onto the second.
    Drag(Target, Target),
    /// Waits for an element, and for its value if one is given.
    Expect(Query, Option<String>),
    /// Like [`Self::Expect`], but ignores what was already shown before the last input.
    ExpectNew(Query, Option<String>),
    /// Waits until there is no such element, or none with the given value.
    ExpectGone(Query, Option<String>),
    /// Sleeps for a fixed time.
    Wait(Duration),
    /// Enters the user's secret of this name into a password field.
    Secret(Query, String),
    /// Waits while the user follows this instruction, such as to log in.
    Handover(String),
    /// Runs JavaScript in a page of Deskhand's own browser, and reports its result.
    Eval(String),
    /// Writes every row of a table or a list to this file.
    Export(Query, String),
}

/// What an action does to an app. The gate, scripts and traces go by this, so that they need not know each verb.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ActionKind {
    /// Gives an element its whole value, so that doing it twice does no harm.
    Replace,
    /// Adds text at the caret.
    Insert,
    /// Presses a button or a key, which may do anything.
    Press,
    /// Changes only what is shown, and works on disabled elements too.
    Browse,
    /// Waits for an element to appear or disappear.
    Expect,
    /// Opens, raises, moves or closes a window, or has the user do something.
    Window,
    /// Touches no app.
    Idle,
}

impl Action {
    /// A single click with no modifier.
    pub fn click(on: Target) -> Self {
        Self::Click(Click::Single, on, Vec::new())
    }

    /// What the action does to an app.
    pub fn kind(&self) -> ActionKind {
        match self {
            Self::Set(..) | Self::Secret(..) => ActionKind::Replace,
            Self::Type(..) => ActionKind::Insert,
            Self::Click(..) | Self::Select(..) | Self::Key(..) | Self::Drag(..) | Self::Eval(_) => {
                ActionKind::Press
            }
            Self::Hover(_)
            | Self::Scroll(..)
            | Self::Expand(_)
            | Self::Collapse(_)
            | Self::Export(..) => ActionKind::Browse,
            Self::Expect(..) | Self::ExpectNew(..) | Self::ExpectGone(..) => ActionKind::Expect,
            Self::Open(_)
            | Self::Focus(_)
            | Self::Close(_)
            | Self::Window(_)
            | Self::Handover(_) => ActionKind::Window,
            Self::Clipboard(_) | Self::Wait(_) => ActionKind::Idle,
        }
    }

    /// Whether the action only waits for an element to appear or disappear.
    pub fn is_expectation(&self) -> bool {
        self.kind() == ActionKind::Expect
    }

    /// Whether the action may make an app submit its input, as a click or Enter does.
    pub fn may_submit(&self) -> bool {
        self.kind() == ActionKind::Press
            || matches!(self, Self::Type(_, text) if text.ends_with('\n'))
    }

    /// Whether the action enters a text or a value.
    pub fn enters_text(&self) -> bool {
        matches!(self.kind(), ActionKind::Replace | ActionKind::Insert)
    }

    /// The text that the action enters, which may be a password.
    pub fn entered_text(&self) -> Option<String> {
        self.enters_text().then(|| self.clone().text_mut().cloned()).flatten()
    }

    /// The action's targets. For a drag or a selection, the start comes before the end.
    pub fn targets(&self) -> Vec<Target> {
        let mut targets = Vec::new();
        self.clone().retarget(|target| targets.push(target.clone()));
        targets
    }

    /// Lets `change` rewrite each target. A change to a point is ignored if the verb needs an element.
    pub fn retarget(&mut self, mut change: impl FnMut(&mut Target)) {
        let mut change_element = |query: &mut Query| {
            let mut target = Target::Element(query.clone());
            change(&mut target);
            if let Target::Element(changed) = target {
                *query = changed;
            }
        };
        match self {
            Self::Click(_, on, _) | Self::Hover(on) => change(on),
            Self::Type(on, _) | Self::Key(on, _) | Self::Scroll(on, ..) => {
                on.iter_mut().for_each(change);
            }
            Self::Drag(from, to) => [from, to].into_iter().for_each(change),
            Self::Select(from, to) => std::iter::once(from).chain(to).for_each(change_element),
            Self::Set(query, _)
            | Self::Expand(query)
            | Self::Collapse(query)
            | Self::Secret(query, _)
            | Self::Export(query, _)
            | Self::Expect(query, _)
            | Self::ExpectNew(query, _)
            | Self::ExpectGone(query, _) => change_element(query),
            Self::Open(_)
            | Self::Focus(_)
            | Self::Close(_)
            | Self::Window(_)
            | Self::Clipboard(_)
            | Self::Handover(_)
            | Self::Eval(_)
            | Self::Wait(_) => {}
        }
    }

    /// Lets `change` rewrite each target that is an element.
    pub fn change_queries(&mut self, mut change: impl FnMut(&mut Query)) {
        self.retarget(|target| {
            if let Target::Element(query) = target {
                change(query);
            }
        });
    }

    /// The files of the pictures that the action searches for.
    pub fn images(&self) -> Vec<String> {
        let mut files = Vec::new();
        self.clone().change_queries(|query| files.extend(query.innermost().image.clone()));
        files
    }

    /// The action's value, if that is free text with no grammar of its own.
    pub fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Focus(text)
            | Self::Handover(text)
            | Self::Set(_, text)
            | Self::Type(_, text)
            | Self::Export(_, text) => Some(text),
            Self::Close(text)
            | Self::Clipboard(text)
            | Self::Expect(_, text)
            | Self::ExpectNew(_, text)
            | Self::ExpectGone(_, text) => text.as_mut(),
            Self::Open(_)
            | Self::Window(_)
            | Self::Click(..)
            | Self::Select(..)
            | Self::Expand(_)
            | Self::Collapse(_)
            | Self::Hover(_)
            | Self::Key(..)
            | Self::Scroll(..)
            | Self::Drag(..)
            | Self::Wait(_)
            | Self::Eval(_)
            | Self::Secret(..) => None,
        }
    }
}
