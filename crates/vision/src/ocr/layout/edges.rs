//! Finds where a picture's colour changes, and the straight lines and plain areas that those changes form.
//!
//! An edge belongs to the pixel after the change, so the edges of a shape reach one pixel further right and down than
//! the shape does.

use deskhand_geometry::Rect;
use image::RgbImage;

use super::mask::{Mask, WORD};
use crate::areas::span;
use crate::compare::differ;
use crate::pixels::{area_of, contrast};
use crate::regions::{Corners, Region, Run, connect};

/// The contrasts between neighbouring pixels above which there is an edge.
#[derive(Clone, Copy)]
struct Thresholds {
    /// That of ink on its background.
    ink: u8,
    /// That of any line. A plain or shaded area stays below it.
    faint: u8,
}

/// Disabled text has more than twice this contrast.
const CRISP: Thresholds = Thresholds { ink: 16, faint: 4 };
/// A remote desktop compresses its picture, which leaves ripples around all ink.
const COMPRESSED: Thresholds = Thresholds { ink: 44, faint: 14 };
/// The rows of a tile in which ripples are looked for. It is one word of a mask wide.
const TILE_ROWS: i32 = 16;
/// A line is interrupted for this many pixels where another crosses it.
const MAX_CROSSING: i32 = 3;
/// The shortest line with such gaps. The strokes of a few Chinese characters may line up too.
const MIN_CROSSED_LINE: i32 = 100;
/// The shortest stretch of a line between two crossings.
const MIN_STRETCH: i32 = 12;

/// The pixels that differ from a neighbour by more than some contrast.
pub(crate) struct Edges {
    /// Those that differ from the pixel above.
    pub horizontal: Mask,
    /// Those that differ from the pixel to the left.
    pub vertical: Mask,
}

impl Edges {
    /// Returns the edges of ink, and all edges, however faint.
    pub(super) fn of(picture: &RgbImage) -> [Self; 2] {
        match Self::above(picture, CRISP) {
            [ink, all] if has_ripples(&ink.vertical, &all.vertical, picture.height() as i32) => {
                Self::above(picture, COMPRESSED)
            }
            edges => edges,
        }
    }

    fn above(picture: &RgbImage, thresholds: Thresholds) -> [Self; 2] {
        let Rect { width, height, .. } = area_of(picture);
        let blank = || Mask::new(width, height);
        let [mut ink, mut all] = [(); 2].map(|()| Self { horizontal: blank(), vertical: blank() });
        let rows: Vec<_> = picture.as_raw().as_chunks::<3>().0.chunks(width as usize).collect();
        for (y, row) in (0..).zip(&rows) {
            let above = rows[(y - 1).max(0) as usize];
            let beside = [&row[..1], &row[..row.len() - 1]].concat();
            compare(row, above, thresholds, ink.horizontal.row_mut(y), all.horizontal.row_mut(y));
            compare(row, &beside, thresholds, ink.vertical.row_mut(y), all.vertical.row_mut(y));
        }
        [ink, all]
    }

    /// The pixels that have either kind of edge.
    pub(super) fn any(&self) -> Mask {
        self.horizontal.with(&self.vertical, |one, other| one | other)
    }

    /// The horizontal lines that are at least `length` long.
    pub(crate) fn horizontal_lines(&self, length: i32) -> Vec<Rect> {
        let runs = stretches(&self.horizontal);
        let chains =
            runs.chunk_by(|run, next| next.y == run.y && next.start - run.end <= MAX_CROSSING);
        let lines = chains.flat_map(|chain| match span(chain.iter().map(|run| run.bounds())) {
            whole if whole.width >= MIN_CROSSED_LINE => vec![whole],
            _ => chain.iter().map(|run| run.bounds()).collect(),
        });
        lines.filter(|line| line.width >= length).collect()
    }

    /// The vertical lines, each up to the next crossing.
    pub(super) fn vertical_lines(&self) -> Vec<Rect> {
        let upright = |run: Run| Rect { x: run.y, y: run.start, width: 1, height: run.length() };
        stretches(&self.vertical.transposed()).into_iter().map(upright).collect()
    }

    /// Whether a vertical line at `x` runs through all the rows of `band`.
    pub(crate) fn has_vertical(&self, x: i32, band: Rect) -> bool {
        (band.y..band.bottom()).all(|y| self.vertical.get(x, y))
    }

    /// The areas with no edge, such as the inside of a box.
    pub(super) fn plain_areas(&self) -> Vec<Region> {
        let plain = self.horizontal.with(&self.vertical, |one, other| !(one | other));
        connect(&plain.runs(), Corners::Separate)
    }
}

fn compare(
    row: &[[u8; 3]],
    other: &[[u8; 3]],
    thresholds: Thresholds,
    ink: &mut [u64],
    all: &mut [u64],
) {
    let pairs = row.chunks(WORD).zip(other.chunks(WORD)).zip(ink.iter_mut().zip(all));
    for ((own, other), (ink, all)) in pairs.filter(|((own, other), _)| differ(own, other)) {
        for (bit, (&own, &other)) in own.iter().zip(other).enumerate() {
            let contrast = contrast(own, other);
            *ink |= u64::from(contrast > thresholds.ink) << bit;
            *all |= u64::from(contrast > thresholds.faint) << bit;
        }
    }
}

/// Whether most tiles with ink have nearly as many faint edges beside it. Smoothed letters alone have far fewer.
fn has_ripples(ink: &Mask, all: &Mask, height: i32) -> bool {
    let (mut inked, mut rippled) = (0, 0);
    for top in (0..height).step_by(TILE_ROWS as usize) {
        for word in 0..ink.row(top).len() {
            let count = |mask: &Mask| {
                (top..height.min(top + TILE_ROWS))
                    .map(|y| mask.row(y)[word].count_ones())
                    .sum::<u32>()
            };
            let strong = count(ink);
            if strong >= 60 {
                inked += 1;
                rippled += u32::from((count(all) - strong) * 5 >= strong * 2);
            }
        }
    }
    rippled * 10 > inked * 6
}

fn stretches(mask: &Mask) -> Vec<Run> {
    let mut runs = mask.runs();
    runs.retain(|run| run.length() >= MIN_STRETCH);
    runs
}
