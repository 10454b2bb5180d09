//! Top-level windows. These come from the window system, which answers even when an app does not.

use std::time::Duration;

use async_trait::async_trait;
use deskhand_step::WindowChange;

use crate::{Point, Rect, Result};

/// The window system's identifier for a window.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct WindowId(pub u64);

/// The type of a window.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum WindowKind {
    /// An app's main or document window.
    Normal,
    /// A window that another window owns.
    Dialog,
    /// A menu, a dropdown's list or a tooltip.
    Popup,
    /// A splash screen, a panel or the desktop's background.
    Auxiliary,
    /// An app's icon in the system tray.
    Tray,
}

/// A window, as it was when listed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    /// The window's identifier.
    pub id: WindowId,
    /// The owning process, or 0 if that runs on another machine.
    pub pid: u32,
    /// The names of the window's app, the best known first. Never empty.
    pub app: Vec<String>,
    /// The window's title.
    pub title: String,
    /// The window's type.
    pub kind: WindowKind,
    /// The content area, without frame or shadow.
    pub bounds: Rect,
    /// The content area with the title bar and border.
    pub frame: Rect,
    /// Whether the window's position is known. If not, `bounds` and its elements' bounds are
    /// relative to the window's own corner, and `frame` is the whole screen.
    pub placed: bool,
    /// Whether the window has the keyboard focus.
    pub active: bool,
    /// Whether the window is hidden, or on another workspace.
    pub minimized: bool,
    /// Whether the window fills the screen.
    pub maximized: bool,
    /// Whether the window blocks input to its app's other windows.
    pub modal: bool,
    /// Whether the window is a popup that only shows a hint, and takes no input.
    pub tooltip: bool,
}

impl Window {
    /// Whether `name` is one of its app's names, in any case.
    pub fn is_of_app(&self, name: &str) -> bool {
        self.app.iter().any(|own| own.eq_ignore_ascii_case(name))
    }
}

/// Lists and manages windows. Requests take effect asynchronously, so list again to see the result.
#[async_trait]
pub trait Windows: Send + Sync {
    /// All windows, the front one first.
    fn list(&self) -> Result<Vec<Window>>;

    /// Which of `windows` a click at `point` would reach.
    fn at<'a>(&self, point: Point, windows: &'a [Window]) -> Result<Option<&'a Window>>;

    /// Asks for the window to be shown, raised and focused.
    fn activate(&self, window: &Window) -> Result<()>;

    /// Asks the window to close, as its close button does.
    fn close(&self, window: &Window) -> Result<()>;

    /// Asks for a new size, position or state.
    fn change(&self, window: &Window, change: WindowChange) -> Result<()>;

    /// Waits until each window's app has read all input sent so far. Returns the windows still behind after `limit`.
    async fn lagging(&self, windows: &[WindowId], limit: Duration) -> Result<Vec<WindowId>>;
}
