//! Where two pictures differ.

use deskhand_geometry::Rect;
use image::RgbImage;

use crate::pixels::{area_of, contrast, regions};

/// Changes this close together are one.
const CELL: usize = 16;
/// Remote desktops compress their picture, so a still one wavers by this much.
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
        rows(before).zip(rows(after)).enumerate().filter(|(_, (old, new))| old != new)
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
