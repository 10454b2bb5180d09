//! Windows: Win32 for windows, input and pixels. Classic controls are read by their messages, and all
//! else through UI Automation.

#![expect(unsafe_code, reason = "Win32 calls")]

mod apps;
mod automation;
mod classic;
mod edit;
mod hooks;
mod hwnd;
mod input;
mod java;
mod list;
mod menus;
mod naming;
mod overlay;
mod process;
mod screen;
mod shortcuts;
#[cfg(test)]
mod system_tests;
mod test_window;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::Arc;

pub use process::check_unlocked;
pub use test_window::show_test_window;
use windows_sys::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, DPI_AWARENESS_PER_MONITOR_AWARE,
    GetAwarenessFromDpiAwarenessContext, GetThreadDpiAwarenessContext,
    SetProcessDpiAwarenessContext,
};

use crate::{Error, Platform, Result};

/// Connects to this session's desktop.
pub fn connect() -> Result<Platform> {
    // Makes every coordinate a physical pixel on each monitor. The call fails if the process has already set a mode.
    // SAFETY: the arguments are a constant and the system's own value.
    let awareness = unsafe {
        SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2);
        GetAwarenessFromDpiAwarenessContext(GetThreadDpiAwarenessContext())
    };
    Ok(Platform {
        limitations: Vec::from_iter(
            (awareness != DPI_AWARENESS_PER_MONITOR_AWARE).then_some(screen::SCALED),
        ),
        windows: Box::new(list::TopLevel),
        tree: Box::new(crate::blocking_tree::BlockingTree(Arc::new(tree::WindowsSource::new()))),
        input: Box::new(crate::device_input::DeviceInput::new(input::Injector::default())),
        listener: Box::new(crate::tap::TapListener {
            tap: hooks::tap,
            device: input::Injector::default(),
            windows: list::TopLevel,
        }),
        screen: Box::new(screen::Monitors),
        overlay: Box::new(overlay::OverlayLayer),
        clipboard: Box::new(crate::clipboard::SystemClipboard::default()),
        apps: Box::new(apps::StartMenu::default()),
    })
}

/// Encodes `text` as null-terminated UTF-16.
fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

/// The text that `fill` puts into a buffer of `capacity` units, given that buffer and its length.
fn text_from(capacity: usize, fill: impl FnOnce(*mut u16, i32)) -> String {
    let mut buffer = vec![0; capacity + 1];
    fill(buffer.as_mut_ptr(), buffer.len() as i32);
    text_of(&buffer)
}

/// Decodes UTF-16 up to the first zero.
fn text_of(units: &[u16]) -> String {
    String::from_utf16_lossy(units.split(|&unit| unit == 0).next().unwrap_or_default())
}

/// Builds an error from the last Win32 error code.
fn failed(what: &str) -> Error {
    Error::Failed(format!("{what} failed: {}", std::io::Error::last_os_error()))
}
