//! The displays, and their pixels.

use std::process::Command;

use core_graphics::display::CGDisplay;
use core_graphics::geometry::{CGPoint, CGRect, CGSize};
use image::RgbImage;

use crate::{Error, Point, Rect, Result, Screen};

pub(super) struct Displays;

/// The active displays, the main one first.
fn displays() -> impl Iterator<Item = CGDisplay> {
    CGDisplay::active_displays().unwrap_or_default().into_iter().map(CGDisplay::new)
}

/// Pixels per point, on the sharpest display.
pub(super) fn density() -> f64 {
    displays()
        .filter_map(|display| display.display_mode())
        .map(|mode| mode.pixel_width() as f64 / mode.width().max(1) as f64)
        .fold(1.0, f64::max)
}

pub(super) fn in_pixels(area: CGRect) -> Rect {
    let density = density();
    let [x, y, width, height] = [area.origin.x, area.origin.y, area.size.width, area.size.height]
        .map(|length| (length * density).round() as i32);
    Rect { x, y, width, height }
}

pub(super) fn pixel_at(point: CGPoint) -> Point {
    let Rect { x, y, .. } = in_pixels(CGRect::new(&point, &CGSize::new(0.0, 0.0)));
    Point { x, y }
}

pub(super) fn in_points(area: Rect) -> CGRect {
    let density = density();
    let [x, y, width, height] =
        [area.x, area.y, area.width, area.height].map(|length| f64::from(length) / density);
    CGRect::new(&CGPoint::new(x, y), &CGSize::new(width, height))
}

impl Screen for Displays {
    fn bounds(&self) -> Result<Rect> {
        self.monitors()?
            .into_iter()
            .reduce(Rect::union)
            .ok_or_else(|| Error::Unavailable("no display is awake".into()))
    }

    fn monitors(&self) -> Result<Vec<Rect>> {
        Ok(displays().map(|display| in_pixels(display.bounds())).collect())
    }

    fn scale(&self) -> Result<f64> {
        Ok(density())
    }

    /// Core Graphics' own call is obsolete from macOS 15, and ScreenCaptureKit takes single pictures only from 14. The
    /// system's program works on all of them.
    fn capture(&self, area: Rect) -> Result<RgbImage> {
        super::permissions::check()?;
        let points = crate::points::Covering::of(area, density());
        let Rect { x, y, width, height } = points.area;
        let take = || -> std::result::Result<_, Box<dyn std::error::Error>> {
            let folder = tempfile::tempdir()?;
            let file = folder.path().join("screen.png");
            Command::new("/usr/sbin/screencapture")
                .args(["-x", "-t", "png", &format!("-R{x},{y},{width},{height}")])
                .arg(&file)
                .output()?;
            Ok(image::open(file)?.into_rgb8())
        };
        take().map(|picture| points.cut(picture)).map_err(|error| {
            Error::Failed(format!("macOS gave no picture of the screen ({error}); is it locked?"))
        })
    }
}
