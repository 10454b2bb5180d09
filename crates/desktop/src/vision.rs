//! The interfaces to OCR and the vision model, which the host program implements.

use std::sync::Arc;

use async_trait::async_trait;
use deskhand_toolbox::Code;
use deskhand_vision::{Fitted, IconNames, Ocr, Page, RgbImage};

use crate::error::{Result, fail};

/// Provides the models that read pictures. Each is requested only when it is needed, since it loads slowly.
#[async_trait]
pub trait VisionModels: Send + Sync {
    /// The OCR, or why there is none and how to get it.
    async fn ocr(&self) -> Result<Arc<dyn TextRecogniser>, String>;

    /// The network that names icons, if there is one.
    fn icon_names(&self) -> Option<Arc<IconNames>>;

    /// Whether there is a model for [`Self::point_out`].
    fn can_point(&self) -> bool;

    /// Returns the point that fits `description` in a picture of `size`, if there is one.
    async fn point_out(
        &self,
        description: &str,
        picture: Fitted,
        size: (u32, u32),
    ) -> Result<Option<(u32, u32)>, String>;
}

/// Finds the texts and the controls in a picture.
pub trait TextRecogniser: Send + Sync {
    /// Reads `picture`. What stands where it did on the `earlier` page keeps its bounds.
    fn read(&self, picture: &RgbImage, earlier: Option<&Page>) -> deskhand_vision::Result<Page>;
}

impl TextRecogniser for Ocr {
    fn read(&self, picture: &RgbImage, earlier: Option<&Page>) -> deskhand_vision::Result<Page> {
        Self::read(self, picture, earlier)
    }
}

/// Runs slow work on pictures in another thread, so that Ctrl+C is still handled.
pub(crate) async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> deskhand_vision::Result<T> + Send + 'static,
) -> Result<T> {
    match tokio::task::spawn_blocking(work).await {
        Ok(done) => Ok(done?),
        Err(error) => fail(Code::ActionFailed, format!("The picture could not be read: {error}.")),
    }
}
