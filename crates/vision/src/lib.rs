//! Image processing: OCR for windows that have no accessibility tree, icon search, change detection, and encoding
//! pictures for a model.
//!
//! Everything here is a function of pictures only: it knows no window and waits for nothing. Areas are relative to the
//! top left corner of the picture in which they were found.

mod areas;
mod banner;
mod compare;
pub mod draw;
mod fit;
mod icon_names;
mod ocr;
mod palette;
mod pixels;
mod regions;
mod search;
mod statistics;

pub use areas::sort_for_reading;
pub use banner::banner;
pub use compare::{Difference, changes, difference};
pub use fit::{Fitted, fit, fit_file, shrink, to_png, to_preview_jpeg};
pub use icon_names::IconNames;
pub use image::RgbImage;
pub use ocr::{Cell, Field, IconButton, Kind, Label, Ocr, Page, Switch, Table, TableRow};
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
