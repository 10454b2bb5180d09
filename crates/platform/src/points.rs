//! Pictures on macOS, which takes them of whole points, in the pixels of whichever display is there. This part needs no
//! Mac, so it is also tested on Linux.

use image::RgbImage;
use image::imageops::{self, FilterType};

use crate::Rect;

/// The whole points that cover an area of pixels.
pub(crate) struct Covering {
    /// Their area, in points.
    pub area: Rect,
    pixels: Rect,
    density: f64,
}

impl Covering {
    /// `density` is the number of pixels to a point.
    pub(crate) fn of(pixels: Rect, density: f64) -> Self {
        let [x, y] = [pixels.x, pixels.y].map(|at| (f64::from(at) / density).floor() as i32);
        let [right, bottom] =
            [pixels.right(), pixels.bottom()].map(|at| (f64::from(at) / density).ceil() as i32);
        Self { area: Rect { x, y, width: right - x, height: bottom - y }, pixels, density }
    }

    /// The wanted pixels, out of a `picture` of the points at any density.
    pub(crate) fn cut(&self, mut picture: RgbImage) -> RgbImage {
        let Self { area, pixels, density } = *self;
        let scaled = |points: i32| (f64::from(points) * density).round() as i32;
        let [left, top] =
            [pixels.x - scaled(area.x), pixels.y - scaled(area.y)].map(i32::unsigned_abs);
        let [width, height] = [area.width, area.height].map(|it| scaled(it).unsigned_abs());
        if picture.dimensions() != (width, height) {
            picture = imageops::resize(&picture, width, height, FilterType::Triangle);
        }
        let [width, height] = [pixels.width, pixels.height].map(i32::unsigned_abs);
        imageops::crop_imm(&picture, left, top, width, height).to_image()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_has_the_wanted_pixels_on_a_sharp_display_and_their_number_on_any() {
        let points = Covering::of(Rect { x: -3, y: 1, width: 4, height: 2 }, 2.0);
        assert_eq!(points.area, Rect { x: -2, y: 0, width: 3, height: 2 });
        let sharp = points.cut(RgbImage::from_fn(6, 4, |x, y| [x as u8, y as u8, 0].into()));
        assert_eq!((sharp.dimensions(), sharp[(0, 0)].0), ((4, 2), [1, 1, 0]));
        assert_eq!(points.cut(RgbImage::new(3, 2)).dimensions(), (4, 2));
    }
}
