//! Erases the lines that would be misread as part of a text.

use std::ops::Range;

use deskhand_geometry::Rect;
use image::{GrayImage, Luma};

/// Erases carets and the underlines of access keys from `levels`, which has a margin of one pixel.
pub(super) fn erase_clutter(levels: &mut GrayImage, threshold: u8) {
    let whole = Rect { x: 0, y: 0, width: levels.width() as i32, height: levels.height() as i32 };
    let is_drawn = |x: i32, y: i32| {
        levels.get_pixel_checked(x as u32, y as u32).is_some_and(|level| level[0] > threshold)
    };
    let text = whole.grow(-1, -1);
    let clutter = [underlines(&is_drawn, text), carets(&is_drawn, text)].concat();
    for area in clutter.into_iter().filter_map(|area| area.intersect(whole)) {
        for y in area.y..area.bottom() {
            (area.x..area.right()).for_each(|x| levels.put_pixel(x as u32, y as u32, Luma([0])));
        }
    }
}

fn runs(along: Range<i32>, is_drawn: impl Fn(i32) -> bool) -> Vec<Range<i32>> {
    let drawn: Vec<_> = along.filter(|&at| is_drawn(at)).collect();
    drawn.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len() as i32).collect()
}

/// Finds the underlines of access keys. One would turn the F of "File" into an E.
fn underlines(is_drawn: &impl Fn(i32, i32) -> bool, text: Rect) -> Vec<Rect> {
    let thickness = (text.height / 12).max(1) + 1;
    let mut found = Vec::new();
    for y in text.y + text.height * 3 / 4..text.bottom() {
        for run in runs(text.x..text.right(), |x| is_drawn(x, y)) {
            let length = run.end - run.start;
            let is_clear = |y| !run.clone().any(|x| is_drawn(x, y));
            // An underscore has no letter above it, and a Chinese character's last stroke is wider.
            let is_underline = (3..text.height * 9 / 10).contains(&length)
                && is_clear(y - 1)
                // The underline of an I is short, but flatter than the dot of a "!".
                && is_clear(y + if length < text.height * 2 / 5 { length / 3 } else { thickness })
                && !(y - thickness - 1..y).all(is_clear);
            found.extend(is_underline.then_some(Rect {
                x: run.start,
                y,
                width: length,
                height: thickness,
            }));
        }
    }
    found
}

/// Finds carets, which are bars that reach both above and below the letters.
fn carets(is_drawn: &impl Fn(i32, i32) -> bool, text: Rect) -> Vec<Rect> {
    let rows = text.y..text.bottom();
    let is_bar = |x: &i32| rows.clone().all(|y| is_drawn(*x, y));
    let (bars, others): (Vec<_>, Vec<_>) = (text.x..text.right()).partition(is_bar);
    if bars.is_empty() || bars.len() > 3 {
        return Vec::new();
    }
    let inked: Vec<_> = rows.clone().filter(|&y| others.iter().any(|&x| is_drawn(x, y))).collect();
    let is_taller = matches!(inked[..], [top, .., bottom] if top > text.y
        && bottom + 1 < text.bottom()
        && text.height >= bottom - top + 4);
    // The stem of 中 or 4 has ink on both sides. A caret touches at most the letter before it.
    let is_clear = |x| !rows.clone().any(|y| is_drawn(x, y));
    let (first, last) = (bars[0], bars[bars.len() - 1]);
    let stands_free = is_clear(last + 1) && (is_clear(first - 1) || text.width > text.height);
    let bars = bars.into_iter().filter(|_| is_taller && stands_free);
    bars.map(|x| Rect { x, width: 1, ..text }).collect()
}
