//! The screen's pixels, and the clipboard.

use image::RgbImage;

use crate::{Rect, Result};

/// The screen.
pub trait Screen: Send + Sync {
    /// The area that holds every monitor.
    fn bounds(&self) -> Result<Rect>;

    /// Each monitor, the primary one first.
    fn monitors(&self) -> Result<Vec<Rect>>;

    /// The pixels of `area`, which lies within [`Self::bounds`].
    fn capture(&self, area: Rect) -> Result<RgbImage>;
}

/// The clipboard.
pub trait Clipboard: Send + Sync {
    /// Its text, if it holds any.
    fn text(&self) -> Result<Option<String>>;

    /// Replaces its content.
    fn set_text(&self, text: &str) -> Result<()>;
}
