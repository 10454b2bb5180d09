//! The screen's geometry and pixels.

use image::RgbImage;

use crate::{Rect, Result};

/// Reports the screen's geometry and captures its pixels.
pub trait Screen: Send + Sync {
    /// The area that holds every monitor.
    fn bounds(&self) -> Result<Rect>;

    /// Each monitor, the primary one first.
    fn monitors(&self) -> Result<Vec<Rect>>;

    /// The user's display scale: 1.5 for 150%.
    fn scale(&self) -> Result<f64>;

    /// The pixels of `area`, which lies within [`Self::bounds`].
    fn capture(&self, area: Rect) -> Result<RgbImage>;
}
