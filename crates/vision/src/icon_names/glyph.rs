//! Reduces an icon to a glyph: a small square of how far each pixel is from the background, from 0 to 1.
//!
//! `packaging/icon_names/glyphs.py` makes the glyphs for training in the same way.

use deskhand_geometry::Rect;
use image::RgbImage;

use crate::pixels::{area_of, colour};
use crate::statistics::median;

/// The side of a glyph.
pub(super) const SIDE: usize = 24;
/// The length to which the longer side of the ink is scaled.
const INK_SIDE: f32 = 20.0;
/// The lengths that the longer side of an icon's ink may have.
const INK_LENGTHS: std::ops::RangeInclusive<i32> = 7..=72;
/// The share of the strongest contrast from which a pixel is ink.
const INK_SHARE: f32 = 0.15;
/// An area whose strongest contrast is below this is empty.
const MIN_CONTRAST: f32 = 20.0;
/// Neighbouring pixels of a background differ by less than this.
const MAX_SHADING: f32 = 6.0;
/// How far inside a button's area its border may end.
const MAX_BORDER: i32 = 5;
/// A smaller frame is a part of an icon rather than a button's border.
const MIN_FACE: i32 = 17;
/// A larger area is not a button with an icon.
const MAX_BUTTON: i32 = 200;

/// Returns the glyph of the icon in `area`, row by row, or `None` if the area holds nothing of an icon's size.
pub(super) fn extract(picture: &RgbImage, area: Rect) -> Option<Vec<f32>> {
    let area = area.intersect(area_of(picture))?;
    if area.width.max(area.height) > MAX_BUTTON {
        return None;
    }
    let contrasts = Contrasts::measure(picture, area);
    let ink = contrasts.ink()?;
    INK_LENGTHS.contains(&ink.width.max(ink.height)).then(|| contrasts.scale(ink))
}

/// How far each pixel of a button's face is from its background.
struct Contrasts {
    width: i32,
    values: Vec<f32>,
    strongest: f32,
}

impl Contrasts {
    fn measure(picture: &RgbImage, area: Rect) -> Self {
        // The innermost plain outline lies between the border and the icon, and follows the button's shading.
        let margin = (0..=MAX_BORDER)
            .rev()
            .map(|inset| area.grow(-inset, -inset))
            .find(|&face| face.width.min(face.height) >= MIN_FACE && is_plain(picture, face));
        let around = median_of_outline(picture, area.grow(1, 1));
        let face = margin.unwrap_or(area);
        let row = |y| {
            let background = margin.map_or(around, |margin| colour(picture, margin.x, y));
            (face.x..face.right()).map(move |x| distance(colour(picture, x, y), background))
        };
        let values: Vec<_> = (face.y..face.bottom()).flat_map(row).collect();
        Self { width: face.width, strongest: values.iter().copied().fold(0.0, f32::max), values }
    }

    /// Returns the box of the ink, relative to the face.
    fn ink(&self) -> Option<Rect> {
        if self.strongest < MIN_CONTRAST {
            return None;
        }
        (0..)
            .zip(&self.values)
            .filter(|&(_, &value)| value > self.strongest * INK_SHARE)
            .map(|(at, _)| Rect { x: at % self.width, y: at / self.width, width: 1, height: 1 })
            .reduce(Rect::union)
    }

    /// Scales `ink` into the middle of a glyph, averaging the pixels that each place covers.
    fn scale(&self, ink: Rect) -> Vec<f32> {
        let step = ink.width.max(ink.height) as f32 / INK_SIDE;
        let cover = step.max(1.0);
        // The pixels of one axis that make up a place in the glyph, each with its weight.
        let taps = |place: usize, start: i32, length: i32| {
            let centre = (place as f32 + 0.5 - SIDE as f32 / 2.0) * step + length as f32 / 2.0;
            let overlap = |at: i32| (cover + 1.0) / 2.0 - (at as f32 + 0.5 - centre).abs();
            let all = (0..length).map(|at| (start + at, overlap(at).min(1.0) / cover));
            all.filter(|&(_, weight)| weight > 0.0).collect::<Vec<_>>()
        };
        let columns: Vec<_> = (0..SIDE).map(|x| taps(x, ink.x, ink.width)).collect();
        let mut glyph = vec![0.0; SIDE * SIDE];
        for (place, row) in glyph.chunks_exact_mut(SIDE).enumerate() {
            for (y, vertical) in taps(place, ink.y, ink.height) {
                let source = &self.values[(y * self.width) as usize..];
                for (value, column) in row.iter_mut().zip(&columns) {
                    let terms = column.iter().map(|&(x, weight)| source[x as usize] * weight);
                    *value += vertical * terms.sum::<f32>();
                }
            }
        }
        let strongest = glyph.iter().copied().fold(f32::EPSILON, f32::max);
        glyph.iter().map(|value| value / strongest).collect()
    }
}

/// Whether the outermost pixels of `area` are of one colour, which may change gradually from the top to the bottom.
fn is_plain(picture: &RgbImage, area: Rect) -> bool {
    outline(area).all(|(x, y)| {
        let nearby = colour(picture, area.x, area.y.max(y - 1));
        distance(colour(picture, x, y), nearby) < MAX_SHADING
    })
}

fn median_of_outline(picture: &RgbImage, area: Rect) -> [u8; 3] {
    median(outline(area).map(|(x, y)| colour(picture, x, y))).unwrap_or_default()
}

/// The outermost points of `area`.
fn outline(area: Rect) -> impl Iterator<Item = (i32, i32)> {
    let level = (area.x..area.right()).flat_map(move |x| [(x, area.y), (x, area.bottom() - 1)]);
    level.chain((area.y..area.bottom()).flat_map(move |y| [(area.x, y), (area.right() - 1, y)]))
}

/// The root mean square of the differences in the three channels.
fn distance(a: [u8; 3], b: [u8; 3]) -> f32 {
    let squares = a.iter().zip(b).map(|(a, b)| f32::from(a.abs_diff(b)).powi(2));
    (squares.sum::<f32>() / 3.0).sqrt()
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    const INK: Rect = Rect { x: 20, y: 22, width: 14, height: 12 };
    const BUTTON: Rect = Rect { x: 10, y: 12, width: 34, height: 32 };

    /// Draws the outline of `INK` on a background that has a level for each row.
    fn draw(ink: [u8; 3], background: impl Fn(u32) -> u8) -> RgbImage {
        let mut picture = RgbImage::from_fn(60, 60, |_, y| Rgb([background(y); 3]));
        frame(&mut picture, INK, ink);
        picture
    }

    fn frame(picture: &mut RgbImage, area: Rect, colour: [u8; 3]) {
        outline(area).for_each(|(x, y)| picture[(x as u32, y as u32)].0 = colour);
    }

    #[test]
    fn colours_margins_and_borders_leave_the_glyph_alike() {
        let plain = extract(&draw([0; 3], |_| 255), INK).unwrap();
        let middle = &plain[SIDE / 2 * SIDE..][..SIDE];
        assert!(middle[2] > 0.5 && middle[SIDE - 3] > 0.5 && middle[SIDE / 2] == 0.0);

        let mut bordered = draw([0; 3], |y| 250 - y as u8);
        frame(&mut bordered, BUTTON, [90; 3]);
        frame(&mut bordered, BUTTON.grow(-1, -1), [0, 90, 200]);
        for (case, picture, area) in [
            ("dark", draw([230; 3], |_| 40), INK),
            ("coloured", draw([200, 30, 30], |_| 240), INK.grow(1, 2)),
            ("disabled", draw([200; 3], |_| 240), BUTTON),
            ("bordered", bordered, BUTTON.grow(1, 1)),
        ] {
            let glyph = extract(&picture, area).unwrap();
            assert!(glyph.iter().zip(&plain).all(|(a, b)| (a - b).abs() < 0.1), "{case}");
        }
    }

    #[test]
    fn an_area_without_an_icon_has_no_glyph() {
        let picture = draw([0; 3], |_| 255);
        let speck = Rect { width: 3, height: 3, ..INK };
        for area in [INK.grow(-2, -2), INK.shift(100, 0), INK.shift(-25, -25), speck] {
            assert_eq!(extract(&picture, area), None, "{area}");
        }
        assert_eq!(extract(&RgbImage::new(0, 0), INK), None);
    }
}
