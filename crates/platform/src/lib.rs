//! What an OS offers a desktop driver, behind small traits.
//!
//! A back end reports facts and sends input. It does not wait for an element, match a name or
//! judge whether an action worked: that is the same on every OS, and lives in `desktop`. What it
//! does hide is each toolkit's quirks, so that a dropdown is a [`Node`] of one shape everywhere.

mod apps;
mod input;
#[cfg(target_os = "linux")]
mod linux;
mod listener;
mod overlay;
mod screen;
mod tree;
#[cfg(not(target_os = "linux"))]
mod unsupported;
mod window;

pub use apps::{Apps, InstalledApp, Purpose};
pub use deskhand_geometry::{Point, Rect};
pub use input::{Button, Input};
#[cfg(target_os = "linux")]
pub use linux::{PrivateDesktop, connect};
pub use listener::{Alarm, Happening, Listener, UserInput};
pub use overlay::{Overlay, Shown};
pub use screen::{Clip, ClipKind, Clipboard, Screen};
pub use tree::{Activity, Handle, Node, Reading, Request, Scope, States, Tree};
#[cfg(not(target_os = "linux"))]
pub use unsupported::{PrivateDesktop, connect};
pub use window::{Window, WindowId, WindowKind, Windows};

/// Whether this system can make a [`PrivateDesktop`].
pub const HAS_PRIVATE_DESKTOPS: bool = cfg!(target_os = "linux");

/// One desktop.
#[expect(missing_docs, reason = "each trait says what it is")]
pub struct Platform {
    pub windows: Box<dyn Windows>,
    pub tree: Box<dyn Tree>,
    pub input: Box<dyn Input>,
    pub listener: Box<dyn Listener>,
    pub screen: Box<dyn Screen>,
    pub overlay: Box<dyn Overlay>,
    pub clipboard: Box<dyn Clipboard>,
    pub apps: Box<dyn Apps>,
}

/// Why the OS did not do something.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// This desktop lacks something. The text says what, and how to get it.
    #[error("{0}")]
    Unavailable(String),
    /// The element does not offer that. Nothing was sent.
    #[error("the element does not offer that")]
    Unsupported,
    /// The element, window or app no longer exists.
    #[error("it no longer exists")]
    Gone,
    /// The app did not answer in time. What was sent may still arrive.
    #[error("the app does not answer")]
    Unresponsive,
    /// Anything else.
    #[error("{0}")]
    Failed(String),
}

/// The result of asking the OS.
pub type Result<T, E = Error> = std::result::Result<T, E>;
