//! Reads one cell of a table, and says whether its text can be trusted.

use std::ops::Range;

use deskhand_geometry::Rect;

use super::{Source, slice};
use crate::ocr::layout::Edges;
use crate::ocr::page::{Cell, Label};
use crate::pixels::contrast;

/// A fainter text loses strokes. One that only the detector has found has no strength, and no glyphs to check it by.
const MIN_STRENGTH: u8 = 30;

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
        labels.extend(
            icons.pop().map(|dash| Label { strength: u8::MAX, ..Label::new("-", dash.bounds) }),
        );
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
    let ornaments = source.ornaments.areas_at(bounds).filter(|&shape| is_inside(shape));
    let shapes: Vec<_> = ornaments.chain(icons.iter().map(|icon| icon.bounds)).collect();
    // What was left out beside a number as an icon may be a sign or a digit.
    let number = labels.iter().find(|label| label.text.contains(|c: char| c.is_ascii_digit()));
    let has_lost_sign = number
        .is_some_and(|number| shapes.iter().any(|shape| shape.height <= number.bounds.height + 1));
    let is_two_cells = labels.array_windows().any(|[one, next]| {
        let gap = next.bounds.x - one.bounds.right();
        contrast(one.background, next.background) > 6 && gap >= 0 && number.is_some()
    });
    // Nothing tells I from l where it stands alone.
    let has_lone_bar =
        |label: &Label| label.text.split(' ').any(|word| matches!(word, "I" | "l" | "|"));
    let known: Vec<_> = labels.iter().map(|label| label.bounds).chain(shapes).collect();
    let has_faint_text =
        stray_edges(source.edges, bounds.grow(-4, -bounds.height / 4), &known) > bounds.height * 2;
    let is_unsure = has_lost_sign
        || has_unread_ink(source, bounds, &labels, &known)
        || is_two_cells
        || labels.iter().any(|label| {
            label.is_unsure || label.strength < MIN_STRENGTH || is_cut(label) || has_lone_bar(label)
        })
        || has_faint_text;
    Cell { bounds, labels, icons, is_unsure }
}

/// Whether there is ink right beside a text that was not read. A character that touches a line of the grid may have
/// been taken for a part of it.
fn has_unread_ink(source: &Source<'_>, cell: Rect, labels: &[Label], known: &[Rect]) -> bool {
    labels.iter().any(|Label { bounds: text, .. }| {
        let beside = text.grow(text.height * 2 / 3, 0).intersect(cell.grow(-2, 0)).unwrap_or(*text);
        stray_edges(source.ink, beside, known) > text.height / 2
    })
}

/// Counts the vertical edges in `area` that belong neither to a `known` shape nor to a line through all of it.
pub(super) fn stray_edges(edges: &Edges, area: Rect, known: &[Rect]) -> i32 {
    let columns = (area.x..area.right()).map(|x| Rect { x, width: 1, ..area });
    let stray = columns.filter(|column| {
        known.iter().all(|shape| shape.grow(3, 0).intersect(*column).is_none())
            && !edges.has_vertical(column.x, area.grow(0, 2))
    });
    stray.map(|column| edges.vertical.count(column)).sum()
}
