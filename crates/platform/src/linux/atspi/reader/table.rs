//! Tables that make their cells on demand, and spreadsheets.
//!
//! These must never be asked for all their children before those are counted: a sheet has two billion, and freezes while
//! it makes them. Cells are fetched by position, and only those that are wanted.

use std::ops::Range;
use std::sync::atomic::Ordering;

use atspi_common::State;
use deskhand_step::{CellAddress, Role};
use futures_util::{FutureExt, StreamExt, stream};

use super::{BATCH_SIZE, Context, Reader, WalkResult, table_search};
use crate::linux::atspi::app::{App, Toolkit};
use crate::linux::atspi::gtk2::CList;
use crate::linux::atspi::object::{HEADER_ROW, Object, SHEET_COLUMNS, split_handle};
use crate::linux::atspi::protocol::TABLE;
use crate::{Error, Handle, Node, Point, Rect, Result, Scope, States};

/// A table with no more rows than this is read whole, without looking for those on screen.
const FEW_ROWS: i32 = 40;
/// A table with no more rows than this is read whole, without looking for those that are sought.
const UNSEARCHED_ROWS: i32 = 100;
const MAX_ROWS: i32 = 20_000;
const MAX_COLUMNS: i32 = 64;

/// The handle of the cell at `address`, such as `B7`.
pub(crate) fn cell_handle(sheet: &Handle, address: &str) -> Result<Handle> {
    let (row, column) = parse_address(address).ok_or(Error::Unsupported)?;
    Ok(Handle(format!("{}#{row},{column}", sheet.0).into()))
}

fn parse_address(address: &str) -> Option<(i32, i32)> {
    CellAddress::parse(address).map(|cell| (cell.row, cell.column))
}

/// Reads a handle that stands for a sheet's cell, if it is one.
pub(super) async fn sheet_part(
    reader: &Reader<'_>,
    handle: &Handle,
    object: &Object<'_>,
    context: Context,
) -> Option<Result<Node>> {
    let (sheet, position) = split_handle(&handle.0);
    let (row, column) = position.filter(|_| handle.0.matches('#').count() == 1)?;
    let (text, states, bounds) =
        tokio::join!(object.text(-1), object.states(), reader.bounds(object, context));
    Some(states.and_then(|states| {
        let mut cell = sheet_cell(&Handle(sheet.into()), row, column, text?);
        cell.states.set(States::FOCUSED, states.contains(State::Focused));
        cell.states.set(States::OFFSCREEN, !states.contains(State::Showing));
        Ok(Node { bounds: bounds.filter(|_| states.contains(State::Showing)), ..cell })
    }))
}

pub(super) async fn rows<'a>(
    reader: &Reader<'a>,
    table: &Object<'a>,
    context: Context,
) -> WalkResult {
    let Ok((rows, columns)) = table.table_size().await else {
        // Not a table after all: a long list, whose items are fetched one by one.
        let count = limited(reader, table.child_count().await as i32);
        let items =
            stream::iter(0..count).map(|index| table.child(index)).buffered(BATCH_SIZE).boxed();
        return reader
            .walk_all(items.collect::<Vec<_>>().await.into_iter().flatten().collect(), context)
            .await;
    };
    if columns >= SHEET_COLUMNS {
        return sheet(table, reader.scope).await.unwrap_or_default();
    }
    let columns = columns.min(MAX_COLUMNS);
    let wanted = wanted_rows(reader, table, (rows, columns), context).boxed().await;
    let read_row = |row| read_row(reader, table, row, columns, context);
    let mut found = WalkResult { nodes: read_row(HEADER_ROW).await, unread: rows.max(0) as usize };
    let clist = CList::of(table).await;
    let mut read = stream::iter(wanted).map(read_row).buffered(BATCH_SIZE).boxed();
    while let Some(mut cells) = read.next().await {
        if let Some(clist) = &clist {
            cells.iter_mut().for_each(|cell| clist.correct(cell));
        }
        found.unread -= usize::from(!cells.is_empty());
        match cells.as_slice() {
            [first, _, ..] => {
                let row = Node::new(
                    Handle(format!("{}#row", first.handle.0).into()),
                    Role::Row,
                    String::new(),
                );
                let states = first.states & (States::SELECTED | States::OFFSCREEN);
                found.nodes.push(Node { states, bounds: first.bounds, children: cells, ..row });
            }
            _ => found.nodes.extend(cells),
        }
    }
    found
}

async fn wanted_rows(
    reader: &Reader<'_>,
    table: &Object<'_>,
    (rows, columns): (i32, i32),
    context: Context,
) -> Vec<i32> {
    if rows > FEW_ROWS && !reader.scope.offscreen && !reader.scope.menus {
        return rows_on_screen(table, rows).await.unwrap_or(0..FEW_ROWS).collect();
    }
    let rows = limited(reader, rows);
    if let Some(sought) = reader.sought(context).filter(|_| rows > UNSEARCHED_ROWS && columns > 0)
        && let Some(mut found) =
            table_search::rows_holding(reader, table, (rows, columns), sought).await
    {
        // The first rows show a caller who has found nothing what the table holds.
        found.retain(|row| (FEW_ROWS..rows).contains(row));
        found.dedup();
        return (0..FEW_ROWS).chain(found).collect();
    }
    (0..rows).collect()
}

/// How many of `rows` one read takes.
fn limited(reader: &Reader<'_>, rows: i32) -> i32 {
    reader.has_cut_rows.fetch_or(rows > MAX_ROWS, Ordering::Relaxed);
    rows.min(MAX_ROWS)
}

async fn read_row<'a>(
    reader: &Reader<'a>,
    table: &Object<'a>,
    row: i32,
    columns: i32,
    context: Context,
) -> Vec<Node> {
    let read_cell = |column| async move {
        let cell = if row == HEADER_ROW {
            table.header_of(column).await
        } else {
            table.cell_at(row, column).await
        };
        Some((column, reader.walk(cell.ok()?, context).await.nodes.pop()?))
    };
    // Swing reuses one label for every header, so the headers must be read one at a time.
    let at_once =
        if row == HEADER_ROW && reader.app.toolkit == Toolkit::Swing { 1 } else { BATCH_SIZE };
    let cells: Vec<_> =
        stream::iter(0..columns).map(read_cell).buffered(at_once).boxed().collect().await;
    let cells: Vec<_> = cells.into_iter().flatten().collect();
    let names = cells
        .iter()
        .flat_map(|(_, cell)| [cell].into_iter().chain(&cell.children))
        .map(|node| &node.name);
    let label: String = names
        .filter(|name| !name.is_empty())
        .take(1)
        .flat_map(|name| name.chars().take(80))
        .collect();
    let table = table.handle().0;
    let placed = |(column, cell)| Node {
        handle: Handle(format!("{table}#{row},{column}#{label}").into()),
        ..cell
    };
    cells.into_iter().map(placed).collect()
}

/// The row in the middle of the table's area, and how many rows the area has room for.
async fn middle_row(table: &Object<'_>) -> Result<(i32, i32)> {
    let area = table.extents().await?;
    // A table's columns may fill only its start, and Qt's row headers, which are no cells, grow with their numbers.
    for inset in [40, 120, area.width / 2] {
        let point = Point { x: area.x + inset.min(area.width / 2), ..area.centre() };
        let Ok(cell) = table.child_at(point).await else { continue };
        let (index, extents) = tokio::join!(cell.index_in_parent(), cell.extents());
        let middle = table.call(TABLE, "GetRowAtIndex", &index?).await?;
        return Ok((middle, area.height / extents?.height.max(8)));
    }
    Err(Error::Gone)
}

/// The rows around the one in the middle of the table's area.
async fn rows_on_screen(table: &Object<'_>, rows: i32) -> Result<Range<i32>> {
    let (middle, room) = middle_row(table).await?;
    let reach = room / 2 + 3;
    Ok((middle - reach).max(0)..middle.saturating_add(reach).min(rows))
}

/// How many rows below the middle of its table's area `element` is, if its handle has a position.
pub(in crate::linux::atspi) async fn rows_to(app: &App, element: &Handle) -> Option<i32> {
    let (table, position) = split_handle(&element.0);
    let (row, _) = position.filter(|&(row, _)| row != HEADER_ROW)?;
    let (middle, _) = middle_row(&Object::of(app, &Handle(table.into())).await.ok()?).await.ok()?;
    row.checked_sub(middle)
}

fn sheet_cell(sheet: &Handle, row: i32, column: i32, text: String) -> Node {
    let handle = Handle(format!("{}#{row},{column}", sheet.0).into());
    Node {
        value: Some(text),
        states: States::SHEET,
        ..Node::new(handle, Role::Cell, CellAddress { row, column }.to_string())
    }
}

/// Reads the visible cells that have text or the focus, plus the two corner cells, which mark the visible range.
async fn sheet(table: &Object<'_>, scope: Scope) -> Result<WalkResult> {
    let area: Rect = table.extents().await?;
    let corner = |x, y| async move {
        parse_address(&table.child_at(Point { x, y }).await?.name().await).ok_or(Error::Unsupported)
    };
    let (first, last) = tokio::try_join!(
        corner(area.x + 2, area.y + 2),
        corner(area.right() - 3, area.bottom() - 3)
    )?;
    let rows = first.0..=last.0.min(first.0 + 200);
    let positions: Vec<_> = rows
        .flat_map(|row| {
            (first.1..=last.1.min(first.1 + MAX_COLUMNS)).map(move |column| (row, column))
        })
        .filter(|position| !scope.omits_cells || [first, last].contains(position))
        .collect();
    let handle = &table.handle();
    let read = |(row, column)| async move {
        let cell = table.cell_at(row, column).await.ok()?;
        let text = cell.text(-1).await.ok()?;
        let has_focus = scope.editing && cell.states().await.ok()?.contains(State::Focused);
        let is_listed = !text.is_empty() || has_focus || [first, last].contains(&(row, column));
        let mut cell = is_listed.then(|| sheet_cell(handle, row, column, text))?;
        cell.states.set(States::FOCUSED, has_focus);
        Some(cell)
    };
    let cells: Vec<_> =
        stream::iter(positions).map(read).buffered(BATCH_SIZE).boxed().collect().await;
    Ok(WalkResult { nodes: cells.into_iter().flatten().collect(), unread: 0 })
}

/// Gives a spreadsheet the range on screen as its value, in place of its empty corner cells.
pub(super) fn name_sheet(table: &mut Node) {
    if let [first, .., last] = table.children.as_slice()
        && first.states.contains(States::SHEET)
    {
        table.value = Some(format!("{}:{}", first.name, last.name));
        table.states |= States::SHEET;
        table.children.retain(|cell| {
            cell.states.contains(States::FOCUSED)
                || cell.value.as_ref().is_some_and(|text| !text.is_empty())
        });
    }
}
