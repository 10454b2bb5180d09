//! Lays out a Markdown table within a width.

use super::inline;
use crate::terminal::line::Line;
use crate::terminal::{DIM, PLAIN};

const GAP: usize = 2;
/// A table that would need narrower columns is shown as a list.
const MIN_COLUMN_WIDTH: usize = 8;

/// The rows so far. The first is the heading.
#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<Line>>,
    is_right_aligned: Vec<bool>,
}

impl Table {
    /// Adds `line` if it is a row of a table, and returns whether it is.
    pub fn push(&mut self, line: &str) -> bool {
        let Some(inner) = line.strip_prefix('|').and_then(|rest| rest.strip_suffix('|')) else {
            return false;
        };
        let inner = inner.replace("\\|", "\0");
        let cells = inner.split('|').map(str::trim);
        let is_rule = |cell: &str| cell.contains('-') && cell.trim_matches(['-', ':']).is_empty();
        if self.rows.len() == 1 && self.is_right_aligned.is_empty() && cells.clone().all(is_rule) {
            self.is_right_aligned =
                cells.map(|cell| cell.ends_with(':') && !cell.starts_with(':')).collect();
        } else {
            self.rows.push(cells.map(|cell| inline::cell(&cell.replace('\0', "|"))).collect());
        }
        true
    }

    pub fn draw(&self, width: usize) -> String {
        let Some(widths) = self.column_widths(width) else { return self.draw_as_list(width) };
        let mut rows: Vec<_> = self.rows.iter().map(|row| self.draw_row(row, &widths)).collect();
        if rows.len() > 1 {
            // Without a line between them, rows of several lines would run together.
            if rows.iter().any(|row| row.lines().count() > 1) {
                rows[2..].iter_mut().for_each(|row| row.insert(0, '\n'));
            }
            let rule: Vec<_> =
                widths.iter().map(|&width| Line::new(DIM, &"─".repeat(width))).collect();
            rows.insert(1, self.draw_row(&rule, &widths));
        }
        rows.concat()
    }

    /// Narrows the widest columns until the table fits, if it can.
    fn column_widths(&self, width: usize) -> Option<Vec<usize>> {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let widest =
            |column| self.rows.iter().filter_map(|row| row.get(column)).map(Line::width).max();
        let full: Vec<usize> = (0..columns).filter_map(widest).collect();
        let room = (width + GAP).saturating_sub(GAP * columns);
        let within = |limit: usize| full.iter().map(move |&width| width.min(limit));
        let limit =
            (MIN_COLUMN_WIDTH..=width).rev().find(|&limit| within(limit).sum::<usize>() <= room)?;
        Some(within(limit).collect())
    }

    fn draw_row(&self, row: &[Line], widths: &[usize]) -> String {
        let fit = |(cell, &width): (&Line, &usize)| -> Vec<Line> {
            cell.wrap(width).iter().flat_map(|row| row.cut(width)).collect()
        };
        let cells: Vec<_> = row.iter().zip(widths).map(fit).collect();
        let draw_line = |at: usize| {
            let parts = cells.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
                let text = cell.get(at).cloned().unwrap_or_default();
                let padding = " ".repeat(width.saturating_sub(text.width()));
                match self.is_right_aligned.get(column) {
                    Some(true) => format!("{padding}{text}{:GAP$}", ""),
                    _ => format!("{text}{padding}{:GAP$}", ""),
                }
            });
            format!("{}\n", parts.collect::<String>().trim_end())
        };
        (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(draw_line).collect()
    }

    /// Draws each cell on a line of its own, after its column's heading.
    fn draw_as_list(&self, width: usize) -> String {
        let (headings, rows) = match self.rows.as_slice() {
            [headings, rows @ ..] if !rows.is_empty() => (headings.as_slice(), rows),
            rows => (&[][..], rows),
        };
        let draw_cell = |(column, cell): (usize, &Line)| {
            let label = headings.get(column).map(|heading| heading.clone().with(DIM, ": "));
            cell.hang(&label.unwrap_or_default(), &Line::new(PLAIN, "  "), width)
        };
        let records = rows.iter().map(|row| row.iter().enumerate().map(draw_cell).collect());
        records.collect::<Vec<String>>().join("\n")
    }
}
