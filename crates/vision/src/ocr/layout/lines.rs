//! Groups blobs into lines of text. An icon that stands alone is a line too.

use deskhand_geometry::Rect;
use image::RgbImage;

use super::edges::Edges;
use super::index::Index;
use crate::pixels::colours;
use crate::regions::Sets;

/// The widest space between words, in pixels at 100% scale.
const WIDEST_SPACE: i32 = 8;
/// The lowest line of text that is split off from another.
const MIN_LINE_HEIGHT: i32 = 9;
/// Each round joins what the last one has made tall enough to take in its neighbours.
const MAX_ROUNDS: usize = 4;

/// Blobs that are read together.
pub(crate) struct Line {
    pub bounds: Rect,
    pub blobs: Vec<Rect>,
    /// The range of brightness in its strongest blob.
    strength: u32,
}

/// Groups `blobs`, whose edges are `ink`. `faint` has the borders that keep two labels apart, however close they are.
pub(super) fn find(picture: &RgbImage, blobs: Vec<Rect>, ink: &Edges, faint: &Edges) -> Vec<Line> {
    let (mut lines, mut unchecked) = (Vec::new(), group(picture, blobs, faint));
    while let Some(line) = unchecked.pop() {
        let Some(y) = row_between_lines(line.bounds, ink) else {
            lines.push(line);
            continue;
        };
        let above = Rect { height: y - line.bounds.y, ..line.bounds };
        let below = Rect { y: y + 1, height: line.bounds.bottom() - y - 1, ..line.bounds };
        for half in [above, below] {
            unchecked.extend(group(
                picture,
                line.blobs.iter().filter_map(|blob| blob.intersect(half)).collect(),
                faint,
            ));
        }
    }
    lines
}

/// A nearly empty row that parts `area` into two lines. Where lines are set close, a letter of one touches the next.
fn row_between_lines(area: Rect, ink: &Edges) -> Option<i32> {
    if area.height <= MIN_LINE_HEIGHT * 2 || area.width < area.height {
        return None;
    }
    let counts: Vec<_> = (area.y..area.bottom())
        .map(|y| ink.vertical.count(Rect { y, height: 1, ..area }))
        .collect();
    let rows = MIN_LINE_HEIGHT as usize..counts.len() - MIN_LINE_HEIGHT as usize;
    let emptiest = rows.min_by_key(|&row| counts[row])?;
    let (above, below) = counts.split_at(emptiest);
    let least_peak = above.iter().max().min(below.iter().max())?;
    let are_lines =
        counts[emptiest] * 8 <= *least_peak && *least_peak >= 16 && area.width >= area.height * 2;
    // A terminal's cursor is a block, which has the same few edges in each row.
    let is_cursor = |rows: &[i32]| {
        rows.iter().filter(|count| (1..=4).contains(*count)).count() + 2 >= rows.len()
    };
    let has_cursor = counts[emptiest] == 0 && (is_cursor(above) || is_cursor(below));
    (are_lines || has_cursor).then_some(area.y + emptiest as i32)
}

fn group(picture: &RgbImage, blobs: Vec<Rect>, faint: &Edges) -> Vec<Line> {
    let line =
        |blob: Rect| Line { bounds: blob, blobs: vec![blob], strength: strength(picture, blob) };
    let lines: Vec<_> = blobs.into_iter().map(line).collect();
    let is_open = |left: Rect, right: Rect| {
        let (top, bottom) = (left.y.max(right.y), left.bottom().min(right.bottom()));
        let band = Rect { y: top - 1, height: (bottom - top).max(6) + 2, ..left };
        // A caret within a word is no border.
        right.x - left.right() < 5
            || !(left.right() + 1..right.x).any(|x| faint.has_vertical(x, band))
    };
    // Words come first, since a single letter tells little of its line's height.
    let in_word = |left: &Line, right: &Line| {
        let is_close = right.bounds.x - left.bounds.right() < 2;
        is_one_word(left.bounds, right.bounds)
            && (is_close || is_one_ink(left, right))
            && is_open(left.bounds, right.bounds)
    };
    let in_line = |left: &Line, right: &Line| {
        is_one_line(left, right) && is_one_ink(left, right) && is_open(left.bounds, right.bounds)
    };
    join_all(join_all(lines, in_word), in_line)
}

fn join_all(mut lines: Vec<Line>, belong_together: impl Fn(&Line, &Line) -> bool) -> Vec<Line> {
    for _ in 0..MAX_ROUNDS {
        let count = lines.len();
        lines = join(lines, &belong_together);
        if lines.len() == count {
            break;
        }
    }
    lines
}

fn join(lines: Vec<Line>, belong_together: impl Fn(&Line, &Line) -> bool) -> Vec<Line> {
    let index = Index::new(lines.iter().map(|line| line.bounds));
    let mut sets = Sets::new(lines.len());
    for (at, line) in lines.iter().enumerate() {
        let reach = line.bounds.grow(line.bounds.height.max(WIDEST_SPACE) + 1, 7);
        for other in index.overlapping(reach).into_iter().filter(|&other| other != at) {
            let mut pair = [line, &lines[other]];
            pair.sort_by_key(|line| line.bounds.x);
            if sets.first(at) != sets.first(other) && belong_together(pair[0], pair[1]) {
                sets.join(at, other);
            }
        }
    }
    sets.fold(lines, |line, part| {
        line.bounds = line.bounds.union(part.bounds);
        line.blobs.extend(part.blobs);
        line.strength = line.strength.max(part.strength);
    })
}

fn strength(picture: &RgbImage, blob: Rect) -> u32 {
    let levels =
        colours(picture, blob.grow(1, 1)).map(|colour| colour.map(u32::from).iter().sum::<u32>());
    let (least, most) =
        levels.fold((u32::MAX, 0), |(least, most), level| (least.min(level), most.max(level)));
    most.saturating_sub(least)
}

/// Whether neither is far fainter than the other, as an empty checkbox is than its label. Smoothing may leave
/// punctuation that faint.
fn is_one_ink(one: &Line, other: &Line) -> bool {
    let (faint, strong) = if one.strength < other.strength { (one, other) } else { (other, one) };
    faint.strength * 5 >= strong.strength * 2 || faint.bounds.height < 7
}

/// How many rows both have. It is negative for a gap.
fn shared_rows(one: Rect, other: Rect) -> i32 {
    one.bottom().min(other.bottom()) - one.y.max(other.y)
}

fn by_height(one: Rect, other: Rect) -> (Rect, Rect) {
    if one.height < other.height { (one, other) } else { (other, one) }
}

/// Whether `area` could be a separator, or a caret.
fn is_bar(area: Rect) -> bool {
    area.width <= 4 && area.height >= area.width * 6
}

/// Whether `high` is a bar that reaches both above and below `low`, as no letter does.
fn is_separator(low: Rect, high: Rect) -> bool {
    is_bar(high) && high.y < low.y && high.bottom() > low.bottom() && high.height >= low.height + 5
}

fn is_one_word(left: Rect, right: Rect) -> bool {
    let (gap, (low, high)) = (right.x - left.right(), by_height(left, right));
    let rows = shared_rows(left, right);
    let are_dots = high.height <= 5 && left.width.max(right.width) <= 5;
    if are_dots && (rows > 0 || gap < 0) {
        return gap.max(-rows) <= high.height + 1;
    }
    if rows * 2 < low.height {
        return is_stacked(left, right);
    }
    let is_word = low.width > high.height * 3 / 2;
    let is_similar = low.height * 2 >= high.height;
    gap <= (high.height / 4).clamp(2, 6) && (is_similar || !is_word) && !is_separator(low, high)
}

/// Whether one is above the other within a character or an icon, as the dot of an i or the strokes of 三 are.
fn is_stacked(left: Rect, right: Rect) -> bool {
    let (gap, whole, (low, high)) =
        (-shared_rows(left, right), left.union(right), by_height(left, right));
    let columns = left.right().min(right.right()) - right.x;
    let is_dot =
        low.width <= 5 && low.height <= 5 && (low.y < high.y || high.width <= 5) && gap <= 3;
    let are_strokes = high.height <= 4 && low.width >= 6 && gap * 2 <= whole.width;
    let is_square = whole.height * 10 <= whole.width * 13 && whole.width * 10 <= whole.height * 15;
    columns * 2 >= left.width.min(right.width)
        && (is_dot
            || (are_strokes && whole.width <= 32)
            || (is_square && gap <= 2 && whole.width <= 26))
}

fn is_one_line(left_line: &Line, right_line: &Line) -> bool {
    let (left, right) = (left_line.bounds, right_line.bounds);
    let (gap, (low, high)) = (right.x - left.right(), by_height(left, right));
    let rows = shared_rows(left, right);
    // A Chinese comma stands at the left of a cell as wide as any other character's.
    let last = left_line.blobs.iter().max_by_key(|blob| blob.right()).unwrap_or(&left);
    let ends_with_stop = last.height * 5 < high.height * 2 && last.width * 5 < high.height * 2;
    // An icon tells nothing of the spaces in the text beside it.
    let is_icon = high.width * 2 <= high.height * 3 && low.width > low.height;
    let text = if is_icon { low } else { high };
    let widest = if ends_with_stop { high.height } else { text.height * 7 / 10 };
    if low.height * 2 < high.height || low.height <= 4 {
        // Punctuation may lie a little above or below its line.
        let band = high.grow(0, (high.height / 4).min(4));
        let is_short = low.width <= high.height * 3 / 2 || gap < 0;
        let is_inside = shared_rows(band, low) * 3 >= low.height * 2;
        return is_inside
            && is_short
            && high.height > 4
            && !is_bar(high)
            && gap <= high.height * 6 / 10;
    }
    rows * 10 >= low.height * 6 && gap <= widest.max(WIDEST_SPACE) && !is_separator(low, high)
}
