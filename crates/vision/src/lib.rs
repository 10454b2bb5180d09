//! Pixels: reading a window that has no accessibility tree, finding an icon, telling what changed,
//! and fitting a picture to what a model takes.
//!
//! Everything here is a function of pictures. It knows no window and waits for nothing, and its
//! areas count from the corner of the picture that they were found in.

mod banner;
mod compare;
pub mod draw;
mod fit;
mod ocr;
mod pixels;
mod search;

pub use banner::banner;
pub use compare::{Difference, changes, difference};
pub use fit::{Fitted, fit, fit_file, shrink, snapshot, to_png};
pub use image::RgbImage;
pub use ocr::{Field, Label, Mark, Ocr, Page};
pub use pixels::{area_of, crop};
pub use search::Icon;

/// Why a picture could not be read, made or searched.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn of(cause: impl std::fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

/// The result of work on pictures.
pub type Result<T, E = Error> = std::result::Result<T, E>;
