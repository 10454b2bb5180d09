//! Separates a line's ink from its background, and splits it into glyphs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use deskhand_geometry::Rect;
use image::{GrayImage, Luma, Rgb, RgbImage};

use super::clean;
use crate::areas::{points, sides, span};
use crate::ocr::layout::Line;
use crate::pixels::{area_of, colour, colours, contrast};
use crate::statistics::commonest;

/// Pixels this close to the background count as such. A button's face may be shaded by so much.
const MAX_SHADE: u8 = 14;
/// The least share of background, in percent, in a line that is drawn on a plain colour.
const MIN_BACKGROUND: usize = 28;

/// A run of columns that all have ink. Letters that touch are one glyph, and 川 is three.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Glyph {
    pub bounds: Rect,
    /// A hash of its pixels.
    pub shape: u64,
    /// The mean of its ink's colours, weighted towards the strongest.
    pub colour: [u8; 3],
    /// The greatest level in it.
    pub strength: u8,
}

/// The ink of one line.
pub(crate) struct Ink {
    area: Rect,
    /// How far each pixel of `area` is from the background.
    levels: GrayImage,
    pub background: [u8; 3],
    pub glyphs: Vec<Glyph>,
}

impl Ink {
    /// Measures `line`, or returns `None` if its background is not plain.
    pub(crate) fn of(picture: &RgbImage, line: &Line) -> Option<Self> {
        let area = line.bounds.grow(1, 1).intersect(area_of(picture))?;
        let background = background_of(picture, area)?;
        // A button's face is shaded from top to bottom.
        let of_row = |y| {
            let ends = [area.x, area.right() - 1].map(|x| colour(picture, x, y));
            ends.into_iter()
                .find(|&end| contrast(end, background) <= MAX_SHADE)
                .unwrap_or(background)
        };
        let rows: Vec<_> = (area.y..area.bottom()).map(of_row).collect();
        let mut levels = GrayImage::new(area.width as u32, area.height as u32);
        for blob in line.blobs.iter().filter_map(|blob| blob.intersect(area)) {
            for ((x, y), colour) in points(blob).zip(colours(picture, blob)) {
                let level = Luma([level(colour, rows[(y - area.y) as usize])]);
                levels.put_pixel((x - area.x) as u32, (y - area.y) as u32, level);
            }
        }
        // A few fixed steps, so that a glyph has the same outline in every line.
        let threshold = match levels.iter().max() {
            Some(150..) => 56,
            Some(75..) => 30,
            _ => 14,
        };
        clean::erase_clutter(&mut levels, threshold);
        let mut ink = Self { area, levels, background, glyphs: Vec::new() };
        ink.glyphs = ink.split(picture, threshold);
        Some(ink)
    }

    fn level_at(&self, x: i32, y: i32) -> u8 {
        let (x, y) = ((x - self.area.x) as u32, (y - self.area.y) as u32);
        self.levels.get_pixel_checked(x, y).map_or(0, |level| level[0])
    }

    fn split(&self, picture: &RgbImage, threshold: u8) -> Vec<Glyph> {
        let column = |x: i32| {
            let mut rows =
                (self.area.y..self.area.bottom()).filter(|&y| self.level_at(x, y) > threshold);
            let y = rows.next()?;
            Some(Rect { x, y, width: 1, height: rows.next_back().unwrap_or(y) - y + 1 })
        };
        let columns: Vec<_> = (self.area.x..self.area.right()).filter_map(column).collect();
        let runs = columns.chunk_by(|one, next| one.right() == next.x);
        runs.map(|run| self.glyph(picture, span(run.iter().copied()), threshold)).collect()
    }

    fn glyph(&self, picture: &RgbImage, bounds: Rect, threshold: u8) -> Glyph {
        let (mut shape, mut sums, mut weights) = (vec![bounds.width as u8], [0; 3], 1);
        for (x, y) in points(bounds) {
            let level = Some(self.level_at(x, y)).filter(|&level| level > threshold).unwrap_or(0);
            shape.push(level);
            let (weight, colour) = (u64::from(level).pow(2), colour(picture, x, y));
            sums =
                std::array::from_fn(|channel| sums[channel] + weight * u64::from(colour[channel]));
            weights += weight;
        }
        let strength = shape[1..].iter().copied().max().unwrap_or(0);
        // A neighbour's smoothing adds a little to a glyph's outer pixels.
        shape[1..].iter_mut().for_each(|level| *level = level.div_ceil(32));
        let mut hasher = DefaultHasher::new();
        shape.hash(&mut hasher);
        Glyph {
            bounds,
            shape: hasher.finish(),
            colour: sums.map(|sum| (sum / weights) as u8),
            strength,
        }
    }

    /// The bounds of some of the glyphs.
    pub(crate) fn bounds(&self, glyphs: Range<usize>) -> Rect {
        span(self.glyphs[glyphs].iter().map(|glyph| glyph.bounds))
    }

    /// The greatest level in some of the glyphs.
    pub(crate) fn strength(&self, glyphs: Range<usize>) -> u8 {
        self.glyphs[glyphs].iter().map(|glyph| glyph.strength).max().unwrap_or(0)
    }

    /// The empty columns before the glyph at `index`, which must not be the first.
    pub(crate) fn gap_before(&self, index: usize) -> i32 {
        self.glyphs[index].bounds.x - self.glyphs[index - 1].bounds.right()
    }

    /// The share of the glyph's box that is ink, in percent.
    pub(crate) fn density(&self, index: usize) -> i32 {
        let Glyph { bounds, strength, .. } = self.glyphs[index];
        let row = |y| {
            (bounds.x..bounds.right()).filter(|&x| self.level_at(x, y) > strength / 2).count()
                as i32
        };
        (bounds.y..bounds.bottom()).map(row).sum::<i32>() * 100 / (bounds.width * bounds.height)
    }

    /// Draws some of the glyphs black on white.
    pub(super) fn draw(&self, glyphs: Range<usize>) -> RgbImage {
        let strength = u32::from(self.strength(glyphs.clone()).max(1));
        let area = self.bounds(glyphs).grow(1, 1);
        RgbImage::from_fn(area.width as u32, area.height as u32, |x, y| {
            let level = u32::from(self.level_at(area.x + x as i32, area.y + y as i32));
            Rgb([255 - (level * 255 / strength).min(255) as u8; 3])
        })
    }
}

/// The colour around a line or, if there are several, its commonest one, as in a small filled button.
fn background_of(picture: &RgbImage, area: Rect) -> Option<[u8; 3]> {
    let is_plain = |background: &[u8; 3]| {
        let plain = colours(picture, area).filter(|&own| contrast(own, *background) <= MAX_SHADE);
        plain.count() * 100 >= (area.width * area.height) as usize * MIN_BACKGROUND
    };
    let mut around: Vec<_> =
        sides(area, 1).into_iter().flat_map(|side| colours(picture, side)).collect();
    let middle = around.len() / 2;
    let (_, &mut median, _) =
        around.select_nth_unstable_by_key(middle, |&colour| level(colour, [0; 3]));
    let alike = around.iter().filter(|&&own| contrast(own, median) <= MAX_SHADE).count();
    (alike * 3 >= around.len() * 2)
        .then_some(median)
        .or_else(|| Some(commonest(colours(picture, area))).filter(is_plain))
}

/// How far `colour` is from `background`. The mean of the channels evens out the fringes of subpixel smoothing.
fn level(colour: [u8; 3], background: [u8; 3]) -> u8 {
    let sum: u32 =
        colour.iter().zip(background).map(|(own, back)| u32::from(own.abs_diff(back))).sum();
    Some((sum / 3) as u8).filter(|&level| level > 6).unwrap_or(0)
}
