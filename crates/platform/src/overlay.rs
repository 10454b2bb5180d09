//! Outlines and pictures drawn over all windows. They take no input, and appear in no window list.

use image::RgbImage;

use crate::{Point, Rect, Result};

/// The colour of an outline.
#[cfg(not(target_os = "macos"))]
pub(crate) const OUTLINE_RGB: [u8; 3] = [0xff, 0x7a, 0x1a];
/// The width of an outline.
#[cfg(not(target_os = "macos"))]
pub(crate) const OUTLINE_PIXELS: i32 = 2;

/// The window class by which every Deskhand process tells an overlay from an app's popup.
#[cfg(not(target_os = "macos"))]
pub(crate) const CLASS: &str = "deskhand-overlay";

/// Keeps an overlay on the screen until it is dropped.
pub type OverlayGuard = Box<dyn Send + Sync>;

/// The [`Overlay`] for systems on which Deskhand cannot draw. Every call fails as unsupported.
pub struct NoOverlay;

impl Overlay for NoOverlay {
    fn outline(&self, _: Rect) -> Result<OverlayGuard> {
        Err(crate::Error::Unsupported)
    }

    fn picture(&self, _: Point, _: &RgbImage) -> Result<OverlayGuard> {
        Err(crate::Error::Unsupported)
    }
}

/// Draws over all windows.
pub trait Overlay: Send + Sync {
    /// Draws a line around `area`.
    fn outline(&self, area: Rect) -> Result<OverlayGuard>;

    /// Shows a picture, with its top left corner at `corner`.
    fn picture(&self, corner: Point, picture: &RgbImage) -> Result<OverlayGuard>;
}
