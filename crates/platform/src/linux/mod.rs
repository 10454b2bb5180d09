//! Linux: X11 for windows, input and pixels, and AT-SPI for trees. No C library is linked.

mod apps;
mod atspi;
mod clipboard;
mod offscreen;
mod x11;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use offscreen::PrivateDesktop;

use crate::{Platform, Result};

/// Qt and Chromium publish no tree without these.
const ACCESSIBILITY_ON: [(&str, &str); 2] =
    [("ACCESSIBILITY_ENABLED", "1"), ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1")];
/// GTK publishes none with these.
const ACCESSIBILITY_OFF: [&str; 2] = ["NO_AT_BRIDGE", "GTK_A11Y"];

/// Connects to the desktop that the environment names.
pub fn connect() -> Result<Platform> {
    let display = Arc::new(x11::Display::connect()?);
    Ok(Platform {
        windows: Box::new(x11::Ewmh(display.clone())),
        input: Box::new(x11::Xtest::new(display.clone())),
        listener: Box::new(x11::Record),
        overlay: Box::new(x11::Layer(display.clone())),
        screen: Box::new(x11::Root(display)),
        tree: Box::new(atspi::Atspi::default()),
        clipboard: Box::new(clipboard::Selection::default()),
        apps: Box::new(apps::DesktopEntries),
    })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
