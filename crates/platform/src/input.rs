//! Real input, which goes wherever the pointer and the keyboard focus are.

use async_trait::async_trait;
use deskhand_step::{Chord, Direction, Key};
use tokio::time::Instant;

use crate::{Point, Result, WindowId};

/// A mouse button.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the three buttons")]
pub enum Button {
    Left,
    Middle,
    Right,
}

/// A button or wheel event to send at a point.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PointerEvent {
    /// A button goes down.
    Down(Button),
    /// A button comes up.
    Up(Button),
    /// The wheel turns by one notch.
    Wheel(Direction),
}

/// Sends pointer and keyboard input.
///
/// A call that names a window fails with [`crate::Error::Interrupted`], and sends nothing, if the
/// system can tell that another window would get the input.
#[async_trait]
pub trait Input: Send + Sync {
    /// Takes this desktop's input lock, and returns false if another Deskhand process holds it. The
    /// lock lasts until [`Self::release_all`] or the end of the process.
    fn claim(&self) -> Result<bool>;

    /// Where the pointer is.
    fn pointer(&self) -> Result<Point>;

    /// When someone else last used the pointer or the keyboard, as far as this system reports it.
    /// Some input is detected only by comparing with the previous call.
    fn last_user_input(&self) -> Result<Option<Instant>>;

    /// Whether someone else holds a modifier, which would turn our keys into shortcuts.
    fn modifier_is_held(&self) -> Result<bool>;

    /// Whether a popup has captured the pointer, so that a click anywhere else would only close it.
    fn is_captured(&self) -> Result<bool>;

    /// Moves the pointer.
    fn move_to(&self, point: Point) -> Result<()>;

    /// Moves the pointer to `point` and sends `events`, with nobody else's input in between.
    fn point(&self, window: Option<WindowId>, point: Point, events: &[PointerEvent]) -> Result<()>;

    /// Waits until the system has delivered the last click, and returns whether the pointer stayed
    /// in place until then. If it moved, the app may have seen the button released elsewhere.
    async fn await_click(&self) -> Result<bool>;

    /// Presses or releases a key, whichever window has the keyboard.
    fn key(&self, key: Key, down: bool) -> Result<()>;

    /// Presses and releases a shortcut in `window`, on any layout.
    async fn chord(&self, window: WindowId, chord: &Chord) -> Result<()>;

    /// Whether `text` can be typed as keystrokes. The Wayland portals cannot type every character, and some fields garble what is typed.
    fn can_type(&self, text: &str) -> bool;

    /// Types as much of the start of `text` into `window` as can be sent at once, on any layout and
    /// bypassing any input method. Returns the number of bytes typed.
    async fn type_some(&self, window: WindowId, text: &str) -> Result<usize>;

    /// Restores the state that typing has changed, such as Caps Lock and the input method.
    fn end_typing(&self);

    /// Releases every key and button that we hold, restores the keyboard's state, and releases the input lock.
    fn release_all(&self);

    /// Does the same in a pause between steps, but may keep what is slow to set up again and harms nobody.
    fn unlock(&self) {
        self.release_all();
    }
}
