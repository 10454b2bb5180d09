//! Things drawn over all windows. They take no input, and are in no list of windows.

use image::RgbImage;

use crate::{Point, Rect, Result};

/// The colour of an outline.
#[cfg(not(target_os = "macos"))]
pub(crate) const OUTLINE_RGB: [u8; 3] = [0xff, 0x7a, 0x1a];
/// Its width.
#[cfg(not(target_os = "macos"))]
pub(crate) const OUTLINE_PIXELS: i32 = 2;

/// Something on the screen. It goes when this is dropped.
pub type Shown = Box<dyn Send + Sync>;

/// For a system on which Deskhand draws nothing.
#[cfg(not(windows))]
pub(crate) struct Nothing;

#[cfg(not(windows))]
impl Overlay for Nothing {
    fn outline(&self, _: Rect) -> Result<Shown> {
        Err(crate::Error::Unsupported)
    }

    fn picture(&self, _: Point, _: &RgbImage) -> Result<Shown> {
        Err(crate::Error::Unsupported)
    }
}

/// The layer over all windows.
pub trait Overlay: Send + Sync {
    /// Draws a line around `area`.
    fn outline(&self, area: Rect) -> Result<Shown>;

    /// Shows a picture, with its top left corner at `corner`.
    fn picture(&self, corner: Point, picture: &RgbImage) -> Result<Shown>;
}
