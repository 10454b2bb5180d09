//! Finds the rows of a long table that may hold what is sought, by reading only the texts of its cells.

use futures_util::{StreamExt, stream};

use super::{BATCH_SIZE, Reader};
use crate::linux::atspi::app::Toolkit;
use crate::linux::atspi::object::{Object, split_handle};
use crate::linux::atspi::protocol::{ACCESSIBLE, TABLE};
use crate::linux::atspi::roles;
use crate::{Handle, Keyword, Result, Sought};

/// Later versions of AT-SPI list no more children than this.
const MAX_LISTED: usize = 65_536;
/// GTK nests a cell's parts no deeper than this.
const MAX_PART_DEPTH: u8 = 4;

/// Returns the rows, among the first `rows`, that may hold `sought`. It is `None` if they cannot be told from the others.
pub(super) async fn rows_holding(
    reader: &Reader<'_>,
    table: &Object<'_>,
    (rows, columns): (i32, i32),
    sought: Sought,
) -> Option<Vec<i32>> {
    match sought {
        Sought::Element(handle) => row_of(table, handle.as_str()).await,
        Sought::Text(keyword) if matches!(reader.app.toolkit, Toolkit::Gtk3 | Toolkit::Qt) => {
            let size = table.child_count().await;
            let cells = Cells { table, listed: list_cells(table, size, rows, columns).await };
            let found = cells.rows_with(&keyword, rows, columns).await;
            // A row that came or went meanwhile has moved the others.
            (table.child_count().await == size).then_some(found)
        }
        Sought::Text(_) => None,
    }
}

async fn row_of(table: &Object<'_>, element: &str) -> Option<Vec<i32>> {
    if let (holder, Some((row, _))) = split_handle(element) {
        return Some((*table.handle().0 == *holder).then_some(row).into_iter().collect());
    }
    // The part of a cell has no position in its handle.
    let element = Object::of(table.app, &Handle(element.into())).await.ok()?;
    element.self_and_ancestors().await.iter().all(|outer| outer.path != table.path).then(Vec::new)
}

/// All of a table's children, which are its headers and its cells, row by row.
struct Listed<'a> {
    children: Vec<Object<'a>>,
    first_cell: usize,
    row_length: usize,
}

/// Fetches all cells in one call, which saves one for each. `size` is the table's number of children.
async fn list_cells<'a>(
    table: &Object<'a>,
    size: usize,
    rows: i32,
    columns: i32,
) -> Option<Listed<'a>> {
    let index_at = |row: i32, column: i32| async move {
        usize::try_from(table.call::<i32>(TABLE, "GetIndexAt", &(row, column)).await.ok()?).ok()
    };
    let (first, below, last) =
        tokio::join!(index_at(0, 0), index_at(1, 0), index_at(rows - 1, columns - 1));
    let (first_cell, row_length) = (first?, below?.checked_sub(first?)?);
    let is_regular =
        last? == first_cell + (rows - 1) as usize * row_length + (columns - 1) as usize;
    if !is_regular || size > MAX_LISTED {
        return None;
    }
    let children = table.app.slow_call(table.children()).await.ok()?;
    (children.len() == size).then_some(Listed { children, first_cell, row_length })
}

struct Cells<'o, 'a> {
    table: &'o Object<'a>,
    listed: Option<Listed<'a>>,
}

impl<'a> Cells<'_, 'a> {
    async fn at(&self, row: i32, column: i32) -> Result<Object<'a>> {
        let listed = self.listed.as_ref().and_then(|all| {
            all.children.get(all.first_cell + row as usize * all.row_length + column as usize)
        });
        match listed {
            Some(cell) => Ok(cell.clone()),
            None => self.table.cell_at(row, column).await,
        }
    }

    /// The rows with a cell that has `keyword`, or that does not answer.
    async fn rows_with(&self, keyword: &Keyword, rows: i32, columns: i32) -> Vec<i32> {
        let test = |index: i32| async move {
            let (row, column) = (index / columns, index % columns);
            let texts = async { texts_in(self.at(row, column).await?).await };
            texts.await.ok().is_none_or(|texts| keyword.is_in(&texts.concat())).then_some(row)
        };
        let tested = stream::iter(0..rows * columns).map(test).buffered(BATCH_SIZE * 4).boxed();
        tested.collect::<Vec<_>>().await.into_iter().flatten().collect()
    }
}

/// The name of `cell`, or else those of its parts. GTK makes a cell of each part, such as an icon and its text.
async fn texts_in(cell: Object<'_>) -> Result<Vec<String>> {
    let (toolkit, mut waiting, mut texts) = (cell.app.toolkit, vec![(cell, 0)], Vec::new());
    while let Some((part, depth)) = waiting.pop() {
        let name: String = part.property(ACCESSIBLE, "Name").await?;
        if toolkit == Toolkit::Qt {
            texts.push(roles::without_markup(&name).unwrap_or(name));
        } else if !name.trim().is_empty() {
            texts.push(name);
        } else if depth < MAX_PART_DEPTH {
            waiting
                .extend(part.children().await?.into_iter().rev().map(|inner| (inner, depth + 1)));
        }
    }
    texts.dedup();
    Ok(texts)
}
