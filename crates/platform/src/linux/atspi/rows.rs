//! Reads the texts of a table that makes its cells on demand, in as few calls as it can.
//!
//! A walk passes over an object that does not answer. Here that fails the read, since the rows must be complete.

use atspi_common::{Role as Native, State};
use futures_util::future::{join_all, try_join_all};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::app::Toolkit;
use super::object::{Object, SHEET_COLUMNS};
use super::protocol::{ACCESSIBLE, VALUE};
use super::roles;
use super::scrolling::vertical_bar;
use super::send::set_number;
use crate::{Error, MAX_ROWS, Result, Row, Rows, RowsEnd, RowsFrom};

/// How many rows are read at once.
const BATCH_SIZE: usize = 32;

struct Table<'t, 'a> {
    object: &'t Object<'a>,
    toolkit: Toolkit,
    /// The columns that are not hidden.
    columns: Vec<i32>,
    is_tree: bool,
}

/// Reads the rows of `object`, if it is such a table. A row's key is its index.
pub(super) async fn read(object: &Object<'_>, from: RowsFrom<'_>) -> Result<Option<Rows>> {
    let toolkit = object.app.toolkit;
    let (states, role) = tokio::try_join!(object.states(), object.role())?;
    let is_on_demand = states.contains(State::ManagesDescendants)
        || (toolkit, role) == (Toolkit::Swing, Native::Table);
    let (count, width) = match object.table_size().await {
        Ok((count, width)) if is_on_demand && !toolkit.is_browser() && width < SHEET_COLUMNS => {
            (count, width)
        }
        _ => return Ok(None),
    };
    if count as usize > MAX_ROWS {
        return Ok(Some(Rows { total: Some(count as usize), ..Rows::default() }));
    }
    let (columns, mut header): (Vec<_>, Vec<_>) = headings(object, width).await.into_iter().unzip();
    if header.iter().all(String::is_empty) {
        header.clear();
    }
    let table = Table {
        object,
        toolkit,
        columns,
        is_tree: matches!(role, Native::Tree | Native::TreeTable),
    };
    let first = match from {
        RowsFrom::Row(key) => key.parse().map_err(|_| Error::Gone)?,
        _ => 0,
    };
    let mut rows = Rows { header, ..Rows::default() };
    let mut read =
        stream::iter(first..count).map(|index| table.row(index)).buffered(BATCH_SIZE).boxed();
    while let Some(shown) = read.try_next().await? {
        let Some((row, is_closed)) = shown else { continue };
        if is_closed && rows.closed_row.is_none() {
            rows.closed_row =
                row.cells.iter().find(|text| !text.is_empty()).cloned().or(Some(String::new()));
        }
        rows.rows.push(row);
    }
    let Some((top, last)) = rows.rows.first().zip(rows.rows.last()) else { return Ok(Some(rows)) };
    let [top_index, last_index] = [top, last].map(|row| row.key.parse().unwrap_or_default());
    // Rows that were added, removed or sorted meanwhile have moved the others.
    rows.is_loading = object.table_size().await?.0 < count
        || table.row(top_index).await?.is_none_or(|(now, _)| now != *top);
    table.find_end(&mut rows, last_index, matches!(from, RowsFrom::Row(_))).await?;
    if object.table_size().await?.0 > count {
        rows.end = RowsEnd::Unbuilt;
    }
    Ok(Some(rows))
}

/// The index and the heading of each column that is not hidden. Swing reuses one label for all, so they are read in turn.
async fn headings(table: &Object<'_>, width: i32) -> Vec<(i32, String)> {
    let mut all = Vec::new();
    for column in 0..width {
        let Ok(header) = table.header_of(column).await else {
            all.push((column, String::new()));
            continue;
        };
        let is_hidden = table.app.toolkit == Toolkit::Qt
            && header.extents().await.is_ok_and(|place| place.width <= 0);
        if !is_hidden {
            all.push((column, heading_in(header).await));
        }
    }
    all
}

/// The name of a column's header, or of the label that the app has put in it.
async fn heading_in(header: Object<'_>) -> String {
    const MAX_SEARCHED: usize = 16;
    let mut waiting = vec![header];
    for _ in 0..MAX_SEARCHED {
        let Some(object) = waiting.pop() else { break };
        match object.name().await {
            name if name.is_empty() => {
                waiting.extend(object.children().await.unwrap_or_default().into_iter().rev())
            }
            name => return name,
        }
    }
    String::new()
}

impl Table<'_, '_> {
    /// The row at `index` unless it is hidden, and whether it is a tree's closed row.
    async fn row(&self, index: i32) -> Result<Option<(Row, bool)>> {
        let cell = async |column: &i32| {
            let cell = self.object.cell_at(index, *column).await?;
            Ok::<_, Error>((self.text_in(&cell).await?, cell))
        };
        let cells = match self.toolkit {
            // Swing reuses one label for the cells of a column.
            Toolkit::Swing => {
                stream::iter(0..self.columns.len())
                    .then(|at| cell(&self.columns[at]))
                    .try_collect()
                    .await?
            }
            _ => try_join_all(self.columns.iter().map(cell)).await?,
        };
        let (cells, objects): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
        let Some(first) = objects.first() else { return Ok(None) };
        // Qt counts the rows that a filter has hidden, and gives them no size.
        if self.toolkit == Toolkit::Qt && first.extents().await?.is_empty() {
            return Ok(None);
        }
        let branches = if self.toolkit == Toolkit::Qt { &objects[..1] } else { &objects };
        let states = join_all(branches.iter().filter(|_| self.is_tree).map(Object::states)).await;
        let is_closed = states
            .into_iter()
            .flatten()
            .any(|states| states.contains(State::Expandable) && !states.contains(State::Expanded));
        Ok(Some((Row { cells, key: index.to_string() }, is_closed)))
    }

    async fn text_in(&self, cell: &Object<'_>) -> Result<String> {
        let name = self.name_of(cell).await?;
        if !name.is_empty() {
            return Ok(name);
        }
        // GTK makes a cell of each part of a cell, such as its icon and its name.
        let parts =
            if self.toolkit.has_classic_widgets() { cell.children().await? } else { Vec::new() };
        let mut names = try_join_all(parts.iter().map(|part| self.name_of(part))).await?;
        names.retain(|name| !name.is_empty());
        names.dedup();
        if !names.is_empty() {
            return Ok(names.join(" "));
        }
        for part in if parts.is_empty() { std::slice::from_ref(cell) } else { &parts } {
            if let Some(is_on) = self.tick_of(part).await? {
                return Ok(if is_on { "on" } else { "off" }.into());
            }
        }
        Ok(String::new())
    }

    async fn name_of(&self, cell: &Object<'_>) -> Result<String> {
        let name: String = cell.property(ACCESSIBLE, "Name").await?;
        let plain =
            (self.toolkit == Toolkit::Swing).then(|| roles::without_markup(&name)).flatten();
        Ok(plain.as_deref().unwrap_or(&name).trim().into())
    }

    /// Whether `cell` is ticked, if it is a box. GTK tells an empty box from an empty cell only by its first action.
    async fn tick_of(&self, cell: &Object<'_>) -> Result<Option<bool>> {
        if self.toolkit.has_classic_widgets() && cell.action_name(0).await != "toggle" {
            return Ok(None);
        }
        let states = cell.states().await?;
        let is_box = self.toolkit.has_classic_widgets()
            || states.intersects(State::Checked | State::Checkable)
            || (self.toolkit == Toolkit::Swing && cell.role().await? == Native::CheckBox);
        Ok(is_box.then(|| states.contains(State::Checked)))
    }

    /// Notes whether the table scrolls, since an app may load more rows as its end comes into view. With `scrolls`, it
    /// brings that end into view.
    async fn find_end(&self, rows: &mut Rows, last: i32, scrolls: bool) -> Result<()> {
        if self.toolkit == Toolkit::Qt {
            // Qt leaves a table's scroll bars out of the tree.
            let column = self.columns.first().copied().unwrap_or_default();
            let place = async |row| self.object.cell_at(row, column).await?.extents().await;
            let (area, top, last) = tokio::try_join!(self.object.extents(), place(0), place(last))?;
            if last.bottom() > area.bottom() - last.height || (!top.is_empty() && top.y < area.y) {
                let below = (last.bottom() - area.bottom()).max(0) / last.height.max(1);
                (rows.end, rows.rows_to_wheel) = (RowsEnd::Open, Some(below as usize));
            }
        } else if let Ok(parent) = self.object.parent().await
            && let Some(bar) = vertical_bar(&parent).await
            && bar.states().await?.contains(State::Showing)
            && let Ok(most) = bar.property::<f64>(VALUE, "MaximumValue").await
            && most > 0.0
        {
            rows.end = RowsEnd::Open;
            if scrolls {
                set_number(&bar, most).await?;
            }
        }
        Ok(())
    }
}
