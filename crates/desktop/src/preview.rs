//! The small picture that shows people what a step acts on.

use deskhand_platform::{Point, Rect};
use deskhand_toolbox::Rules;
use deskhand_vision::{RgbImage, crop, draw, to_png};

use crate::picture::capture;
use crate::shared::Shared;
use crate::view::View;

/// The size of a preview at a display scale of 100%.
const SIZE: (f64, f64) = (360.0, 150.0);

/// The pixels of an app's windows at one moment.
pub(crate) struct Scene {
    area: Rect,
    pixels: RgbImage,
    scale: f64,
}

impl Scene {
    /// Captures the windows of `view`. A preview is never needed, so any failure gives none.
    pub(crate) fn capture(desktop: &Shared, view: &View, rules: &Rules) -> Option<Self> {
        let platform = &desktop.platform;
        let area = view.area()?.intersect(platform.screen.bounds().ok()?)?;
        Some(Self {
            area,
            pixels: capture(platform, area, rules).ok()?,
            scale: platform.screen.scale().ok()?,
        })
    }

    /// A PNG of what is around `target` in `window`, with a frame around `target`.
    pub(crate) fn preview(&self, target: Rect, window: Rect) -> Option<Vec<u8>> {
        let target = target.intersect(self.area)?;
        // A menu's item may lie beyond its window.
        let within = window.union(target).intersect(self.area)?;
        let width = ((SIZE.0 * self.scale) as i32).min(within.width);
        let height = ((SIZE.1 * self.scale) as i32).min(within.height);
        // A field's label is on its left, and its text starts there, so a wide one is cut on the right.
        let x = (target.centre().x - width / 2).min(target.x - width / 4);
        let y = (target.centre().y - height / 2).min(target.y - height / 4);
        let part = Rect {
            x: x.clamp(within.x, within.right() - width),
            y: y.clamp(within.y, within.bottom() - height),
            width,
            height,
        };
        let mut pixels = crop(&self.pixels, part.shift(-self.area.x, -self.area.y));
        draw::frame(&mut pixels, target.shift(-part.x, -part.y));
        to_png(&pixels).ok()
    }
}

/// The area that stands for a click on no element.
pub(crate) fn around(point: Point) -> Rect {
    Rect::from(point).grow(12, 12)
}
