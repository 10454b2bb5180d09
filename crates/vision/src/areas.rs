//! Operations on rectangles that need no picture.

use deskhand_geometry::Rect;

/// The columns and rows of the pixels in `area`, row by row.
pub(crate) fn points(area: Rect) -> impl Iterator<Item = (i32, i32)> {
    (area.y..area.bottom()).flat_map(move |y| (area.x..area.right()).map(move |x| (x, y)))
}

/// The strips of this `thickness` along the inside of `area`: at the top, the bottom, the left and the right.
pub(crate) fn sides(area: Rect, thickness: i32) -> [Rect; 4] {
    let (top, left) = (Rect { height: thickness, ..area }, Rect { width: thickness, ..area });
    [top, top.shift(0, area.height - thickness), left, left.shift(area.width - thickness, 0)]
}

/// The smallest rectangle around all of `areas`.
pub(crate) fn span(areas: impl IntoIterator<Item = Rect>) -> Rect {
    areas.into_iter().reduce(Rect::union).unwrap_or_default()
}

/// Sorts `things` in reading order: rows from the top, and each row from the left.
pub fn sort_for_reading<T>(things: &mut [T], place: impl Fn(&T) -> Rect) {
    things.sort_by_key(|thing| place(thing).centre().y);
    let mut rest = things;
    while let [first, ..] = rest {
        let bottom = place(first).bottom();
        let (row, after) = rest
            .split_at_mut(rest.partition_point(|thing| place(thing).centre().y < bottom).max(1));
        row.sort_by_key(|thing| place(thing).x);
        rest = after;
    }
}

/// Joins areas that overlap, until none does.
pub(crate) fn merge(areas: impl IntoIterator<Item = Rect>) -> Vec<Rect> {
    let mut merged: Vec<Rect> = Vec::new();
    for mut area in areas {
        while let Some(index) = merged.iter().position(|other| other.intersect(area).is_some()) {
            area = area.union(merged.swap_remove(index));
        }
        merged.push(area);
    }
    merged
}
