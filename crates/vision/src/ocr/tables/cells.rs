//! Reads one cell of a table, and says whether its text can be trusted.

use std::ops::Range;

use deskhand_geometry::Rect;

use super::{Source, slice};
use crate::ocr::page::{Cell, IconButton, Kind, Label};
use crate::pixels::contrast;

/// An empty cell with this many edge pixels holds something too faint to read.
const MAX_STRAY_EDGES: i32 = 12;

pub(super) fn read(source: &Source<'_>, row: Rect, columns: Range<i32>) -> Cell {
    let bounds = slice(row, columns.clone());
    let is_inside = |shape: Rect| bounds.contains(shape.centre());
    let near = source.labels_in(bounds);
    let mut labels: Vec<_> =
        near.iter().filter_map(|label| label.within(columns.clone())).collect();
    let icons = source.icons.overlapping(bounds).into_iter().map(|at| &source.found.icons[at]);
    let mut icons: Vec<_> = icons.filter(|icon| is_inside(icon.bounds)).cloned().collect();
    if let ([], [dash]) = (&labels[..], &icons[..])
        && dash.bounds.height <= 2
    {
        labels.extend(icons.pop().map(|dash| Label::new("-", dash.bounds)));
    }

    let is_cut = |label: &Label| {
        let text = label.bounds;
        let touches_rule = |y| {
            source.edges.horizontal.count(Rect { y, height: 1, ..bounds }) * 10 >= bounds.width * 8
        };
        label.text.ends_with('…')
            || label.text.ends_with("..")
            || text.x <= bounds.x
            || text.right() + 1 >= bounds.right()
            || text.bottom() >= source.picture.bottom()
            || [text.y, text.bottom()].into_iter().any(touches_rule)
    };
    // What was left out beside a number as an icon may be a sign or a digit.
    let mut shapes =
        source.found.ornaments.iter().copied().chain(icons.iter().map(|icon| icon.bounds));
    let number = labels.iter().find(|label| label.text.contains(|c: char| c.is_ascii_digit()));
    let has_lost_sign = number.is_some_and(|number| {
        shapes.any(|shape| is_inside(shape) && shape.height <= number.bounds.height + 1)
    });
    let is_unread = || {
        labels.is_empty()
            && icons.is_empty()
            && source.edges.vertical.count(bounds.grow(-4, -4))
                > MAX_STRAY_EDGES.max(bounds.height * 3 / 2)
    };
    let is_two_cells = labels.array_windows().any(|[one, next]| {
        let gap = next.bounds.x - one.bounds.right();
        contrast(one.background, next.background) > 6 && gap >= 0 && number.is_some()
    });
    // Nothing tells I from l where it stands alone.
    let has_lone_bar =
        |label: &Label| label.text.split(' ').any(|word| matches!(word, "I" | "l" | "|"));
    let is_unsure = has_lost_sign
        || has_unread_ink(source, bounds, &labels, &icons)
        || is_two_cells
        || labels.iter().any(|label| label.is_unsure || is_cut(label) || has_lone_bar(label))
        || is_unread();
    Cell { bounds, labels, icons, is_unsure }
}

/// Whether there is ink right beside a text that is neither an icon nor a border. A character that touches a line
/// of the grid may have been taken for a part of it.
fn has_unread_ink(source: &Source<'_>, cell: Rect, labels: &[Label], icons: &[IconButton]) -> bool {
    labels.iter().filter(|label| label.kind == Kind::Text).any(|label| {
        let text = label.bounds;
        let beside = text.grow(text.height * 2 / 3, 0).intersect(cell.grow(-2, 0)).unwrap_or(text);
        let shapes =
            labels.iter().map(|label| label.bounds).chain(icons.iter().map(|icon| icon.bounds));
        let known: Vec<_> = shapes
            .chain(
                source
                    .found
                    .ornaments
                    .iter()
                    .copied()
                    .filter(|shape| shape.intersect(beside).is_some()),
            )
            .collect();
        let columns = (beside.x..beside.right()).map(|x| Rect { x, width: 1, ..text });
        let unread = columns.filter(|column| {
            known.iter().all(|shape| shape.grow(2, 0).intersect(*column).is_none())
                && !source.ink.has_vertical(column.x, text.grow(0, 2))
        });
        unread.map(|column| source.ink.vertical.count(column)).sum::<i32>() > text.height / 2
    })
}
