//! Takes screenshots for a caller, and remembers the last one that the caller received.

use std::io::Write;
use std::time::SystemTime;

use deskhand_platform::{Point, Rect};
use deskhand_toolbox::{Call, Output, files};
use deskhand_vision::{RgbImage, area_of, changes, draw};

use super::Session;
use crate::apps::{self, App};
use crate::error::Result;
use crate::picture::{Picture, capture};

impl Session {
    /// The pixels of `area`, without our highlight, and with refused apps painted over.
    pub(crate) fn capture(&self, area: Rect, call: &Call<'_>) -> Result<RgbImage> {
        self.desktop.screen.highlight.clear();
        Ok(capture(&self.desktop.platform, area, call.rules())?)
    }

    /// The pixels of `area`, with everything outside the windows of `app` painted over.
    pub(crate) fn capture_app(&self, app: &App, area: Rect, call: &Call<'_>) -> Result<RgbImage> {
        let (pixels, windows) = (self.capture(area, call)?, self.desktop.platform.windows.list()?);
        if windows.iter().any(|window| app.owns(window) && !window.placed) {
            return Ok(pixels);
        }
        let mut own = pixels.clone();
        draw::blank(&mut own, area_of(&pixels));
        for window in windows.iter().rev().filter(|window| !window.minimized) {
            let place = window.frame.shift(-area.x, -area.y);
            if app.owns(window) {
                draw::copy(&mut own, &pixels, place);
            } else if !apps::is_compositor_overlay(window, area) {
                draw::blank(&mut own, place);
            }
        }
        Ok(own)
    }

    /// Returns `picture` as tool output with the pointer drawn in, or `None` if the caller already has the
    /// same picture.
    pub(crate) fn report_picture(&mut self, mut picture: Picture) -> Result<Option<Output>> {
        let pointer = self.desktop.platform.input.pointer()?;
        if picture.area.contains(pointer) {
            let Rect { x, y, .. } = picture.in_picture(pointer.into());
            draw::pointer(&mut picture.pixels, Point { x, y });
        }
        let is_same = |last: &Picture| {
            last.area == picture.area && changes(&last.pixels, &picture.pixels).is_empty()
        };
        if self.last_picture.as_ref().is_some_and(is_same) {
            return Ok(None);
        }
        let image = picture.encode()?;
        let ((width, height), area) = (picture.pixels.dimensions(), picture.area);
        self.last_picture = Some(picture);
        Ok(Some(Output {
            data: None,
            text: format!(
                "A {width}x{height} picture of the screen's {area}. Target a point in it as pixel=X,Y."
            ),
            images: vec![image],
        }))
    }

    /// Saves a copy in the screenshot folder, if one is set, and returns a sentence that says where.
    pub(crate) fn save_copy(&self, pixels: &RgbImage) -> Result<String> {
        let Some(folder) = &self.desktop.settings.screenshot_folder else {
            return Ok(String::new());
        };
        let png = deskhand_vision::to_png(pixels)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let path = folder.join(format!("screenshot-{now}.png"));
        let kept = std::fs::create_dir_all(folder).and_then(|()| {
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(&png)?;
            files::persist(draft, &path)
        });
        kept.map_err(|error| files::failure("write to screenshot_folder", folder, &error))?;
        Ok(format!(" A copy is in {}.", path.display()))
    }
}
