//! Finds tables: headings on a long line, and below it rows whose texts keep to the headings' columns.

mod cells;
mod columns;
mod rows;

use std::ops::Range;

use deskhand_geometry::Rect;
use image::RgbImage;

use super::labels::Findings;
use super::layout::{Edges, Index, Layout};
use super::page::{Cell, Kind, Label, Table, TableRow};
use crate::areas::span;
use crate::pixels::{area_of, contrast, is_highlight};
use crate::statistics::commonest;

/// The narrowest table, in pixels.
const MIN_WIDTH: i32 = 100;

/// What a picture offers for tables.
struct Source<'a> {
    picture: Rect,
    edges: &'a Edges,
    ink: &'a Edges,
    /// The long horizontal lines, from the top.
    rules: Vec<Rect>,
    found: &'a Findings,
    labels: Index,
    icons: Index,
    ornaments: Index,
}

pub(super) fn find(picture: &RgbImage, layout: &Layout, found: &Findings) -> Vec<Table> {
    let mut source = Source {
        picture: area_of(picture),
        edges: &layout.edges,
        ink: &layout.ink,
        rules: layout.edges.horizontal_lines(MIN_WIDTH),
        found,
        labels: Index::new(found.labels.iter().map(|label| label.bounds)),
        icons: Index::new(found.icons.iter().map(|icon| icon.bounds)),
        ornaments: Index::new(found.ornaments.iter().copied()),
    };
    let implied: Vec<_> =
        layout.plain_areas.iter().filter_map(|area| source.implied_rule(area.bounds)).collect();
    source.rules.extend(implied);
    source.rules.sort_by_key(|rule| rule.y);
    let mut tables: Vec<Table> = Vec::new();
    for &rule in &source.rules {
        if tables.iter().all(|table| table.bounds.grow(0, 4).intersect(rule).is_none()) {
            tables.extend(source.table_below(rule));
        }
    }
    tables
}

impl Source<'_> {
    /// The labels that have their middles at the height of `area`, and reach into it.
    fn labels_in(&self, area: Rect) -> Vec<&Label> {
        let near = self.labels.overlapping(area).into_iter().map(|at| &self.found.labels[at]);
        near.filter(|label| (area.y..area.bottom()).contains(&label.bounds.centre().y)).collect()
    }

    /// The line on which the separators end that stand between the first texts of `frame`. A list on Windows has no
    /// other line below its headings.
    fn implied_rule(&self, frame: Rect) -> Option<Rect> {
        if frame.width < MIN_WIDTH || frame.height < 60 {
            return None;
        }
        let first = self.labels_in(Rect { height: 30, ..frame });
        let [one, next, ..] = first[..] else { return None };
        let band = one.bounds.union(next.bounds);
        let x = (one.bounds.right() + 2..next.bounds.x - 1)
            .find(|&x| self.edges.has_vertical(x, band))?;
        let y = (band.bottom()..band.bottom() + band.height * 3 / 2)
            .find(|&y| !self.edges.vertical.get(x, y))?;
        Some(Rect { y, height: 1, ..frame }).filter(|_| frame.encloses(band) && y < frame.bottom())
    }

    /// Whether `row` has no text and no end of a frame, but as many marks as a text that is too faint to read.
    fn is_unread(&self, row: Rect) -> bool {
        let inside = row.grow(-4, -row.height / 4);
        self.is_blank(inside.grow(4, 4))
            && cells::stray_edges(self.edges, inside, &[]) > row.height * 4
    }

    /// Whether most of `rows` have something just beyond their right end, which is the start of another column.
    fn has_cut_column(&self, rows: &[Rect]) -> bool {
        let goes_on = |row: &&Rect| {
            let beyond = Rect { x: row.right(), width: 8, ..**row };
            !self.labels_in(beyond).is_empty()
                || self.icons.areas_at(beyond).any(|icon| icon.height < row.height)
        };
        rows.iter().filter(goes_on).count() * 2 > rows.len()
    }

    /// Whether `row` lies in the picture, and has neither a text nor the end of a frame in it.
    fn is_blank(&self, row: Rect) -> bool {
        let inside = row.grow(-4, -4);
        self.picture.encloses(inside)
            && self.labels.overlapping(inside).is_empty()
            && self.rules.iter().all(|rule| rule.intersect(inside).is_none())
    }

    /// The labels that stand side by side just above `rule`, from the left.
    fn headings(&self, rule: Rect) -> Option<Vec<&Label>> {
        let mut above = self.labels_in(Rect { y: rule.y - 48, height: 48, ..rule });
        let last = above.iter().map(|label| label.bounds).max_by_key(|text| text.centre().y)?;
        above.retain(|label| label.bounds.bottom() > last.centre().y);
        above.sort_by_key(|label| label.bounds.x);
        let is_word = |label: &&&Label| label.text.contains(char::is_alphabetic);
        let is_heading = |label: &&Label| !label.has_colon() && label.kind == Kind::Text;
        let are_headings =
            above.iter().filter(is_word).count() * 2 > above.len() && above.iter().all(is_heading);
        (above.len() > 1 && are_headings && rule.y - last.bottom() <= last.height * 3 / 2 + 4)
            .then_some(above)
    }

    /// Whether most of `texts` line up with others just above them. They are then a row of some table, and a table
    /// that began with them would lack its first rows.
    fn is_below_row(&self, texts: &[&Label]) -> bool {
        let has_one_above = |label: &&&Label| {
            let text = label.bounds;
            let above = Rect { y: text.y - text.height * 2, height: text.height * 2 - 1, ..text };
            self.labels_in(above).iter().any(|other| {
                other.bounds.x.abs_diff(text.x) <= 1
                    || other.bounds.right().abs_diff(text.right()) <= 1
            })
        };
        texts.iter().filter(has_one_above).count() * 2 > texts.len()
    }

    fn table_below(&self, rule: Rect) -> Option<Table> {
        let headings = self.headings(rule).filter(|headings| !self.is_below_row(headings))?;
        let text = span(headings.iter().map(|label| label.bounds));
        let top = (text.y - (rule.y - text.bottom())).max(0);
        let columns = columns::find(self, rule, &headings);
        let head = Rect { y: top, height: rule.y - top, ..rule };
        let body = rows::find(self, rule, &columns.ranges, &headings);
        let cells = |row: Rect| {
            columns.ranges.iter().map(|column| cells::read(self, row, column.clone())).collect()
        };
        let row = |&bounds: &Rect| TableRow { bounds, is_selected: false, cells: cells(bounds) };
        let mut table = Table {
            bounds: span(body.rows.iter().copied().chain([head])),
            header: cells(head),
            rows: body.rows.iter().map(row).collect(),
            has_unread_rows: body.has_unread_rows
                || self.has_cut_column(&body.rows)
                || body.rows.iter().any(|row| self.is_unread(row.shift(0, row.height))),
            is_full: body
                .rows
                .last()
                .is_none_or(|&last| !self.is_blank(last.shift(0, last.height))),
        };
        table.drop_spare_columns();
        table.mark_states();
        table.is_plausible(columns.are_drawn).then_some(table)
    }
}

impl Table {
    fn column(&self, at: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().map(move |row| &row.cells[at])
    }

    /// Drops the columns with no heading that are empty, or that only count the rows.
    fn drop_spare_columns(&mut self) {
        for at in (0..self.header.len()).rev() {
            let numbers: Vec<_> =
                self.column(at).map(|cell| cell.text().parse::<u64>().ok()).collect();
            let steps = numbers
                .array_windows()
                .filter(|[one, next]| one.is_some() && one.map(|one| one + 1) == *next);
            let counts = at == 0 && steps.count() * 2 >= numbers.len();
            let is_empty =
                self.column(at).all(|cell| cell.labels.is_empty() && cell.icons.is_empty());
            if self.header[at].labels.is_empty() && (counts || is_empty) {
                self.header.remove(at);
                self.rows.iter_mut().for_each(|row| drop(row.cells.remove(at)));
            }
        }
    }

    fn mark_states(&mut self) {
        let background = |row: &TableRow| {
            commonest(row.cells.iter().flat_map(|cell| &cell.labels).map(|label| label.background))
        };
        let usual = commonest(self.rows.iter().map(background));
        self.rows.iter_mut().for_each(|row| row.is_selected = is_highlight(background(row), usual));
        for row in &mut self.rows {
            let usual = background(row);
            let is_button = |label: &Label| label.is_blue || contrast(label.background, usual) > 6;
            let words = row.cells.iter_mut().flat_map(|cell| &mut cell.labels);
            let buttons = words.filter(|label| {
                label.kind == Kind::Text
                    && !label.text.contains(char::is_numeric)
                    && is_button(label)
            });
            buttons.for_each(|label| label.kind = Kind::Button);
        }
        // Among texts, what was taken for an icon may be a character that could not be read.
        for at in 0..self.header.len() {
            let has_texts = self.column(at).any(|cell| !cell.labels.is_empty());
            for cell in self.rows.iter_mut().map(|row| &mut row.cells[at]) {
                cell.is_unsure |= has_texts && cell.labels.is_empty() && !cell.icons.is_empty();
            }
        }
    }

    /// Whether it is a table, and not a menu bar, a row of tabs or a row of buttons above other things.
    fn is_plausible(&self, are_columns_drawn: bool) -> bool {
        let (rows, columns) = (self.rows.len(), self.header.len());
        let is_lined_up = |at: &usize| {
            let texts = self.column(*at).filter(|cell| !cell.labels.is_empty());
            let places: Vec<_> = texts.map(Cell::text_bounds).collect();
            let lined_up = places.iter().filter(|&&own| {
                places.iter().filter(|&&other| line_up(own, other)).count() * 2 > places.len()
            });
            let is_under_heading = are_columns_drawn
                || places.iter().any(|&own| line_up(own, self.header[*at].text_bounds()));
            places.len() * 2 >= rows
                && lined_up.count() * 10 >= places.len() * 6
                && is_under_heading
        };
        let filled = (0..columns).filter(is_lined_up).count();
        let labels = || self.rows.iter().flat_map(|row| &row.cells).flat_map(|cell| &cell.labels);
        let is_form = labels().filter(|label| label.has_colon()).count() * 3 >= rows;
        let is_split = |row: &&TableRow| {
            let texts: Vec<_> = row
                .cells
                .iter()
                .filter(|cell| !cell.labels.is_empty())
                .map(Cell::text_bounds)
                .collect();
            texts.array_windows().any(|[one, next]| next.x - one.right() <= 2)
        };
        // One or two rows line up by chance, so each of their texts must stand as in a cell.
        let is_short_table = || {
            let is_placed = |cell: &Cell| {
                let (text, room) = (cell.text_bounds(), cell.bounds);
                cell.labels.is_empty() || (cell.labels.len() == 1 && is_set_in(text, room))
            };
            let is_plain =
                |label: &Label| !label.is_faint && matches!(label.kind, Kind::Text | Kind::Button);
            filled > 2
                && self.rows.iter().flat_map(|row| &row.cells).all(is_placed)
                && labels().all(is_plain)
        };
        filled >= 2
            && filled * 100 >= columns * if are_columns_drawn { 40 } else { 70 }
            && !is_form
            && self.rows.iter().filter(is_split).count() * 5 <= rows
            && (rows > 2 || is_short_table())
    }
}

impl Cell {
    fn text_bounds(&self) -> Rect {
        span(self.labels.iter().map(|label| label.bounds))
    }
}

/// Whether two texts start, end or have their middles in the same place.
fn line_up(one: Rect, other: Rect) -> bool {
    let places = |text: Rect| [text.x, text.centre().x, text.right()];
    places(one).into_iter().zip(places(other)).any(|(one, other)| one.abs_diff(other) <= 4)
}

/// The part of `row` in `columns`.
fn slice(row: Rect, columns: Range<i32>) -> Rect {
    Rect { x: columns.start, width: columns.end - columns.start, ..row }
}

/// Whether `text` stands at the left, at the right or in the middle of `cell`.
fn is_set_in(text: Rect, cell: Rect) -> bool {
    let margin = (text.x - cell.x).min(cell.right() - text.right());
    (1..=text.height * 2).contains(&margin) || text.centre().x.abs_diff(cell.centre().x) <= 4
}
