//! The user's own input, watched as it goes to the apps.

use std::time::Instant;

use deskhand_step::{Chord, Direction};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::{Button, Point, Result, Window};

/// One thing that the user did.
#[derive(Debug, Clone)]
pub struct Happening {
    /// When.
    pub at: Instant,
    /// The window under the pointer, or for a key the active one, as it was then.
    pub window: Option<Window>,
    /// What.
    pub input: UserInput,
}

/// What a user can do with the pointer and the keyboard.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum UserInput {
    /// A button went down, and whether a modifier was held meanwhile.
    Press(Button, Point, bool),
    /// A button came up.
    Release(Button, Point),
    /// The wheel turned by a notch.
    Wheel(Direction, Point),
    /// A key typed a character.
    Character(char),
    /// Any other key went down, or a shortcut.
    Chord(Chord),
}

/// The user's call for attention.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Alarm {
    /// The shortcut with this index was pressed.
    Chord(usize),
    /// The pointer went into a corner of the screen, where [`crate::Input`] never puts it.
    Corner,
}

/// The source of [`Happening`]s.
pub trait Listener: Send + Sync {
    /// Reports all input from now on, until the receiver is dropped. It goes on to the apps
    /// undelayed, apart from `withheld`, which they do not get.
    fn listen(&self, withheld: &Chord) -> Result<UnboundedReceiver<Happening>>;

    /// Reports `chords` and corners at once, until the receiver is dropped. Any number of programs can
    /// hear the same chord, also while a menu is open. Where the system allows, the apps do not get it.
    fn alarms(&self, chords: &[Chord]) -> Result<UnboundedReceiver<Alarm>>;
}
