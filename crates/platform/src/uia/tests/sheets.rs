//! Excel's sheets.

use deskhand_step::CellAddress;

use super::app::App;
use super::{element, outline, window};
use crate::uia::ControlType::*;
use crate::uia::Element;
use crate::{Content, Error, Request, Scope, States};

/// The grid counts its headers as a row and a column.
fn cell(address: &str, text: &str) -> Element {
    let CellAddress { row, column } = CellAddress::parse(address).unwrap();
    Element {
        automation_id: address.into(),
        grid_position: Some((row + 1, column + 1)),
        is_selected: Some(false),
        ..element(DataItem, address).of_class("XLSpreadsheetCell").holding(text)
    }
}

fn excel() -> App {
    let table = element(Table, "Bills").with([cell("A1", "Name"), cell("B1", "")]);
    let header = element(DataItem, "A").of_class("XLGridColumnHeader");
    let older = Element { automation_id: String::new(), name: "\"B\" 2".into(), ..cell("B2", "7") };
    let grid = element(DataGrid, "Grid").with([header, table, cell("A2", "Ann"), older]);
    let sheet = element(Pane, "").with([grid.of_class("XLSpreadsheetGrid")]);
    let desk = element(Pane, "").of_class("XLDESK").with([
        element(Pane, "Vertical").of_class("NUIScrollbar"),
        Element { automation_id: "Sales".into(), ..sheet },
        element(TabItem, "Sales"),
    ]);
    let app = App::new(element(Window, "Book").with([desk]));
    let hidden = |cell| Element { is_offscreen: true, ..cell };
    app.state().hidden_cells = [cell("A3", "Bob"), cell("B3", "")].map(hidden).into();
    app.state().endless_class = Some("NUIScrollbar");
    app
}

#[test]
fn a_sheet_lists_its_filled_cells_and_is_fetched_without_its_scroll_bars() {
    assert_eq!(
        outline(&excel().read("excel").1),
        r#"table Grid = "A1:B2" SHEET [cell A1 = "Name" SHEET, cell A2 = "Ann" SHEET, cell B2 = "7" SHEET], tab Sales"#
    );
}

#[test]
fn any_cell_or_range_is_read_by_its_address() {
    let (reader, root) = excel().read("excel");
    let read = |address| reader.cell(&window(1, "excel"), &root.children[0].handle, address);
    assert_eq!(read("b1").unwrap().value.unwrap(), "");
    assert_eq!(
        outline(&read("Sales!A2:B3").unwrap()),
        r#"cell A2 = "Ann" SHEET, cell B2 = "7" SHEET, cell A3 = "Bob" OFFSCREEN SHEET"#
    );
    assert_eq!(read("Total"), Err(Error::Unsupported));
    let refusals =
        [("Costs!A1", "Click the tab"), ("A:A", "more than 1000"), ("Z9", "Scroll to it")];
    for (address, advice) in refusals {
        let error = read(address).unwrap_err();
        assert!(matches!(&error, Error::Refused(why) if why.contains(advice)), "{error}");
    }
}

#[test]
fn a_cell_takes_the_keyboard_by_being_selected_and_is_read_back_by_its_value() {
    let (app, own) = (excel(), window(1, "excel"));
    let (reader, root) = app.read("excel");
    let empty = reader.cell(&own, &root.children[0].handle, "B1").unwrap();
    reader.perform(&own, &empty.handle, Request::Focus).unwrap();
    assert_eq!(app.state().log, ["Select B1"]);
    {
        let mut state = app.state();
        let typed = &mut state.root.children[0].children[1].children[0].children[1].children[1];
        (typed.value, typed.has_focus) = (Some("42".into()), true);
    }
    let now = reader.read_part(&own, &empty.handle, Scope::default()).unwrap().unwrap();
    assert_eq!((now.value.unwrap().as_str(), now.states), ("42", States::SHEET | States::FOCUSED));
}

#[test]
fn a_cell_tells_its_formula_and_in_detail_its_number_format() {
    let (app, own) = (excel(), window(1, "excel"));
    for (cell, formula) in app.state().hidden_cells.iter_mut().zip(["Bob", "=IF(B2>9,1,\"\")"]) {
        (cell.formula, cell.number_format) = (Some(formula.into()), Some("0.00".into()));
    }
    let (reader, root) = app.read("excel");
    let range = reader.cell(&own, &root.children[0].handle, "A3:B3").unwrap();
    let notes = |range: &crate::Node| {
        Vec::from_iter(range.children.iter().map(|it| it.note.clone().unwrap_or_default()))
    };
    assert_eq!(notes(&range), ["", "=IF(B2>9,1,\"\")"]);
    let detailed = Scope { content: Content::Detailed, ..Scope::default() };
    assert_eq!(
        notes(&reader.read_part(&own, &range.handle, detailed).unwrap().unwrap()),
        ["number format 0.00", "=IF(B2>9,1,\"\"); number format 0.00"]
    );
}
