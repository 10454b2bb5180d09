//! Linux: X11 or Wayland for windows, input and pixels, and AT-SPI for trees. No C library is linked.

mod apps;
mod atspi;
mod bridges;
mod input_method;
mod keysyms;
mod offscreen;
mod test_window;
mod wayland;
mod x11;

use std::sync::Arc;

pub use offscreen::PrivateDesktop;
pub use test_window::show_test_window;

use crate::{Permission, Platform, Result, clipboard};

fn is_wayland() -> bool {
    std::env::var_os("WAYLAND_DISPLAY").is_some_and(|name| !name.is_empty())
}

/// Whether the system lets a program watch the user's input, as recording must.
pub fn can_watch_input() -> bool {
    !is_wayland()
}

/// Whether the OS allows pictures of the screen. A Wayland compositor may ask the user at the first one.
pub fn capture_permission() -> Permission {
    if is_wayland() { Permission::Unknown } else { Permission::NotRequired }
}

/// Connects to the desktop that the environment names.
pub fn connect() -> Result<Platform> {
    // Under Wayland, X11 sees only some windows, and captures the rest as black.
    if is_wayland() {
        return wayland::connect();
    }
    let display = Arc::new(x11::Display::connect()?);
    Ok(Platform {
        limitations: Vec::new(),
        windows: Box::new(x11::Ewmh(display.clone())),
        input: Box::new(x11::Xtest::new(display.clone())),
        listener: Box::new(x11::RecordListener),
        overlay: Box::new(x11::OverlayLayer(display.clone())),
        screen: Box::new(x11::RootWindow(display)),
        tree: Box::new(atspi::Atspi::default()),
        clipboard: Box::new(clipboard::SystemClipboard::default()),
        apps: Box::new(apps::DesktopEntries),
    })
}

/// The names of the app in process `pid`: those that its window has `declared`, then its program's. The list is never empty.
fn app_names<'a>(declared: impl IntoIterator<Item = &'a str>, pid: u32) -> Vec<String> {
    let program = std::fs::read_link(format!("/proc/{pid}/exe")).ok();
    let program = program.and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
    let names = declared.into_iter().map(String::from).chain(program);
    let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
    if names.is_empty() { vec!["unknown".into()] } else { names }
}
