//! The texts of an element, and of a table's cells.

use std::collections::HashMap;

use deskhand_platform::{Node, Row, Rows, States};
use deskhand_step::{CellAddress, CellRange, CellReference, Role};

use crate::view::descendants;
use crate::view::rows::{cells, has_unread_rows, label_of};

/// The most cells of a sheet that are made into rows, empty ones among them.
const MAX_CELLS: i64 = 10_000_000;
/// What follows a cell's text in an export if OCR is unsure of it.
pub(super) const UNSURE_MARK: &str = "(?)";
const TOO_LONG: &str = "holds more text than can be read whole";

fn own_text(node: &Node) -> String {
    match node.states.contains(States::CHECKABLE) {
        true => if node.states.contains(States::CHECKED) { "on" } else { "off" }.into(),
        false if node.states.contains(States::GUESSED) => String::new(),
        false => node.value.clone().unwrap_or_else(|| node.name.clone()),
    }
}

/// An element's own text, or else that of its parts.
fn words(node: &Node) -> String {
    match own_text(node) {
        text if text.is_empty() && node.value.is_none() => {
            let leaves = descendants(node).filter(|inner| inner.children.is_empty()).map(own_text);
            leaves.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
        }
        text => text,
    }
}

/// Returns the text that `read` stores. A table or a list gives a line for each row, with tabs between its cells.
pub(crate) fn text_of(element: &Node) -> Result<String, &'static str> {
    let has = |state| descendants(element).any(|node| node.states.contains(state));
    let has_rows = matches!(element.role, Role::Table | Role::List | Role::Tree);
    let line = |cells: &[String]| {
        cells.iter().map(|cell| cell.replace(['\t', '\n'], " ")).collect::<Vec<_>>().join("\t")
    };
    match () {
        () if has(States::SECURE) => Err("holds a password, which is never read"),
        () if has(States::TRUNCATED) => Err(TOO_LONG),
        () if has(States::UNSURE) => {
            Err("is not clear enough in its pixels to be read for certain")
        }
        () if element.role == Role::Document && element.states.contains(States::EXCERPT) => {
            let texts = descendants(element)
                .filter(|node| node.states.contains(States::PARAGRAPH) || node.role == Role::Shape);
            let texts = texts.filter(|node| node.value.is_some() || node.role == Role::Heading);
            Ok(texts.map(own_text).collect::<Vec<_>>().join("\n"))
        }
        () if is_grid_of_cells(element) => {
            Ok(grid_of_cells(element)?.iter().map(|row| line(row)).collect::<Vec<_>>().join("\n"))
        }
        () if !has_rows => Ok(words(element)),
        () if has(States::VIRTUAL)
            || has(States::INCOMPLETE)
            || has(States::SHEET)
            || descendants(element).any(|node| node.unread > 0) =>
        {
            Err(
                "has rows that cannot be read without scrolling or that are hidden, so it cannot be read whole",
            )
        }
        () => {
            let lines = lines_of(element).into_iter();
            let texts = lines.map(|(_, cells)| line(&cells.iter().map(words).collect::<Vec<_>>()));
            Ok(texts.collect::<Vec<_>>().join("\n"))
        }
    }
}

/// Each line of a table or a list, the header among them: the element that starts it, and its cells.
fn lines_of(table: &Node) -> Vec<(&Node, &[Node])> {
    let is_header = |node: &Node| node.role == Role::ColumnHeader;
    let lines = table.children.chunk_by(|one, next| is_header(one) && is_header(next));
    let lines = lines.flat_map(|line| match line {
        [row] if row.role == Role::Row => vec![(row, &row.children[..])],
        [holder] if matches!(holder.role, Role::Group | Role::List | Role::ScrollArea) => {
            lines_of(holder)
        }
        cells => vec![(&cells[0], cells)],
    });
    lines.collect()
}

fn are_headings(cells: &[Node]) -> bool {
    !cells.is_empty() && cells.iter().all(|cell| cell.role == Role::ColumnHeader)
}

/// The headings among the elements of `table`. Of several lines of them, the last one names the columns.
pub(crate) fn header_of(table: &Node) -> Vec<String> {
    let line = lines_of(table).into_iter().rfind(|(_, cells)| are_headings(cells));
    line.into_iter().flat_map(|(_, cells)| cells).map(|cell| cell.name.clone()).collect()
}

/// The rows among the elements of `table`.
pub(crate) fn rows_of(table: &Node) -> Result<Rows, &'static str> {
    if descendants(table).any(|node| node.states.contains(States::TRUNCATED)) {
        return Err(TOO_LONG);
    }
    let hides_some =
        |node: &Node| node.states.contains(States::INCOMPLETE) || has_unread_rows(node);
    if descendants(table).any(hides_some) {
        return Err(
            "may have rows that the app does not describe. Filter it, or use the app's own export",
        );
    }
    let mut rows = Rows { header: header_of(table), ..Rows::default() };
    for (first, parts) in lines_of(table).into_iter().filter(|(_, parts)| !are_headings(parts)) {
        let is_closed = |node: &Node| node.states.contains(States::COLLAPSED);
        let is_in_tree = table.role == Role::Tree
            || first.role == Role::TreeItem
            || cells(first).iter().flat_map(|cell| &cell.children).any(is_arrow);
        if is_in_tree && (is_closed(first) || cells(first).iter().any(is_closed)) {
            rows.closed_row.get_or_insert_with(|| words(label_of(first).unwrap_or(first)));
        }
        let items = match first.role {
            Role::TreeItem => {
                descendants(first).filter(|node| node.role == Role::TreeItem).collect()
            }
            _ => vec![first],
        };
        rows.rows.extend(items.into_iter().map(|item| Row {
            cells: match item.role {
                Role::Row => parts.iter().map(|cell| texts_in(cell).join(" ")).collect(),
                _ => texts_in(item),
            },
            key: item.handle.0.to_string(),
        }));
    }
    Ok(rows)
}

/// Whether `part` is the button that opens a tree's row.
fn is_arrow(part: &Node) -> bool {
    part.states.contains(States::EXPANDER) && part.children.is_empty()
}

/// The texts of a cell or an item, of which there is at least one. It is often named after the first of them.
fn texts_in(item: &Node) -> Vec<String> {
    fn add(node: &Node, texts: &mut Vec<String>) {
        let own = own_text(node);
        let parts =
            node.children.iter().filter(|part| part.role != Role::TreeItem && !is_arrow(part));
        let mut inner = Vec::new();
        if node.value.is_none() {
            parts.for_each(|part| add(part, &mut inner));
        }
        let is_named_by_parts = inner.contains(&own) || inner.join(" ") == own;
        let is_blank_cell = node.role == Role::Cell && inner.is_empty();
        texts.extend((is_blank_cell || !(own.is_empty() || is_named_by_parts)).then_some(own));
        texts.extend(inner);
    }
    let mut texts = Vec::new();
    add(item, &mut texts);
    texts.resize(texts.len().max(1), String::new());
    texts
}

/// Whether `element` is a range, a sheet or a document's table, whose cells are named by their addresses.
pub(crate) fn is_grid_of_cells(element: &Node) -> bool {
    match element.role {
        Role::Cell => element.value.is_none() && CellReference::parse(&element.name).is_some(),
        Role::Table if element.states.contains(States::EXCERPT) => true,
        _ => element
            .children
            .iter()
            .any(|cell| cell.role == Role::Cell && cell.states.contains(States::PARAGRAPH)),
    }
}

/// The rows of such an element. They end with the last row and column that hold anything.
pub(crate) fn grid_of_cells(element: &Node) -> Result<Vec<Vec<String>>, &'static str> {
    if descendants(element).any(|node| node.states.contains(States::TRUNCATED)) {
        return Err(TOO_LONG);
    }
    let range = CellReference::parse(&element.name).filter(|_| element.role == Role::Cell);
    let placed = element
        .children
        .iter()
        .filter_map(|cell| Some((CellAddress::parse(&cell.name)?, cell.value.as_deref()?)));
    let cells: HashMap<_, _> = placed.collect();
    if cells.len() != element.children.iter().filter(|cell| cell.role == Role::Cell).count() {
        return Err("has split cells or too many columns to be read as rows");
    }
    let start = range.map_or(CellAddress { row: 0, column: 0 }, |range| range.ranges[0].first);
    let area = cells.keys().fold(CellRange::from(start), |area, &cell| area.union(cell.into()));
    if area.count() > MAX_CELLS {
        return Err("has its cells too far apart to be read as rows");
    }
    let texts: Vec<_> = area.cells().map(|at| cells.get(&at).unwrap_or(&"").to_string()).collect();
    Ok(texts.chunks(area.width() as usize).map(<[String]>::to_vec).collect())
}

/// The rows of a table that was read from pixels. A text that may be misread is followed by [`UNSURE_MARK`].
pub(crate) fn drawn_rows_of(table: &Node) -> Vec<Vec<String>> {
    let text = |cell: &Node| match cell.states.contains(States::UNSURE) {
        true => format!("{} {UNSURE_MARK}", words(cell)).trim_start().into(),
        false => words(cell),
    };
    let rows = table.children.iter().filter(|row| !are_headings(&row.children));
    rows.map(|row| row.children.iter().map(text).collect()).collect()
}
