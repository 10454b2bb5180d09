//! The OS layer of the desktop driver: windows, accessibility trees, input, screenshots, the clipboard and apps. Each
//! is a small trait, implemented for Linux (X11 and Wayland), Windows and macOS.
//!
//! A back end reports facts and sends input. It does not wait for an element, match a name or judge whether an action
//! worked: that logic is the same on every OS, and lives in `deskhand-desktop`. A back end does hide each toolkit's
//! quirks, so that a dropdown is a [`Node`] of the same shape everywhere.

mod apps;
#[cfg(any(test, not(target_os = "linux")))]
mod blocking_tree;
mod browser;
mod clipboard;
mod device_input;
#[cfg(any(target_os = "macos", all(test, target_os = "linux")))]
mod elements;
mod input;
#[cfg(target_os = "linux")]
mod linux;
mod listener;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(not(target_os = "linux"))]
mod no_offscreen;
mod overlay;
#[cfg(any(target_os = "macos", test))]
mod points;
mod purpose;
mod rows;
mod screen;
mod sought;
#[cfg(not(target_os = "linux"))]
mod tap;
pub mod test_window;
mod tree;
#[cfg(any(windows, test))]
mod uia;
mod window;
#[cfg(windows)]
mod windows;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

pub use apps::{Apps, InstalledApp, LaunchContext, NoApps};
pub use browser::{AddressFilter, Browser, PendingJpeg, WEB_APP};
pub use clipboard::{Clip, ClipKind, Clipboard};
pub use deskhand_geometry::{Point, Rect};
pub use input::{Button, Input, PointerEvent};
#[cfg(target_os = "linux")]
pub use linux::{PrivateDesktop, can_watch_input, capture_permission, connect, show_test_window};
pub use listener::{HotkeyEvent, InputEvent, Listener, UserInput};
#[cfg(target_os = "macos")]
pub use macos::{ask_for_permissions, capture_permission, connect, show_test_window};
#[cfg(not(target_os = "linux"))]
pub use no_offscreen::PrivateDesktop;
pub use overlay::{NoOverlay, Overlay, OverlayGuard};
pub use purpose::{Purpose, is_launcher_file, is_terminal_app};
pub use rows::{MAX_ROWS, Row, Rows, RowsEnd, RowsFrom};
pub use screen::Screen;
pub use sought::{Keyword, Prefix, Sought};
pub use tree::{
    Activity, Content, Cover, Fidelity, Handle, Node, Request, Scope, Selection, States, Tree,
    TreeSnapshot,
};
pub use window::{Window, WindowId, WindowKind, Windows};
#[cfg(windows)]
pub use windows::{check_unlocked, connect, show_test_window};

static STATE: OnceLock<PathBuf> = OnceLock::new();

/// Sets the private folder in which back ends store state, such as the token for a user's consent.
pub fn keep_state_in(folder: PathBuf) {
    STATE.get_or_init(|| folder);
}

fn state_file(name: &str) -> PathBuf {
    STATE.get().map_or_else(
        || std::env::temp_dir().join(format!("deskhand-{name}")),
        |folder| folder.join(name),
    )
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hash that is the same in every process of one build. `deskhand ui` relies on that for handles and window ids.
fn hashed(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// Opens the settings page for a missing permission, and returns instructions for each. Only macOS has any.
#[cfg(not(target_os = "macos"))]
pub fn ask_for_permissions() -> Vec<String> {
    Vec::new()
}

/// Whether the OS allows something that it may ask the user about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Permission {
    /// The user has allowed it.
    Granted,
    /// The user has not allowed it. The text says how to.
    Denied(String),
    /// The OS allows it to every program.
    NotRequired,
    /// Only trying would tell, and that may ask the user.
    Unknown,
}

/// Whether the OS allows pictures of the screen.
#[cfg(windows)]
pub fn capture_permission() -> Permission {
    Permission::NotRequired
}

/// Whether the system lets a program watch the user's input, as recording must.
#[cfg(not(target_os = "linux"))]
pub fn can_watch_input() -> bool {
    true
}

/// Whether this system can make a [`PrivateDesktop`].
pub const HAS_PRIVATE_DESKTOPS: bool = cfg!(target_os = "linux");

/// A connection to one desktop, with an implementation of each trait.
#[expect(missing_docs, reason = "each trait says what it is")]
pub struct Platform {
    /// A message for each feature that this desktop does not allow, with its workaround.
    pub limitations: Vec<&'static str>,
    pub windows: Box<dyn Windows>,
    pub tree: Box<dyn Tree>,
    pub input: Box<dyn Input>,
    pub listener: Box<dyn Listener>,
    pub screen: Box<dyn Screen>,
    pub overlay: Box<dyn Overlay>,
    pub clipboard: Box<dyn Clipboard>,
    pub apps: Box<dyn Apps>,
}

/// Why a platform call failed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// This desktop lacks a service or permission. The text names it, and says how to get it.
    #[error("{0}")]
    Unavailable(String),
    /// The element does not support the request. Nothing was sent.
    #[error("the element does not offer that")]
    Unsupported,
    /// The element, window or app no longer exists.
    #[error("it no longer exists")]
    Gone,
    /// The app did not answer in time. The request may still arrive.
    #[error("the app does not answer")]
    Unresponsive,
    /// Another window would have got the input. Nothing was sent.
    #[error("another window took the pointer or the keyboard")]
    Interrupted,
    /// The request was not carried out, for the reason given. Nothing has changed.
    #[error("{0}")]
    Refused(String),
    /// Any other failure.
    #[error("{0}")]
    Failed(String),
}

/// The result of a platform call.
pub type Result<T, E = Error> = std::result::Result<T, E>;
