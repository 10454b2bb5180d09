//! Excel's sheets. The grid lists the cells on screen, and gives any other through its Grid pattern.

use std::collections::BTreeMap;

use deskhand_step::{CellAddress, CellRange, CellReference, Role};

use super::element::{Depth, Element};
use super::text;
use crate::{Content, Error, Handle, Node, Rect, Result, States};

pub(super) const GRID_CLASS: &str = "XLSpreadsheetGrid";
const CELL_CLASS: &str = "XLSpreadsheetCell";
/// The most cells of a range that are fetched from beyond the screen, since each takes calls of its own.
const MAX_HIDDEN_CELLS: i64 = 1000;

pub(super) struct Sheet {
    handle: Handle,
    name: String,
    grid: Element,
}

/// Some versions of Excel name a cell `"B" 7`.
fn address_of(cell: &Element) -> Option<CellAddress> {
    let mut texts =
        [&cell.automation_id, &cell.name].into_iter().filter(|_| cell.class == CELL_CLASS);
    texts.find_map(|text| CellAddress::parse(&text.replace(['"', ' '], "")))
}

fn cells_of(grid: &Element) -> BTreeMap<CellAddress, &Element> {
    grid.descendants().filter_map(|cell| Some((address_of(cell)?, cell))).collect()
}

/// Splits the handle of a cell or a range into its sheet's handle and its cells.
pub(super) fn split_handle(handle: &Handle) -> Option<(Handle, CellRange)> {
    let (sheet, range) = handle.0.split_once('#')?;
    Some((Handle(sheet.into()), CellRange::parse(range)?))
}

impl Sheet {
    pub(super) fn new(handle: Handle, name: String, grid: Element) -> Self {
        Self { handle, name, grid }
    }

    fn node(&self, range: CellRange) -> Node {
        let handle = Handle(format!("{}#{range}", self.handle.0).into());
        Node { states: States::SHEET, ..Node::new(handle, Role::Cell, range.to_string()) }
    }

    fn cell_node(&self, address: CellAddress, cell: &Element, content: Content) -> Node {
        let mut node = self.node(address.into());
        node.value = Some(text::normalise_breaks(cell.value.as_deref().unwrap_or_default()));
        let formula = cell.formula.clone().filter(|formula| formula.starts_with('='));
        let format = cell.number_format.as_ref().filter(|_| content == Content::Detailed);
        let notes = formula.into_iter().chain(format.map(|it| format!("number format {it}")));
        node.note = notes.reduce(|all, next| all + "; " + &next);
        node.bounds = Some(cell.bounds)
            .filter(|_| cell.shows())
            .and_then(|area| area.intersect(self.grid.bounds));
        node.states.set(States::OFFSCREEN, node.bounds.is_none());
        node.states.set(States::FOCUSED, cell.has_focus);
        node.states.set(States::SELECTED, cell.is_selected == Some(true));
        node
    }

    /// Gives `table` the range on screen as its value, and the cells there that have text or the focus.
    pub(super) fn fill(&self, table: &mut Node, content: Content) {
        let mut cells = cells_of(&self.grid);
        cells.retain(|_, cell| cell.shows());
        let shown = cells.keys().map(|&at| CellRange::from(at)).reduce(CellRange::union);
        table.value = shown.map(|range| format!("{}:{}", range.first, range.last));
        table.states = (table.states | States::SHEET) - States::VIRTUAL;
        let cells = cells.into_iter().map(|(address, cell)| self.cell_node(address, cell, content));
        table.children.extend(cells.filter(is_listed));
    }

    /// The cells that a text such as `B7`, `B3:D9` or `Sheet1!A1` names.
    pub(super) fn range(&self, reference: &str) -> Result<CellRange> {
        let CellReference { sheet, ranges } =
            CellReference::parse(reference).ok_or(Error::Unsupported)?;
        match (sheet, &ranges[..]) {
            (Some(other), _) if other.to_lowercase() != self.name.to_lowercase() => {
                Err(Error::Refused(format!(
                    "only the sheet in front can be read. Click the tab of {other:?} first"
                )))
            }
            (_, &[range]) => Ok(range),
            _ => Err(Error::Refused("name one range at a time".into())),
        }
    }

    /// Fetches the cell at `address` as it is now.
    pub(super) fn fetch_cell(&self, address: CellAddress) -> Result<Element> {
        let listed = cells_of(&self.grid);
        let known = listed.get(&address).map(|cell| cell.control()?.fetch(Depth::Children));
        match known {
            Some(Ok(cell)) if address_of(&cell) == Some(address) => Ok(cell),
            Some(Err(Error::Unresponsive)) => Err(Error::Unresponsive),
            _ => self.fetch_by_position(address, &listed),
        }
    }

    /// The grid may count its headers as a row and a column, so a listed cell shows how positions and addresses differ.
    fn fetch_by_position(
        &self,
        address: CellAddress,
        listed: &BTreeMap<CellAddress, &Element>,
    ) -> Result<Element> {
        let mut samples = listed.iter().filter_map(|(at, cell)| Some((at, cell.grid_position?)));
        let position = samples.next().map(|(at, (row, column))| {
            (row + address.row - at.row, column + address.column - at.column)
        });
        let cell = position.map(|position| self.grid.control()?.grid_item(position)).transpose();
        match cell {
            Ok(Some(cell)) if address_of(&cell) == Some(address) => Ok(cell),
            Err(Error::Unresponsive) => Err(Error::Unresponsive),
            _ => Err(Error::Refused(format!(
                "the sheet does not give its cell {address}, which may be hidden or merged. Scroll to it"
            ))),
        }
    }

    /// Reads one cell, or a range with those of its cells that have text.
    pub(super) fn read(&self, range: CellRange, content: Content) -> Result<Node> {
        if range.first == range.last {
            return Ok(self.cell_node(range.first, &self.fetch_cell(range.first)?, content));
        }
        let grid = self.grid.control()?.fetch(Depth::Subtree)?;
        let listed = cells_of(&grid);
        let count = listed.keys().filter(|&&address| range.contains(address)).count();
        if range.count() - count as i64 > MAX_HIDDEN_CELLS {
            return Err(Error::Refused(format!(
                "{range} has more than {MAX_HIDDEN_CELLS} cells beyond the screen. Name a smaller range, or save the workbook and read the file"
            )));
        }
        let read = |address| match listed.get(&address) {
            Some(cell) => Ok(self.cell_node(address, cell, content)),
            None => {
                Ok(self.cell_node(address, &self.fetch_by_position(address, &listed)?, content))
            }
        };
        let cells: Vec<_> = range.cells().map(read).collect::<Result<_>>()?;
        let mut node = self.node(range);
        node.bounds = cells.iter().filter_map(|cell| cell.bounds).reduce(Rect::union);
        node.states.set(States::OFFSCREEN, node.bounds.is_none());
        node.children = cells.into_iter().filter(is_listed).collect();
        Ok(node)
    }
}

fn is_listed(cell: &Node) -> bool {
    let has_formula = cell.note.as_ref().is_some_and(|note| note.starts_with('='));
    has_formula || cell.states.contains(States::FOCUSED) || cell.value.as_deref() != Some("")
}
