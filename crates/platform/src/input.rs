//! Real input, which goes wherever the pointer and the keyboard focus are.

use std::time::Duration;

use async_trait::async_trait;
use deskhand_step::{Direction, Key};

use crate::{Point, Result, WindowId};

/// A mouse button.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the three buttons")]
pub enum Button {
    Left,
    Middle,
    Right,
}

/// The pointer and the keyboard.
#[async_trait]
pub trait Input: Send + Sync {
    /// Takes the turn at this desktop's input, unless another Deskhand has it. The turn lasts until
    /// [`Self::release_all`], or the end of the process.
    fn claim(&self) -> Result<bool>;

    /// Where the pointer is.
    fn pointer(&self) -> Result<Point>;

    /// Moves the pointer.
    fn move_to(&self, point: Point) -> Result<()>;

    /// Presses or releases a button.
    fn button(&self, button: Button, down: bool) -> Result<()>;

    /// Turns the wheel by one notch.
    fn wheel(&self, direction: Direction) -> Result<()>;

    /// Presses or releases a key.
    fn key(&self, key: Key, down: bool) -> Result<()>;

    /// Whether someone else holds a modifier, which would turn our keys into shortcuts.
    fn modifier_is_held(&self) -> Result<bool>;

    /// Whether keystrokes can carry `text`. Only the portals' cannot carry every text.
    fn carries(&self, text: &str) -> bool;

    /// Types text, on any layout, into `window`, which has the keyboard. With no `pace` per
    /// character, it goes as fast as the app reads.
    async fn type_text(&self, window: WindowId, text: &str, pace: Option<Duration>) -> Result<()>;

    /// Lets go of every key and button that we hold, puts the keyboard back as it was, and ends the turn.
    fn release_all(&self);
}
