//! macOS: Core Graphics for windows, input and pixels, and the AX API for trees.
//!
//! The system counts in points. Above this module everything is in the pixels of the sharpest display,
//! so that OCR gets all that a Retina screen shows.

#![expect(unsafe_code, reason = "calls to system frameworks")]

mod apps;
mod event;
mod input;
mod keys;
mod list;
mod permissions;
mod screen;
mod tap;
mod test_window;
mod tree;

use std::sync::Arc;

pub use permissions::{ask_for_permissions, capture_permission};
pub use test_window::show_test_window;

use crate::{Platform, Result};

/// Connects to this session's desktop, if the user has allowed that.
pub fn connect() -> Result<Platform> {
    permissions::check()?;
    Ok(Platform {
        limitations: vec![
            "On macOS nothing is drawn over the desktop. Questions show at the terminal and on the watch page.",
        ],
        windows: Box::new(list::Quartz),
        tree: Box::new(crate::blocking_tree::BlockingTree(Arc::new(tree::AxSource::default()))),
        input: Box::new(crate::device_input::DeviceInput::new(input::EventPoster::default())),
        listener: Box::new(crate::tap::TapListener {
            tap: tap::tap,
            device: input::EventPoster::default(),
            windows: list::Quartz,
        }),
        screen: Box::new(screen::Displays),
        overlay: Box::new(crate::overlay::NoOverlay),
        clipboard: Box::new(crate::clipboard::SystemClipboard::default()),
        apps: Box::new(apps::Bundles),
    })
}
