//! Finds where two pictures differ.

use deskhand_geometry::Rect;
use image::{Rgb, RgbImage};

use crate::areas::points;
use crate::pixels::{area_of, contrast};
use crate::regions::regions;
use crate::{Error, Result};

/// The side of a grid cell, in pixels. Changes in adjacent cells merge into one area.
const CELL: usize = 16;
/// Remote desktops compress their picture, so the channels of a still picture vary by this much.
const NOISE: u8 = 3;

/// The areas that differ, apart from a caret that blinks.
pub fn changes(before: &RgbImage, after: &RgbImage) -> Vec<Rect> {
    if before.dimensions() != after.dimensions() {
        return vec![area_of(after)];
    }
    let (width, height) = (after.width() as usize, after.height() as usize);
    let columns = width.div_ceil(CELL);
    let mut cells = vec![None::<Rect>; columns * height.div_ceil(CELL)];
    let rows = |picture| RgbImage::as_raw(picture).as_chunks::<3>().0.chunks(width.max(1));
    for (y, (old, new)) in
        rows(before).zip(rows(after)).enumerate().filter(|(_, (old, new))| differ(old, new))
    {
        for x in (0..width).filter(|&x| contrast(old[x], new[x]) > NOISE) {
            let pixel = Rect { x: x as i32, y: y as i32, width: 1, height: 1 };
            let cell = &mut cells[y / CELL * columns + x / CELL];
            *cell = Some(cell.map_or(pixel, |so_far| so_far.union(pixel)));
        }
    }
    let changed_in = |grid: Rect| {
        let row = |y: i32| &cells[y as usize * columns..][grid.x as usize..grid.right() as usize];
        (grid.y..grid.bottom()).flat_map(row).flatten().copied().reduce(Rect::union)
    };
    let found = regions(&cells, columns, Option::is_some);
    found
        .iter()
        .filter_map(|region| changed_in(region.bounds))
        .filter(|&area| !is_caret(area))
        .collect()
}

/// Equivalent to `!=`, but vectorised on musl too, whose `memcmp` compares one byte at a time.
pub(crate) fn differ(old: &[[u8; 3]], new: &[[u8; 3]]) -> bool {
    let bytes = old.as_flattened().iter().zip(new.as_flattened());
    bytes.fold(0, |bits, (old, new)| bits | (old ^ new)) != 0
}

/// How a picture differs from a stored one.
pub struct Difference {
    /// The percentage of pixels that differ.
    pub percent: f64,
    /// The picture, faded, with the differing pixels in red.
    pub marked: RgbImage,
}

/// Compares `now` with the encoded picture `stored`. A caret does not count as a difference.
pub fn difference(stored: &[u8], now: &RgbImage) -> Result<Difference> {
    let stored = image::load_from_memory(stored).map_err(Error::of)?.into_rgb8();
    if stored.dimensions() != now.dimensions() {
        let ((width, height), (new_width, new_height)) = (stored.dimensions(), now.dimensions());
        return Err(Error(format!(
            "it is {width}x{height}, and what shows is {new_width}x{new_height}"
        )));
    }
    let mut marked = now.clone();
    marked.iter_mut().for_each(|part| *part = 170 + *part / 3);
    let mut count = 0;
    const RED: Rgb<u8> = Rgb([220, 0, 0]);
    for area in changes(&stored, now) {
        for at in points(area).map(|(x, y)| (x as u32, y as u32)) {
            if contrast(stored[at].0, now[at].0) > NOISE && marked[at] != RED {
                marked[at] = RED;
                count += 1;
            }
        }
    }
    let percent = f64::from(count) * 100.0 / f64::from(now.width()) / f64::from(now.height());
    Ok(Difference { percent, marked })
}

fn is_caret(area: Rect) -> bool {
    (8..=80).contains(&area.height) && area.width <= (area.height / 8).clamp(2, 4)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::blank;

    #[test]
    fn a_caret_is_no_change() {
        let before = RgbImage::new(200, 100);
        let mut after = before.clone();
        blank(&mut after, Rect { x: 15, y: 10, width: 2, height: 17 });
        assert_eq!(changes(&before, &after), []);
        let tick = Rect { x: 120, y: 60, width: 9, height: 9 };
        blank(&mut after, tick);
        assert_eq!(changes(&before, &after), [tick]);
    }
}
