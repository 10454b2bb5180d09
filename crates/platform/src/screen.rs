//! The screen's pixels, and the clipboard.

use std::path::PathBuf;

use image::{RgbImage, RgbaImage};

use crate::{Rect, Result};

/// The screen.
pub trait Screen: Send + Sync {
    /// The area that holds every monitor.
    fn bounds(&self) -> Result<Rect>;

    /// Each monitor, the primary one first.
    fn monitors(&self) -> Result<Vec<Rect>>;

    /// How much larger than usual the user has things drawn: 1.5 for 150%.
    fn scale(&self) -> Result<f64>;

    /// The pixels of `area`, which lies within [`Self::bounds`].
    fn capture(&self, area: Rect) -> Result<RgbImage>;
}

/// What the clipboard can hold.
#[derive(Debug, Clone, PartialEq, Eq)]
#[expect(missing_docs, reason = "each variant is the content")]
pub enum Clip {
    Text(String),
    Picture(RgbaImage),
    Files(Vec<PathBuf>),
}

/// A form to read the clipboard in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "one for each kind of `Clip`")]
pub enum ClipKind {
    Text,
    Picture,
    Files,
}

/// The clipboard.
pub trait Clipboard: Send + Sync {
    /// Its content, if it holds any of that kind.
    fn get(&self, kind: ClipKind) -> Result<Option<Clip>>;

    /// Replaces its content. On some systems that lasts only while this process does.
    fn set(&self, clip: &Clip) -> Result<()>;

    /// Replaces its content, and returns once that no longer depends on this process.
    fn hold(&self, clip: &Clip) -> Result<()>;

    /// Empties it.
    fn clear(&self) -> Result<()>;
}
