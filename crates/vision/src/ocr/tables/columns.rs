//! Finds a table's columns, by the lines between its headings or else by the gutters between its texts.

use std::ops::Range;

use deskhand_geometry::Rect;

use super::Source;
use crate::areas::span;
use crate::ocr::page::Label;

/// How far below the headings texts are searched for gutters, in the headings' heights.
const DEPTH: i32 = 16;
const MIN_COLUMN_WIDTH: i32 = 8;

pub(super) struct Columns {
    pub ranges: Vec<Range<i32>>,
    /// Whether lines separate them.
    pub are_drawn: bool,
}

pub(super) fn find(source: &Source<'_>, rule: Rect, headings: &[&Label]) -> Columns {
    let band = span(headings.iter().map(|label| label.bounds));
    let is_free = |x: i32| {
        let place = Rect { x, width: 1, ..band }.grow(2, 0);
        source.labels.overlapping(place).is_empty() && source.icons.overlapping(place).is_empty()
    };
    // The corner above a column of row numbers may have no line, though the rows below it do.
    let is_in_grid = |x| {
        let line = Rect { x, y: rule.y + 2, width: 1, height: band.height * 6 };
        source.edges.vertical.count(line) * 100 >= line.height * 92
    };
    let is_separator =
        |&x: &i32| (source.edges.has_vertical(x, band) || is_in_grid(x)) && is_free(x);
    let separators = (rule.x..rule.right()).filter(is_separator);
    let mut cuts: Vec<_> = separators.collect();
    let gaps: Vec<_> =
        headings.array_windows().map(|[one, next]| one.bounds.right()..next.bounds.x).collect();
    let separated = gaps.iter().filter(|gap| cuts.iter().any(|cut| gap.contains(cut))).count();
    let are_drawn = separated * 2 > gaps.len();
    if !are_drawn {
        let below = source.labels_in(Rect { height: band.height * DEPTH, ..rule });
        cuts = gaps.into_iter().map(|gap| gutter(gap, &below)).collect();
    }
    let mut ends: Vec<_> = [rule.x].into_iter().chain(cuts).chain([rule.right()]).collect();
    ends.dedup_by(|next, last| *next - *last < MIN_COLUMN_WIDTH);
    Columns { ranges: ends.array_windows().map(|&[start, end]| start..end).collect(), are_drawn }
}

/// The place in `gap` that the fewest of `texts` cross. A short text leaves room for longer ones further down, and
/// most texts start at the left, so it is near the right end of the widest such stretch.
fn gutter(gap: Range<i32>, texts: &[&Label]) -> i32 {
    let crossings = |x: i32| {
        texts.iter().filter(|text| (text.bounds.x..text.bounds.right()).contains(&x)).count()
    };
    let counts: Vec<_> = gap.clone().map(|x| (x, crossings(x))).collect();
    let stretches = counts.chunk_by(|one, next| one.1 == next.1);
    let best = stretches.max_by_key(|stretch| (std::cmp::Reverse(stretch[0].1), stretch.len()));
    best.map_or(gap.end, |stretch| stretch[stretch.len() - (stretch.len() / 4).clamp(1, 12)].0)
}
