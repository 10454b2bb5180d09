//! Finds a table's rows, and where it ends.

use std::ops::Range;

use deskhand_geometry::Rect;

use super::{Source, line_up, slice};
use crate::areas::span;
use crate::ocr::page::Label;

/// The most lines of text in one row.
const MAX_LINES: usize = 4;

pub(super) struct Body {
    /// The area of each row.
    pub rows: Vec<Rect>,
    /// Whether more text follows in the same frame, which does not fit the rows.
    pub has_unread_rows: bool,
}

/// The texts of what may be a row.
struct Candidate {
    texts: Vec<Rect>,
    /// The space between two rules that it lies in.
    band: Rect,
    /// Whether it has that space to itself.
    fills_band: bool,
}

impl Candidate {
    fn bounds(&self) -> Rect {
        span(self.texts.iter().copied())
    }

    fn middle(&self) -> i32 {
        self.bounds().centre().y
    }
}

/// Finds the rows below `rule`.
pub(super) fn find(
    source: &Source<'_>,
    rule: Rect,
    columns: &[Range<i32>],
    headings: &[&Label],
) -> Body {
    let headings: Vec<_> = headings.iter().map(|heading| heading.bounds).collect();
    let height = span(headings.iter().copied()).height;
    let mut rows: Vec<Candidate> = Vec::new();
    let mut has_unread_rows = false;
    for next in bands(source, rule).flat_map(|band| candidates(source, band, columns, height)) {
        if !follows(&headings, &rows, &next, rule) {
            has_unread_rows = rows.last().is_some_and(|last| last.band == next.band);
            break;
        }
        rows.push(next);
    }
    let pitch = rows
        .array_windows()
        .map(|[one, next]| next.middle() - one.middle())
        .min()
        .unwrap_or(height * 2);
    let area = |row: &Candidate| match row.fills_band {
        true => row.band,
        false => {
            let own = Rect { y: row.middle() - pitch / 2, height: pitch, ..row.band };
            own.intersect(row.band).unwrap_or(own)
        }
    };
    Body { rows: rows.iter().map(area).collect(), has_unread_rows }
}

/// The spaces between `rule` and the like rules below it. The last one reaches to the bottom of the picture.
fn bands(source: &Source<'_>, rule: Rect) -> impl Iterator<Item = Rect> + use<> {
    let is_like = |other: &&Rect| {
        let shared = other.right().min(rule.right()) - other.x.max(rule.x);
        other.y > rule.y && shared * 10 >= rule.width * 7
    };
    let lower = source.rules.iter().filter(is_like).map(|other| other.y);
    let ends: Vec<_> = [rule.y].into_iter().chain(lower).chain([source.picture.bottom()]).collect();
    let bands: Vec<_> =
        ends.array_windows().map(|&[y, end]| Rect { y, height: end - y, ..rule }).collect();
    bands.into_iter().filter(|band| band.height >= 6)
}

/// Splits the texts in `band` into lines, unless they are one row in which a few cells have several lines.
fn candidates(
    source: &Source<'_>,
    band: Rect,
    columns: &[Range<i32>],
    height: i32,
) -> Vec<Candidate> {
    let lines_in = |area: Rect| {
        let mut texts: Vec<_> = source.labels_in(area).iter().map(|label| label.bounds).collect();
        texts.sort_by_key(|text| text.centre().y);
        let lines = texts.chunk_by(|one, next| next.centre().y - one.centre().y <= height / 2);
        lines.map(<[Rect]>::to_vec).collect::<Vec<_>>()
    };
    let lines = lines_in(band);
    let is_one_row = || {
        let counts = columns.iter().map(|column| lines_in(slice(band, column.clone())).len());
        let counts: Vec<_> = counts.filter(|&count| count > 0).collect();
        counts.iter().filter(|&&count| count == 1).count() * 2 >= counts.len()
    };
    let whole = span(lines.iter().flatten().copied());
    let is_snug = band.height - whole.height <= height * 4;
    match lines.len() {
        1..=MAX_LINES if is_snug && is_one_row() => {
            vec![Candidate { texts: lines.concat(), band, fills_band: true }]
        }
        _ => lines.into_iter().map(|texts| Candidate { texts, band, fills_band: false }).collect(),
    }
}

/// Whether `next` continues the table that has `rows` so far.
fn follows(headings: &[Rect], rows: &[Candidate], next: &Candidate, rule: Rect) -> bool {
    let height = span(headings.iter().copied()).height;
    let [.., last] = rows else { return next.bounds().y - rule.y <= height * 2 + 4 };
    let earlier = || rows.iter().rev().take(8).flat_map(|row| &row.texts).chain(headings);
    let lined_up =
        next.texts.iter().filter(|&&text| earlier().any(|&other| line_up(text, other))).count();
    let step = next.middle() - last.middle();
    let is_in_step = match rows {
        _ if last.fills_band && next.fills_band && next.band.y - last.band.bottom() <= 4 => true,
        [.., before, _]
            if !last.fills_band
                || !before.fills_band
                || before.band.height.abs_diff(last.band.height) <= 2 =>
        {
            let pitch = (last.middle() - before.middle()).max(1);
            // The middle of a text depends on its letters. A row may be empty.
            let is_near = |rows: i32| (step - pitch * rows).abs() <= (pitch / 6).max(4);
            is_near(1)
                || (is_near(2) && lined_up > 1)
                || (is_near_half(step, pitch) && lined_up > 1)
        }
        _ => step <= height * 4,
    };
    is_in_step && lined_up * 2 >= next.texts.len()
}

/// Whether the last step was over an empty row.
fn is_near_half(step: i32, pitch: i32) -> bool {
    (step * 2 - pitch).abs() <= 6
}
