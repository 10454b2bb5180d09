//! Windows: Win32 for windows, input and pixels. Classic controls are read by their messages, and all
//! else through UI Automation.

#![expect(unsafe_code, reason = "Win32 calls")]

mod apps;
mod classic;
mod hooks;
mod hwnd;
mod input;
mod list;
mod menus;
mod overlay;
mod process;
mod screen;
mod tree;

use std::sync::Arc;

use windows_sys::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetProcessDpiAwarenessContext,
};

use crate::{Error, Platform, Result};

/// Connects to this session's desktop.
pub fn connect() -> Result<Platform> {
    // Every coordinate is then a real pixel, on each monitor. It fails if the process has chosen already.
    // SAFETY: it takes a constant.
    unsafe { SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) };
    Ok(Platform {
        withheld: Vec::new(),
        windows: Box::new(list::TopLevel),
        tree: Box::new(crate::elements::Blocking(Arc::new(tree::Trees::default()))),
        input: Box::new(crate::hands::Hands::new(input::Injector::default())),
        listener: Box::new(crate::tap::Tapped {
            tap: hooks::tap,
            device: input::Injector::default(),
            windows: list::TopLevel,
        }),
        screen: Box::new(screen::Monitors),
        overlay: Box::new(overlay::Layer),
        clipboard: Box::new(crate::clipboard::Shared::default()),
        apps: Box::new(apps::StartMenu::default()),
    })
}

/// `text` as Win32 takes it.
fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

/// The text that `fill` puts into a buffer of `capacity` units, given that buffer and its length.
fn text_from(capacity: usize, fill: impl FnOnce(*mut u16, i32)) -> String {
    let mut buffer = vec![0; capacity + 1];
    fill(buffer.as_mut_ptr(), buffer.len() as i32);
    String::from_utf16_lossy(buffer.split(|&unit| unit == 0).next().unwrap_or_default())
}

/// The failure of the last call.
fn failed(what: &str) -> Error {
    Error::Failed(format!("{what} failed: {}", std::io::Error::last_os_error()))
}
