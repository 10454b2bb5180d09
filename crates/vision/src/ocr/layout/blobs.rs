//! Finds the blobs of ink that may be letters or icons, and leaves out the borders around them.

use deskhand_geometry::Rect;
use image::RgbImage;

use super::edges::Edges;
use super::index::Index;
use super::mask::Mask;
use crate::areas::sides;
use crate::pixels::{area_of, colour, colours, contrast};
use crate::regions::{Corners, Region, Run, connect};

/// A horizontal edge of this length is part of a border or an underline.
const MIN_BORDER_WIDTH: i32 = 40;
/// A line of this length that meets a border is part of it. A letter's stem is shorter.
const MIN_BRANCH: i32 = 21;
/// The tallest letter or icon that is found without the detection network.
pub(super) const MAX_HEIGHT: i32 = 56;
/// The largest rounded corner of a box.
const MAX_RADIUS: i32 = 20;

/// The ink of a picture.
pub(super) struct Blobs {
    /// The bounds of each blob that is small enough for a letter or an icon.
    pub small: Vec<Rect>,
    /// The bounds of each larger one, such as a photo or a title's letter.
    pub large: Vec<Rect>,
}

pub(super) fn find(picture: &RgbImage, edges: &Edges) -> Blobs {
    let (ink, borders) = (edges.any(), borders(picture, edges));
    let rest = ink.with(&borders.any(), |ink, border| ink & !border);
    let mut regions = connect(&rest.runs(), Corners::Join);
    regions.retain(|region| !is_end_of_box(region, &borders) && !is_long_stroke(region));
    let index = Index::new(regions.iter().map(|region| region.bounds));
    let blobs = regions.iter().map(|region| region.bounds);
    let blobs = blobs.filter(|&blob| !is_small_button(picture, blob, &ink, &index));
    let without_trailing_edge = |edges: Rect| Rect {
        width: (edges.width - 1).max(1),
        height: (edges.height - 1).max(1),
        ..edges
    };
    let (small, large) =
        blobs.map(without_trailing_edge).partition(|blob| blob.height <= MAX_HEIGHT);
    Blobs { small, large }
}

/// Marks the long lines, and the shorter ones that branch off them or join two of them.
fn borders(picture: &RgbImage, edges: &Edges) -> Edges {
    let blank = Mask::new(picture.width() as i32, picture.height() as i32);
    let mut borders = Edges { horizontal: blank.clone(), vertical: blank };
    let (mut level, mut upright) = (edges.horizontal_lines(0), edges.vertical_lines());
    for line in dotted_lines(picture, edges) {
        if line.width > line.height {
            borders.horizontal.fill(line);
        } else {
            borders.vertical.fill(line);
        }
    }
    // A letter may stand close along a border, so only a line across one counts as meeting it.
    let branches_off = |line: &Rect, across: &Mask| {
        let ends = [(line.x, line.y), (line.right() - 1, line.bottom() - 1)];
        let meets =
            |&(x, y): &(i32, i32)| across.count(Rect { x, y, width: 1, height: 1 }.grow(2, 2)) > 0;
        ends.iter().all(meets)
            || (line.width.max(line.height) >= MIN_BRANCH && ends.iter().any(meets))
    };
    for _ in 0..2 {
        let Edges { horizontal, vertical } = &mut borders;
        let found = level
            .extract_if(.., |line| line.width >= MIN_BORDER_WIDTH || branches_off(line, vertical));
        found.for_each(|line| horizontal.fill(line));
        let found = upright
            .extract_if(.., |line| line.height > MAX_HEIGHT || branches_off(line, horizontal));
        found.for_each(|line| vertical.fill(line));
    }
    borders
}

/// Finds the sides of dotted frames, such as Windows draws around the focus. Each has the edges of its dots.
fn dotted_lines(picture: &RgbImage, edges: &Edges) -> Vec<Rect> {
    let dots = |at: &dyn Fn(i32) -> [u8; 3], most: i32| {
        (0..most)
            .take_while(|&step| {
                contrast(at(step), at(step + 2)) <= 8 && contrast(at(step), at(step + 1)) > 24
            })
            .count() as i32
    };
    let mut lines = Vec::new();
    for Run { y, start, end } in
        edges.vertical.runs().into_iter().filter(|run| run.length() >= MIN_BRANCH)
    {
        if dots(&|step| colour(picture, start + 2 + step, y), end - start) + 8 >= end - start {
            lines.push(Rect { x: start - 1, y, width: end - start + 2, height: 2 });
            let sides = [start - 1, start, end - 2, end - 1].map(|x| Rect {
                x,
                y,
                width: 2,
                height: dots(&|step| colour(picture, x, y + 2 + step), MAX_HEIGHT) + 5,
            });
            lines.extend(sides.into_iter().filter(|side| side.height >= 12));
        }
    }
    lines.into_iter().filter_map(|line| line.intersect(area_of(picture))).collect()
}

/// Whether `region` is a thin stroke from one border to another: a box's rounded corner, or its rounded end.
fn is_end_of_box(&Region { bounds, size }: &Region, borders: &Edges) -> bool {
    let Rect { x, y, width, height } = bounds;
    if size > (width + height) * 4
        || width
            > MAX_RADIUS.max(height * 2 / 3).max(if height <= 3 { MIN_BORDER_WIDTH } else { 0 })
    {
        return false;
    }
    let [top, bottom] = [y, y + height - 1]
        .map(|y| borders.horizontal.count(Rect { y, height: 1, ..bounds }.grow(1, 1)) > 0);
    let [left, right] = [x, x + width - 1]
        .map(|x| borders.vertical.count(Rect { x, width: 1, ..bounds }.grow(1, 1)) > 0);
    let is_corner =
        (top || bottom) && (left || right) && (size <= (width + height) * 5 / 2 || height <= 4);
    let is_speck = width.max(height) <= 2 && (left || right);
    (top && bottom) || (left && right && height * 3 <= width * 2) || is_corner || is_speck
}

/// Whether `region` is too tall for a letter, and too thin for anything but an outline.
fn is_long_stroke(&Region { bounds, size }: &Region) -> bool {
    bounds.height > MAX_HEIGHT && size * 2 <= (bounds.width + bounds.height) * 7
}

/// Whether `blob` is a small box around a label of another colour. A Chinese character's own box has its colour.
fn is_small_button(picture: &RgbImage, blob: Rect, ink: &Mask, index: &Index) -> bool {
    if blob.width.min(blob.height) < 18 || blob.height > MAX_HEIGHT {
        return false;
    }
    let inside = blob.grow(-3, -3);
    let is_side = |side: Rect| ink.count(side) * 2 >= side.width.max(side.height);
    if !sides(blob, 1).into_iter().all(is_side) {
        return false;
    }
    let Some(label) =
        index.areas_at(inside).filter(|&other| inside.encloses(other)).reduce(Rect::union)
    else {
        return false;
    };
    let (outside, face) =
        (colour(picture, blob.x - 1, blob.centre().y), colour(picture, label.x - 1, label.y - 1));
    let strongest = |area, background| {
        colours(picture, area)
            .max_by_key(|&colour| contrast(colour, background))
            .unwrap_or(background)
    };
    let outline = strongest(Rect { height: 2, ..blob }, outside);
    contrast(outline, strongest(label, face)) > 40
}
